// Adds two tensors of one shape. Both are first brought to a common scale. For `coarse`, which has
// the larger scale, that is a shift; for `fine`, it is a look-up in `table`, which also holds both
// zero points.
//
//   MULTIPLIER, OFFSET, SHIFT, TIE, LOW, HIGH   as in rescale.h

M4_INLINE int8_t KERNEL(add_one)(int8_t coarse, int8_t fine, const int32_t* table) {
  const uint32_t sum = (uint32_t)table[(uint8_t)fine] + ((uint32_t)coarse << 21);
  return m4_rescale(sum, MULTIPLIER, OFFSET, SHIFT, TIE, LOW, HIGH);
}

static void KERNEL(add)(const int8_t* coarse, const int8_t* fine, const int32_t* table, int8_t* y,
                        int size) {
  for (int blocks = size / 8; blocks > 0; --blocks, coarse += 8, fine += 8, y += 8) {
    M4_UNROLL
    for (int i = 0; i < 8; ++i) y[i] = KERNEL(add_one)(coarse[i], fine[i], table);
  }
  for (int i = 0; i < size % 8; ++i) y[i] = KERNEL(add_one)(coarse[i], fine[i], table);
}
