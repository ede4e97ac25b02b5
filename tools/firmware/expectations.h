// What a self-test expects, as the interpreter works it out.

#ifndef REGRAFT_TOOLS_FIRMWARE_EXPECTATIONS_H_
#define REGRAFT_TOOLS_FIRMWARE_EXPECTATIONS_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "tools/compiler/compiler.h"

namespace regraft::firmware {

using Values = std::unordered_set<const ir::Value*>;
using Known = std::unordered_map<const ir::Value*, ir::Tensor>;

// As in harness/self_test.h.
inline constexpr uint32_t kEmptyChecksum = 2166136261U;
void AddToChecksum(std::string_view bytes, uint32_t& checksum);

// What a layer's checksum says. With kMayRound, a right build may give another.
enum class Check : uint8_t { kNone, kMayRound, kExact };

struct Expectations {
  // For each step.
  backends::Steps outputs;
  // For each step, and each of the compilation's reported layers.
  std::vector<std::vector<uint32_t>> checksums;
  std::vector<Check> checks;
  // For each step, those of the wanted values that it has.
  std::vector<Known> values;
  std::vector<std::string> notes;
};

// `model` is the compiler's graph as it was imported.
Expectations Expect(const compiler::Compiler& compiler, const ir::Graph& model,
                    const backends::Compilation& compilation, const backends::Steps& steps,
                    double tolerance, Values wanted);

// Eight hexadecimal digits that tell a model and its layers from others. --name does not count.
std::string BuildId(const compiler::Compiler& compiler, const backends::Compilation& compilation);

}  // namespace regraft::firmware

#endif  // REGRAFT_TOOLS_FIRMWARE_EXPECTATIONS_H_
