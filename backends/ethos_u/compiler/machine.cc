#include "backends/ethos_u/compiler/machine.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "backends/backend.h"
#include "backends/ethos_u/board/board.h"
#include "engine/base/byte_count.h"
#include "engine/base/text.h"
#include "engine/base/usage_error.h"

namespace regraft::backends::ethos_u {
namespace {

constexpr int64_t kDefaultFastBytes = 384 * 1024;

MemoryMode MemoryModeOf(const Job& job, const Board& board) {
  const MemoryMode mode = board.mode.value_or(MemoryMode::kSharedSram);
  const std::string& name = MemoryModeNames()[static_cast<size_t>(mode)];
  const std::vector<std::string>& own = job.target.Setting("memory_modes");
  if (std::ranges::count(own, name) > 0) return mode;
  const std::string given = job.settings.Text(kMemoryModeOption).value_or(name);
  throw UsageError(absl::StrCat(job.target.name, " has no memory mode ", name,
                                given == name ? "" : ", which " + Quoted(given) + " amounts to",
                                ". Give --memory-mode one of: ", absl::StrJoin(own, ", "), "."));
}

std::optional<int64_t> FastBytes(const Settings& settings) {
  const std::optional<std::string> text = settings.Text(kFastBytesOption);
  if (!text) return std::nullopt;
  try {
    if (const int64_t bytes = ParseByteCount(*text); bytes > 0) return bytes;
  } catch (const Error& error) {
    throw UsageError(absl::StrCat("--fast-ram-limit: ", error.what()));
  }
  throw UsageError("--fast-ram-limit must be above 0.");
}

}  // namespace

Machine MachineOf(const Job& job) {
  const Board board = BoardOf(job.settings);
  Machine machine{board.Around(ChipOf(job.target, *job.library)), MemoryModeOf(job, board)};
  const std::optional<int64_t> given = FastBytes(job.settings);
  if (machine.mode != MemoryMode::kDedicatedSram) {
    if (given) throw Error("--fast-ram-limit needs --memory-mode Dedicated_Sram.");
    return machine;
  }
  // TensorFlow Lite Micro finds room for the fast memory in its arena too.
  const int64_t most = std::min(given.value_or(board.sram_bytes.value_or(kDefaultFastBytes)),
                                job.settings.ram_limit.value_or(INT64_MAX));
  machine.fast_bytes = most / 16 * 16;
  return machine;
}

}  // namespace regraft::backends::ethos_u
