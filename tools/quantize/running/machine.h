// Runs a float model node by node, so that every tensor can be seen, any tensor can be rounded, and
// weights can be changed with no new build.

#ifndef REGRAFT_TOOLS_QUANTIZE_RUNNING_MACHINE_H_
#define REGRAFT_TOOLS_QUANTIZE_RUNNING_MACHINE_H_

#include <map>
#include <optional>
#include <unordered_map>
#include <vector>

#include "tools/quantize/algebra/arrays.h"
#include "tools/quantize/running/runners.h"

namespace regraft::quantize {

// One input of a node. Equal constants are one value, but each use is quantised on its own.
struct Operand {
  const ir::Node* node = nullptr;
  size_t input = 0;

  const ir::Value& value() const { return *node->inputs[input]; }
};

// How a run differs from the float model.
struct Changes {
  void Set(const Operand& operand, const ir::Tensor& constant) {
    constants[operand.node].insert_or_assign(operand.input, constant);
  }

  // By the number of the node's input.
  std::unordered_map<const ir::Node*, std::map<size_t, ir::Tensor>> constants;
  std::unordered_map<const ir::Value*, Levels> rounded;
  // Only for RunAgain().
  std::unordered_map<const ir::Value*, ir::Tensor> replaced;
};

class Machine {
 public:
  // Every tensor of one run.
  using Values = std::vector<std::optional<ir::Tensor>>;

  // The graph has no branches, loops or states, and must outlive this.
  Machine(const ir::Graph& graph, const rules::Library& library, const rules::Target& target,
          int64_t runs);

  // Any thread may call these. The second repeats only the nodes that the changes reach.
  Values Run(const std::vector<ir::Tensor>& inputs, const Changes& changes = {}) const;
  Values RunAgain(Values values, const Changes& changes) const;

  // A run in parts, which forgets each tensor after its last use. `end` is not run.
  Values Start(const std::vector<ir::Tensor>& inputs, const Changes& changes) const;
  void Advance(Values& values, size_t first, size_t end, const Changes& changes) const;
  size_t StepOf(const ir::Node& node) const { return step_numbers_.at(&node); }
  // The most that such a run holds before this step, or before any later one.
  int64_t MostBytesFrom(size_t step) const { return steps_[step].most_bytes; }

  // The value is an input, or a result that is used.
  const ir::Tensor& Of(const Values& values, const ir::Value& value) const {
    return values[slots_.at(&value)].value();
  }
  std::vector<ir::Tensor> OutputsOf(const Values& values) const;

  // What the tensors of one run take.
  int64_t bytes() const { return bytes_; }

 private:
  struct Step {
    const ir::Node* node = nullptr;
    // A place in the values for each of the node's inputs.
    std::vector<size_t> inputs;
    // Nothing if a size depends on the data.
    std::optional<size_t> piece;
    // The places that no later step reads.
    std::vector<size_t> ended;
    int64_t most_bytes = 0;
  };

  size_t AddSlot(const ir::Value& value);
  void FindLifetimes();
  // These return whether they have changed anything.
  static bool SetConstants(const Step& step, const Changes& changes, Values& values);
  bool Round(const ir::Value& value, const Changes& changes, Values& values) const;
  void RunStep(const Step& step, Values& values) const;
  void Compute(const Step& step, Values& values) const;

  const ir::Graph& graph_;
  std::vector<Step> steps_;
  std::unordered_map<const ir::Node*, size_t> step_numbers_;
  std::unordered_map<const ir::Value*, size_t> slots_;
  // With only the constants.
  Values start_;
  int64_t bytes_ = 0;
  std::optional<Runners> runners_;
};

}  // namespace regraft::quantize

#endif  // REGRAFT_TOOLS_QUANTIZE_RUNNING_MACHINE_H_
