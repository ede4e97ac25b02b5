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
rule: qlinear-product-as-qdq
doc: The same holds for a product of two activations.
phase: simplify
targets: [device]
priority: -1
match: QLinearMatMul(a, const a_scale, const a_zero, b, const b_scale, const b_zero, const y_scale, const y_zero)
where:
  - require: not b.is_const and min(a.rank, b.rank) >= 2 and all([is_one_scale(scale) for scale in [a_scale, b_scale, y_scale]])
    because: The second matrix must not be a constant, and each must have one scale that is positive and finite.
  - require: |
      all([zero.size == 1 for zero in [a_zero, b_zero, y_zero]]) and a.shape[-1] < 1 << 15
        and only_element(a_scale) * only_element(b_scale) < only_element(y_scale)
    because: The sums must be finer than the result, and have fewer than 32768 terms.
rewrite: QuantizeLinear(MatMul(DequantizeLinear(a, a_scale, a_zero), DequantizeLinear(b, b_scale, b_zero)), y_scale, y_zero)
tolerance: 1
tests:
  - given: {a: "uint8[2,3,8]", b: "uint8[8,2]", scale: "const float32[] = 0.002", zero: "const uint8[] = 130"}
    graph: QLinearMatMul(a, scale, zero, b, scale, zero, scale, zero)
    becomes: QuantizeLinear(MatMul(DequantizeLinear(a, _, _), DequantizeLinear(b, _, _)), _, _)
  - given: {a: "int8[3,8]", b: "const int8[8,2]", scale: "const float32[] = 0.002", zero: "const int8[] = 3"}
    graph: QLinearMatMul(a, scale, zero, b, scale, zero, scale, zero)
    refused: must not be a constant
  - given: {a: "int8[3,3]", scale: "const float32[] = 2", zero: "const int8[] = 3"}
    graph: QLinearMatMul(a, scale, zero, a, scale, zero, scale, zero)
    refused: finer than the result
---
rule: pick-before-sign-flip
doc: Picking elements does not care how their sign is stored, and the flips on its two sides then cancel.
phase: simplify
targets: [device]
match: _parts... = (Split | Gather | Resize)(shared FlipSign(x), optional indices, **attrs)
where:
  - require: x.dtype.is_signed and node.coordinate_transformation_mode != "tf_crop_and_resize"
    because: The integers must have been signed, and a Resize must not crop.
rewrite: |
  let picked = apply(node, x, [t for t in [indices] if t != none]..., **attrs)
  [FlipSign(part) for part in (node.gives_list ? picked : [picked])]
tests:
  - given: {x: "int8[3,4]"}
    graph: Split(FlipSign(x), axis=1, split=[1, 3])
    becomes: FlipSign(Split(x))
  - given: {x: "uint8[3,4]"}
    graph: Split(FlipSign(x), axis=1, split=[1, 3])
    refused: must have been signed
---
rule: qlinear-movement-as-qdq
doc: Between QLinear operators, plain integers are moved and pooled. Doing that to their real values is the same.
phase: simplify
targets: [device]
priority: 1
match: |
  moved = (Transpose | Reshape | Flatten | Squeeze | Unsqueeze | Slice | Pad | MaxPool | Resize)(x, optional const filler, **attrs)
  y = DequantizeLinear(shared moved, const scale, optional const zero_point)
where:
  - require: |
      x.dtype in [int8, uint8] and y.dtype == float32 and not (x.is_quantized or moved.is_quantized)
        and scale.size == 1 and are_usable_scales(scale)
    because: It must turn plain 8-bit integers into float32, with one scale that is positive and finite.
  - require: |
      moved.op != "Pad" or (filler == none ? 0 : only_element(filler)) == parameter_at(zero_point, [0], 0, 0)
    because: A Pad must add the zero point.
  - require: moved.op != "MaxPool" or (x.rank <= 4 and max(moved.node.dilations) == 1 and x.size > 0 and windows_reach_input(moved.node))
    because: A MaxPool must have one or two spatial axes, with no dilation and no window that holds only padding.
  - require: |
      moved.op != "Resize" or (moved.node.mode == "nearest" and is_upscaled_shape(x.shape, y.shape, upscale_factors)
        and repeats_evenly(moved, x, y.shape[2:] / x.shape[2:]))
    because: A Resize must repeat each pixel of an image by one of {upscale_factors}.
rewrite: apply(moved.node, DequantizeLinear(x, scale, zero_point), **attrs)
tests:
  - given: &image {x: "uint8[1,2,4,3]", scale: "const float32[] = 0.05", zero: "const uint8[] = 120"}
    graph: DequantizeLinear(MaxPool(x, kernel_shape=[2, 2], pads=[1, 0, 0, 1]), scale, zero)
    becomes: MaxPool(DequantizeLinear(x, _, _))
  - given: *image
    graph: DequantizeLinear(Pad(x, zero, pads=[0, 0, 1, 0, 0, 0, 0, 1]), scale, zero)
    becomes: Pad(DequantizeLinear(x, _, _))
  - given: *image
    graph: DequantizeLinear(Resize(x, scales=[1, 1, 2, 2]), scale, zero)
    becomes: Resize(DequantizeLinear(x, _, _))
  - given: *image
    graph: DequantizeLinear(Pad(x, pads=[0, 0, 1, 0, 0, 0, 0, 1]), scale, zero)
    refused: must add the zero point
  - given: *image
    graph: DequantizeLinear(MaxPool(x, kernel_shape=[2, 2], dilations=[2, 1]), scale, zero)
    refused: with no dilation
  - given: *image
    graph: DequantizeLinear(Resize(x, scales=[1, 1, 3, 3]), scale, zero)
    refused: must repeat each pixel
  - given: {x: "int8[2,2]", scale: "const float32[2] = [1, 2]"}
    graph: DequantizeLinear(Transpose(x), scale)
    refused: with one scale
---
functions: |
  # A constant of 8-bit integers as int8, with ONNX's scales and zero points in its type.
  fn typed_constant(w: tensor, scale: tensor, zero_point: tensor, axis: int) {
    let signed = tensor<int8>(i... < w.shape) { w[i...] - w.dtype.min - 128 }
    with_quant(signed, signed_quant(scale, zero_point, w.dtype, axis))
  }

  shared fn is_one_scale(scale: tensor) { scale.size == 1 and scale.dtype == float32 and are_usable_scales(scale) }

  fn is_integer_qlinear(x_scale: tensor, x_zero: tensor, w: tensor, b: tensor, y_scale: tensor,
                        y_zero: tensor, axis: int) {
    is_one_scale(x_scale) and is_one_scale(y_scale)
      and is_integer_layer(typed_constant(x_zero, x_scale, x_zero, 0), w, b,
                           typed_constant(y_zero, y_scale, y_zero, 0), axis)
  }
