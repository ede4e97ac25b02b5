// Draws two squares in a camera image, and prints what the detector finds.

#include <stdio.h>
#include <string.h>

#include "detector.h"

enum { kWidth = 128, kColours = 3, kRowSize = 6 };
enum { kRed, kGreen, kBlue };

static unsigned char arena[DETECTOR_ARENA_BYTES] __attribute__((aligned(64)));

static void draw_square(uint8_t* image, int left, int top, int side, int colour) {
  for (int y = top; y < top + side; ++y) {
    for (int x = left; x < left + side; ++x) image[(y * kWidth + x) * kColours + colour] = 255;
  }
}

int main(void) {
  uint8_t* image = detector_input_0(arena);
  memset(image, 0, DETECTOR_INPUT_0_BYTES);
  draw_square(image, 10, 20, 24, kRed);
  draw_square(image, 80, 50, 20, kBlue);
  if (detector_run(arena) != 0) return 1;

  static const char* const names[] = {"red", "green", "blue"};
  const float* row = detector_output_0(arena);
  for (int k = 0; k < detector_output_0_dim(arena, 0); ++k, row += kRowSize) {
    printf("%s: centre %.0f,%.0f, size %.0fx%.0f\n", names[(int)row[5]], row[0], row[1], row[2],
           row[3]);
  }
  return 0;
}
