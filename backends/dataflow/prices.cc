#include "backends/dataflow/prices.h"

#include <algorithm>
#include <bit>

#include "absl/strings/str_cat.h"
#include "backends/dataflow/part.h"
#include "engine/lang/checker.h"
#include "engine/lang/evaluator.h"
#include "engine/rules/library.h"

namespace regraft::backends::dataflow {
namespace {

int64_t BitsOf(const loops::Expr& expr) {
  if (expr.kind != loops::Kind::kInt) return expr.kind == loops::Kind::kFloat32 ? 32 : 64;
  const auto size = static_cast<uint64_t>(std::max(expr.range.high, ~expr.range.low));
  return static_cast<int64_t>(std::bit_width(size)) + (expr.range.low < 0 ? 1 : 0);
}

std::string OperationName(loops::Op op) {
  switch (op) {
    case loops::Op::kAdd:
    case loops::Op::kSubtract:
      return "sum";
    case loops::Op::kMultiply:
      return "product";
    case loops::Op::kDivide:
    case loops::Op::kRemainder:
      return "quotient";
    case loops::Op::kMath:
      return "function";
    case loops::Op::kConvert:
      return "conversion";
    default:
      return "other";
  }
}

bool IsAmount(const lang::Value& value) {
  // No sum of such amounts overflows.
  constexpr int64_t kMost = int64_t{1} << 44;
  return value.is_int() && value.AsInt() >= 0 && value.AsInt() <= kMost;
}

}  // namespace

std::optional<Costs> CostsOfPrice(const lang::Value& price) {
  if (!price.is_list() || !std::ranges::all_of(price.AsList(), IsAmount)) return std::nullopt;
  std::vector<int64_t> amounts = price.AsInts();
  if (amounts.size() != 3 && amounts.size() != 5) return std::nullopt;
  amounts.resize(5);
  return Costs{.luts = amounts[0],
               .brams = amounts[1],
               .dsps = amounts[2],
               .flip_flops = amounts[3],
               .ram_luts = amounts[4]};
}

Prices::Prices(const Job& job)
    : library_(*job.library),
      setting_(rules::SettingOf(job.target, "prices")),
      fabric_(PartOf(job).fabric) {}

Costs Prices::OfOperation(const loops::Expr& expr) const {
  if (expr.op() <= loops::Op::kLoad) return {};
  const loops::Expr& last = *expr.operands.back();
  return OfOperation(OperationName(expr.op()), std::max(BitsOf(expr), BitsOf(last)),
                     loops::IsFloat(expr.kind) || loops::IsFloat(last.kind), last.is_constant());
}

Costs Prices::OfOperation(const std::string& operation, int64_t bits, bool is_float,
                          bool by_constant) const {
  return Evaluate("operation", {{"operation", lang::Value::Of(operation)},
                                {"bits", lang::Value::Int(bits)},
                                {"is_float", lang::Value::Bool(is_float)},
                                {"by_constant", lang::Value::Bool(by_constant)}});
}

Costs Prices::OfMemory(int64_t depth, int64_t word_bits, bool is_constant) const {
  if (depth == 0 || word_bits == 0) return {};
  return Evaluate("memory", {{"depth", lang::Value::Int(depth)},
                             {"bits", lang::Value::Int(word_bits)},
                             {"is_constant", lang::Value::Bool(is_constant)}});
}

Costs Prices::OfFifo(int64_t depth, int64_t word_bits) const {
  return Evaluate("fifo",
                  {{"depth", lang::Value::Int(depth)}, {"bits", lang::Value::Int(word_bits)}});
}

Costs Prices::OfPort(int64_t word_bits) const {
  return Evaluate("port", {{"bits", lang::Value::Int(word_bits)}});
}

Costs Prices::Evaluate(const std::string& key, lang::NamedValues variables) const {
  std::string question = key;
  for (const auto& [name, value] : variables) absl::StrAppend(&question, " ", value.ToString());
  if (const auto known = known_.find(question); known != known_.end()) return known->second;

  setting_.RequireKeysAmong({"operation", "memory", "fifo", "port"});
  variables.emplace_back(Part::kFabric, fabric_);
  const lang::ExprPtr code = setting_[key].Code();
  lang::Checker checker(library_);
  lang::Evaluator evaluator;
  for (const auto& [name, value] : variables) {
    checker.Declare(name, lang::Type::Of(value));
    evaluator.Bind(name, value);
  }
  checker.Check(*code, lang::kIntsType);
  const std::optional<Costs> costs = CostsOfPrice(evaluator.Evaluate(*code));
  if (costs) return known_[question] = *costs;
  throw setting_[key].Wrong(absl::StrCat("code that gives ", kPriceForm));
}

}  // namespace regraft::backends::dataflow
