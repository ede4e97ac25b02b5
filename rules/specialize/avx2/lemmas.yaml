format: 1
lemma: avx2-requantize
doc: "`i32_requantize` in integers.h rounds from a remainder, and gives what requantize.h gives."
cases:
  rounding: '["twice", "once", "even"]'
  right: range(int(rounding == "even"), 32)
takes: {raised: int32, multiplier: uint31}
let:
  high: 'wrap<int32>((raised * multiplier + (rounding == "once" ? 0 : 1 << 30)) >> 31)'
  whole: high >> right
  mask: (1 << right) - 1
  limit: '(mask >> 1) + (rounding == "even" ? 1 - (whole & 1) : int(high < 0))'
  steps: 'rounding == "once" ? wrap<int32>(whole + 1) >> 1 : wrap<int32>(whole + int((high & mask) > limit))'
holds: steps == requantized(raised, multiplier, 0, right, rounding)
