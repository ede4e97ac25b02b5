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
    Reshape(a, shape=images[0]), Reshape(b, shape=images[1]), mode=y.op == "tfl.Add" ? "add" : "sub",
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
  - given: {a: "int8[4,1] q(1, 0)", b: "int8[4] q(1, 0)"}
    graph: tfl.Add(a, b, quant=q(2, 0))
    refused: Only one operand may be broadcast
---
functions: |
  fn are_quantized_maps(tensors: tensors) { all([t.is_quantized and t.dtype.bits <= 16 for t in tensors]) }
