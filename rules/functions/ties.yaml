# ONNX sends ties to the even step. That costs an integer layer an instruction or two, so only those
# that have ties do it: the ones whose gain, from a step of the sum to steps of the result, is a
# simple fraction. With any other gain, hardly one sum in a million lands half way.
format: 1
functions: |
  # Whether `real` is 2 to a whole power.
  fn is_power_of_two(real: float) { real == ldexp(0.5, exponent(real)) }

  # The least odd number, up to 15, that leaves `gain` with five significant bits, or 0 if none does.
  # `slack` is the relative error that is let pass.
  fn odd_denominator(gain: float, slack: float) {
    min<int32>(k < 8) {
      let multiple = float64(gain) * (2 * k + 1)
      let scaled = ldexp(multiple, 5 - exponent(multiple))
      abs(scaled - round(scaled)) <= scaled * slack ? 2 * k + 1 : 17
    } % 17
  }

  # The relative error that a ratio of float32 scales may have. 0.1 / 0.6 is a sixth only to within this.
  fn scale_slack() { ldexp(1.0, -22) }

  # Whether `gain` is a simple fraction with an even denominator.
  fn has_ties(gain: float, slack: float) {
    let multiple = float64(gain) * odd_denominator(gain, slack)
    abs(multiple - round(multiple)) > 2 * slack * multiple
  }

  # [numerator, denominator] of a gain that has ties.
  fn tie_fraction(gain: float) {
    let odd = odd_denominator(gain, scale_slack())
    let bits = 5 - exponent(float64(gain) * odd)
    let numerator = int(round(ldexp(float64(gain) * odd, bits)))
    [numerator, odd << bits] / (numerator & -numerator)
  }

  # The rounding for a result with one gain.
  fn rounding_for(gain: float) { has_ties(gain, scale_slack()) ? "even" : "once" }

  # The rounding for a result with a gain in each channel. Among thousands, some come near a fraction by chance, so
  # a channel on its own counts only if it is one exactly.
  fn rounding_for_channels(gains: floats) {
    let all_gains = tensor<float64>(gains)
    let any_exact = max<bool>(m < len(gains)) { has_ties(all_gains[m], 1e-14) }
    let all_near = min(gains) > 0.01 and min<bool>(m < len(gains)) { has_ties(all_gains[m], scale_slack()) }
    any_exact or all_near ? "even" : "once"
  }

  # What a step of each operand of a sum is worth in its result.
  fn addend_gains(a: tensor, b: tensor, y: tensor) { float64([a.scale, b.scale]) / y.scale }

  # [what `a` is multiplied by, what `b` is, what their sum is divided by], for a sum that rounds to
  # even. The factors have at most 15 bits, and are exact for gains that are simple fractions.
  fn even_sum_factors(a: tensor, b: tensor, y: tensor) {
    let gains = addend_gains(a, b, y)
    let first, second = [max(odd_denominator(gain, scale_slack()), 1) for gain in gains]
    let odd = first == second ? first : first * second
    let divisor = ldexp(float64(odd), 15 - exponent(max([1.0, gains...]) * odd))
    [round(gains * divisor)..., divisor]
  }

  # One element of a sum that rounds to even, from each operand's steps.
  fn even_sum(left: int, right: int, a: tensor, b: tensor, y: tensor, clamp: floats) {
    let a_factor, b_factor, divisor = even_sum_factors(a, b, y)
    let multiplier, shift = quantize_multiplier(1 / divisor)
    activate_stored(rescale(left * int(a_factor) + right * int(b_factor), multiplier, shift, "even"), clamp, y)
  }

  # The mean of `count` stored values with this `total`. "away" sends ties away from a stored 0, as
  # TFLite does, and "even" to an even number of steps from the zero point.
  fn stored_mean(total: int, count: int, y: tensor, rounding: string) {
    rounding == "even"
      ? {
        let lift = 1 << y.dtype.bits
        let doubled = 2 * (total + (lift - y.zero_point) * count) + count
        let up = doubled / (2 * count)
        up - (doubled % (2 * count) == 0 ? up & 1 : 0) - lift + y.zero_point
      }
      : (total + (total > 0 ? count / 2 : -(count / 2))) / count
  }

  # Rounding v to even is the sum of two roundings with ties going up: of (v - 1/2) / 2, and of just
  # under (v + 1/2) / 2. These are the biases of two such layers, where the gains are powers of two.
  fn biases_of_halves(biases: floats, gains: floats) {
    [floor(biases - 0.5 / gains), ceil(biases + 0.5 / gains) - 1]
  }

  # The zero points of the layers of `biases_of_halves`, which keep both from saturating before their sum does.
  fn zero_points_of_halves(zero_point: int) { [zero_point >> 1, zero_point - (zero_point >> 1)] }

  # Whether float32 works on these tensors' values without error, so that there is one right result.
  fn are_powers_of_two(tensors: tensors) { all([any([is_power_of_two(scale) for scale in t.scales]) for t in tensors]) }
