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

  # The multiplier that `quantize_multiplier` gives for each number.
  fn multipliers_of(reals: floats) { [quantize_multiplier(real)[0] for real in reals] }

  # The shift that `quantize_multiplier` gives for each number.
  fn shifts_of(reals: floats) { [quantize_multiplier(real)[1] for real in reals] }

  # The product of two Q0.31 numbers; ties go up.
  fn high_multiply(a: int, b: int) { saturate<int32>((a * b + (1 << 30)) >> 31) }

  # value / 2^bits; ties go away from zero.
  fn shift_rounding(value: int, bits: int) {
    let half = (1 << bits) >> 1
    (value + half - int(value < 0 and bits > 0)) >> bits
  }

  # The fraction bits that the rounding "even" keeps of a product. Five more than TFLite keeps tell
  # a tie from its neighbours, for any fraction whose numerator has five bits.
  fn even_fraction_bits(multiplier: int, shift: int) {
    clamp(5 - shift, 1, even_fraction_limit(multiplier, shift))
  }

  # The most that `even_fraction_bits` can be.
  fn even_fraction_limit(multiplier: int, shift: int) { max(22, int(multiplier == 1 << 30) - shift) }

  # a * b / 2^(dropped + bits). Ties go up in dropping the first bits, and to even after that.
  fn multiply_to_even(a: int, b: int, dropped: int, bits: int) {
    let fine = (a * b + ((1 << dropped) >> 1)) >> dropped
    (fine + (1 << (bits - 1)) - 1 + ((fine >> bits) & 1)) >> bits
  }

  # What `rescale` gives for the rounding "even".
  fn rescale_to_even(total: int, multiplier: int, shift: int) {
    let bits = even_fraction_bits(multiplier, shift)
    # This is 31 - shift - bits, in a form whose range stays narrow for a table of shifts.
    let dropped = max(min(26, 30 - shift), 31 - shift - even_fraction_limit(multiplier, shift))
    multiply_to_even(total, multiplier, clamp(dropped, 0, 31), bits)
  }

  # What `rescale` gives for the rounding "twice". The result always fits int32, and saying so keeps it to 32 bits
  # where the shift comes from a table.
  fn rescale_twice(total: int, multiplier: int, shift: int) {
    let product = high_multiply(wrap<int32>(total << max(shift, 0)), multiplier)
    wrap<int32>(shift_rounding(product, max(-shift, 0)))
  }

  # total * multiplier * 2^(shift - 31). "twice" rounds the product and then the shift, as TFLite
  # does; "once" rounds only the result, with ties going up; "even" sends ties to even, as ONNX does.
  fn rescale(total: int, multiplier: int, shift: int, rounding: string) {
    rounding == "even" ? rescale_to_even(total, multiplier, shift)
      : rounding == "once" ? (total * multiplier + (1 << (30 - shift))) >> (31 - shift)
      : rescale_twice(total, multiplier, shift)
  }

  # As `rescale`, for a 64-bit total. The multiplier is cut to 16 bits, so that the product fits.
  fn rescale_wide(total: int, multiplier: int, shift: int) {
    wrap<int32>((total * short_multiplier(multiplier, 15) + (1 << (14 - shift))) >> (15 - shift))
  }

  # As `rescale_wide`, which can move an int16 by two steps, but with as many bits of the multiplier as a float32
  # has. The total must be below 2^38.
  fn rescale_wide_finely(total: int, multiplier: int, shift: int, rounding: string) {
    let scaled = total * short_multiplier(multiplier, 24)
    let nudge = rounding == "even" ? ((scaled >> (24 - shift)) & 1) - 1 : 0
    wrap<int32>((scaled + (1 << (23 - shift)) + nudge) >> (24 - shift))
  }

  # A Q0.31 multiplier with only `bits` fraction bits.
  fn short_multiplier(multiplier: int, bits: int) { min((multiplier + (1 << (30 - bits))) >> (31 - bits), (1 << bits) - 1) }

  # How many fraction bits a 64-bit total's multiplier keeps.
  fn wide_multiplier_bits(rounding: string) { rounding == "twice" ? 15 : 24 }

  # The Q0.31 number that is nearest to `real`.
  fn q31(real: float) { int(round(ldexp(real, 31))) }

  # value * real, for a `real` of either sign that is known at compile time.
  fn scale_by(value: int, real: float) {
    let multiplier, shift = quantize_multiplier(abs(real))
    real == 1 ? value : rescale(value, real < 0 ? -multiplier : multiplier, shift, "twice")
  }

  # Multiplies by exp(-2^power) if that bit is set in `whole`, which has `point` fraction bits.
  fn exp_step(result: int, whole: int, point: int, power: int) {
    whole & (1 << (point + power)) != 0 ? high_multiply(result, q31(exp(-pow(2.0, power)))) : result
  }

  # exp(a) in Q0.31, for a number a <= 0 with `point` fraction bits, 26 or more: a Taylor series
  # around -1/8 for the last quarter, times one factor for each bit of the rest.
  fn fixed_exp_at(a: int, point: int) {
    let quarter = 1 << (point - 2)
    let part = (a & (quarter - 1)) - quarter
    let whole = part - a
    let t = (part << (31 - point)) + (1 << 28)
    let t2 = high_multiply(t, t)
    let t3 = high_multiply(t2, t)
    let t4 = high_multiply(t2, t2)
    let tail = shift_rounding(high_multiply(shift_rounding(t4, 2) + t3, q31(1.0 / 3)) + t2, 1)
    let centre = q31(exp(-0.125))
    var result: int32 = centre + high_multiply(centre, t + tail)
    for power in range(-2, 5) { result = exp_step(result, whole, point, power) }
    a == 0 ? int32.max : result
  }

  # exp(a) in Q0.31, for a Q5.26 number a <= 0.
  fn fixed_exp(a: int) { fixed_exp_at(a, 26) }

  # 2 / (1 + a) in Q2.29, for a Q0.31 number a in [0, 1): three Newton steps.
  fn twice_reciprocal(a: int) {
    let half = (a >> 1) + (1 << 30)
    var estimate: int32 = q31(12.0 / 17) + high_multiply(half, q31(-8.0 / 17))
    for _ < 3 {
      let error = wrap<int32>((1 << 29) - high_multiply(half, estimate))
      estimate += saturate<int32>(4 * high_multiply(estimate, error))
    }
    estimate
  }

  # 1 / (1 + a) in Q0.31.
  fn fixed_reciprocal(a: int) { saturate<int32>(2 * twice_reciprocal(a)) }

  # The logistic function in Q0.31, for a Q4.27 number.
  fn fixed_logistic(a: int) {
    let upper = fixed_reciprocal(fixed_exp_at(-abs(a), 27))
    a == 0 ? 1 << 30 : a > 0 ? upper : int32.max - upper
  }

  # tanh(a) in Q0.31, for a Q4.27 number. Read as Q5.26, the same bits are 2a.
  fn fixed_tanh(a: int) {
    let upper = saturate<int32>(4 * (twice_reciprocal(fixed_exp(-abs(a))) - (1 << 29)))
    a == 0 ? 0 : a > 0 ? upper : -upper
  }

  # [multiplier, shift] for 1 / sqrt(n), where 0 counts as 1. An even shift brings n into
  # [2^27, 2^29), and five Newton steps in Q3.28 follow.
  fn inverse_sqrt(n: int) {
    let pairs = (29 - clamp(bit_length(n), 2, 31)) >> 1
    let near_one = wrap<int32>((n << (2 * max(pairs, 0))) >> (2 * max(-pairs, 0)))
    let half = shift_rounding(near_one >> 1, 1)
    var root: int32 = 1 << 28
    for _ < 5 {
      let cube = saturate<int32>(high_multiply(high_multiply(root, root), root) << 6)
      root = saturate<int32>((high_multiply(3 << 27, root) - high_multiply(half, cube)) << 3)
    }
    let multiplier = wrap<int32>(high_multiply(root, q31(sqrt(0.5))) << max(pairs - 11, 0))
    [n <= 1 ? int32.max : multiplier, n <= 1 ? 0 : min(pairs - 11, 0)]
  }

  # log(a) in Q5.26, for a Q12.19 number a >= 1. It writes a as r * 2^power, with r near 2^(-1/4),
  # and takes a rational approximation of the logarithm there.
  fn fixed_log(a: int) {
    let root_half = q31(sqrt(0.5))
    let room = 31 - clamp(bit_length(a), 1, 31)
    let lower_room = 31 - clamp(bit_length(high_multiply(a, root_half)), 1, 31)
    let r = min(
      saturate<int32>(2 * high_multiply(saturate<int32>(a << room), root_half)),
      saturate<int32>(a << lower_room))
    let power = max(4 * (11 - room) + 1, 4 * (12 - lower_room) - 1) << 23
    let root = sqrt(sqrt(2.0))
    let mean = (r + q31(1 / root) + 1) >> 1
    let gap = wrap<int32>(2 * (r - q31(1 / root)))
    let square = high_multiply(gap, gap)
    let cube = high_multiply(gap, square)
    let above = high_multiply(gap, r) + high_multiply(cube, q31(root * 11 / 240))
    let factor = wrap<int32>(q31(2 / root - root) + gap + high_multiply(square, q31(root / 20)))
    let below = wrap<int32>(high_multiply(mean, factor) + high_multiply(gap, q31(root / 4)))
    let rest = high_multiply(shift_rounding(above, 6), fixed_reciprocal(below))
    saturate<int32>(2 * (high_multiply(power, q31(log(2.0))) + rest))
  }
