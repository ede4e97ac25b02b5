# The prices of the operations in a stage that is made from loops. Those of floats are rough guesses.
format: 1
functions: |
  # `operation` is "sum", "product", "quotient", "function", "conversion", "other", or a stage's "control". `bits` are
  # those of its result or of its last operand, whichever are more, and `by_constant` says whether that operand is a constant.
  shared fn hls_operation_price(operation: string, bits: int, is_float: bool, by_constant: bool) {
    let price = is_float ? hls_float32_price(operation) * (bits > 32 ? 3 : 1) : hls_integer_price(operation, bits, by_constant)
    # A pipeline has about as many flip-flops as LUTs.
    [price..., price[0], 0]
  }

  fn hls_float32_price(operation: string) {
    (operation == "sum" ? [220, 0, 2]
      : operation == "product" ? [100, 0, 3]
      : operation == "quotient" ? [800, 0, 0]
      : operation == "function" ? [900, 0, 7]
      : operation == "conversion" ? [300, 0, 0]
      : [60, 0, 0])
  }

  # A DSP slice multiplies 27 bits. A narrow product is cheaper in LUTs.
  fn hls_integer_price(operation: string, bits: int, by_constant: bool) {
    (operation == "product" and bits > 10 ? [0, 0, ceil_div(bits, 27)]
      : operation == "quotient" and not by_constant ? [bits * bits, 0, 0]
      : operation == "control" ? [40, 0, 0]
      : [by_constant ? bits / 4 : bits, 0, 0])
  }
