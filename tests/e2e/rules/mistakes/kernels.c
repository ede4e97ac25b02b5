// The kernels of kernels.yaml.
#include <math.h>
#include <stddef.h>
#include <stdint.h>

static inline void abs_by_sixteen(const float* x, float* y, int size) {
  for (int block = size >> 4; block > 0; --block) {
    for (int k = 0; k < 16; ++k) *y++ = fabsf(*x++);
  }
  for (int left = size & 15; left > 0; --left) *y++ = fabsf(*x++);
}

static inline void not_by_two(const uint8_t* x, uint8_t* y, int size) {
  for (int i = 0; i < size; i += 2) {
    const uint8_t second = i + 1 < size ? (uint8_t)~x[i + 1] : 0;
    y[i] = (uint8_t)~x[i];
    if (i + 1 < size) y[i + 1] = second;
  }
}

static inline void neg_ahead(const volatile float* x, float* y, int size) {
  float next = x[0];
  for (int i = 0; i < size; ++i) {
    y[i] = -next;
    next = i + 1 < size ? x[i + 1] : 0;
  }
}

static inline void multiply_bytes(const int8_t* a, const int8_t* b, int32_t* y, int rows, int depth,
                                  int columns) {
  for (int i = 0; i < rows * columns; ++i) {
    int32_t total = 0;
    for (int k = 0; k < depth; ++k)
      total += a[i / columns * depth + k] * b[k * columns + i % columns];
    y[i] = total;
  }
}

static inline void transpose_bytes(const int8_t* x, int8_t* y, int rows, int columns) {
  for (int column = 0; column < columns; ++column) {
    for (int row = 0; row < rows; ++row) {
      const uint32_t at = row * columns + column;
      *y++ = x[at];
    }
  }
}

static inline void subtract_in_passes(const float* a, const float* b, float* y, int size) {
  for (int i = 0; i < size; ++i) y[i] = a[i];
  for (int i = 0; i < size; ++i) y[i] -= b[i];
}

static inline void relu_floats(const float* x, float* y, int size) {
  for (int i = 0; i < size; ++i) y[i] = x[i] < 0 ? 0 : x[i];
}

static inline void column_peaks(const int32_t* x, int32_t* y, void* scratch, int rows,
                                int columns) {
  int32_t* peaks = (int32_t*)scratch;
  for (int i = 0; i < rows * columns; ++i) {
    if (i < columns || x[i] > peaks[i % columns]) peaks[i % columns] = x[i];
  }
  for (int i = 0; i < columns; ++i) y[i] = peaks[i];
}

static inline void repeat_rows(const uint8_t* x, uint8_t* y, int rows, int width) {
  for (int row = 0; row < 2 * rows; ++row, y += width) {
    const uint8_t* from = x + row % rows * width;
    int i = 0;
    for (; i + 4 <= width; i += 4) *(uint32_t*)(y + i) = *(const uint32_t*)(from + i);
    for (; i < width; ++i) y[i] = from[i];
  }
}

static inline void dots(const int8_t* x, const int8_t* w, const int32_t* b, int32_t* y,
                        int first_row, int end_row, int columns, int depth, int x_line,
                        int w_line) {
  for (int row = first_row; row < end_row; ++row, x += x_line) {
    for (int column = 0; column < columns; ++column) {
      const int8_t* line = w + column * w_line;
      uint32_t sum = b != NULL ? (uint32_t)b[column] : 0;
      for (int k = 0; k < depth; k += 2) {
        const int32_t pair = x[k] * line[k] + (k + 1 < depth ? x[k + 1] * line[k + 1] : 0);
        sum += (uint32_t)pair;
      }
      *y++ = (int32_t)sum;
    }
  }
}

static inline void floor_floats(const float* x, float* y, int strip, int all) {
  for (int i = 0; i < strip; ++i) y[i] = floorf(x[i]);
  (void)all;
}
