format: 1
rule: rtl-duplicate
doc: Each word is written to both streams in the cycle in which it is read.
phase: specialize
targets: [rtl]
match: first, second = hls.Duplicate(x)
params:
  PE: hls_widths(x.size)
kernel:
  source: rg_duplicate.v
  defines: {BITS: PE * x.dtype.bits}
  call: rg_duplicate(x, first, second)
  streams:
    x: {width: PE}
    first: {width: PE}
    second: {width: PE}
  figures: {cycles: x.size / PE, luts: 3}
tests:
  - given: {x: "int3[6]"}
    graph: hls.Duplicate(x)
    target: rtl-icarus
---
rule: rtl-convert-width
doc: The narrower side moves a word in every cycle, whatever the ratio of the widths.
phase: specialize
targets: [rtl]
match: y = hls.ConvertWidth(x, x_width=x_width, y_width=y_width)
let:
  narrower: min(x_width, y_width)
  unit: hls_common_width(x_width, y_width)
  held_bits: (max(x_width, y_width) - unit) * x.dtype.bits
where:
  - require: x_width != y_width
    because: The widths must differ.
kernel:
  source: rg_convert_width.v
  defines: {UNIT_BITS: unit * x.dtype.bits, IN: x_width / unit, OUT: y_width / unit}
  call: rg_convert_width(x, y)
  streams:
    x: {width: x_width, step: word * x_width / narrower}
    y: {width: y_width, step: "hls_spread(word, narrower, y_width)"}
  figures:
    cycles: x.size / narrower
    price: |
      fpga_logic(8 + fpga_choice_luts(x_width / unit, y_width * x.dtype.bits, fabric), held_bits)
        + rtl_levels((x_width + y_width) / unit) * fpga_logic(2, 1)
    ram_bits: held_bits
tests:
  - given: {x: "int3[24]"}
    graph: hls.ConvertWidth(x, x_width=4, y_width=6)
    target: rtl-icarus
  - given: {x: "uint8[30]"}
    graph: hls.ConvertWidth(x, x_width=5, y_width=2)
    target: rtl-icarus
  - given: {x: "int3[6]"}
    graph: hls.ConvertWidth(x, x_width=2, y_width=2)
    refused: must differ
