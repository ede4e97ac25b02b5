format: 1
rule: m4-add
doc: |
  TFLite rescales both operands and then their sum. The operand with the larger scale is only
  shifted, and the other has 256 values, so a table holds its results.
phase: specialize
targets: [cortex-m4]
match: y = tfl.Add(a, b, clamp=clamp)
let:
  coarse: "a.scale >= b.scale ? a : b"
  fine: "a.scale >= b.scale ? b : a"
  scales: add_scales(coarse, fine, y)
  # Each operand is below 2^8, is raised by 2^20, and is at least halved.
  channel: m4_channel(-(1 << 28), 1 << 28, scales[2], y, clamp, "twice")
  gain: 2
  scale: m4_scale(channel, gain, "twice")
  ties: m4_ties([channel], y, clamp, "twice")
  table: |
    let multiplier, shift = quantize_multiplier(scales[1])
    tensor<int32>(byte < 256) {
      let rescaled = rescale((wrap<int8>(byte) - fine.zero_point) * (1 << 20), multiplier, shift, "twice")
      wrap<int32>((rescaled - coarse.zero_point * (1 << 19)) * (1 << gain))
    }
where:
  - require: m4_is_int8(a) and m4_is_int8(b) and m4_is_int8(y)
    because: The tensors must be int8, with fixed sizes.
  - require: a.size == y.size and b.size == y.size
    because: Neither operand may be broadcast.
  - require: m4_fits([channel], gain)
    because: The output's scale is too far from those of the operands to be reached in 32 bits.
kernel:
  source: add.c
  include: [dsp.h, rescale.h]
  defines:
    MULTIPLIER: scale[0]
    OFFSET: scale[1]
    SHIFT: scale[2]
    TIE: m4_tie(ties, gain)
    LOW: stored_clamp(clamp, y)[0]
    HIGH: stored_clamp(clamp, y)[1]
  in_place: [a, b]
  call: add(coarse, fine, table, y, strip_size)
tests:
  - given:
      a: "int8[1,9,9,7] q(0.039, -128)"
      b: "int8[1,9,9,7] q(0.104, 4)"
    graph: tfl.Add(a, b, clamp=[0, inf], quant=q(0.051, -128))
  - given:
      a: "int8[1001] q(0.21, 38)"
      b: "int8[1001] q(0.083, -2)"
    graph: tfl.Add(a, b, quant=q(0.3, 5))
  # Many ties.
  - given:
      a: "int8[512] q(0.5, 1)"
      b: "const int8[512] q(0.5, -4)"
    graph: tfl.Add(a, b, clamp=[-70, 50], quant=q(1, 10))
  - given:
      a: "int8[5] q(1e-7, 127)"
      b: "int8[5] q(0.5, -128)"
    graph: tfl.Add(a, b, quant=q(3, -9))
  - given:
      a: "int16[4] q(0.5, 0)"
      b: "int16[4] q(0.5, 0)"
    graph: tfl.Add(a, b, quant=q(1, 0))
    refused: must be int8
  - given:
      a: "int8[2,4] q(0.5, 0)"
      b: "int8[4] q(0.5, 0)"
    graph: tfl.Add(a, b, quant=q(1, 0))
    refused: may be broadcast
  - given:
      a: "int8[4] q(0.5, 0)"
      b: "int8[4] q(0.5, 0)"
    graph: tfl.Add(a, b, quant=q(40, 0))
    refused: too far
