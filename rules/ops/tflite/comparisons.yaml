# SELECT_V2 is ONNX's Where, and the logical operators are its And, Or and Not.
format: 1
op: tfl.Compare
doc: Says where `a` stands in a relation to `b`, with broadcasting.
tags: [elementwise]
inputs: {a: float | int32 | int64 | bool, b: like a}
attrs:
  relation: {type: string, values: ["==", "!=", "<", "<=", ">", ">="]}
where:
  - require: a.dtype != bool or relation in ["==", "!="]
    because: Truth values have no order.
outputs:
  y: {dtype: bool, shape: "broadcast_shape(a.shape, b.shape)"}
compute: y[i...] = is_related(broadcast_at(a, i), relation, broadcast_at(b, i))
quantized_compute: |
  require_steps([a, b], [int8])
  require a.scale < 1 and b.scale < 1, "The scales must be below 1."
  # The real values are rounded to 8 fraction bits, so close ones count as equal.
  y[i...] = is_related(
    scale_by(steps_at(a, i) << 8, a.scale), relation, scale_by(steps_at(b, i) << 8, b.scale))
tflite:
  - {op: EQUAL, attrs: {relation: '"=="'}}
  - {op: NOT_EQUAL, attrs: {relation: '"!="'}}
  - {op: LESS, attrs: {relation: '"<"'}}
  - {op: LESS_EQUAL, attrs: {relation: '"<="'}}
  - {op: GREATER, attrs: {relation: '">"'}}
  - {op: GREATER_EQUAL, attrs: {relation: '">="'}}
tests:
  - given: {a: "float32[3] = [1, 2, nan]", b: "float32[] = 2"}
    attrs: {relation: "!="}
    expect: {y: [true, false, true]}
  - given: {a: "int8[3] q(0.5, 1) = [2, 3, 4]", b: "int8[] q(0.25, -4) = 0"}
    attrs: {relation: "<="}
    expect: {y: [true, true, false]}
---
op: tfl.Maximum
doc: Takes the larger of two elements, with broadcasting.
tags: [elementwise, commutative]
inputs: {a: number, b: like a}
outputs:
  y: {dtype: a.dtype, shape: "broadcast_shape(a.shape, b.shape)"}
in_place: [a, b]
compute: y[i...] = max(broadcast_at(b, i), broadcast_at(a, i))
quantized_compute: |
  require_same_steps(a, y)
  require_same_steps(b, y)
  y[i...] = max(broadcast_at(b, i), broadcast_at(a, i))
tflite: {op: MAXIMUM}
tests:
  - given: {a: "float32[3] = [1, 2, 3]", b: "float32[] = 2"}
    expect: {y: [2, 2, 3]}
  - given: {a: "int8[3] q(0.5, 1) = [-7, 5, 9]", b: "int8[] q(0.5, 1) = 5"}
    expect: {y: "int8[3] q(0.5, 1) = [5, 5, 9]"}
---
op: tfl.Minimum
doc: Takes the smaller of two elements, with broadcasting.
tags: [elementwise, commutative]
inputs: {a: number, b: like a}
outputs:
  y: {dtype: a.dtype, shape: "broadcast_shape(a.shape, b.shape)"}
in_place: [a, b]
compute: y[i...] = min(broadcast_at(b, i), broadcast_at(a, i))
quantized_compute: |
  require_same_steps(a, y)
  require_same_steps(b, y)
  y[i...] = min(broadcast_at(b, i), broadcast_at(a, i))
tflite: {op: MINIMUM}
tests:
  - given: {a: "float32[3] = [1, 2, 3]", b: "float32[] = 2"}
    expect: {y: [1, 2, 2]}
  - given: {a: "int8[3] q(0.5, 1) = [-7, 5, 9]", b: "int8[] q(0.5, 1) = 5"}
    expect: {y: "int8[3] q(0.5, 1) = [-7, 5, 5]"}
---
functions: |
  fn is_related(left: any, relation: string, right: any) {
    relation == "==" ? left == right
      : relation == "!=" ? left != right
      : relation == "<" ? left < right
      : relation == "<=" ? left <= right
      : relation == ">" ? left > right
      : left >= right
  }
