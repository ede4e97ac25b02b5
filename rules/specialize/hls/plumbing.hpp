// Blocks that the back end puts between others.

namespace rg {

template <int WORDS, class T, int PE>
void duplicate(Stream<T, PE>& x, Stream<T, PE>& first, Stream<T, PE>& second) {
  for (int step = 0; step < WORDS; ++step) {
#pragma HLS PIPELINE II = 1 style = flp
    RG_CYCLE();
    const Word<T, PE> word = x.read();
    first.write(word);
    second.write(word);
  }
}

// Words are shifted into a register, and taken from wherever in it the oldest elements are. UNIT
// divides both widths, so they start at a multiple of it.
template <int STEPS, int UNIT, class T, int FROM, int TO>
void convert_width(Stream<T, FROM>& x, Stream<T, TO>& y) {
  constexpr int ROOM = FROM + TO - UNIT;
  T held[ROOM];
#pragma HLS ARRAY_PARTITION variable = held complete
  int units = 0;
  for (int step = 0; step < STEPS; ++step) {
#pragma HLS PIPELINE II = 1 style = flp
    RG_CYCLE();
    if (units < TO / UNIT) {
      const Word<T, FROM> word = x.read();
      for (int k = 0; k < ROOM; ++k) {
#pragma HLS UNROLL
        held[k] = k < ROOM - FROM ? held[k + FROM] : word.at[k - (ROOM - FROM)];
      }
      units += FROM / UNIT;
    }
    if (units >= TO / UNIT) {
      const int oldest = ROOM == TO ? 0 : ROOM - units * UNIT;
      Word<T, TO> word;
      for (int k = 0; k < TO; ++k) {
#pragma HLS UNROLL
        word.at[k] = held[oldest + k];
      }
      y.write(word);
      units -= TO / UNIT;
    }
  }
}

}  // namespace rg
