format: 1
op: npu.Pool
doc: |
  The Ethos-U's pooling. "mean" divides by the taps that are not padding, with ties going away from
  zero. "sum" scales a window's total, so with the default kernel it is the general copy, rescaling and
  activation. "reduce_sum" scales the total of a pixel's channels. Only a U85 has "min".
tags: [npu_kernel, npu_window]
inputs: {x: int}
attrs:
  mode: {type: string, default: sum, values: [max, min, mean, sum, reduce_sum]}
  kernel: {type: ints, default: [1, 1]}
  size: {type: ints, default: "x.shape[1:3]"}
  strides: {type: ints, default: [1, 1]}
  pads: {type: ints, default: [0, 0]}
  upscale: {type: string, default: "none", values: [none, nearest, zeros]}
  extent: {type: ints, default: "npu_extent(x, upscale)"}
  x_zero_point: {type: int, default: 0}
  y_zero_point: {type: int, default: 0}
  multiplier: {type: int, default: 1}
  shift: {type: int, default: 0}
  dtype: {type: dtype, default: x.dtype}
  rounding: {type: string, default: double, values: [double, natural]}
  clamp: {type: ints, default: npu_range(dtype)}
  activation: {type: string, default: "none", values: [none, tanh, sigmoid, table]}
  table: {type: tensor, default: none}
where:
  - require: shift in range(64)
    because: The shift must be 0 to 63.
outputs:
  y:
    dtype: dtype
    shape: |
      npu_windows(x, size, mode == "reduce_sum" ? 1 : x.shape[-1], [kernel, strides, extent], pads)
compute: &compute |
  y[n, p..., c] = {
    let from = p * strides - pads
    let total = mode == "reduce_sum"
      ? sum<int64>(k < x.shape[3]) { x[n, p..., k] - x_zero_point }
      : sum<int64>(k... < kernel) { npu_tap(x, n, from + k, c, upscale, extent, x_zero_point) - x_zero_point }
    let taps = max(product(max(min(from + kernel, extent) - max(from, 0), 0)), 1)
    let value = mode == "max"
      ? max<int32>(k... < kernel) { npu_tap(x, n, from + k, c, upscale, extent, x.dtype.min) } - x_zero_point
      : mode == "min" ? min<int32>(k... < kernel) { npu_tap(x, n, from + k, c, upscale, extent, x.dtype.max) } - x_zero_point
      : mode == "mean" ? (total + (total > 0 ? taps / 2 : -(taps / 2))) / taps
      : npu_scale(total, multiplier, shift, rounding)
    npu_store(value, y, y_zero_point, clamp, activation, table)
  }
quantized_compute: *compute
onnx: []
tests:
  - given: &row {x: "int8[1,1,3,1] = [-1, -2, 7]"}
    attrs: {mode: max, kernel: [1, 2], pads: [0, 1]}
    expect: {y: [-1, -1, 7]}
  - given: *row
    attrs: {mode: mean, kernel: [2, 2], size: [1, 6], upscale: nearest}
    expect: {y: [-1, -2, -2, 3, 7, 7]}
  - given: *row
    attrs: {x_zero_point: -2, y_zero_point: 100, multiplier: 3, shift: 1, dtype: uint8}
    expect: {y: "uint8[1,1,3,1] = [102, 100, 114]"}
  - given: *row
    attrs: {clamp: [-1, 5], activation: table, table: "tensor<int8>(127 - range(256))"}
    expect: {y: [0, 0, -6]}
  - given: {x: "int32[1,1,1,3] = [100000, 200000, -5]"}
    attrs: {mode: reduce_sum}
    expect: {y: "int32[1,1,1,1] = [299995]"}
  - given: {x: "int16[1,1,1,3] = [-32768, 0, 32767]"}
    attrs: {multiplier: 3, activation: tanh}
    expect: {y: [-32767, 0, 32767]}
---
functions: |
  # The stored value at a position in the upscaled input, or `filler` where there is no pixel.
  fn npu_tap(x: tensor, n: int, at: ints, c: int, upscale: string, extent: ints, filler: int) {
    npu_is_pixel(at, upscale, extent) ? x[n, npu_pixel(x, at, upscale)..., c] : filler
  }
