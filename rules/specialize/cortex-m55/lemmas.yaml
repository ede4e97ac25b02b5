# The constants of rescale.yaml make helium.h round as the operator does.
format: 1
functions: |
  # The arithmetic of `m55_scale` in helium.h. `even` is as in M55Rounding.
  fn m55_scaled(total: int, multiplier: int, left: int, bits: int, rounding: string, even: int, mends_ties: bool) {
    let product = raised_in_requantize(total, left, rounding) * multiplier
    let value = even == 1 ? total : (product + (rounding == "once" ? 0 : 1 << 30)) >> 31
    value - (even > 0 ? 1 - ((value >> bits) & 1) : int(mends_ties and bits > 0 and value < 0))
  }

  # That of `m55_output`, in steps.
  fn m55_shifted(scaled: int, bits: int) { (((2 * scaled) >> bits) + 1) >> 1 }
---
lemma: m55-rescale
doc: A doubling multiplication and a rounding shift, or an offset and a shift, round twice or once.
cases:
  rounding: '["twice", "once"]'
  shift: range(1, 32)
takes:
  total: int32
  multiplier: [1 << 30, int32.max]
  zero_point: int8
let:
  scale: m55_saturating_scale(Channel(multiplier, shift, zero_point, 0, "plain"))
  scaled: m55_scaled(total, scale.multiplier, 0, m55_bits(shift, 0), rounding, 0, rounding == "twice")
  steps: rescale(total, multiplier, -shift, rounding)
holds: m55_shifted(scaled, shift) == steps and (scaled + scale.offset) >> (24 - scale.shift) == steps + zero_point
---
lemma: m55-rescale-before-relu
doc: Where a clamp hides the negative results, their ties need no mending.
cases: {shift: "range(1, 32)"}
takes: {total: int32, multiplier: uint31}
let:
  scaled: m55_scaled(total, multiplier, 0, shift, "twice", 0, false)
holds: max(m55_shifted(scaled, shift), 0) == max(rescale(total, multiplier, -shift, "twice"), 0)
---
lemma: m55-rescale-to-even
doc: Taking 1 from a value whose whole part is even sends its ties to even, as far as 8 bits can tell.
cases:
  form: '["even shift", "even product"]'
  shift: 'range(form == "even shift" ? 31 : 18)'
  # Outside the middle part, the sum saturates on its way into the product.
  part: "[[int32.min, -(1 << 26) - 1], [-(1 << 26), (1 << 26) - 1], [1 << 26, int32.max]]"
takes:
  total: part
  multiplier: '[1 << 30, form == "even shift" ? 1 << 30 : int32.max]'
  zero_point: int8
let:
  even: form_number(form)
  bits: m55_bits(shift, even)
  scale: m55_saturating_scale(Channel(multiplier, shift, zero_point, 0, form))
  scaled: 'm55_scaled(total, multiplier, even == 2 ? 5 : 0, bits, "even", even, false)'
  stored: saturate<int8>(rescale(total, multiplier, -shift, "even") + zero_point)
holds: |
  saturate<int8>(m55_shifted(scaled, bits) + zero_point) == stored
    and saturate<int8>((scaled + scale.offset) >> (24 - scale.shift)) == stored
---
lemma: m55-rescale-any-scale
doc: The general form, for extreme scales, gives what requantize.h gives.
cases:
  rounding: '["twice", "once", "even"]'
  right: range(int(rounding == "even"), 32)
takes: {raised: int32, multiplier: uint31}
let:
  bits: right + int(rounding == "once")
  scaled: m55_scaled(raised, multiplier, 0, bits, rounding, 2 * int(rounding == "even"), rounding == "twice")
holds: m55_shifted(scaled, bits) == requantized(raised, multiplier, 0, right, rounding)
