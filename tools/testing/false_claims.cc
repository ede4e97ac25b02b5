#include "tools/testing/false_claims.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "absl/strings/str_cat.h"
#include "engine/base/text.h"
#include "engine/semantics/analyses.h"
#include "engine/semantics/claims/claims.h"
#include "engine/semantics/claims/probe.h"
#include "engine/semantics/inference.h"
#include "tools/testing/test_graph.h"

namespace regraft::testing {
namespace {

using semantics::Sizes;
using Operands = std::vector<std::optional<ir::Tensor>>;
using Finding = std::optional<std::string>;

// Each method takes one set of operands, and says how they break a claim.
class Refuter {
 public:
  explicit Refuter(const ir::Node& node)
      : node_(node), op_(rules::OperatorOf(node)), probe_(node) {}

  // With the operands of one element everywhere, all results must be that element's.
  Finding Elementwise(const Operands& operands) const {
    constexpr int64_t kMostElements = 16;
    const ir::Tensor result = probe_.Run(operands).at(0);
    const Sizes shape = result.type().Sizes();
    for (const Sizes& other : {shape, Sizes{2, 3, 5, 7}}) {
      for (int64_t k = 0; k < std::min(result.size(), kMostElements); ++k) {
        Operands even = operands;
        for (std::optional<ir::Tensor>& tensor : even) {
          const Sizes own = tensor ? tensor->type().Sizes() : Sizes();
          if (!tensor || !semantics::BroadcastsTo(own, shape)) continue;
          const int64_t offset = semantics::BroadcastOffset(own, shape, k);
          tensor = semantics::Gathered(*tensor, own == shape ? other : own,
                                       [&](int64_t) { return offset; });
        }
        const ir::Tensor again = probe_.Run(even).at(0);
        for (int64_t i = 0; i < again.size(); ++i) {
          if (!semantics::Differ(again.NumberAt(i), result.NumberAt(k))) continue;
          return absl::StrCat("For ", Text(operands), ", element ", k, " is ",
                              result.ElementText(k), ", but for ", Text(even), ", element ", i,
                              " is ", again.ElementText(i), ".");
        }
      }
    }
    return std::nullopt;
  }

  Finding Commutative(const Operands& operands) const {
    semantics::Probe swapped = probe_;
    std::swap(swapped.operands[0], swapped.operands[1]);
    const ir::Tensor result = probe_.Run(operands).at(0);
    const ir::Tensor other = swapped.Run({operands[1], operands[0]}).at(0);
    bool differ = !result.type().HasShapeAndDTypeOf(other.type());
    for (int64_t k = 0; k < result.size() && !differ; ++k)
      differ = semantics::Differ(result.NumberAt(k), other.NumberAt(k),
                                 result.dtype().is_float() ? 1e-5 : 0);
    if (!differ) return std::nullopt;
    return absl::StrCat(Text(operands), " give ", result.ToString(), ", but swapped they give ",
                        other.ToString(), ".");
  }

  Finding Movement(const Operands& operands) const {
    const ir::Tensor result = probe_.Run(operands).at(0);
    std::set<double> given = {0};
    for (const std::optional<ir::Tensor>& tensor : operands) {
      if (tensor && tensor->type().quant) return std::nullopt;
      for (int64_t k = 0; tensor && k < tensor->size(); ++k) {
        if (!std::isnan(tensor->NumberAt(k))) given.insert(tensor->NumberAt(k));
      }
    }
    for (int64_t k = 0; k < result.size(); ++k) {
      if (std::isnan(result.NumberAt(k)) || given.contains(result.NumberAt(k))) continue;
      return absl::StrCat("For ", Text(operands), ", element ", k, " is ", result.ElementText(k),
                          ", which no input has.");
    }
    return std::nullopt;
  }

  Finding Bounds(const Operands& operands) const {
    const std::optional<ir::Bounds> stated = semantics::StatedBounds(node_);
    if (!stated) return std::nullopt;
    const ir::Tensor result = probe_.Run(operands).at(0);
    for (int64_t k = 0; k < result.size(); ++k) {
      const auto at = [&](const ir::Tensor& side) {
        return side.At(semantics::BroadcastOffset(side.type().Sizes(), result.type().Sizes(), k))
            .integer;
      };
      if (at(stated->low) <= result.At(k).integer && result.At(k).integer <= at(stated->high))
        continue;
      return absl::StrCat("For ", Text(operands), ", element ", k, " is ", result.ElementText(k),
                          ", which is outside [", at(stated->low), ", ", at(stated->high), "].");
    }
    return std::nullopt;
  }

  // Changes the input outside each output row's window, which must leave that row as it is.
  Finding Window(const Operands& operands) const {
    const size_t which = op_.window.value().input;
    if (!operands.at(which)) return std::nullopt;
    const ir::Tensor& input = *operands[which];
    const ir::Tensor output = probe_.Run(operands).at(0);
    const size_t axis = semantics::InputRows(node_, 0).axis;
    if (axis >= std::min(input.type().shape.size(), output.type().shape.size()))
      return absl::StrCat("The tensors have no axis ", axis, ".");
    const auto row_of = [&](const ir::Tensor& tensor, int64_t offset) {
      const Sizes sizes = tensor.type().Sizes();
      for (size_t inner = axis + 1; inner < sizes.size(); ++inner) offset /= sizes[inner];
      return offset % sizes[axis];
    };
    for (int64_t row = 0; row < output.type().shape[axis].size; ++row) {
      const Interval rows = semantics::InputRows(node_, row).rows;
      std::string bytes = input.bytes();
      for (int64_t k = 0; k < std::ssize(bytes); ++k) {
        const int64_t at = row_of(input, k / input.dtype().bytes());
        if (at < rows.begin || at >= rows.end) bytes[k] = 0x46;
      }
      Operands changed = operands;
      changed[which] = {input.type(), bytes};
      const ir::Tensor again = probe_.Run(changed).at(0);
      for (int64_t k = 0; k < output.size(); ++k) {
        if (row_of(output, k) != row || again.ElementText(k) == output.ElementText(k)) continue;
        return absl::StrCat("For ", Text(operands), ", output row ", row,
                            " depends on more than the input rows [", rows.begin, ", ", rows.end,
                            ").");
      }
    }
    return std::nullopt;
  }

  // Tries the test's own operands, noise, and the ends of each integer's range.
  Finding Search(Finding (Refuter::*method)(const Operands&) const, const Operands& given) const {
    std::vector<Operands> samples = {given, probe_.Noise(1), probe_.Noise(2)};
    for (size_t ends = 0; ends < 4 && method == &Refuter::Bounds; ++ends)
      samples.push_back(AtEnds(given, ends));
    for (const Operands& operands : samples) {
      try {
        if (Finding finding = (this->*method)(operands)) return finding;
      } catch (const Error&) {  // NOLINT(bugprone-empty-catch): it need not take every operand.
      }
    }
    return std::nullopt;
  }

 private:
  // The bits of `ends` choose the end of the first operand, and of the others.
  Operands AtEnds(Operands operands, size_t ends) const {
    for (size_t k = 0; k < operands.size(); ++k) {
      if (!operands[k] || node_.inputs[k]->constant) continue;
      const ir::TensorType& type = node_.inputs[k]->type;
      const bool is_high = (ends >> std::min<size_t>(k, 1) & 1) != 0;
      operands[k] =
          type.dtype.is_float()
              ? ir::Tensor::FromReals(type, std::vector(type.ElementCount(), is_high ? 6e4 : -6e4))
              : ir::Tensor::FromIntegers(
                    type, std::vector(type.ElementCount(),
                                      is_high ? type.dtype.Highest() : type.dtype.Lowest()));
    }
    return operands;
  }

  std::string Text(const Operands& operands) const {
    std::string text;
    for (size_t k = 0; k < operands.size(); ++k) {
      if (operands[k])
        absl::StrAppend(&text, text.empty() ? "`" : " and `", op_.InputAt(k).name, "` ",
                        operands[k]->ToString());
    }
    return text;
  }

  const ir::Node& node_;
  const rules::Operator& op_;
  semantics::Probe probe_;
};

Finding Refutation(const semantics::Verdict& verdict) {
  return verdict && verdict->is_refuted ? Finding(verdict->reason) : std::nullopt;
}

Finding RefuteTag(const ir::Node& node, const std::string& tag, const Operands& given) {
  const semantics::Verdict verdict = semantics::CheckTag(node, tag);
  if (!verdict || verdict->is_refuted || tag == rules::kMonotonicTag) return Refutation(verdict);
  return Refuter(node).Search(tag == rules::kCommutativeTag ? &Refuter::Commutative
                              : tag == rules::kMovementTag  ? &Refuter::Movement
                                                            : &Refuter::Elementwise,
                              given);
}

Finding RefuteInPlace(const ir::Node& node, size_t input) {
  const ir::Value* value = input < node.inputs.size() ? node.inputs[input] : nullptr;
  if (value == nullptr || value->type.shape != node.outputs[0]->type.shape) return std::nullopt;
  return Refutation(semantics::CheckInPlace(node, input));
}

Finding RefutePermute(const ir::Node& node) {
  constexpr int kMostPermutations = 24;
  if (node.inputs.empty() || node.inputs[0] == nullptr) return std::nullopt;
  std::vector<int64_t> perm(node.inputs[0]->type.shape.size());
  std::iota(perm.begin(), perm.end(), 0);
  for (int k = 0; k < kMostPermutations && std::ranges::next_permutation(perm).found; ++k) {
    if (Finding finding = Refutation(semantics::CheckPermute(node, perm))) return finding;
  }
  return std::nullopt;
}

}  // namespace

std::vector<Diagnostic> FalseClaims(const rules::Operator& op, const rules::TestCase& test) {
  try {
    return FalseClaims(op, BuildTestGraph(op, test));
  } catch (const Error&) {
    return {};
  }
}

std::vector<Diagnostic> FalseClaims(const rules::Operator& op, const TestGraph& built) {
  std::vector<Diagnostic> findings;
  const auto report = [&](const rules::Yaml& claim, const std::string& name, const Finding& finding,
                          const char* fix) {
    if (!finding) return;
    findings.push_back({claim.where, "false-claim",
                        absl::StrCat("`", name, "` is not true of `", op.name, "`. ", *finding),
                        fix});
  };
  try {
    const ir::Graph graph = built.Closed();
    const ir::Node& node = *graph.Nodes().at(0);
    Operands given;
    for (const ir::Value* input : node.inputs) {
      const auto port = std::ranges::find(graph.inputs(), input, &ir::Port::value);
      given.push_back(input == nullptr  ? std::nullopt
                      : input->constant ? input->constant
                                        : built.inputs[port - graph.inputs().begin()]);
    }
    const rules::Yaml& document = *op.document;
    for (const rules::Yaml& tag : document.ItemsOf("tags"))
      report(tag, tag.text, RefuteTag(node, tag.text, given), "Remove the tag.");
    for (size_t k = 0; k < op.in_place.size(); ++k) {
      report(document.ItemsOf("in_place")[k], "in_place", RefuteInPlace(node, op.in_place[k]),
             "Take this input off the list.");
    }
    if (op.bounds)
      report(document.Get("bounds"), "bounds", Refuter(node).Search(&Refuter::Bounds, given),
             "Widen them, or remove the key.");
    if (op.window)
      report(document.Get("window"), "window", Refuter(node).Search(&Refuter::Window, given),
             "Widen its `rows`, or remove the key.");
    if (op.permute)
      report(document.Get("permute"), "permute", RefutePermute(node),
             "Map every attribute that names or lists axes, or refuse this permutation in its "
             "`where`.");
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): running the test says what is wrong.
  }
  return findings;
}

}  // namespace regraft::testing
