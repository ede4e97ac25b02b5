# Integer multipliers and shifts, where thresholds would be too many or there is no quantiser.
format: 1
rule: chain-as-rescale
doc: A quantiser of an affine function of integers is a multiplication and a shift. Near a tie, it may round the other way.
phase: simplify
targets: [device]
priority: 2
match: y = integer.Quantize(real, const scale, const zero_point, rounding=rounding, **_)
let:
  steps: steps_to(y)
  x: origin_of(steps)
  # A clamp just before the quantiser only narrows its range.
  is_clamped: real.op in ["Relu", "Clip"] and len(variables_of(real.node)) == 1 and scale.size == 1 and zero_point.size == 1
  affine: "steps[:is_clamped ? -2 : -1]"
  line: line_in_steps(affine_form(affine, y), scale, zero_point)
  levels: span_of(repeat(at_ends(y, steps, overall_bounds(x)), 2))
  input_bits: bits_in(x)
  room: 60 - max(input_bits + largest_exponent(line[0]), largest_exponent(line[1]))
  shift: exact_shift(line, min(input_bits + 16, room))
where:
  - require: has_integer_origin(y, steps) and y.dtype != bipolar and are_affine_in_integers(affine)
    because: The input must be an affine function of integers, with at most a clamp after it.
  - require: levels[1] - levels[0] > 255 or (rounding == "ROUND" and is_near_whole(line, input_bits))
    because: Thresholds are exact, so they are used for up to 255 steps, unless nothing needs rounding.
  - require: room >= input_bits + 8 or shift < room
    because: A product of 62 bits must be precise enough.
rewrite: |
  let bits = is_near_whole(line, input_bits) and rounding == "ROUND" ? 0 : shift
  let multiplier, offset = [in_steps(part, scalar_of(ldexp(1.0, -bits), float64)) for part in line]
  integer.Rescale(x, multiplier, offset, to=y.dtype, low=levels[0], high=levels[1], shift=bits, rounding=rounding)
tolerance: 1
tests:
  - given: {x: "int16[9,2]", s: "const float64[2] = [0.0123, -0.004]", o: "const float64[] = 0.3"}
    graph: integer.Quantize(Relu(integer.Scale(x, s, o)), 0.1, 0, to=uint12)
    becomes: integer.Rescale(x, _, _, to=uint12)
  - given: {x: "int16[9]", s: "const float64[] = 0.25", o: "const float64[] = 0"}
    graph: integer.Quantize(integer.Scale(x, s, o), 1, 0, to=int12)
    becomes: integer.Rescale(x, _, _, shift=2)
  - given: {x: "int16[4]", s: "const float64[] = 0.01"}
    graph: integer.Quantize(Tanh(integer.Scale(x, s, s)), 0.0001, 0, to=int16)
    refused: must be an affine function
  - given: {x: "int16[4]", s: "const float64[] = 0.01"}
    graph: integer.Quantize(integer.Scale(x, s, s), 1, 0, to=int8)
    refused: Thresholds are exact
  - given: {x: "int50[4]", s: "const float64[] = 1e-9"}
    graph: integer.Quantize(integer.Scale(x, s, s), 1, 0, to=int16)
    refused: precise enough
---
rule: collapse-affine-chain
doc: Scales and shifts that no quantiser follows are one scale and one offset.
phase: simplify
targets: [device]
priority: -1
match: y = (Add | Sub | Mul | Div | Neg | BatchNormalization)(_..., **_)
let:
  steps: steps_to(y)
where:
  - require: are_affine_in_integers(steps)
    because: It must be an affine function of scaled integers.
  - require: ends_chain(y)
    because: The chain must end here, since a quantiser takes all of a chain at once.
rewrite: integer.Scale(origin_of(steps), affine_form(steps, y)...)
tolerance: 1e-5
tests:
  - given: {x: "int8[2,3]", s: "const float64[] = 0.1", t: "const float32[3] in [0.5, 2]"}
    graph: Div(Sub(t, BatchNormalization(Neg(integer.Scale(x, s, s)), t, t, t, t)), t)
    becomes: integer.Scale(x, _, _)
  - given: {x: "int8[3] in [1, 9]", s: "const float64[] = 0.1", t: "const float32[3]"}
    graph: Div(t, integer.Scale(x, s, s))
    refused: must be an affine function
  - given: {x: "int8[3]", s: "const float64[] = 0.1"}
    graph: Relu(Mul(integer.Scale(x, s, s), 3))
    refused: must end here
---
rule: clamp-integers
doc: A clamp that no quantiser follows applies to the integers, once they count steps from zero.
phase: simplify
targets: [device]
priority: -1
match: y = activation(real, low, high)
let:
  steps: steps_to(real)
  form: affine_form(steps, y)
  limits: float64(activation_clamp(y.op, low, high))
  finite: "[scalar_of(limit, float64) for limit in limits if abs(limit) < inf]"
  # A limit other than zero must be the same number of steps in every channel.
  step: |
    all([is_all(limit, 0) for limit in finite])
      ? steps_by_element([form[0]], [form[1]], bits_in(origin_of(steps)))
      : one_step(form[0], [form[1], finite...], bits_in(origin_of(steps)))
where:
  - require: are_affine_in_integers(steps) and ends_chain(y) and not (y.uses == 1 and any([makes_way(user) for user in y.users]))
    because: It must end a chain, and clamp an affine function of scaled integers.
  - require: limits[0] <= limits[1] and all([abs(only_element(limit)) < 65536 for limit in finite])
    because: The limits must be in order, and below 65,536.
rewrite: |
  let x = origin_of(steps)
  let multiplier, offset = [in_steps(part, step) for part in form]
  let floor, ceiling = [int(round(limit / only_element(step))) for limit in limits]
  let least, most = clamp(span_of(linear_bounds(x, multiplier, offset)), floor, ceiling)
  let clamped = integer.Rescale(x, multiplier, offset, to=dtype_for(least, most), low=least, high=most)
  integer.Scale(clamped, step, scalar_of(0, float64))
tolerance: 1e-5
tests:
  - given: {x: "int8[9,2]", s: "const float64[2] = [0.1, -0.37]", o: "const float64[] = 0.77"}
    graph: Relu(integer.Scale(x, s, o))
    becomes: integer.Scale(integer.Rescale(x, _, _, low=0), _, _)
  - given: {x: "int8[9]", s: "const float64[] = 0.25", o: "const float64[] = 0"}
    graph: Clip(integer.Scale(x, s, o), -1, 6)
    becomes: integer.Scale(integer.Rescale(x, _, _, low=-4, high=24), _, _)
  - given: {x: "float32[3]"}
    graph: Relu(x)
    refused: must end a chain
  - given: {x: "int8[3]", s: "const float64[] = 0.25"}
    graph: Clip(integer.Scale(x, s, s), 2, 1)
    refused: must be in order
---
rule: compact-scale
doc: A scale or an offset that is the same all along an axis needs one entry for it.
phase: simplify
targets: [device]
priority: 1
match: integer.Scale(x, const scale, const offset)
let:
  compact: "[compacted(t) for t in [scale, offset]]"
where:
  - require: compact[0].size < scale.size or compact[1].size < offset.size
    because: The scale or the offset must repeat along an axis.
rewrite: integer.Scale(x, compact...)
tests:
  - given: {x: "int4[2,2]", s: "const float64[2,2] = [1, 2, 1, 2]"}
    graph: integer.Scale(x, s, s)
  - given: {x: "int4[2,2]", s: "const float64[2] = [1, 2]"}
    graph: integer.Scale(x, s, s)
    refused: must repeat
---
rule: drop-idle-rescale
doc: A Rescale that changes no value and no type does nothing.
phase: simplify
targets: [device]
priority: 3
match: y = integer.Rescale(x, const multiplier, const offset, shift=0, **_)
where:
  - require: y.dtype == x.dtype and is_all(multiplier, 1) and is_all(offset, 0) and never_clamps(y)
    because: It must keep each value, and the dtype.
rewrite: x
tests:
  - given: {x: "int4[3]"}
    graph: integer.Rescale(x, 1, 0, to=int4)
    becomes: x
  - given: {x: "int4[9]"}
    graph: integer.Rescale(x, 1, 0, to=int4, low=0)
    refused: must keep each value
---
rule: merge-rescales
doc: A Rescale that neither rounds nor clamps can be part of the next one.
phase: simplify
targets: [device]
priority: 2
match: |
  between = integer.Rescale(x, const first, const first_offset, shift=0, **_)
  integer.Rescale(shared between, const second, const second_offset, **attrs)
where:
  - require: never_clamps(between)
    because: The first must not clamp.
rewrite: |
  let shape = common_shape([first, first_offset, second, second_offset])
  require_room(2 + magnitude_bits([second, second]) + max(bits_in(x) + magnitude_bits([first, first]),
                                                          magnitude_bits([first_offset, first_offset])))
  let multiplier = tensor<int64>(i... < shape) { broadcast_at(first, i) * broadcast_at(second, i) }
  let offset = tensor<int64>(i... < shape) { broadcast_at(first_offset, i) * broadcast_at(second, i) + broadcast_at(second_offset, i) }
  integer.Rescale(x, narrowed(compacted(multiplier)), narrowed(compacted(offset)), **attrs)
tests:
  - given: {x: "int4[5,2]", m: "const int3[2] = [3, -1]"}
    graph: integer.Rescale(integer.Rescale(x, m, m, to=int8), m, 1, to=int5, shift=2)
    becomes: integer.Rescale(x, _, _, shift=2)
  - given: {x: "int4[9]"}
    graph: integer.Rescale(integer.Rescale(x, 3, 0, to=int4), 1, 0, to=int8)
    refused: must not clamp
---
rule: fold-signs-into-weights
doc: Negating a layer's channel is negating its weights.
phase: simplify
targets: [device]
priority: 1
match: |
  sums = (integer.Conv | integer.DepthwiseConv | integer.Dense)(x, const w, **attrs)
  y = integer.Rescale(sums, const signs, const offset, shift=0, **_)
let:
  axis: 'sums.op == "integer.DepthwiseConv" ? w.rank - 1 : 0'
where:
  - require: is_all(offset, 0) and varies_only_along(signs, -1, y.rank) and all(abs(values(signs)) <= 1)
    because: Each channel must be multiplied by -1, 0 or 1.
  - require: never_clamps(y) and fits_in(layer_bounds(sums.op, x, w, sums.node.pads), sums.dtype)
    because: The sums must neither wrap nor be clamped.
rewrite: |
  let negated = tensor<int64>(i... < w.shape) { w[i...] * channel_at(signs, i[axis]) }
  apply(sums.node, x, as_weights(negated), to=y.dtype, **attrs)
tests:
  - given: {x: "uint2[2,3]", w: "const int2[2,3] = [-2, 1, 0, 1, 1, -2]", s: "const int2[2] = [-1, 1]"}
    graph: integer.Rescale(integer.Dense(x, w, to=int6), s, 0, to=int6)
    becomes: integer.Dense(x, _)
  - given: {x: "uint2[1,2,2,2]", w: "const bipolar[2,2,2] = [1, -1, 1, 1, -1, 1, -1, -1]", s: "const int2[2] = [-1, 1]"}
    graph: integer.Rescale(integer.DepthwiseConv(x, w, to=int6, pads=[1, 0, 0, 0]), s, 0, to=int6)
    becomes: integer.DepthwiseConv(x, _)
  - given: {x: "uint2[2,3]", w: "const int2[2,3]"}
    graph: integer.Rescale(integer.Dense(x, w, to=int6), 1, 1, to=int6)
    refused: by -1, 0 or 1
  - given: {x: "uint4[2,3]", w: "const int2[1,3] = [1, 1, 1]"}
    graph: integer.Rescale(integer.Dense(x, w, to=int3), -1, 0, to=int6)
    refused: neither wrap
---
functions: |
  # An affine [scale, offset], in the steps of a quantiser.
  fn line_in_steps(form: tensors, scale: tensor, zero_point: tensor) {
    let line = [tensor<float64>(i... < common_shape([form[part], scale, zero_point])) {
      broadcast_at(form[part], i) / broadcast_at(scale, i) + part * broadcast_at(zero_point, i)
    } for part < 2]
    require all([is_finite(part) for part in line]), "The scale must not be zero."
    line
  }

  # The least n for which every magnitude is below 2^n.
  fn largest_exponent(t: tensor) { max<int32>(i... < t.shape) { t[i...] == 0 ? -99 : saturate<int32>(exponent(t[i...])) } }

  # The least shift that makes a line's numbers whole, or else `most`.
  fn exact_shift(line: tensors, most: int) {
    let last = clamp(most, 0, 61)
    min<int32>(bits < last + 1) {
      all([min<bool>(i... < t.shape) { ldexp(t[i...], bits) == round(ldexp(t[i...], bits)) } for t in line]) ? bits : last
    }
  }

  # Whether whole numbers in its place move no result by as much as 1/16, so that each rounds to the same integer.
  fn is_near_whole(line: tensors, input_bits: int) {
    all([min<bool>(i... < line[k].shape) { abs(line[k][i...] - round(line[k][i...])) < ldexp(1.0, k == 0 ? -5 - input_bits : -5) }
         for k < 2])
  }

  # For the result of a Rescale with no shift.
  fn never_clamps(y: tensor) {
    let low, high = span_of(linear_bounds(y.node.inputs...))
    low >= y.node.low and high <= y.node.high
  }
