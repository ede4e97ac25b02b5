// Moves whole frames between the streams of a black box and the arrays of its C++ model. With
// RG_RECORD_WORDS, each frame is also written to a file, for a simulation of the Verilog.

#ifndef RG_BLACK_BOX_MODEL_HPP_
#define RG_BLACK_BOX_MODEL_HPP_

#include <stdio.h>

#include "black_box.hpp"

namespace rg {

class Record {
 public:
#ifdef RG_RECORD_WORDS
  explicit Record(const char* name) : file_(fopen(name, "w")) {}
#else
  explicit Record(const char* /*name*/) {}
#endif
  Record(const Record&) = delete;
  ~Record() {
    if (file_) fclose(file_);
  }

  template <int BITS>
  void add(const ap_uint<BITS>& bits) {
    if (!file_) return;
    for (int low = BITS - 8; low >= 0; low -= 8)
      fprintf(file_, "%02x", bits.range(low + 7, low).to_uint());
    fputc('\n', file_);
  }

 private:
  FILE* file_ = nullptr;
};

template <class Format, int WIDTH, int BITS, class Plain, int SIZE>
void read_frame(hls::stream<ap_uint<BITS>>& stream, Plain (&elements)[SIZE], const char* name) {
  Record record(name);
  for (int first = 0; first < SIZE; first += WIDTH) {
    const ap_uint<BITS> bits = stream.read();
    record.add(bits);
    Word<Plain, WIDTH> word;
    decode_word<Format>(bits, word);
    for (int k = 0; k < WIDTH; ++k) elements[first + k] = word.at[k];
  }
}

template <class Format, int WIDTH, int BITS, class Plain, int SIZE>
void write_frame(hls::stream<ap_uint<BITS>>& stream, Plain (&elements)[SIZE], const char* name) {
  Record record(name);
  for (int first = 0; first < SIZE; first += WIDTH) {
    Word<Plain, WIDTH> word;
    for (int k = 0; k < WIDTH; ++k) word.at[k] = elements[first + k];
    ap_uint<BITS> bits;
    encode_word<Format>(word, bits);
    record.add(bits);
    stream.write(bits);
  }
}

}  // namespace rg

#endif  // RG_BLACK_BOX_MODEL_HPP_
