# What the Ethos-U does by choosing addresses and strides. Lists run over height, width and channels.
format: 1
op: npu.Slice
doc: The part of an image that has this `size`, and takes every `steps`-th element from `starts` on.
tags: [npu_addressing]
inputs: {x: int | bool}
attrs:
  starts: ints
  size: ints
  steps: {type: ints, default: [1, 1, 1]}
where:
  - require: len(starts) == 3 and len(size) == 3 and len(steps) == 3 and x.rank == 4
    because: The input must have 4 dimensions, and each list 3 numbers.
  - require: npu_lies_within(starts, size, steps, x.shape[1:])
    because: The slice must lie within the input, and its steps must be positive.
outputs:
  y: {dtype: x.dtype, shape: "[x.shape[0], size...]", quant: single_quant(x)}
compute: &compute y[n, i...] = x[n, (starts + steps * i)...]
quantized_compute: *compute
onnx: []
tests:
  - given: {x: "int8[1,2,3,2] = range(12)"}
    attrs: {starts: [1, 0, 1], size: [1, 2, 1], steps: [1, 2, 1]}
    expect: {y: "int8[1,1,2,1] = [7, 11]"}
---
op: npu.Assemble
doc: An image of this `size`, which the parts cover exactly once. Each has three `starts` and three `steps`.
tags: [npu_addressing]
inputs: {parts: variadic int | bool}
attrs:
  size: ints
  starts: ints
  steps: {type: ints, default: "repeat(1, len(starts))"}
let:
  corners: "[starts[3 * k:3 * k + 3] for k < len(parts)]"
  gaps: "[steps[3 * k:3 * k + 3] for k < len(parts)]"
where:
  - require: len(size) == 3 and len(starts) == 3 * len(parts) and len(steps) == len(starts)
    because: The size must have 3 numbers, and the starts and the steps 3 for each part.
  - require: |
      all([parts[k].rank == 4 and parts[k].shape[0] == 1
           and npu_lies_within(corners[k], parts[k].shape[1:], gaps[k], size) for k < len(parts)])
    because: Each part must be one image that lies within the result.
  - require: sum([part.size for part in parts]) == product(size)
    because: The parts must cover the result exactly once.
outputs:
  y: {dtype: common_dtype(parts), shape: "[1, size...]", quant: "single_quant(parts[0])"}
compute: &compute |
  for k in range(len(parts)) {
    let part = parts[k]
    for i... < part.shape[1:] { y[0, (corners[k] + gaps[k] * i)...] = part[0, i...] }
  }
quantized_compute: *compute
onnx: []
tests:
  - given: {parts: ["int8[1,1,2,1] = [1, 2]", "int8[1,1,2,1] = [8, 9]"]}
    attrs: {size: [1, 4, 1], starts: [0, 1, 0, 0, 0, 0], steps: [1, 2, 1, 1, 2, 1]}
    expect: {y: [8, 1, 9, 2]}
---
op: npu.Transpose
doc: Swaps an image's height and width.
tags: [npu_addressing]
inputs: {x: int | bool}
where:
  - require: x.rank == 4
    because: The input must have 4 dimensions.
outputs:
  y: {dtype: x.dtype, shape: "x.shape[[0, 2, 1, 3]]", quant: single_quant(x)}
compute: &compute y[n, row, column, c] = x[n, column, row, c]
quantized_compute: *compute
onnx: []
tests:
  - given: {x: "int8[1,2,3,1] = range(6)"}
    expect: {y: "int8[1,3,2,1] = [0, 3, 1, 4, 2, 5]"}
---
op: npu.Reverse
doc: Stores an image with its height, its width or its channels backwards. The `axis` counts those from 0.
tags: [npu_addressing]
inputs: {x: int | bool}
attrs: {axis: int}
where:
  - require: x.rank == 4 and axis in [0, 1, 2]
    because: The input must have 4 dimensions, and the axis be 0, 1 or 2.
outputs:
  y: {dtype: x.dtype, shape: x.shape, quant: single_quant(x)}
compute: &compute y[n, i...] = x[n, replace(i, axis, x.shape[1 + axis] - 1 - i[axis])...]
quantized_compute: *compute
onnx: []
tests:
  - given: {x: "int8[1,1,3,2] = range(6)"}
    attrs: {axis: 1}
    expect: {y: [4, 5, 2, 3, 0, 1]}
---
op: npu.View
doc: The same bytes as another dtype and shape. The NPU sees truth values as int8, and an int64 in parts, the lowest first.
inputs: {x: int | bool}
attrs: {to: dtype, shape: {type: ints, default: x.shape}}
where:
  - require: product(shape) * to.bytes == x.size * x.dtype.bytes and not to.is_float
    because: The result must have as many bytes as the input, and not be of floats.
outputs:
  y: {dtype: to, shape: shape}
view: x
onnx: []
tests:
  - given: {x: "bool[2] = [true, false]"}
    attrs: {to: int8, shape: [1, 2]}
    expect: {y: "int8[1,2] = [1, 0]"}
  - given: {x: "int16[2,4] = [7, 0, 0, 0, 1, 1, 0, 0]"}
    attrs: {to: int64, shape: [2]}
    expect: {y: [7, 65537]}
---
functions: |
  fn npu_lies_within(starts: ints, size: ints, steps: ints, whole: ints) {
    all(starts >= 0) and all(size > 0) and all(steps > 0) and all(starts + steps * (size - 1) < whole)
  }
