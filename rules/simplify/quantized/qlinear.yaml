# A QLinear operator is a float one between a DequantizeLinear and a QuantizeLinear. It is written out
# so only where layers.yaml will take it on from there.
format: 1
rule: qlinear-conv-as-qdq
doc: QLinearConv is defined as a convolution of the real values.
phase: simplify
targets: [device]
match: |
  QLinearConv(x, const x_scale, const x_zero, const w, const w_scale, const w_zero,
              const y_scale, const y_zero, optional const b, **attrs)
let:
  filters: typed_constant(w, w_scale, w_zero, 0)
  bias: |
    b == none ? none
      : tensor<float32>(m < b.size) { b[m] * float64(only_element(x_scale)) * parameter_at(w_scale, [m], 0, 0) }
where:
  - require: x.rank in [3, 4]
    because: It must have one or two spatial axes.
  - require: is_integer_qlinear(x_scale, x_zero, filters, bias, y_scale, y_zero, 0)
    because: "{integer_layer_terms()}"
rewrite: |
  QuantizeLinear(Conv(DequantizeLinear(x, x_scale, x_zero), Dequantize(filters), bias, **attrs), y_scale, y_zero)
tolerance: 1
tests:
  - given: &layer
      x: "uint8[1,2,4,3]"
      scale: "const float32[] = 0.05"
      zero: "const uint8[] = 120"
      w: "const uint8[2,2,2,2]"
      w_scale: "const float32[2] = [0.002, 0.001]"
      w_zeros: "const uint8[2] = [128, 100]"
      b: "const int32[2]"
    graph: QLinearConv(x, scale, zero, w, w_scale, zero, scale, zero, b, pads=[1, 0, 0, 1])
    becomes: QuantizeLinear(Conv(DequantizeLinear(x, _, _), Dequantize(_), const _), _, _)
  - given: *layer
    graph: QLinearConv(x, scale, zero, w, w_scale, w_zeros, scale, zero, b)
    refused: with one zero point
  - given: {x: "int8[1,1,1,1,2]", w: "const int8[1,1,1,1,1]", scale: "const float32[] = 0.01", zero: "const int8[] = 0"}
    graph: QLinearConv(x, scale, zero, w, scale, zero, scale, zero)
    refused: one or two spatial axes
---
rule: qlinear-matmul-as-qdq
doc: QLinearMatMul is defined as a product of the real values.
phase: simplify
targets: [device]
match: QLinearMatMul(x, const x_scale, const x_zero, const w, const w_scale, const w_zero, const y_scale, const y_zero)
let:
  weights: typed_constant(w, w_scale, w_zero, 1)
where:
  - require: w.rank == 2 and w_scale.rank <= 1
    because: The weights must be one matrix.
  - require: is_integer_qlinear(x_scale, x_zero, weights, none, y_scale, y_zero, 1)
    because: "{integer_layer_terms()}"
rewrite: QuantizeLinear(MatMul(DequantizeLinear(x, x_scale, x_zero), Dequantize(weights)), y_scale, y_zero)
tolerance: 1
tests:
  - given: {x: "int8[3,8]", w: "const int8[8,2]", scale: "const float32[] = 0.002", zero: "const int8[] = 3"}
    graph: QLinearMatMul(x, scale, zero, w, scale, zero, scale, zero)
    becomes: QuantizeLinear(MatMul(DequantizeLinear(x, _, _), Dequantize(_)), _, _)
  - given: {x: "int8[3,8]", w: "const int8[2,8,2]", scale: "const float32[] = 0.002", zero: "const int8[] = 3"}
    graph: QLinearMatMul(x, scale, zero, w, scale, zero, scale, zero)
    refused: one matrix
  - given: {x: "int8[3,8]", w: "const int8[8,2]", scale: "const float32[] = 2", zero: "const int8[] = 3"}
    graph: QLinearMatMul(x, scale, zero, w, scale, zero, scale, zero)
    refused: finer than the result
---
functions: |
  # A constant of 8-bit integers as int8, with ONNX's scales and zero points in its type.
  fn typed_constant(w: tensor, scale: tensor, zero_point: tensor, axis: int) {
    let signed = tensor<int8>(i... < w.shape) { w[i...] - w.dtype.min - 128 }
    with_quant(signed, signed_quant(scale, zero_point, w.dtype, axis))
  }

  fn is_integer_qlinear(x_scale: tensor, x_zero: tensor, w: tensor, b: tensor, y_scale: tensor,
                        y_zero: tensor, axis: int) {
    all([scale.size == 1 and scale.dtype == float32 and are_usable_scales(scale) for scale in [x_scale, y_scale]])
      and is_integer_layer(typed_constant(x_zero, x_scale, x_zero, 0), w, b,
                           typed_constant(y_zero, y_scale, y_zero, 0), axis)
  }
