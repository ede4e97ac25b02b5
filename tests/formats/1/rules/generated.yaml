format: 1
op: frozen.Tripled
doc: Multiplies each element by three.
inputs: {x: int8}
outputs: {y: {dtype: int16, shape: x.shape}}
compute: y[i...] = 3 * x[i...]
tests:
  - given: {x: "int8[2] = [-128, 5]"}
    expect: {y: [-384, 15]}
---
rule: frozen-tripled
doc: A matrix of one weight.
phase: specialize
targets: [rtl]
priority: 1
match: y = frozen.Tripled(x)
let:
  ranges: "tensor<int64>(m < 1, k < 2) { k == 0 ? -128 : 127 }"
  weight: "tensor<int64>(m < 1, k < 1) { 3 }"
kernel:
  generated: true
  call: matrix_product(x, ranges, weight, y)
  streams:
    x: {width: 1}
    y: {width: 1}
  figures: {cycles: x.size, luts: 8}
tests:
  - given: {x: "int8[5]"}
    graph: frozen.Tripled(x)
    target: rtl-icarus
