# What the options and the operands of TFLite operators stand for.
format: 1
functions: |
  # The pads of an NHWC tensor for `Padding`: 0 is SAME and 1 is VALID.
  fn tflite_pads(padding: int, x: tensor, kernel: ints, strides: ints, dilations: ints) {
    tflite_pads_of_shape(padding, x.shape, kernel, strides, dilations)
  }

  # As `tflite_pads`, for a tensor of this shape.
  fn tflite_pads_of_shape(padding: int, shape: ints, kernel: ints, strides: ints, dilations: ints) {
    require padding in [0, 1], "The padding mode {padding} is neither SAME nor VALID."
    require len(shape) == 4, "The input must have 4 dimensions, not {len(shape)}."
    padding == 0 ? same_pads(shape[1:3], kernel, strides, dilations, false) : [0, 0, 0, 0]
  }

  # The clamp for `ActivationFunctionType`: NONE, RELU, RELU_N1_TO_1 or RELU6.
  fn tflite_clamp(activation: int) {
    require activation in range(4),
      "The fused activation must be none, Relu, ReluN1To1 or Relu6; make it a node of its own."
    [[-inf, inf], [0.0, inf], [-1.0, 1.0], [0.0, 6.0]][activation]
  }

  # All the starts and then all the ends, from TFLite's [start, end] pair for each axis.
  fn starts_then_ends(pairs: ints, axes: int) {
    require pairs != none and len(pairs) == 2 * axes and all(pairs >= 0),
      "Each of the {axes} axes must have a start and an end, and none may be negative."
    [pairs[2 * d + side] for side < 2, d < axes]
  }

  # Whether equal stored integers mean the same in both, wherever their channels are.
  fn same_steps_on_any_axis(x: tensor, y: tensor) {
    x.is_quantized and y.is_quantized
      ? x.scales == y.scales and x.zero_points == y.zero_points
      : x.is_quantized == y.is_quantized
  }

  # Whether int8 weights and 16-bit images have a zero point of 0, which TFLite's convolutions take for granted.
  fn has_usual_zero_points(x: tensor, w: tensor, y: tensor) {
    let symmetric = [t for t in [x, y] if t.dtype == int16]
    all([not t.is_quantized or t.dtype == uint8 or all(abs(t.zero_points) < 1) for t in [w, symmetric...]])
  }

  # Whether an option repeats the dtype of a tensor. One that is left out reads as float32.
  fn repeats_dtype(stated: dtype, t: tensor) { stated in [float32, t.dtype] }

  # Whether `quantized_bias_type` agrees with the bias on how wide the sums of a 16-bit layer are.
  fn fits_bias_type(stated: dtype, x: tensor, b: tensor) {
    x.dtype != int16 or (b == none ? stated in [float32, int32, int64] : repeats_dtype(stated, b))
  }

  # The int32 zeros that give 32-bit sums to a 16-bit layer without a bias, or else `none`.
  fn implied_bias(stated: dtype, x: tensor, w: tensor) {
    x.dtype == int16 and stated == int32 ? tensor<int32>(m < w.shape[0]) { 0 } : none
  }

  # The shape of a RESHAPE without an operand: its option, where [0] is a scalar, or else that of `y`.
  fn stated_shape(option: ints, y: tensor) { option == [0] ? [] : len(option) > 0 ? option : y.shape }

  # The shape with a last axis for the two parts of a complex tensor, which the file does not count.
  fn with_parts(shape: ints, is_complex: bool) { is_complex ? [shape..., 2] : shape }

  # The shape of `x` as the file counts it, without the axis of a complex tensor's parts.
  fn without_parts(x: tensor, is_complex: bool) { is_complex ? x.shape[:-1] : x.shape }

  # The shape with a 1 put in at `axis`.
  fn with_new_axis(shape: ints, axis: int) {
    let at = axis_of(axis, len(shape) + 1)
    [shape[:at]..., 1, shape[at:]...]
  }

  # The shape without these axes, which must have size 1. With no `axes`, every axis of size 1 goes.
  fn squeezed_shape(shape: ints, axes: ints) {
    let dropped = len(axes) == 0 ? [d for d < len(shape) if shape[d] == 1] : distinct_axes(axes, len(shape))
    require all([size == 1 for size in shape[dropped]]), "The axes {axes} of the shape {shape} must have size 1."
    [shape[d] for d < len(shape) if d not in dropped]
  }
