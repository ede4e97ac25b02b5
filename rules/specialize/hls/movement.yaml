format: 1
rule: hls-pad
doc: A word of SIMD channels is written in every cycle, either from the input or as padding.
phase: specialize
targets: [hls]
match: y = hls.Pad(x, pads=pads, value=value)
params:
  SIMD: hls_widths(x.shape[3])
let:
  pixel: x.shape[3] / SIMD
  row: x.shape[2] * pixel
kernel:
  source: movement.hpp
  defines:
    IMAGES: x.shape[0]
    HEIGHT: x.shape[1]
    WIDTH: x.shape[2]
    CHANNELS: x.shape[3]
    TOP: pads[0]
    LEFT: pads[1]
    BOTTOM: pads[2]
    RIGHT: pads[3]
    VALUE: value
  call: pad(x, y)
  streams:
    x:
      width: SIMD
      step: |
        let padded_row = word / row / x.shape[1] * y.shape[1] + word / row % x.shape[1] + pads[0]
        (padded_row * y.shape[2] + pads[1]) * pixel + word % row
    y: {width: SIMD}
  figures: {cycles: y.size / SIMD, luts: 70 + SIMD * x.dtype.bits}
tests:
  - given: {x: "int3[2,2,3,2]"}
    graph: hls.Pad(x, pads=[1, 0, 2, 1], value=-3)
---
rule: hls-upsample
doc: A word of PE channels is written in every cycle, from the input or from the row that is kept.
phase: specialize
targets: [hls]
match: y = integer.Upsample(x, factors=factors)
params:
  PE: hls_widths(x.shape[3])
let:
  pixel: x.shape[3] / PE
  row: x.shape[2] * pixel
kernel:
  source: movement.hpp
  defines:
    ROWS: x.shape[0] * x.shape[1]
    WIDTH: x.shape[2]
    CHANNELS: x.shape[3]
    FACTOR_H: factors[0]
    FACTOR_W: factors[1]
  call: upsample(x, y)
  streams:
    x:
      width: PE
      step: word / row * row * product(factors) + word % row / pixel * pixel * factors[1] + word % pixel
    y: {width: PE}
  figures:
    cycles: y.size / PE
    price: fpga_logic(80 + PE * x.dtype.bits, 50) + fpga_ram(row, PE * x.dtype.bits, fabric)
    ram_bits: row * PE * x.dtype.bits
tests:
  - given: {x: "int3[2,2,3,2]"}
    graph: integer.Upsample(x, factors=[2, 3])
---
rule: hls-concat
doc: In row-major order, a join takes a run of elements from each tensor in turn.
phase: specialize
targets: [hls]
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
  source: movement.hpp
  defines: {TURNS: "product(y.shape[:axis])", A_WORDS: a_words, B_WORDS: b_words}
  call: concat(a, b, y)
  streams:
    a: {width: PE, step: word + word / a_words * b_words}
    b: {width: PE, step: word + (word / b_words + 1) * a_words}
    y: {width: PE}
  figures: {cycles: y.size / PE, luts: 50 + PE * y.dtype.bits}
tests:
  - given: {a: "int3[3,2,2]", b: "int3[3,3,2]"}
    graph: Concat(a, b, axis=1)
  - given: {a: "float32[2,3]"}
    graph: Concat(a, a, axis=1)
  - given: {a: "int8[1] q(3, 0)", b: "int8[3] q(5, 0)"}
    graph: Concat(a, b, axis=0)
    refused: one scale
---
rule: hls-reorder
doc: A Transpose that keeps its first axes in place needs to hold only what lies within them.
phase: specialize
targets: [hls]
match: y = Transpose(x, perm=perm)
params:
  PE: hls_widths(product(x.shape[max([-1, hls_moved_axes(perm)...]) + 1:]))
let:
  first: min([x.rank, hls_moved_axes(perm)...])
  groups: product(x.shape[:first])
  words: product(x.shape[first:]) / PE
  # For each element of a group in the output, where it is in the input.
  sources: |
    reshape(tensor<int32>(i... < y.shape[first:]) { offset_of(i[inverse_permutation(perm[first:] - first)], x.shape[first:]) },
      [words, PE])
  order: tensor<uint16>(k < words) { wrap<uint16>(sources[k, 0] / PE) }
  bits: PE * x.dtype.bits
where:
  - require: groups > 1 and words * PE <= 65536
    because: The axes that stay first must split the tensor into groups of at most 65536 elements.
  - require: hls_share_steps([x, y])
    because: The tensors must have one scale and zero point, or none.
kernel:
  source: movement.hpp
  defines:
    GROUPS: groups
    DISTANCE: words - max<int32>(k < words) { abs(order[k] - k) }
  call: reorder(x, order, y)
  streams:
    x: {width: PE}
    y: {width: PE, step: word + words}
  figures:
    cycles: (groups + 1) * words
    price: fpga_logic(70, 50) + fpga_ram(2 * words, bits, fabric) + fpga_constants(words, bit_length(words), fabric)
    ram_bits: 2 * words * bits
tests:
  # Between two other nodes, since the host does a Transpose at either end.
  - given: {x: "int8[3,2,4,3,2]"}
    graph: Neg(Transpose(Neg(x), perm=[0, 3, 1, 2, 4]))
  - given: {x: "int8[3,2]"}
    graph: Transpose(x, perm=[1, 0])
    refused: split the tensor
  - given: {x: "int8[3,2,4] q(0.5, 0)"}
    graph: Transpose(x, perm=[0, 2, 1], quant=q(2, 0))
    refused: one scale
---
functions: |
  fn hls_moved_axes(perm: ints) { [axis for axis < len(perm) if perm[axis] != axis] }
