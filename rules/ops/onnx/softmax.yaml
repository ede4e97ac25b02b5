format: 1
op: Softmax
doc: Turns the elements along an axis into probabilities, exp(x) over their sum.
inputs: {x: float}
attrs:
  axis: {type: int, default: -1, normalize: "axis_of(axis, x.rank)"}
  # Before opset 13, the axis and all those after it count as one.
  spans_rest: {type: bool, default: false, internal: true, normalize: spans_rest and axis < x.rank - 1}
let:
  shape: "around_axes(x.shape, axis, spans_rest ? x.rank - axis : 1)"
outputs: {y: like x}
compute: |
  let input = reshape(x, shape)
  let output = reshape(y, shape)
  for outer < shape[0], inner < shape[2] {
    let peak = max<x.dtype>(c < shape[1]) { input[outer, c, inner] }
    let total = sum<x.dtype>(c < shape[1]) { exp(input[outer, c, inner] - peak) }
    output[outer, c, inner] = exp(input[outer, c, inner] - peak) / total
  }
onnx:
  - {until: 12, defaults: {axis: 1, spans_rest: true}}
  - {since: 13}
tests:
  - given: {x: "float32[1,2,2] = log([1.0, 3.0, 2.0, 2.0])"}
    expect: {y: [0.25, 0.75, 0.5, 0.5]}
  - given: {x: "float32[1,2,2] = log([1.0, 3.0, 2.0, 2.0])"}
    attrs: {axis: 1}
    expect: {y: [1.0 / 3, 0.6, 2.0 / 3, 0.4]}
  - given: {x: "float32[1,2,2] = log([1.0, 3.0, 2.0, 2.0])"}
    attrs: {axis: 1, spans_rest: true}
    expect: {y: [0.125, 0.375, 0.25, 0.25]}
  - given: {x: "float32[2] = [1000, 1000]"}
    expect: {y: [0.5, 0.5]}
