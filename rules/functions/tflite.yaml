# The enumerations in TFLite's options tables.
format: 1
functions: |
  # The pads of an NHWC tensor for `Padding`: 0 is SAME and 1 is VALID.
  fn tflite_pads(padding: int, x: tensor, kernel: ints, strides: ints, dilations: ints) {
    require padding in [0, 1], "The padding mode {padding} is neither SAME nor VALID."
    require x.rank == 4, "The input must have 4 dimensions, not {x.rank}."
    padding == 0 ? same_pads(x.shape[1:3], kernel, strides, dilations, false) : [0, 0, 0, 0]
  }

  # The clamp for `ActivationFunctionType`: NONE, RELU, RELU_N1_TO_1 or RELU6.
  fn tflite_clamp(activation: int) {
    require activation in range(4),
      "The fused activation must be none, Relu, ReluN1To1 or Relu6; make it a node of its own."
    [[-inf, inf], [0.0, inf], [-1.0, 1.0], [0.0, 6.0]][activation]
  }
