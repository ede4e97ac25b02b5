#include "tools/explain/step_diff.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "engine/base/text.h"
#include "engine/ir/graph_text.h"

namespace regraft::explain {
namespace {

std::string KernelText(const ir::Kernel& kernel) {
  std::string text = "kernel " + kernel.function;
  for (const auto& [name, value] : kernel.parameters) {
    absl::StrAppend(&text, ", ", name, "=", ir::AttributeText(value));
  }
  if (kernel.scratch_bytes > 0) absl::StrAppend(&text, ", scratch=", kernel.scratch_bytes);
  return text;
}

}  // namespace

StepDiff::StepDiff(const rewrite::Event& firing)
    : firing_(firing), nodes_(firing.matched.rbegin(), firing.matched.rend()) {
  if (firing.phase != rules::Phase::kSpecialize) FindRemoved();
  std::ranges::reverse(nodes_);
}

void StepDiff::FindRemoved() {
  removed_ = {firing_.node};
  std::vector<const ir::Node*> waiting = {firing_.node};
  for (const ir::Value* old : firing_.replaced) {
    if (removed_.insert(old->producer).second) waiting.push_back(old->producer);
  }
  while (!waiting.empty()) {
    const ir::Node* node = waiting.back();
    waiting.pop_back();
    for (const ir::Value* input : node->inputs) {
      const ir::Node* producer = input == nullptr ? nullptr : input->producer;
      if (producer == nullptr || removed_.contains(producer) || !IsLeftUnused(*producer)) continue;
      removed_.insert(producer);
      waiting.push_back(producer);
      if (std::ranges::count(firing_.matched, producer) == 0) nodes_.push_back(producer);
    }
  }
}

bool StepDiff::IsLeftUnused(const ir::Node& node) const {
  const auto goes = [&](const ir::Use& use) { return removed_.contains(use.node); };
  return std::ranges::all_of(node.outputs, [&](const ir::Value* output) {
    return output->notes().ports.empty() && std::ranges::count(firing_.results, output) == 0 &&
           std::ranges::all_of(output->uses, goes);
  });
}

std::vector<std::string> StepDiff::Lines() const {
  std::vector<std::string> lines;
  lines.reserve(nodes_.size() + firing_.created.size());
  for (const ir::Node* node : nodes_) {
    lines.push_back((removed_.contains(node) ? "- " : "  ") + ir::NodeText(*node));
  }
  for (const ir::Node* node : firing_.created) lines.push_back("+ " + ir::NodeText(*node));
  for (size_t k = 0; k < firing_.results.size(); ++k) {
    const ir::Value* result = firing_.results[k];
    const ir::Value& old = *firing_.replaced[k];
    if (old.use_count() == 0 || std::ranges::count(firing_.created, result->producer) > 0) continue;
    lines.push_back(absl::StrCat("+ ", Printable(old.name), " = ", ir::OperandText(result)));
  }
  if (firing_.phase == rules::Phase::kSpecialize) {
    lines.push_back("+   " + KernelText(*firing_.node->kernel));
  }
  return lines;
}

}  // namespace regraft::explain
