# Between a model's ends, integer images have 4 dimensions, with the channels last.
format: 1
rule: reorder-dense-weights
doc: Flattening in another order is the same, if the weights' columns follow.
phase: simplify
targets: [device]
match: |
  flat = (Reshape | Flatten)(shared Transpose(x, perm=perm), **_)
  integer.Dense(shared flat, const w, to=type)
where:
  - require: flat.rank == 2 and x.rank > 1 and perm[0] == 0 and flat.shape[0] == x.shape[0]
    because: Each row must be one entry of the batch.
rewrite: |
  let columns = reshape(w, [w.shape[0], x.shape[perm][1:]...])
  integer.Dense(Reshape(x, shape=[-1, w.shape[1]]), reshape(transposed(columns, inverse_permutation(perm)), w.shape), to=type)
tests:
  - given: {x: "uint2[2,2,3,4]", w: "const int3[5,24]"}
    graph: integer.Dense(Flatten(Transpose(x, perm=[0, 3, 1, 2])), w, to=int10)
    becomes: integer.Dense(Reshape(x), _)
  - given: {x: "uint2[2,2,3]", w: "const int3[5,6]"}
    graph: integer.Dense(Flatten(Transpose(x, perm=[1, 0, 2])), w, to=int10)
    refused: one entry of the batch
---
rule: upsample-with-channels-last
doc: A nearest Resize that repeats each pixel equally often is an Upsample.
phase: simplify
targets: [device]
match: y = Resize(x, mode="nearest", **_)
let:
  factors: y.shape[2:] / x.shape[2:]
where:
  - require: is_integer_image(x) and y.shape[:2] == x.shape[:2] and y.shape[2:] == factors * x.shape[2:]
    because: The input must be an image of streamlined integers, and grow by whole factors.
  - require: repeats_evenly(y, x, factors)
    because: Each pixel must be repeated equally often.
rewrite: Transpose(integer.Upsample(Transpose(x, perm=[0, 2, 3, 1]), factors=factors), perm=[0, 3, 1, 2])
tests:
  - given: {x: "int4[1,2,3,2]"}
    graph: Resize(Transpose(x, perm=[0, 3, 1, 2]), scales=[1, 1, 2, 3])
    becomes: Transpose(integer.Upsample(_, factors=[2, 3]))
  - given: {x: "int4[1,2,2,2]"}
    graph: Resize(Transpose(x, perm=[0, 3, 1, 2]), scales=[1, 1, 1.5, 1])
    refused: whole factors
  - given: {x: "int4[1,2,2,2]"}
    graph: Resize(Transpose(x, perm=[0, 3, 1, 2]), scales=[1, 1, 2, 2], nearest_mode="ceil")
    refused: equally often
  - given: {x: "int4[1,1,1,2]"}
    graph: Resize(Transpose(x, perm=[0, 3, 1, 2]), scales=[1, 1.4, 2, 3], coordinate_transformation_mode="asymmetric", nearest_mode="floor")
    refused: equally often
---
rule: depth-to-space-with-channels-last
doc: DepthToSpace has a form for images with their channels last.
phase: simplify
targets: [device]
match: DepthToSpace(x, **attrs)
where:
  - require: is_integer_image(x)
    because: The input must be an image of streamlined integers.
rewrite: Transpose(integer.DepthToSpace(Transpose(x, perm=[0, 2, 3, 1]), **attrs), perm=[0, 3, 1, 2])
tests:
  - given: {x: "int4[1,2,3,8]"}
    graph: DepthToSpace(Transpose(x, perm=[0, 3, 1, 2]), blocksize=2, mode="CRD")
    becomes: Transpose(integer.DepthToSpace(_))
  - given: {x: "float32[1,4,2,2]"}
    graph: DepthToSpace(x, blocksize=2)
    refused: streamlined integers
---
rule: convolve-sequence-as-image
doc: A sequence is an image of one row.
phase: simplify
targets: [device]
match: y = (integer.Conv | integer.DepthwiseConv)(x, const w, to=type, strides=strides, dilations=dilations, pads=pads)
where:
  - require: x.rank == 3
    because: The input must have 3 dimensions.
rewrite: |
  let row = reshape(w, [w.shape[:-2]..., 1, w.shape[-2:]...])
  let sums = apply(y.node, Reshape(x, shape=[0, 1, x.shape[1:]...]), row, to=type,
                   strides=[1, strides[0]], dilations=[1, dilations[0]], pads=[0, pads[0], 0, pads[1]])
  Reshape(sums, shape=[0, y.shape[1:]...])
tests:
  - given: {x: "int4[1,6,2]", w: "const int2[3,2,2]"}
    graph: integer.Conv(x, w, to=int8, strides=[2], pads=[1, 0])
    becomes: Reshape(integer.Conv(Reshape(x), _, strides=[1, 2]))
  - given: {x: "int4[1,2,2,1]", w: "const int2[1,1,1]"}
    graph: integer.DepthwiseConv(x, w, to=int8)
    refused: 3 dimensions
---
rule: pool-sequence-as-image
doc: A sequence is an image of one row.
phase: simplify
targets: [device]
match: y = (integer.MaxPool | integer.SumPool)(x, kernel=kernel, strides=strides, pads=pads, **_)
where:
  - require: x.rank == 3
    because: The input must have 3 dimensions.
rewrite: |
  let image = Reshape(x, shape=[0, 1, x.shape[1:]...])
  let padding = [0, pads[0], 0, pads[1]]
  let pooled = y.op == "integer.SumPool"
    ? integer.SumPool(image, to=y.dtype, kernel=[1, kernel[0]], strides=[1, strides[0]], pads=padding)
    : integer.MaxPool(image, kernel=[1, kernel[0]], strides=[1, strides[0]], dilations=[1, node.dilations[0]], pads=padding)
  Reshape(pooled, shape=[0, y.shape[1:]...])
tests:
  - given: {x: "int4[1,6,2]"}
    graph: integer.MaxPool(x, kernel=[2], strides=[2], pads=[1, 0])
    becomes: Reshape(integer.MaxPool(Reshape(x), kernel=[1, 2]))
  - given: {x: "int4[1,2,2,1]"}
    graph: integer.SumPool(x, to=int8, kernel=[2, 2])
    refused: 3 dimensions
---
functions: |
  fn is_integer_image(x: tensor) { x.dtype.is_int and are_plain([x]) and is_transposed_by(x, [0, 3, 1, 2]) }

  # Tries the Resize that makes `y` on an image whose elements are numbered.
  shared fn repeats_evenly(y: tensor, x: tensor, factors: ints) {
    let resized = evaluate(y, x, tensor<int32>(i... < x.shape) { wrap<int32>(offset_of(i, x.shape)) })
    let corner = repeat(0, x.rank - 2)
    min<bool>(p... < y.shape[2:]) { resized[0, 0, p...] == offset_of(p / factors, x.shape[2:]) }
      and min<bool>(i... < x.shape[:2]) { resized[i..., corner...] == offset_of([i..., corner...], x.shape) }
  }
