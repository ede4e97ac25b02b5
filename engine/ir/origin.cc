#include "engine/ir/origin.h"

#include <unordered_set>
#include <utility>

namespace regraft::ir {

struct Origin::Step {
  Step(std::string label, bool is_rule) : label(std::move(label)), is_rule(is_rule) {}
  Step(const Step&) = delete;
  Step& operator=(const Step&) = delete;

  // A history can be as long as the graph, so it is taken apart without recursion.
  ~Step() {
    while (!earlier.empty()) {
      const std::shared_ptr<Step> step = std::move(earlier.back());
      earlier.pop_back();
      if (step.use_count() > 1) continue;
      for (std::shared_ptr<Step>& before : step->earlier) earlier.push_back(std::move(before));
      step->earlier.clear();
    }
  }

  std::string label;
  bool is_rule;
  std::vector<std::shared_ptr<Step>> earlier;
};

Origin Origin::Source(const std::string& node_name) {
  Origin origin;
  origin.step_ = std::make_shared<Step>(node_name, false);
  return origin;
}

Origin Origin::Rewritten(const std::string& rule, const std::vector<Origin>& matched) {
  Origin origin;
  origin.step_ = std::make_shared<Step>(rule, true);
  for (const Origin& part : matched) {
    if (part.step_) origin.step_->earlier.push_back(part.step_);
  }
  return origin;
}

std::vector<std::string> Origin::Collect(bool rules) const {
  std::vector<std::string> labels;
  std::unordered_set<std::string> listed;
  std::unordered_set<const Step*> seen;
  std::vector<std::pair<const Step*, size_t>> path;
  if (step_) path.emplace_back(step_.get(), 0);
  while (!path.empty()) {
    auto& [step, next] = path.back();
    if (next == step->earlier.size()) {
      if (step->is_rule == rules && listed.insert(step->label).second)
        labels.push_back(step->label);
      path.pop_back();
    } else if (const Step* before = step->earlier[next++].get(); seen.insert(before).second) {
      path.emplace_back(before, 0);
    }
  }
  return labels;
}

}  // namespace regraft::ir
