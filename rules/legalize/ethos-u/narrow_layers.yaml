# The multipliers take several channels and taps at a time, so a layer with few of either leaves most of them idle.
# These rules give such a layer another shape with the same sums, where that is estimated to be faster on the chip.
format: 1
rule: npu-fold-columns
doc: Neighbouring pixels lie side by side in memory, so several of them can be read, or written, as the channels of one.
phase: legalize
targets: [ethos-u]
priority: -4
match: |
  y = npu.Conv(x, const w, const bias, const multipliers, const shifts, size=size, strides=strides, dilations=dilations,
               pads=pads, upscale="none", extent=extent, **attrs)
let:
  chip: NpuMultipliers(multiplier_shape...)
  best: 'npu_best_fold(node, chip, window_strides, "speed" in goals ? 2 : 12)'
  # How many pixels of the input and of the output become one.
  inputs: best[0]
  outputs: best[1]
where:
  - require: extent == x.shape[1:3] and inputs * outputs > 1
    because: It must read its whole input, and be faster with some pixels side by side, whose number divides the width.
rewrite: |
  let units, _, taps, depth = w.shape
  let pad = ceil_div(pads[1], inputs)
  let filters = tensor<w.dtype>(m < outputs * units, row < w.shape[1], k < npu_folded_taps(node, inputs, outputs),
                                c < inputs * depth) {
    let column = (k - pad) * inputs + c / depth + pads[1] - m / units * strides[1]
    let tap = column / dilations[1]
    column >= 0 and tap < taps and column % dilations[1] == 0
      ? w[m % units, row, clamp(tap, 0, taps - 1), c % depth]
      : saturate<w.dtype>(node.w_zero_point)
  }
  let records = [concat([record for _ < outputs], 0) for record in [bias, multipliers, shifts]]
  let folded = npu.Conv(Reshape(x, shape=[x.shape[:2]..., x.shape[2] / inputs, inputs * depth]), filters, records...,
                        size=[size[0], size[1] / outputs], strides=[strides[0], strides[1] * outputs / inputs],
                        dilations=[dilations[0], 1], pads=[pads[0], pad], quant=y.quant, **attrs)
  Reshape(folded, shape=y.shape)
tests:
  - given: {x: "int8[1,24,24,3]", w: "const int8[8,3,3,3]"}
    graph: npu.Conv(x, w, npu_uniform_records(8, 1, 9)..., size=[12, 12], strides=[2, 2], x_zero_point=-9)
    becomes: Reshape(npu.Conv(Reshape(x, shape=[1, 24, 12, 6]), _, _, _, _, strides=[2, 1], size=[12, 12]))
  - given: {x: "uint8[1,20,24,1]", w: "const uint8[2,2,4,1]", bias: "const int64[2] = [-700, 900]"}
    graph: |
      npu.Conv(x, w, bias, npu_uniform_records(2, 1, 8)[1:]..., size=[20, 24], pads=[1, 3], dilations=[1, 2],
               x_zero_point=120, w_zero_point=131, y_zero_point=128)
    becomes: Reshape(npu.Conv(Reshape(x), _, _, _, _, dilations=[1, 1]))
  - given: {x: "int8[1,6,6,32]", w: "const int8[8,1,1,32]"}
    graph: npu.Conv(x, w, npu_uniform_records(8, 1, 9)..., size=[6, 6])
    refused: be faster
---
rule: npu-gather-taps
doc: Weights of 0 and 1 copy the pixels under a part of the kernel into the channels of one, which leaves fewer taps.
phase: legalize
targets: [ethos-u]
priority: -3
match: |
  y = npu.Conv(x, const w, records..., size=size, strides=strides, dilations=[1, 1], pads=pads, upscale="none",
               extent=extent, **attrs)
params: {rows: [1, 2, 3]}
let:
  chip: NpuMultipliers(multiplier_shape...)
  # Each patch has `rows` rows of the kernel.
  patch: "[rows, w.shape[2:]...]"
  height: min(ceil_div(x.shape[1] + pads[0] % rows, rows), (size[0] - 1) * strides[0] / rows + ceil_div(w.shape[1], rows))
  shapes: "[[product(patch), patch...], [w.shape[0], ceil_div(w.shape[1], rows), 1, product(patch)]]"
  cycles: npu_conv_cycles(x, [height, size[1]], shapes[0], chip) + npu_conv_cycles(x, size, shapes[1], chip)
where:
  - require: extent == x.shape[1:3] and strides[0] % rows == 0 and 4 * height * product(patch) <= size[0] * w.shape[0]
    because: It must read its whole input, and the patches must take at most a quarter of the result's memory.
  - require: 5 * (cycles + 500) < 4 * npu_conv_cycles(x, size, w.shape, chip)
    because: The two layers must be faster than the one.
cost: cycles
rewrite: |
  let zero = node.x_zero_point
  let picks = tensor<int8>(m < product(patch), k... < patch) { int(m == offset_of(k, patch)) }
  let patches = npu.Conv(x, picks, npu_uniform_records(product(patch), 1, 0)..., size=[height, size[1]],
                         strides=[rows, strides[1]], pads=[pads[0] % rows, pads[1]], x_zero_point=zero, y_zero_point=zero)
  let filters = tensor<w.dtype>(m < w.shape[0], row < shapes[1][1] * rows, k... < w.shape[2:]) {
    w[m, row, k...] else saturate<w.dtype>(node.w_zero_point)
  }
  npu.Conv(patches, reshape(filters, shapes[1]), records..., size=size, strides=[strides[0] / rows, 1],
           pads=[pads[0] / rows, 0], **attrs)
tests:
  - given: {x: "int8[1,13,7,1]", w: "const int8[48,9,4,1]"}
    graph: npu.Conv(x, w, npu_uniform_records(48, 1, 10)..., size=[7, 4], strides=[2, 2], pads=[3, 1], x_zero_point=83)
    becomes: npu.Conv(npu.Conv(x, _, _, _, _, strides=[2, 2], pads=[1, 1]), _, _, _, _, pads=[1, 0])
  - given: {x: "int8[1,4,4,1]", w: "const int8[48,2,2,1]"}
    graph: npu.Conv(x, w, npu_uniform_records(48, 1, 10)..., size=[3, 3])
    refused: must be faster
  - given: {x: "int8[1,6,6,3]", w: "const int8[8,3,3,3]"}
    graph: npu.Conv(x, w, npu_uniform_records(8, 1, 9)..., size=[4, 4])
    refused: a quarter of the result's memory
---
rule: npu-wrap-dilated-line
doc: When a line of pixels is wrapped into rows as long as the dilation, each window's taps lie in one column.
phase: legalize
targets: [ethos-u]
priority: 3
match: |
  y = (npu.Conv | npu.Depthwise)(x, const w, records..., size=size, strides=[1, 1], dilations=dilations, pads=pads,
                                 upscale="none", extent=extent, **attrs)
let:
  axis: int(x.shape[1] == 1)
  width: dilations[axis]
where:
  - require: extent == x.shape[1:3] and all([pair[1 - axis] == 1 for pair in [extent, size, w.shape[1:3], pads + 1]])
    because: The padded input, the kernel and the result must each be one row, or each one column.
  - require: width > 2 and width not in window_dilations and max([extent[axis], size[axis], pads[axis]] % width) == 0
    because: The dilation must be above 2, and divide the padding and the lengths.
rewrite: |
  let wrapped = apply(y.node, Reshape(x, shape=[x.shape[0], extent[axis] / width, width, x.shape[3]]),
                      reshape(plain(w), [w.shape[0], w.shape[1 + axis], 1, w.shape[3]]), records...,
                      size=[size[axis] / width, width], pads=[pads[axis] / width, 0], quant=y.quant, **attrs)
  Reshape(wrapped, shape=y.shape)
tests:
  - given: &line {x: "int8[1,1,20,3]", w: "const int8[2,1,3,3]"}
    graph: npu.Conv(x, w, npu_uniform_records(2, 1, 8)..., size=[1, 20], dilations=[1, 4], pads=[0, 4], x_zero_point=5)
    becomes: Reshape(npu.Conv(Reshape(x, shape=[1, 5, 4, 3]), _, _, _, _, dilations=[1, 1], pads=[1, 0]))
  - given: {x: "int8[1,12,1,3]", w: "const int8[1,2,1,3]"}
    graph: npu.Depthwise(x, w, npu_uniform_records(3, 1, 8)..., size=[9, 1], dilations=[3, 3])
    becomes: Reshape(npu.Depthwise(Reshape(x, shape=[1, 4, 3, 3]), _, _, _, _))
  - given: *line
    graph: npu.Conv(x, w, npu_uniform_records(2, 1, 8)..., size=[1, 14], dilations=[1, 3])
    refused: divide the padding and the lengths
  - given: {x: "int8[1,2,12,3]", w: "const int8[2,1,3,3]"}
    graph: npu.Conv(x, w, npu_uniform_records(2, 1, 8)..., size=[2, 4], dilations=[1, 4])
    refused: each be one row
---
rule: npu-depthwise-as-sparse
doc: A depthwise layer is a convolution whose other weights are 0. In the sparse mode, that is faster for up to 16 channels.
phase: legalize
targets: [ethos-u85]
priority: -3
match: y = npu.Depthwise(x, const w, records..., size=size, **attrs)
let:
  chip: NpuMultipliers(multiplier_shape...)
  depth: x.shape[3]
  taps: w.size / depth
  # For each pixel. Either way a tap takes as long as 8 multiplications.
  saved: 8 * (npu_round_up(taps, 4) * 16 - npu_round_up(depth, chip.outputs) * max(taps, 8))
where:
  - require: x.dtype.bits == 8 and depth <= 16 and is_within(values(w) - node.w_zero_point, -127, 127)
    because: The input must have 8 bits and at most 16 channels, and each weight must be within 127 of its zero point.
  - require: product(size) * saved / chip.count > 100 + w.size
    because: It must save more cycles than its zeros cost.
rewrite: |
  let filters = tensor<w.dtype>(m < depth, k... < w.shape[1:3], c < depth) {
    c == m ? w[0, k..., c] : saturate<w.dtype>(node.w_zero_point)
  }
  npu.Conv(x, filters, records..., size=size, **attrs)
tests:
  - given: &narrow {x: "int8[1,12,12,5]", w: "const int8[1,3,3,5] in [-127, 127]"}
    graph: npu.Depthwise(x, w, npu_uniform_records(5, 1, 8)..., size=[12, 12], pads=[1, 1], x_zero_point=-3)
    becomes: npu.Conv(x, _, _, _, _)
  - given: *narrow
    graph: npu.Depthwise(x, w, npu_uniform_records(5, 1, 8)..., size=[2, 2])
    refused: save more cycles
  - given: {x: "int8[1,4,4,17]", w: "const int8[1,3,3,17] in [-127, 127]"}
    graph: npu.Depthwise(x, w, npu_uniform_records(17, 1, 8)..., size=[2, 2])
    refused: at most 16 channels
---
functions: |
  record NpuMultipliers(count: int, outputs: int, inputs: int, taps: int, sparse_gain: int)

  fn npu_round_up(n: int, unit: int) { ceil_div(n, unit) * unit }

  # About how long a convolution of `x` takes, for weights of this shape. It can take a few taps at a time, or
  # four times the channels of one tap. Storing an element takes as long as 64 multiplications.
  fn npu_conv_cycles(x: tensor, size: ints, weights: ints, chip: NpuMultipliers) {
    let units, rows, columns, depth = weights
    let bytes = x.dtype.bytes
    let taps = npu_round_up(rows * columns, ceil_div(chip.taps, bytes))
    # Two channels are sparse, whatever their weights.
    let products = min(max(taps / (depth <= 2 ? chip.sparse_gain : 1), 2) * npu_round_up(depth, chip.inputs),
                       rows * columns * npu_round_up(depth, 4 * chip.inputs))
    let pixel = max(bytes * products * npu_round_up(units, chip.outputs), 64 * npu_round_up(units, min(chip.outputs, 8)))
    size[0] * npu_round_up(size[1], 2) * pixel / chip.count
  }

  # Whether it has no gaps in memory. A part of a larger image can have them, and would be copied for a new shape.
  fn npu_is_dense(t: tensor) {
    let source = t.op == "Reshape" ? t.node.inputs[0] : t
    # A copy may yet be fused with what makes its input.
    let aliases = [t, source, [user.outputs[0] for user in t.users if user.op == "Reshape" or user.kernel == [1, 1]]...]
    let joins = [user for alias in aliases, user in alias.users if user.op == "npu.Assemble"]
    let wholes = [(source.op == "npu.Slice" ? [source.node] : [])..., joins...]
    all([max(whole.steps) == 1 and whole.inputs[0].shape[2:] == whole.outputs[0].shape[2:] for whole in wholes])
  }

  # The width of the kernel, once so many pixels of the input and of the output are each seen as one.
  fn npu_folded_taps(node: node, inputs: int, outputs: int) {
    let reach = (outputs - 1) * node.strides[1] + npu_span(node)[1] - node.pads[1]
    ceil_div(node.pads[1], inputs) + ceil_div(reach, inputs)
  }

  # In cycles, of which a byte of flash is worth `byte_price`. Each pixel of the output has weights and records of its own.
  fn npu_fold_price(node: node, inputs: int, outputs: int, chip: NpuMultipliers, byte_price: int) {
    let x, w = node.inputs[:2]
    let shape = [outputs * w.shape[0], w.shape[1], npu_folded_taps(node, inputs, outputs), inputs * w.shape[3]]
    # Wider pixels leave none of the input unread, and a byte takes about as long as 16 multiplications.
    max(npu_conv_cycles(x, node.size / [1, outputs], shape, chip), 16 * x.size * x.dtype.bytes / chip.count)
      + byte_price * ((outputs - 1) * (w.size + 10 * w.shape[0]) + (product(shape) - outputs * w.size) / 8)
  }

  # [inputs, outputs], which are [1, 1] unless others save a tenth.
  fn npu_best_fold(node: node, chip: NpuMultipliers, strides: ints, byte_price: int) {
    let x, w = node.inputs[:2]
    let y = node.outputs[0]
    let counts = [[n for n in [1, 2, 3, 4, 8, 16] if n == 1 or (t.shape[2] % n == 0 and n * t.shape[3] <= 64 and npu_is_dense(t))]
                  for t in [x, y]]
    let folds = [[inputs, outputs] for inputs in counts[0], outputs in counts[1]
                 if outputs * node.strides[1] in inputs * strides and npu_folded_taps(node, inputs, outputs) <= 64]
    let prices = [npu_fold_price(node, pair..., chip, byte_price) for pair in folds]
    let before = npu_conv_cycles(x, node.size, w.shape, chip)
    len(folds) > 0 and min(prices) + 100 < before * 9 / 10 ? folds[index_of(prices, min(prices))] : [1, 1]
  }
