#ifndef REGRAFT_ENGINE_IR_ORIGIN_H_
#define REGRAFT_ENGINE_IR_ORIGIN_H_

#include <memory>
#include <string>
#include <vector>

namespace regraft::ir {

// Where a node came from: the nodes of the model, and the rules that made it from them. Histories
// are shared, so a rewrite adds to one in constant time.
class Origin {
 public:
  Origin() = default;

  static Origin Source(const std::string& node_name);
  static Origin Rewritten(const std::string& rule, const std::vector<Origin>& matched);

  // Both oldest first, without repeats.
  std::vector<std::string> SourceNodes() const { return Collect(false); }
  std::vector<std::string> Rules() const { return Collect(true); }

 private:
  struct Step;

  std::vector<std::string> Collect(bool rules) const;

  std::shared_ptr<Step> step_;
};

}  // namespace regraft::ir

#endif  // REGRAFT_ENGINE_IR_ORIGIN_H_
