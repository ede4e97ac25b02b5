// The DSP instructions of the Cortex-M4, each with a portable twin. A word holds four int8 values
// or two int16 values, the first in its low bits. Sums are unsigned, because they may wrap.

#include <stdint.h>
#include <string.h>

#if defined(__ARM_FEATURE_DSP) && defined(__thumb2__) && defined(__GNUC__) && \
    defined(__ARM_FEATURE_UNALIGNED) && !defined(__ARM_BIG_ENDIAN)
#define M4_DSP 1
#else
#define M4_DSP 0
#ifdef __arm__
#pragma message("The kernels take slow paths. They need DSP instructions and unaligned access.")
#endif
#endif

// Inlining is what turns a layer's sizes into constants, so it must also happen at -Os.
#ifdef __GNUC__
#define M4_INLINE static inline __attribute__((always_inline, unused))
#else
#define M4_INLINE static inline
#endif

M4_INLINE int32_t m4_min(int32_t a, int32_t b) { return a < b ? a : b; }
M4_INLINE int32_t m4_max(int32_t a, int32_t b) { return a > b ? a : b; }

M4_INLINE int32_t m4_byte(uint32_t word, int index) { return (int8_t)(word >> 8 * index); }
M4_INLINE int32_t m4_low(uint32_t word) { return (int16_t)word; }
M4_INLINE int32_t m4_high(uint32_t word) { return (int16_t)(word >> 16); }

M4_INLINE uint32_t m4_halves(int32_t low, int32_t high) {
  return (uint16_t)low | (uint32_t)high << 16;
}

M4_INLINE uint32_t m4_bytes(int32_t a, int32_t b, int32_t c, int32_t d) {
  return m4_halves((uint8_t)a | (uint8_t)b << 8, (uint8_t)c | (uint8_t)d << 8);
}

#if M4_DSP

// An inner loop that needs all 14 registers is a whole function in assembly: no compiler can then
// claim one for a frame pointer. GCC would still put stack canaries and profiling calls before it,
// and those overwrite its arguments.
#define M4_ASSEMBLY                \
  static REGRAFT_CODE M4_NO_CANARY \
      __attribute__((naked, noinline, no_instrument_function, no_profile_instrument_function))
#if __has_attribute(no_stack_protector)
#define M4_NO_CANARY __attribute__((no_stack_protector))
#else
#define M4_NO_CANARY __attribute__((optimize("no-stack-protector")))
#endif
#define M4_ARGUMENT __attribute__((unused))

// Ends such a function. Its macros and register names would otherwise outlive it.
#define M4_FORGET(macros, registers) M4_EACH(".purgem", macros) M4_EACH(".unreq", registers)
#define M4_EACH(directive, names) ".irp name, " names "\n" directive " \\name \n .endr \n"

#define M4_UNROLL _Pragma("GCC unroll 16")

M4_INLINE uint32_t m4_load(const int8_t* from) {
  uint32_t word;
  __builtin_memcpy(&word, from, 4);
  return word;
}

M4_INLINE void m4_store(int8_t* to, uint32_t word) { __builtin_memcpy(to, &word, 4); }

// Bytes 0 and 2, or 1 and 3, as two halves.
M4_INLINE uint32_t m4_even(uint32_t bytes) {
  uint32_t halves;
  __asm__("sxtb16 %0, %1" : "=r"(halves) : "r"(bytes));
  return halves;
}

M4_INLINE uint32_t m4_odd(uint32_t bytes) {
  uint32_t halves;
  __asm__("sxtb16 %0, %1, ror #8" : "=r"(halves) : "r"(bytes));
  return halves;
}

// The same, added to two halves.
M4_INLINE uint32_t m4_add_even(uint32_t halves, uint32_t bytes) {
  uint32_t sums;
  __asm__("sxtab16 %0, %1, %2" : "=r"(sums) : "r"(halves), "r"(bytes));
  return sums;
}

M4_INLINE uint32_t m4_add_odd(uint32_t halves, uint32_t bytes) {
  uint32_t sums;
  __asm__("sxtab16 %0, %1, %2, ror #8" : "=r"(sums) : "r"(halves), "r"(bytes));
  return sums;
}

// Adds the top 32 bits of a 64-bit product.
M4_INLINE uint32_t m4_mac_top(uint32_t sum, int32_t a, int32_t b) {
  uint32_t result;
  __asm__("smmla %0, %1, %2, %3" : "=r"(result) : "r"(a), "r"(b), "r"(sum));
  return result;
}

M4_INLINE int32_t m4_saturate(int32_t value) {
  int32_t result;
  __asm__("ssat %0, #8, %1" : "=r"(result) : "r"(value));
  return result;
}

// The larger of each pair of bytes.
M4_INLINE uint32_t m4_larger(uint32_t a, uint32_t b) {
  uint32_t larger;
  __asm__("ssub8 %0, %1, %2\n sel %0, %1, %2" : "=&r"(larger) : "r"(a), "r"(b) : "cc");
  return larger;
}

#else

#define M4_UNROLL

M4_INLINE uint32_t m4_load(const int8_t* from) {
  return m4_bytes(from[0], from[1], from[2], from[3]);
}

M4_INLINE void m4_store(int8_t* to, uint32_t word) {
  for (int i = 0; i < 4; ++i) to[i] = (int8_t)m4_byte(word, i);
}

M4_INLINE uint32_t m4_add_even(uint32_t halves, uint32_t bytes) {
  return m4_halves(m4_low(halves) + m4_byte(bytes, 0), m4_high(halves) + m4_byte(bytes, 2));
}

M4_INLINE uint32_t m4_add_odd(uint32_t halves, uint32_t bytes) {
  return m4_add_even(halves, bytes >> 8);
}

M4_INLINE uint32_t m4_even(uint32_t bytes) { return m4_add_even(0, bytes); }
M4_INLINE uint32_t m4_odd(uint32_t bytes) { return m4_add_odd(0, bytes); }

M4_INLINE uint32_t m4_mac_top(uint32_t sum, int32_t a, int32_t b) {
  return sum + (uint32_t)((int64_t)a * b >> 32);
}

M4_INLINE int32_t m4_saturate(int32_t value) { return m4_min(m4_max(value, -128), 127); }

M4_INLINE uint32_t m4_larger(uint32_t a, uint32_t b) {
  return m4_bytes(m4_max(m4_byte(a, 0), m4_byte(b, 0)), m4_max(m4_byte(a, 1), m4_byte(b, 1)),
                  m4_max(m4_byte(a, 2), m4_byte(b, 2)), m4_max(m4_byte(a, 3), m4_byte(b, 3)));
}

#endif

// Adds the products of both halves, as SMLAD does.
M4_INLINE uint32_t m4_mac(uint32_t sum, uint32_t a, uint32_t b) {
  return sum + (uint32_t)(m4_low(a) * m4_low(b)) + (uint32_t)(m4_high(a) * m4_high(b));
}
