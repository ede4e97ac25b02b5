// For `regraft test`: gives each operand of a kernel a plot of its own in a painted room, so that a
// stray write shows. With AddressSanitizer, a stray read does too.

void platform_print(const char* text);
void platform_fail(const char* complaint);

// An input has `from`, an output has `to`, and scratch memory has neither.
typedef struct {
  const char* name;
  const void* from;
  void* to;
  int32_t at, bytes;
} rg_plot;

static struct {
  unsigned char* room;
  int32_t bytes;
  const rg_plot* plots;
  int32_t count;
  unsigned char paint;
  const char* manner;
} rg_fence;

static void rg_blame(const char* deed, const char* place, const char* name) {
  const char* const words[] = {"the kernel ", deed, place, " `", name, "`", rg_fence.manner};
  for (int k = 0; k < 7; ++k) platform_print(words[k]);
  platform_fail(".");
}

// Names the nearest plot.
static void rg_trespass(const char* deed, int32_t at) {
  const rg_plot* before = rg_fence.plots;
  for (const rg_plot* plot = before; plot < rg_fence.plots + rg_fence.count; ++plot) {
    if (at < plot->at && at >= plot->at - 32) rg_blame(deed, " before the start of", plot->name);
    if (plot->at <= at && plot->at >= before->at) before = plot;
  }
  rg_blame(deed, " past the end of", before->name);
}

#ifdef __has_feature
#if __has_feature(address_sanitizer) && !defined(__SANITIZE_ADDRESS__)
#define __SANITIZE_ADDRESS__ 1
#endif
#endif

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>

const char* __asan_default_options(void) { return "detect_leaks=0:symbolize=0"; }

void __asan_on_error(void) {
  const char* deed = __asan_get_report_access_type() ? "writes" : "reads";
  const uintptr_t at = (uintptr_t)__asan_get_report_address() - (uintptr_t)rg_fence.room;
  if (at < (uintptr_t)rg_fence.bytes) rg_trespass(deed, (int32_t)at);
  rg_blame(deed, " outside an array, which AddressSanitizer calls a",
           __asan_get_report_description());
}
#else
#define ASAN_POISON_MEMORY_REGION(start, bytes)
#define ASAN_UNPOISON_MEMORY_REGION(start, bytes)
#endif

// The paint changes with the turn, and so does a result that depends on it.
static __attribute__((noinline)) void rg_enter(unsigned char* room, int32_t bytes,
                                               const rg_plot* plots, int32_t count,
                                               int32_t overread, int32_t turn, const char* manner) {
  rg_fence.room = room;
  rg_fence.bytes = bytes;
  rg_fence.plots = plots;
  rg_fence.count = count;
  rg_fence.paint = turn % 3 == 0 ? 0xA5 : turn % 3 == 1 ? 0x7F : 0xFF;
  rg_fence.manner = manner;
  memset(room, rg_fence.paint, bytes);
  ASAN_POISON_MEMORY_REGION(room, bytes);
  for (const rg_plot* plot = plots; plot < plots + count; ++plot) {
    ASAN_UNPOISON_MEMORY_REGION(room + plot->at, plot->bytes + overread);
    if (plot->from != NULL) memcpy(room + plot->at, plot->from, plot->bytes);
  }
  (void)overread;
}

// The input at the offset `shared` was the output's to overwrite.
static __attribute__((noinline)) void rg_leave(int32_t shared) {
  unsigned char* const room = rg_fence.room;
  const rg_plot* const end = rg_fence.plots + rg_fence.count;
  ASAN_UNPOISON_MEMORY_REGION(room, rg_fence.bytes);
  for (const rg_plot* plot = rg_fence.plots; plot < end; ++plot) {
    if (plot->from == NULL || plot->at == shared) continue;
    if (memcmp(room + plot->at, plot->from, plot->bytes) != 0)
      rg_blame("writes", " to its input", plot->name);
  }
  for (const rg_plot* plot = rg_fence.plots; plot < end; ++plot) {
    if (plot->to != NULL) memcpy(plot->to, room + plot->at, plot->bytes);
  }
  for (const rg_plot* plot = rg_fence.plots; plot < end; ++plot)
    memset(room + plot->at, rg_fence.paint, plot->bytes);
  if (room[0] == rg_fence.paint && memcmp(room, room + 1, rg_fence.bytes - 1) == 0) return;
  for (int32_t at = 0; at < rg_fence.bytes; ++at) {
    if (room[at] != rg_fence.paint) rg_trespass("writes", at);
  }
}
