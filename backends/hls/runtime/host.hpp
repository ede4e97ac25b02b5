// Packs elements into the bytes of AXI-Stream words of WIDTH elements, and unpacks them.

#ifndef RG_HOST_HPP_
#define RG_HOST_HPP_

#include <stdint.h>
#include <string.h>

#include "packing.hpp"

namespace rg {

// The lowest bit of element `k`, counted from the start of the frame.
template <class Format, int WIDTH>
int64_t first_bit(int64_t k) {
  constexpr int WORD_BITS = (WIDTH * Format::BITS + 7) / 8 * 8;
  return k / WIDTH * WORD_BITS + k % WIDTH * Format::BITS;
}

template <class Format, int WIDTH>
void pack(const typename Format::Value* elements, int count, uint8_t* bytes) {
  memset(bytes, 0, first_bit<Format, WIDTH>(count) / 8);
  for (int k = 0; k < count; ++k) {
    const uint64_t bits = Format::encode(elements[k]);
    for (int done = 0; done < Format::BITS;) {
      const int64_t at = first_bit<Format, WIDTH>(k) + done;
      bytes[at / 8] |= static_cast<uint8_t>(bits >> done << at % 8);
      done += 8 - at % 8;
    }
  }
}

template <class Format, int WIDTH>
void unpack(const uint8_t* bytes, int count, typename Format::Value* elements) {
  constexpr int SPARE = 64 - Format::BITS;
  for (int k = 0; k < count; ++k) {
    uint64_t bits = 0;
    for (int done = 0; done < Format::BITS;) {
      const int64_t at = first_bit<Format, WIDTH>(k) + done;
      bits |= static_cast<uint64_t>(bytes[at / 8] >> at % 8) << done;
      done += 8 - at % 8;
    }
    elements[k] = Format::decode(bits << SPARE >> SPARE);
  }
}

}  // namespace rg

#endif  // RG_HOST_HPP_
