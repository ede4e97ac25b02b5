# The target's constraints admit only the factors in its `upscale_factors`, a 1x1 input and equal sizes.
format: 1
rule: npu-resize-to-same-size
doc: An image that keeps its size keeps its pixels.
phase: legalize
targets: [ethos-u]
priority: 2
match: (tfl.ResizeBilinear | tfl.ResizeNearest)(x, size=size, **_)
where:
  - require: size == x.shape[1:3]
    because: The size must stay as it is.
rewrite: x
tests:
  - given: {x: "int8[1,3,4,2] q(0.5, 3)"}
    graph: tfl.ResizeBilinear(x, size=[3, 4], half_pixel_centers=true)
    becomes: x
  - given: {x: "int8[1,3,4,2] q(0.5, 3)"}
    graph: tfl.ResizeBilinear(x, size=[6, 8])
    refused: must stay as it is
---
rule: npu-resize-one-pixel
doc: One pixel fills any size, by being doubled until it does.
phase: legalize
targets: [ethos-u]
priority: 1
match: (tfl.ResizeBilinear | tfl.ResizeNearest)(x, size=size, **_)
let:
  half: (size + 1) / 2
where:
  - require: x.shape[1:3] == [1, 1] and size != [1, 1]
    because: The input must be 1x1, and the output larger.
rewrite: |
  let smaller = half == [1, 1] ? x : tfl.ResizeNearest(x, size=half)
  Slice(npu.Double(smaller), starts=[0, 0], ends=size, axes=[1, 2])
tests:
  - given: {x: "int8[1,1,1,4] q(0.5, 3)"}
    graph: tfl.ResizeBilinear(x, size=[3, 6])
    becomes: npu.Slice(npu.Pool(_, upscale="nearest"))
  - given: {x: "int8[1,1,2,4] q(0.5, 3)"}
    graph: tfl.ResizeBilinear(x, size=[2, 4])
    refused: must be 1x1
---
rule: npu-resize-nearest
doc: The NPU repeats each pixel as it reads. With aligned corners, the first and last are repeated half as often.
phase: legalize
targets: [ethos-u]
match: tfl.ResizeNearest(x, size=size, align_corners=is_aligned, half_pixel_centers=_)
let:
  factor: int(npu_upscale_factors(node)[0])
  grows: npu_growing_axes(node)
  skipped: "(is_aligned ? factor / 2 : 0) * grows"
where:
  - require: is_upscaled(node, upscale_factors)
    because: The upscale factor must be one of {upscale_factors}.
rewrite: Slice(npu.Double(x, times=bit_length(factor) - 1, grows=grows), starts=skipped, ends=size + skipped, axes=[1, 2])
tests:
  - given: &image {x: "int8[1,3,2,2] q(0.5, 3)"}
    graph: tfl.ResizeNearest(x, size=[12, 8], half_pixel_centers=true)
    becomes: npu.Pool(npu.Pool(x, upscale="nearest"), upscale="nearest")
  - given: *image
    graph: tfl.ResizeNearest(x, size=[9, 5], align_corners=true)
    becomes: npu.Slice(_, starts=[2, 2, 0])
  - given: {x: "int8[1,1,1,2] q(0.5, 3)"}
    graph: tfl.ResizeNearest(x, size=[3, 3])
    refused: must be one of [2, 4, 8]
---
rule: npu-resize-bilinear
doc: Repeating each pixel f times and averaging windows of f x f is a bilinear upscale by f.
phase: legalize
targets: [ethos-u]
match: tfl.ResizeBilinear(x, size=size, align_corners=is_aligned)
let:
  factor: int(npu_upscale_factors(node)[0])
where:
  - require: is_upscaled(node, upscale_factors)
    because: The upscale factor must be one of {upscale_factors}.
rewrite: |
  # The last doubling is the pooling's own. Without aligned corners, its last windows reach into padding,
  # which the NPU allows only for small ones.
  let image = is_aligned or factor <= 8 ? x : npu.Frame(x, before=false)
  let grows = npu_growing_axes(node)
  npu.Pool(npu.Double(image, times=bit_length(factor) - 2, grows=grows), mode="mean", kernel=1 + (factor - 1) * grows, size=size,
           upscale="nearest")
tests:
  - given: &image {x: "int8[1,3,5,4] q(0.5, -3)"}
    graph: tfl.ResizeBilinear(x, size=[6, 10])
    becomes: npu.Pool(x, mode="mean", kernel=[2, 2], size=[6, 10], upscale="nearest")
  - given: *image
    graph: tfl.ResizeBilinear(x, size=[5, 9], align_corners=true)
    becomes: npu.Pool(x, mode="mean", kernel=[2, 2], size=[5, 9], upscale="nearest")
  - given: {x: "int16[1,2,2,1] q(0.5, 0)"}
    graph: tfl.ResizeBilinear(x, size=[16, 16])
    becomes: npu.Pool(npu.Pool(npu.Pool(x)), kernel=[8, 8])
  - given: *image
    graph: tfl.ResizeBilinear(x, size=[9, 15])
    refused: The upscale factor must be one of [2, 4, 8]
  - given: {x: "int8[1,1,1,2] q(0.5, 3)"}
    graph: tfl.ResizeBilinear(x, size=[3, 3])
    refused: must be one of [2, 4, 8]
---
rule: npu-resize-half-pixel
doc: With half-pixel centres, each place within a pixel blends its 2x2 neighbours with weights of its own.
phase: legalize
targets: [ethos-u]
match: y = tfl.ResizeBilinear(x, size=_, half_pixel_centers=true)
let:
  factor: int(npu_upscale_factors(node)[0])
  factors: 1 + (factor - 1) * npu_growing_axes(node)
  pixels: x.shape[1:3]
where:
  - require: is_upscaled(node, upscale_factors) and x.shape[0] == 1
    because: The upscale factor must be one of {upscale_factors}, and the batch 1.
rewrite: |
  let framed = npu.Frame(x)
  # The weights add up to (2 * factor)^2. With this multiplier, "double" rounds ties away from zero.
  let records = npu_uniform_records(x.shape[3], 1 << 31, 31 + 2 * bit_length(factor))
  factor <= 8 ? {
    let parts = [
      npu.Depthwise(npu.Slice(framed, starts=[(2 * place / factor)..., 0], size=[(pixels + 1)..., x.shape[3]]),
                    blending_weights(place, factor, x.shape[3]), records..., size=pixels, quant=y.quant)
      for place in [[row, column] for row < factors[0], column < factors[1]]]
    npu.Interleave(parts..., steps=factors)
  } : {
    # Those weights would not fit in a byte. The centres are every other pixel of an upscale by twice the factor.
    let large = npu.Slice(npu.Double(framed, times=bit_length(factor)), starts=[factor + 1, factor + 1, 0],
                          size=[(2 * factor * (pixels + 1) - 2)..., x.shape[3]])
    npu.Pool(large, mode="mean", kernel=[2 * factor, 2 * factor], strides=[2, 2], size=y.shape[1:3])
  }
tests:
  - given: {x: "int8[1,3,4,2] q(0.5, -3)"}
    graph: tfl.ResizeBilinear(x, size=[6, 8], half_pixel_centers=true)
    becomes: npu.Assemble(npu.Depthwise(_, _, _, _, _), _, _, _)
  - given: {x: "int16[1,2,2,1] q(0.5, 0)"}
    graph: tfl.ResizeBilinear(x, size=[8, 8], half_pixel_centers=true)
  - given: {x: "int8[2,2,2,1] q(0.5, 0)"}
    graph: tfl.ResizeBilinear(x, size=[4, 4], half_pixel_centers=true)
    refused: the batch 1
---
op: npu.Double
doc: Repeats each row and each column of an image, `times` over.
inputs: {x: int}
attrs:
  times: {type: int, default: 1}
  # With a 0, an axis of size 1 stays as it is.
  grows: {type: ints, default: [1, 1]}
where:
  - require: x.rank == 4 and times in range(16)
    because: The input must have 4 dimensions, and be doubled at most 15 times.
  - require: len(grows) == 2 and all([grows[d] == 1 or [grows[d], x.shape[1 + d]] == [0, 1] for d < 2])
    because: Only an axis of size 1 can stay as it is.
outputs:
  y: {dtype: x.dtype, shape: "[x.shape[0], (x.shape[1:3] << times * grows)..., x.shape[3]]", quant: single_quant(x)}
expand: |
  times == 0 ? x : npu.Double(npu.Pool(x, size=x.shape[1:3] << grows, upscale="nearest", quant=x.quant), times=times - 1, grows=grows)
onnx: []
tests:
  - given: {x: "int8[1,1,2,1] = [1, 2]"}
    expect: {y: [1, 1, 2, 2, 1, 1, 2, 2]}
---
op: npu.Frame
doc: Repeats the last row and column of an image once, and with `before` the first ones too.
inputs: {x: int}
attrs:
  before: {type: bool, default: true}
where:
  - require: x.rank == 4 and x.size > 0
    because: The input must have 4 dimensions, and not be empty.
outputs:
  y: {dtype: x.dtype, shape: "[x.shape[0], (x.shape[1:3] + 1 + int(before))..., x.shape[3]]", quant: single_quant(x)}
expand: |
  fold(image = x, axis in [1, 2]) {
    let first = before ? [Slice(image, starts=[0], ends=[1], axes=[axis])] : []
    Concat(first..., image, Slice(image, starts=[-1], ends=[x.shape[axis]], axes=[axis]), axis=axis)
  }
onnx: []
tests:
  - given: {x: "int8[1,1,2,1] = [1, 2]"}
    attrs: {before: false}
    expect: {y: [1, 2, 2, 1, 2, 2]}
---
functions: |
  # For the height and the width, 0 if there is one pixel before and after, and otherwise 1.
  fn npu_growing_axes(node: node) { [int(node.inputs[0].shape[1 + d] * node.size[d] > 1) for d < 2] }

  # For the height and the width. Aligned corners need two pixels to have a factor. An axis that does not grow has the other's.
  fn npu_upscale_factors(node: node) {
    let x = node.inputs[0]
    let trim = int(node.align_corners)
    let factors = [x.shape[1 + d] == trim ? 0.0 : float64(node.size[d] - trim) / (x.shape[1 + d] - trim) for d < 2]
    [factors[npu_growing_axes(node)[d] == 1 ? d : 1 - d] for d < 2]
  }

  fn is_trivial_resize(node: node) { node.inputs[0].shape[1:3] in [[1, 1], node.size] }

  fn is_upscaled(node: node, factors: numbers) { npu_upscale_factors(node) in [[f, f] for f in factors] }

  # [1, 2, 2, channels], for the output at `place` within a pixel, in parts of 2 * factor along each axis.
  fn blending_weights(place: ints, factor: int, channels: int) {
    let second = (2 * place + 1 + factor) % (2 * factor)
    tensor<uint8>(_ < 1, k... < [2, 2], _c < channels) {
      saturate<uint8>(product([k[d] == 1 ? second[d] : 2 * factor - second[d] for d < 2]))
    }
  }
