// Turns a sum of products into an int8 output. rescale.yaml derives the constants, and shows why
// one multiplication and one shift round exactly as the operator does.

// `tie` is taken from negative sums, so that their ties round away from zero; it is 0 for a layer
// that clamps those away. `low` and `high` are the fused activation.
M4_INLINE int8_t m4_rescale(uint32_t sum, int32_t multiplier, int32_t offset, int32_t shift,
                            int32_t tie, int32_t low, int32_t high) {
  const uint32_t scaled = m4_mac_top((uint32_t)offset, (int32_t)sum, multiplier);
  int32_t value = m4_saturate((int32_t)(scaled - (uint32_t)(tie & (int32_t)sum >> 31)) >> shift);
  if (low > -128) value = m4_max(value, low);
  if (high < 127) value = m4_min(value, high);
  return (int8_t)value;
}

// The same as an assembler macro, which works in place and reads only the low byte of `shift`. The
// statement that holds it has the operands `tie`, `low`, `high` and `common_shift`, and purges it
// at its end. The last is 0 unless all channels have that shift, which then costs no instruction.
#define M4_RESCALE_MACRO                             \
  ".macro rescale sum, multiplier, offset, shift \n" \
  "  .if %c[tie]                                 \n" \
  "    cmp \\sum, #0                             \n" \
  "  .endif                                      \n" \
  "  smmla \\sum, \\sum, \\multiplier, \\offset  \n" \
  "  .if %c[tie]                                 \n" \
  "    it lt                                     \n" \
  "    sublt \\sum, \\sum, %[tie]                \n" \
  "  .endif                                      \n" \
  "  .if %c[common_shift]                        \n" \
  "    ssat \\sum, #8, \\sum, asr %[common_shift]\n" \
  "  .else                                       \n" \
  "    asr \\sum, \\sum, \\shift                 \n" \
  "    ssat \\sum, #8, \\sum                     \n" \
  "  .endif                                      \n" \
  "  .if %c[low] > -128                          \n" \
  "    cmp \\sum, %[low]                         \n" \
  "    it lt                                     \n" \
  "    movlt \\sum, %[low]                       \n" \
  "  .endif                                      \n" \
  "  .if %c[high] < 127                          \n" \
  "    cmp \\sum, %[high]                        \n" \
  "    it gt                                     \n" \
  "    movgt \\sum, %[high]                      \n" \
  "  .endif                                      \n" \
  ".endm                                         \n"
