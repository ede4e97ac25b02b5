#include "tools/cli/command_line.h"

#ifdef REGRAFT_HAS_MIMALLOC
#include <mimalloc.h>

#include <new>

// mimalloc's own aborts if there is no memory, and calls no handler.
void* operator new(size_t bytes) {
  for (;;) {
    if (void* block = mi_malloc(bytes)) return block;
    const std::new_handler handler = std::get_new_handler();
    if (handler == nullptr) throw std::bad_alloc();
    handler();
  }
}

void* operator new[](size_t bytes) { return operator new(bytes); }

// Not every build of mimalloc replaces free().
void operator delete(void* block) noexcept { mi_free(block); }
void operator delete(void* block, size_t /*bytes*/) noexcept { mi_free(block); }
void operator delete[](void* block) noexcept { mi_free(block); }
void operator delete[](void* block, size_t /*bytes*/) noexcept { mi_free(block); }
#endif

int main(int argc, char** argv) {
#ifdef REGRAFT_HAS_MIMALLOC
  // Page faults would be a sixth of the time on a large graph.
  mi_option_enable(mi_option_large_os_pages);
#endif
  return regraft::cli::Main(argc, argv);
}
