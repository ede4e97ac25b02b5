// Weights are packed into 32-bit chunks, and a line of chunks is read in each cycle. Where a cycle
// needs only a few bits, SHARING cycles have one line between them.

namespace rg {

// A weight is LOWEST + STEP * its BITS bits.
template <int LANES, int BITS, int SHARING, int64_t LOWEST, int STEP, int LINES, int CHUNKS>
int64_t weight_at(const uint32_t (&memory)[LINES][CHUNKS], unsigned cycle, unsigned lane) {
#pragma HLS INLINE
  constexpr unsigned SLOTS = 32 / BITS;
  constexpr uint32_t MASK = UINT32_MAX >> (32 - BITS);
  const unsigned chunk = SHARING > 1 ? 0 : lane / SLOTS;
  const unsigned slot = SHARING > 1 ? cycle % SHARING * LANES + lane : lane % SLOTS;
  return LOWEST + STEP * static_cast<int64_t>(memory[cycle / SHARING][chunk] >> slot * BITS & MASK);
}

}  // namespace rg
