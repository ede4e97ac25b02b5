format: 1
rule: hls-depthwise
doc: PE channels are worked on at once. When those are all of them, so are SIMD taps.
phase: specialize
targets: [hls]
match: y = hls.Depthwise(x, const w, to=_)
params:
  PE: hls_widths(w.shape[1])
  SIMD: "PE == w.shape[1] ? hls_widths(w.shape[0]) : [1]"
let:
  lanes: PE * SIMD
  folds: w.shape[1] / PE
  weights: hls_pack(reshape(w, [w.size / lanes, lanes]))
  memory: hls_weight_memory(w, lanes)
where:
  - require: hls_can_multiply(x, w, w.shape[0])
    because: The weights may have 32 bits, and a sum of products 63.
kernel:
  source: channelwise.hpp
  include: [weights.hpp]
  defines:
    WINDOWS: x.size / w.size
    TAPS: w.shape[0]
    CHANNELS: w.shape[1]
    BITS: w.dtype.bits
    SHARING: hls_sharing(lanes, w.dtype)
    LOWEST: w.dtype.min
    STEP: hls_code_step(w.dtype)
  call: depthwise(x, weights, y)
  streams:
    x: {width: lanes}
    y: {width: PE, step: "hls_last_round(word, folds, w.shape[0] / SIMD)"}
  figures:
    cycles: x.size / lanes
    lanes: lanes
    price: |
      fpga_logic(120, 100) + PE * hls_dots_price(x, w, y, 1, SIMD, fabric) + fpga_constants(memory.depth, memory.bits, fabric)
        + fpga_ram(folds, PE * y.dtype.bits, fabric)
    ram_bits: w.shape[1] * y.dtype.bits
tests:
  - given: {x: "int5[3,12]", w: "const int3[4,3]"}
    graph: hls.Depthwise(x, w, to=int10)
  - given: {x: "int4[1,2]", w: "const int40[1,2]"}
    graph: hls.Depthwise(x, w, to=int50)
    refused: may have 32 bits
---
rule: hls-pool
doc: It is folded as the depthwise unit is, and has no weights.
phase: specialize
targets: [hls]
match: y = hls.Pool(x, taps=taps, mode=mode, to=_)
params:
  PE: hls_widths(y.shape[-1])
  SIMD: "PE == y.shape[-1] ? hls_widths(taps) : [1]"
let:
  folds: y.shape[-1] / PE
where:
  - require: x.dtype.bits + bit_length(taps) <= 63
    because: A sum may have 63 bits.
kernel:
  source: channelwise.hpp
  include: [weights.hpp]
  defines:
    WINDOWS: product(x.shape[:-1])
    TAPS: taps
    CHANNELS: y.shape[-1]
    IS_MAX: int(mode == "max")
  call: pool(x, y)
  streams:
    x: {width: PE * SIMD}
    y: {width: PE, step: "hls_last_round(word, folds, taps / SIMD)"}
  figures:
    cycles: x.size / (PE * SIMD)
    price: fpga_logic(80, 50) + PE * SIMD * y.dtype.bits * fpga_logic(2, 1) + fpga_ram(folds, PE * y.dtype.bits, fabric)
    ram_bits: y.shape[-1] * y.dtype.bits
tests:
  - given: {x: "int5[3,12]"}
    graph: hls.Pool(x, taps=4, mode="max")
  - given: {x: "uint2[3,12]"}
    graph: hls.Pool(x, taps=6, mode="sum", to=uint5)
  - given: {x: "int64[1,4]"}
    graph: hls.Pool(x, taps=4, mode="sum")
    refused: 63 bits
---
functions: |
  # A window's results are written during the last of its rounds.
  shared fn hls_last_round(word: int, folds: int, rounds: int) { (word / folds * rounds + rounds - 1) * folds + word % folds }
