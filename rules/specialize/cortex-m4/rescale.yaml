# How the kernels turn a sum into an output.
#
# TFLite rounds twice: h = (sum * M + 2^30) >> 31, and then h / 2^s with ties away from zero. Nested
# floors merge, so with the sum scaled by 2^gain the result is exactly
#
#   (top 32 bits of (sum * 2^gain * M) + offset - (sum < 0 ? tie : 0)) >> (gain - 1 + s)
#
# where `offset` holds both rounding halves and the zero point, and `tie` is 2^(gain - 1). Rounding
# once, which is also all that happens when s <= 0, leaves out the first half and the tie.
format: 1
functions: |
  # Whether the kernels can take `t` as an input or an output.
  fn m4_is_int8(t: tensor) {
    t.dtype == int8 and t.is_quantized and len(t.scales) == 1
      and t.zero_point >= -128 and t.zero_point <= 127 and is_fixed(t.size) and t.size > 0
  }

  fn m4_is_int8_layer(x: tensor, w: tensor, b: tensor, y: tensor) {
    m4_is_int8(x) and m4_is_int8(y) and w.dtype == int8 and max(abs(w.zero_points)) == 0
      and (b == none or b.dtype == int32)
  }

  # [M, s, zero point, largest |sum|] for an output channel whose sum lies in [least, most]. Trained
  # models have channels with huge biases and shifts whose output never changes. Those get M = 0 and
  # their output as the zero point, so that they do not decide what the layer needs.
  fn m4_channel(least: int, most: int, scale: float, y: tensor, clamp: floats, rounding: string) {
    let multiplier, shift = quantize_multiplier(scale)
    let largest = max(-least, most)
    let wraps = largest > int32.max >> max(shift, 0)
    let ends = [
      activate_stored(rescale(wrap<int32>(total), multiplier, shift, rounding), clamp, y)
      for total in [least, most]]
    not wraps and ends[0] == ends[1]
      ? [0, 1, ends[0], 0]
      : [multiplier, -shift, y.zero_point, largest]
  }

  # That for each row of `filters`, over all possible inputs.
  fn m4_channels(x: tensor, filters: tensor, b: tensor, y: tensor, scales: floats,
      clamp: floats, rounding: string) {
    let below, above = [-128, 127] - x.zero_point
    let least = values(tensor<int64>(m < filters.shape[0]) {
      (b[m] else 0) + sum<int64>(k < filters.shape[1]) {
        min(filters[m, k] * below, filters[m, k] * above)
      }
    })
    let most = values(tensor<int64>(m < filters.shape[0]) {
      (b[m] else 0) + sum<int64>(k < filters.shape[1]) {
        max(filters[m, k] * below, filters[m, k] * above)
      }
    })
    [m4_channel(least[m], most[m], scales[m], y, clamp, rounding) for m < len(scales)]
  }

  # The least gain that leaves every channel a bit to round with.
  fn m4_least_gain(channels: list) { 2 + max([max(-channel[1], 0) for channel in channels]) }

  # Whether the scaled sums and the offsets stay within 32 bits.
  fn m4_fits(channels: list, gain: int) {
    all([channel[3] <= int32.max >> gain and gain + channel[1] >= 2 and gain + channel[1] <= 24
      for channel in channels])
  }

  # For each channel whose output can change, whether its negative ties need mending. They do not
  # under a clamp at or above the zero point, which hides all negative results.
  fn m4_ties(channels: list, y: tensor, clamp: floats, rounding: string) {
    rounding == "twice" and stored_clamp(clamp, y)[0] < y.zero_point
      ? [channel[1] > 0 for channel in channels if channel[0] != 0]
      : []
  }

  # A kernel mends the ties of all its channels, or of none.
  fn m4_ties_agree(ties: bools) { not (true in ties and false in ties) }

  fn m4_tie(ties: bools, gain: int) { true in ties ? 1 << (gain - 1) : 0 }

  # [multiplier, offset, shift], as rescale.h takes them.
  fn m4_scale(channel: ints, gain: int, rounding: string) {
    let multiplier, right, zero_point = channel[:3]
    let shift = gain - 1 + right
    let first_half = rounding == "twice" and right > 0 ? 1 << (gain - 2) : 0
    [multiplier, zero_point * (1 << shift) + (1 << (shift - 1)) + first_half, shift]
  }

  # Those as a tensor, with a row for each channel.
  fn m4_scales(channels: list, gains: ints, rounding: string) {
    let rows = [m4_scale(channels[m], gains[m], rounding) for m < len(channels)]
    reshape(tensor<int32>([rows[i / 3][i % 3] for i < 3 * len(rows)]), [len(rows), 3])
  }

  # The shift that all channels have, or 0.
  fn m4_common_shift(scales: tensor) {
    let least = min<int32>(m < scales.shape[0]) { scales[m, 2] }
    least == max<int32>(m < scales.shape[0]) { scales[m, 2] } ? least : 0
  }

  # Depthwise weights have 16 bits, so each channel can have a gain of its own, of up to 8. Where
  # it is possible, these make all shifts equal. The tie depends on the gain, so there must be none.
  fn m4_depthwise_gains(channels: list, ties: bools) {
    let most = max([1, [channel[1] for channel in channels if channel[0] != 0]...])
    let gains = [2 + most - channel[1] for channel in channels]
    let fit = [channels[m][0] == 0 or (gains[m] <= 8 and m4_fits([channels[m]], gains[m]))
      for m < len(channels)]
    all(fit) and true not in ties ? gains : repeat(m4_least_gain(channels), len(channels))
  }
