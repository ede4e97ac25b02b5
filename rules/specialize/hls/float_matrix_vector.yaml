format: 1
rule: hls-float-matrix-vector
doc: PE rows of the matrix are worked on at once, each taking SIMD floats in a cycle.
phase: specialize
targets: [hls]
match: y = hls.FloatDense(x, const w, group=group)
params:
  SIMD: group * hls_widths(w.shape[1] / group)
  # An addition is taken to need 4 cycles, and a total's must end before its row comes round again.
  PE: |
    [width for width in hls_widths(w.shape[0])
      if SIMD == w.shape[1] or w.shape[0] / width >= 4 * SIMD / group or (width == 1 and SIMD == group)]
let:
  vectors: product(x.shape[:-1])
  rounds: w.shape[0] / PE
  folds: w.shape[1] / SIMD
  lanes: PE * SIMD
  weights: |
    hls_pack(reshape(
      tensor<w.dtype>(f < folds, r < rounds, p < PE, s < SIMD) { w[r * PE + p, f * SIMD + s] },
      [folds * rounds, lanes]))
  memory: hls_weight_memory(w, lanes)
  # The depth and bits of the totals, which later folds add to.
  totals: "folds == 1 ? HlsMemory(0, 0) : HlsMemory(rounds, PE * 32)"
where:
  - require: w.dtype.bits <= 32
    because: The weights may have 32 bits.
kernel:
  source: float_matrix_vector.hpp
  include: [weights.hpp]
  defines:
    VECTORS: vectors
    ROWS: w.shape[0]
    COLUMNS: w.shape[1]
    GROUP: group
    BITS: w.dtype.bits
    SHARING: hls_sharing(lanes, w.dtype)
    LOWEST: w.dtype.min
    STEP: hls_code_step(w.dtype)
  call: float_matrix_vector(x, weights, y)
  streams:
    x: {width: SIMD, step: word * rounds}
    y: {width: PE, step: "hls_last_round(word, rounds, folds)"}
  figures:
    cycles: vectors * folds * rounds
    lanes: lanes
    # A lane turns its weight into a float, and multiplies and adds in two DSP slices each.
    price: |
      fpga_logic(150, 100) + lanes * fpga_logic(8 * w.dtype.bits + 350, 500) + fpga_constants(memory.depth, memory.bits, fabric)
        + fpga_ram(max(totals.depth, 1), totals.bits, fabric)
    dsps: 4 * lanes
    ram_bits: totals.depth * totals.bits
tests:
  - given: {x: "float32[2,12]", w: "const int3[5,12]"}
    graph: hls.FloatDense(x, w, group=3)
  - given: {x: "float32[1,2]", w: "const int40[3,2]"}
    graph: hls.FloatDense(x, w, group=1)
    refused: may have 32 bits
