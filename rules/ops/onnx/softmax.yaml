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
    let total = sum<accumulator_type(x)>(c < shape[1]) { exp(input[outer, c, inner] - peak) }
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
---
op: LogSoftmax
doc: The logarithm of Softmax, without its underflow.
inputs: {x: float}
attrs:
  axis: {type: int, default: -1, normalize: "axis_of(axis, x.rank)"}
  spans_rest: {type: bool, default: false, internal: true, normalize: spans_rest and axis < x.rank - 1}
let:
  shape: "around_axes(x.shape, axis, spans_rest ? x.rank - axis : 1)"
outputs: {y: like x}
compute: |
  let input = reshape(x, shape)
  let output = reshape(y, shape)
  for outer < shape[0], inner < shape[2] {
    let peak = max<x.dtype>(c < shape[1]) { input[outer, c, inner] }
    let offset = log(sum<accumulator_type(x)>(c < shape[1]) { exp(input[outer, c, inner] - peak) })
    output[outer, c, inner] = input[outer, c, inner] - peak - offset
  }
onnx:
  - {until: 12, defaults: {axis: 1, spans_rest: true}}
  - {since: 13}
tests:
  - given: {x: "float32[1,2,2] = log([1.0, 3.0, 2.0, 2.0])"}
    attrs: {axis: 1, spans_rest: true}
    expect: {y: "float32[1,2,2] = log([0.125, 0.375, 0.25, 0.25])"}
  - given: {x: "float32[2] = [1000, 0]"}
    expect: {y: [0, -1000]}
---
op: Hardmax
doc: Gives 1 for the first largest element along an axis, and 0 for the others.
inputs: {x: float}
attrs:
  axis: {type: int, default: -1, normalize: "axis_of(axis, x.rank)"}
  spans_rest: {type: bool, default: false, internal: true, normalize: spans_rest and axis < x.rank - 1}
let:
  shape: "around_axes(x.shape, axis, spans_rest ? x.rank - axis : 1)"
outputs: {y: like x}
compute: |
  let output = reshape(y, shape)
  if x.size > 0 {
    for outer < shape[0], inner < shape[2] {
      let winner = extreme_position(reshape(x, shape), 1, [outer, inner], true, false)
      output[outer, c, inner] = int(c == winner)
    }
  }
onnx:
  - {until: 12, defaults: {axis: 1, spans_rest: true}}
  - {since: 13}
tests:
  - given: {x: "float32[1,2,2] = [1, 3, 2, 2]"}
    expect: {y: [0, 1, 1, 0]}
  - given: {x: "float32[1,2,2] = [1, 3, 2, 2]"}
    attrs: {axis: 1, spans_rest: true}
    expect: {y: [0, 1, 0, 0]}
