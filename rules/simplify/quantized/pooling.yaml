# Pools and means of dequantised tensors work on the integers. They round as layers.yaml describes.
format: 1
rule: integer-max-pool
doc: With a positive scale, the largest integer stands for the largest value.
phase: simplify
targets: [device]
match: y = (MaxPool | GlobalMaxPool)(shared Dequantize(x), kernel_shape=_, strides=_, pads=_, ceil_mode=_)
let:
  window: window_of_pool(node)
where:
  - require: x.rank in [3, 4] and is_plain_integer(x)
    because: The input must be int8 or int16 with one positive scale, and have one or two spatial axes.
rewrite: |
  let last = Transpose(x, perm=channels_last(x.rank))
  let pooled = tfl.MaxPool2D(x.rank == 3 ? Reshape(last, shape=[0, 0, 1, x.shape[1]]) : last, kernel=window.kernel,
                             strides=window.strides, pads=window.pads + window.overhang)
  Dequantize(Transpose(x.rank == 3 ? Reshape(pooled, shape=[0, 0, x.shape[1]]) : pooled, perm=channels_first(x.rank)))
tests:
  - given: &image {x: "int8[1,3,5,4] q(0.1, 3)"}
    graph: MaxPool(Dequantize(x), kernel_shape=[3, 2], strides=[2, 1], pads=[1, 0, 1, 1])
    becomes: Dequantize(Transpose(tfl.MaxPool2D(Transpose(x))))
  - given: *image
    graph: MaxPool(Dequantize(x), kernel_shape=[2, 3], strides=[2, 2], ceil_mode=true)
    becomes: Dequantize(Transpose(tfl.MaxPool2D(Transpose(x), pads=[0, 0, 1, 1])))
  - given: {x: "int16[2,3,7] q(0.1, 3)"}
    graph: MaxPool(Dequantize(x), kernel_shape=[2], strides=[2], ceil_mode=true)
    becomes: Dequantize(Transpose(Reshape(tfl.MaxPool2D(_, kernel=[2, 1]))))
  - given: *image
    graph: GlobalMaxPool(Dequantize(x))
    becomes: Dequantize(Transpose(tfl.MaxPool2D(_, kernel=[5, 4])))
  - given: {x: "int8[1,1,1,2] q(-2, 0) = [1, 3]"}
    graph: MaxPool(Dequantize(x), kernel_shape=[1, 2])
    refused: one positive scale
---
rule: integer-extreme
doc: Whatever the window, the largest or the least integer stands for the largest or the least value.
phase: simplify
targets: [device]
priority: -1
match: y = (MaxPool | GlobalMaxPool | ReduceMax | ReduceMin)(shared Dequantize(x), **attrs)
where:
  - require: is_plain_integer(x) and is_known_true(x.size > 0)
    because: The input must be int8 or int16 with one positive scale, and not empty.
  - require: y.op != "MaxPool" or windows_reach_input(node)
    because: No window may hold only padding.
rewrite: |
  Dequantize(y.op == "ReduceMax" ? tfl.ReduceMax(x, axes=node.axes, keepdims=node.keepdims, quant=x.quant)
    : y.op == "ReduceMin" ? tfl.ReduceMin(x, axes=node.axes, keepdims=node.keepdims, quant=x.quant)
    : Relabel(apply(node, Relabel(x), **attrs), quant=x.quant))
tests:
  - given: &image {x: "int8[1,2,5,4] q(0.1, 3)"}
    graph: MaxPool(Dequantize(x), kernel_shape=[2, 2], dilations=[2, 1], pads=[1, 0, 1, 1])
    becomes: Dequantize(Relabel(MaxPool(Relabel(x))))
  - given: *image
    graph: ReduceMax(Dequantize(x), axes=[1])
    becomes: Dequantize(tfl.ReduceMax(x, axes=[1], keepdims=true))
  - given: {x: "int8[1,1,2] q(-2, 0) = [1, 3]"}
    graph: ReduceMin(Dequantize(x))
    refused: one positive scale
  - given: *image
    graph: MaxPool(Dequantize(x), kernel_shape=[1, 1], pads=[1, 0, 0, 0])
    refused: only padding
---
rule: integer-average-pool
doc: The average of the integers stands for the average.
phase: simplify
targets: [device]
match: |
  means = (AveragePool | GlobalAveragePool)(shared Dequantize(x), kernel_shape=_, strides=_, pads=_, ceil_mode=_,
                                            count_include_pad=counts_pads)
  y = Quantize(means, clamp=clamp, to=_)
let:
  window: window_of_pool(means.node)
  # Padding that counts towards an average becomes part of the input.
  zeros: "(counts_pads else false) ? window.pads : [0, 0, 0, 0]"
  border: window.pads - zeros + window.overhang
  cells: product(window.kernel)
  # With another scale, a convolution or a mean is faster, if it can do the work.
  is_irregular: means.op == "AveragePool" and (max(border) > 0 or (are_powers_of_two([x, y]) and not is_power_of_two(cells)))
where:
  - require: x.rank in [3, 4] and are_plain_integers([x, y])
    because: The input must have one or two spatial axes, one scale and the result's type.
  - require: x.quant == y.quant or (is_irregular and cells <= 1024 and x.scale < 16 * y.scale and y.scale < 16 * x.scale)
    because: The quantisation must stay as it is, or change at most 16 times in a small pool that no convolution can do.
  - require: x.dtype == int8 or cells < 1 << 15
    because: A window of int16 must have fewer than 32768 cells.
  - require: min(zeros) >= 0 and (not (means.node.ceil_mode else false) or all(zeros[2:] < window.kernel))
    because: Padding that counts must not be negative, and with `ceil_mode` it must be shorter than a window.
rewrite: |
  let last = Transpose(x, perm=channels_last(x.rank))
  let image = x.rank == 3 ? Reshape(last, shape=[0, 0, 1, x.shape[1]]) : last
  # An odd number of cells has no ties.
  let rounding = cells % 2 == 1 and max(border) == 0 ? "away" : "even"
  let padded = max(zeros) == 0 ? image : Pad(image, pads=[0, zeros[:2]..., 0, 0, zeros[2:]..., 0])
  let pooled = x.quant == y.quant
    ? tfl.AveragePool2D(padded, kernel=window.kernel, strides=window.strides, pads=border, clamp=clamp, rounding=rounding)
    : AverageLayer(padded, kernel=window.kernel, strides=window.strides, pads=border, clamp=clamp, quant=y.quant)
  Transpose(x.rank == 3 ? Reshape(pooled, shape=[0, 0, x.shape[1]]) : pooled, perm=channels_first(x.rank))
tolerance: 1
tests:
  - given: &image {x: "int8[1,3,5,4] q(0.1, 3)"}
    graph: Quantize(AveragePool(Dequantize(x), kernel_shape=[3, 2], pads=[1, 0, 1, 1]), quant=x.quant)
    becomes: Transpose(tfl.AveragePool2D(Transpose(x)))
  - given: *image
    graph: Quantize(GlobalAveragePool(Dequantize(x)), quant=x.quant)
    becomes: Transpose(tfl.AveragePool2D(Transpose(x), kernel=[5, 4]))
  - given: {x: "int16[1,3,6] q(0.1, 300)"}
    graph: |
      let means = AveragePool(Dequantize(x), kernel_shape=[3], strides=[2], pads=[1, 1], ceil_mode=true, count_include_pad=true)
      Quantize(means, to=int16, quant=x.quant)
    becomes: Transpose(Reshape(tfl.AveragePool2D(Pad(_), pads=[0, 0, 1, 0])))
  - given: *image
    graph: Quantize(GlobalAveragePool(Dequantize(x)), quant=q(0.01, 0))
    refused: must stay as it is
  - given: *image
    graph: Quantize(AveragePool(Dequantize(x), kernel_shape=[3, 2], pads=[1, 0, 1, 1]), quant=q(0.07, -9))
    becomes: Transpose(AverageLayer(Transpose(x)))
  - given: {x: "int8[1,1,2,2,2] q(0.1, 3)"}
    graph: Quantize(GlobalAveragePool(Dequantize(x)), quant=x.quant)
    refused: one or two spatial axes
  - given: {x: "int16[1,1,32768] q(0.1, 3)"}
    graph: Quantize(GlobalAveragePool(Dequantize(x)), to=int16, quant=x.quant)
    refused: fewer than 32768
  - given: {x: "int8[1,1,2] q(0.1, 3)"}
    graph: Quantize(AveragePool(Dequantize(x), kernel_shape=[2], pads=[0, 3], ceil_mode=true, count_include_pad=true), quant=x.quant)
    refused: shorter than a window
---
rule: integer-average-as-conv
doc: An average with another scale is a convolution of each channel with equal weights.
phase: simplify
targets: [device]
priority: -1
match: |
  means = AveragePool(shared Dequantize(x), kernel_shape=kernel, strides=strides, dilations=dilations, pads=pads,
                      ceil_mode=_, count_include_pad=counts_pads)
  y = Quantize(means, clamp=clamp, to=_)
let:
  cells: product(kernel)
  rounding: rounding_for_mean(x, y, cells)
where:
  - require: are_plain_integers([x, y]) and x.scale < 100 * y.scale and cells < 1 << 15
    because: The input must be of the result's type with one scale, not a hundred times the result's, and a window have under 32768 cells.
  - require: (counts_pads or max(pads) == 0) and y.shape[2:] == window_counts(x.shape[2:], kernel, strides, dilations, pads)
    because: Each window must count the same number of cells.
  # An accelerator cannot see from the weights' scale that such a layer must be exact.
  - require: rounding == "once" or is_power_of_two(cells) or not are_powers_of_two([x, y])
    because: If there are ties and the scales are powers of two, the number of cells must be one too.
rewrite: |
  let weights = with_quant(ones([x.shape[1], 1, kernel...]), q(1.0 / cells, 0))
  ConvLayer(x, weights, group=x.shape[1], strides=strides, dilations=dilations, pads=pads, clamp=clamp, rounding=rounding)
tolerance: 1
tests:
  - given: &image {x: "int8[1,3,5,4] q(0.125, 3)"}
    graph: Quantize(AveragePool(Dequantize(x), kernel_shape=[3, 2], pads=[1, 0, 1, 1], count_include_pad=true), quant=q(0.0713, -9))
    becomes: ConvLayer(x, const _, group=3, rounding="once")
  - given: *image
    graph: Quantize(AveragePool(Dequantize(x), kernel_shape=[2, 2]), quant=q(1e-12, 0))
    refused: a hundred times
  - given: *image
    graph: Quantize(AveragePool(Dequantize(x), kernel_shape=[2, 2], pads=[1, 0, 0, 0]), quant=q(0.1, 0))
    refused: the same number of cells
  - given: *image
    graph: Quantize(AveragePool(Dequantize(x), kernel_shape=[3, 2]), quant=q(0.25, 0))
    refused: must be one too
---
rule: integer-mean
doc: The mean of the integers, with another scale, stands for the mean.
phase: simplify
targets: [device]
priority: -1
match: |
  means = (GlobalAveragePool | ReduceMean)(shared Dequantize(x), axes=stated_axes, keepdims=keeps)
  y = Quantize(means, to=_)
let:
  axes: stated_axes else range(2, x.rank)
  count: product(x.shape[axes])
where:
  - require: are_plain_integers([x, y]) and x.scale < 100 * y.scale and count > 0 and count < 1 << (17 - x.dtype.bytes)
    because: |
      The input must be of the result's type with one scale, not a hundred times the result's. It must have 1 to 65535
      values to average, or half as many of int16.
rewrite: tfl.Mean(x, axes=axes, keepdims=keeps else true, rounding=rounding_for_mean(x, y, count))
tolerance: 1
tests:
  - given: &image {x: "int8[1,3,5,4] q(0.1, 3)"}
    graph: Quantize(GlobalAveragePool(Dequantize(x)), quant=q(0.03, -5))
    becomes: tfl.Mean(x, axes=[2, 3], keepdims=true)
  - given: {x: "int16[2,3,7] q(0.001, -9000)"}
    graph: Quantize(ReduceMean(Dequantize(x), axes=[2]), to=int16, quant=q(0.00073, -20000))
    becomes: tfl.Mean(x, axes=[2], rounding="once")
  - given: *image
    graph: Quantize(ReduceMean(Dequantize(x), axes=[1], keepdims=false), quant=q(1e-5, 0))
    refused: a hundred times
---
functions: |
  # `overhang` is the padding that `ceil_mode` adds.
  record PoolWindow(kernel: ints, strides: ints, pads: ints, overhang: ints)

  # One spatial axis becomes a column.
  fn window_of_pool(pool: node) {
    let x = pool.inputs[0]
    let axes = x.rank - 2
    let kernel = pool.kernel_shape else x.shape[2:]
    let strides = pool.strides else repeat(1, axes)
    let pads = pool.pads else repeat(0, 2 * axes)
    let beyond = not (pool.ceil_mode else false) ? repeat(0, axes)
      : max(spread_size(pool.outputs[0].shape[2:], kernel, strides, repeat(1, axes)) - padded_size(x.shape[2:], pads), 0)
    axes == 2 ? PoolWindow(kernel, strides, pads, [0, 0, beyond...])
      : PoolWindow([kernel[0], 1], [strides[0], 1], [pads[0], 0, pads[1], 0], [0, 0, beyond[0], 0])
  }

  # Whether each window of a MaxPool has a cell that is not padding.
  fn windows_reach_input(pool: node) {
    let span = window_span(pool.kernel_shape, pool.dilations)
    all(pool.pads < [span..., span...]) and all(pool.dilations <= pool.inputs[0].shape[2:])
  }

  # The odd part of the count makes ties rarer, but none that were not there.
  fn rounding_for_mean(x: tensor, y: tensor, count: int) { rounding_for(float64(x.scale) / y.scale / (count & -count)) }
