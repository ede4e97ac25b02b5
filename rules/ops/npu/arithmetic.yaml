# The arithmetic that the Ethos-U's operations share. All of it is on stored integers: the npu.*
# operators take scales and zero points from their attributes, never from a quantisation.
format: 1
functions: |
  # value * multiplier / 2^shift. "natural" rounds once, with ties going up. "double" gives what
  # TFLite gets by rounding at bit 31, and again at the end.
  shared fn npu_scale(value: int, multiplier: int, shift: int, rounding: string) {
    let scaled = value * multiplier
    let nudge = rounding == "double" and shift > 31 ? (scaled >= 0 ? 1 << 30 : -(1 << 30)) : 0
    (scaled + ((1 << shift) >> 1) + nudge) >> shift
  }

  # [multiplier, shift] as the registers hold them.
  shared fn npu_gain(real: float) {
    let multiplier, shift = quantize_multiplier(real)
    [multiplier, 31 - shift]
  }

  # The clamp that changes nothing. Its registers have 16 bits.
  shared fn npu_range(dtype: dtype) { dtype == int32 ? [int16.min, int16.max] : [dtype.min, dtype.max] }

  # The output stage, from a scaled value to what is stored.
  shared fn npu_store(value: int, y: tensor, zero_point: int, limits: ints, activation: string, table: tensor) {
    let clamped = clamp(value + zero_point, limits[0], limits[1])
    saturate<y.dtype>(activation == "tanh" ? tanh16(value)
      : activation == "sigmoid" ? logistic16(value)
      : activation == "table" ? npu_look_up(table, clamped, y.dtype)
      : y.dtype == int32 ? value
      : clamped)
  }

  # An int16 table has a base and a slope for each 128 values. An int32 one is indexed by an int8.
  shared fn npu_look_up(table: tensor, value: int, dtype: dtype) {
    require table != none and table.shape == (dtype == int16 ? [512, 2] : [256]),
      "The table must have 256 entries, or 512 pairs for int16."
    let piece = (value + 32768) >> 7
    dtype == int16
      ? table[piece, 0] + ((table[piece, 1] * (value & 127) + 64) >> 7)
      : table[value + (dtype == uint8 ? 0 : 128)]
  }

  shared fn npu_extent(x: tensor, upscale: string) { x.shape[1:3] * (upscale == "none" ? 1 : 2) }

  # The shape of a window operation's result, once its geometry is seen to make sense.
  fn npu_windows(x: tensor, size: ints, depth: int, pairs: list, pads: ints) {
    require x.rank == 4, "The input must have 4 dimensions, not {x.rank}."
    require all([len(pair) == 2 and all(pair > 0) for pair in [size, pairs...]]) and len(pads) == 2 and all(pads >= 0),
      "Sizes, strides and dilations must be two positive numbers, and the pads two that are not negative."
    [x.shape[0], size..., depth]
  }

  # Whether a position in the upscaled input holds a pixel, and not padding or an inserted zero.
  fn npu_is_pixel(at: ints, upscale: string, extent: ints) {
    all(at >= 0) and all(at < extent) and (upscale != "zeros" or all(at % 2 < 1))
  }

  fn npu_pixel(x: tensor, at: ints, upscale: string) {
    clamp(upscale == "none" ? at : at >> 1, 0, x.shape[1:3] - 1)
  }

  # The two operands of an addition, scaled. "both" multiplies each by a 16-bit number. Otherwise
  # both gain fraction bits, and the one that is named gets a full multiplier and shift.
  shared fn npu_addends(a: int, b: int, x: tensor, scaled: string, scales: ints) {
    let room = add_headroom(x)
    let fine = npu_scale((scaled == "first" ? a : b) << room, scales[0], scales[1] + room, "double")
    scaled == "both" ? [a * scales[0], b * scales[2]]
      : scaled == "first" ? [fine, b << (room - 1)]
      : [a << (room - 1), fine]
  }
