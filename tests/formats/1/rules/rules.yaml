# Every key of a rule, and every form of pattern.
format: 1
rule: frozen-merge-gains
doc: Two gains are one.
phase: simplify
targets: [frozen-base]
priority: 1
match: |
  inner = frozen.Gain(x, none, by=first, mode="add")
  y = @frozen(shared inner, optional const offset, by=second, **attrs)
let:
  both: first * second
where:
  - require: both in gains and not x.is_quantized
    because: The target must have a gain of {both}.
rewrite: apply(y.node, x, offset, by=both, **attrs)
tolerance: 1e-6
tests:
  - given: {x: "float32[3]", b: "const float32[1]"}
    graph: frozen.Gain(frozen.Gain(x, by=2), b, by=3, mode="subtract")
    becomes: frozen.Gain(x, const _, by=6, mode="subtract")
    target: frozen
  - given: {x: "float32[3]"}
    graph: frozen.Gain(frozen.Gain(x, by=3), by=3)
    refused: a gain of 9
---
rule: frozen-total-as-gain
doc: A tensor and itself make twice as much.
phase: legalize
targets: [frozen]
match: (frozen.Total | Add)(x, x)
params:
  by: [3, 2, 6]
cost: by
rewrite: frozen.Gain(x, by=by)
tests:
  - given: {x: "float32[2]"}
    graph: frozen.Total(x, x)
    becomes: frozen.Gain(x, by=2)
---
rule: frozen-drop-flat
doc: What has one dimension is flat. The guard asks all that a rule can ask of a graph.
phase: simplify
match: |
  x = frozen.Flat(frozen.Pairs(source))
  y = frozen.Flat(x)
where:
  - require: |
      x.op == "frozen.Flat" and x.uses == 1 and x.users == [node] and x.node.outputs == [x] and node.inputs == [x]
        and node.op == x.op and node.tags == [] and node.name != x.name and source.node == none
        and source.grid_dtype == none and source.grid_step == none
        and [values(end)[0] for end in bounds(x.node.inputs[0])] == [-256, 254]
        and len(chain_to(y, ["frozen.Flat", "frozen.Pairs"], ["frozen.Pairs"])) == 2
        and values(evaluate(y, source, tensor<int8>(_n < 1, r < 2, _c < 1) { r + 1 })) == [3]
        and source.size == 2
    because: The graph must be that of the test.
rewrite: x
tests:
  - given: {x: "int8[1,2,1]"}
    graph: frozen.Flat(frozen.Flat(frozen.Pairs(x)))
    becomes: frozen.Flat(frozen.Pairs(x))
  - given: {x: "int8[1,3,1]"}
    graph: frozen.Flat(frozen.Flat(frozen.Pairs(x)))
    refused: that of the test
---
rule: frozen-join-parts
doc: The parts of a tensor, joined again, are the tensor.
phase: simplify
priority: 100
match: |
  left, right = Split(x, axis=0, **_)
  Concat(left, right, rest..., axis=0)
rewrite: Concat(x, rest..., axis=0)
tests:
  - given: {x: "float32[2]", z: "float32[1]"}
    graph: Concat(Split(x, split=[1, 1], axis=0)..., z, axis=0)
    becomes: Concat(x, z)
---
rule: frozen-gain-kernel
doc: Works on a strip at a time, through a buffer.
phase: specialize
targets: [frozen]
match: y = frozen.Gain(x, by=by)
where:
  - require: x.dtype == float32
    because: It needs floats.
kernel:
  source: gain.c
  include: [gain.h]
  defines: {BUFFERED: 4}
  call: gain(x, y, by, scratch, strip_size)
  scratch: 16
  lean: {defines: {BUFFERED: 1}, scratch: 4}
  in_place: [x]
  overread: 0
tests:
  - given: {x: "float32[2,3]"}
    graph: frozen.Gain(x, by=2)
  - given: {x: "int8[2] q(0.5, 0)"}
    graph: frozen.Gain(x, by=2)
    refused: needs floats
---
rule: frozen-gain-block
doc: Multiplies LANES elements in each cycle.
phase: specialize
targets: [hls]
match: y = frozen.Gain(x, by=by)
params:
  LANES: "[n for n in [1, 2, 4] if x.size % n == 0]"
kernel:
  source: gain.hpp
  defines: {WORDS: x.size / LANES}
  call: gain(x, y, by)
  streams:
    x: {width: LANES}
    y: {width: LANES, step: word}
  figures: {cycles: x.size / LANES, lanes: LANES, luts: 100 * LANES, brams: 0, dsps: 3 * LANES, ram_bits: 0}
tests:
  - given: {x: "float32[4]"}
    graph: frozen.Gain(x, by=2)
