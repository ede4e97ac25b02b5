namespace rg {

// For each vector, the place of its largest element. Of equal ones, the first counts.
template <int VECTORS, int LABELS, class X, int PE, class Y>
void label_select(Stream<X, PE>& x, Stream<Y, 1>& y) {
  constexpr int FOLDS = LABELS / PE;
  Counter<FOLDS> fold;
  int64_t largest = 0;
  int label = 0;
  for (int step = 0; step < VECTORS * FOLDS; ++step) {
#pragma HLS PIPELINE II = 1 style = flp
    RG_CYCLE();
    const Word<X, PE> word = x.read();
    for (int p = 0; p < PE; ++p) {
#pragma HLS UNROLL
      if ((fold.is_first() && p == 0) || number(word.at[p]) > largest) {
        largest = number(word.at[p]);
        label = fold.value * PE + p;
      }
    }
    if (fold.next()) y.write(Word<Y, 1>{{static_cast<Y>(label)}});
  }
}

}  // namespace rg
