# Integer results wrap, as in C and NumPy.
format: 1
op: Add
doc: Adds two tensors, with broadcasting.
tags: [elementwise, commutative]
inputs: {a: number, b: like a}
outputs:
  y: {dtype: a.dtype, shape: "broadcast_shape(a.shape, b.shape)"}
in_place: [a, b]
compute: y[i...] = wrap<y.dtype>(broadcast_at(a, i) + broadcast_at(b, i))
onnx: {since: 7}
tests:
  - given: {a: "float32[2,1] = [1, 2]", b: "float32[3] = [10, 20, 30]"}
    expect: {y: "float32[2,3] = [11, 21, 31, 12, 22, 32]"}
  - given: {a: "int8[2] = [127, -128]", b: "int8[] = 1"}
    expect: {y: [-128, -127]}
  - given: {a: "float32[2]", b: "float32[3]"}
    refused: do not broadcast
---
op: Sub
doc: Subtracts the second tensor from the first, with broadcasting.
tags: [elementwise]
inputs: {a: number, b: like a}
outputs:
  y: {dtype: a.dtype, shape: "broadcast_shape(a.shape, b.shape)"}
in_place: [a, b]
compute: y[i...] = wrap<y.dtype>(broadcast_at(a, i) - broadcast_at(b, i))
onnx: {since: 7}
tests:
  - given: {a: "float32[] = 1", b: "float32[2] = [3, -0.5]"}
    expect: {y: [-2, 1.5]}
  - given: {a: "uint8[2] = [1, 9]", b: "uint8[2] = [2, 4]"}
    expect: {y: [255, 5]}
---
op: Mul
doc: Multiplies two tensors, with broadcasting.
tags: [elementwise, commutative]
inputs: {a: number, b: like a}
outputs:
  y: {dtype: a.dtype, shape: "broadcast_shape(a.shape, b.shape)"}
in_place: [a, b]
compute: y[i...] = wrap<y.dtype>(broadcast_at(a, i) * broadcast_at(b, i))
onnx: {since: 7}
tests:
  - given: {a: "float32[2,2] = [1, 2, 3, 4]", b: "float32[2] = [10, -1]"}
    expect: {y: [10, -2, 30, -4]}
  - given: {a: "int64[2] = [1 << 62, -3]", b: "int64[2] = [4, 5]"}
    expect: {y: [0, -15]}
---
op: Div
doc: Divides the first tensor by the second, with broadcasting. Integer quotients are truncated.
tags: [elementwise]
inputs: {a: number, b: like a}
outputs:
  y: {dtype: a.dtype, shape: "broadcast_shape(a.shape, b.shape)"}
in_place: [a, b]
compute: y[i...] = wrap<y.dtype>(broadcast_at(a, i) / broadcast_at(b, i))
onnx: {since: 7}
tests:
  - given: {a: "float32[3] = [1, -1, 3]", b: "float32[3] = [0, 0, 2]"}
    expect: {y: [inf, -inf, 1.5]}
  - given: {a: "int32[4] = [-7, 7, -7, 7]", b: "int32[4] = [2, -2, -2, 2]"}
    expect: {y: [-3, -3, 3, 3]}
  - given: {a: "int32[1] = [1]", b: "int32[1] = [0]"}
    refused: divided by zero
