namespace rg {

template <int WORDS, int LANES>
void gain(Stream<float, LANES>& x, Stream<float, LANES>& y, float by) {
  for (int step = 0; step < WORDS; ++step) {
#pragma HLS PIPELINE II = 1 style = flp
    RG_CYCLE();
    Word<float, LANES> word = x.read();
    for (int lane = 0; lane < LANES; ++lane) word.at[lane] *= by;
    y.write(word);
  }
}

}  // namespace rg
