// Asks Z3 about integers. It is a process of its own, which reads SMT-LIB.

#ifndef REGRAFT_TOOLS_PROVE_METHODS_SOLVER_H_
#define REGRAFT_TOOLS_PROVE_METHODS_SOLVER_H_

#include <optional>
#include <string>

#include "tools/prove/methods/enumeration.h"

namespace regraft::prove {

// Says what to install, if Z3 is not there.
std::optional<std::string> MissingSolver();

// Whether it has no floats, so that the solver can take it.
bool IsAllIntegers(const Tape& tape);

// Both kSimplex and kIntegers are on unbounded integers. The first is quicker, and gives up sooner.
enum class Theory : uint8_t { kSimplex, kWords, kIntegers };

// `multiplies` is as in scripts.h. The work is limited by a count and not by time, so the answer
// repeats. Z3 must be there.
Answer AskSolver(const Tape& tape, bool multiplies, Theory theory);
// Tries each in turn.
Answer AskSolver(const Tape& tape, bool multiplies);

}  // namespace regraft::prove

#endif  // REGRAFT_TOOLS_PROVE_METHODS_SOLVER_H_
