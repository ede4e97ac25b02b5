// The exponential function and its kin, to a few units in the last place. NaN stays NaN.

// Splits exp(v) into a power of two and a factor near 1, and returns that factor less 1. For v in
// [-88, 89], the power runs from 0 (in place of 2^-127) to infinity (in place of 2^128).
AVX_INLINE f32x8 f32_exp_parts(f32x8 v, f32x8* power) {
  // The sum has no bits left for a fraction, and its lowest bits are the power's biased exponent.
  const f32x8 rounder = f32_all(0x1.8p23f + 127);
  const f32x8 rounded = f32_mac(rounder, v, f32_all(1.44269504f));
  const f32x8 n = f32_sub(rounded, rounder);
  *power = f32_low_bits_as_exponent(rounded);
  // log(2) in two parts, of which the first times n is exact.
  const f32x8 r = f32_mac(f32_mac(v, n, f32_all(-0x1.62ep-1f)), n, f32_all(-3.19461849e-5f));
  f32x8 series = f32_mac(f32_all(1.0f / 720), r, f32_all(1.0f / 5040));
  series = f32_mac(f32_all(1.0f / 120), r, series);
  series = f32_mac(f32_all(1.0f / 24), r, series);
  series = f32_mac(f32_all(1.0f / 6), r, series);
  series = f32_mac(f32_all(1.0f / 2), r, series);
  return f32_mac(r, f32_mul(r, r), series);
}

// It gives 0 below -87.7 and infinity above 88.3, a little sooner than expf does.
AVX_INLINE f32x8 f32_exp(f32x8 v) {
  f32x8 power;
  const f32x8 rest = f32_exp_parts(f32_clamp(v, -88, 89), &power);
  return f32_mul(power, f32_add(rest, f32_all(1)));
}

AVX_INLINE f32x8 f32_sigmoid(f32x8 v) {
  return f32_div(f32_all(1), f32_add(f32_all(1), f32_exp(f32_sub(f32_all(0), v))));
}

// e / (e + 2), where e = exp(2v) - 1 keeps its precision near 0.
AVX_INLINE f32x8 f32_tanh(f32x8 v) {
  f32x8 power;
  const f32x8 rest = f32_exp_parts(f32_clamp(f32_add(v, v), -20, 20), &power);
  const f32x8 e = f32_mac(f32_sub(power, f32_all(1)), power, rest);
  return f32_div(e, f32_add(e, f32_all(2)));
}
