format: 1
rule: squeeze-as-reshape
doc: Adding or removing axes of size 1 is a Reshape, which merges with its neighbours.
phase: simplify
match: y = (Squeeze | Unsqueeze)(x, **_)
where:
  - require: is_fixed(x.size) and x.size > 0
    because: The input must have a fixed shape, and not be empty.
rewrite: Reshape(x, shape=y.shape)
tests:
  - given: {x: "float32[2,1,3]"}
    graph: Squeeze(x)
    becomes: Reshape(x, shape=[2, 3])
  - given: {x: "float32[N,3]"}
    graph: Unsqueeze(x, axes=[1])
    refused: must have a fixed shape
---
rule: pick-fixed-sizes
doc: Some sizes of a shape are known even though others are open.
phase: simplify
match: Gather(shared Shape(x, start=start, end=end), const indices)
let:
  sizes: x.shape[start:end]
  picked: sizes[values(indices)]
where:
  - require: all(values(indices) >= -len(sizes)) and all(values(indices) < len(sizes))
    because: The indices must be inside the shape.
  - require: all([is_fixed(size) for size in picked])
    because: The sizes that are picked must be fixed.
rewrite: reshape(tensor<int64>(picked), indices.shape)
tests:
  - given: {x: "float32[N,3,5]", indices: "const int64[2] = [-1, 1]"}
    graph: Gather(Shape(x), indices)
  - given: {x: "float32[N,3]", indices: "const int64[] = 0"}
    graph: Gather(Shape(x), indices)
    refused: must be fixed
  - given: {x: "float32[N,3]", indices: "const int64[] = 2"}
    graph: Gather(Shape(x), indices)
    refused: must be inside the shape
---
rule: merge-slices
doc: Slices of different axes are one slice.
phase: simplify
match: |
  between = Slice(x, starts=starts, ends=ends, axes=axes, steps=steps)
  Slice(between, starts=more_starts, ends=more_ends, axes=more_axes, steps=more_steps)
where:
  - require: all([axis not in axes for axis in more_axes])
    because: No axis may be sliced twice.
  - require: between.quant == x.quant
    because: The first must not change the quantisation.
rewrite: |
  Slice(x, starts=[starts..., more_starts...], ends=[ends..., more_ends...],
        axes=[axes..., more_axes...], steps=[steps..., more_steps...])
tests:
  - given: {x: "float32[4,5]"}
    graph: Slice(Slice(x, starts=[1], ends=[3]), starts=[-1], ends=[0], axes=[1], steps=[-2])
    becomes: Slice(x, axes=[0, 1], steps=[1, -2])
  - given: {x: "float32[4]"}
    graph: Slice(Slice(x, starts=[1], ends=[4]), starts=[1], ends=[2])
    refused: sliced twice
  - given: {x: "int8[4,5] q(0.5, 0)"}
    graph: Slice(Slice(x, starts=[1], ends=[3], quant=q(2, 0)), starts=[1], ends=[2], axes=[1])
    refused: must not change the quantisation
