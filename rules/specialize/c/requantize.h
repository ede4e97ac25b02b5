// Turns a 32-bit sum into a count of output steps, as `rescale` in rules/functions does. The
// shifts are those of `requantizers` in layers.yaml.

// The product and then the shift are rounded; the ties of the shift go away from zero.
static inline int32_t requantize_twice(int32_t sum, int32_t multiplier, int left, int right) {
  const int32_t raised = (int32_t)((uint32_t)sum << left);
  const int64_t product = ((int64_t)raised * multiplier + (1 << 30)) >> 31;
  const int64_t half = ((int64_t)1 << right) >> 1;
  return (int32_t)((product + half - (product < 0 && right > 0)) >> right);
}

// Ties go up. A sum that is too large to be shifted left gives a result that saturates anyway.
static inline int32_t requantize_once(int32_t sum, int32_t multiplier, int left, int right) {
  const int32_t most = INT32_MAX >> left;
  const int64_t raised = (int64_t)(sum < ~most ? ~most : sum > most ? most : sum) * (1 << left);
  return (int32_t)((((raised * multiplier) >> (31 + right)) + 1) >> 1);
}
