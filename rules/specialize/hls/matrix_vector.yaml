format: 1
rule: hls-matrix-vector
doc: PE rows of the matrix are worked on at once, each taking SIMD columns in a cycle.
phase: specialize
targets: [hls]
match: y = integer.Dense(x, const w, to=_)
params:
  PE: hls_widths(w.shape[0])
  SIMD: hls_widths(w.shape[1])
let:
  vectors: product(x.shape[:-1])
  rounds: w.shape[0] / PE
  folds: w.shape[1] / SIMD
  lanes: PE * SIMD
  weights: |
    hls_pack(reshape(
      tensor<w.dtype>(r < rounds, f < folds, p < PE, s < SIMD) { w[r * PE + p, f * SIMD + s] },
      [rounds * folds, lanes]))
  memory: hls_weight_memory(w, lanes)
  # The depth and bits of the vector, which later rounds read again.
  kept: "rounds == 1 ? HlsMemory(0, 0) : HlsMemory(folds, SIMD * x.dtype.bits)"
where:
  - require: hls_can_multiply(x, w, w.shape[1])
    because: The weights may have 32 bits, and a sum of products 63.
kernel:
  source: matrix_vector.hpp
  include: [weights.hpp]
  defines:
    VECTORS: vectors
    ROWS: w.shape[0]
    COLUMNS: w.shape[1]
    BITS: w.dtype.bits
    SHARING: hls_sharing(lanes, w.dtype)
    LOWEST: w.dtype.min
    STEP: hls_code_step(w.dtype)
  call: matrix_vector(x, weights, y)
  streams:
    x: {width: SIMD, step: word / folds * rounds * folds + word % folds}
    y: {width: PE, step: word * folds + folds - 1}
  figures:
    cycles: vectors * rounds * folds
    lanes: lanes
    price: |
      fpga_logic(150, 100) + hls_dots_price(x, w, y, PE, SIMD, fabric) + fpga_constants(memory.depth, memory.bits, fabric)
        + fpga_ram(max(kept.depth, 1), SIMD * x.dtype.bits, fabric)
    ram_bits: kept.depth * kept.bits
tests:
  - given: {x: "uint3[2,6]", w: "const int3[4,6]"}
    graph: integer.Dense(x, w, to=int9)
  - given: {x: "bipolar[1,40]", w: "const bipolar[3,40]"}
    graph: integer.Dense(x, w, to=int7)
  - given: {x: "int4[1,2]", w: "const int40[3,2]"}
    graph: integer.Dense(x, w, to=int50)
    refused: may have 32 bits
---
functions: |
  fn hls_can_multiply(x: tensor, w: tensor, terms: int) {
    w.dtype.bits <= 32 and x.dtype.bits + w.dtype.bits + bit_length(terms) <= 63
  }
