format: 1
rule: npu-arg-max-pool
doc: A U85 has a pool that finds the first of the largest. With its bits flipped, the smallest number is the largest.
phase: legalize
targets: [ethos-u85]
priority: 2
match: y = (tfl.ArgMax | tfl.ArgMin)(x, axis=axis, to=_) | (ArgMax | ArgMin)(x, axis=axis, keepdims=_)
let:
  parts: around_axes(x.shape, axis, 1)
where:
  - require: x.dtype in quantized_dtypes and len(npu_scales(x)) <= 1 and all(npu_scales(x) > 0) and is_fixed(x.size) and x.size > 0
    because: The input must have 8 or 16 bits and at most one positive scale, and a fixed shape that is not empty.
rewrite: |
  let flipped = y.op in ["tfl.ArgMax", "ArgMax"] ? x
    : npu.Logic(npu_number(x.dtype.min + x.dtype.max, x.dtype), Reshape(x, shape=any_image(x)), mode="and_not")
  # Where there are too many rows for one image, some of them become channels.
  let image = parts[0] <= 65535 or parts[2] > 1 ? Reshape(flipped, shape=[1, parts...])
    : npu.Permute(Reshape(flipped, shape=image_shape(x.shape[:axis + 1])), order=[0, 2, 1])
  Reshape(npu.ArgMax(image, dtype=y.dtype), shape=y.shape)
tests:
  - given: {x: "int8[2,3,10] q(0.5, 9) in [0, 3]"}
    graph: tfl.ArgMax(x, axis=2, to=int64)
    becomes: Reshape(npu.ArgMax(Reshape(x, shape=[1, 6, 10, 1])))
  - given: {x: "uint8[2,9,3]"}
    graph: ArgMin(x, axis=1)
  - given: {x: "int8[256,256,2]"}
    graph: ArgMax(x, axis=2)
    becomes: Reshape(npu.ArgMax(npu.Permute(_)))
  - given: {x: "int32[4]"}
    graph: tfl.ArgMin(x, axis=0)
    refused: 8 or 16 bits
---
rule: npu-reduce-by-pool
doc: A U85 has a minimum pool too. "All" is the least of some truth values, and "any" the greatest.
phase: legalize
targets: [ethos-u85]
priority: 2
match: y = (tfl.ReduceMin | ReduceMin | ReduceMax)(x, axes=axes, **_)
let:
  parts: reduction_parts(x, axes)
  kernel: reduction_kernel(x, axes, 256)
where:
  - require: x.quant == y.quant and all(npu_scales(x) > 0)
    because: The quantisation must stay as it is, with a positive scale.
rewrite: |
  let image = npu.View(x, to=x.dtype == bool ? int8 : x.dtype, shape=[1, parts[0] * kernel[0], kernel[1], parts[2]])
  npu.View(npu.Pool(image, mode=y.op == "ReduceMax" ? "max" : "min", kernel=kernel, size=[parts[0], 1]), to=y.dtype, shape=y.shape)
tests:
  - given: &image {x: "int8[1,3,5,4] q(0.5, 9)"}
    graph: tfl.ReduceMin(x, axes=[1, 2], quant=x.quant)
    becomes: npu.View(npu.Pool(_, mode="min", kernel=[3, 5]))
  - given: {x: "bool[9,2]"}
    graph: ReduceMax(x, axes=[1])
  - given: *image
    graph: ReduceMin(x, axes=[1], quant=q(0.25, 9))
    refused: must stay as it is
