// Proves the rewrites and the lemmas of rule files.

#ifndef REGRAFT_TOOLS_PROVE_PROOFS_H_
#define REGRAFT_TOOLS_PROVE_PROOFS_H_

#include <cstdint>

#include "engine/rules/library.h"
#include "tools/prove/verdict.h"

namespace regraft::prove {

struct Proof {
  // That of its worst case.
  Finding finding;
  // The tests and variants in which the rule fires, or the cases of a lemma.
  int cases = 0;
  // How many of them have been proved, in any of the three senses.
  int settled = 0;

  void Add(Finding part) {
    ++cases;
    settled += part.verdict < Verdict::kUnknown ? 1 : 0;
    finding.Add(std::move(part));
  }
};

struct Effort {
  // For each test, how many variants are proved.
  int variants = 20;
  // The search of `regraft test` meets more shapes and constants than could be proved. It runs too,
  // with this many variants, and can only refute.
  int samples = 100;
  uint32_t seed = 0;
};

// For all input values, at the shapes and constants of the tests and their variants.
Proof ProveRule(const rules::Library& library, const rules::Rule& rule, const Effort& effort);
Proof ProveLemma(const rules::Lemma& lemma);

}  // namespace regraft::prove

#endif  // REGRAFT_TOOLS_PROVE_PROOFS_H_
