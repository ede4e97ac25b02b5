#ifndef REGRAFT_ENGINE_IR_KERNEL_H_
#define REGRAFT_ENGINE_IR_KERNEL_H_

#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "engine/ir/attribute.h"

namespace regraft::ir {

// The tuned implementation that a specialize rule chose for one node, with every expression in the
// rule worked out.
struct Kernel {
  struct Argument {
    enum class Kind : uint8_t {
      kInput,
      kOutput,
      kConstant,
      // The back end gives the rest. From kFirstRow on, they say which part of the node to compute.
      kScratch,
      kFirstRow,
      kEndRow,
      kFirstInputRow,
      kEndInputRow,
      kStripSize,
    };

    Kind kind = Kind::kConstant;
    // Which of the node's inputs or outputs.
    size_t index = 0;
    // For a constant: a number, a tensor or nothing, and a word to name it by.
    Attribute constant;
    std::string label;
  };
  using Settings = std::vector<std::pair<std::string, Attribute>>;

  std::string rule;
  // Paths of files.
  std::string source;
  std::vector<std::string> includes;
  Settings defines;
  Settings parameters;
  std::string function;
  std::vector<Argument> arguments;
  int64_t scratch_bytes = 0;
  int64_t overread_bytes = 0;
  // The inputs that the first output may overwrite.
  std::vector<size_t> in_place;
  // A slower form that needs less scratch memory, or null.
  std::shared_ptr<const Kernel> lean;
  // For a kernel on streams: the other rules that match, best first. The back end may take any.
  std::vector<std::string> alternatives;
};

}  // namespace regraft::ir

#endif  // REGRAFT_ENGINE_IR_KERNEL_H_
