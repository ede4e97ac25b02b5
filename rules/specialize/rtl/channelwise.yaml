format: 1
rule: rtl-depthwise
doc: PE channels are worked on at once. When those are all of them, so are SIMD taps.
phase: specialize
targets: [rtl]
match: y = hls.Depthwise(x, const w, to=_)
params:
  PE: hls_widths(w.shape[1])
  SIMD: "PE == w.shape[1] ? hls_widths(w.shape[0]) : [1]"
  PER_DSP: rtl_dsp_choices(x.dtype, w.dtype, 1, fabric)
  MEMORY: rtl_memory_choices(w.size / (PE * SIMD))
let:
  lanes: PE * SIMD
  rounds: w.shape[0] / SIMD
  folds: w.shape[1] / PE
  weights: |
    tensor<w.dtype>(line < rounds * folds, p < PE, s < SIMD) { w[line / folds * SIMD + s, line % folds * PE + p] }
  how: fpga_products(x.dtype, w.dtype, fpga_product_range(x, w, w.size), SIMD, PER_DSP, fabric)
  # The figures are worked out for every folding, so they look at only a few weights.
  likely: fpga_products(x.dtype, w.dtype, fpga_product_range(x, w, 251), SIMD, PER_DSP, fabric)
  fetch: 'MEMORY == "block" ? 2 : 1'
where:
  - require: x.dtype.bits + w.dtype.bits <= 62
    because: A product may have 62 bits.
kernel:
  source: rg_depthwise.v
  defines:
    PE: PE
    SIMD: SIMD
    ROUNDS: rounds
    FOLDS: folds
    X_BITS: x.dtype.bits
    X_FORMAT: rtl_format(x.dtype)
    W_BITS: w.dtype.bits
    W_FORMAT: rtl_format(w.dtype)
    Y_BITS: y.dtype.bits
    PER_DSP: PER_DSP
    GROUP: how.group
    LEAST: how.least
    TERM_BITS: how.term_bits
    WEIGHTS_MEMORY: rtl_memory_kind(MEMORY)
    TOTALS_MEMORY: fpga_ram_kind(folds, PE * y.dtype.bits, fabric)
  call: rg_depthwise(x, weights, y)
  streams:
    x: {width: lanes}
    y: {width: PE, step: "hls_last_round(word, folds, rounds)"}
  figures:
    cycles: x.size / lanes
    depth: fetch + rtl_dots_depth(likely, SIMD)
    lanes: lanes
    price: |
      fpga_logic(8, 12 + fetch * lanes * x.dtype.bits) + fpga_counter(folds) + fpga_counter(rounds) + fpga_counter(rounds * folds)
        + PE * fpga_dots(likely, 1, SIMD, x.dtype, w.dtype, y.dtype, fabric)
        + fpga_rom(rounds * folds, lanes * w.dtype.bits, MEMORY == "block", fabric)
        + rtl_ring(folds == 1 ? 0 : folds, PE * y.dtype.bits, fabric)
    ram_bits: w.shape[1] * y.dtype.bits
tests:
  - given: {x: "int5[3,12]", w: "const int3[4,3]"}
    graph: hls.Depthwise(x, w, to=int10)
    target: rtl-icarus
  - given: {x: "int24[1,2]", w: "const int40[1,2]"}
    graph: hls.Depthwise(x, w, to=int64)
    refused: 62 bits
---
rule: rtl-pool
doc: It is folded as the depthwise unit is, and has no weights.
phase: specialize
targets: [rtl]
match: y = hls.Pool(x, taps=taps, mode=mode, to=_)
params:
  PE: hls_widths(y.shape[-1])
  SIMD: "PE == y.shape[-1] ? hls_widths(taps) : [1]"
let:
  folds: y.shape[-1] / PE
kernel:
  source: rg_pool.v
  defines:
    PE: PE
    SIMD: SIMD
    ROUNDS: taps / SIMD
    FOLDS: folds
    IS_MAX: int(mode == "max")
    X_BITS: x.dtype.bits
    X_FORMAT: rtl_format(x.dtype)
    Y_BITS: y.dtype.bits
    TOTALS_MEMORY: fpga_ram_kind(folds, PE * y.dtype.bits, fabric)
  call: rg_pool(x, y)
  streams:
    x: {width: PE * SIMD}
    y: {width: PE, step: "hls_last_round(word, folds, taps / SIMD)"}
  figures:
    cycles: x.size / (PE * SIMD)
    depth: 2 + rtl_levels(SIMD)
    price: |
      fpga_logic(8, 6 + PE * SIMD * x.dtype.bits) + fpga_counter(folds) + fpga_counter(taps / SIMD)
        + PE * (mode == "max" ? SIMD * fpga_logic(2 * x.dtype.bits, x.dtype.bits)
                              : fpga_tree(SIMD, x.dtype.bits, fabric) + fpga_logic(y.dtype.bits, y.dtype.bits))
        + rtl_ring(folds == 1 ? 0 : folds, PE * y.dtype.bits, fabric)
    ram_bits: y.shape[-1] * y.dtype.bits
tests:
  - given: {x: "int5[3,12]"}
    graph: hls.Pool(x, taps=4, mode="max")
    target: rtl-icarus
  - given: {x: "bipolar[5,6]"}
    graph: hls.Pool(x, taps=2, mode="max")
    target: rtl-icarus
  - given: {x: "uint2[3,12]"}
    graph: hls.Pool(x, taps=6, mode="sum", to=uint5)
    target: rtl-icarus
