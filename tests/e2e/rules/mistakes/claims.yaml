# Operators whose claims hold. Each `wrong` comment makes one false, though not at the operator's own test.
format: 1
# wrong: i + 0 => i % 16
op: Blend
doc: Adds each element to its like.
inputs: {x: float32}
outputs: {y: like x}
in_place: [x]
compute: y[n..., i] = x[n..., i] + x[n..., i + 0]
tests:
  - {given: {x: "float32[3] = [1, 2, 3]"}, expect: {y: [2, 4, 6]}}
---
# wrong: clamp(gain, -1, 1) => gain
op: Steepen
doc: Adds a multiple of each element to it.
tags: [elementwise, unary, monotonic]
inputs: {x: float32}
attrs:
  gain: {type: float, default: 0.5}
outputs: {y: like x}
compute: y[i...] = x[i...] + clamp(gain, -1, 1) * clamp(abs(x[i...]), 0, 100)
tests:
  - {given: {x: "float32[2] = [-2, 2]"}, expect: {y: [-1, 3]}}
---
# wrong: [-128 * x.shape[-1], 127 * x.shape[-1]] => [-128 * 4, 127 * 4]
op: RowTotal
doc: Adds the elements of each row.
inputs: {x: int8}
outputs:
  y: {dtype: int32, shape: "x.shape[:-1]"}
compute: y[i...] = sum<int32>(k < x.shape[-1]) { x[i..., k] }
bounds: "[-128 * x.shape[-1], 127 * x.shape[-1]]"
tests:
  - {given: {x: "int8[2,2] = [1, 2, 3, 4]"}, expect: {y: [3, 7]}}
