format: 1
rule: rtl-pad
doc: A word of SIMD channels is written in every cycle, either from the input or as padding.
phase: specialize
targets: [rtl]
match: y = hls.Pad(x, pads=pads, value=value)
params:
  SIMD: hls_widths(x.shape[3])
let:
  pixel: x.shape[3] / SIMD
  row: x.shape[2] * pixel
where:
  - require: x.dtype.is_int and x.dtype.bits < 32
    because: The elements must be integers of fewer than 32 bits.
kernel:
  source: rg_pad.v
  defines:
    SIMD: SIMD
    BITS: x.dtype.bits
    VALUE: "x.dtype == bipolar ? int(value > 0) : value"
    TOP: pads[0]
    HEIGHT: x.shape[1]
    BOTTOM: pads[2]
    LEFT: pads[1] * pixel
    WIDTH: row
    RIGHT: pads[3] * pixel
  call: rg_pad(x, y)
  streams:
    x:
      width: SIMD
      step: |
        let padded_row = word / row / x.shape[1] * y.shape[1] + word / row % x.shape[1] + pads[0]
        (padded_row * y.shape[2] + pads[1]) * pixel + word % row
    y: {width: SIMD}
  figures:
    cycles: y.size / SIMD
    price: "[16 + SIMD * x.dtype.bits, 0, 0, 4 + rtl_levels(y.shape[1]) + rtl_levels(y.shape[2] * pixel), 0]"
tests:
  - given: {x: "int3[2,2,3,2]"}
    graph: hls.Pad(x, pads=[1, 0, 2, 1], value=-3)
    target: rtl-icarus
  - given: {x: "bipolar[1,2,2,1]"}
    graph: hls.Pad(x, pads=[0, 1, 0, 0], value=-1)
    target: rtl-icarus
  - given: {x: "int40[1,2,2,1]"}
    graph: hls.Pad(x, pads=[0, 1, 0, 0], value=1)
    refused: fewer than 32 bits
---
rule: rtl-concat
doc: In row-major order, a join takes a run of elements from each tensor in turn.
phase: specialize
targets: [rtl]
match: y = Concat(a, b, axis=axis)
params:
  PE: "[width for width in hls_widths(product(a.shape[axis:])) if product(b.shape[axis:]) % width == 0]"
let:
  a_words: product(a.shape[axis:]) / PE
  b_words: product(b.shape[axis:]) / PE
where:
  - require: hls_share_steps([a, b, y])
    because: The tensors must have one scale and zero point, or none.
kernel:
  source: rg_concat.v
  defines: {BITS: PE * y.dtype.bits, A_WORDS: a_words, B_WORDS: b_words}
  call: rg_concat(a, b, y)
  streams:
    a: {width: PE, step: word + word / a_words * b_words}
    b: {width: PE, step: word + (word / b_words + 1) * a_words}
    y: {width: PE}
  figures:
    cycles: y.size / PE
    price: fpga_logic(8 + PE * y.dtype.bits, 1) + fpga_counter(a_words + b_words)
tests:
  - given: {a: "int3[3,2,2]", b: "int3[3,3,2]"}
    graph: Concat(a, b, axis=1)
    target: rtl-icarus
  - given: {a: "uint2[2,3]"}
    graph: Concat(a, a, axis=1)
    target: rtl-icarus
  - given: {a: "int8[1] q(3, 0)", b: "int8[3] q(5, 0)"}
    graph: Concat(a, b, axis=0)
    refused: one scale
---
rule: rtl-split
doc: In row-major order, a cut gives a run of elements to each part in turn.
phase: specialize
targets: [rtl]
match: a, b = Split(x, axis=axis, split=_)
params:
  PE: "[width for width in hls_widths(product(a.shape[axis:])) if product(b.shape[axis:]) % width == 0]"
let:
  a_words: product(a.shape[axis:]) / PE
  b_words: product(b.shape[axis:]) / PE
where:
  - require: hls_share_steps([x, a, b])
    because: The tensors must have one scale and zero point, or none.
kernel:
  source: rg_split.v
  defines: {BITS: PE * x.dtype.bits, A_WORDS: a_words, B_WORDS: b_words}
  call: rg_split(x, a, b)
  streams:
    x: {width: PE}
    a: {width: PE, step: word + word / a_words * b_words}
    b: {width: PE, step: word + (word / b_words + 1) * a_words}
  figures:
    cycles: x.size / PE
    price: fpga_logic(8, 1) + fpga_counter(a_words + b_words)
tests:
  - given: {x: "int3[3,5,2]"}
    graph: Split(x, axis=1, split=[2, 3])
    target: rtl-icarus
  - given: {x: "int8[3] q(0.5, 3)"}
    graph: Split(x, axis=0, split=[1, 2], quant=q(2, 0))
    refused: one scale
---
rule: rtl-upsample
doc: A word of PE channels is written in every cycle, from the input or from the row that is kept.
phase: specialize
targets: [rtl]
match: y = integer.Upsample(x, factors=factors)
params:
  PE: hls_widths(x.shape[3])
let:
  pixel: x.shape[3] / PE
  row: x.shape[2] * pixel
kernel:
  source: rg_upsample.v
  defines:
    BITS: PE * x.dtype.bits
    PIXEL: pixel
    WIDTH: x.shape[2]
    FACTOR_H: factors[0]
    FACTOR_W: factors[1]
    ROW_MEMORY: fpga_ram_kind(row, PE * x.dtype.bits, fabric)
  call: rg_upsample(x, y)
  streams:
    x:
      width: PE
      step: word / row * row * product(factors) + word % row / pixel * pixel * factors[1] + word % pixel
    y: {width: PE}
  figures:
    cycles: y.size / PE
    depth: 2
    price: fpga_logic(25, 20) + rtl_levels(row) * fpga_logic(2, 3) + fpga_ram(row, PE * x.dtype.bits, fabric)
    ram_bits: row * PE * x.dtype.bits
tests:
  - given: {x: "int3[2,2,3,2]"}
    graph: integer.Upsample(x, factors=[2, 3])
    target: rtl-icarus
