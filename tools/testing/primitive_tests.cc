#include "tools/testing/primitive_tests.h"

#include <algorithm>
#include <bit>
#include <cfloat>
#include <cmath>
#include <memory>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/substitute.h"
#include "backends/backend.h"
#include "backends/c/tuning/primitives.h"
#include "engine/base/limits.h"
#include "engine/semantics/execution.h"
#include "tools/testing/dice.h"
#include "tools/testing/test_graph.h"

namespace regraft::testing {
namespace {

namespace tuning = backends::c::tuning;

// Odd, so that a vector loop has a tail.
constexpr int64_t kArgumentCount = 2001;
// For an exact primitive. Together they are enough for every value of 16 bits.
constexpr int64_t kRounds = 33;

float AnyFloat(Dice& dice) {
  const float sign = dice.Toss() ? 1 : -1;
  const auto fraction = static_cast<float>(dice.Below(1 << 24)) / (1 << 24);
  switch (dice.Below(6)) {
    case 0:
      return sign * dice.OneOf({0.0F, 1.0F, 0.49999997F, 0x1p23F - 0.5F, 0x1p23F + 1, 0x1p31F,
                                FLT_TRUE_MIN, FLT_MIN, FLT_MAX, INFINITY, NAN});
    case 1:
      return std::bit_cast<float>(static_cast<uint32_t>(dice.random()()));
    case 2:
      return sign * static_cast<float>(dice.Below(600)) / 2;
    default:
      return sign * std::ldexp(fraction, static_cast<int>(dice.Below(14)) - 5);
  }
}

// Powers of two and their neighbours make ties.
int64_t AnyInteger(Dice& dice, loops::Range range) {
  const int64_t sign = range.low >= 0 || (range.high > 0 && dice.Toss()) ? 1 : -1;
  const int64_t power = int64_t{1} << dice.Below(32);
  const int64_t spread = range.low + dice.Below(range.high - range.low + 1);
  const int64_t drawn = dice.OneOf({range.low + dice.Below(2), range.high - dice.Below(2),
                                    sign * power + dice.Below(3) - 1, sign * power * dice.Below(8),
                                    sign * dice.Below(power), spread});
  return range.Contains(drawn) ? drawn : spread;
}

// An operator that applies the definition to each element of its inputs.
class PrimitiveOperator {
 public:
  PrimitiveOperator(const rules::Library& library, const tuning::Primitive& primitive,
                    bool is_for_lanes)
      : documents_(rules::ParseYaml(std::make_shared<const SourceFile>(
            SourceFile{"the test of " + primitive.name, TextOf(primitive, is_for_lanes)}))) {
    std::vector<Diagnostic> mistakes;
    rules::Reader reader(library, mistakes);
    op_.name = primitive.name;
    op_.document = documents_.data();
    ReadSignature(reader, op_);
    ReadOperatorCode(reader, op_);
    if (!mistakes.empty()) throw Error(mistakes[0].message);
  }

  const rules::Operator& op() const { return op_; }

 private:
  // A loop that may end early is never vectorised.
  static std::string TextOf(const tuning::Primitive& primitive, bool is_for_lanes) {
    std::string inputs;
    std::string names;
    for (const loops::VariablePtr& parameter : primitive.parameters) {
      const std::string element = absl::StrCat("all_", parameter->name, "[turn_]");
      absl::StrAppend(&inputs, "all_", parameter->name, ": any, ");
      absl::StrAppend(&names, "let ", parameter->name, " = ",
                      IsFloat(parameter->kind)
                          ? element
                          : absl::StrCat("clamp(", element, ", ", parameter->range.low, ", ",
                                         parameter->range.high, ")"),
                      "; ");
    }
    const bool gives_float = IsFloat(primitive.definition->kind);
    return absl::Substitute(R"(op: Primitive
inputs: {$0 turns_: int32}
outputs: {all_: {dtype: $1, shape: [$2]}}
compute: |
  for turn_ < $2 $3 {
    all_[turn_] = wrap<$1>({ $4
      $5
    })
  }
)",
                            inputs, gives_float ? "float32" : "int32", kArgumentCount,
                            is_for_lanes ? "" : "while turn_ < turns_[0]", names,
                            absl::StrReplaceAll(primitive.code, {{"\n", "\n      "}}));
  }

  std::vector<rules::Yaml> documents_;
  rules::Operator op_;
};

// Parameters count through all their values, for as long as the rounds have room for that.
rules::TestCase ArgumentsFor(const tuning::Primitive& primitive, int64_t round, Dice& dice) {
  int64_t period = 1;
  rules::TestCase test;
  const auto give = [&]<typename T>(const std::string& name, const std::vector<T>& elements) {
    const ir::TensorType type = ir::TensorType::Fixed(
        std::is_same_v<T, float> ? ir::kFloat32 : ir::kInt32, {std::ssize(elements)});
    const std::string bytes(reinterpret_cast<const char*>(elements.data()), type.ByteCount());
    test.given.push_back({name, {{.type = type, .data = ir::Tensor(type, bytes)}}});
  };
  for (const loops::VariablePtr& parameter : primitive.parameters) {
    if (IsFloat(parameter->kind)) {
      std::vector<float> floats(kArgumentCount);
      std::ranges::generate(floats, [&] { return AnyFloat(dice); });
      give("all_" + parameter->name, floats);
    } else {
      std::vector<int32_t> integers(kArgumentCount);
      const loops::Range range = parameter->range;
      const int64_t count = range.high - range.low + 1;
      const bool is_counted = period * count <= kRounds * kArgumentCount;
      for (int64_t k = 0; k < kArgumentCount; ++k) {
        const int64_t counted = range.low + (round * kArgumentCount + k) / period % count;
        integers[k] = static_cast<int32_t>(is_counted ? counted : AnyInteger(dice, range));
      }
      if (is_counted) period *= count;
      give("all_" + parameter->name, integers);
    }
  }
  give("turns_", std::vector<int32_t>{kArgumentCount});
  return test;
}

// With a tolerance, a subnormal number counts as zero, and the error of a sum is a share of its
// largest term.
void CompareResults(const tuning::Primitive& primitive, const std::vector<ir::Tensor>& arguments,
                    const ir::Tensor& got, const ir::Tensor& want) {
  const loops::Op op = primitive.definition->op();
  const bool is_sum = op == loops::Op::kAdd || op == loops::Op::kSubtract;
  for (int64_t k = 0; k < kArgumentCount; ++k) {
    const double a = got.NumberAt(k);
    const double b = want.NumberAt(k);
    if ((a == b && std::signbit(a) == std::signbit(b)) || (std::isnan(a) && std::isnan(b)))
      continue;
    double size = std::abs(b);
    bool is_extreme = false;
    std::string call;
    for (size_t p = 0; p < primitive.parameters.size(); ++p) {
      const double argument = arguments[p].NumberAt(k);
      if (is_sum) size = std::max(size, std::abs(argument));
      is_extreme = is_extreme || (argument != 0 && std::abs(argument) < FLT_MIN) ||
                   (is_sum && std::abs(argument) > std::sqrt(FLT_MAX));
      absl::StrAppend(&call, p == 0 ? "" : ", ", primitive.parameters[p]->name, " = ",
                      arguments[p].ElementText(k));
    }
    const bool is_close =
        std::isfinite(b) && std::abs(a - b) <= primitive.tolerance * size + 2 * FLT_MIN;
    if (primitive.tolerance > 0 && (is_close || is_extreme)) continue;
    throw Error(absl::StrCat("for ", call, " it gives ", got.ElementText(k),
                             ", but its definition gives ", want.ElementText(k), "."));
  }
}

TargetRuns StartPrimitiveTest(const rules::Library& library, const rules::Target& target,
                              const tuning::Primitive& primitive, bool is_for_lanes,
                              uint32_t seed) {
  const auto op = std::make_shared<const PrimitiveOperator>(library, primitive, is_for_lanes);
  Random random(seed);
  Dice dice(random);
  TestGraph built = BuildTestGraph(op->op(), ArgumentsFor(primitive, 0, dice));
  const backends::Job job{built.graph, target, {}, &library};
  std::string name = FunctionOf(primitive, is_for_lanes);
  const auto files = backends::BackendOf(target).Compile(job).files;
  if (!absl::StrContains(files.at(job.settings.name + ".c"), name + "(")) {
    throw Error("The definition of " + name +
                " does not lead to a call of it. List it before any primitive "
                "that takes the same code.");
  }
  semantics::Runner runner(built.graph, limits::kRunIterations);
  const auto case_of = [&](const std::vector<ir::Tensor>& inputs) {
    // The graph points to the operator, which lives as long as the judge.
    return Case{inputs, [op, name, primitive, inputs,
                         want = runner.Run(inputs).at(0)](const auto& outputs) {
                  WithContext([&] { return name; },
                              [&] { CompareResults(primitive, inputs, outputs.at(0), want); });
                }};
  };
  const Case first = case_of(built.inputs);
  std::vector<Case> more;
  for (int64_t round = 1; round < kRounds && primitive.tolerance == 0; ++round)
    more.push_back(case_of(BuildTestGraph(op->op(), ArgumentsFor(primitive, round, dice)).inputs));
  TargetRuns runs;
  runs.push_back({&target, std::move(built.graph), first.inputs, first.judge, nullptr, &library,
                  std::move(more)});
  return runs;
}

}  // namespace

std::vector<Check> PrimitiveChecks(const rules::Library& library, const rules::Target& target,
                                   uint32_t seed) {
  const rules::Yaml* settings = target.document->Find("settings");
  if (settings == nullptr) return {};
  const tuning::Processor processor = tuning::Processor::Of(target, library);
  std::vector<Check> checks;
  for (const bool is_for_lanes : {false, true}) {
    const rules::Yaml* own = settings->Find(is_for_lanes ? "lanes" : "scalars");
    if (own == nullptr) continue;
    for (const tuning::Primitive& primitive :
         (is_for_lanes ? processor.vectors : processor.scalars).primitives) {
      const auto start = [&library, &target, primitive, is_for_lanes, seed] {
        return StartPrimitiveTest(library, target, primitive, is_for_lanes, seed);
      };
      const std::string name = FunctionOf(primitive, is_for_lanes);
      checks.push_back({target.name, name, own->where, start});
    }
  }
  return checks;
}

}  // namespace regraft::testing
