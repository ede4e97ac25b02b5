# Nodes that give their input.
format: 1
rule: drop-idle-slice
doc: A forward slice that is as large as its input is all of it.
phase: simplify
priority: 1
match: y = Slice(x, steps=steps, **_)
where:
  - require: y.shape == x.shape and all(steps > 0)
    because: Every element must stay in place.
rewrite: x
tests:
  - given: {x: "float32[N,3]"}
    graph: Slice(x, starts=[0, -3], ends=[int64.max, 9])
    becomes: x
  - given: {x: "float32[3]"}
    graph: Slice(x, starts=[-1], ends=[-9], steps=[-1])
    refused: must stay in place
---
rule: drop-idle-pad
doc: Pads of zero add nothing, in any mode.
phase: simplify
priority: 1
match: Pad(x, _, pads=pads, **_)
where:
  - require: pads == 0 * pads
    because: Every pad must be zero.
rewrite: x
tests:
  - given: {x: "float32[3]"}
    graph: Pad(x, pads=[0, 0], mode="edge")
    becomes: x
  - given: {x: "float32[3]"}
    graph: Pad(x, pads=[1, -1])
    refused: must be zero
---
rule: drop-idle-split
doc: A Split into one part gives its input.
phase: simplify
match: parts... = Split(x, **_)
where:
  - require: len(parts) == 1
    because: There must be one part.
rewrite: x
tests:
  - given: {x: "float32[2]"}
    graph: Split(x, split=[2])
    becomes: x
  - given: {x: "float32[2]"}
    graph: Split(x, split=[1, 1])
    refused: must be one part
---
rule: drop-neutral-operand
doc: Zero changes no sum, and one changes no product or power. A float -0 stays -0, where a sum would be +0.
phase: simplify
priority: 1
match: y = (Add | Sub)(x, const c) with(neutral=0) | (Mul | Div | Pow)(x, const c) with(neutral=1)
where:
  - require: is_filled_with(c, neutral)
    because: The constant must be {neutral} everywhere, and not quantised.
  - require: y.shape == x.shape
    because: The constant must not widen the other operand.
rewrite: x
tests:
  - given: {x: "float32[2,2]", c: "const float32[2] = [0, 0]"}
    graph: Add(c, x)
    becomes: x
  - given: {x: "float32[2]", c: "const float32[2] = [0, 1]"}
    graph: Sub(x, c)
    refused: must be 0 everywhere
  - given: {x: "int32[2]"}
    graph: Mul(1, x)
    becomes: x
  - given: {x: "float32[2]"}
    graph: Div(1, x)
    refused: constant
  - given: {x: "int8[2] q(0.5, 0)", c: "const int8[] q(0.5, 0) = 1"}
    graph: Mul(x, c, quant=x.quant)
    refused: not quantised
  - given: {x: "float32[1]", c: "const float32[2] = [0, 0]"}
    graph: Add(x, c)
    refused: must not widen
---
rule: drop-decided-where
doc: A condition that is the same everywhere picks one operand.
phase: simplify
match: y = Where(const condition, a, b)
let:
  chosen: "is_filled_with(condition, 1) ? a : b"
where:
  - require: is_filled_with(condition, 1) or is_filled_with(condition, 0)
    because: The condition must be the same everywhere.
  - require: y.shape == chosen.shape
    because: The chosen operand must have the result's shape.
rewrite: chosen
tests:
  - given: {condition: "const bool[] = false", a: "float32[1]", b: "float32[2]"}
    graph: Where(condition, a, b)
    becomes: b
  - given: {condition: "const bool[2] = [true, false]", a: "float32[2]", b: "float32[2]"}
    graph: Where(condition, a, b)
    refused: the same everywhere
  - given: {condition: "const bool[] = true", a: "float32[1]", b: "float32[2]"}
    graph: Where(condition, a, b)
    refused: the result's shape
---
functions: |
  fn is_filled_with(c: tensor, value: int) {
    not c.is_quantized and min<bool>(i... < c.shape) { c[i...] == value }
  }
