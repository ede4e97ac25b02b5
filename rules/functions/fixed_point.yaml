# Fixed-point arithmetic that rounds as TensorFlow Lite Micro's reference kernels do. Qm.n is an
# int32 with m integer bits and n fraction bits.
format: 1
functions: |
  # [multiplier, shift] such that real = multiplier * 2^(shift - 31), with a Q0.31 multiplier.
  fn quantize_multiplier(real: float) {
    require real >= 0 and real < 1 << 30, "The ratio of scales, {real}, is out of range."
    let shift = exponent(real)
    let multiplier = int(round(ldexp(float64(real), 31 - shift)))
    let carry = multiplier >> 31
    shift + carry < -31 ? [0, 0] : [multiplier >> carry, shift + carry]
  }

  fn multipliers_of(reals: floats) { [quantize_multiplier(real)[0] for real in reals] }

  fn shifts_of(reals: floats) { [quantize_multiplier(real)[1] for real in reals] }

  # The product of two Q0.31 numbers; ties go up.
  fn high_multiply(a: int, b: int) { saturate<int32>((a * b + (1 << 30)) >> 31) }

  # value / 2^bits; ties go away from zero.
  fn shift_rounding(value: int, bits: int) {
    let half = (1 << bits) >> 1
    (value + half - int(value < 0 and bits > 0)) >> bits
  }

  # total * multiplier * 2^(shift - 31). "twice" rounds the product and then the shift, as TFLite
  # does; "once" rounds only the result, with ties going up.
  fn rescale(total: int, multiplier: int, shift: int, rounding: string) {
    rounding == "once"
      ? (total * multiplier + (1 << (30 - shift))) >> (31 - shift)
      : shift_rounding(high_multiply(wrap<int32>(total << max(shift, 0)), multiplier), max(-shift, 0))
  }

  # The same for a 64-bit total. The multiplier is cut to 16 bits, so that the product fits.
  fn rescale_wide(total: int, multiplier: int, shift: int) {
    let short = min((multiplier + (1 << 15)) >> 16, 0x7fff)
    wrap<int32>((total * short + (1 << (14 - shift))) >> (15 - shift))
  }

  fn q31(real: float) { int(round(ldexp(real, 31))) }

  # Multiplies by exp(-2^power) if that bit of the Q5.26 number `whole` is set.
  fn exp_step(result: int, whole: int, power: int) {
    whole & (1 << (26 + power)) != 0 ? high_multiply(result, q31(exp(-pow(2.0, power)))) : result
  }

  # exp(a) in Q0.31, for a Q5.26 number a <= 0: a Taylor series around -1/8 for the last quarter,
  # times one factor for each bit of the rest.
  fn fixed_exp(a: int) {
    let quarter = 1 << 24
    let part = (a & (quarter - 1)) - quarter
    let whole = part - a
    let t = part * 32 + (1 << 28)
    let t2 = high_multiply(t, t)
    let t3 = high_multiply(t2, t)
    let t4 = high_multiply(t2, t2)
    let tail = shift_rounding(high_multiply(shift_rounding(t4, 2) + t3, q31(1.0 / 3)) + t2, 1)
    let centre = q31(exp(-0.125))
    let series = wrap<int32>(centre + high_multiply(centre, t + tail))
    let small = exp_step(exp_step(exp_step(series, whole, -2), whole, -1), whole, 0)
    let result = exp_step(exp_step(exp_step(exp_step(small, whole, 1), whole, 2), whole, 3), whole, 4)
    a == 0 ? int32.max : result
  }

  # 1 / (1 + a) in Q0.31, for a Q0.31 number a in [0, 1): three Newton steps in Q2.29.
  fn fixed_reciprocal(a: int) {
    let half = (a + int32.max + 1) >> 1
    var estimate: int32 = q31(12.0 / 17) + high_multiply(half, q31(-8.0 / 17))
    for _ < 3 {
      let error = wrap<int32>((1 << 29) - high_multiply(half, estimate))
      estimate += saturate<int32>(4 * high_multiply(estimate, error))
    }
    saturate<int32>(2 * estimate)
  }
