#include "tools/prove/graphs.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/str_cat.h"
#include "engine/semantics/claims/probe.h"
#include "engine/semantics/execution.h"
#include "tools/prove/terms/graph_terms.h"
#include "tools/testing/samples.h"

namespace regraft::prove {
namespace {

bool IsAllFinite(const ir::Tensor& tensor) {
  for (int64_t k = 0; tensor.dtype().is_float() && k < tensor.size(); ++k) {
    if (!std::isfinite(tensor.NumberAt(k))) return false;
  }
  return true;
}

// Says how the graphs differ in the interpreter, if they do.
std::optional<std::string> Difference(const GraphClaim& claim,
                                      const std::vector<ir::Tensor>& inputs) {
  double peak = 1;
  bool is_finite = std::ranges::all_of(inputs, IsAllFinite);
  std::vector<ir::Tensor> want;
  std::vector<ir::Tensor> got;
  try {
    want = semantics::Execute(claim.before, inputs, [&](const ir::Value&, const ir::Tensor& value) {
      peak = std::max(peak, testing::Peak(value));
      is_finite = is_finite && IsAllFinite(value);
    });
  } catch (const Error&) {
    return std::nullopt;
  }
  if (claim.tolerance > 0 && !is_finite) return std::nullopt;
  try {
    got = semantics::Execute(claim.after, inputs);
  } catch (const Refusal& refusal) {
    return absl::StrCat("the rewritten graph fails: ", refusal.what());
  }
  for (size_t k = 0; k < want.size(); ++k) {
    const double allowed = claim.tolerance * (want[k].dtype().is_float() ? peak : 1);
    if (const std::optional<std::string> excess = testing::Excess(got[k], want[k], allowed))
      return absl::StrCat("the rule changes output ", k, ": ", *excess, ".");
  }
  return std::nullopt;
}

class GraphProof {
 public:
  GraphProof(const GraphClaim& claim, Experience& experience)
      : claim_(claim),
        terms_(claim.most_steps),
        comparer_(terms_, experience, [this](const Point& point) { return Replay(point); }) {}

  Finding Run() && {
    Finding finding;
    try {
      CompareAll();
    } catch (const OutOfReach& error) {
      finding = {Verdict::kUnknown, error.what()};
    }
    finding.Add(comparer_.finding());
    return finding;
  }

 private:
  Elements AnyTensor(size_t position) {
    const ir::TensorType& type = claim_.before.inputs()[position].value->type;
    if (!type.is_fixed()) throw OutOfReach("A size depends on the data.");
    const auto bounds = claim_.bounds.find(position);
    const std::vector<int64_t> shape = type.Sizes();
    Elements elements(type.ElementCount());
    for (int64_t k = 0; k < std::ssize(elements); ++k) {
      const auto end = [&](const ir::Tensor& ends) {
        return ends.At(semantics::BroadcastOffset(ends.type().Sizes(), shape, k)).integer;
      };
      elements[k] = AnyElement(terms_, type.dtype,
                               bounds == claim_.bounds.end()
                                   ? Range()
                                   : Range{end(bounds->second.low), end(bounds->second.high)});
    }
    return elements;
  }

  void CompareAll() {
    for (size_t k = 0; k < claim_.before.inputs().size(); ++k) inputs_.push_back(AnyTensor(k));
    const GraphTerms want = TermsOf(terms_, claim_.before, inputs_);
    const GraphTerms got = TermsOf(terms_, claim_.after, inputs_);
    if (std::ranges::count(want.checks, terms_.Integer(0)) > 0)
      throw OutOfReach("The original fails for every input.");
    Cut settled;
    for (const TermId check : want.checks) {
      if (settled.insert(check).second) comparer_.Assume(check);
    }
    for (size_t k = 0; k < want.outputs.size(); ++k) {
      const ir::TensorType& type = claim_.before.outputs()[k].value->type;
      if (!type.HasShapeAndDTypeOf(claim_.after.outputs().at(k).value->type))
        throw OutOfReach("The outputs have different types.");
      // The distance between two uint64 terms is not that between their numbers.
      const double tolerance = type.dtype == ir::kUInt64 ? 0 : claim_.tolerance;
      for (size_t j = 0; j < want.outputs[k].size(); ++j)
        comparer_.Compare({want.outputs[k][j], got.outputs[k].at(j), tolerance});
    }
    for (const TermId check : got.checks) {
      if (settled.insert(check).second) comparer_.Compare({terms_.Integer(1), check});
    }
  }

  std::optional<std::string> Replay(const Point& point) const {
    std::vector<ir::Tensor> tensors;
    for (size_t k = 0; k < inputs_.size(); ++k) {
      const ir::TensorType& type = claim_.before.inputs()[k].value->type;
      std::string bytes(type.ByteCount(), '\0');
      for (int64_t j = 0; j < std::ssize(inputs_[k]); ++j)
        ir::StoreElement(type.dtype, bytes.data(), j, ValueIn(point, terms_, inputs_[k][j]));
      tensors.emplace_back(type, std::move(bytes));
    }
    const std::optional<std::string> difference = Difference(claim_, tensors);
    return difference ? claim_.report(tensors, *difference) : std::nullopt;
  }

  const GraphClaim& claim_;
  Terms terms_;
  Comparer comparer_;
  std::vector<Elements> inputs_;
};

}  // namespace

Finding Prove(const GraphClaim& claim, Experience& experience) {
  return GraphProof(claim, experience).Run();
}

}  // namespace regraft::prove
