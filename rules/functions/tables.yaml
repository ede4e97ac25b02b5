# The interpolated tables behind TensorFlow Lite Micro's 16-bit activations. They are worked out
# when a model compiles. Each entry is moved by half of the error that a straight line makes midway
# to the next one.
format: 1
functions: |
  # The logistic function in 16 fraction bits, at steps of 1/24.
  fn logistic_table() {
    tensor<uint16>(k < 256) {
      let at = [65536 / (1 + exp(-(k + part) / 24)) for part in [0.0, 0.5, 1.0]]
      k == 255 ? 65535 : saturate<uint16>(round(at[0] + (at[1] - (at[0] + at[2]) / 2) / 2))
    }
  }

  # `logistic_table` at a position with `bits` fraction bits, which the result gains. `limit` is the entry for all
  # positions from the last on.
  fn logistic_between(position: int, bits: int, limit: int) {
    let table = logistic_table()
    let k = min(position >> bits, 254)
    let line = (table[k] << bits) + (position & ((1 << bits) - 1)) * (table[k + 1] - table[k])
    position >> bits > 254 ? limit << bits : line
  }

  # The logistic function of v / (3 * 4096), in Q0.15. For a Q3.12 number, pass three times it.
  fn logistic16(v: int) {
    let upper = logistic_between(abs(v), 9, 65534)
    wrap<int16>(((v >= 0 ? upper : (1 << 25) - upper - 1) + (1 << 9)) >> 10)
  }

  # tanh(v / (3 * 4096)) in Q0.15, as 2 * logistic(2v) - 1.
  fn tanh16(v: int) {
    let upper = logistic_between(abs(v), 8, 65535) - (1 << 23)
    wrap<int16>(((v >= 0 ? upper : -upper - 1) + (1 << 7)) >> 8)
  }

  # [multiplier, shift] from a stored value of `x` to what `logistic16` and `tanh16` take. A scale close to 2^-bits,
  # for one of `exact_bits`, counts as that power; any other becomes a truncated 15-bit multiplier.
  fn table_gain(x: tensor, exact_bits: ints) {
    let bits = int(round(-log2(x.scale)))
    let gain = float64(x.scale) * 3 * 4096
    require gain < 32768, "The input's scale must be below 8/3."
    let shift = min([31, [n for n < 31 if ldexp(gain, n) > 32767 / 2.0]...])
    bits in exact_bits and abs(log2(x.scale) + bits) < 0.001
      ? [3 << (12 - bits), 0]
      : [int(ldexp(gain, shift)), shift]
  }

  # A stored value of `x` times its `table_gain`.
  fn table_argument(value: int, x: tensor, exact_bits: ints) {
    let multiplier, shift = table_gain(x, exact_bits)
    (value * multiplier + ((1 << shift) >> 1)) >> shift
  }

  # "exp" or "reciprocal", which is 1 / (1 + v), in units of 2^-15 and with float32's roundings.
  fn sample_q15(curve: string, at: float) {
    let v = float32(at)
    32768 * (curve == "exp" ? float32(exp(float64(v))) : 1 / (1 + v))
  }

  # 513 samples of a curve that `sample_q15` knows, in Q0.15.
  fn interpolation_table(curve: string, start: float, width: float) {
    tensor<int16>(k < 513) {
      let at = [sample_q15(curve, start + (k + part) * width / 512) for part in [0.0, 0.5, 1.0]]
      straightened_entry(at, k == 512)
    }
  }

  # An entry, from the curve's values there, midway to the next entry, and at the next entry.
  fn straightened_entry(at: floats, is_last: bool) {
    let error = round((round(at[0]) + at[2]) / 2) - round(at[1])
    saturate<int16>(round(at[0]) - (is_last ? 0 : round(error / 2)))
  }

  # Reads an `interpolation_table`, over which the int16 values are spread evenly.
  fn interpolate(table: tensor, value: int) {
    let k = 256 + (value >> 7)
    wrap<int16>(table[k] + (((table[k + 1] - table[k]) * (value & 127) + 64) >> 7))
  }
