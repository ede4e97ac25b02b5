# The operations that only an Ethos-U85 has. Their limits are in targets/ethos-u/u85.yaml.
format: 1
op: npu.Resize
doc: |
  The Ethos-U85's resize. Along each axis, output p lies at `(offsets + p * steps) / parts` in the input, whose edges
  repeat. "nearest" takes the later pixel at a tie. "bilinear" weighs the four around it by whole parts, and the sum is
  then shifted right.
tags: [npu_kernel]
inputs: {x: int}
attrs:
  mode: {type: string, values: [nearest, bilinear]}
  size: ints
  # Into how many parts a pixel of the input is divided, along each axis.
  parts: ints
  steps: {type: ints, default: [1, 1]}
  # Where the first output lies, in those parts.
  offsets: {type: ints, default: [0, 0]}
  shift: {type: int, default: 0}
  x_zero_point: {type: int, default: 0}
  y_zero_point: {type: int, default: 0}
  dtype: {type: dtype, default: x.dtype}
  rounding: {type: string, default: away, values: [away]}
  clamp: {type: ints, default: npu_range(dtype)}
  activation: {type: string, default: "none", values: [none, table]}
  table: {type: tensor, default: none}
where:
  - require: len(offsets) == 2 and shift in range(48)
    because: There must be two offsets, and the shift must be 0 to 47.
outputs:
  y: {dtype: dtype, shape: "npu_windows(x, size, x.shape[-1], [parts, steps], [0, 0])"}
compute: &compute |
  let last = x.shape[1:3] - 1
  y[n, p..., c] = {
    let at = clamp(offsets + p * steps, 0, parts * last)
    let low = at / parts
    let total = mode == "nearest"
      ? x[n, min((2 * at + parts) / (2 * parts), last)..., c] - x_zero_point
      : sum<int64>(k... < [2, 2]) {
          let weights = [k[d] == 1 ? at[d] % parts[d] : parts[d] - at[d] % parts[d] for d < 2]
          (x[n, min(low + k, last)..., c] - x_zero_point) * product(weights)
        }
    npu_store(shift_rounding(total, shift), y, y_zero_point, clamp, activation, table)
  }
quantized_compute: *compute
onnx: []
tests:
  - given: &row {x: "int8[1,1,3,1] = [-3, 0, 7]"}
    attrs: {mode: bilinear, size: [1, 6], parts: [1, 2], shift: 1}
    expect: {y: [-3, -2, 0, 4, 7, 7]}
  - given: *row
    attrs: {mode: nearest, size: [1, 5], parts: [1, 4], steps: [1, 3], offsets: [0, -4]}
    expect: {y: [-3, -3, 0, 0, 7]}
---
op: npu.MatMul
doc: The Ethos-U85's product of two feature maps. Each pixel of `x2` has the weights for one output channel.
tags: [npu_kernel]
inputs: {x: int, x2: like x}
attrs:
  x_zero_point: {type: int, default: 0}
  x2_zero_point: {type: int, default: 0}
  y_zero_point: {type: int, default: 0}
  multiplier: {type: int, default: 1}
  shift: {type: int, default: 0}
  dtype: {type: dtype, default: x.dtype}
  rounding: {type: string, default: double, values: [double, natural]}
  clamp: {type: ints, default: npu_range(dtype)}
  activation: {type: string, default: "none", values: [none, table]}
  table: {type: tensor, default: none}
where:
  - require: all([t.rank == 4 and t.shape[:2] == [1, 1] for t in [x, x2]]) and x.shape[-1] == x2.shape[-1]
    because: Each input must be one row of pixels, and both must have the same channels.
  - require: shift in range(64)
    because: The shift must be 0 to 63.
outputs:
  y: {dtype: dtype, shape: "[1, 1, x.shape[2], x2.shape[2]]"}
compute: &compute |
  y[n, row, column, m] = {
    let total = sum<int64>(c < x.shape[3]) { (x[n, row, column, c] - x_zero_point) * (x2[n, row, m, c] - x2_zero_point) }
    npu_store(npu_scale(total, multiplier, shift, rounding), y, y_zero_point, clamp, activation, table)
  }
quantized_compute: *compute
onnx: []
tests:
  - given: {x: "int8[1,1,1,2] = [2, 3]", x2: "int8[1,1,3,2] = [0, -1, -1, 0, 9, 9]"}
    attrs: {x_zero_point: 1, x2_zero_point: -1, shift: 1, y_zero_point: 100}
    expect: {y: [101, 101, 115]}
---
op: npu.Permute
doc: Stores an image with its height, width and channels in this `order`, in which they count from 0.
tags: [npu_addressing]
inputs: {x: int | bool}
attrs:
  # The axis of the input that each of the output is.
  order: ints
where:
  - require: x.rank == 4 and sort(order) == [0, 1, 2]
    because: The input must have 4 dimensions, and the order each of 0, 1 and 2.
outputs:
  y: {dtype: x.dtype, shape: "x.shape[[0, (order + 1)...]]", quant: single_quant(x)}
compute: &compute y[n, i...] = x[n, i[inverse_permutation(order)]...]
quantized_compute: *compute
onnx: []
tests:
  - given: {x: "int8[1,2,1,3] = range(6)"}
    attrs: {order: [2, 0, 1]}
    expect: {y: "int8[1,3,2,1] = [0, 3, 1, 4, 2, 5]"}
