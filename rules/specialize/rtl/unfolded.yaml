# Stages that take a whole vector in every cycle, so that their constants become logic. The back end generates them.
# Their `luts` are only for choosing a folding: the report has those of the logic that was made.
format: 1
rule: rtl-unfolded-matrix  # lint: allow shadowed-rule
doc: Each weight is a few shifts, and the rows share the sums that they have in common.
phase: specialize
targets: [rtl]
priority: -1
match: y = integer.Dense(x, const w, to=_)
params:
  PE: "[w.shape[0]]"
  SIMD: "[w.shape[1]]"
where:
  - require: rtl_can_unfold(x, w, y, w.shape[1])
    because: There may be 2^18 weights, and sums of 56 bits.
kernel:
  generated: true
  call: matrix_product(x, rtl_ranges(x, SIMD), w, y)
  streams:
    x: {width: SIMD}
    y: {width: PE}
  figures:
    cycles: y.size / PE
    lanes: sum<int32>(i... < w.shape) { int(w[i...] != 0) }
    luts: rtl_adder_luts(x.dtype, w)
tests:
  - given: {x: "uint3[2,12]", w: "const int5[9,12]"}
    graph: integer.Dense(x, w, to=int12)
    target: rtl-icarus
  - given: {x: "bipolar[1,40]", w: "const bipolar[3,40]"}
    graph: integer.Dense(x, w, to=int7)
    target: rtl-icarus
  - given: {x: "int8[2,5]", w: "const uint3[3,5]"}
    graph: integer.Dense(x, w, to=int8)
    target: rtl-icarus
  - given: {x: "int24[1,2]", w: "const int32[3,2]"}
    graph: integer.Dense(x, w, to=int64)
    refused: 56 bits
---
rule: rtl-unfolded-depthwise  # lint: allow shadowed-rule
doc: It is a matrix in which each row has the taps of one channel.
phase: specialize
targets: [rtl]
priority: -1
match: y = hls.Depthwise(x, const w, to=_)
params:
  PE: "[w.shape[1]]"
  SIMD: "[w.shape[0]]"
let:
  matrix: "tensor<int64>(c < PE, k < w.size) { k % PE == c ? w[k / PE, c] : 0 }"
where:
  - require: rtl_can_unfold(x, w, y, w.shape[0])
    because: There may be 2^18 weights, and sums of 56 bits.
kernel:
  generated: true
  call: matrix_product(x, rtl_ranges(x, w.size), matrix, y)
  streams:
    x: {width: w.size}
    y: {width: PE}
  figures:
    cycles: y.size / PE
    lanes: sum<int32>(i... < w.shape) { int(w[i...] != 0) }
    luts: 3 * rtl_adder_luts(x.dtype, w) / 2
tests:
  - given: {x: "int5[3,12]", w: "const int3[4,3]"}
    graph: hls.Depthwise(x, w, to=int10)
    target: rtl-icarus
  - given: {x: "int24[1,2]", w: "const int32[1,2]"}
    graph: hls.Depthwise(x, w, to=int64)
    refused: 56 bits
---
rule: rtl-unfolded-threshold  # lint: allow shadowed-rule
doc: Each channel has logic of its own, which is only a shift if its thresholds are evenly spaced by a power of two.
phase: specialize
targets: [rtl]
priority: -1
match: y = integer.Threshold(x, const t, lowest=lowest, to=_)
params:
  PE: "t.shape[0] == 1 ? hls_widths(x.size) : [t.shape[0]]"
let:
  count: t.shape[1]
  thresholds: tensor<t.dtype>(p < PE, k < count) { broadcast_at(t, [p, k]) }
  # Ties make every other step longer, and the range of `x` may cut a few steps at each end.
  uneven_steps: |
    sum<int32>(c < t.shape[0], k < max(count - 2, 0)) {
      let two_steps = clamp(t[c, k + 2], x.dtype.min, x.dtype.max) - clamp(t[c, k], x.dtype.min, x.dtype.max)
      int((two_steps & (two_steps - 1)) != 0)
    }
  luts_for_a_channel: |
    count <= 3 ? count * x.dtype.bits / 5
      : uneven_steps <= min(4, count / 4) * t.shape[0] ? y.dtype.bits + x.dtype.bits / 5
      : x.dtype.bits * (3 * bit_length(count) + count / 16) / 5
where:
  - require: x.dtype.is_int and x.dtype.bits <= 56 and y.dtype.bits < 32 and 0 < count and count <= 255
    because: There must be from 1 to 255 thresholds, on integers of at most 56 bits, and the result must have fewer than 32.
  - require: count == 1 or min<bool>(c < t.shape[0], k < count - 1) { t[c, k] <= t[c, k + 1] }
    because: Each channel's thresholds must be in ascending order.
kernel:
  generated: true
  defines: {LOWEST: "y.dtype == bipolar ? -1 : lowest"}
  call: staircases(x, rtl_ranges(x, PE), thresholds, y)
  streams:
    x: {width: PE}
    y: {width: PE}
  figures:
    cycles: x.size / PE
    luts: PE * luts_for_a_channel
tests:
  - given: {x: "int4[9,2]", t: "const int5[2,5] = [-8, -2, -2, 3, 8, -1, 0, 1, 2, 7]"}
    graph: integer.Threshold(x, t, lowest=-3, to=int3)
    target: rtl-icarus
  # A shift by two places, with ties to even.
  - given: {x: "int6[64] = range(-32, 32)", t: "const int6[1,7] = [-13, -10, -5, -2, 3, 6, 11]"}
    graph: integer.Threshold(x, t, lowest=-4, to=int3)
    target: rtl-icarus
  - given: {x: "uint3[12]", t: "const int8[1,1] = [4]"}
    graph: integer.Threshold(x, t, to=bipolar)
    target: rtl-icarus
  - given: {x: "float32[12]", t: "const float32[1,1] = [0.25]"}
    graph: integer.Threshold(x, t, to=bipolar)
    refused: on integers
  - given: {x: "int4[9]", t: "const int4[1,3] = [4, -2, 0]"}
    graph: integer.Threshold(x, t, to=uint2)
    refused: ascending
---
rule: rtl-unfolded-rescale
doc: Each channel's multiplier is a few shifts, and its offset joins the constant that rounds.
phase: specialize
targets: [rtl]
priority: -1
match: y = integer.Rescale(x, const m, const offset, shift=shift, rounding=rounding, low=low, high=high, to=_)
params:
  PE: "[x.rank == 0 ? 1 : x.shape[-1]]"
let:
  nudge: 'rounding == "ROUND" ? (1 << shift) / 2 : rounding == "CEIL" ? (1 << shift) - 1 : 0'
  lines: |
    tensor<int64>(p < PE, k < 2) { k == 0 ? broadcast_at(flattened(m), [p]) : broadcast_at(flattened(offset), [p]) + nudge }
where:
  - require: all([t.size == 1 or t.size == t.shape[-1] for t in [m, offset]])
    because: The constants may vary only along the last axis.
  - require: rounding in ["ROUND", "FLOOR", "CEIL"]
    because: The rounding must not depend on the sign.
  - require: max([x.dtype.bits + m.dtype.bits, offset.dtype.bits, shift]) <= 54
    because: The product, the offset and the shift may have 54 bits.
kernel:
  generated: true
  defines: {SHIFT: shift, TO_EVEN: int(rounding == "ROUND"), LOW: low, HIGH: high}
  call: rounded_lines(x, rtl_ranges(x, PE), lines, y)
  streams:
    x: {width: PE}
    y: {width: PE}
  figures:
    cycles: x.size / PE
    luts: PE * (y.dtype.bits + shift / 5 + x.dtype.bits * (m.dtype.bits - 1) / 4)
tests:
  - given: {x: "int7[40,2]", m: "const int4[2] = [5, -6]", offset: "const int6[2] = [3, -20]"}
    graph: integer.Rescale(x, m, offset, shift=2, low=-27, high=30, to=int6)
    target: rtl-icarus
  - given: {x: "uint5[20,1]", m: "const int4[] = 7", offset: "const int6[] = -9"}
    graph: integer.Rescale(x, m, offset, shift=3, rounding="CEIL", to=uint4)
    target: rtl-icarus
  - given: {x: "int7[2,2]", m: "const int4[2,1]", offset: "const int6[]"}
    graph: integer.Rescale(x, m, offset, to=int12)
    refused: only along the last axis
  - given: {x: "int7[2,2]", m: "const int4[2]", offset: "const int6[]"}
    graph: integer.Rescale(x, m, offset, shift=2, rounding="HALF_UP", to=int12)
    refused: must not depend on the sign
  - given: {x: "int30[2,2]", m: "const int30[2]", offset: "const int6[]"}
    graph: integer.Rescale(x, m, offset, to=int12)
    refused: 54 bits
---
functions: |
  fn rtl_can_unfold(x: tensor, w: tensor, y: tensor, terms: int) {
    w.size <= 1 << 18 and x.dtype.bits + w.dtype.bits + bit_length(terms) <= 56 and (y.dtype.is_signed or y.dtype.bits <= 56)
  }

  # The least and the greatest value of each element in a word of `x`.
  fn rtl_ranges(x: tensor, width: int) {
    let is_by_channel = x.rank > 0 and width % x.shape[-1] == 0
    let low, high = is_by_channel ? channel_bounds(x) : [tensor<int64>([end]) for end in overall_bounds(x)]
    tensor<int64>(k < width, side < 2) { side == 0 ? low[k % low.size] : high[k % high.size] }
  }

  # A weight of n bits has about (3n + 7) / 9 signed digits, and sharing leaves 3/8 of their adders.
  fn rtl_adder_luts(x: dtype, w: tensor) {
    let ninths = sum<int32>(i... < w.shape) { w[i...] == 0 ? 0 : 3 * bit_length(abs(w[i...])) + 7 }
    ninths * (x.bits == 1 ? 1 : x.bits + 1) / 24
  }
