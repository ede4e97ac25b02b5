format: 1
rule: npu-sum-channels
doc: A sum over the last axes is a 1x1 convolution with weights of 1.
phase: legalize
targets: [ethos-u]
priority: 2
match: y = (tfl.Mean | tfl.Sum)(x, axes=axes, keepdims=_, rounding=_)
let:
  parts: reduction_parts(x, axes)
  count: parts[1]
  image: "x.shape[-1:] == [count] ? image_shape(x.shape) : [1, 1, parts[0], count]"
where:
  - require: parts[2] == 1 and count <= 4096
    because: The axes must be the last ones, with at most 4096 elements.
rewrite: |
  let sums = npu.Conv(Reshape(x, shape=image), ones([1, 1, 1, count]), npu_uniform_records(1, reduction_gain(node)...)...,
                      size=image[1:3], x_zero_point=x.zero_point, y_zero_point=y.zero_point,
                      rounding=npu_rounding(node), quant=y.quant)
  Reshape(sums, shape=y.shape)
tests:
  - given: &cube {x: "int8[2,3,10] q(0.5, 9)"}
    graph: tfl.Sum(x, axes=[2], quant=q(2, -4))
    becomes: Reshape(npu.Conv(Reshape(x, shape=[1, 2, 3, 10]), _, _, _, _))
  - given: *cube
    graph: tfl.Mean(x, axes=[1], quant=q(0.3, -4))
    refused: must be the last ones
---
rule: npu-sum-window
doc: A sum over neighbouring axes is a depthwise convolution with weights of 1. A mean's division is part of its scale.
phase: legalize
targets: [ethos-u]
priority: 1
match: y = (tfl.Mean | tfl.Sum)(x, axes=axes, keepdims=_, rounding=_)
let:
  parts: reduction_parts(x, axes)
  kernel: reduction_kernel(x, axes, 64)
where:
  - require: product(kernel) <= 4096
    because: The axes must have at most 4096 elements.
rewrite: |
  let image = Reshape(x, shape=[1, parts[0] * kernel[0], kernel[1], parts[2]])
  let sums = npu.Depthwise(image, ones([1, kernel..., parts[2]]), npu_uniform_records(parts[2], reduction_gain(node)...)...,
                           size=[parts[0], 1], x_zero_point=x.zero_point, y_zero_point=y.zero_point,
                           rounding=npu_rounding(node), quant=y.quant)
  Reshape(sums, shape=y.shape)
tests:
  - given: {x: "int8[1,7,5,4] q(0.5, 9)"}
    graph: tfl.Mean(x, axes=[1, 2], quant=q(0.1, -4))
    becomes: Reshape(npu.Depthwise(Reshape(x, shape=[1, 7, 5, 4]), _, _, _, _))
  - given: {x: "int16[3,5,4] q(0.5, 0)"}
    graph: tfl.Sum(x, axes=[1], keepdims=true, quant=q(3, 0))
  - given: {x: "int8[2,3,4] q(0.5, 9)"}
    graph: tfl.Mean(x, axes=[0, 2], quant=x.quant)
    refused: next to each other
  - given: {x: "int8[65,64,1] q(0.5, 9)"}
    graph: tfl.Mean(x, axes=[0, 1], quant=x.quant)
    refused: at most 4096 elements
---
rule: npu-sum-in-strips
doc: A sum that is too large for one kernel is made in strips, whose int32 totals are then added and scaled.
phase: legalize
targets: [ethos-u]
match: y = (tfl.Mean | tfl.Sum)(x, axes=axes, keepdims=_, rounding=_)
let:
  parts: reduction_parts(x, axes)
  kernel: reduction_kernel(x, axes, 65535)
  depth: parts[2]
  columns: min(kernel[1], 4096)
  rows: min(64, 4096 / columns)
where:
  - require: parts[1] > 4096
    because: The axes must have more than 4096 elements.
rewrite: |
  let image = Reshape(x, shape=[1, parts[0] * kernel[0], kernel[1], depth])
  let corners = [[rows * r, columns * c] for r < ceil_div(kernel[0], rows), c < ceil_div(kernel[1], columns)]
  let totals = [{
    let size = min([rows, columns], kernel - corner)
    let strip = npu.Slice(image, starts=[corner..., 0], size=[parts[0] * size[0], size[1], depth])
    npu.Depthwise(strip, ones([1, size..., depth]), npu_uniform_records(depth, 1, 0)..., size=[parts[0], 1],
                  x_zero_point=x.zero_point, dtype=int32)
  } for corner in corners]
  let side_by_side = Concat([Reshape(total, shape=[1, parts[0], depth, 1]) for total in totals]..., axis=3)
  let multiplier, shift = reduction_gain(node)
  Reshape(npu.Pool(side_by_side, mode="reduce_sum", multiplier=multiplier, shift=shift, dtype=y.dtype,
                   y_zero_point=y.zero_point, rounding=npu_rounding(node), quant=y.quant), shape=y.shape)
tests:
  - given: {x: "int8[1,66,63,2] q(0.5, 9)"}
    graph: tfl.Mean(x, axes=[1, 2], quant=q(0.1, -4))
    becomes: Reshape(npu.Pool(npu.Assemble(_, _), mode="reduce_sum"))
  - given: {x: "int8[2,4097] q(0.5, 9)"}
    graph: tfl.Sum(x, axes=[1], quant=q(90, 0))
  - given: {x: "int8[2,3,4] q(0.5, 9)"}
    graph: tfl.Sum(x, axes=[1], quant=x.quant)
    refused: more than 4096 elements
---
rule: npu-sum-scattered-axes
doc: Axes that are apart are first moved together.
phase: legalize
targets: [ethos-u]
priority: -1
match: y = (tfl.Mean | tfl.Sum)(x, axes=axes, keepdims=_, **attrs)
where:
  - require: not are_neighbours(x, axes)
    because: The axes must be apart.
rewrite: |
  require_known_rounding(node)
  # The last axis stays last, so that whole pixels are moved.
  let kept = [d for d < x.rank if d not in axes]
  let order = x.rank - 1 in axes ? [kept..., sort(axes)...] : [sort(axes)..., kept...]
  let places = [index_of(order, axis) for axis in axes]
  Reshape(apply(y.node, Transpose(x, perm=order), axes=places, quant=y.quant, **attrs), shape=y.shape)
tests:
  - given: &cube {x: "int8[2,3,4,2] q(0.5, 9)"}
    graph: tfl.Mean(x, axes=[0, 2], quant=q(0.3, -4))
  - given: *cube
    graph: tfl.Sum(x, axes=[3, 1], keepdims=true, quant=q(2, -4))
  - given: *cube
    graph: tfl.Sum(x, axes=[1], quant=x.quant)
    refused: must be apart
---
rule: npu-extreme-in-steps
doc: The extreme over several axes is the extreme over the others of that over the first.
phase: legalize
targets: [ethos-u]
priority: -1
match: y = (tfl.ReduceMax | tfl.ReduceMin)(x, axes=axes, keepdims=_)
where:
  - require: not are_neighbours(x, axes) or (len(axes) > 1 and product(x.shape[axes]) > 65535)
    because: The axes must be apart, or too large for one window.
rewrite: |
  let first = apply(y.node, x, axes=sort(axes)[:1], keepdims=true, quant=y.quant)
  Reshape(apply(y.node, first, axes=sort(axes)[1:], keepdims=true, quant=y.quant), shape=y.shape)
tests:
  - given: &cube {x: "int8[2,3,4] q(0.5, 9)"}
    graph: tfl.ReduceMax(x, axes=[2, 0], quant=x.quant)
    becomes: Reshape(npu.Pool(_, kernel=[1, 4]))
  - given: *cube
    graph: tfl.ReduceMin(x, axes=[1], quant=x.quant)
    refused: must be apart
---
rule: npu-minimum-as-maximum
doc: Turning every bit over reverses the order of integers, so the least becomes the largest.
phase: legalize
targets: [ethos-u]
priority: -2
match: y = tfl.ReduceMin(x, axes=axes, keepdims=_)
rewrite: |
  let all_set = npu_number(x.dtype.min + x.dtype.max, x.dtype)
  # Whole rows as channels fill the NPU's width, and keep the layout, so the result can take the input's place.
  let rows = with_rank([product(x.shape[:-2]), product(x.shape[-2:])], 4)
  let turned = npu.Elementwise(all_set, Reshape(x, shape=max(rows) <= 65535 ? rows : any_image(x)), mode="sub", quant=y.quant)
  let largest = tfl.ReduceMax(Reshape(turned, shape=x.shape), axes=axes, quant=y.quant)
  Reshape(npu.Elementwise(all_set, Reshape(largest, shape=any_image(largest)), mode="sub", quant=y.quant), shape=y.shape)
tests:
  - given: {x: "int8[1,3,5,4] q(0.5, 9)"}
    graph: tfl.ReduceMin(x, axes=[1, 2], quant=x.quant)
    becomes: Reshape(npu.Elementwise(const _, _, mode="sub"))
  - given: {x: "int16[2,3,4] q(0.5, 0)"}
    graph: tfl.ReduceMin(x, axes=[0, 2], keepdims=true, quant=x.quant)
---
rule: npu-reduce-max
doc: The largest over neighbouring axes is a maximum pooling.
phase: legalize
targets: [ethos-u]
match: y = tfl.ReduceMax(x, axes=axes, keepdims=_)
let:
  parts: reduction_parts(x, axes)
  kernel: reduction_kernel(x, axes, 256)
where:
  - require: parts[1] <= 65535
    because: The axes must have at most 65535 elements.
rewrite: |
  let image = Reshape(x, shape=[1, parts[0] * kernel[0], kernel[1], parts[2]])
  Reshape(npu.Pool(image, mode="max", kernel=kernel, size=[parts[0], 1], quant=y.quant), shape=y.shape)
tests:
  - given: {x: "int8[1,3,5,4] q(0.5, 9)"}
    graph: tfl.ReduceMax(x, axes=[1, 2], quant=x.quant)
    becomes: Reshape(npu.Pool(_, kernel=[3, 5]))
  - given: {x: "int8[65536] q(0.5, 9)"}
    graph: tfl.ReduceMax(x, axes=[0], quant=x.quant)
    refused: at most 65535 elements
---
functions: |
  shared fn ones(shape: ints) { tensor<int8>(_... < shape) { 1 } }

  # How many elements the axes before the reduced ones have, those themselves, and the ones after.
  fn reduction_parts(x: tensor, axes: ints) {
    let long = [axis for axis in axes if x.shape[axis] > 1]
    let first = min([long..., x.rank])
    require are_neighbours(x, axes), "The axes must be next to each other."
    around_axes(x.shape, first, max([first, (long + 1)...]) - first)
  }

  # Whether only axes of size 1 part them.
  fn are_neighbours(x: tensor, axes: ints) {
    let long = [d for d < x.rank if x.shape[d] > 1]
    let places = [k for k < len(long) if long[k] in axes]
    len(places) == 0 or places[-1] - places[0] < len(places)
  }

  # A window over the reduced axes. It keeps the first as its height if it can, which spares a change of shape.
  fn reduction_kernel(x: tensor, axes: ints, most_rows: int) {
    let before, count, _ = reduction_parts(x, axes)
    let height = [[size for size in x.shape[axes] if size > 1]..., 1][0]
    before == 1 and height <= most_rows ? [height, count / height] : [1, count]
  }

  # [multiplier, shift] from the total of a tfl.Sum or a tfl.Mean to its result.
  fn reduction_gain(node: node) {
    let x = node.inputs[0]
    let count = product(x.shape[node.axes])
    let multiplier, shift = mean_scale(x, node.outputs[0], node.op == "tfl.Mean" ? count : 1, node.rounding else "twice")
    require count * farthest_steps(x) <= int32.max >> max(shift, 0), "The scaled total could overflow."
    [multiplier, 31 - shift]
  }
