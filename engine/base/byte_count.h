#ifndef REGRAFT_ENGINE_BASE_BYTE_COUNT_H_
#define REGRAFT_ENGINE_BASE_BYTE_COUNT_H_

#include <cstdint>
#include <string>

namespace regraft {

// Reads a size such as "65536", "512K", "128KiB" or "1M". K, M and G are powers of 1024, as in
// linker scripts. It throws for "KB" and the like, which some take for powers of 1000.
int64_t ParseByteCount(const std::string& text);

}  // namespace regraft

#endif  // REGRAFT_ENGINE_BASE_BYTE_COUNT_H_
