# Range analysis for TFLite's quantised layers.
format: 1
functions: |
  # For each output channel of a layer, the pair of its sums with their bias. `axis` is where `w` has those channels.
  fn total_bounds(x: tensor, w: tensor, b: tensor, pads: ints, axis: int) {
    let channels = x.shape[-1]
    require (axis == 3 or w.shape[-1] == channels or (w.rank == 2 and w.shape[1] % channels == 0))
      and (b == none or b.is_const) and w.is_const and w.size > 0,
      "The weights and the bias must be constants, and each filter must read all channels."
    let seen = [tensor<int64>(c < channels) { side[c] - x.zero_point } for side in window_bounds(x, pads, x.zero_point)]
    let sums = axis == 3 ? depthwise_bounds(seen, centred(w)) : product_bounds(seen, by_channel(centred(w), channels))
    require_room(1 + (b == none ? 0 : magnitude_bits([b, b])))
    [tensor<int64>(m < side.size) { side[m] + (b[m] else 0) } for side in sums]
  }

  # Weights without their zero point and their quantisation.
  fn centred(w: tensor) {
    let zero = weight_zero_point(w)
    zero == 0 ? with_quant(w, none) : tensor<int32>(i... < w.shape) { wrap<int32>(w[i...] - zero) }
  }

  # Plain weights as [filters, taps, channels].
  fn by_channel(w: tensor, channels: int) { reshape(w, [w.shape[0], product(w.shape[1:]) / channels, channels]) }

  # The pair of the layer's result `y`. Rescaling never falls, as long as nothing overflows.
  fn layer_result_bounds(x: tensor, w: tensor, b: tensor, y: tensor, pads: ints, axis: int) {
    require b == none or b.dtype.is_int, "The bias must be integers."
    let totals = total_bounds(x, w, b, pads, axis)
    let scales = channel_scales(x, w, y, axis)
    let multipliers = multipliers_of(scales)
    let shifts = shifts_of(scales)
    let type = total_type(x, b)
    [tensor<int64>(m < len(scales)) {
      let bits = bit_length(max(abs(totals[0][m]), abs(totals[1][m])))
      let is_safe = bits + shifts[m] <= 30 and bits <= (type == int64 ? 61 - wide_multiplier_bits(y.node.rounding) : 31)
      let steps = rescale_total(is_safe ? totals[side][m] : 0, type, multipliers[m], shifts[m], y.node.rounding)
      activate_stored(is_safe ? steps : [int32.min, int32.max][side], y.node.clamp, y)
    } for side < 2]
  }

  # A pool's result lies within what it reads, and is then clamped.
  fn pool_result_bounds(x: tensor, y: tensor, clamp: floats) {
    let low, high = stored_clamp(clamp, y)
    [tensor<int64>(c < side.size) { min(max(side[c], low), high) } for side in channel_bounds(x)]
  }
