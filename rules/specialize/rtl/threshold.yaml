format: 1
rule: rtl-threshold
doc: PE elements at once each search the thresholds of their channel by halves.
phase: specialize
targets: [rtl]
match: y = integer.Threshold(x, const t, lowest=lowest, to=_)
params:
  PE: "hls_widths(t.shape[0] == 1 ? x.size : t.shape[0])"
let:
  count: t.shape[1]
  levels: bit_length(count)
  banks: "t.shape[0] == 1 ? 1 : PE"
  folds: t.shape[0] / banks
  # No element reaches this, so it fills the search tree.
  never: x.dtype.max + 1
  type: int_type(bit_length(never) + 1, true)
  logic_levels: len([level for level < levels if not fpga_is_block_rom(folds << level, type.bits, fabric)])
  # Each level has the middle of each span that the levels before it leave.
  thresholds: |
    sequence<type> {
      for bank < banks, level in range(levels), turn < folds, span < (1 << level) {
        put clamp(t[turn * banks + bank, ((2 * span + 1) << (levels - 1 - level)) - 1] else never, x.dtype.min, never)
      }
    }
where:
  - require: x.dtype.is_int and x.dtype.bits <= 60 and y.dtype.bits < 32 and t.size > 0
    because: There must be thresholds, on integers of at most 60 bits, and the result must have fewer than 32.
  - require: count == 1 or min<bool>(c < t.shape[0], k < count - 1) { t[c, k] <= t[c, k + 1] }
    because: Each channel's thresholds must be in ascending order.
kernel:
  source: rg_threshold.v
  defines:
    PE: PE
    BANKS: banks
    FOLDS: folds
    LEVELS: levels
    X_BITS: x.dtype.bits
    X_FORMAT: rtl_format(x.dtype)
    T_BITS: type.bits
    Y_BITS: y.dtype.bits
    LOWEST: "y.dtype == bipolar ? 0 : lowest"
    LOGIC_LEVELS: logic_levels
    THRESHOLDS: "[folds << level for bank < banks, level < levels]"
  call: rg_threshold(x, thresholds, y)
  streams:
    x: {width: PE}
    y: {width: PE}
  figures:
    cycles: x.size / PE
    depth: 2 * levels
    price: |
      let memories = fold(total = fpga_logic(0, 0), level in range(levels)) {
        total + fpga_rom(folds << level, type.bits, level >= logic_levels, fabric)
      }
      fpga_logic(3, 2 * levels) + fpga_counter(folds) + PE * (memories + levels * type.bits * fpga_logic(1, 2))
tests:
  - given: {x: "int4[9,2]", t: "const int5[2,5] = [-8, -2, -2, 3, 8, -1, 0, 1, 2, 7]"}
    graph: integer.Threshold(x, t, lowest=-3, to=int3)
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
