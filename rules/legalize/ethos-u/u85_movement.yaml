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
