# The constants of rescale.yaml make `m4_rescale` round as the operator does, for every sum that
# `m4_channel_fits` lets pass.
format: 1
functions: |
  # The arithmetic of `m4_rescale` in rescale.h, up to its clamp.
  fn m4_rescaled(raised: int, scale: M4Scale, form: string, zero_point: int) {
    let top = wrap<int32>(scale.offset + ((raised * scale.multiplier) >> 32))
    let scaled = form == "plain" ? top - (raised < 0 ? scale.tie : 0)
      : form == "even shift" ? raised + scale.offset + ((raised >> scale.shift) & 1)
      : top - scale.tie / 32 * (((top >> scale.shift) & 1) ^ (zero_point & 1))
    wrap<int32>(scaled) >> scale.shift
  }

  # `m4_scale` asks of the output only whether its clamp hides the negative results.
  fn m4_scale_with(channel: Channel, gain: int, rounding: string, hides_negatives: bool) {
    m4_scale(channel, gain, with_quant(tensor<int8>([0]), q(1, 0)), [hides_negatives ? 0 : -inf, inf], rounding)
  }
---
lemma: m4-rescale
doc: One multiplication and one shift round twice, as TFLite does, or once.
cases:
  rounding: '["twice", "once"]'
  gain: range(2, 9)
  shift: range(2 - gain, 25 - gain)
takes:
  total: "[-1, 1] * (int32.max >> gain)"
  multiplier: [1 << 30, int32.max]
  zero_point: int8
let:
  scale: m4_scale_with(Channel(multiplier, shift, zero_point, 0, "plain"), gain, rounding, false)
holds: m4_rescaled(total << gain, scale, "plain", zero_point) == rescale(total, multiplier, -shift, rounding) + zero_point
---
lemma: m4-rescale-before-relu
doc: Where a clamp hides the negative results, their ties need no mending.
cases:
  gain: range(2, 9)
  shift: range(1, 25 - gain)
takes:
  total: "[-1, 1] * (int32.max >> gain)"
  multiplier: [1 << 30, int32.max]
  zero_point: int8
let:
  scale: m4_scale_with(Channel(multiplier, shift, zero_point, 0, "plain"), gain, "twice", true)
  stored: m4_rescaled(total << gain, scale, "plain", zero_point)
holds: max(stored - zero_point, 0) == max(rescale(total, multiplier, -shift, "twice"), 0)
---
lemma: m4-rescale-to-even
doc: Taking a little from a product that would be an odd number of steps sends its ties to even.
cases:
  gain: [7, 8]
  shift: range(-4, 25 - gain)
  parity: [0, 1]
takes:
  total: "[-1, 1] * (int32.max >> gain)"
  multiplier: [1 << 30, int32.max]
  half_zero_point: int7
let:
  zero_point: 2 * half_zero_point + parity
  scale: m4_scale_with(Channel(multiplier, shift, zero_point, 0, "even product"), gain, "even", false)
holds: m4_rescaled(total << gain, scale, "even product", parity) == rescale(total, multiplier, -shift, "even") + zero_point
---
lemma: m4-shift-to-even
doc: With a power of two, adding the bit above the fraction sends ties to even.
cases:
  gain: range(9)
  shift: range(23 - gain)
takes:
  total: "[-1, 1] * ((int32.max >> gain) - (258 << shift))"
  zero_point: int8
let:
  scale: m4_scale_with(Channel(1 << 30, shift, zero_point, 0, "even shift"), gain, "even", false)
holds: m4_rescaled(total << gain, scale, "even shift", zero_point) == rescale(total, 1 << 30, -shift, "even") + zero_point
---
lemma: m4-int16-rescale
doc: The two ways of int16/integers.h to rescale a 32-bit sum are the operator's.
cases: {shift: "range(-31, 0)"}
takes: {total: int32, multiplier: uint31}
let:
  rounded: (total * multiplier + (1 << 30)) >> 31
  twice: (((rounded - int(rounded < 0)) >> ~shift) + 1) >> 1
  once: (((total * multiplier >> 31) >> ~shift) + 1) >> 1
  from_top: "shift < -1 ? ((total * multiplier >> 32) + (1 << (-2 - shift))) >> ~shift : once"
holds: |
  twice == rescale(total, multiplier, shift, "twice") and once == rescale(total, multiplier, shift, "once") and from_top == once
