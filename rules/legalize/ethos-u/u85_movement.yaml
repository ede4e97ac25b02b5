format: 1
rule: npu-permute
doc: A U85 can store an image's three axes in any order. Of more axes, those that stay together count as one.
phase: legalize
targets: [ethos-u85]
match: y = Transpose(x, perm=perm)
let:
  long: "[axis for axis in perm if x.shape[axis] > 1]"
  order: "[index_of(sort(long), axis) for axis in long]"
  # The first axis of each group, in the order of the result.
  firsts: "[order[k] for k < len(order) if k == 0 or len(order) <= 3 or order[k] != order[k - 1] + 1]"
  cuts: "[sort(firsts)..., len(order)]"
  sizes: "[product(x.shape[sort(long)][cuts[k]:cuts[k + 1]]) for k < len(firsts)]"
where:
  - require: order != sort(order) and x.dtype != int32
    because: It must reorder axes that are longer than 1, of 8 or 16 bits.
  - require: len(sizes) <= 3 and max([1, sizes...]) <= 65535
    because: There must be at most 3 groups of axes, each of at most 65535 elements.
rewrite: |
  let spare = 3 - len(sizes)
  let places = [range(spare)..., [spare + index_of(cuts, first) for first in firsts]...]
  Reshape(npu.Permute(Reshape(x, shape=with_rank(sizes, 4)), order=places), shape=y.shape)
tests:
  - given: {x: "int8[1,3,4,5] q(0.5, 1)"}
    graph: Transpose(x, perm=[0, 3, 1, 2])
    becomes: Reshape(npu.Permute(Reshape(x, shape=[1, 3, 4, 5]), order=[2, 0, 1]))
  - given: {x: "int16[2,3,4,2]"}
    graph: Transpose(x, perm=[3, 0, 1, 2])
    becomes: Reshape(npu.Permute(Reshape(x, shape=[1, 1, 24, 2]), order=[0, 2, 1]))
  - given: {x: "int8[2,3,4,2]"}
    graph: Transpose(x, perm=[0, 2, 1, 3])
    refused: at most 3 groups
  - given: {x: "int32[2,3]"}
    graph: Transpose(x)
    refused: must reorder axes
---
rule: npu-reverse
doc: A U85 can store an axis backwards, so a slice that steps back is the reverse of one that steps forward.
phase: legalize
targets: [ethos-u85]
priority: 2
match: y = Slice(x, starts=starts, ends=ends, axes=axes, steps=steps)
let:
  backward: "[k for k < len(axes) if steps[k] < 0 and y.shape[axes[k]] > 1]"
where:
  - require: len(backward) > 0
    because: It must reverse an axis.
rewrite: |
  let k = backward[0]
  let first, step, count = slice_run(x.shape[axes[k]], starts[k], ends[k], steps[k])
  let forward = Slice(x, starts=replace(starts, k, first + (count - 1) * step), ends=replace(ends, k, first + 1), axes=axes,
                      steps=replace(steps, k, -step))
  # An int32 is copied as two channels, which must keep their order.
  let place = min(image_axis(y.shape, axes[k]), y.dtype == int32 ? 1 : 2)
  Reshape(npu.Reverse(Reshape(forward, shape=image_around(y.shape, axes[k], place)), axis=place), shape=y.shape)
tests:
  - given: &image {x: "int8[1,5,6,4] q(0.5, 1)"}
    graph: Slice(x, starts=[4, 3], ends=[0, -9], axes=[2, 3], steps=[-2, -1])
  - given: {x: "int32[2,3]"}
    graph: Slice(x, starts=[2], ends=[-9], axes=[1], steps=[-1])
    becomes: Reshape(npu.Reverse(Reshape(_, shape=[1, 2, 3, 1]), axis=1))
  - given: *image
    graph: Slice(x, starts=[1], ends=[3], axes=[2])
    refused: must reverse
