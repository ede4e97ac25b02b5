// The mean along the middle axis of [images, COUNT, CHANNELS], four channels at a time.
//
//   START               what the input's zero point adds to each sum, negated
//   MULTIPLIER, SHIFT   as in helium.h, with the division folded in
//   ZERO_POINT          of the output

M4_INLINE void KERNEL(average)(const int8_t* x, int8_t* y, int n) {
#if M55_HELIUM
  int32x4_t sums = vdupq_n_s32(START);
  M4_UNROLL_4
  for (int i = 0; i < COUNT; ++i) sums = vaddq_s32(sums, vldrbq_s32(x + i * CHANNELS));
  sums = vqrdmulhq_n_s32(sums, MULTIPLIER);
  sums = vrshlq_n_s32(vaddq_s32(sums, vshrq_n_s32(sums, 31)), SHIFT);
  sums = vshrq_n_s32(vqshlq_n_s32(vaddq_n_s32(sums, ZERO_POINT), 24), 24);
  vstrbq_p_s32(y, sums, vctp32q(n));
#else
  for (int c = 0; c < n; ++c) {
    uint32_t sum = (uint32_t)START;
    for (int i = 0; i < COUNT; ++i) sum += (uint32_t)x[i * CHANNELS + c];
    y[c] = m55_clamp(m55_shift(m55_scale(sum, MULTIPLIER, 1, 1), SHIFT) + ZERO_POINT, -128, 127);
  }
#endif
}

static void KERNEL(mean)(const int8_t* x, int8_t* y, int images) {
  for (; images > 0; --images, x += COUNT * CHANNELS, y += CHANNELS) {
    M4_NO_UNROLL
    for (int c = 0; c < CHANNELS; c += 4) KERNEL(average)(x + c, y + c, m4_min(CHANNELS - c, 4));
  }
}
