# More operations that only an Ethos-U85 has. These neither scale nor activate their results.
format: 1
op: npu.Logic
doc: |
  The Ethos-U85's comparisons, bitwise operations and division, with broadcasting. A comparison gives -1 for true,
  and 0 for false. A quotient is rounded towards zero.
tags: [npu_plain_kernel, npu_u85]
inputs: {x: int, x2: like x}
attrs:
  mode: {type: string, values: [equal, not_equal, at_least, greater, and, or, xor, and_not, divide]}
  dtype: {type: dtype, default: x.dtype}
where:
  - require: x.rank == 4 and x2.rank == 4
    because: The inputs must have 4 dimensions.
outputs:
  y: {dtype: dtype, shape: "broadcast_shape(x.shape, x2.shape)"}
compute: &compute |
  y[i...] = {
    let a = broadcast_at(x, i)
    let b = broadcast_at(x2, i)
    saturate<dtype>(mode == "equal" ? -int(a == b)
      : mode == "not_equal" ? -int(a != b)
      : mode == "at_least" ? -int(a >= b)
      : mode == "greater" ? -int(a > b)
      : mode == "and" ? a & b
      : mode == "or" ? a | b
      : mode == "xor" ? a ^ b
      : mode == "and_not" ? a & ~b
      : a / b)
  }
quantized_compute: *compute
onnx: []
tests:
  - given: &pair {x: "int32[1,1,1,3] = [-7, 2, 6]", x2: "int32[1,1,1,1] = [2]"}
    attrs: {mode: at_least, dtype: int8}
    expect: {y: "int8[1,1,1,3] = [0, -1, -1]"}
  - given: *pair
    attrs: {mode: and_not}
    expect: {y: [-7, 0, 4]}
  - given: *pair
    attrs: {mode: divide}
    expect: {y: [-3, 1, 3]}
---
op: npu.ArgMax
doc: The Ethos-U85's pool that finds the first column of each row in which a channel is largest.
tags: [npu_plain_kernel, npu_u85]
inputs: {x: int}
attrs:
  dtype: {type: dtype, default: int32}
where:
  - require: x.rank == 4 and dtype in [int32, int64]
    because: The input must have 4 dimensions, and the result be int32 or int64.
outputs:
  y: {dtype: dtype, shape: "replace(x.shape, 2, 1)"}
compute: &compute y[n, row, column, c] = extreme_position(x, 2, [n, row, c], true, false)
quantized_compute: *compute
bounds: "[0, x.shape[2] - 1]"
onnx: []
tests:
  - given: {x: "int8[1,1,3,2] = [1, 9, 5, -9, 5, 0]"}
    expect: {y: "int32[1,1,1,2] = [1, 0]"}
---
op: npu.Gather
doc: |
  The Ethos-U85's indexed DMA. Each row of the image has an equal share of the `indices`, which pick its pixels.
  An index outside the row picks the nearest pixel.
tags: [npu_u85]
inputs: {x: int | bool, indices: int32}
let:
  count: indices.size / x.shape[1]
where:
  - require: x.rank == 4 and indices.rank == 4 and indices.size % x.shape[1] == 0
    because: The inputs must have 4 dimensions, and each row as many indices as the others.
outputs:
  y: {dtype: x.dtype, shape: "replace(x.shape, 2, count)", quant: single_quant(x)}
compute: &compute |
  let places = reshape(indices, [x.shape[1], count])
  y[n, row, k, c] = x[n, row, clamp(places[row, k], 0, x.shape[2] - 1), c]
quantized_compute: *compute
onnx: []
tests:
  - given: {x: "int8[1,2,3,1] = range(6)", indices: "int32[1,1,1,4] = [2, -1, 1, 7]"}
    expect: {y: "int8[1,2,2,1] = [2, 0, 4, 5]"}
---
op: npu.CheckIndices
doc: Its input, whose elements must be within the `limits`. The NPU cannot report one that is not, so the C looks at them too.
tags: [npu_u85]
inputs: {x: int32 | int64}
attrs:
  # The lowest index that is allowed, and the highest.
  limits: ints
where:
  - require: len(limits) == 2 and not x.is_quantized
    because: There must be a lowest and a highest index, and no quantisation.
outputs:
  y: {dtype: x.dtype, shape: x.shape, optional: true}
compute: |
  for i... < x.shape { require x[i...] >= limits[0] and x[i...] <= limits[1], "An index is outside {limits}." }
  y[i...] = x[i...]
onnx: []
tests:
  - given: &indices {x: "int32[2] = [0, 3]"}
    attrs: {limits: [0, 3]}
    expect: {y: [0, 3]}
  - given: *indices
    attrs: {limits: [0, 2]}
    refused: An index is outside
