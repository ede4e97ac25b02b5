// Arithmetic on two float tensors. `whole` has the shape of the result, which is seen as
// [outer, REPEATS, INNER]; `other` is [outer, 1, INNER].
//
//   OPERATION        0 to 4 for +, -, *, / and PRelu
//   SWAPPED          whether `other` is the left operand
//   REPEATS, INNER
//   LOW, HIGH        the fused activation

AVX_INLINE void KERNEL(vector)(const float* whole, const float* other, int is_scalar, float* y,
                               int count) {
  const f32x8 first = f32_load(whole, count);
  const f32x8 second = is_scalar ? f32_all(*other) : f32_load(other, count);
  const f32x8 a = SWAPPED ? second : first, b = SWAPPED ? first : second;
  const f32x8 result = OPERATION == 0   ? f32_add(a, b)
                       : OPERATION == 1 ? f32_sub(a, b)
                       : OPERATION == 2 ? f32_mul(a, b)
                       : OPERATION == 3 ? f32_div(a, b)
                                        : f32_if_negative(a, f32_mul(a, b), a);
  f32_store(y, f32_clamp(result, LOW, HIGH), count);
}

static REGRAFT_CODE void KERNEL(arithmetic)(const float* whole, const float* other, float* y,
                                            int count) {
  const int is_scalar = REPEATS > 1 && INNER == 1;
  // Along a run, `other` either stays or moves in step.
  const int run = REPEATS == 1 ? count : is_scalar ? window_min(count, REPEATS) : INNER;
  for (int n = 0; n * run < count; ++n, whole += run, y += run) {
    const float* from = other + (is_scalar ? n : n / REPEATS * INNER);
    int i = 0;
    for (; i + kAvxLanes <= run; i += kAvxLanes) {
      KERNEL(vector)(whole + i, from + (is_scalar ? 0 : i), is_scalar, y + i, kAvxLanes);
    }
    if (run % kAvxLanes != 0) {
      KERNEL(vector)(whole + i, from + (is_scalar ? 0 : i), is_scalar, y + i, run % kAvxLanes);
    }
  }
}
