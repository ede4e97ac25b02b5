// Makes terms, in a normal form. Equal terms get the same number, so two computations that give the
// same number agree for all inputs. Every identity used here holds in the interpreter's own
// arithmetic, with its wrapping, rounding and NaN.

#ifndef REGRAFT_TOOLS_PROVE_TERMS_TERMS_H_
#define REGRAFT_TOOLS_PROVE_TERMS_TERMS_H_

#include <deque>
#include <map>
#include <optional>
#include <string>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "engine/base/error.h"
#include "tools/prove/terms/term.h"

namespace regraft::prove {

// The prover cannot go on. That says nothing about the claim.
class OutOfReach : public Error {
 public:
  using Error::Error;
};

struct Addend {
  TermId term = 0;
  int64_t factor = 1;
};

using Substitution = absl::flat_hash_map<TermId, TermId>;

class Terms {
 public:
  // A step takes some tens of nanoseconds. Counting them gives the same verdict on every machine.
  explicit Terms(int64_t steps) : steps_left_(steps) {}
  Terms(const Terms&) = delete;
  Terms& operator=(const Terms&) = delete;

  const Term& operator[](TermId id) const { return terms_[id]; }
  // Throws OutOfReach when there are none left.
  void Spend(int64_t steps);

  TermId Constant(Kind kind, Scalar value);
  TermId Integer(int64_t value) { return Constant(Kind::kInt, {value}); }
  TermId Real(Kind kind, double value) { return Constant(kind, {.real = value}); }
  // Each call makes another one. `values` must be within what the dtype holds.
  TermId Input(ir::DType dtype, const Interval& values);
  // A float64 of at most this magnitude.
  TermId RoundingError(double most);

  // `operation.operand_kind` says how integers are read.
  TermId Apply(const Operation& operation, const TermIds& operands);
  TermId Apply(Op op, TermId a, TermId b) { return Apply({op, terms_[a].kind}, {a, b}); }
  TermId Convert(TermId a, ir::DType to) { return Apply({Op::kConvert, terms_[a].kind, to}, {a}); }
  TermId Not(TermId a) { return Apply(Op::kEqual, a, Integer(0)); }
  TermId Sum(std::vector<Addend> addends, int64_t constant = 0);
  TermId Select(TermId condition, TermId if_true, TermId if_false);
  const Table* TableOf(const ir::Tensor& tensor);
  const Table* TableOf(Kind kind, std::vector<Scalar> entries);
  TermId Lookup(const Table* table, TermId index);

  // A term that is equal except for the sign of a zero, in a form that more terms share.
  TermId Loosened(TermId id);
  // The term with some of its parts replaced. It adds to `replacements`.
  TermId Substituted(TermId id, Substitution& replacements);

  // The term and all that it is made of, with operands first. It does not look into `stops`.
  std::vector<TermId> Parts(std::span<const TermId> roots,
                            const absl::flat_hash_set<TermId>& stops = {});

 private:
  struct Hash {
    size_t operator()(const Term* term) const;
  };
  struct Same {
    bool operator()(const Term* a, const Term* b) const;
  };

  // In terms.cc.
  TermId Make(Term term);
  TermId MakeOperation(const Operation& operation, TermIds operands);
  TermId WithOperands(const Term& term, const TermIds& operands);
  TermId Loosened(TermId id, bool keeps_sign);
  static bool NeedsSignOf(const Term& term, size_t operand, bool keeps_sign);

  // In integer_forms.cc.
  TermId OnIntegers(Operation operation, TermId a, TermId b);
  bool Contains(TermId whole, TermId part);
  void OpenSums(std::vector<Addend>& addends, int64_t& constant);
  TermId Product(TermId a, TermId b);
  TermId ShiftedRight(TermId a, int64_t count);
  TermId Quotient(TermId a, int64_t divisor);
  TermId Wrapped(TermId a, ir::DType dtype);
  TermId Compared(Op op, TermId a, TermId b);
  TermId ComparedWithConstant(Op op, TermId a, int64_t constant);

  // In float_forms.cc.
  TermId OnFloats(const Operation& operation, TermId a, TermId b);
  TermId Negated(TermId a);
  std::pair<TermId, bool> WithoutSign(TermId a);
  TermId FloatSum(TermId a, TermId b);
  TermId FloatProduct(Op op, TermId a, TermId b);
  TermId ConvertedFloat(const Operation& operation, TermId a);
  bool IsHalf(TermId a) const;

  // In extremes.cc.
  TermId Extreme(Op op, const TermIds& operands);
  void CollectCandidates(Op op, TermId id, bool is_first, TermIds& candidates) const;
  void DropLosers(Op op, TermIds& candidates) const;
  TermId Limited(Op op, TermId a, TermId limit);
  int DirectionOf(const Term& term) const;
  std::optional<TermId> Hoisted(Op op, const TermIds& candidates);

  std::deque<Term> terms_;
  absl::flat_hash_map<const Term*, TermId, Hash, Same> numbers_;
  std::map<std::pair<Kind, std::string>, Table> tables_;
  absl::flat_hash_map<std::pair<TermId, bool>, TermId> loosened_;
  int64_t steps_left_;
  int64_t leaf_count_ = 0;
  // Whether the term in hand may change the sign of a zero.
  bool is_loose_ = false;
};

}  // namespace regraft::prove

#endif  // REGRAFT_TOOLS_PROVE_TERMS_TERMS_H_
