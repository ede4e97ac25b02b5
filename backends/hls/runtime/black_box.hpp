// A black box cannot take a struct, so the words of a stage in Verilog pass as plain bits. They are
// laid out as in an AXI-Stream word. This file must come before any other that includes ap_int.h.

#ifndef RG_BLACK_BOX_HPP_
#define RG_BLACK_BOX_HPP_

#ifndef AP_INT_MAX_W
#define AP_INT_MAX_W 4096
#endif

#include "stream.hpp"

namespace rg {

template <class Format, int WORDS, int BITS, class T, int WIDTH>
void to_bits(hls::stream<ap_uint<BITS>>& y, Stream<T, WIDTH>& x) {
  for (int step = 0; step < WORDS; ++step) {
#pragma HLS PIPELINE II = 1 style = flp
    ap_uint<BITS> bits;
    encode_word<Format>(x.read(), bits);
    y.write(bits);
  }
}

template <class Format, int WORDS, int BITS, class T, int WIDTH>
void from_bits(hls::stream<ap_uint<BITS>>& x, Stream<T, WIDTH>& y) {
  for (int step = 0; step < WORDS; ++step) {
#pragma HLS PIPELINE II = 1 style = flp
    Word<T, WIDTH> word;
    decode_word<Format>(x.read(), word);
    y.write(word);
  }
}

}  // namespace rg

#endif  // RG_BLACK_BOX_HPP_
