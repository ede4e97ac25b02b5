#ifndef REGRAFT_ENGINE_LOOPS_CHECKS_H_
#define REGRAFT_ENGINE_LOOPS_CHECKS_H_

#include "engine/loops/program.h"

namespace regraft::loops {

// Decides now the requirements that depend on no run-time data, by running the loops around them.
// Throws a Refusal if one fails, and otherwise drops them, so that a device need not check them.
void SettleChecks(Block& block);

}  // namespace regraft::loops

#endif  // REGRAFT_ENGINE_LOOPS_CHECKS_H_
