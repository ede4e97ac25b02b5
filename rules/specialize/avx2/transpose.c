// Swaps the rows and columns of float matrices, in blocks of 8 by 8.
//
//   MATRICES
//   HEIGHT, WIDTH   of each input matrix

AVX_INLINE void KERNEL(block)(const float* x, float* y, int height, int width) {
#if AVX_NATIVE
  f32x8 rows[8], pairs[8], fours[8];
  AVX_UNROLL
  for (int i = 0; i < 8; ++i) rows[i] = i < height ? f32_load(x + i * WIDTH, width) : f32_all(0);
  AVX_UNROLL
  for (int i = 0; i < 8; i += 2) {
    pairs[i] = _mm256_unpacklo_ps(rows[i], rows[i + 1]);
    pairs[i + 1] = _mm256_unpackhi_ps(rows[i], rows[i + 1]);
  }
  // fours[j] has the top of the columns j and j + 4, and fours[j + 4] their bottom.
  AVX_UNROLL
  for (int i = 0; i < 8; i += 2) {
    const int from = i / 4 * 4 + i % 4 / 2;
    fours[i] = _mm256_shuffle_ps(pairs[from], pairs[from + 2], 0x44);
    fours[i + 1] = _mm256_shuffle_ps(pairs[from], pairs[from + 2], 0xee);
  }
  AVX_UNROLL
  for (int j = 0; j < width; ++j) {
    const f32x8 top = fours[j % 4], bottom = fours[j % 4 + 4];
    const f32x8 column = j >= 4       ? _mm256_permute2f128_ps(top, bottom, 0x31)
                         : height > 4 ? _mm256_permute2f128_ps(top, bottom, 0x20)
                                      : top;
    f32_store(y + j * HEIGHT, column, height);
  }
#else
  for (int j = 0; j < width; ++j) {
    for (int i = 0; i < height; ++i) y[j * HEIGHT + i] = x[i * WIDTH + j];
  }
#endif
}

AVX_INLINE void KERNEL(columns)(const float* x, float* y, int width) {
  int i = 0;
  for (; i + 8 <= HEIGHT; i += 8) KERNEL(block)(x + i * WIDTH, y + i, 8, width);
  if (HEIGHT % 8 != 0) KERNEL(block)(x + i * WIDTH, y + i, HEIGHT % 8, width);
}

static REGRAFT_CODE void KERNEL(transpose)(const float* x, float* y) {
  for (int n = 0; n < MATRICES; ++n, x += HEIGHT * WIDTH, y += HEIGHT * WIDTH) {
    int j = 0;
    for (; j + 8 <= WIDTH; j += 8) KERNEL(columns)(x + j, y + j * HEIGHT, 8);
    if (WIDTH % 8 != 0) KERNEL(columns)(x + j, y + j * HEIGHT, WIDTH % 8);
  }
}
