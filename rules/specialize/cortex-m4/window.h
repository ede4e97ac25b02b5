// The geometry of a sliding window.
//
// A windowed kernel computes the output rows [first_row, end_row). Its `y` points at the first of
// them, and its `x` at the first input row that they span, padding apart. So it runs on a strip of
// rows in a line buffer as it does on a whole image.

typedef struct {
  int size;     // of the input
  int outputs;  // how many windows there are
  int taps, stride, dilation;
  int pad;  // before the input
} m4_axis;

// Where the window of an output starts in the input; negative in the padding.
M4_INLINE int m4_start(m4_axis axis, int output) { return output * axis.stride - axis.pad; }

// The input row that a kernel's `x` points at.
M4_INLINE int m4_origin(m4_axis rows, int first_row) {
  return m4_max(m4_start(rows, first_row), 0);
}

// Whether any window reaches into the padding. It is known at compile time, so a layer without
// padding pays for no bounds checks.
M4_INLINE int m4_is_padded(m4_axis axis) {
  return axis.pad > 0 ||
         m4_start(axis, axis.outputs - 1) + (axis.taps - 1) * axis.dilation >= axis.size;
}

M4_INLINE int m4_inside(m4_axis axis, int at) {
  return !m4_is_padded(axis) || (unsigned)at < (unsigned)axis.size;
}

// Whether all of the window that starts at `start` is inside the input.
M4_INLINE int m4_is_whole(m4_axis axis, int start) {
  return m4_inside(axis, start) && m4_inside(axis, start + (axis.taps - 1) * axis.dilation);
}
