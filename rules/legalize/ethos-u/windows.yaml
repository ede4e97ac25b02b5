# Bring a convolution or a pooling within the hardware's limits on batches, strides and dilations.
format: 1
rule: npu-split-batch
doc: The NPU has no batch, so each image is an operation of its own.
phase: legalize
targets: [ethos-u]
priority: 4
match: y = @npu_window(x, others..., **attrs)
where:
  - require: x.shape[0] > 1 and x.shape[0] <= 64
    because: There must be 2 to 64 images.
rewrite: |
  let images = Split(x, axis=0, split=repeat(1, x.shape[0]))
  Concat([apply(y.node, image, others..., quant=y.quant, **attrs) for image in images]..., axis=0)
tests:
  - given: {x: "int8[2,3,4,2]"}
    graph: npu.Pool(x, mode="max", kernel=[2, 2], size=[2, 3])
    becomes: Reshape(npu.Assemble(_, _))
  - given: {x: "int8[65,1,1,1]"}
    graph: npu.Pool(x, shift=1)
    refused: 2 to 64 images
---
rule: npu-gather-patches
doc: Windows that tile the input can each be laid out as one pixel, for a 1x1 convolution.
phase: legalize
targets: [ethos-u]
priority: 3
match: y = npu.Conv(x, const w, records..., size=size, strides=strides, dilations=[1, 1], upscale="none", **attrs)
where:
  - require: max(size) > 1 and any([stride not in window_strides for stride in strides])
    because: There must be several windows, and a stride that is not one of {window_strides}.
  - require: strides == w.shape[1:3] and not npu_is_padded(node) and node.extent == x.shape[1:3]
    because: The windows must tile the input, with no padding.
rewrite: |
  let tiled = Slice(x, starts=[0, 0], ends=size * strides, axes=[1, 2])
  let rows = Reshape(tiled, shape=[x.shape[0] * size[0], strides[0], size[1], strides[1] * x.shape[3]])
  let patches = Reshape(Transpose(rows, perm=[0, 2, 1, 3]), shape=[x.shape[0], size..., -1])
  npu.Conv(patches, reshape(plain(w), [w.shape[0], 1, 1, patches.shape[3]]), records..., size=size, **attrs)
tests:
  - given: &image {x: "int8[1,9,8,2]", w: "const int8[3,4,4,2]"}
    graph: npu.Conv(x, w, npu_uniform_records(3, 1, 9)..., size=[2, 2], strides=[4, 4])
    becomes: npu.Conv(npu.Transpose(_), _, _, _, _, strides=[1, 1])
  - given: *image
    graph: npu.Conv(x, w, npu_uniform_records(3, 1, 9)..., size=[1, 1], strides=[4, 4])
    refused: several windows
  - given: *image
    graph: npu.Conv(x, w, npu_uniform_records(3, 1, 9)..., size=[2, 2], strides=[5, 4])
    refused: must tile the input
---
rule: npu-stride-into-channels
doc: The pixels that one stride along the width passes lie side by side in memory, so they can be read as the channels of one.
phase: legalize
targets: [ethos-u]
priority: 3
match: |
  y = npu.Conv(x, const w, records..., size=size, strides=strides, dilations=dilations, pads=pads, upscale="none", extent=extent,
               **attrs)
let:
  stride: strides[1]
  taps: ceil_div(w.shape[2], stride)
  depth: x.shape[3]
  columns: size[1] - 1 + taps
where:
  - require: stride not in window_strides and dilations[1] == 1 and npu_pads_fit(node) and columns * stride * depth <= 65535
    because: The width must have a long stride and no dilation, and a row at most 65535 elements.
  - require: strides != w.shape[1:3] or npu_is_padded(node)
    because: Windows that tile the input are better taken as patches.
  - require: taps * stride < w.shape[2] * npu_stride_steps(node, window_strides)[1]
    because: Filling the kernel up to whole strides must waste less than a shorter stride does.
rewrite: |
  require npu_output_stage_fits(node), "The zero points must be within their dtypes."
  let kept = min(extent[1], columns * stride - pads[1])
  let rows = Slice(Reshape(x, shape=[x.shape[:2]..., 1, -1]), starts=[0], ends=[kept * depth], axes=[3])
  let padded = Pad(rows, with_quant(tensor<x.dtype>([node.x_zero_point]), x.quant),
                   pads=[0, 0, 0, pads[1] * depth, 0, 0, 0, (columns * stride - pads[1] - kept) * depth])
  let filters = tensor<w.dtype>(m < w.shape[0], row < w.shape[1], k < taps, c < stride * depth) {
    w[m, row, k * stride + c / depth, c % depth] else saturate<w.dtype>(node.w_zero_point)
  }
  npu.Conv(Reshape(padded, shape=[x.shape[:2]..., columns, stride * depth]), filters, records..., size=size, strides=[strides[0], 1],
           dilations=dilations, pads=[pads[0], 0], extent=[extent[0], columns], **attrs)
tests:
  - given: &image {x: "int8[1,3,13,2]", w: "const int8[3,2,7,2]"}
    graph: npu.Conv(x, w, npu_uniform_records(3, 1, 9)..., size=[2, 3], strides=[1, 5], pads=[0, 2], x_zero_point=9)
    becomes: npu.Conv(Reshape(npu.Assemble(const _, _, const _)), _, _, _, _, strides=[1, 1])
  - given: *image
    graph: npu.Conv(x, w, npu_uniform_records(3, 1, 9)..., size=[2, 2], strides=[1, 5], dilations=[1, 2], pads=[0, 2])
    refused: no dilation
  - given: *image
    graph: npu.Conv(x, w, npu_uniform_records(3, 1, 9)..., size=[2, 1], strides=[1, 5])
    refused: must waste less
  - given: {x: "int8[1,2,14,2]", w: "const int8[3,2,7,2]"}
    graph: npu.Conv(x, w, npu_uniform_records(3, 1, 9)..., size=[1, 2], strides=[2, 7])
    refused: as patches
---
rule: npu-window-by-window
doc: A single window has no stride, so along an axis with a long one, each can be an operation of its own.
phase: legalize
targets: [ethos-u]
priority: 2
match: |
  y = @npu_window(x, others..., size=size, strides=strides, pads=pads, upscale="none", extent=extent, **attrs)
let:
  # How many outputs each operation gives, along each axis.
  part: "[strides[d] in window_strides ? size[d] : 1 for d < 2]"
  counts: size / part
where:
  - require: x.shape[0] == 1 and npu_pads_fit(node) and npu_prefers_windows(node, window_strides)
    because: There must be one image, and a stride so long that a shorter one would waste more than up to 2048 operations do.
rewrite: |
  let corners = [[row, column] for row < counts[0], column < counts[1]]
  let parts = [{
    let from = corner * strides - pads
    let first = max(from, 0)
    let end = min(from + (part - 1) * strides + npu_span(node), extent)
    apply(y.node, npu.Slice(x, starts=[first..., 0], size=[(end - first)..., x.shape[3]]), others..., size=part,
          strides=[part[d] == 1 ? 1 : strides[d] for d < 2], pads=first - from, quant=y.quant, **attrs)
  } for corner in corners]
  npu.Assemble(parts..., size=y.shape[1:], starts=[d < 2 ? corner[d] : 0 for corner in corners, d < 3])
tests:
  - given: &image {x: "int8[1,12,9,2]"}
    graph: npu.Pool(x, mode="max", kernel=[3, 2], size=[2, 4], strides=[7, 2], pads=[1, 0])
    becomes: npu.Assemble(npu.Pool(npu.Slice(x, size=[2, 8, 2]), strides=[1, 2]), npu.Pool(npu.Slice(x, starts=[6, 0, 0])))
  - given: *image
    graph: npu.Pool(x, size=[3, 1], strides=[4, 3])
    refused: a stride so long
---
rule: npu-shorten-strides
doc: A long stride is a shorter one, of whose results only some are kept.
phase: legalize
targets: [ethos-u]
match: y = @npu_window(x, others..., size=size, strides=strides, **attrs)
let:
  steps: npu_stride_steps(node, window_strides)
  short: "[size[d] == 1 ? 1 : strides[d] / steps[d] for d < 2]"
where:
  - require: any([stride not in window_strides for stride in strides]) and short != strides
    because: A stride must be other than {window_strides}, and more than 1.
  - require: product(steps) <= 25
    because: At least one result in 25 must be kept.
rewrite: |
  let dense = apply(y.node, x, others..., size=(size - 1) * steps + 1, strides=short, quant=y.quant, **attrs)
  steps == [1, 1] ? dense : npu.Slice(dense, starts=[0, 0, 0], size=y.shape[1:], steps=[steps..., 1])
tests:
  - given: &image {x: "int8[1,12,9,2]"}
    graph: npu.Pool(x, mode="max", kernel=[2, 2], size=[3, 2], strides=[4, 5], pads=[1, 0])
    becomes: npu.Slice(npu.Pool(x, strides=[2, 1]), steps=[2, 5, 1])
  - given: *image
    graph: npu.Pool(x, mode="mean", kernel=[12, 9], size=[1, 1], strides=[12, 9])
    becomes: npu.Pool(x, strides=[1, 1])
  - given: *image
    graph: npu.Pool(x, size=[4, 3], strides=[3, 3])
    refused: must be other than
  - given: *image
    graph: npu.Pool(x, size=[2, 2], strides=[7, 7])
    refused: one result in 25
---
rule: npu-spread-kernel
doc: A dilated kernel is a larger one with zeros between its taps.
phase: legalize
targets: [ethos-u]
priority: 1
match: y = (npu.Conv | npu.Depthwise)(x, const w, records..., dilations=dilations, **attrs)
let:
  kept: "[max([1, [d for d in window_dilations if dilation % d == 0]...]) for dilation in dilations]"
  gaps: dilations / kept
where:
  - require: kept != dilations
    because: A dilation must be other than {window_dilations}.
  - require: product(npu_span(node)) <= 4096
    because: The dilated kernel must have at most 4096 taps.
rewrite: |
  let spread = tensor<w.dtype>(m < w.shape[0], k... < window_span(w.shape[1:3], gaps), c < w.shape[3]) {
    all(k % gaps < 1) ? w[m, (k / gaps)..., c] : saturate<w.dtype>(node.w_zero_point)
  }
  apply(y.node, x, spread, records..., dilations=kept, **attrs)
tests:
  - given: &image {x: "int8[1,6,9,2]", w: "const uint8[1,2,3,2]"}
    graph: npu.Depthwise(x, w, npu_uniform_records(2, 1, 9)..., size=[3, 2], dilations=[3, 4], w_zero_point=130)
    becomes: npu.Depthwise(x, _, _, _, _, dilations=[1, 2])
  - given: *image
    graph: npu.Conv(x, w, npu_uniform_records(1, 1, 9)..., size=[3, 2], dilations=[2, 2])
    refused: must be other than
  - given: *image
    graph: npu.Conv(x, w, npu_uniform_records(1, 1, 9)..., size=[1, 1], dilations=[63, 63])
    refused: at most 4096 taps
---
functions: |
  # With the longest of these strides that divides the node's, every how many results are kept along each axis.
  fn npu_stride_steps(node: node, allowed: ints) {
    [node.size[d] == 1 ? 1 : node.strides[d] / max([1, [s for s in allowed if node.strides[d] % s == 0]...]) for d < 2]
  }

  # A layer with weights decodes them again for each window, which takes as long as 16 windows do together.
  fn npu_prefers_windows(node: node, allowed: ints) {
    let steps = npu_stride_steps(node, allowed)
    let count = product([node.size[d] for d < 2 if steps[d] > 1])
    let dense_outputs = product(steps) * product(node.size) / count
    product(steps) > 25 ? count <= 2048 : count > 1 and count <= 256 and dense_outputs >= (node.op == "npu.Pool" ? 4 : 16)
  }
