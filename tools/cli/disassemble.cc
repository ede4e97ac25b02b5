#include "tools/cli/disassemble.h"

#include <algorithm>
#include <iostream>

#include "engine/base/error.h"
#include "engine/base/files.h"
#include "engine/base/text.h"
#include "tools/disassembly/disassembly.h"

namespace regraft::cli {
namespace {

std::optional<disassembly::npu::MemoryMode> MemoryModeNamed(const std::string& name) {
  const std::vector<std::string>& names = disassembly::MemoryModeNames();
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) return std::nullopt;
  return static_cast<disassembly::npu::MemoryMode>(found - names.begin());
}

void List(const std::string& contents, const DisassembleOptions& options) {
  if (options.shows_commands) {
    std::cout << disassembly::CommandsText(contents);
    return;
  }
  const disassembly::Disassembly result =
      disassembly::Disassemble(contents, MemoryModeNamed(options.memory_mode));
  std::cout << (options.as_json ? disassembly::ListingJson(result)
                                : disassembly::ListingText(result));
  int64_t faults = 0;
  for (const disassembly::CommandStream& stream : result.streams)
    faults += std::ssize(stream.findings);
  if (faults > 0) throw Error("the checker found " + Counted(faults, "fault") + ".");
}

}  // namespace

bool Disassemble(const DisassembleOptions& options) {
  const std::string contents = ReadFile(options.path);
  WithContext([&] { return options.path; }, [&] { List(contents, options); });
  return true;
}

}  // namespace regraft::cli
