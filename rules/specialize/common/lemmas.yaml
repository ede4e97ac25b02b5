format: 1
functions: |
  # The arithmetic of requantize.h.
  fn raised_in_requantize(total: int, left: int, rounding: string) {
    let most = int32.max >> left
    rounding == "twice" ? wrap<int32>(total << left) : clamp(total, ~most, most) << left
  }

  fn requantized(total: int, multiplier: int, left: int, right: int, rounding: string) {
    let product = raised_in_requantize(total, left, rounding) * multiplier
    let fine = (product + (1 << 30)) >> 31
    wrap<int32>(rounding == "once" ? ((product >> (31 + right)) + 1) >> 1
      : rounding == "even" ? (fine + (1 << (right - 1)) - 1 + ((fine >> right) & 1)) >> right
      : (fine + ((1 << right) >> 1) - int(fine < 0 and right > 0)) >> right)
  }

  # [left, right], as `requantizer` gives them for a scale that is no power of two.
  fn requantizer_shifts(shift: int, rounding: string) {
    let any_multiplier = int32.max
    let found = requantizer(ldexp(float64(any_multiplier), shift - 31), rounding)
    [found.left_shift, found.right_shift]
  }
---
lemma: portable-requantize
doc: The portable kernels give the operator's steps, as far as 10 bits can tell them apart.
cases:
  rounding: '["twice", "once", "even"]'
  shift: range(-31, 21)
takes:
  total: int32
  multiplier: [(1 << 30) + 1, int32.max]
let:
  shifts: requantizer_shifts(shift, rounding)
  steps: requantized(total, multiplier, shifts[0], shifts[1], rounding)
# To round to even, it saturates a sum that its shift to the left would overflow. Nothing is claimed of those.
assume: rounding != "even" or raised_in_requantize(total, shifts[0], rounding) == total << shifts[0]
holds: saturate<int10>(steps) == saturate<int10>(rescale(total, multiplier, shift, rounding))
---
lemma: largest-multiplier-keeps-a-sum
doc: So a scale that is a power of two needs only its shift to round to even.
takes: {total: [1 - (1 << 30), 1 << 30]}
holds: high_multiply(total, int32.max) == total
---
lemma: shift-to-even
doc: Adding the bit above the fraction, and just under a half, sends ties to even.
cases: {bits: "range(1, 32)"}
takes: {total: int32}
holds: (total + (1 << (bits - 1)) - 1 + ((total >> bits) & 1)) >> bits == rescale(total, 1 << 30, 1 - bits, "even")
