format: 1
functions: |
  # The explicit pads that an `auto_pad` stands for.
  fn onnx_pads(auto_pad: string, pads: ints, x: tensor, kernel: ints, strides: ints, dilations: ints) {
    require auto_pad in ["NOTSET", "VALID", "SAME_UPPER", "SAME_LOWER"],
      "The auto_pad {auto_pad} is not one that ONNX has."
    auto_pad == "NOTSET" ? pads
      : auto_pad == "VALID" ? repeat(0, 2 * len(kernel))
      : same_pads(x.shape[2:], kernel, strides, dilations, auto_pad == "SAME_LOWER")
  }

  # The shape of a convolution's kernel, from its weights. A `kernel_shape` that is stated must agree.
  fn onnx_kernel(kernel_shape: ints, w: tensor) {
    require kernel_shape == none or kernel_shape == w.shape[2:],
      "The kernel_shape must be that of the weights."
    w.shape[2:]
  }

  # The float type in which to hold what is worked out from the elements of `x`.
  fn working_type(x: tensor) { x.dtype == float64 ? float64 : float32 }

  # The integer that QuantizeLinear stores. NaN gives the lowest, as in ONNX Runtime, and so whether
  # a model is int8 or uint8 makes no difference to it.
  fn onnx_stored(steps: float, zero_point: int, type: dtype) {
    let held = min(max(type.min - zero_point, steps), type.max - zero_point)
    type.bits <= 16
      ? wrap<type>(saturate<int32>(round_even(held)) + zero_point)
      : saturate<type>(max(type.min, round_even(steps) + zero_point))
  }

  # The pads that cut a transposed convolution's `full` size down to the one that is asked for.
  # A larger size adds cells at the end.
  fn onnx_transposed_pads(auto_pad: string, pads: ints, output_shape: ints, same: ints, full: ints) {
    require auto_pad in ["NOTSET", "VALID", "SAME_UPPER", "SAME_LOWER"],
      "The auto_pad {auto_pad} is not one that ONNX has."
    output_shape == none and auto_pad == "NOTSET" ? pads : {
      let wanted = output_shape else (auto_pad == "VALID" ? full : same)
      require len(wanted) >= len(full), "The output_shape must cover {len(full)} axes."
      let total = full - wanted[-len(full):]
      let starts = max(auto_pad == "SAME_UPPER" ? total / 2 : total - total / 2, 0)
      [starts..., (total - starts)...]
    }
  }

  # One term of the sum whose root is a p-norm.
  fn norm_term(p: int, v: number) { p == 1 ? abs(v) : p == 2 ? v * v : pow(abs(v), p) }

  # The p-norm, from the sum of its terms.
  fn norm_root(p: int, total: number) {
    require p > 0, "The norm's p must be positive."
    p == 1 ? total : p == 2 ? sqrt(total) : pow(total, 1.0 / p)
  }

  # As `replace`, at several positions.
  fn replace_each(items: ints, positions: ints, others: ints) {
    [d in positions ? others[index_of(positions, d)] : items[d] for d < len(items)]
  }
