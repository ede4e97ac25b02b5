# Layers with quantised weights and a float result. They read the weights as they are stored, and scale each sum.
# The input is float, or else int8, whose products are summed exactly.
format: 1
op: MixedConv
doc: Convolves an NHWC image with quantised weights [out channels, height, width, in channels of a group].
tags: [convolution]
inputs: {x: float32 | int8, w: int, b: optional float32}
attrs:
  strides: {type: ints, default: [1, 1]}
  dilations: {type: ints, default: [1, 1]}
  pads: {type: ints, default: [0, 0, 0, 0]}
  clamp: {type: floats, default: [-inf, inf]}
let:
  kernel: w.shape[1:3]
  depth: w.shape[3]
  groups: x.shape[3] / depth
where:
  - require: x.rank == 4 and w.rank == 4 and depth > 0 and groups > 0 and x.shape[3] % depth == 0 and w.shape[0] % groups == 0
    because: Weights of shape {w.shape} do not fit an input of shape {x.shape}.
  - require: is_mixed_layer(x, w, b, 0)
    because: "{mixed_layer_terms()}"
outputs:
  y:
    dtype: float32
    shape: |
      [x.shape[0], window_counts(x.shape[1:3], kernel, strides, dilations, pads)..., w.shape[0]]
window: {input: x, axis: 1, rows: "window_rows(row, kernel, strides, dilations, pads)"}
quantized_compute: |
  let kept = kept_weights(w)
  y[n, p..., m] = {
    let first = m / (w.shape[0] / groups) * depth
    let total = sum<mixed_total_type(x)>(k... < kernel, c < depth) {
      let pixel = x[n, window_tap(p, k, strides, dilations, pads)..., first + c] else zero_of(x)
      input_steps(pixel, x) * (weight_at(kept, w, [m, k..., c]) - of_channel(w.zero_points, m))
    }
    mixed_result(total, x, w, b, m, clamp)
  }
onnx: []
tests:
  - given: {x: "float32[1,1,2,2] = [1, 2, 3, 4.5]", w: "const int4[2,1,2,1] q([1, 0.5], [0, 1], 0) = [1, -8, 7, 3]"}
    attrs: {pads: [0, 1, 0, 0], clamp: [-20, inf]}
    expect: {y: "float32[1,1,2,2] = [-8, 2, -20, 10.5]"}
  - given: {x: "int8[1,1,2,1] q(0.5, 10) = [11, 14]", w: "const int8[1,1,2,1] q(2, 0) = [100, 1]", b: "float32[1] = [0.25]"}
    attrs: {pads: [0, 1, 0, 0]}
    expect: {y: [1.25, 104.25]}
---
op: MixedTransposeConv
doc: |
  Spreads each pixel of an NHWC image over a window of an output of `size`, with quantised weights
  [out channels, height, width, in channels]. `crops` are the rows and columns dropped at the start.
inputs: {x: float32 | int8, w: int, b: optional float32}
attrs:
  size: ints
  strides: {type: ints, default: [1, 1]}
  crops: {type: ints, default: [0, 0]}
let:
  kernel: w.shape[1:3]
where:
  - require: x.rank == 4 and w.rank == 4 and w.shape[3] == x.shape[3] and all(x.shape[1:3] > 0)
    because: Weights of shape {w.shape} do not fit an input of shape {x.shape}.
  - require: len(size) == 2 and len(strides) == 2 and len(crops) == 2 and all(strides > 0) and all(crops >= 0)
    because: The size, the strides and the crops must each cover 2 axes, and the strides must be positive.
  - require: is_mixed_layer(x, w, b, 0)
    because: "{mixed_layer_terms()}"
outputs:
  y: {dtype: float32, shape: "[x.shape[0], size..., w.shape[0]]"}
quantized_compute: |
  let kept = kept_weights(w)
  let type = mixed_total_type(x)
  y[n, at..., m] = {
    let total = sum<type>(back... < (kernel + strides - 1) / strides) {
      let p = (at + crops) / strides - back
      let k = (at + crops) % strides + back * strides
      let pixel, tap = [clamp(p, 0, x.shape[1:3] - 1), min(k, kernel - 1)]
      all(p >= 0) and all(p < x.shape[1:3]) and all(k < kernel)
        ? sum<type>(c < x.shape[3]) {
          input_steps(x[n, pixel..., c], x) * (weight_at(kept, w, [m, tap..., c]) - of_channel(w.zero_points, m))
        }
        : 0
    }
    mixed_result(total, x, w, b, m, [-inf, inf])
  }
onnx: []
tests:
  - given: {x: "float32[1,1,2,1] = [1, 10]", w: "const int4[1,1,3,1] q(0.5, 1) = [3, 5, 7]", b: "float32[1] = [0.5]"}
    attrs: {size: [1, 4], strides: [1, 2], crops: [0, 1]}
    expect: {y: [2.5, 13.5, 20.5, 30.5]}
---
op: MixedDense
doc: Multiplies each row along the last axis by quantised weights [units, depth].
tags: [dense]
inputs: {x: float32 | int8, w: int, b: optional float32}
attrs:
  clamp: {type: floats, default: [-inf, inf]}
where:
  - require: x.rank > 0 and w.rank == 2 and x.shape[-1] == w.shape[1]
    because: Weights of shape {w.shape} do not fit an input of shape {x.shape}.
  - require: is_mixed_layer(x, w, b, 0)
    because: "{mixed_layer_terms()}"
outputs:
  y: {dtype: float32, shape: "[x.shape[:-1]..., w.shape[0]]"}
quantized_compute: |
  let kept = kept_weights(w)
  y[r..., m] = {
    let total = sum<mixed_total_type(x)>(k < w.shape[1]) {
      input_steps(x[r..., k], x) * (weight_at(kept, w, [m, k]) - of_channel(w.zero_points, m))
    }
    mixed_result(total, x, w, b, m, clamp)
  }
onnx: []
tests:
  - given: {x: "float32[1,2] = [1.5, -1]", w: "const int8[2,2] q([2, 1], 0, 0) = [2, 10, -100, 0]", b: "float32[2] = [0.5, 1]"}
    expect: {y: "float32[1,2] = [-13.5, -149]"}
  - given: {x: "float32[2]", w: "const int8[2,2] q([2, 1], 0, 1)"}
    refused: along the output channels
---
functions: |
  # `axis` is where `w` has its output channels.
  shared fn is_mixed_layer(x: tensor, w: tensor, b: tensor, axis: int) {
    w.is_quantized and w.dtype in mixed_weight_dtypes() and w.size > 0 and (w.quant.axis else axis) == axis
      and (b == none or (b.size == w.shape[axis] and b.rank == 1))
      and (x.dtype == float32 or (x.is_quantized and len(x.scales) == 1 and w.size / w.shape[axis] <= 1 << 15))
  }

  shared fn mixed_weight_dtypes() { [int8, int4, int2] }

  shared fn mixed_layer_terms() {
    "The weights must be int8, int4 or int2. Their scales and the bias must run along the output channels.
    The input must be float32, or int8 with one scale and at most 32768 terms in a sum."
  }

  fn mixed_total_type(x: tensor) { x.is_quantized ? int32 : float32 }

  fn input_steps(value: number, x: tensor) { x.is_quantized ? value - x.zero_point : value }

  fn of_channel(parameters: numbers, m: int) { min(parameters) == max(parameters) ? parameters[0] : parameters[m] }

  fn mixed_result(total: number, x: tensor, w: tensor, b: tensor, m: int, clamp: floats) {
    activate(total * of_channel(x.is_quantized ? x.scale * w.scales : w.scales, m) + (b[m] else 0), clamp)
  }
