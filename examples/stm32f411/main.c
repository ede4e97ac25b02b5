// Reads one drawn digit, and prints which it is.

#include <math.h>

#include "digits.h"
#include "serial.h"

enum { kRows = DIGITS_INPUT_0_DIM_1, kColumns = DIGITS_INPUT_0_DIM_2 };

static const char kDrawing[kRows][kColumns + 1] = {
    "..####..",  //
    ".##..##.",  //
    ".....##.",  //
    "...###..",  //
    "....###.",  //
    ".....##.",  //
    ".##..##.",  //
    "..####..",  //
};

static unsigned char arena[DIGITS_ARENA_BYTES]
    __attribute__((aligned(DIGITS_ARENA_ALIGNMENT), section(".arena")));

// The model takes 0 for paper and 1 for ink.
static DIGITS_INPUT_0_TYPE quantize(float ink) {
  return (DIGITS_INPUT_0_TYPE)(lroundf(ink / DIGITS_INPUT_0_SCALE) + DIGITS_INPUT_0_ZERO_POINT);
}

static float dequantize(DIGITS_OUTPUT_0_TYPE score) {
  return DIGITS_OUTPUT_0_SCALE * (float)(score - DIGITS_OUTPUT_0_ZERO_POINT);
}

int main(void) {
  serial_start();

  DIGITS_INPUT_0_TYPE* pixel = digits_input_0(arena);
  for (int row = 0; row < kRows; ++row) {
    for (int column = 0; column < kColumns; ++column) {
      *pixel++ = quantize(kDrawing[row][column] == '#' ? 1.0F : 0.0F);
    }
  }

  if (digits_run(arena) != 0) {
    serial_print("The model failed.\r\n");
    return 1;
  }

  const DIGITS_OUTPUT_0_TYPE* scores = digits_output_0(arena);
  unsigned best = 0;
  for (unsigned digit = 1; digit < DIGITS_OUTPUT_0_ELEMENTS; ++digit) {
    if (scores[digit] > scores[best]) best = digit;
  }
  serial_print("This is a ");
  serial_print_number(best);
  serial_print(", with a probability of ");
  serial_print_number((unsigned)(100 * dequantize(scores[best])));
  serial_print("%.\r\n");
  return 0;
}
