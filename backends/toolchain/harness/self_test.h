// The part of a self-test that is the same for every model. It runs the steps, times and checks
// each layer, compares the outputs, and prints the log that `regraft profile --log` reads.
//
// The file that includes it has the model's tables, and defines the two functions declared below.

#include <stddef.h>
#include <stdint.h>
#include <string.h>

static void rg_fill_inputs(void* arena, uint32_t step);
static void rg_check_outputs(const void* arena, uint32_t step);

// Each of the functions may be null.
struct rg_counter {
  const char* unit;
  // It counts up, and may wrap round.
  uint32_t (*read)(void);
  void (*start)(void);
  void (*stop)(void);
};
// `read` sets this if more time has passed than it could count.
static int rg_has_lost_count;

// The first thing of its kind that differs.
struct rg_difference {
  int is_found;
  // For a layer, `element` is 0, or else 1 more than the number of a segment in it.
  uint32_t number, step, element;
};

static struct {
  int (*put)(int);
  uint32_t (*read)(void);
  uint32_t last_reading;
  struct rg_difference exact_layer, rounding_layer, output;
  // The last stands for what a run does after its layers.
  struct rg_layer {
    uint64_t time;
    uint32_t checksum;
    uint8_t has_lost_count, differs;
  } layers[RG_LAYERS];
} rg_test;

static void rg_note(struct rg_difference* first, uint32_t number, uint32_t step, uint32_t element) {
  if (!first->is_found) *first = (struct rg_difference){1, number, step, element};
}

// --- Layers ---

static void rg_start_timing(void) {
  if (rg_test.read) rg_test.last_reading = rg_test.read();
  rg_has_lost_count = 0;
}

// It is 32-bit FNV-1a.
#define RG_EMPTY_CHECKSUM 2166136261U

static void rg_add_to_checksum(uint32_t* checksum, const void* first, uint32_t runs, size_t stride,
                               size_t bytes) {
  for (uint32_t run = 0; run < runs; ++run) {
    const uint8_t* const start = (const uint8_t*)first + (size_t)run * stride;
    for (size_t k = 0; k < bytes; ++k) *checksum = (*checksum ^ start[k]) * 16777619U;
  }
}

static struct rg_difference* rg_first_like(uint32_t layer) {
  return rg_layers[layer].check == RG_EXACT ? &rg_test.exact_layer : &rg_test.rounding_layer;
}

// The checksum's time is not counted.
static void rg_on_layer(int32_t number, const void* result, int32_t runs, size_t stride,
                        size_t bytes) {
  const uint32_t now = rg_test.read ? rg_test.read() : 0;
  struct rg_layer* const layer = &rg_test.layers[number];
  const uint32_t passed = now - rg_test.last_reading;
  layer->time += passed;
  if (rg_has_lost_count) layer->has_lost_count = 1;
  rg_add_to_checksum(&layer->checksum, result, (uint32_t)runs, stride, bytes);
  rg_start_timing();
}

static int rg_run_step(void* arena, uint32_t step) {
  for (uint32_t k = 0; k < RG_LAYERS; ++k)
    rg_test.layers[k] = (struct rg_layer){0, RG_EMPTY_CHECKSUM, 0, rg_test.layers[k].differs};
  rg_fill_inputs(arena, step);
  rg_start_timing();
  const int status = RG_RUN(arena, rg_on_layer);
  rg_on_layer(RG_LAYERS - 1, NULL, 0, 0, 0);
  if (status != 0) return status;
  for (uint32_t k = 0; k < RG_LAYERS; ++k) {
    const enum rg_check check = rg_layers[k].check;
    if (check == RG_UNCHECKED || rg_test.layers[k].checksum == rg_checksums[step][k]) continue;
    rg_test.layers[k].differs = 1;
    rg_note(rg_first_like(k), k, step, 0);
  }
  rg_check_outputs(arena, step);
  return 0;
}

// --- Outputs ---

enum rg_kind { RG_BOOL, RG_UNSIGNED, RG_SIGNED, RG_FLOAT };

// What an output must be in one step.
struct rg_expected {
  enum rg_kind kind;
  size_t element_bytes;
  int rank;
  const int32_t* shape;
  // The least and the greatest that each element may be.
  const uint8_t *low, *high;
};

// Puts elements in order, with NaN last. It needs no floats, so no compiler flag can change it.
static uint64_t rg_place_of(const struct rg_expected* type, const uint8_t* elements, size_t index) {
  const size_t bytes = type->element_bytes;
  uint64_t bits = 0;
  for (size_t k = bytes; k > 0; --k) bits = bits << 8 | elements[index * bytes + k - 1];
  if (type->kind == RG_BOOL) return bits != 0;
  if (type->kind == RG_UNSIGNED) return bits;
  uint64_t sign = 0x80;
  for (size_t k = 1; k < bytes; ++k) sign <<= 8;
  if (type->kind == RG_SIGNED) return bits ^ sign;
  const uint64_t infinity = bytes == 2 ? 0x7C00U : bytes == 4 ? 0x7F800000U : 0x7FF0000000000000U;
  const uint64_t size = bits & (sign - 1);
  if (size > infinity) return ~(uint64_t)0;
  return bits == size ? sign + size : sign - size;
}

#define RG_WRONG_SHAPE (~(uint32_t)0)

static inline void rg_check_output(uint32_t number, uint32_t step, const void* arena,
                                   const void* output, int (*dim)(const void*, int),
                                   const struct rg_expected* want) {
  size_t elements = 1;
  for (int axis = 0; axis < want->rank; ++axis) {
    if (dim(arena, axis) != want->shape[axis])
      rg_note(&rg_test.output, number, step, RG_WRONG_SHAPE);
    elements *= (size_t)want->shape[axis];
  }
  for (size_t k = 0; k < elements; ++k) {
    const uint64_t place = rg_place_of(want, output, k);
    if (place < rg_place_of(want, want->low, k) || place > rg_place_of(want, want->high, k))
      rg_note(&rg_test.output, number, step, (uint32_t)k);
  }
}

// --- The log ---

static void rg_print(const char* text) {
  for (; *text != 0; ++text) rg_test.put(*text);
}

static void rg_print_number(const char* before, uint64_t number) {
  char digits[21] = {0};
  char* first = &digits[20];
  do {
    *--first = (char)('0' + number % 10);
    number /= 10;
  } while (number > 0);
  rg_print(before);
  rg_print(first);
}

static void rg_print_result(uint32_t layer, int differs, int was_checked) {
  if (differs) {
    rg_print(rg_layers[layer].check == RG_EXACT ? "WRONG, " : "inexact, ");
  } else {
    rg_print(was_checked ? "right, " : "unchecked, ");
  }
}

// Nothing must depend on what the arena held.
static void rg_prepare(void* arena) {
  memset(arena, 0xA5, RG_ARENA_BYTES);
  RG_RESET(arena);
}

// --- The layers inside an NPU's runs ---

#ifdef RG_SEGMENTS
static struct {
  uint32_t step;
  // The segment that the driver failed in.
  const struct rg_segment* failed;
  struct {
    uint8_t was_checked, differs;
  } layers[RG_INNER_LAYERS];
} rg_inner;

static void rg_check_segment(uint32_t number, const uint8_t* arena) {
  const struct rg_segment* const segment = &rg_segments[number];
  const uint32_t step = rg_inner.step, want = rg_segment_checksums[step][number];
  if (want == 0) return;
  const uint8_t* const memories[] = {arena, RG_FAST_MEMORY};
  uint32_t checksum = RG_EMPTY_CHECKSUM;
  for (uint32_t k = segment->first_patch; k < segment->end_patch; ++k) {
    const struct rg_patch* const patch = &rg_patches[k];
    const uint8_t* row = memories[patch->is_fast] + patch->start;
    for (uint32_t y = 0; y < patch->rows; ++y, row += patch->row_stride)
      rg_add_to_checksum(&checksum, row, patch->runs, patch->run_stride, patch->bytes);
  }
  rg_inner.layers[segment->inner_layer].was_checked = 1;
  if (checksum == want) return;
  rg_inner.layers[segment->inner_layer].differs = 1;
  const uint32_t outer = rg_inner_layers[segment->inner_layer].outer;
  struct rg_difference* const first = rg_first_like(outer);
  const int is_earlier = step != first->step      ? step < first->step
                         : outer != first->number ? outer < first->number
                                                  : first->element == 0;
  if (!first->is_found || is_earlier) *first = (struct rg_difference){1, outer, step, number + 1};
}

// Takes the place of one stream of commands. Like the model's own calls, it returns 0 or 2.
static int rg_run_segments(int stream, const uint8_t* commands, size_t bytes, void* arena) {
  int is_cut = 0;
  for (uint32_t k = 0; k < RG_SEGMENTS; ++k) {
    if (rg_segments[k].stream != stream) continue;
    is_cut = 1;
    if (RG_INVOKE(rg_segments[k].commands, rg_segments[k].bytes, arena) != 0) {
      rg_inner.failed = &rg_segments[k];
      return 2;
    }
    rg_check_segment(k, arena);
  }
  return is_cut || RG_INVOKE(commands, bytes, arena) == 0 ? 0 : 2;
}

// Runs all steps again.
static int rg_check_inner_layers(void* arena) {
  memset(&rg_inner, 0, sizeof rg_inner);
  rg_prepare(arena);
  RG_DETOUR = rg_run_segments;
  int status = 0;
  for (; rg_inner.step < RG_STEPS && status == 0; ++rg_inner.step) {
    rg_fill_inputs(arena, rg_inner.step);
    status = RG_RUN(arena, NULL);
  }
  RG_DETOUR = NULL;
  return status;
}

static void rg_print_inner_layers(uint32_t outer) {
  for (uint32_t k = 0; k < RG_INNER_LAYERS; ++k) {
    if (rg_inner_layers[k].outer != outer) continue;
    rg_print_number("self-test layer ", outer);
    rg_print_number(".", rg_inner_layers[k].number);
    rg_print(": ");
    rg_print_result(outer, rg_inner.layers[k].differs, rg_inner.layers[k].was_checked);
    rg_print(rg_inner_layers[k].name);
    rg_print("\r\n");
  }
}

static void rg_print_segment(const char* before, const struct rg_segment* segment) {
  const struct rg_inner_layer* const layer = &rg_inner_layers[segment->inner_layer];
  rg_print_number(before, layer->outer);
  rg_print_number(".", layer->number);
  rg_print(", ");
  rg_print(layer->name);
  const int is_one = segment->first_operation == segment->last_operation;
  rg_print_number(is_one ? ", at operation " : ", at operations ", segment->first_operation);
  if (!is_one) rg_print_number(" to ", segment->last_operation);
  rg_print_number(" of commands_", (uint64_t)segment->stream);
}

// Returns 0 if it knows no more than the outer layer.
static int rg_print_inner_difference(const char* before, const struct rg_difference* first) {
  if (first->element > 0) rg_print_segment(before, &rg_segments[first->element - 1]);
  return first->element > 0;
}

// `first` is the layer that was named, if any.
static void rg_print_inner_problems(const struct rg_difference* first) {
  if (rg_inner.failed) {
    rg_print_segment("self-test problem: the driver failed in layer ", rg_inner.failed);
    rg_print("\r\n");
    return;
  }
  for (uint32_t k = 0; k < RG_INNER_LAYERS && first != NULL && first->element == 0; ++k) {
    if (rg_inner_layers[k].outer != first->number || !rg_inner.layers[k].was_checked) continue;
    rg_print("self-test problem: its layers are right one at a time, so suspect their order\r\n");
    return;
  }
}
#else
#define rg_check_inner_layers(arena) 0
#define rg_print_inner_layers(outer)
#define rg_print_inner_difference(before, first) 0
#define rg_print_inner_problems(first)
#endif

// --- The whole test ---

// Returns the sum of their times.
static uint64_t rg_print_layers(const char* unit, int were_checked) {
  uint64_t total = 0;
  for (uint32_t k = 0; k < RG_LAYERS; ++k) {
    const struct rg_layer* const layer = &rg_test.layers[k];
    rg_print_number("self-test layer ", k);
    rg_print_number(layer->has_lost_count ? ": over " : ": ", layer->time);
    rg_print(" ");
    rg_print(unit);
    rg_print(", ");
    rg_print_result(k, layer->differs, were_checked && rg_layers[k].check != RG_UNCHECKED);
    rg_print(rg_layers[k].name);
    rg_print("\r\n");
    rg_print_inner_layers(k);
    total += layer->time;
  }
  return total;
}

static void rg_print_differences(void) {
  const struct rg_difference exact = rg_test.exact_layer, output = rg_test.output;
  const struct rg_difference layer = exact.is_found ? exact : rg_test.rounding_layer;
  const int names_layer = layer.is_found && (exact.is_found || output.is_found);
  if (names_layer) {
    const char* const start = "self-test problem: the first layer that differs is ";
    if (!rg_print_inner_difference(start, &layer)) {
      rg_print_number(start, layer.number);
      rg_print(", ");
      rg_print(rg_layers[layer.number].name);
    }
    if (RG_STEPS > 1) rg_print_number(", in step ", layer.step);
    if (!exact.is_found) rg_print(", perhaps only by the rounding of floats");
    rg_print("\r\n");
  }
  rg_print_inner_problems(names_layer ? &layer : NULL);
  if (!output.is_found) return;
  rg_print_number("self-test problem: output ", output.number);
  if (output.element == RG_WRONG_SHAPE) {
    rg_print(" has another shape");
  } else {
    rg_print_number(" differs at element ", output.element);
  }
  if (RG_STEPS > 1) rg_print_number(", in step ", output.step);
  rg_print("\r\n");
}

static int rg_self_test(void* arena, int (*put)(int), const struct rg_counter* counter) {
  memset(&rg_test, 0, sizeof rg_test);
  rg_test.put = put;
  rg_test.read = counter->read;
  rg_print("\r\nself-test begin: " RG_TITLE "\r\n");

  const int has_arena = arena != NULL && (uintptr_t)arena % RG_ARENA_ALIGNMENT == 0;
  int status = 0;
  if (has_arena) {
    rg_prepare(arena);
    if (counter->start) counter->start();
    for (uint32_t step = 0; step < RG_STEPS && status == 0; ++step)
      status = rg_run_step(arena, step);
    if (counter->stop) counter->stop();
    const int inner_status = rg_check_inner_layers(arena);
    if (status == 0) status = inner_status;
    RG_RESET(arena);
  }

  const int has_run = has_arena && status == 0;
  const uint64_t total = rg_print_layers(counter->unit, has_run);
  rg_print_differences();
  if (!has_run) {
    rg_print_number(has_arena ? "self-test problem: the run failed, with status "
                              : "self-test problem: the arena is null, or not aligned to ",
                    has_arena ? (uint64_t)status : RG_ARENA_ALIGNMENT);
    rg_print("\r\n");
  }
  const int has_passed = has_run && !rg_test.exact_layer.is_found && !rg_test.output.is_found;
  rg_print_number(has_passed ? "self-test end: PASS, " : "self-test end: FAIL, ", total);
  rg_print(" ");
  rg_print(counter->unit);
  rg_print(" in all\r\n");
  return !has_passed;
}
