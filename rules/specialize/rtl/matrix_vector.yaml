format: 1
rule: rtl-matrix-vector
doc: PE rows of the matrix are worked on at once, each taking SIMD columns in a cycle.
phase: specialize
targets: [rtl]
match: y = integer.Dense(x, const w, to=_)
params:
  PE: hls_widths(w.shape[0])
  SIMD: hls_widths(w.shape[1])
  PER_DSP: rtl_dsp_choices(x.dtype, w.dtype, PE, fabric)
  MEMORY: rtl_memory_choices(w.size / (PE * SIMD))
let:
  rounds: w.shape[0] / PE
  folds: w.shape[1] / SIMD
  lanes: PE * SIMD
  weights: |
    tensor<w.dtype>(line < rounds * folds, p < PE, s < SIMD) { w[line / folds * PE + p, line % folds * SIMD + s] }
  how: fpga_products(x.dtype, w.dtype, fpga_product_range(x, w, w.size), SIMD, PER_DSP, fabric)
  # The figures are worked out for every folding, so they look at only a few weights.
  likely: fpga_products(x.dtype, w.dtype, fpga_product_range(x, w, 251), SIMD, PER_DSP, fabric)
  kept: "rounds == 1 ? 1 : folds"
  fetch: 'kept > 1 or MEMORY == "block" ? 2 : 1'
where:
  - require: x.dtype.bits + w.dtype.bits <= 62
    because: A product may have 62 bits.
kernel:
  source: rg_matrix_vector.v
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
    KEPT_MEMORY: fpga_ram_kind(kept, SIMD * x.dtype.bits, fabric)
  call: rg_matrix_vector(x, weights, y)
  streams:
    x: {width: SIMD, step: word / folds * rounds * folds + word % folds}
    y: {width: PE, step: word * folds + folds - 1}
  figures:
    cycles: y.size / PE * folds
    depth: fetch + rtl_dots_depth(likely, SIMD)
    lanes: lanes
    price: |
      fpga_logic(8, 12) + fpga_counter(folds) + fpga_counter(rounds * folds)
        + fpga_dots(likely, PE, SIMD, x.dtype, w.dtype, y.dtype, fabric)
        + fpga_rom(rounds * folds, lanes * w.dtype.bits, MEMORY == "block", fabric)
        + fpga_logic(0, MEMORY == "block" ? lanes * w.dtype.bits : 0)
        + (fetch == 1 ? fpga_logic(0, SIMD * x.dtype.bits) : fpga_ram(kept, SIMD * x.dtype.bits, fabric))
    ram_bits: "rounds == 1 ? 0 : w.shape[1] * x.dtype.bits"
tests:
  - given: {x: "uint3[2,6]", w: "const int3[4,6]"}
    graph: integer.Dense(x, w, to=int9)
    target: rtl-icarus
  - given: {x: "bipolar[1,40]", w: "const bipolar[3,40]"}
    graph: integer.Dense(x, w, to=int7)
    target: rtl-icarus
  - given: {x: "int8[2,5]", w: "const uint3[3,5]"}
    graph: integer.Dense(x, w, to=int8)
    target: rtl-icarus
  - given: {x: "int2[2,5]", w: "const int7[3,5]"}
    graph: integer.Dense(x, w, to=int12)
    target: rtl-icarus
  - given: {x: "uint8[2,5]", w: "const int8[3,5]"}
    graph: integer.Dense(x, w, to=int32)
    target: rtl-icarus
  - given: {x: "int24[1,2]", w: "const int40[3,2]"}
    graph: integer.Dense(x, w, to=int64)
    refused: 62 bits
