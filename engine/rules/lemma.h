// A claim about functions, for all arguments in given ranges. `regraft prove` proves it.

#ifndef REGRAFT_ENGINE_RULES_LEMMA_H_
#define REGRAFT_ENGINE_RULES_LEMMA_H_

#include <string>
#include <vector>

#include "engine/rules/operator.h"

namespace regraft::rules {

struct Lemma : Definition {
  std::string name;
  // Each gives a list, and every choice from the lists is proved on its own.
  std::vector<NamedCode> cases;
  // Each gives a dtype, or the range [low, high] of an integer.
  std::vector<NamedCode> takes;
  std::vector<NamedCode> lets;
  // Null if it assumes nothing.
  lang::ExprPtr assume;
  lang::ExprPtr holds;
};

}  // namespace regraft::rules

#endif  // REGRAFT_ENGINE_RULES_LEMMA_H_
