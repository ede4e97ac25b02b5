// Compares two terms as if floats were real numbers. That says nothing of rounding, overflow or
// NaN.

#ifndef REGRAFT_TOOLS_PROVE_METHODS_REALS_H_
#define REGRAFT_TOOLS_PROVE_METHODS_REALS_H_

#include "tools/prove/methods/tape.h"

namespace regraft::prove {

// Whether both are one polynomial, in the inputs and in the same functions of such polynomials. A
// constant that was folded has been rounded, so float coefficients may be off by that much.
bool AgreeAsReals(Terms& terms, const Pair& pair);

}  // namespace regraft::prove

#endif  // REGRAFT_TOOLS_PROVE_METHODS_REALS_H_
