#ifdef REGRAFT_HAS_MIMALLOC
#include <mimalloc.h>
#endif

#include "tools/cli/command_line.h"

int main(int argc, char** argv) {
#ifdef REGRAFT_HAS_MIMALLOC
  // Page faults would be a sixth of the time on a large graph.
  mi_option_enable(mi_option_large_os_pages);
#endif
  return regraft::cli::Main(argc, argv);
}
