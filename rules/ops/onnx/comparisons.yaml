format: 1
op: Equal
doc: Says where two tensors are equal, with broadcasting.
tags: [elementwise, commutative]
inputs: {a: any, b: like a}
outputs:
  y: {dtype: bool, shape: "broadcast_shape(a.shape, b.shape)"}
compute: y[i...] = broadcast_at(a, i) == broadcast_at(b, i)
onnx: {since: 7}
tests:
  - given: {a: "float32[4] = [1, 2, 3, nan]", b: "float32[] = 2"}
    expect: {y: [false, true, false, false]}
  - given: {a: "int64[2] = [1 << 60, (1 << 60) + 1]", b: "int64[1] = [1 << 60]"}
    expect: {y: [true, false]}
---
op: Less
doc: Says where `a` is less than `b`, with broadcasting.
tags: [elementwise]
inputs: {a: number, b: like a}
outputs:
  y: {dtype: bool, shape: "broadcast_shape(a.shape, b.shape)"}
compute: y[i...] = broadcast_at(a, i) < broadcast_at(b, i)
onnx: {since: 7}
tests:
  - given: {a: "float32[4] = [1, 2, 3, nan]", b: "float32[] = 2"}
    expect: {y: [true, false, false, false]}
---
op: LessOrEqual
doc: Says where `a` is at most `b`, with broadcasting.
tags: [elementwise]
inputs: {a: number, b: like a}
outputs:
  y: {dtype: bool, shape: "broadcast_shape(a.shape, b.shape)"}
compute: y[i...] = broadcast_at(a, i) <= broadcast_at(b, i)
onnx: {since: 12}
tests:
  - given: {a: "float32[4] = [1, 2, 3, nan]", b: "float32[] = 2"}
    expect: {y: [true, true, false, false]}
---
op: Greater
doc: Says where `a` is greater than `b`, with broadcasting.
tags: [elementwise]
inputs: {a: number, b: like a}
outputs:
  y: {dtype: bool, shape: "broadcast_shape(a.shape, b.shape)"}
compute: y[i...] = broadcast_at(a, i) > broadcast_at(b, i)
onnx: {since: 7}
tests:
  - given: {a: "float32[4] = [1, 2, 3, nan]", b: "float32[] = 2"}
    expect: {y: [false, false, true, false]}
---
op: GreaterOrEqual
doc: Says where `a` is at least `b`, with broadcasting.
tags: [elementwise]
inputs: {a: number, b: like a}
outputs:
  y: {dtype: bool, shape: "broadcast_shape(a.shape, b.shape)"}
compute: y[i...] = broadcast_at(a, i) >= broadcast_at(b, i)
onnx: {since: 12}
tests:
  - given: {a: "float32[4] = [1, 2, 3, nan]", b: "float32[] = 2"}
    expect: {y: [false, true, true, false]}
---
op: IsNaN
doc: Says which elements are not numbers.
tags: [elementwise, unary]
inputs: {x: float}
outputs:
  y: {dtype: bool, shape: x.shape}
compute: y[i...] = is_nan(x[i...])
onnx: {since: 9}
tests:
  - given: {x: "float32[3] = [1, nan, inf]"}
    expect: {y: [false, true, false]}
---
op: IsInf
doc: Says which elements are infinite.
tags: [elementwise, unary]
inputs: {x: float}
attrs:
  detect_negative: {type: bool, default: true}
  detect_positive: {type: bool, default: true}
outputs:
  y: {dtype: bool, shape: x.shape}
compute: y[i...] = (detect_negative and x[i...] == -inf) or (detect_positive and x[i...] == inf)
onnx: {since: 10}
tests:
  - given: {x: "float32[4] = [-inf, 1, nan, inf]"}
    expect: {y: [true, false, false, true]}
  - given: {x: "float32[2] = [-inf, inf]"}
    attrs: {detect_negative: false}
    expect: {y: [false, true]}
---
op: Where
doc: Takes elements from `a` where the condition holds and from `b` elsewhere, with broadcasting.
tags: [elementwise, movement]
inputs: {condition: bool, a: any, b: like a}
outputs:
  y: {dtype: a.dtype, shape: "common_shape([condition, a, b])"}
in_place: [a, b]
compute: |
  y[i...] = broadcast_at(condition, i) ? broadcast_at(a, i) : broadcast_at(b, i)
onnx: {since: 9}
tflite:
  op: SELECT_V2
  where:
    - require: a.quant == y.quant and b.quant == y.quant
      because: Both choices must have the output's scale and zero point.
tests:
  - given: {condition: "bool[2,1] = [true, false]", a: "float32[2] = [1, 2]", b: "float32[] = 9"}
    expect: {y: "float32[2,2] = [1, 2, 9, 9]"}
