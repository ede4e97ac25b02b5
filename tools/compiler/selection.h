#ifndef REGRAFT_TOOLS_COMPILER_SELECTION_H_
#define REGRAFT_TOOLS_COMPILER_SELECTION_H_

#include <set>
#include <string>
#include <vector>

#include "engine/rules/operator.h"

namespace regraft::compiler {

// The rule files that `lint` and `test` look at: those at some paths, or else the built-in ones.
class Selection {
 public:
  explicit Selection(const std::vector<std::string>& paths);
  // It need not be on disk.
  explicit Selection(const SourceFile& file);

  bool Has(const rules::Definition& definition) const { return Has(definition.where()); }
  bool Has(const Location& where) const;
  size_t file_count() const { return files_.size(); }

 private:
  std::set<std::string> files_;
};

}  // namespace regraft::compiler

#endif  // REGRAFT_TOOLS_COMPILER_SELECTION_H_
