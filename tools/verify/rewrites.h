#ifndef REGRAFT_TOOLS_VERIFY_REWRITES_H_
#define REGRAFT_TOOLS_VERIFY_REWRITES_H_

#include <vector>

#include "tools/compiler/compiler.h"
#include "tools/verify/findings.h"

namespace regraft::verify {

// Lowers the model, and at each rewrite runs the old nodes and the new on the values that reach
// them. Each rule is thus held to its own tolerance, whatever rounding came before it.
Findings CheckRewrites(const compiler::Request& request, const std::vector<ir::Tensor>& inputs);

// As in "rule NAME (FILE:LINE:COLUMN)".
std::string DescribeRule(const rules::Library& library, const std::string& name);
// It is 0 for a step that is no rule.
double ToleranceOf(const rules::Library& library, const std::string& name);

}  // namespace regraft::verify

#endif  // REGRAFT_TOOLS_VERIFY_REWRITES_H_
