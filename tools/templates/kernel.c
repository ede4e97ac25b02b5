// The kernel of the rule NAME. It can use <math.h>, <stdint.h> and <string.h>.

// KERNEL() gives each copy of this file its own names.
static REGRAFT_CODE void KERNEL(run)(const float* x, float* y, int size) {
  for (int row = 0; row < size; row += WIDTH) {
    for (int i = 0; i < WIDTH; ++i) y[row + i] = fabsf(x[row + i]);
  }
}
