#include "tools/cli/out_of_memory.h"

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <new>
#include <utility>

#include "engine/base/interrupts.h"

namespace regraft::cli {
namespace {

// For cleaning up, which needs a little.
constexpr size_t kSpareBytes = 1 << 20;
std::atomic<void*> spare;
int exit_status = 0;

[[noreturn]] void Exit() {
  thread_local bool has_begun = false;
  std::free(spare.exchange(nullptr));
  if (!std::exchange(has_begun, true)) CleanUpForGood();
  std::fputs("regraft: out of memory. Give it more, or use a smaller model or --shape.\n", stderr);
  std::_Exit(exit_status);
}

}  // namespace

void ExitWhenOutOfMemory(int status) {
  exit_status = status;
  std::free(spare.exchange(std::malloc(kSpareBytes)));
  std::set_new_handler(Exit);
}

}  // namespace regraft::cli
