// Drafts a rule file for each operator of a model that has none. A draft has all that the model
// tells, and refuses every node until its author has written what the operator computes.

#ifndef REGRAFT_TOOLS_DRAFT_DRAFT_H_
#define REGRAFT_TOOLS_DRAFT_DRAFT_H_

#include <string>
#include <vector>

#include "engine/formats/undefined.h"
#include "engine/rules/library.h"

namespace regraft::draft {

struct Draft {
  // It is fit for a file's name, and no other definition or draft has it.
  std::string name;
  // As the model names the operator.
  std::string type;
  std::string text;
};

std::vector<Draft> DraftOperators(const std::vector<formats::UndefinedNode>& nodes,
                                  const rules::Library& library);

}  // namespace regraft::draft

#endif  // REGRAFT_TOOLS_DRAFT_DRAFT_H_
