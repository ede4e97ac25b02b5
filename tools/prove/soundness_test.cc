// Holds the normal form and each method to the interpreter, on random code.

#include <gtest/gtest.h>

#include <array>
#include <bit>
#include <cmath>
#include <limits>

#include "engine/base/limits.h"
#include "engine/loops/builder.h"
#include "engine/loops/interpreter.h"
#include "tools/prove/comparer.h"
#include "tools/prove/methods/rounding.h"
#include "tools/prove/methods/solver.h"
#include "tools/prove/methods/steps.h"
#include "tools/prove/terms/graph_terms.h"
#include "tools/testing/dice.h"

namespace regraft::prove {
namespace {

using loops::ExprPtr;

constexpr int64_t kManySteps = 1'000'000'000;

// With `--gtest_repeat`, each round takes other seeds.
uint64_t NextSeed() {
  static uint64_t seed = 0;
  return ++seed;
}

// Code over a few arguments. New expressions reuse earlier ones, as the identities need them to.
class RandomCode : testing::Dice {
 public:
  struct Argument {
    ir::DType dtype;
    loops::VariablePtr variable;
  };

  RandomCode(testing::Random& random, bool has_floats) : Dice(random), has_floats_(has_floats) {
    for (int k = 0; k < 3; ++k) {
      AddArgument(OneOf({ir::kBool, ir::kInt8, ir::kInt8, ir::kUInt8, ir::kInt32, ir::kInt64}));
      if (has_floats) AddArgument(OneOf({ir::kFloat32, ir::kFloat32, ir::kFloat16, ir::kFloat64}));
    }
    for (int k = 0; k < 25; ++k) Below(6) == 0 ? AddLoop() : Keep(AnyExpression());
    code = builder_.Take();
  }

  Scalar AnyValue(ir::DType dtype) {
    if (dtype.is_float())
      return Apply(Operation{Op::kConvert, Kind::kFloat64, dtype}, {.real = AnyReal()}, {0});
    const Range range = Range::Of(dtype);
    return {std::clamp(AnyInteger(), range.low, range.high)};
  }

  std::vector<Scalar> Interpret(const std::vector<Scalar>& values) const {
    loops::Builder builder;
    for (size_t k = 0; k < values.size(); ++k)
      builder.Declare(arguments[k].variable,
                      loops::Constant(arguments[k].variable->kind, values[k]));
    builder.Append(code);
    loops::Memory memory;
    return loops::Interpret(builder.Take(), results, memory, limits::kRunIterations);
  }

  std::vector<Argument> arguments;
  loops::Block code;
  std::vector<ExprPtr> results;

 private:
  int64_t AnyInteger() {
    const uint64_t near = Below(3) > 0 ? 0 : uint64_t{1} << Below(Toss() ? 9 : 64);
    const uint64_t bits = near + Below(7) - 3;
    return static_cast<int64_t>(Toss() ? bits : 0 - bits);
  }

  double AnyReal() {
    using Limits = std::numeric_limits<float>;
    const double special = OneOf<double>({0, 0, 1, Limits::infinity(), Limits::quiet_NaN(),
                                          Limits::max(), Limits::denorm_min(), 0.1});
    return (Toss() ? 1 : -1) * (Toss() ? special : static_cast<double>(Below(40)) / 4);
  }

  void AddArgument(ir::DType dtype) {
    arguments.push_back(
        {dtype, builder_.NewVariable("x", loops::KindOf(dtype), Range::Of(dtype), false)});
    results.push_back(Read(arguments.back().variable));
  }

  void Keep(const ExprPtr& value) { results.push_back(builder_.Let("t", value)); }

  ExprPtr Earlier(Kind kind) {
    for (int tries = 0; tries < 8; ++tries) {
      const ExprPtr& found = Toss() ? Pick(results) : results[results.size() - 1 - Below(3)];
      if (found->kind == kind) return found;
    }
    return Convert(Pick(results), kind == Kind::kInt        ? ir::kInt16
                                  : kind == Kind::kUnsigned ? ir::kUInt64
                                  : kind == Kind::kFloat32  ? ir::kFloat32
                                                            : ir::kFloat64);
  }

  ExprPtr Operand(Kind kind) {
    if (Toss()) return Earlier(kind);
    const ir::DType dtype = kind == Kind::kFloat32 ? ir::kFloat32 : ir::kFloat64;
    return loops::Constant(kind, AnyValue(IsFloat(kind) ? dtype : ir::kInt64));
  }

  Kind AnyKind() {
    if (has_floats_ && Toss()) return Below(5) == 0 ? Kind::kFloat64 : Kind::kFloat32;
    return Below(12) == 0 ? Kind::kUnsigned : Kind::kInt;
  }

  ExprPtr Condition() {
    const Kind kind = AnyKind();
    ExprPtr test = Binary(OneOf({Op::kLess, Op::kLessOrEqual, Op::kEqual, Op::kNotEqual}),
                          Earlier(kind), Operand(kind));
    if (Below(4) > 0) return test;
    return Toss() ? Unary(Op::kNot, test) : Binary(OneOf({Op::kAnd, Op::kOr}), test, Condition());
  }

  // One function of two operands, whose extreme can be taken first.
  ExprPtr ExtremeOfAlike(Kind kind) {
    const Op op = OneOf({Op::kAdd, Op::kMultiply, Op::kDivide, Op::kMin, Op::kMax});
    const ExprPtr constant = Operand(kind);
    const Kind from = AnyKind();
    const auto side = [&] {
      const ExprPtr value =
          IsFloat(kind)
              ? Convert(Earlier(from), kind == Kind::kFloat32 ? ir::kFloat32 : ir::kFloat64)
              : Earlier(kind);
      return Binary(op, value, constant);
    };
    const ExprPtr first = side();
    return Binary(OneOf({Op::kMin, Op::kMax}), first, side());
  }

  ExprPtr AnyExpression() {
    const Kind kind = AnyKind();
    const ExprPtr a = Earlier(kind);
    switch (Below(12)) {
      case 0:
        return Condition();
      case 1: {
        const ExprPtr condition = Condition();
        return loops::Select(condition, Toss() ? a : Operand(kind), Operand(kind));
      }
      case 2:
        if (has_floats_ && Toss())
          return Convert(a, OneOf({ir::kFloat16, ir::kFloat32, ir::kFloat64}));
        return Convert(
            a, OneOf({ir::kInt8, ir::kUInt8, ir::kInt16, ir::kInt32, ir::kInt64, ir::kUInt64}));
      case 3:
        return Unary(OneOf({Op::kNegate, Op::kAbs, IsFloat(kind) ? Op::kExponent : Op::kBitLength}),
                     a);
      case 4:
        return ExtremeOfAlike(kind);
      case 5:
      case 6:
        return IsFloat(kind) ? AnyFunction(a) : AnyBits(a);
      default: {
        const Op op = OneOf({Op::kAdd, Op::kAdd, Op::kSubtract, Op::kMultiply, Op::kMultiply,
                             Op::kDivide, Op::kRemainder, Op::kMin, Op::kMax});
        return Below(4) == 0 ? Binary(op, Operand(kind), a) : Binary(op, a, Operand(kind));
      }
    }
  }

  ExprPtr AnyFunction(const ExprPtr& a) {
    const std::span<const loops::MathFunction> all = loops::MathFunctions();
    const loops::MathFunction& function = Toss() ? all[Below(6)] : all[all.size() - 1 - Below(4)];
    return function.arity == 1 ? Math(function, {a}) : Math(function, {a, Operand(a->kind)});
  }

  ExprPtr AnyBits(const ExprPtr& a) {
    const auto few_bits = [&] {
      return Binary(Op::kBitAnd, Earlier(Kind::kInt), loops::Integer(3));
    };
    if (Below(6) == 0) {
      const auto table = ir::Tensor::FromIntegers(ir::TensorType::Fixed(ir::kInt8, {4}),
                                                  {Below(9), Below(9), Below(9), Below(9)});
      tables_.push_back(table);
      return Load(builder_.ConstantBuffer("table", table), few_bits());
    }
    if (Toss()) return Binary(OneOf({Op::kBitAnd, Op::kBitOr, Op::kBitXor}), a, Operand(a->kind));
    const ExprPtr count = Below(4) == 0 ? few_bits() : loops::Integer(Below(Toss() ? 8 : 64));
    return Binary(OneOf({Op::kShiftLeft, Op::kShiftRight, Op::kShiftRight}), a, count);
  }

  // A sum, with a condition, a break and an array that the data indexes.
  void AddLoop() {
    const ir::DType dtype = OneOf({ir::kInt8, ir::kInt32, ir::kInt64});
    const auto total = builder_.NewVariable("total", Kind::kInt, Range::Of(dtype), true);
    const loops::BufferPtr array = builder_.NewBuffer({.name = "array", .dtype = dtype, .size = 4});
    const auto place = [&] { return Binary(Op::kBitAnd, Operand(Kind::kInt), loops::Integer(3)); };
    const auto add = [&](const ExprPtr& addend) {
      builder_.Assign(total, Convert(Binary(Op::kAdd, Read(total), addend), dtype));
    };
    builder_.Declare(total, loops::Integer(Below(3)));
    builder_.For(
        "i", loops::Integer(0), Toss() ? loops::Integer(3) : place(), true, [&](const ExprPtr& i) {
          add(Binary(Op::kMultiply, i, Operand(Kind::kInt)));
          if (Below(3) == 0)
            builder_.BreakUnless(Binary(Op::kLess, Read(total), Operand(Kind::kInt)));
          if (Toss()) return;
          const ExprPtr condition = Condition();
          loops::Block body =
              builder_.Capture([&] { builder_.Store(array, place(), Read(total)); });
          builder_.If(condition, std::move(body), builder_.Capture([&] { add(Load(array, i)); }));
        });
    Keep(Binary(Op::kAdd, Read(total), loops::Integer(1)));
  }

  bool has_floats_;
  loops::Builder builder_;
  std::vector<ir::Tensor> tables_;
};

struct Translation {
  explicit Translation(const RandomCode& code) {
    SymbolicMachine machine(terms, checks);
    for (const RandomCode::Argument& argument : code.arguments) {
      inputs.push_back(AnyElement(terms, argument.dtype));
      machine.Set(*argument.variable, inputs.back());
    }
    machine.Run(code.code);
    for (const ExprPtr& result : code.results) results.push_back(machine.TermOf(*result));
  }

  Terms terms{kManySteps};
  std::vector<TermId> checks;
  std::vector<TermId> inputs;
  std::vector<TermId> results;
};

// The value of each term that these are made of.
Point ValuesOf(Terms& terms, std::span<const TermId> roots, Point values) {
  for (const TermId id : terms.Parts(roots)) {
    const Term& term = terms[id];
    std::vector<Scalar> operands;
    for (const TermId operand : term.operands) operands.push_back(values.at(operand));
    if (term.type != Term::Type::kInput)
      values[id] = term.is_leaf() ? term.constant : ValueOf(term, operands);
  }
  return values;
}

bool IsEnclosed(const Term& term, Scalar value) {
  if (!term.is_float()) return term.range().Contains(value.integer);
  return std::isnan(value.real)
             ? term.values.may_be_nan
             : term.values.low.real <= value.real && value.real <= term.values.high.real;
}

TEST(Prover, TermsGiveWhatTheInterpreterGives) {
  for (int round = 0; round < 400; ++round) {
    const uint64_t seed = NextSeed();
    testing::Random random(seed);
    RandomCode code(random, round % 3 > 0);
    Translation translation(code);
    Terms& terms = translation.terms;
    std::vector<TermId> roots = translation.results;
    for (const TermId result : translation.results) roots.push_back(terms.Loosened(result));
    for (int point = 0; point < 16; ++point) {
      std::vector<Scalar> arguments;
      Point inputs;
      for (const RandomCode::Argument& argument : code.arguments) {
        const TermId input = translation.inputs[arguments.size()];
        inputs[input] = arguments.emplace_back(code.AnyValue(argument.dtype));
      }
      const std::vector<Scalar> wanted = code.Interpret(arguments);
      const Point values = ValuesOf(terms, roots, inputs);
      for (const auto& [id, value] : values)
        ASSERT_TRUE(IsEnclosed(terms[id], value)) << "seed " << seed;
      for (size_t k = 0; k < roots.size(); ++k) {
        const Scalar want = wanted[k % wanted.size()];
        const Scalar got = values.at(roots[k]);
        const bool is_float = terms[roots[k]].is_float();
        ASSERT_TRUE(got.integer == want.integer ||
                    (is_float && std::isnan(got.real) && std::isnan(want.real)) ||
                    (is_float && k >= wanted.size() && got.real == want.real))
            << "seed " << seed << ", result " << k;
      }
    }
  }
}

TEST(Prover, TheSolverReadsTermsAsTheInterpreterDoes) {
  ASSERT_EQ(MissingSolver(), std::nullopt);
  int answered = 0;
  for (int round = 0; round < 8; ++round) {
    const uint64_t seed = NextSeed();
    testing::Random random(seed);
    RandomCode code(random, false);
    Translation translation(code);
    Terms& terms = translation.terms;
    std::vector<Scalar> arguments;
    arguments.reserve(code.arguments.size());
    for (const RandomCode::Argument& argument : code.arguments)
      arguments.push_back(code.AnyValue(argument.dtype));
    const std::vector<Scalar> wanted = code.Interpret(arguments);
    // The first results are the arguments, which fix all the others.
    std::array<TermId, 2> truths = {terms.Integer(1), terms.Integer(1)};
    for (size_t k = 0; k < wanted.size(); ++k) {
      TermId& all = truths[k < arguments.size() ? 0 : 1];
      all = terms.Apply(
          Op::kAnd, all,
          terms.Apply(Op::kEqual, translation.results[k], terms.Integer(wanted[k].integer)));
    }
    const Tape tape(terms, {truths[0], terms.Apply(Op::kAnd, truths[0], truths[1])});
    const Answer::Kind answer =
        AskSolver(tape, true, round % 2 == 0 ? Theory::kSimplex : Theory::kWords).kind;
    ASSERT_NE(answer, Answer::Kind::kFails) << "seed " << seed;
    answered += answer == Answer::Kind::kHolds ? 1 : 0;
  }
  EXPECT_GE(answered, 5);
}

// Two ways to quantise one sum of two small inputs, which are often a step or two apart.
Pair TwoRescalings(Terms& terms, testing::Dice& dice, const std::array<TermId, 2>& inputs) {
  const auto real = [&](double value) {
    return terms.Real(Kind::kFloat32, static_cast<float>(value));
  };
  const auto clamped = [&](TermId value) {
    const TermId raised =
        terms.Apply(Op::kMax, value, terms.Integer(dice.OneOf({-128, -128, -127, -126})));
    return terms.Apply(Op::kMin, raised, terms.Integer(dice.OneOf({127, 127, 126, 125})));
  };
  const double gain = static_cast<double>(1 + dice.Below(300)) / 100;
  const std::array<int64_t, 2> weights = {1 + dice.Below(7), -1 - dice.Below(7)};
  // It cancels, and leaves its rounding.
  const double large = dice.OneOf({0.0, 0.0, 3e6, 3e7});
  TermId sum = real(large);
  for (size_t k = 0; k < inputs.size(); ++k) {
    const TermId weight = real(gain * static_cast<double>(weights[k]));
    sum = terms.Apply(Op::kAdd, sum,
                      terms.Apply(Op::kMultiply, terms.Convert(inputs[k], ir::kFloat32), weight));
  }
  sum = terms.Apply(Op::kAdd, sum, real(-large));
  const Operation rounding{Op::kMath, Kind::kFloat32, {}, &loops::MathFunctions()[dice.Below(4)]};
  const TermId want =
      terms.Convert(dice.Below(5) == 0 ? sum : terms.Apply(rounding, {sum}), ir::kInt8);

  const int64_t unit = int64_t{1} << (6 + dice.Below(8));
  const int64_t multiplier = std::llround(gain * static_cast<double>(unit));
  const TermId scaled =
      terms.Sum({{inputs[0], weights[0] * multiplier}, {inputs[1], weights[1] * multiplier}},
                (dice.Below(7) - 2) * unit / 2);
  const TermId got = dice.Toss() ? terms.Apply(Op::kDivide, scaled, terms.Integer(unit))
                                 : terms.Apply(Op::kShiftRight, scaled,
                                               terms.Integer(std::countr_zero<uint64_t>(unit)));
  return {dice.Toss() ? want : clamped(want), clamped(got), static_cast<double>(dice.Below(3))};
}

TEST(Prover, NoMethodPassesWhatSomeInputFails) {
  constexpr Range kValues{-16, 15};
  std::array<int, 3> passed{};
  for (int round = 0; round < 300; ++round) {
    const uint64_t seed = NextSeed();
    testing::Random random(seed);
    testing::Dice dice(random);
    Terms terms(kManySteps);
    const std::array inputs = {AnyElement(terms, ir::kInt8, kValues),
                               AnyElement(terms, ir::kInt8, kValues)};
    const Pair pair = TwoRescalings(terms, dice, inputs);
    bool holds = true;
    for (int64_t k = 0; k < 1024 && holds; ++k) {
      const Point point = {{inputs[0], {k / 32 - 16}}, {inputs[1], {k % 32 - 16}}};
      holds = std::abs(ValueIn(point, terms, pair.want).integer -
                       ValueIn(point, terms, pair.got).integer) <= pair.tolerance;
    }
    const auto enumerates = [&](const Pair& tried) {
      return Enumerate(Tape(terms, tried), kManySteps).kind == Answer::Kind::kHolds;
    };
    const std::optional<Pair> blurred = WithRoundingAsErrors(terms, pair);
    const std::array verdicts = {enumerates(pair), IsWithinSteps(terms, pair, Original::kRounded),
                                 blurred && enumerates(*blurred)};
    ASSERT_EQ(verdicts[0], holds) << "seed " << seed;
    for (size_t k = 0; k < verdicts.size(); ++k) {
      ASSERT_TRUE(holds || !verdicts[k]) << "seed " << seed << ", method " << k;
      passed[k] += verdicts[k] ? 1 : 0;
    }
  }
  for (const int count : passed) EXPECT_GT(count, 10);
}

}  // namespace
}  // namespace regraft::prove
