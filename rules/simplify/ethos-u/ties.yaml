# rules/legalize/ethos-u/ties.yaml has the ways in which the NPU rounds to even.
format: 1
rule: npu-ties-of-inexact-scales
doc: |
  Where the scales are not powers of two, ONNX's own ties fall as float32 rounds them. So they are no reason to
  leave the NPU.
phase: simplify
targets: [ethos-u]
match: |
  y = (tfl.Conv2D | tfl.DepthwiseConv2D | tfl.FullyConnected | tfl.TransposeConv | tfl.Add | tfl.Sub | tfl.Mul
       | tfl.AveragePool2D | tfl.Mean | tfl.BatchMatMul)(operands..., rounding="even", **attrs)
where:
  - require: not npu_rounds_to_even(node) and not are_powers_of_two([operands[:2]..., y])
    because: The NPU must have no way to round it to even, and the scales must not be powers of two.
rewrite: apply(y.node, operands..., rounding=npu_own_rounding(node), **attrs)
tolerance: 1
tests:
  - given: {a: "int8[8] q(0.05, 1)", b: "int8[8] q(0.0123, -2)"}
    graph: tfl.Add(a, b, rounding="even", quant=q(0.1, 7))
    becomes: tfl.Add(a, b, rounding="twice")
  - given: {a: "int8[8] q(0.05, 1)"}
    graph: tfl.Add(a, a, rounding="even", quant=q(0.1, 7))
    refused: no way to round it
---
rule: npu-sum-of-int16
doc: The NPU adds int16 as TFLite does, which is no further from ONNX's result than rounding once.
phase: simplify
targets: [ethos-u]
match: y = (tfl.Add | tfl.Sub)(a, b, clamp=clamp, rounding="once")
rewrite: apply(y.node, a, b, clamp=clamp, rounding="twice")
tolerance: 1
tests:
  - given: {a: "int16[64] q(0.001, -32768)", b: "int16[64] q(0.00037, 2000)"}
    graph: tfl.Add(a, b, rounding="once", quant=q(0.0012, -30000))
    becomes: tfl.Add(a, b, rounding="twice")
