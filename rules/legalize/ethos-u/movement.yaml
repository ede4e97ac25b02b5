format: 1
rule: npu-flatten
doc: Each of these is a Reshape, which merges with its neighbours.
phase: legalize
targets: [ethos-u]
match: y = (Flatten | Squeeze | Unsqueeze)(x, **_)
rewrite: Reshape(x, shape=y.shape)
tests:
  - given: {x: "int8[2,1,3] q(0.5, 1)"}
    graph: Flatten(x)
    becomes: Reshape(x, shape=[2, 3])
---
rule: npu-concat
doc: Each part is written at its own offset in the whole.
phase: legalize
targets: [ethos-u]
match: y = Concat(xs..., axis=axis)
let:
  place: image_axis(y.shape, axis)
  sizes: "[x.shape[axis] for x in xs]"
rewrite: |
  let parts = [Reshape(x, shape=image_around(x.shape, axis, place)) for x in xs]
  let starts = [d == place ? sum(sizes[:k]) : 0 for k < len(xs), d < 3]
  len(xs) == 1 ? xs[0]
    : Reshape(npu.Assemble(parts..., size=image_around(y.shape, axis, place)[1:], starts=starts), shape=y.shape)
tests:
  - given: {a: "int8[1,2,3,4] q(0.5, 1)", b: "int8[1,2,3,2] q(0.5, 1)"}
    graph: Concat(a, b, a, axis=3)
    becomes: Reshape(npu.Assemble(_, _, _, starts=[0, 0, 0, 0, 0, 4, 0, 0, 6]))
  - given: {a: "int16[2,1,3,2]", b: "int16[2,2,3,2]"}
    graph: Concat(a, b, axis=1)
    becomes: Reshape(npu.Assemble(_, _, size=[2, 3, 6]))
  - given: {a: "int8[2] q(0.5, 1)", b: "int8[2] q(0.25, 1)"}
    graph: Concat(a, b, axis=0)
    refused: must stay as it is
---
rule: npu-slice
doc: A slice is an offset and strides. This takes one axis at a time, and the slices then merge.
phase: legalize
targets: [ethos-u]
match: y = Slice(x, starts=starts, ends=ends, axes=axes, steps=steps)
let:
  runs: "[slice_run(x.shape[axes[k]], starts[k], ends[k], steps[k]) for k < len(axes)]"
  cuts: "[k for k < len(axes) if runs[k][2] < x.shape[axes[k]]]"
where:
  - require: all([run[1] > 0 or run[2] == 1 for run in runs])
    because: It must not reverse an axis.
rewrite: |
  len(cuts) == 0 ? x : {
    let axis = axes[cuts[0]]
    let first, step, count = runs[cuts[0]]
    let gap = count == 1 ? 1 : step
    # Channels must be next to each other, so with a step the last axis becomes the width.
    let place = min(image_axis(x.shape, axis), gap == 1 ? 2 : 1)
    let image = image_around(x.shape, axis, place)
    let part = npu.Slice(Reshape(x, shape=image), starts=replace([0, 0, 0], place, first),
                         size=replace(image[1:], place, count), steps=replace([1, 1, 1], place, gap))
    let cut = Reshape(part, shape=replace(x.shape, axis, count))
    let rest = cuts[1:]
    len(rest) == 0 ? cut : Slice(cut, starts=starts[rest], ends=ends[rest], axes=axes[rest], steps=steps[rest])
  }
tests:
  - given: &image {x: "int8[1,5,6,4] q(0.5, 1)"}
    graph: Slice(x, starts=[1, 0, 1], ends=[5, -1, 3], axes=[1, 2, 3], steps=[2, 1, 1])
    becomes: Reshape(npu.Slice(_, starts=[0, 0, 1], size=[2, 5, 2]))
  - given: *image
    graph: Slice(x, starts=[1], ends=[4], axes=[3], steps=[2])
    becomes: Reshape(npu.Slice(Reshape(x, shape=[1, 30, 4, 1])))
  - given: *image
    graph: Slice(x, starts=[3], ends=[0], axes=[2], steps=[-1])
    refused: must not reverse
---
rule: npu-split
doc: Each part is a slice.
phase: legalize
targets: [ethos-u]
match: parts... = (Split | tfl.Unpack)(x, axis=axis, split=split)
let:
  sizes: split else repeat(1, len(parts))
rewrite: |
  [Reshape(Slice(x, starts=[sum(sizes[:k])], ends=[sum(sizes[:k + 1])], axes=[axis]), shape=parts[k].shape)
   for k < len(parts)]
tests:
  - given: {x: "int8[1,2,3,6] q(0.5, 1)"}
    graph: Split(x, axis=3, split=[4, 2])
    becomes: npu.Slice(x, size=[2, 3, 4])
  - given: {x: "int8[2,3] q(0.5, 1)"}
    graph: tfl.Unpack(x, axis=1)
---
rule: npu-pad
doc: Padding joins a tensor and its borders, one axis at a time.
phase: legalize
targets: [ethos-u]
match: y = Pad(x, optional const value, pads=pads)
let:
  padded: padded_axes(pads)
rewrite: |
  len(padded) == 0 ? x : {
    let axis = padded[-1]
    let filler = pad_filler(x, value, y)
    let before, after = [with_quant(tensor<x.dtype>(_... < replace(x.shape, axis, size)) { filler }, x.quant)
                         for size in pads[[axis, x.rank + axis]]]
    let joined = Concat([part for part in [before, x, after] if part.size > 0]..., axis=axis)
    len(padded) == 1 ? joined : Pad(joined, value, pads=without_pads_at(pads, axis))
  }
tests:
  - given: {x: "int8[1,2,3,4] q(0.5, 7)"}
    graph: Pad(x, pads=[0, 1, 0, 0, 0, 2, 1, 0])
    becomes: npu.Assemble(const _, npu.Assemble(x, const _), const _)
  - given: {x: "int16[2,3]"}
    graph: Pad(x, 9, pads=[0, 1, 0, 0])
---
rule: npu-transpose
doc: Swapping an image's height and width brings some axes to the front, and a few such moves give any order.
phase: legalize
targets: [ethos-u]
priority: -1
match: y = Transpose(x, perm=perm)
let:
  long: "[axis for axis in perm if x.shape[axis] > 1]"
  shape: x.shape[sort(long)]
  order: "[index_of(sort(long), axis) for axis in long]"
  # The axes after this place in the order are sorted already.
  last: "max([-1, [k for k < len(order) - 1 if order[k] > order[k + 1]]...])"
where:
  - require: last >= 0
    because: It must reorder axes that are longer than 1.
rewrite: |
  let run = min([k for k < last + 1 if order[k:last + 1] == range(order[k], order[k] + last + 1 - k)])
  let first, end = [order[run], order[last] + 1]
  let moved = [range(first, end)..., range(first)..., range(end, len(order))...]
  let swapped = npu.Transpose(Reshape(x, shape=image_between(shape, [first, end])))
  Reshape(run == 0 ? swapped : Transpose(Reshape(swapped, shape=shape[moved]), perm=inverse_permutation(moved)[order]),
          shape=y.shape)
tests:
  - given: {x: "int8[1,3,4,5] q(0.5, 1)"}
    graph: Transpose(x, perm=[0, 2, 3, 1])
    becomes: Reshape(npu.Transpose(Reshape(x, shape=[1, 3, 20, 1])))
  - given: {x: "int16[2,3,4,2]"}
    graph: Transpose(x, perm=[3, 0, 2, 1])
  - given: {x: "int8[1,4]"}
    graph: Transpose(x)
    refused: longer than 1
---
rule: npu-move-blocks
doc: Moving blocks of pixels into or out of the channels swaps two axes of a finer shape.
phase: legalize
targets: [ethos-u]
match: y = (tfl.DepthToSpace | tfl.SpaceToDepth)(x, block=block)
let:
  deep: 'y.op == "tfl.SpaceToDepth" ? y.shape : x.shape'
  middle: 'y.op == "tfl.SpaceToDepth" ? [block, deep[2]] : [deep[2], block]'
rewrite: |
  let cells = Reshape(x, shape=[deep[0] * deep[1], middle..., deep[3] / block])
  Reshape(Transpose(cells, perm=[0, 2, 1, 3]), shape=y.shape)
tests:
  - given: {x: "int8[1,2,3,8] q(0.5, 1)"}
    graph: tfl.DepthToSpace(x, block=2)
  - given: {x: "int8[2,6,3,2] q(0.5, 1)"}
    graph: tfl.SpaceToDepth(x, block=3)
