# The ways in which the targets' headers build the rescaling primitives of target.yaml from 32-bit
# words. Each gives the low 32 bits of the definition.
format: 1
functions: |
  # The floor, plus the last bit that the shift drops.
  fn half_up_by_last_bit(a: int, bits: int) { (a >> bits) + (bits == 0 ? 0 : (a >> (bits - 1)) & 1) }
---
lemma: primitive-high-multiply
doc: The top word of a product with 2b is that of two Q0.31 numbers. If 2b does not fit in a signed word, adding `a` mends it.
takes: {a: int32, b: uint31}
let:
  wraps: b >= 1 << 30
  half: "wraps ? a * b - (a << 31) : a * b"
  mend: "wraps ? a : 0"
holds: (half >> 31) + mend == a * b >> 31 and ((half + (1 << 30)) >> 31) + mend == high_multiply(a, b)
---
lemma: primitive-high-multiply-any
doc: On AVX2, the only product that overflows gives the least int32, and is turned into the largest.
takes: {a: int32, b: int32}
let:
  low_bits: wrap<int32>((a * b + (1 << 30)) >> 31)
holds: "(low_bits == int32.min ? int32.max : low_bits) == high_multiply(a, b)"
---
lemma: primitive-shift-rounding
doc: Ties go away from zero if a negative number loses 1 first. On a Cortex-M4 that may wrap, and in lanes it saturates.
cases: {bits: "range(1, 32)"}
takes: {a: int32}
let:
  scalar: wrap<int32>((wrap<int32>(a + (a >> 31)) >> (bits - 1)) + 1) >> 1
  in_lanes: half_up_by_last_bit(saturate<int32>(a + (a >> 31)), bits)
holds: in_lanes == shift_rounding(a, bits) and (a in [int32.min, int32.max] or scalar == in_lanes)
---
lemma: primitive-rescale-once
doc: A shift by 32 bits or more needs only the top word of the doubled product.
cases: {shift: "range(-31, 0)"}
takes: {a: int32, b: uint31}
let:
  top: a * b >> 31
  steps: rescale(a, b, shift, "once")
holds: half_up_by_last_bit(top, -shift) == steps and wrap<int32>((top >> (-1 - shift)) + 1) >> 1 == steps
---
lemma: primitive-multiply-shift
doc: A rounded shift of a product is that of its low word, plus its top word moved into place.
cases: {bits: range(32)}
takes: {a: int32, b: int32}
let:
  parts: ((a * b >> 32) << (32 - bits)) + half_up_by_last_bit(wrap<uint32>(a * b), bits)
holds: wrap<int32>(parts) == wrap<int32>((a * b + ((1 << bits) >> 1)) >> bits)
---
lemma: primitive-multiply-to-even
doc: With the product split at bit 31, a tie loses a little first if its whole part is even.
cases:
  dropped: range(26, 32)
  bits: range(6, 32)
takes: {a: int32, b: uint31}
let:
  shift: dropped + bits - 31
  low: ((a * b) & int32.max) + (1 << (dropped - 1))
  high: wrap<int32>((a * b >> 31) + (low >> 31))
  keeps: (low & int32.max) >> dropped > 0 or (high >> shift) & 1 == 1
holds: half_up_by_last_bit(wrap<int32>(high + int(keeps) - 1), shift) == multiply_to_even(a, b, dropped, bits)
