// How elements lie in an AXI-Stream word: the first in the lowest bits, with no gaps, and the word
// padded to whole bytes. The design and its host both use this file.

#ifndef RG_PACKING_HPP_
#define RG_PACKING_HPP_

#include <stdint.h>

namespace rg {

// Two's complement, or plain binary if T is unsigned.
template <class T, int WIDTH>
struct IntegerFormat {
  using Value = T;
  static constexpr int BITS = WIDTH;
  static constexpr int SPARE = 64 - WIDTH;

  static uint64_t encode(T value) { return static_cast<uint64_t>(value) << SPARE >> SPARE; }
  static T decode(uint64_t bits) {
    constexpr uint64_t SIGN = static_cast<T>(-1) < 1 ? uint64_t{1} << (WIDTH - 1) : 0;
    return static_cast<T>((bits ^ SIGN) - SIGN);
  }
};

// A bit that is 1 for +1 and 0 for -1.
struct BipolarFormat {
  using Value = int8_t;
  static constexpr int BITS = 1;

  static uint64_t encode(int8_t value) { return value > 0 ? 1 : 0; }
  static int8_t decode(uint64_t bits) { return bits != 0 ? 1 : -1; }
};

// IEEE 754. A union is how a synthesiser wants the bits of a float read.
template <class T, class Integer>
struct FloatFormat {
  using Value = T;
  static constexpr int BITS = 8 * sizeof(T);

  union Either {
    T value;
    Integer bits;
  };

  static uint64_t encode(T value) {
    Either either;
    either.value = value;
    return either.bits;
  }
  static T decode(uint64_t bits) {
    Either either;
    either.bits = static_cast<Integer>(bits);
    return either.value;
  }
};

}  // namespace rg

#endif  // RG_PACKING_HPP_
