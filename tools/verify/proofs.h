#ifndef REGRAFT_TOOLS_VERIFY_PROOFS_H_
#define REGRAFT_TOOLS_VERIFY_PROOFS_H_

#include <string>
#include <vector>

#include "tools/compiler/compiler.h"
#include "tools/prove/verdict.h"

namespace regraft::verify {

struct ProvedRewrite {
  std::string rule;
  // The root of the match, as in "node 'conv1' (Conv)".
  std::string node;
  prove::Finding finding;
};

// Lowers the model, and proves each rewrite that a rule makes, for all values that the types and
// the bounds of its operands allow. Each is held to its own rule's tolerance.
std::vector<ProvedRewrite> ProveRewrites(const compiler::Request& request);

}  // namespace regraft::verify

#endif  // REGRAFT_TOOLS_VERIFY_PROOFS_H_
