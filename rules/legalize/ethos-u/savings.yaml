# Faster ways to add, to pool and to move data, with the same results.
format: 1
rule: npu-add-by-factors
doc: Two factors of 16 bits can nearly always stand for an addition's scales. Trying every pair of bytes shows whether they do.
phase: legalize
targets: [ethos-u]
priority: -3
match: |
  y = npu.Elementwise(a, b, mode=mode, scaled=scaled, operand_scales=_, multiplier=_, shift=_, rounding=_, **attrs)
let:
  found: npu_exact_factors(node)
where:
  - require: mode in ["add", "sub"] and scaled != "both" and a.dtype.bits == 8 and y.dtype.bits == 8
    because: It must add or subtract bytes, and shift one of them.
  - require: y.size * (addition_cycles[1] - addition_cycles[0]) >= 512
    because: It must have enough elements, on a chip that adds faster without the shift.
  - require: len(found) > 0
    because: Some factors must give the same result for every pair of operands.
rewrite: |
  let first, second, multiplier, shift = found
  npu.Elementwise(a, b, mode=mode, operand_scales=[first, 0, second], multiplier=multiplier, shift=shift, rounding="natural",
                  **attrs)
tests:
  - given: &pair {a: "int8[1,8,8,8]", b: "int8[1,8,8,8]"}
    graph: |
      npu.Elementwise(a, b, mode="add", scaled="second", operand_scales=[1288490189, 12, 0], multiplier=1533916891, shift=50,
                      x_zero_point=3, x2_zero_point=-20, y_zero_point=-9)
    becomes: npu.Elementwise(a, b, scaled="both")
  - given: {a: "uint8[1,8,8,8]", b: "uint8[1,1,1,8]"}
    graph: |
      npu.Elementwise(a, b, mode="sub", scaled="first", operand_scales=[1 << 30, 11, 0], multiplier=1 << 30, shift=50,
                      y_zero_point=128)
    becomes: npu.Elementwise(a, b, scaled="both")
  - given: *pair
    graph: npu.Elementwise(a, b, mode="add")
    refused: shift one of them
  - given: {a: "int8[1,2,2,8]"}
    graph: npu.Elementwise(a, a, mode="add", scaled="first")
    refused: enough elements
  # The first operand counts a millionth as much as the second, and only decides the ties.
  - given: *pair
    graph: npu.Elementwise(a, b, mode="add", scaled="first", operand_scales=[1 << 30, 30, 0], shift=20)
    refused: every pair of operands
---
rule: npu-separate-max-pool
doc: The largest in a window is the largest of its columns' largest.
phase: legalize
targets: [ethos-u]
priority: -3
match: |
  y = npu.Pool(x, mode="max", kernel=kernel, size=size, pads=pads, extent=extent, **attrs)
let:
  # A pool takes as long for one tap as for four.
  saved: size[1] * (product(kernel) - max(kernel[1], 4)) - extent[1] * max(kernel[0], 4)
where:
  - require: node.strides == [1, 1] and node.upscale == "none" and min(kernel) > 3
    because: The strides must be 1, and the kernel at least 4x4.
  - require: '"speed" in goals and saved * size[0] * x.shape[3] * 16 / multiplier_shape[0] > 200'
    because: The goal must be speed, and the two pools must be faster than the one.
rewrite: |
  let columns = npu.Pool(x, mode="max", kernel=[kernel[0], 1], size=[size[0], extent[1]], pads=[pads[0], 0], extent=extent)
  npu.Pool(columns, mode="max", kernel=[1, kernel[1]], size=size, pads=[0, pads[1]], **attrs)
tests:
  - given: &image {x: "int8[1,6,7,8]"}
    graph: npu.Pool(x, mode="max", kernel=[5, 4], pads=[2, 1], x_zero_point=3, y_zero_point=-4, clamp=[-9, 120])
    becomes: npu.Pool(npu.Pool(x, kernel=[5, 1]), kernel=[1, 4])
  - given: *image
    graph: npu.Pool(x, mode="max", kernel=[3, 3], pads=[1, 1])
    refused: at least 4x4
  - given: *image
    graph: npu.Pool(x, mode="max", kernel=[6, 7], size=[1, 1])
    refused: must be faster
---
rule: npu-transpose-by-convolution
doc: |
  A copy of single elements leaves most lanes idle. Weights of 0 and 1 can interleave a few planes, or pick each from
  the channels, and other rules then widen those layers.
phase: legalize
targets: [ethos-u]
priority: -3
match: y = npu.Transpose(x)
let:
  planes: min(x.shape[1:3])
  pixels: max(x.shape[1:3])
where:
  - require: x.dtype in quantized_dtypes and x.shape[3] == 1
    because: It must move single elements of 8 or 16 bits.
  - require: npu_are_long_planes(planes, pixels, multiplier_shape[0])
    because: There must be at most 4 planes, of many pixels and a multiple of 8.
rewrite: |
  let picks = tensor<int8>(m < planes, k < planes) { int(m == k) }
  x.shape[1] == planes ? {
    let joined = npu.Conv(x, reshape(picks, [planes, planes, 1, 1]), npu_uniform_records(planes, 1, 0)..., size=[1, pixels],
                          quant=y.quant)
    Reshape(joined, shape=y.shape)
  } : {
    let line = Reshape(x, shape=[1, 1, pixels, planes])
    let parts = [npu.Conv(line, tensor<int8>(_... < [1, 1, 1], c < planes) { picks[k, c] }, npu_uniform_records(1, 1, 0)...,
                          size=[1, pixels], quant=y.quant)
                 for k < planes]
    Concat(parts..., axis=1)
  }
tests:
  - given: {x: "int8[1,3,256,1]"}
    graph: npu.Transpose(x)
    becomes: Reshape(npu.Conv(x, _, _, _, _))
  - given: {x: "int16[1,256,2,1]"}
    graph: npu.Transpose(x)
    becomes: npu.Assemble(Reshape(npu.Conv(_, _, _, _, _)), _)
  - given: {x: "int8[1,3,4,8]"}
    graph: npu.Transpose(x)
    refused: single elements
  - given: {x: "int8[1,3,8,1]"}
    graph: npu.Transpose(x)
    refused: of many pixels
---
rule: npu-rejoin-slices
doc: Neighbouring parts that were neighbours in one image are one part. A whole image can then be written in its place.
phase: legalize
targets: [ethos-u]
match: y = npu.Assemble(parts..., size=size, starts=starts, steps=steps)
let:
  pairs: "[k for k < len(parts) - 1 if npu_are_neighbours(parts[k], parts[k + 1], starts[3 * k + 3:3 * k + 6] - starts[3 * k:3 * k + 3])]"
where:
  - require: max(steps) == 1 and len(pairs) > 0
    because: Two parts in a row must be slices of one image, and lie side by side as they did there.
rewrite: |
  let k = pairs[0]
  let left, right = [parts[k].node, parts[k + 1].node]
  let source = left.inputs[0]
  let both = right.starts + right.size - left.starts
  let joined = both == source.shape[1:] and source.quant == parts[k].quant ? source
    : npu.Slice(source, starts=left.starts, size=both, quant=parts[k].quant)
  npu.Assemble(parts[:k]..., joined, parts[k + 2:]..., size=size, starts=[starts[:3 * k + 3]..., starts[3 * k + 6:]...])
tests:
  - given: &halves {x: "int8[1,2,3,6]", z: "int8[1,2,3,1]"}
    graph: |
      npu.Assemble(z, npu.Slice(x, starts=[0, 0, 0], size=[2, 3, 4]), npu.Slice(x, starts=[0, 0, 4], size=[2, 3, 2]),
                   size=[2, 3, 7], starts=[0, 0, 0, 0, 0, 1, 0, 0, 5])
    becomes: npu.Assemble(z, x, starts=[0, 0, 0, 0, 0, 1])
  - given: *halves
    graph: |
      npu.Assemble(npu.Slice(x, starts=[0, 0, 1], size=[2, 3, 2]), npu.Slice(x, starts=[0, 0, 3], size=[2, 3, 2]), z,
                   size=[2, 3, 5], starts=[0, 0, 0, 0, 0, 2, 0, 0, 4])
    becomes: npu.Assemble(npu.Slice(x, size=[2, 3, 4]), z)
  - given: *halves
    graph: |
      npu.Assemble(npu.Slice(x, starts=[0, 0, 3], size=[2, 3, 3]), npu.Slice(x, starts=[0, 0, 0], size=[2, 3, 3]),
                   size=[2, 3, 6], starts=[0, 0, 0, 0, 0, 3])
    refused: side by side
---
functions: |
  # Whether convolutions turn so many planes into channels, or back, much faster than a copy does.
  fn npu_are_long_planes(planes: int, pixels: int, multipliers: int) {
    planes <= 4 and pixels % 8 == 0 and pixels >= 2 * multipliers
  }

  # Whether two slices of one image make one box, and the second starts `offset` after the first.
  fn npu_are_neighbours(a: tensor, b: tensor, offset: ints) {
    a.op == "npu.Slice" and b.op == "npu.Slice" and a.node.inputs[0] == b.node.inputs[0]
      and max([a.node.steps..., b.node.steps...]) == 1 and b.node.starts - a.node.starts == offset
      and any([offset == replace([0, 0, 0], d, a.node.size[d]) and replace(b.node.size, d, a.node.size[d]) == a.node.size
               for d < 3])
  }

  # The largest denominator, up to 32768, of a fraction that is nearest to `ratio`. It comes from Euclid's algorithm.
  fn npu_denominator(ratio: float) {
    let least = fold(state = [ratio - floor(ratio), 0.0, 1.0], _ < 24) {
      let rest, before, now = state
      let whole = floor(1 / max(rest, 1e-9))
      whole * now + before > 32768 ? state : [1 / rest - whole, now, whole * now + before]
    }[2]
    32768 / int(least) * int(least)
  }

  # For each pair of bytes, the sum or the difference of an addition's operands, once they are scaled in this way.
  fn npu_totals(node: node, scaled: string, scales: ints) {
    let x = node.inputs[0]
    let left, right = [
      tensor<int64>(k < 256) {
        npu_addends(k + x.dtype.min - node.x_zero_point, k + x.dtype.min - node.x2_zero_point, x, scaled, scales)[side]
      } for side < 2]
    tensor<int64>(i < 256, j < 256) { node.mode == "add" ? left[i] + right[j] : left[i] - right[j] }
  }

  # [first factor, second factor, multiplier, shift] with which an addition of bytes gives the same, or [].
  fn npu_exact_factors(node: node) {
    let ratio = min(ldexp(float64(node.operand_scales[0]), -node.operand_scales[1] - 19), 1.0)
    let whole = npu_denominator(ratio)
    let part = int(round(ratio * whole))
    let factors = node.scaled == "first" ? [part, whole] : [whole, part]
    let old = npu_totals(node, node.scaled, node.operand_scales)
    let new = npu_totals(node, "both", [factors[0], 0, factors[1]])
    let low, high = node.clamp - node.y_zero_point
    let wanted = tensor<int64>(k... < old.shape) { clamp(npu_scale(old[k...], node.multiplier, node.shift, node.rounding), low, high) }
    # The least gain with which each total is rounded far enough from zero.
    let gain = max<float64>(k... < new.shape) {
      let total = new[k...]
      total > 0 and wanted[k...] > low ? (wanted[k...] - 0.5) / total
        : total < 0 and wanted[k...] < high ? (wanted[k...] + 0.5) / total
        : 0.0
    }
    let multiplier, shift = npu_gain(clamp(gain * (1 + 1e-9), 1e-9, 0.5))
    min<bool>(k... < new.shape) { clamp(npu_scale(new[k...], multiplier, shift, "natural"), low, high) == wanted[k...] }
      ? [factors..., multiplier, shift]
      : []
  }
