format: 1
op: Conv
doc: Convolves an input [batch, channels, ...] with weights [out channels, channels of a group, ...].
tags: [convolution]
inputs: {x: float, w: like x, b: optional like x}
attrs:
  group: {type: int, default: 1}
  strides: {type: ints, default: "repeat(1, x.rank - 2)"}
  dilations: {type: ints, default: "repeat(1, x.rank - 2)"}
  pads: {type: ints, default: "repeat(0, 2 * (x.rank - 2))"}
  clamp: {type: floats, default: [-inf, inf], internal: true}
let:
  kernel: w.shape[2:]
  depth: w.shape[1]
outputs:
  y: {dtype: x.dtype, shape: "convolved_shape(x, w, b, group, strides, dilations, pads)"}
window: {input: x, axis: 2, rows: "window_rows(row, kernel, strides, dilations, pads)"}
compute: |
  y[n, m, p...] = {
    let first = m / (w.shape[0] / group) * depth
    let total = sum<x.dtype>(k... < kernel, c < depth) {
      (x[n, first + c, window_tap(p, k, strides, dilations, pads)...] else 0) * w[m, c, k...]
    }
    activate(total + (b[m] else 0), clamp)
  }
onnx:
  options: {auto_pad: string = "NOTSET", kernel_shape: ints}
  attrs:
    pads: onnx_pads(auto_pad, pads, x, onnx_kernel(kernel_shape, w), strides, dilations)
tests:
  - given: {x: "float32[1,1,3] = [11, 12, 13]", w: "float32[1,1,3] = [1, 1, 1]"}
    attrs: {pads: [1, 1]}
    expect: {y: [23, 36, 25]}
  - given: {x: "float32[1,1,5,1] = [1, 2, 3, 4, 5]", w: "float32[1,1,2,1] = [10, 1]", b: "float32[1] = [0.5]"}
    attrs: {strides: [2, 1], dilations: [2, 1]}
    expect: {y: "float32[1,1,2,1] = [13.5, 35.5]"}
  - given: {x: "float32[1,2,1,1] = [2, 3]", w: "float32[4,1,1,1] = [1, -1, 10, 100]"}
    attrs: {group: 2, clamp: [0, 50]}
    expect: {y: [2, 0, 30, 50]}
  - given: {x: "float32[1,3,4,4]", w: "float32[2,2,1,1]"}
    refused: do not fit an input with 3 channels
---
functions: |
  fn convolved_shape(x: tensor, w: tensor, b: tensor, group: int, strides: ints, dilations: ints, pads: ints) {
    require x.rank >= 3 and w.rank == x.rank,
      "The input and the weights must have the same rank, of at least 3."
    require group > 0 and x.shape[1] == w.shape[1] * group and w.shape[0] % group == 0,
      "Weights of shape {w.shape} in {group} groups do not fit an input with {x.shape[1]} channels."
    require b == none or b.shape == [w.shape[0]], "The bias must have one value for each output channel."
    [x.shape[0], w.shape[0], window_counts(x.shape[2:], w.shape[2:], strides, dilations, pads)...]
  }
