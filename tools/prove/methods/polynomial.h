// Terms as polynomials over the real numbers.

#ifndef REGRAFT_TOOLS_PROVE_METHODS_POLYNOMIAL_H_
#define REGRAFT_TOOLS_PROVE_METHODS_POLYNOMIAL_H_

#include <map>

#include "tools/prove/terms/terms.h"

namespace regraft::prove {

struct Polynomial {
  // The numbers of its atoms, in order. The constant has none.
  using Monomial = absl::InlinedVector<int32_t, 2>;
  struct Coefficient {
    double value = 0;
    // What it would be if nothing in it cancelled.
    double size = 0;
  };

  std::map<Monomial, Coefficient> coefficients;
  // The term is within this of the polynomial, if each atom is the term with its number.
  double error = 0;

  void AddMonomial(const Monomial& monomial, double value);
  // Leaves `error` as it is.
  void Add(const Polynomial& other, double factor);
  Coefficient At(const Monomial& monomial) const;
};

struct Spread {
  double middle = 0;
  // Infinite or NaN if nothing is known.
  double radius = 0;
};

Spread SpreadOf(const Term& term);
// Of `a - factor * b`, for the terms that the two stand for.
Spread DifferenceOf(Terms& terms, Polynomial a, double factor, const Polynomial& b);

// The most by which the term's own rounding can move it, if it is a float.
double RoundingOf(const Term& term);
double NumberOf(Kind kind, Scalar value);

// Multiplies out sums and products, and bounds their rounding. Anything else is an atom.
class Expander {
 public:
  explicit Expander(Terms& terms) : terms_(terms) {}
  virtual ~Expander() = default;

  Polynomial Expand(TermId id);

 protected:
  // Adds `factor` times the term, or its atom.
  void Add(TermId id, double factor, Polynomial& sum);
  virtual void AddAtom(TermId id, double factor, Polynomial& sum) { sum.AddMonomial({id}, factor); }
  virtual double ErrorOf(const Term& term) const { return RoundingOf(term); }
  void AddProduct(const Polynomial& a, const Polynomial& b, double factor, Polynomial& sum);
  Terms& terms() const { return terms_; }

 private:
  bool AddOperation(const Term& term, double factor, Polynomial& sum);

  Terms& terms_;
};

}  // namespace regraft::prove

#endif  // REGRAFT_TOOLS_PROVE_METHODS_POLYNOMIAL_H_
