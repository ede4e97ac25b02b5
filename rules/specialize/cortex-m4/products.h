// Dot products of int8 inputs and weights, four taps to a word.
//
// SMLAD multiplies 16-bit halves, so a word of weights would need two instructions to unpack. The
// narrow form needs one. It stores two weights as the half h = 256 * w0 + w1, whose low byte is w1,
// and spreads two inputs into p = x0 and q = 256 * x1 + 127 - x0. Then
//
//   h * p + w1 * q = 256 * (w0 * x0 + w1 * x1) + 127 * w1
//
// and the bias cancels the last term. This costs 8 bits of the sum, and w0 cannot be -128. The wide
// form has neither limit: it unpacks both weights, and q = x1. packing.yaml packs the weights.

M4_INLINE uint32_t m4_spread_p(uint32_t inputs) { return m4_even(inputs); }

M4_INLINE uint32_t m4_spread_q(uint32_t inputs, int wide) {
  return wide ? m4_odd(inputs) : inputs ^ 0x007f007f;
}

// What the assembly does with each word of weights.
M4_INLINE uint32_t m4_mac_word(uint32_t sum, int32_t word, uint32_t p, uint32_t q, int wide) {
  const uint32_t weights = (uint32_t)word;
  return m4_mac(m4_mac(sum, wide ? m4_odd(weights) : weights, p), m4_even(weights), q);
}
