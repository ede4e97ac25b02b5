format: 1
op: Cast
doc: Converts each element. To an integer, a float is truncated and the low bits are kept.
tags: [elementwise, unary]
inputs: {x: any}
attrs: {to: dtype}
outputs:
  y: {dtype: to, shape: x.shape}
compute: y[i...] = wrap<y.dtype>(x[i...])
# The options concern only 8-bit floats.
onnx: {since: 6, options: {saturate: bool, round_mode: string}}
tests:
  - given: {x: "float32[3] = [-1.9, 0.5, 2.9]"}
    attrs: {to: int32}
    expect: {y: "int32[3] = [-1, 0, 2]"}
  - given: {x: "int16[2] = [200, -1]"}
    attrs: {to: int8}
    expect: {y: [-56, -1]}
  - given: {x: "float32[3] = [0, 0.25, nan]"}
    attrs: {to: bool}
    expect: {y: [false, true, true]}
---
op: CastLike
doc: Converts each element to the dtype of another tensor, as Cast does.
inputs: {x: any, model: shape_only any}
outputs:
  y: {dtype: model.dtype, shape: x.shape}
compute: y[i...] = wrap<y.dtype>(x[i...])
onnx: {since: 15, options: {saturate: bool, round_mode: string}}
tests:
  - given: {x: "bool[2] = [true, false]", model: "float64[3]"}
    expect: {y: "float64[2] = [1, 0]"}
