format: 1
op: Relu
doc: Replaces negative elements by zero.
tags: [elementwise, unary]
inputs: {x: number}
outputs: {y: like x}
in_place: [x]
compute: y[i...] = max(x[i...], 0)
onnx: {since: 6}
tests:
  - given: {x: "float32[4] = [-1, 0, 2.5, nan]"}
    expect: {y: [0, 0, 2.5, nan]}
  - given: {x: "int8[4] q(0.5, 10) = [0, 10, 14, 30]"}
    expect: {y: "int8[4] q(0.25, -20) = [-20, -20, -12, 20]"}
---
op: Clip
doc: Keeps each element within bounds. If they cross, the upper one wins.
tags: [elementwise]
inputs: {x: number, min: optional like x, max: optional like x}
where:
  - require: (min == none or min.size == 1) and (max == none or max.size == 1)
    because: Each bound must be one number.
outputs: {y: like x}
in_place: [x]
compute: |
  y[i...] = {
    let raised = min == none ? x[i...] : max(x[i...], only_element(min))
    max == none ? raised : min(raised, only_element(max))
  }
onnx: {since: 6}
tests:
  - given: {x: "float32[3] = [-3, 1, 5]", min: "float32[] = -1", max: "const float32[] = 2"}
    expect: {y: [-1, 1, 2]}
  - given: {x: "int8[2] = [-3, 5]", max: "int8[] = 2"}
    expect: {y: [-3, 2]}
  - given: {x: "float32[2] = [-3, 5]", min: "float32[] = 2", max: "float32[] = 1"}
    expect: {y: [1, 1]}
  - given: {x: "float32[2]", min: "float32[2]"}
    refused: must be one number
