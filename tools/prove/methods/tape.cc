#include "tools/prove/methods/tape.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace regraft::prove {

Tape::Tape(Terms& terms, const Pair& pair, const Cut& cut) : tolerance_(pair.tolerance) {
  absl::flat_hash_map<TermId, int32_t> places;
  for (const TermId id : terms.Parts(std::array{pair.want, pair.got}, cut)) {
    const Term& term = terms[id];
    const auto place = static_cast<int32_t>(steps_.size());
    Step& step = steps_.emplace_back();
    step.id = id;
    step.term = &term;
    places[id] = place;
    has_errors_ = has_errors_ || term.type == Term::Type::kError;
    if (cut.contains(id) || term.type == Term::Type::kInput) {
      variables_.push_back(place);
    } else {
      for (const TermId operand : term.operands) step.operands.push_back(places.at(operand));
    }
  }
  want_ = places.at(pair.want);
  got_ = places.at(pair.got);
}

std::string Tape::Key() const {
  std::string key;
  const auto add = [&](const auto&... parts) {
    (key.append(reinterpret_cast<const char*>(&parts), sizeof parts), ...);
  };
  add(want_, got_, tolerance_);
  for (const Step& step : steps_) {
    const Term& term = *step.term;
    add(term.kind, step.operands.size());
    if (step.operands.empty()) {
      add(term.type == Term::Type::kInput, term.type == Term::Type::kError, term.is_constant(),
          term.operation.dtype, term.values.low, term.values.high, term.values.may_be_nan);
      continue;
    }
    const Operation& operation = term.operation;
    add(term.type, operation.op, operation.operand_kind, operation.dtype,
        reinterpret_cast<uintptr_t>(operation.function), term.constant);
    for (const int32_t operand : step.operands) add(operand);
    for (const int64_t factor : term.factors) add(factor);
    if (term.table == nullptr) continue;
    add(term.table->entries.size());
    key.append(reinterpret_cast<const char*>(term.table->entries.data()),
               term.table->entries.size() * sizeof(Scalar));
  }
  return key;
}

void Tape::Run(std::span<Scalar> values, size_t count) const {
  std::vector<Scalar> operands;
  for (size_t place = 0; place < steps_.size(); ++place) {
    const Step& step = steps_[place];
    const Term& term = *step.term;
    Scalar* const out = &values[place * count];
    if (term.is_constant()) std::fill_n(out, count, term.constant);
    if (step.operands.empty()) continue;
    if (term.type == Term::Type::kOperation && step.operands.size() <= 2) {
      const Scalar* const a = &values[step.operands.front() * count];
      const Scalar* const b = &values[step.operands.back() * count];
      for (size_t k = 0; k < count; ++k) out[k] = Apply(term.operation, a[k], b[k]);
      continue;
    }
    operands.resize(step.operands.size());
    for (size_t k = 0; k < count; ++k) {
      for (size_t j = 0; j < operands.size(); ++j)
        operands[j] = values[step.operands[j] * count + k];
      out[k] = ValueOf(term, operands);
    }
  }
}

bool Tape::Agree(Scalar want, Scalar got, double peak) const {
  if (!IsFloat(kind())) {
    const auto [low, high] = std::minmax(want.integer, got.integer);
    return static_cast<double>(static_cast<uint64_t>(high) - static_cast<uint64_t>(low)) <=
           tolerance_;
  }
  if (tolerance_ == 0)
    return want.real == got.real || (std::isnan(want.real) && std::isnan(got.real));
  return !std::isfinite(want.real) ||
         std::abs(want.real - got.real) <= tolerance_ * std::max(peak, std::abs(want.real));
}

}  // namespace regraft::prove
