format: 1
op: tfl.Add
doc: Adds two tensors, with broadcasting and a fused activation.
tags: [elementwise, commutative]
inputs: {a: float, b: like a}
attrs:
  clamp: {type: floats, default: [-inf, inf]}
outputs:
  y: {dtype: a.dtype, shape: "broadcast_shape(a.shape, b.shape)"}
in_place: [a, b]
compute: y[i...] = activate(broadcast_at(a, i) + broadcast_at(b, i), clamp)
quantized_compute: y[i...] = add_stored(broadcast_at(a, i), broadcast_at(b, i), a, b, y, clamp)
tflite:
  op: ADD
  options: {activation: int8}
  attrs: {clamp: tflite_clamp(activation)}
tests:
  - given: {a: "float32[2,2] = [1, 2, 3, 4]", b: "float32[2] = [-2, 3]"}
    attrs: {clamp: [0, 6]}
    expect: {y: [0, 5, 1, 6]}
  - given: {a: "int8[3] q(0.5, 1) = [3, -9, 127]", b: "int8[3] q(0.25, -4) = [4, 0, 127]"}
    expect: {y: "int8[3] q(0.5, 10) = [16, 2, 127]"}
