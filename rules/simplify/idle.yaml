# Nodes that give their input.
format: 1
rule: drop-dropout
doc: Outside training, a Dropout gives its input.
phase: simplify
match: Dropout(x, **_)
rewrite: x
tests:
  - given: {x: "float32[2]"}
    graph: Dropout(Relu(x))
    becomes: Relu(x)
---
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
rule: drop-idle-resizing
doc: These operators change nothing unless they change the shape.
phase: simplify
priority: 1
match: y = (Expand | Tile | CenterCropPad)(x, **_)
where:
  - require: y.shape == x.shape
    because: The shape must stay as it is.
rewrite: x
tests:
  - given: {x: "float32[2,3]"}
    graph: Expand(x, shape=[1, 3])
    becomes: x
  - given: {x: "float32[2,3]"}
    graph: Tile(x, repeats=[1, 2])
    refused: must stay as it is
---
rule: drop-lone-operand
doc: With one operand, there is nothing to join or to compare.
phase: simplify
priority: 1
match: (Concat | Sum | Mean | Max | Min)(x, **_)
rewrite: x
tests:
  - given: {x: "float32[2]"}
    graph: Concat(x, axis=0)
    becomes: x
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
rule: drop-adding-zero
doc: Adding or subtracting zero changes no value. A float -0 stays -0, where the sum would be +0.
phase: simplify
priority: 1
match: y = (Add | Sub)(x, const c)
where:
  - require: is_filled_with(c, 0)
    because: The constant must be all zeros, and not quantised.
  - require: y.shape == x.shape
    because: The constant must not widen the other operand.
rewrite: x
tests:
  - given: {x: "float32[2,2]", c: "const float32[2] = [0, 0]"}
    graph: Add(c, x)
    becomes: x
  - given: {x: "float32[2]", c: "const float32[2] = [0, 1]"}
    graph: Sub(x, c)
    refused: must be all zeros
  - given: {x: "float32[1]", c: "const float32[2] = [0, 0]"}
    graph: Add(x, c)
    refused: must not widen
---
rule: drop-multiplying-by-one
doc: Multiplying or dividing by one, or raising to that power, changes no value.
phase: simplify
priority: 1
match: y = (Mul | Div | Pow)(x, const c)
where:
  - require: is_filled_with(c, 1)
    because: The constant must be all ones, and not quantised.
  - require: y.shape == x.shape
    because: The constant must not widen the other operand.
rewrite: x
tests:
  - given: {x: "int32[2]"}
    graph: Mul(1, x)
    becomes: x
  - given: {x: "float32[2]"}
    graph: Div(1, x)
    refused: constant
  - given: {x: "int8[2] q(0.5, 0)", c: "const int8[] q(0.5, 0) = 1"}
    graph: Mul(x, c, quant=x.quant)
    refused: not quantised
  - given: {x: "float32[1]", c: "const float32[2] = [1, 1]"}
    graph: Mul(x, c)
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
