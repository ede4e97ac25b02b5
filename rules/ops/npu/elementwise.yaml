format: 1
op: npu.Elementwise
doc: |
  The Ethos-U's operations on single elements, with broadcasting. With int32 inputs only `shift`
  applies, and not `multiplier`. "shr" rounds as `rounding` says.
tags: [npu_kernel]
inputs: {x: int, x2: optional int}
attrs:
  mode: {type: string, values: [mul, add, sub, min, max, leaky_relu, abs, clz, shr, shl]}
  x_zero_point: {type: int, default: 0}
  x2_zero_point: {type: int, default: 0}
  y_zero_point: {type: int, default: 0}
  scaled: {type: string, default: both, values: [both, first, second]}
  operand_scales: {type: ints, default: [1, 0, 1]}
  multiplier: {type: int, default: 1}
  shift: {type: int, default: 0}
  dtype: {type: dtype, default: x.dtype}
  rounding: {type: string, default: double, values: [double, natural]}
  clamp: {type: ints, default: npu_range(dtype)}
  activation: {type: string, default: "none", values: [none, tanh, sigmoid, table]}
  table: {type: tensor, default: none}
where:
  - require: (x2 == none) == (mode in ["leaky_relu", "abs", "clz"])
    because: The mode {mode} takes another number of inputs.
  - require: x.rank == 4 and (x2 == none or (x2.rank == 4 and x2.dtype == x.dtype))
    because: The inputs must have 4 dimensions, and one dtype.
  - require: shift in range(64) and len(operand_scales) == 3 and operand_scales[1] in range(64 - add_headroom(x))
    because: No shift may be negative, or come to more than 63.
outputs:
  y: {dtype: dtype, shape: "x2 == none ? x.shape : broadcast_shape(x.shape, x2.shape)"}
compute: &compute |
  let gain = x.dtype == int32 ? 1 : multiplier
  y[i...] = {
    let a = broadcast_at(x, i) - x_zero_point
    let b = x2 == none ? 0 : broadcast_at(x2, i) - x2_zero_point
    require mode not in ["shr", "shl"] or (b >= 0 and b < 32), "A shift must be by 0 to 31 bits."
    let left, right = npu_addends(a, b, x, scaled, operand_scales)
    let value = mode == "mul" ? npu_scale(a * b, gain, shift, rounding)
      : mode == "add" ? npu_scale(left + right, gain, shift, rounding)
      : mode == "sub" ? npu_scale(left - right, gain, shift, rounding)
      : mode == "min" ? min(a, b)
      : mode == "max" ? max(a, b)
      : mode == "leaky_relu" ? (a < 0 ? npu_scale(a, gain, shift, rounding) : a)
      : mode == "abs" ? npu_scale(abs(a), gain, shift, rounding)
      : mode == "clz" ? (a < 0 ? 0 : 32 - bit_length(a))
      : mode == "shr" ? npu_scale(a, 1, b & 31, rounding)
      : a << (b & 31)
    require mode != "shl" or value == saturate<int32>(value), "A shift to the left overflows."
    npu_store(value, y, y_zero_point, clamp, activation, table)
  }
quantized_compute: *compute
onnx: []
tests:
  - given: &pair {x: "int8[1,1,1,3] = [-9, 2, 100]", x2: "int8[1,1,1,1] = [5]"}
    attrs: {mode: mul, x2_zero_point: 2, shift: 1, y_zero_point: -1}
    expect: {y: [-14, 2, 127]}
  # The second operand counts a quarter as much as the first.
  - given: *pair
    attrs: {mode: sub, scaled: second, operand_scales: [1 << 30, 13, 1], multiplier: 1 << 30, shift: 49}
    expect: {y: [-10, 1, 99]}
  - given: *pair
    attrs: {mode: add, operand_scales: [2, 0, 3]}
    expect: {y: [-3, 19, 127]}
  - given: *pair
    attrs: {mode: min}
    expect: {y: [-9, 2, 5]}
  - given: {x: "int16[1,1,1,2] = [-10, 10]"}
    attrs: {mode: leaky_relu, multiplier: 1 << 30, shift: 32}
    expect: {y: [-3, 10]}
  - given: {x: "int32[1,1,1,3] = [0, 255, -1]"}
    attrs: {mode: clz}
    expect: {y: [32, 24, 0]}
  - given: &words {x: "int32[1,1,1,2] = [-6, 100000]", x2: "int32[1,1,1,2] = [2, 4]"}
    attrs: {mode: shr, rounding: natural}
    expect: {y: [-1, 6250]}
  - given: *words
    attrs: {mode: shl}
    expect: {y: [-24, 1600000]}
