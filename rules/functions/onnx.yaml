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

  # A convolution may state its kernel's shape, which its weights already give.
  fn onnx_kernel(kernel_shape: ints, w: tensor) {
    require kernel_shape == none or kernel_shape == w.shape[2:],
      "The kernel_shape must be that of the weights."
    w.shape[2:]
  }
