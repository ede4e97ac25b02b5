# A quantiser, with the chain before it, is a staircase over the integers that the chain starts from. These
# rules find its steps by running the model's own operators, so ties fall as they do in the model.
format: 1
rule: chain-as-thresholds
doc: Where a staircase only rises or only falls, a search finds the least input that reaches each level.
phase: simplify
targets: [device]
priority: 1
match: y = integer.Quantize(_, const _, const _, **_)
let:
  steps: steps_to(y)
  x: origin_of(steps)
  range_in: overall_bounds(x)
  ends: at_ends(y, steps, range_in)
  levels: level_range(ends)
where:
  - require: has_integer_origin(y, steps)
    because: The input must be worked out from integers, element by element, with constants that vary along one axis.
  - require: all([is_monotonic(step) for step in steps]) or sweeps_in_order(y, steps)
    because: The operators before it must be monotonic. Tag yours `monotonic` if it is.
  - require: level_count(ends) <= 4095 and level_count(ends) * ends.shape[1] <= 1 << 20
    because: There may be 4,095 thresholds for a channel, and 2^20 in all.
rewrite: |
  let order = channel_order(steps, y)
  let signs = directions_of(ends)
  let thresholds = narrowed(find_thresholds(y, steps, range_in, ends))
  let moved = Transpose(x, perm=order)
  let zero = scalar_of(0, uint1)
  let rising = is_all(signs, 1) ? moved : integer.Rescale(moved, signs, zero, to=rescaled_dtype(moved, signs, zero))
  Transpose(integer.Threshold(rising, thresholds, to=y.dtype, lowest=levels[0]), perm=inverse_permutation(order))
tests:
  - given: {x: "int8[9,3]", s: "const float64[3] = [0.1, -0.05, 0]", o: "const float64[] = 0.25"}
    graph: integer.Quantize(Relu(integer.Scale(x, s, o)), 0.5, 0, to=uint3)
    becomes: Transpose(integer.Threshold(integer.Rescale(_, _, _), _))
  - given: {x: "int5[1,2,9]", s: "const float64[] = 0.5", t: "const float32[2] = [2, 0.5]"}
    graph: integer.Quantize(BatchNormalization(integer.Scale(x, s, s), t, t, t, t), 1, 0, to=bipolar)
    becomes: Transpose(integer.Threshold(Transpose(x, perm=[0, 2, 1]), _))
  - given: {x: "int7[40]", s: "const float64[] = 0.1"}
    graph: integer.Quantize(Softsign(integer.Scale(x, s, s)), 0.125, 0, to=int4)
  - given: {x: "float32[4]"}
    graph: integer.Quantize(Relu(x), 1, 0, to=uint2)
    refused: must be worked out from integers
  - given: {x: "int5[4]", s: "const float64[] = 0.5"}
    graph: integer.Quantize(Abs(integer.Scale(x, s, s)), 1, 0, to=uint3)
    refused: must be monotonic
  - given: {x: "int16[4]", s: "const float64[] = 0.01"}
    graph: integer.Quantize(Tanh(integer.Scale(x, s, s)), 0.0001, 0, to=int16)
    refused: 4,095 thresholds
---
rule: chain-as-table
doc: Any other staircase is thresholds wherever its level changes, and a table of the levels between them.
phase: simplify
targets: [device]
match: y = integer.Quantize(_, const _, const _, **_)
let:
  steps: steps_to(y)
  x: origin_of(steps)
  levels: swept(y, steps, 1)
  count: most_changes(levels)
where:
  - require: has_integer_origin(y, steps) and can_sweep(y, steps)
    because: The input must be worked out from integers that have, over all channels, at most 2^23 values.
  - require: count <= 4095
    because: The level may change 4,095 times.
rewrite: |
  let order = channel_order(steps, y)
  let places = places_of_changes(levels, count)
  let first = overall_bounds(x)[0]
  let thresholds = tensor<int64>(c < places.shape[0], k < count) { first + places[c, k + 1] }
  let table = tensor<y.dtype>(c < places.shape[0], k < count + 1) { levels[min(places[c, k], levels.shape[0] - 1), c] }
  let piece = integer.Threshold(Transpose(x, perm=order), narrowed(thresholds), to=dtype_for(0, count))
  Transpose(integer.Table(piece, table), perm=inverse_permutation(order))
tests:
  - given: {x: "int6[30,2]", s: "const float64[2] = [0.1, 0.2]", o: "const float64[] = 0"}
    graph: |
      let real = integer.Scale(x, s, o)
      integer.Quantize(Mul(real, Sigmoid(real)), 0.125, 0, to=int5)
    becomes: Transpose(integer.Table(integer.Threshold(_, _), _))
  - given: {x: "int32[4]", s: "const float64[] = 0.5"}
    graph: integer.Quantize(Abs(integer.Scale(x, s, s)), 1, 0, to=uint3)
    refused: at most 2^23 values
  - given: {x: "int13[4]", s: "const float64[] = 1"}
    graph: integer.Quantize(Abs(integer.Scale(x, s, s)), 1, 0, to=uint16)
    refused: 4,095 times
---
rule: float-chain-as-thresholds
doc: The same search over all floats makes one input quantiser of the arithmetic that a model starts with. It is for finite inputs.
phase: simplify
targets: [device]
priority: -1
match: y = integer.Quantize(_, const _, const _, **_)
let:
  steps: steps_to(y)
  x: origin_of(steps)
  # The finite floats, in order.
  keys: "[-0x7f7fffff, 0x7f7fffff]"
  ends: at_ends(y, steps, keys)
  middle: at_ends(y, steps, [0, 0])
  found: find_thresholds(y, steps, keys, ends)
# No finite input moves by a step. A NaN gets the lowest level, so the rule is not exact.
tolerance: 1e-6
where:
  - require: has_one_origin(y, steps) and len(steps) > 1 and x.dtype == float32 and not x.is_quantized
    because: The input must be worked out from floats, element by element, with constants that vary along one axis.
  - require: |
      all([is_monotonic(step) for step in steps]) and level_count(ends) <= 255
        and all([sign in float_threshold_directions for sign in values(directions_of(ends))])
    because: The result must rise or fall with those floats, by at most 255 steps.
  - require: min<bool>(c < ends.shape[1]) { (middle[0, c] - ends[0, c]) * (ends[1, c] - middle[0, c]) >= 0 }
    because: The largest floats must not turn into NaN on the way.
  - require: min<bool>(i... < found.shape) { found[i...] <= 0 or found[i...] >= 1 << 23 }
    because: No step may be at a positive subnormal, which 0 would reach on hardware that flushes those to zero.
rewrite: |
  let order = channel_order(steps, y)
  let thresholds = tensor<float32>(i... < found.shape) {
    found[i...] == keys[0] ? -inf : found[i...] > keys[1] ? inf : float_of_key(found[i...])
  }
  let signs = directions_of(ends)
  let moved = Transpose(x, perm=order)
  let rising = is_all(signs, 1) ? moved : Mul(moved, as_float32(signs))
  let levels = integer.Threshold(rising, thresholds, to=y.dtype, lowest=level_range(ends)[0])
  Transpose(levels, perm=inverse_permutation(order))
# The bounds leave out NaN, which gets the lowest level, and infinities.
tests:
  - given: {x: "float32[3] in [-3.4e38, 3.4e38] = [0, 1e25, 3e25]"}
    graph: integer.Quantize(Mul(x, 1e-25), 1, 0, to=uint2)
  - given: {x: "float32[6] in [-3.4e38, 3.4e38] = [0, 0.25, 0.2500001, 0.5, 0.75, 0.7500001]"}
    graph: integer.Quantize(Sub(Mul(x, 2), 1), 1, 0, to=int2, low=-1)
    becomes: Transpose(integer.Threshold(_, _, lowest=-1))
  - given: &finite {x: "float32[4] in [-3.4e38, 3.4e38] = [-1.7, -0.5, 0.4, 1.5]"}
    graph: integer.Quantize(x, 1, 0, to=int2)
    refused: must be worked out from floats
  - given: {x: "float32[4,3] in [-3.4e38, 3.4e38] = 0.3 * range(-6, 6)", gain: "const float32[3] = [-2, 0, 0.5]"}
    graph: integer.Quantize(Mul(x, gain), 1, 0, to=int3)
    becomes: Transpose(integer.Threshold(Mul(_, _), _))
  - given: *finite
    graph: integer.Quantize(Abs(x), 1, 0, to=int2)
    refused: must rise or fall
  - given: *finite
    graph: integer.Quantize(Add(Mul(Mul(x, 4), 0), 1), 1, 0, to=int2)
    refused: into NaN
  - given: *finite
    graph: integer.Quantize(Sign(x), 1, 0, to=int2)
    refused: positive subnormal
