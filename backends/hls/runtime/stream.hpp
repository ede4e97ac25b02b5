// What every stage of a design is made of: words, streams, counters and the AXI-Stream ports.

#ifndef RG_STREAM_HPP_
#define RG_STREAM_HPP_

#include <ap_int.h>
#include <stdint.h>

#include <type_traits>

#include "packing.hpp"

// A stage says when it begins a frame and each loop iteration, and where it uses an array that has
// DEPENDENCE pragmas. Only a simulation listens.
#if defined(RG_THREADS) || defined(RG_COUNT_CYCLES)
#include "counting.hpp"
#else
#define RG_STAGE(name)
#define RG_CYCLE()
#define RG_WATCH(array, distance)
#define RG_READ(element) (element)
#define RG_WRITE(element) (element)
#endif

#ifdef RG_THREADS
#include "threads.hpp"
#else
#include <hls_stream.h>
#endif

#if !defined(RG_THREADS) && __has_include(<ap_axi_sdata.h>)
#include <ap_axi_sdata.h>
namespace rg {
template <int BITS>
using Beat = ap_axiu<BITS, 0, 0, 0>;
}
#else
namespace rg {
// The open-source headers lack ap_axiu, and a simulation needs only its fields.
template <int BITS>
struct Beat {
  ap_uint<BITS> data;
  ap_uint<BITS / 8> keep;
  ap_uint<BITS / 8> strb;
  ap_uint<1> last;
};
}  // namespace rg
#endif

namespace rg {

// -1 or +1, in one bit.
struct Bipolar {
  ap_uint<1> is_positive;

  Bipolar() = default;
  explicit Bipolar(int64_t value) : is_positive(value > 0) {}
  operator int64_t() const { return 2 * is_positive.to_int() - 1; }
};

// The elements that a stream moves in one cycle.
template <class T, int WIDTH>
struct Word {
  T at[WIDTH];
};

template <class T, int WIDTH>
using Stream = hls::stream<Word<T, WIDTH>>;

// Blocks compute on plain numbers, which simulate much faster than ap_int. A synthesiser keeps only
// the bits that the narrow operands and results can have.
template <class T>
using Number = typename std::conditional<std::is_floating_point<T>::value, T, int64_t>::type;

template <class T>
Number<T> number(const T& element) {
  return static_cast<Number<T>>(element);
}

// Counts from 0 to COUNT - 1, and round again. Chained with `&&`, counters make one flat loop do
// the work of a nest, so that its pipeline never drains.
template <int COUNT>
struct Counter {
  int value = 0;

  bool is_first() const { return COUNT == 1 || value == 0; }
  bool is_last() const { return COUNT == 1 || value == COUNT - 1; }
  // Returns whether it went round.
  bool next() {
    const bool wraps = is_last();
    value = wraps ? 0 : value + 1;
    return wraps;
  }
};

// These four move words between streams and the plain arrays that a `compute` works on.
template <class T, int WIDTH, class Plain>
void take(Stream<T, WIDTH>& stream, Plain (&elements)[WIDTH]) {
#pragma HLS INLINE
  const Word<T, WIDTH> word = stream.read();
  for (int k = 0; k < WIDTH; ++k) {
#pragma HLS UNROLL
    elements[k] = static_cast<Plain>(number(word.at[k]));
  }
}

template <class T, int WIDTH, class Plain>
void put(Stream<T, WIDTH>& stream, const Plain (&elements)[WIDTH]) {
#pragma HLS INLINE
  Word<T, WIDTH> word;
  for (int k = 0; k < WIDTH; ++k) {
#pragma HLS UNROLL
    word.at[k] = static_cast<T>(number(elements[k]));
  }
  stream.write(word);
}

template <class T, class Plain, int SIZE>
void take_all(Stream<T, 1>& stream, Plain (&elements)[SIZE]) {
  for (int k = 0; k < SIZE; ++k) {
#pragma HLS PIPELINE II = 1 style = flp
    RG_CYCLE();
    elements[k] = static_cast<Plain>(number(stream.read().at[0]));
  }
}

template <class T, class Plain, int SIZE>
void put_all(Stream<T, 1>& stream, const Plain (&elements)[SIZE]) {
  for (int k = 0; k < SIZE; ++k) {
#pragma HLS PIPELINE II = 1 style = flp
    RG_CYCLE();
    stream.write(Word<T, 1>{{static_cast<T>(number(elements[k]))}});
  }
}

template <class Format, class Bits, class T, int WIDTH>
void decode_word(const Bits& data, Word<T, WIDTH>& word) {
#pragma HLS INLINE
  constexpr int BITS = Format::BITS;
  for (int k = 0; k < WIDTH; ++k) {
#pragma HLS UNROLL
    const uint64_t bits = data.range(k * BITS + BITS - 1, k * BITS).to_uint64();
    word.at[k] = static_cast<T>(number(Format::decode(bits)));
  }
}

template <class Format, class Bits, class T, int WIDTH>
void encode_word(const Word<T, WIDTH>& word, Bits& data) {
#pragma HLS INLINE
  constexpr int BITS = Format::BITS;
  data = 0;
  for (int k = 0; k < WIDTH; ++k) {
#pragma HLS UNROLL
    const auto value = static_cast<typename Format::Value>(number(word.at[k]));
    data.range(k * BITS + BITS - 1, k * BITS) = Format::encode(value);
  }
}

// A frame has a known length, so TLAST is not needed on the way in.
template <class Format, int WORDS, class Port, class T, int WIDTH>
void receive(Port& port, Stream<T, WIDTH>& y) {
  for (int step = 0; step < WORDS; ++step) {
#pragma HLS PIPELINE II = 1 style = flp
    RG_CYCLE();
    const auto beat = port.read();
    Word<T, WIDTH> word;
    decode_word<Format>(beat.data, word);
    y.write(word);
  }
}

template <class Format, int WORDS, class Port, class T, int WIDTH>
void send(Port& port, Stream<T, WIDTH>& x) {
  for (int step = 0; step < WORDS; ++step) {
#pragma HLS PIPELINE II = 1 style = flp
    RG_CYCLE();
    Beat<(WIDTH * Format::BITS + 7) / 8 * 8> beat;
    encode_word<Format>(x.read(), beat.data);
    beat.keep = -1;
    beat.strb = -1;
    beat.last = step == WORDS - 1;
    port.write(beat);
  }
}

}  // namespace rg

#endif  // RG_STREAM_HPP_
