namespace rg {

// Gives LOWEST + STEP * the number of its channel's thresholds that an element reaches. They are in
// ascending order, so LEVELS comparisons find it. With one bank, all lanes share the thresholds.
template <int WORDS, int LEVELS, int64_t LOWEST, int STEP, class X, int PE, class T, int FOLDS,
          int BANKS, int COUNT, class Y>
void threshold(Stream<X, PE>& x, const T (&thresholds)[FOLDS][BANKS][COUNT], Stream<Y, PE>& y) {
#pragma HLS ARRAY_PARTITION variable = thresholds complete dim = 2
#pragma HLS ARRAY_PARTITION variable = thresholds complete dim = 3
  Counter<FOLDS> fold;
  for (int step = 0; step < WORDS; ++step) {
#pragma HLS PIPELINE II = 1 style = flp
    RG_CYCLE();
    const Word<X, PE> word = x.read();
    Word<Y, PE> result;
    for (int p = 0; p < PE; ++p) {
#pragma HLS UNROLL
      int reached = 0;
      for (int level = 0; level < LEVELS; ++level) {
#pragma HLS UNROLL
        const int next = reached + (1 << (LEVELS - 1 - level));
        if (next <= COUNT &&
            number(word.at[p]) >= number(thresholds[fold.value][p % BANKS][next - 1]))
          reached = next;
      }
      result.at[p] = static_cast<Y>(LOWEST + STEP * reached);
    }
    y.write(result);
    fold.next();
  }
}

}  // namespace rg
