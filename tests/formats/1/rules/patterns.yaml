# Named patterns, alternatives, several roots, and what a set may hold.
format: 1
op: frozen.Turn
doc: Negates each element.
inputs: {x: float}
outputs: {y: like x}
compute: y[i...] = -x[i...]
---
pattern: frozen_turned
doc: A tensor with the other sign, or as it is.
takes: [x, sign]
match: frozen.Turn(x) with(sign=-1) | Identity(x) with(sign=1)
---
rule: frozen-siblings
doc: Each of two magnitudes is that of the tensor behind it.
phase: simplify
targets: [frozen-choosy]
match: |
  size = Abs(frozen_turned(x, sign))
  other = frozen.Turn(Sign(x))
  [size, other]
where:
  - require: sign in signs and x.dtype == float32
    because: The sign must be one of {signs}, and the tensor float32.
rewrite: "[Abs(x), Neg(Sign(x))]"
tests:
  - given: {x: "float32[3]"}
    graph: "[Abs(frozen.Turn(x)), frozen.Turn(Sign(x))]"
    becomes: Abs(x)
  - given: {x: "float32[3]"}
    graph: "[Abs(Identity(x)), frozen.Turn(Sign(x))]"
    becomes: Abs(x)
---
target: frozen-choosy
extends: c
sets:
  signs: [1, -1]
members:
  - of: [signs]
    require: abs(member) == 1
    because: A sign is 1 or -1.
