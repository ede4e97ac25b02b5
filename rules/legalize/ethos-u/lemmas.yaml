# The NPU rounds a layer's sums as TFLite does. `npu_records` gives it these multipliers and shifts.
format: 1
lemma: npu-rounds-twice
doc: The NPU's "double" rounding is TFLite's, unless TFLite's own shift to the left wraps.
cases: {shift: "range(-31, 31)"}
takes:
  total: "[int32.min, int32.max] >> max(shift, 0)"
  multiplier: uint31
holds: npu_scale(total, multiplier, 31 - shift, "double") == rescale(total, multiplier, shift, "twice")
---
lemma: npu-rounds-once
doc: Its "natural" rounding is a single one, with ties going up.
cases: {shift: "range(-31, 31)"}
takes: {total: int32, multiplier: uint31}
holds: npu_scale(total, multiplier, 31 - shift, "natural") == rescale(total, multiplier, shift, "once")
---
lemma: npu-rounds-wide-sums
doc: With a shortened multiplier, it rounds the sums of an int16 layer as TFLite does, wherever the result fits 32 bits.
cases:
  rounding: '["twice", "once"]'
  shift: range(-31, wide_multiplier_bits(rounding))
takes: {total: int39, multiplier: uint31}
let:
  bits: wide_multiplier_bits(rounding)
  scaled: npu_scale(total, short_multiplier(multiplier, bits), bits - shift, "natural")
holds: wrap<int32>(scaled) == rescale_total(total, int64, multiplier, shift, rounding)
