format: 1
rule: hls-threshold
doc: PE elements at once each search the thresholds of their channel by halves.
phase: specialize
targets: [hls]
match: y = integer.Threshold(x, const t, lowest=lowest, to=_)
params:
  PE: "hls_widths(t.shape[0] == 1 ? x.size : t.shape[0])"
let:
  count: t.shape[1]
  banks: "t.shape[0] == 1 ? 1 : PE"
  folds: t.shape[0] / banks
  thresholds: reshape(t, [folds, banks, count])
  line_bits: banks * count * t.dtype.bits
where:
  - require: x.dtype != float16 and t.dtype != float16
    because: The block has no float16.
  - require: count == 1 or min<bool>(c < t.shape[0], k < count - 1) { t[c, k] <= t[c, k + 1] }
    because: Each channel's thresholds must be in ascending order.
kernel:
  source: threshold.hpp
  defines:
    WORDS: x.size / PE
    LEVELS: bit_length(count)
    LOWEST: "y.dtype == bipolar ? -1 : lowest"
    STEP: hls_code_step(y.dtype)
  call: threshold(x, thresholds, y)
  streams:
    x: {width: PE}
    y: {width: PE}
  figures:
    cycles: x.size / PE
    # Each lane has its comparators, and multiplexers that pick their thresholds.
    price: |
      fpga_logic(40, 30) + PE * t.dtype.bits * fpga_logic(bit_length(count) + count / (folds == 1 ? 64 : 4), bit_length(count))
        + fpga_constants(folds, line_bits, fabric)
tests:
  - given: {x: "int4[9,2]", t: "const int5[2,5] = [-8, -2, -2, 3, 8, -1, 0, 1, 2, 7]"}
    graph: integer.Threshold(x, t, lowest=-3, to=int3)
  - given: {x: "float32[12]", t: "const float32[1,1] = [0.25]"}
    graph: integer.Threshold(x, t, to=bipolar)
  - given: {x: "float16[12]", t: "const float16[1,1] = [0.25]"}
    graph: integer.Threshold(x, t, to=bipolar)
    refused: no float16
  - given: {x: "int4[9]", t: "const int4[1,3] = [4, -2, 0]"}
    graph: integer.Threshold(x, t, to=uint2)
    refused: ascending
