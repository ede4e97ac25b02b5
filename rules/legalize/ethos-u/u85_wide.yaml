# With int16, a U85 takes no input zero point, an output zero point of 8 bits, and a layer's multipliers of 15 bits.
# These rules do the rest in int32.
format: 1
rule: npu-fold-wide-zero-point
doc: An input's zero point takes the same from each sum, so it can join the bias once the padding holds it too.
phase: legalize
targets: [ethos-u85]
priority: 2
match: |
  y = (npu.Conv | npu.Depthwise)(x, const w, const bias, multipliers, shifts, x_zero_point=zero, pads=_, extent=extent,
                                 upscale="none", **attrs)
let:
  pads: npu_pads(node)
  filters: 'reshape(w, around_axes(w.shape, y.op == "npu.Conv" ? 0 : 3, 1))'
where:
  - require: x.dtype == int16 and zero != 0
    because: The input must be int16, with a zero point.
rewrite: |
  let folded = tensor<int64>(m < bias.size) {
    bias[m] - zero * sum<int64>(i < filters.shape[0], k < filters.shape[2]) { filters[i, m, k] - node.w_zero_point }
  }
  let image = npu.View(extent == x.shape[1:3] ? x : npu.Slice(x, starts=[0, 0, 0], size=[extent..., x.shape[3]]), to=int16)
  let padded = max(pads) == 0 ? image : Pad(image, reshape(tensor<int16>([zero]), []), pads=[0, pads[:2]..., 0, 0, pads[2:]..., 0])
  apply(y.node, padded, w, folded, multipliers, shifts, quant=y.quant, **attrs)
tests:
  - given: &layer
      x: "int16[1,3,2,2]"
      w: "const int8[1,2,2,2]"
      bias: "const int64[2] = [-700, 9]"
      short: "const int64[2] = [12345, 30001]"
      long: "const int64[2] = [1234567890, 2000000001]"
      same: "const int64[2] = [39, 39]"
      apart: "const int64[2] = [38, 41]"
      low: "const int64[2] = [22, 24]"
    graph: npu.Depthwise(x, w, bias, short, low, size=[3, 2], pads=[1, 0], x_zero_point=-9000, rounding="natural")
    becomes: npu.Depthwise(npu.Assemble(_, _), w, _, _, _, x_zero_point=0, pads=[0, 0])
  - given: *layer
    graph: npu.Depthwise(x, w, bias, short, low, size=[2, 1], rounding="natural")
    refused: with a zero point
---
rule: npu-shorten-multipliers
doc: Multipliers that are rounded to 15 bits need no second operation, and sums of any size.
phase: legalize
targets: [ethos-u85]
priority: 1
match: y = (npu.Conv | npu.Depthwise)(x, w, bias, const multipliers, const shifts, rounding=_, activation="none", **attrs)
let:
  dropped: "[max(bit_length(multiplier) - 15, 0) for multiplier in values(multipliers)]"
where:
  - require: x.dtype == int16 and y.dtype.bits <= 16 and max(dropped) > 0 and all(dropped <= values(shifts))
    because: The input must be int16, the result at most that, and a multiplier have more than 15 bits.
rewrite: |
  let short = min((values(multipliers) + ((1 << dropped) >> 1)) >> dropped, int16.max)
  apply(y.node, x, w, bias, tensor<int64>(short), tensor<int64>(values(shifts) - dropped), rounding="natural", quant=y.quant, **attrs)
tolerance: 3
tests:
  - given: &layer
      x: "int16[1,3,2,2]"
      w: "const int8[1,2,2,2]"
      bias: "const int64[2] = [-700, 9]"
      long: "const int64[2] = [1234567890, 2000000001]"
      shifts: "const int64[2] = [38, 41]"
    graph: npu.Depthwise(x, w, bias, long, shifts, size=[2, 1])
    becomes: npu.Depthwise(x, w, bias, _, _, rounding="natural")
  - given: *layer
    graph: npu.Depthwise(x, w, bias, shifts, shifts, size=[2, 1])
    refused: more than 15 bits
---
rule: npu-scale-wide-sums-apart
doc: A layer can give its sums as they are, and leave a long multiplier to an elementwise operation.
phase: legalize
targets: [ethos-u85]
match: |
  y = (npu.Conv | npu.Depthwise)(x, const w, const bias, const multipliers, const shifts, y_zero_point=zero, dtype=dtype,
                                 rounding=rounding, clamp=clamp, activation=activation, table=table, **attrs)
let:
  largest: npu_largest_sums(node)
where:
  - require: x.dtype == int16 and max(values(multipliers)) > int16.max
    because: The input must be int16, and a multiplier have more than 15 bits.
  - require: max(largest) <= int32.max and npu_results_fit(largest, values(multipliers), values(shifts))
    because: The sums must fit in 32 bits, and in 31 once they are scaled.
rewrite: |
  let _, ones, zeros = npu_uniform_records(bias.size, 1, 0)
  let sums = apply(y.node, x, w, bias, ones, zeros, dtype=int32, rounding="natural", quant=none, **attrs)
  npu.Rescale(sums, multipliers=values(multipliers), shifts=values(shifts), rounding=rounding, y_zero_point=zero, dtype=dtype,
              clamp=clamp, activation=activation, table=table, quant=y.quant)
tests:
  - given: &layer
      x: "int16[1,4,4,2]"
      w: "const int8[1,1,2,2]"
      bias: "const int64[2] = [-700, 9]"
      long: "const int64[2] = [1234567, 7654321]"
      same: "const int64[2] = [33, 33]"
      apart: "const int64[2] = [32, 35]"
    graph: npu.Depthwise(x, w, bias, long, same, size=[4, 3], y_zero_point=3)
    becomes: npu.Elementwise(npu.Depthwise(x, w, bias, _, _, dtype=int32), _, mode="mul", shift=33)
  - given: *layer
    graph: npu.Depthwise(x, w, bias, long, apart, size=[4, 3], rounding="natural", y_zero_point=-9000)
  - given: *layer
    graph: npu.Depthwise(x, w, bias, long, apart, size=[4, 3])
  - given: *layer
    graph: npu.Depthwise(x, w, bias, same, same, size=[2, 1])
    refused: more than 15 bits
  - given: {<<: *layer, bias: "const int64[2] = [1 << 31, 0]"}
    graph: npu.Depthwise(x, w, bias, long, same, size=[2, 1])
    refused: fit in 32 bits
---
rule: npu-add-wide-zero-point
doc: A layer can give int32, to which an elementwise operation adds any zero point.
phase: legalize
targets: [ethos-u85]
priority: -1
match: |
  y = (npu.Conv | npu.Depthwise)(x, const w, const bias, const multipliers, const shifts, y_zero_point=zero, dtype=int16,
                                 clamp=clamp, activation=activation, table=table, **attrs)
where:
  - require: not is_within([zero], -128, 127)
    because: The output's zero point must have more than 8 bits.
  - require: npu_results_fit(npu_largest_sums(node), values(multipliers), values(shifts))
    because: The scaled sums must fit in 31 bits.
rewrite: |
  npu.Elementwise(apply(y.node, x, w, bias, multipliers, shifts, dtype=int32, quant=none, **attrs), npu_word(zero), mode="add",
                  dtype=int16, clamp=clamp, activation=activation, table=table, quant=y.quant)
tests:
  - given: &layer
      x: "int8[1,4,4,2]"
      w: "const int8[2,1,2,2]"
      bias: "const int64[2] = [-700, 9]"
      gains: "const int64[2] = [1234567890, 2000000001]"
      shifts: "const int64[2] = [30, 32]"
    graph: npu.Conv(x, w, bias, gains, shifts, size=[4, 3], y_zero_point=20000, dtype=int16)
    becomes: npu.Elementwise(npu.Conv(x, w, bias, gains, shifts, dtype=int32), _, mode="add")
  - given: *layer
    graph: npu.Conv(x, w, bias, gains, shifts, size=[4, 3], y_zero_point=127, dtype=int16)
    refused: more than 8 bits
  - given: {<<: *layer, shifts: "const int64[2] = [3, 32]"}
    graph: npu.Conv(x, w, bias, gains, shifts, size=[4, 3], y_zero_point=128, dtype=int16)
    refused: fit in 31 bits
---
rule: npu-widen-arithmetic
doc: Taking off a zero point gives int32, on which the same arithmetic is then done step by step.
phase: legalize
targets: [ethos-u85]
match: |
  y = npu.Elementwise(a, optional b, mode=mode, x_zero_point=a_zero, x2_zero_point=b_zero, scaled=scaled, operand_scales=scales,
                      multiplier=multiplier, shift=shift, rounding=rounding, **stage)
let:
  reaches: "[npu_reach(a, a_zero), npu_reach(b else a, b_zero)]"
  is_sum: mode in ["add", "sub"]
  room: add_headroom(a)
  gains: 'not is_sum ? [1, 1] : scaled == "both" ? scales[[0, 2]] : scaled == "first" ? [1 << room, 1 << (room - 1)] : [1 << (room - 1), 1 << room]'
  largest: |
    mode == "mul" ? product(reaches) : not is_sum ? reaches[0] : scaled == "both" ? sum(reaches * gains) : sum(reaches) << (room - 1)
where:
  - require: npu_has_wide_zero_point(node) and mode in ["add", "sub", "mul", "abs", "leaky_relu"]
    because: It must be arithmetic, with a zero point that a U85 lacks.
  - require: largest <= int32.max and npu_results_fit([largest], [multiplier], [shift]) and (scaled == "both" or scales[0] <= 1 << (scales[1] + room - 1))
    because: Each step must fit in 32 bits.
rewrite: |
  let operands = [{
    let steps = npu.Elementwise([a, b][k], npu_number([a_zero, b_zero][k], a.dtype), mode="sub", dtype=int32)
    let raised = gains[k] == 1 ? steps : npu.Elementwise(steps, npu_word(gains[k]), mode="mul")
    is_sum and scaled == ["first", "second"][k] ? npu.Elementwise(raised, npu_word(scales[0]), mode="mul", shift=scales[1] + room) : raised
  } for k < (b == none ? 1 : 2)]
  mode != "leaky_relu" ? npu.Rescale(npu.Elementwise(operands..., mode=mode), multipliers=[multiplier], shifts=[shift], rounding=rounding, **stage) : {
    let above, below = [npu.Elementwise(operands[0], npu_word(0), mode=side) for side in ["max", "min"]]
    let leak = npu.Elementwise(below, npu_word(multiplier), mode="mul", shift=shift, rounding=rounding)
    npu.Rescale(npu.Elementwise(leak, above, mode="add"), multipliers=[1], shifts=[0], **stage)
  }
tests:
  - given: &pair {a: "int16[1,2,4,8]", b: "int16[1,1,1,8]"}
    graph: |
      npu.Elementwise(a, b, mode="sub", x_zero_point=-9000, x2_zero_point=77, scaled="second", operand_scales=[1234567890, 17, 0],
                      multiplier=1500000001, shift=46, y_zero_point=5000)
  - given: *pair
    graph: npu.Elementwise(a, b, mode="mul", x_zero_point=900, multiplier=1500000001, shift=46)
  - given: *pair
    graph: npu.Elementwise(a, mode="leaky_relu", x_zero_point=700, y_zero_point=700, multiplier=1500000001, shift=33)
  - given: *pair
    graph: npu.Elementwise(a, mode="abs", y_zero_point=-32768)
  - given: *pair
    graph: npu.Elementwise(a, b, mode="mul", x_zero_point=30000, x2_zero_point=30000, shift=20)
    refused: fit in 32 bits
  - given: *pair
    graph: npu.Elementwise(a, b, mode="add", y_zero_point=100)
    refused: that a U85 lacks
---
rule: npu-widen-copy
doc: A copy that scales can also take off its zero point first.
phase: legalize
targets: [ethos-u85]
priority: -1
match: |
  y = npu.Pool(x, x_zero_point=zero, multiplier=multiplier, shift=shift, rounding=rounding, y_zero_point=y_zero, dtype=dtype,
               clamp=clamp, activation=activation, table=table)
where:
  - require: npu_has_wide_zero_point(node) and npu_results_fit([1 << x.dtype.bits], [multiplier], [shift])
    because: It must have a zero point that a U85 lacks, and results of 31 bits.
rewrite: |
  npu.Rescale(npu.Elementwise(x, npu_number(zero, x.dtype), mode="sub", dtype=int32), multipliers=[multiplier], shifts=[shift],
              rounding=rounding, y_zero_point=y_zero, dtype=dtype, clamp=clamp, activation=activation, table=table)
tests:
  - given: &image {x: "int16[1,2,4,8]"}
    graph: npu.Pool(x, x_zero_point=-9000, multiplier=1500000001, shift=32, y_zero_point=700)
  - given: *image
    graph: npu.Pool(x, y_zero_point=-128)
    refused: that a U85 lacks
---
op: npu.Rescale
doc: What a convolution does with its sums, as elementwise operations of a U85. The results must fit in 31 bits before they are clamped.
inputs: {x: int32}
attrs:
  # One for all channels, or one for each.
  multipliers: ints
  # Likewise.
  shifts: ints
  rounding: {type: string, default: double, values: [double, natural]}
  y_zero_point: {type: int, default: 0}
  dtype: {type: dtype, default: int16}
  clamp: {type: ints, default: npu_range(dtype)}
  activation: {type: string, default: "none", values: [none, tanh, sigmoid, table]}
  table: {type: tensor, default: none}
let:
  spread: max(shifts) - shifts
  gains: multipliers << min(spread, 31)
  has_one_shift: (max(spread) == 0 or rounding == "natural") and max(spread) < 31 and max(gains) <= int32.max
where:
  - require: has_one_shift or (rounding == "double" and min(shifts) > 31)
    because: One shift must do for all channels, unless each rounds twice.
outputs:
  y: {dtype: dtype, shape: x.shape}
expand: |
  # A shift rounds ties up, so for ties to go away from zero a negative number first loses 1.
  let left = has_one_shift ? x
    : npu.Elementwise(npu.Logic(npu_word(0), x, mode="greater"), npu.Elementwise(x, npu_words(multipliers), mode="mul", shift=31), mode="add")
  let right = npu_words(has_one_shift ? gains : shifts - 31)
  let mode = has_one_shift ? "mul" : "shr"
  let shift = has_one_shift ? max(shifts) : 0
  let last = has_one_shift ? rounding : "natural"
  dtype == uint8 or is_within([y_zero_point], -128, 127)
    ? npu.Elementwise(left, right, mode=mode, shift=shift, rounding=last, y_zero_point=y_zero_point, dtype=dtype, clamp=clamp,
                      activation=activation, table=table)
    : npu.Elementwise(npu.Elementwise(left, right, mode=mode, shift=shift, rounding=last), npu_word(y_zero_point), mode="add",
                      dtype=dtype, clamp=clamp, activation=activation, table=table)
onnx: []
tests:
  # Halved, -5 rounds to -2, and halved again it is -1. For -11 that gives -5, and then the tie goes away from zero.
  - given: {x: "int32[1,1,2,2] = [-5, 12, -11, -12]"}
    attrs: {multipliers: [1 << 30, 1 << 30], shifts: [32, 33], y_zero_point: 1000}
    expect: {y: "int16[1,1,2,2] = [999, 1002, 997, 998]"}
---
functions: |
  # An operand with one number for all channels, or one for each.
  fn npu_words(numbers: ints) {
    min(numbers) == max(numbers) ? npu_word(numbers[0]) : reshape(tensor<int32>(numbers), [1, 1, 1, len(numbers)])
  }

  fn npu_has_wide_zero_point(node: node) {
    node.inputs[0].dtype != int32 and node.activation in ["none", "table"]
      and ((node.inputs[0].dtype == int16 and [node.x_zero_point, node.x2_zero_point else 0] != [0, 0])
           or (node.dtype == int16 and not is_within([node.y_zero_point], -128, 127)))
  }

  # How far from the zero point an element can be.
  fn npu_reach(x: tensor, zero: int) { max(abs((x.is_const ? values(plain(x)) : [x.dtype.min, x.dtype.max]) - zero)) }

  # For each channel of a convolution, with its bias.
  fn npu_largest_sums(node: node) {
    let x, w, bias = node.inputs[:3]
    npu_reach(x, node.x_zero_point) * weight_magnitudes(w, node.w_zero_point, node.op == "npu.Conv" ? 0 : 3) + abs(values(bias))
  }

  fn npu_results_fit(largest: ints, multipliers: ints, shifts: ints) {
    all([multipliers[k] <= int32.max and ldexp(float64(largest[k]) * multipliers[k], -shifts[k]) <= 1 << 30 for k < len(largest)])
  }
