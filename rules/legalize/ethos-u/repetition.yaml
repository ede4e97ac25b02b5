# Operators that repeat or reorder the lines of a tensor. Each is a few copies, which write straight into the result.
format: 1
op: npu.Pick
doc: Takes the lines at these `positions` along an axis.
inputs: {x: int}
attrs:
  axis: int
  # For each line of the result: its place in the input.
  positions: ints
let:
  count: len(positions)
  # Where each run of neighbouring lines starts, and where the last ends.
  cuts: "[k for k < count + 1 if k == 0 or k == count or positions[k] != positions[k - 1] + 1]"
  depth: x.shape[-1]
  shape: replace(x.shape, axis, count)
where:
  - require: axis in range(x.rank) and count > 0 and is_within(positions, 0, x.shape[axis] - 1)
    because: There must be positions, all within the axis.
outputs:
  y: {dtype: x.dtype, shape: shape, quant: single_quant(x)}
expand: |
  # A copy of one channel takes as long as one of eight, so a convolution is quicker than many of those.
  axis == x.rank - 1 and x.dtype != int32 and len(cuts) > 3 and max(depth, count) <= min(8 * len(cuts), 256) ? {
    let image = image_shape(x.shape)
    let choices = tensor<int8>(m < count, _... < [1, 1], c < depth) { int(c == positions[m]) }
    Reshape(npu.Conv(Reshape(x, shape=image), choices, npu_uniform_records(count, 1, 0)..., size=image[1:3], quant=x.quant), shape=shape)
  } : {
    require len(cuts) <= 513, "It must take at most 512 copies."
    let place = image_axis(x.shape, axis)
    let image = Reshape(x, shape=image_around(x.shape, axis, place))
    let runs = [npu.Slice(image, starts=replace([0, 0, 0], place, positions[cuts[k]]),
                          size=replace(image.shape[1:], place, cuts[k + 1] - cuts[k])) for k < len(cuts) - 1]
    let starts = [d == place ? first : 0 for first in cuts[:-1], d < 3]
    Reshape(len(runs) == 1 ? runs[0] : npu.Assemble(runs..., size=replace(image.shape[1:], place, count), starts=starts), shape=shape)
  }
onnx: []
tests:
  - given: {x: "int8[3,2] = range(6)"}
    attrs: {axis: 0, positions: [1, 2, 0]}
    expect: {y: [2, 3, 4, 5, 0, 1]}
  - given: {x: "uint8[2,3] = [1, 2, 255, 4, 5, 6]"}
    attrs: {axis: 1, positions: [2, 1, 0]}
    expect: {y: [255, 2, 1, 6, 5, 4]}
---
rule: npu-reverse
doc: The NPU can store an axis backwards, so a slice that steps back is the reverse of one that steps forward.
phase: legalize
targets: [ethos-u]
priority: 2
match: y = Slice(x, starts=starts, ends=ends, axes=axes, steps=steps)
let:
  backward: "[k for k < len(axes) if steps[k] < 0 and y.shape[axes[k]] > 1]"
where:
  - require: len(backward) > 0
    because: It must reverse an axis.
  - require: '"modes" in abilities or axes[backward[0]] < x.rank - 1 or x.shape[-1] > 256 or x.dtype == int32'
    because: Only a U85 reverses channels, so a few of them are better picked by a convolution.
rewrite: |
  let k = backward[0]
  let first, step, count = slice_run(x.shape[axes[k]], starts[k], ends[k], steps[k])
  let forward = Slice(x, starts=replace(starts, k, first + (count - 1) * step), ends=replace(ends, k, first + 1), axes=axes,
                      steps=replace(steps, k, -step))
  # An int32 is copied as two channels, which must keep their order.
  let place = min(image_axis(y.shape, axes[k]), y.dtype == int32 or "modes" not in abilities ? 1 : 2)
  Reshape(npu.Reverse(Reshape(forward, shape=image_around(y.shape, axes[k], place)), axis=place), shape=y.shape)
tests:
  - given: &image {x: "int8[1,5,6,4] q(0.5, 1)"}
    graph: Slice(x, starts=[4, 3], ends=[0, -9], axes=[2, 3], steps=[-2, -1])
    target: ethos-u85-128
  - given: *image
    graph: Slice(x, starts=[3], ends=[-9], axes=[3], steps=[-1])
    refused: reverses channels
  - given: {x: "int32[2,3]"}
    graph: Slice(x, starts=[2], ends=[-9], axes=[1], steps=[-1])
    becomes: Reshape(npu.Reverse(Reshape(_, shape=[1, 2, 3, 1]), axis=1))
  - given: *image
    graph: Slice(x, starts=[1], ends=[3], axes=[2])
    refused: must reverse
---
rule: npu-reverse-channels
doc: Channels that run backwards are a choice of lines.
phase: legalize
targets: [ethos-u]
priority: -1
match: y = Slice(x, starts=starts, ends=ends, axes=axes, steps=steps)
let:
  k: index_of(axes, x.rank - 1)
where:
  - require: x.rank - 1 in axes and steps[k] < 0 and x.shape[-1] <= 256
    because: It must reverse the last axis, which has at most 256 elements.
rewrite: |
  let first, step, count = slice_run(x.shape[-1], starts[k], ends[k], steps[k])
  let rest = [other for other < len(axes) if other != k]
  let part = len(rest) == 0 ? x : Slice(x, starts=starts[rest], ends=ends[rest], axes=axes[rest], steps=steps[rest])
  npu.Pick(part, axis=axes[k], positions=first + step * range(count))
tests:
  - given: &image {x: "int8[1,5,6,4] q(0.5, 1)"}
    graph: Slice(x, starts=[3, 1], ends=[-9, 3], axes=[3, 1], steps=[-1, 1])
    becomes: npu.Conv(npu.Slice(x), _, _, _, _)
  - given: *image
    graph: Slice(x, starts=[0], ends=[3], axes=[3])
    refused: must reverse
---
rule: npu-gather-fixed-lines
doc: With constant indices, the lines to copy are known.
phase: legalize
targets: [ethos-u]
priority: -1
match: y = (Gather | tfl.Gather)(x, const indices, axis=axis)
let:
  size: x.shape[axis]
where:
  - require: 'indices.size <= 4096 and is_within(values(indices), y.op == "Gather" ? -size : 0, size - 1)'
    because: There must be at most 4096 indices, all within the axis.
rewrite: Reshape(npu.Pick(x, axis=axis, positions=[from_front(index, size) for index in values(indices)]), shape=y.shape)
tests:
  - given: &rows {x: "int8[5,3] q(0.5, 1)"}
    graph: Gather(x, reshape(tensor<int64>([3, -1, 0, 1]), [2, 2]))
    becomes: Reshape(Reshape(npu.Assemble(_, _)))
  - given: *rows
    graph: tfl.Gather(x, tensor<int32>([2, 2, 1, 0]), axis=1)
  - given: *rows
    graph: Gather(x, tensor<int32>(_ < 4097) { 0 })
    refused: at most 4096 indices
---
rule: npu-mirror-pad
doc: Each border is a slice that runs backwards. They are joined to the tensor, one axis at a time.
phase: legalize
targets: [ethos-u]
match: y = tfl.MirrorPad(x, pads=pads, repeats_edge=repeats_edge)
let:
  padded: padded_axes(pads)
rewrite: |
  len(padded) == 0 ? x : {
    let axis = padded[-1]
    let size = x.shape[axis]
    let before, after = pads[[axis, x.rank + axis]]
    let skipped = int(not repeats_edge)
    # Each border as its first line, and how many follow backwards from there.
    let borders = [[Slice(x, starts=[run[0]], ends=[run[0] - run[1] - size], axes=[axis], steps=[-1]) for _ < min(run[1], 1)]
                   for run in [[before - 1 + skipped, before], [size - 1 - skipped, after]]]
    let joined = Concat(borders[0]..., x, borders[1]..., axis=axis)
    len(padded) == 1 ? joined : tfl.MirrorPad(joined, pads=without_pads_at(pads, axis), repeats_edge=repeats_edge)
  }
tests:
  - given: {x: "int8[1,3,4,2] q(0.5, 7)"}
    graph: tfl.MirrorPad(x, pads=[0, 1, 0, 0, 0, 1, 1, 0])
    becomes: npu.Assemble(npu.Slice(_), npu.Assemble(x, npu.Slice(x, starts=[0, 2, 0])), npu.Slice(_))
  - given: {x: "int16[2,3]"}
    graph: tfl.MirrorPad(x, pads=[2, 3, 0, 1], repeats_edge=true)
---
rule: npu-pad-by-mode
doc: A border that repeats, reflects or wraps the tensor is a choice of its lines, one axis at a time.
phase: legalize
targets: [ethos-u]
priority: -1
match: y = Pad(x, optional const _value, pads=pads, mode=mode)
let:
  padded: padded_axes(pads)
where:
  - require: mode != "constant" and len(padded) > 0
    because: It must add a border of the tensor's own elements.
  - require: max(pads) <= 512
    because: A border must have at most 512 lines.
rewrite: |
  let axis = padded[-1]
  let size = x.shape[axis]
  let borders = [[npu.Pick(x, axis=axis, positions=[border_source(at, size, mode) for at in places]) for _ < min(len(places), 1)]
                 for places in [range(-pads[axis], 0), range(size, size + pads[x.rank + axis])]]
  let joined = Concat(borders[0]..., x, borders[1]..., axis=axis)
  len(padded) == 1 ? joined : Pad(joined, pads=without_pads_at(pads, axis), mode=mode)
tests:
  - given: &image {x: "int8[1,2,3,4] q(0.5, 7)"}
    graph: Pad(x, pads=[0, 0, 2, 0, 0, 0, 0, 0], mode="wrap")
    becomes: npu.Assemble(npu.Slice(x, starts=[0, 1, 0]), x)
  - given: *image
    graph: Pad(x, pads=[0, 1, 0, 3, 0, 2, 1, 0], mode="reflect")
  - given: *image
    graph: Pad(x, pads=[0, 1, 0, 0, 0, 0, 0, 0])
    refused: own elements
  - given: {x: "int8[2]"}
    graph: Pad(x, pads=[0, 513], mode="edge")
    refused: at most 512 lines
---
rule: npu-tile
doc: Copying all that there is so far doubles it, so a few copies give any number of repeats. The smallest parts come first.
phase: legalize
targets: [ethos-u]
match: y = (Tile | Expand)(x, **_)
let:
  shape: with_rank(x.shape, y.rank)
  repeats: y.shape / shape
  tiled: "[d for d < y.rank if repeats[d] > 1]"
rewrite: |
  let source = Reshape(x, shape=shape)
  len(tiled) == 0 ? source : {
    let axis = tiled[-1]
    let size = shape[axis]
    let whole = y.shape[axis]
    # A few channels are slow to copy, so they are first repeated to fill the NPU's width.
    let start = axis == y.rank - 1 and size < 8 ? min(whole, 16 / size * size) : size
    let first = start == size ? source : npu.Pick(source, axis=axis, positions=range(start) % size)
    let joined = fold(part = first, _ < bit_length((whole - 1) / start)) {
      Concat(part, Slice(part, starts=[0], ends=[whole - part.shape[axis]], axes=[axis]), axis=axis)
    }
    len(tiled) == 1 ? joined : Tile(joined, repeats=replace(repeats, axis, 1))
  }
tests:
  - given: {x: "int8[1,2,3,8] q(0.5, 7)"}
    graph: Tile(x, repeats=[1, 3, 1, 1])
    becomes: npu.Assemble(npu.Assemble(_, _), npu.Slice(_))
  - given: {x: "int16[3,1]"}
    graph: Expand(x, shape=[2, 3, 21])
---
rule: npu-move-batches
doc: Moving the places of a block to or from the batch reorders the axes of a finer shape.
phase: legalize
targets: [ethos-u]
match: y = tfl.SpaceToBatch(x, block=block, pads=pads) | tfl.BatchToSpace(x, block=block, crops=pads)
let:
  rank: len(block)
  is_to_batch: y.op == "tfl.SpaceToBatch"
  images: 'is_to_batch ? x.shape[0] : y.shape[0]'
  cells: '(is_to_batch ? y : x).shape[1:-1]'
  spread: "[images, [size for d < rank, size in [cells[d], block[d]]]..., x.shape[-1]]"
  order: "[(2 + 2 * range(rank))..., 0, (1 + 2 * range(rank))..., 2 * rank + 1]"
rewrite: |
  is_to_batch ? {
    let padded = Pad(x, pads=[0, pads[:rank]..., 0, 0, pads[rank:]..., 0])
    Reshape(Transpose(Reshape(padded, shape=spread), perm=order), shape=y.shape)
  } : {
    let moved = Transpose(Reshape(x, shape=spread[order]), perm=inverse_permutation(order))
    Slice(Reshape(moved, shape=[images, (cells * block)..., x.shape[-1]]), starts=pads[:rank],
          ends=pads[:rank] + y.shape[1:-1], axes=range(1, rank + 1))
  }
tests:
  - given: {x: "int8[2,3,6,2] q(0.5, 7)"}
    graph: tfl.SpaceToBatch(x, block=[2, 3], pads=[1, 0, 0, 0])
  - given: {x: "int8[6,4,2] q(0.5, 7)"}
    graph: tfl.BatchToSpace(x, block=[3], crops=[1, 2])
---
functions: |
  fn padded_axes(pads: ints) { [d for d < len(pads) / 2 if pads[d] != 0 or pads[len(pads) / 2 + d] != 0] }

  fn without_pads_at(pads: ints, axis: int) { replace_each(pads, [axis, len(pads) / 2 + axis], [0, 0]) }
