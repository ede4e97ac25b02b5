format: 1
rule: npu-add
doc: Like TFLite, the NPU can bring both operands to twice the larger scale, with extra fraction bits.
phase: legalize
targets: [ethos-u]
match: y = (tfl.Add | tfl.Sub)(a, b, clamp=clamp)
let:
  gains: add_scales(a, b, y)
  images: broadcast_images(a, b)
where:
  - require: are_quantized_maps([a, b, y])
    because: The tensors must be quantised, with 8 or 16 bits.
  - require: scales_without_overflow(max(farthest_steps(a), farthest_steps(b)) << add_headroom(a), gains[2])
    because: The output's scale is so small that the scaled sum could overflow.
rewrite: |
  let operand_multiplier, operand_shift = npu_gain(min(gains[:2]))
  let multiplier, shift = npu_gain(gains[2])
  let result = npu.Elementwise(
    Reshape(a, shape=images[0]), Reshape(b, shape=images[1]), mode=npu_mode_of(node),
    x_zero_point=a.zero_point, x2_zero_point=b.zero_point, scaled=a.scale < b.scale ? "first" : "second",
    operand_scales=[operand_multiplier, operand_shift - add_headroom(a), 0], multiplier=multiplier, shift=shift,
    y_zero_point=y.zero_point, clamp=stored_clamp(clamp, y), quant=y.quant)
  Reshape(result, shape=y.shape)
tests:
  - given: {a: "int8[1,3,4,8] q(0.1, 3)", b: "int8[1,3,4,8] q(0.03, -20)"}
    graph: tfl.Add(a, b, clamp=[0, inf], quant=q(0.07, -100))
    becomes: Reshape(npu.Elementwise(_, _, mode="add", scaled="second", clamp=[-100, 127]))
  - given: {a: "const int16[2,1,1,3] q(0.001, 0)", b: "int16[2,2,4,3] q(0.003, 0)"}
    graph: tfl.Sub(a, b, quant=q(0.004, 0))
    becomes: Reshape(npu.Elementwise(_, Reshape(b, shape=[1, 2, 8, 3]), mode="sub", scaled="first"))
  - given: {a: "int32[4]", b: "int32[4]"}
    graph: tfl.Add(a, b)
    refused: must be quantised
  - given: {a: "int8[4] q(1, 0)", b: "int8[4] q(1, 0)"}
    graph: tfl.Add(a, b, quant=q(1e-8, 0))
    refused: could overflow
---
rule: npu-multiply
doc: The NPU scales a product as TFLite does.
phase: legalize
targets: [ethos-u]
match: y = tfl.Mul(a, b, clamp=clamp, rounding=_)
let:
  gain: float64(a.scale) * b.scale / y.scale
  largest_factor: "b.is_const and b.size == 1 ? abs(only_element(b) - b.zero_point) : farthest_steps(b)"
  images: broadcast_images(a, b)
where:
  - require: are_quantized_maps([a, b, y])
    because: The tensors must be quantised, with 8 or 16 bits.
  - require: scales_without_overflow(farthest_steps(a) * largest_factor, gain)
    because: The output's scale is so small that the scaled product could overflow.
rewrite: |
  let multiplier, shift = npu_gain(gain)
  let result = npu.Elementwise(
    Reshape(a, shape=images[0]), Reshape(b, shape=images[1]), mode="mul", x_zero_point=a.zero_point,
    x2_zero_point=b.zero_point, multiplier=multiplier, shift=shift, y_zero_point=y.zero_point,
    rounding=npu_rounding(node), clamp=stored_clamp(clamp, y), quant=y.quant)
  Reshape(result, shape=y.shape)
tests:
  - given: {a: "int8[1,3,4,8] q(0.1, 3)", b: "int8[8] q(0.03, -20)"}
    graph: tfl.Mul(a, b, clamp=[0, 6], quant=q(0.2, -100))
    becomes: Reshape(npu.Elementwise(_, _, mode="mul", clamp=[-100, -70]))
  - given: {a: "int16[5] q(0.001, 0)", b: "const int16[] q(0.003, 0)"}
    graph: tfl.Mul(a, b, quant=q(0.1, 0))
  - given: {a: "int32[4]", b: "int32[4]"}
    graph: tfl.Mul(a, b)
    refused: must be quantised
  - given: {a: "int8[4] q(1, 0)", b: "int8[4] q(1, 0)"}
    graph: tfl.Mul(a, b, quant=q(1e-6, 0))
    refused: could overflow
---
rule: npu-int32-arithmetic
doc: The NPU adds, subtracts and multiplies int32. It saturates a result that overflows, where a processor wraps it.
phase: legalize
targets: [ethos-u]
priority: -1
match: y = (tfl.Add | tfl.Sub | tfl.Mul)(a, b, clamp=clamp)
where:
  - require: y.dtype == int32 and not y.is_quantized
    because: The tensors must be quantised, or plain int32.
  - require: clamp == [-inf, inf]
    because: An int32 result must have no fused activation.
rewrite: npu.Saturating(a, b, mode=npu_mode_of(node))
tolerance: 4294967295
tests:
  - given: {a: "int32[2,4] in [-9000, 9000]", b: "int32[4] in [-9000, 9000]"}
    graph: tfl.Sub(a, b)
    becomes: Reshape(npu.Elementwise(_, _, mode="sub"))
  - given: {a: "int8[4] q(1, 0)"}
    graph: tfl.Add(a, a, quant=q(2, 0))
    refused: or plain int32
  - given: {a: "int32[4] in [-9000, 9000]"}
    graph: tfl.Mul(a, a, clamp=[0, 6])
    refused: no fused activation
---
op: npu.Saturating
doc: Adds, subtracts or multiplies int32, with broadcasting. A result that overflows saturates.
tags: [elementwise]
inputs: {a: int32, b: int32}
attrs:
  mode: {type: string, values: [add, sub, mul]}
outputs:
  y: {dtype: int32, shape: "broadcast_shape(a.shape, b.shape)"}
compute: y[i...] = saturate<int32>(npu_whole_result(mode, broadcast_at(a, i), broadcast_at(b, i)))
onnx: []
tests:
  - given: {a: "int32[2] = [3, 1 << 30]", b: "int32[1] = [2]"}
    attrs: {mode: mul}
    expect: {y: [6, 2147483647]}
---
rule: npu-saturating-arithmetic
doc: That is what the NPU does with int32.
phase: legalize
targets: [ethos-u]
match: y = npu.Saturating(a, b, mode=mode)
rewrite: |
  let images = broadcast_images(a, b)
  Reshape(npu.Elementwise(Reshape(a, shape=images[0]), Reshape(b, shape=images[1]), mode=mode), shape=y.shape)
tests:
  - given: {a: "int32[2,4]", b: "int32[4]"}
    graph: npu.Saturating(a, b, mode="sub")
    becomes: Reshape(npu.Elementwise(_, _, mode="sub"))
---
rule: npu-extremum
doc: With one quantisation, the larger stored value is the larger value.
phase: legalize
targets: [ethos-u]
match: y = (tfl.Maximum | tfl.Minimum)(a, b)
let:
  images: broadcast_images(a, b)
rewrite: |
  let result = npu.Elementwise(Reshape(a, shape=images[0]), Reshape(b, shape=images[1]),
                               mode=y.op == "tfl.Maximum" ? "max" : "min", quant=y.quant)
  Reshape(result, shape=y.shape)
tests:
  - given: {a: "int8[3,4] q(0.1, 3)", b: "int8[3,1] q(0.1, 3)"}
    graph: tfl.Minimum(a, b, quant=a.quant)
    becomes: Reshape(npu.Elementwise(_, _, mode="min"))
  - given: {a: "int32[4]", b: "int32[4]"}
    graph: tfl.Maximum(a, b)
---
rule: npu-squared-difference
doc: Both operands are brought to twice the larger scale, as in TFLite. For int8 their difference then fits in 16 bits.
phase: legalize
targets: [ethos-u]
match: y = tfl.SquaredDifference(a, b)
let:
  common: 2 * float64(max(a.scale, b.scale))
  headroom: "a.dtype == int8 ? 7 : 0"
  gain: common * common / ((1 << (2 * headroom)) * y.scale)
  images: broadcast_images(a, b)
where:
  - require: are_quantized_maps([a, b, y]) and a.dtype.is_signed
    because: The tensors must be quantised int8 or int16.
  - require: scales_without_overflow(1 << 30, gain)
    because: The output's scale is so small that the scaled square could overflow.
rewrite: |
  let multiplier, shift = npu_gain(gain)
  let operands = [Reshape(a, shape=images[0]), Reshape(b, shape=images[1])]
  let type = a.dtype == int8 ? int16 : int32
  # A zero point of -1 makes 128 of the largest int8.
  let scaled = [npu.Elementwise(x, npu_number((1 << headroom) - int(headroom > 0), x.dtype), mode="mul", dtype=int16,
                                x_zero_point=x.zero_point, x2_zero_point=-int(headroom > 0),
                                multiplier=npu_gain(x.scale / common)[0], shift=npu_gain(x.scale / common)[1])
                for x in operands]
  let difference = a.dtype == int8 and a.scale == b.scale
    ? npu.Elementwise(operands..., mode="sub", x_zero_point=a.zero_point, x2_zero_point=b.zero_point,
                      operand_scales=[64, 0, 64], dtype=type)
    : npu.Elementwise(scaled..., mode="sub", dtype=type)
  # The NPU has no multiplier for a product of int32, so there it is an operand.
  let factors = type == int16 ? [difference, difference]
    : [npu.Elementwise(difference, difference, mode="mul"), npu_word(multiplier)]
  Reshape(npu.Elementwise(factors..., mode="mul", multiplier=type == int16 ? multiplier : 1, shift=shift, dtype=y.dtype,
                          y_zero_point=y.zero_point, quant=y.quant), shape=y.shape)
tests:
  - given: {a: "int8[3,8] q(0.1, 3)", b: "int8[3,8] q(0.1, -128)"}
    graph: tfl.SquaredDifference(a, b, quant=q(2, -128))
    becomes: Reshape(npu.Elementwise(npu.Elementwise(Reshape(a), Reshape(b), mode="sub"), _, mode="mul"))
  - given: {a: "int8[3,8] q(0.1, 3)", b: "int8[3,1] q(0.037, 20)"}
    graph: tfl.SquaredDifference(a, b, quant=q(0.3, -128))
  - given: {a: "int16[8] q(0.0007, 0)", b: "int16[2,8] q(0.001, 0)"}
    graph: tfl.SquaredDifference(a, b, quant=q(0.1, 0))
  - given: {a: "int32[4]", b: "int32[4]"}
    graph: tfl.SquaredDifference(a, b)
    refused: must be quantised
  - given: {a: "int16[4] q(1, 0)", b: "int16[4] q(1, 0)"}
    graph: tfl.SquaredDifference(a, b, quant=q(1, 0))
    refused: could overflow
---
rule: npu-expand-operand
doc: A U55 broadcasts only one operand, so the other is first repeated.
phase: legalize
targets: [ethos-u]
priority: 3
match: y = (tfl.Add | tfl.Sub | tfl.Mul | tfl.Maximum | tfl.Minimum | tfl.SquaredDifference | tfl.Prelu)(a, b, **attrs)
let:
  # A constant would take more flash once it is repeated.
  repeats_first: "a.is_const == b.is_const ? a.size >= b.size : b.is_const"
where:
  - require: max(a.size, b.size) < y.size and "broadcasts" not in abilities
    because: Both operands must be broadcast, on a product that cannot do that.
rewrite: |
  require_known_rounding(node)
  apply(y.node, repeats_first ? Expand(a, shape=y.shape) : a, repeats_first ? b : Expand(b, shape=y.shape), **attrs)
tests:
  - given: {a: "int8[4,1] q(0.1, 3)", b: "const int8[8] q(0.03, -20)"}
    graph: tfl.Sub(b, a, quant=q(0.2, 0))
    becomes: Reshape(npu.Elementwise(const _, npu.Conv(_, _, _, _, _), mode="sub"))
  - given: {a: "int8[2,3,4] q(0.1, 3)", b: "int8[4] q(0.1, 3)"}
    graph: tfl.Add(a, b, quant=q(0.2, 0))
    refused: Both operands
---
rule: npu-split-broadcast
doc: Operands that broadcast in more ways than an image's three axes can are taken one image at a time.
phase: legalize
targets: [ethos-u]
priority: 2
match: y = (tfl.Add | tfl.Sub | tfl.Mul | tfl.Maximum | tfl.Minimum | tfl.SquaredDifference | tfl.Prelu)(a, b, **attrs)
where:
  - require: product(y.shape[:-3]) <= 64 and len(broadcast_cuts(a, b)) == 0
    because: There must be at most 64 images, which together do not broadcast as three axes would.
rewrite: |
  require_known_rounding(node)
  let axis = [d for d < y.rank if y.shape[d] > 1][0]
  let count = y.shape[axis]
  let left, right = [with_rank(t.shape, y.rank)[axis] > 1 ? Split(t, axis=axis - y.rank, split=repeat(1, count)) : [t for _ < count]
                     for t in [a, b]]
  Concat([apply(y.node, left[n], right[n], quant=y.quant, **attrs) for n < count]..., axis=axis)
tests:
  - given: {a: "int8[2,2,3,4] q(0.1, 3)", b: "int8[2,1,4] q(0.03, -20)"}
    graph: tfl.Sub(a, b, quant=q(0.2, 0))
    becomes: Reshape(npu.Assemble(_, _))
  - given: {a: "int8[2,3,4] q(0.1, 3)"}
    graph: tfl.Add(a, a, quant=q(0.2, 0))
    refused: do not broadcast as three axes
---
functions: |
  fn npu_mode_of(node: node) { node.op == "tfl.Add" ? "add" : node.op == "tfl.Sub" ? "sub" : "mul" }

  shared fn npu_whole_result(mode: string, a: int, b: int) { mode == "add" ? a + b : mode == "sub" ? a - b : a * b }

  fn are_quantized_maps(tensors: tensors) { all([t.is_quantized and t.dtype.bits <= 16 for t in tensors]) }
