#include "engine/lang/builtins.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "engine/base/error.h"
#include "engine/base/limits.h"
#include "engine/base/text.h"
#include "engine/lang/arithmetic.h"
#include "engine/lang/graph_builtins.h"
#include "engine/lang/tensors.h"
#include "re2/re2.h"

namespace regraft::lang {
namespace {

using loops::Op;
using Call = Builtin::Call;
using Types = std::vector<Type>;
using Builtins = std::vector<Builtin>;

auto Gives(Type type) {
  return [type](const Types&) { return type; };
}

// As many lists deep as its arguments.
auto GivesEach(Type type) {
  return [type](const Types& arguments) {
    const Type common = ArithmeticType(arguments);
    return common.is_any() ? kAnyType : Type{type.kind, common.depth};
  };
}

Type GivesFirst(const Types& arguments) { return arguments[0]; }
Type GivesElement(const Types& arguments) { return ArithmeticType(arguments).Element(); }

Builtin Elementwise(std::string name, size_t arity, decltype(Builtin::result) result,
                    decltype(Builtin::evaluate) evaluate) {
  Builtin builtin{std::move(name), Types(arity, kNumberType), std::move(result),
                  std::move(evaluate)};
  builtin.maps_lists = true;
  return builtin;
}

Value IsInfinite(const Call& call) {
  return Binary(call.stage, Op::kEqual, Unary(Op::kAbs, call[0]),
                Value::Of(Real{std::numeric_limits<double>::infinity()}));
}

Value IsNaN(const Call& call) {
  const Value number = call.stage.Let("number", call[0]);
  return Binary(call.stage, Op::kNotEqual, number, number);
}

void AddArithmetic(Builtins& builtins) {
  for (const loops::MathFunction& function : loops::MathFunctions()) {
    builtins.push_back(
        Elementwise(function.name, function.arity, GivesEach(kFloatType),
                    [&](const Call& call) { return Math(function, call.arguments); }));
  }
  const auto unary = [](Op op) { return [op](const Call& call) { return Unary(op, call[0]); }; };
  builtins.push_back(Elementwise("abs", 1, ArithmeticType, unary(Op::kAbs)));
  builtins.push_back(Elementwise("bit_length", 1, GivesEach(kIntType), unary(Op::kBitLength)));
  builtins.push_back(Elementwise("exponent", 1, GivesEach(kIntType), unary(Op::kExponent)));
  builtins.push_back(Elementwise("is_nan", 1, GivesEach(kBoolType), IsNaN));
  builtins.push_back(Elementwise("is_inf", 1, GivesEach(kBoolType), IsInfinite));
  builtins.push_back(Elementwise("ldexp", 2, GivesEach(kFloatType), [](const Call& call) {
    return Binary(call.stage, Op::kLdexp, call[0], call[1]);
  }));
  builtins.push_back(Elementwise("clamp", 3, ArithmeticType, [](const Call& call) {
    return Binary(call.stage, Op::kMin, Binary(call.stage, Op::kMax, call[0], call[1]), call[2]);
  }));
  for (const Op op : {Op::kMin, Op::kMax}) {
    builtins.push_back(Elementwise(
        op == Op::kMin ? "min" : "max", 1,
        [](const Types& types) {
          return types.size() == 1 ? GivesElement(types) : ArithmeticType(types);
        },
        [op](const Call& call) {
          const bool is_one_list = call.arguments.size() == 1 && call[0].is_list();
          return Fold(call.stage, op, is_one_list ? call[0].AsList() : call.arguments);
        }));
    builtins.back().is_variadic = true;
  }
}

void AddConversions(Builtins& builtins) {
  for (const auto& [name, narrowing] : {std::pair{"cast", Narrowing::kMustFit},
                                        {"wrap", Narrowing::kWrap},
                                        {"saturate", Narrowing::kSaturate}}) {
    builtins.push_back(
        Elementwise(name, 1, GivesEach(kNumberType), [how = narrowing](const Call& call) {
          return Convert(call.stage, call[0], call.dtype, how);
        }));
    builtins.back().takes_dtype = true;
  }
  for (const ir::DType dtype : {ir::kFloat16, ir::kFloat32, ir::kFloat64, ir::kInt64}) {
    builtins.push_back(
        Elementwise(dtype.is_float() ? dtype.ToString() : "int", 1,
                    GivesEach(dtype.is_float() ? kFloatType : kIntType), [dtype](const Call& call) {
                      return Convert(call.stage, call[0], dtype, Narrowing::kSaturate);
                    }));
  }
}

List NewList(int64_t length, const Value& element) {
  RequireListLength(length);
  List list(std::max<int64_t>(length, 0), element);
  return list;
}

Value Range(const Call& call) {
  const Value from = call.arguments.size() == 2 ? call[0] : Value::Int(0);
  List list = NewList(Binary(call.stage, Op::kSubtract, call.arguments.back(), from).AsInt(), {});
  int64_t next = from.AsInt();
  for (Value& element : list) element = Value::Int(next++);
  return Value::Of(std::move(list));
}

Value Sort(const Call& call) {
  List list = call[0].AsList();
  std::ranges::stable_sort(list, [&](const Value& a, const Value& b) {
    return Binary(call.stage, Op::kLess, a, b).AsBool();
  });
  return Value::Of(std::move(list));
}

Value IndexOf(const Call& call) {
  const List& list = call[0].AsList();
  const auto found = std::ranges::find_if(
      list, [&](const Value& element) { return Equal(call.stage, element, call[1]).AsBool(); });
  return Value::Int(found == list.end() ? -1 : found - list.begin());
}

Value Replace(const Call& call) {
  List list = call[0].AsList();
  const int64_t position = call[1].AsInt();
  ReadList(call.stage, "list", call[0], call[1]);
  list[position < 0 ? position + std::ssize(list) : position] = call[2];
  return Value::Of(std::move(list));
}

void AddLists(Builtins& builtins) {
  const auto fold = [](Op op) {
    return [op](const Call& call) { return Fold(call.stage, op, call[0].AsList()); };
  };
  const Builtins more = {
      {"len",
       {kListType},
       Gives(kIntType),
       [](const Call& call) { return Value::Int(std::ssize(call[0].AsList())); }},
      {"range", {kIntType, kIntType}, Gives(kIntsType), Range, 1},
      {"repeat",
       {kAnyType, kIntType},
       [](const Types& types) { return types[0].ListOf(); },
       [](const Call& call) { return Value::Of(NewList(call[1].AsInt(), call[0])); }},
      {"reverse",
       {kListType},
       GivesFirst,
       [](const Call& call) {
         return Value::Of(List(call[0].AsList().rbegin(), call[0].AsList().rend()));
       }},
      {"sort", {kNumberType.ListOf()}, GivesFirst, Sort},
      {"index_of", {kListType, kAnyType}, Gives(kIntType), IndexOf},
      {"replace", {kListType, kIntType, kAnyType}, GivesFirst, Replace},
      {"sum", {kListType}, GivesElement, fold(Op::kAdd)},
      {"product", {kListType}, GivesElement, fold(Op::kMultiply)},
      {"all", {kBoolType.ListOf()}, Gives(kBoolType), fold(Op::kAnd)},
      {"any", {kBoolType.ListOf()}, Gives(kBoolType), fold(Op::kOr)},
  };
  builtins.insert(builtins.end(), more.begin(), more.end());
}

Value Values(const Call& call) { return Value::Of(ListFromTensor(call[0].AsConstant())); }

Value WithQuant(const Call& call) {
  ir::TensorType type = call[0].AsConstant().type();
  type.quant = call[1].AsQuant();
  return Value::Of(call[0].AsConstant().WithType(type));
}

Value MakeQuant(const Call& call) {
  const List scales = call[0].is_list() ? call[0].AsList() : List{call[0]};
  const List zero_points = call[1].is_list() ? call[1].AsList() : List(scales.size(), call[1]);
  const bool has_axis = call.arguments.size() > 2 && !call[2].is_none();
  if (scales.empty() || scales.size() != zero_points.size() || (scales.size() > 1 && !has_axis)) {
    throw Error("A quantisation has a zero point for each scale, and an axis if it has several.");
  }
  ir::Quantization quant{.zero_points = Value::Of(zero_points).AsInts()};
  for (const Value& scale : scales) quant.scales.push_back(static_cast<float>(scale.AsReal()));
  if (scales.size() > 1) {
    if (call[2].AsInt() < 0 || call[2].AsInt() >= limits::kRank) call[2].Expected("an axis");
    quant.axis = static_cast<int>(call[2].AsInt());
  }
  return Value::Of(std::make_shared<const ir::Quantization>(std::move(quant)));
}

Value IntType(const Call& call) {
  if (call[0].AsInt() < 1 || call[0].AsInt() > 64) call[0].Expected("a width of 1 to 64 bits");
  return Value::Of(ir::DType::Int(static_cast<int>(call[0].AsInt()), call[1].AsBool()));
}

Value AtMost(const Call& call) { return Value::Of(Bound{call.stage.DimOf(call[0]).size}); }

void AddTensorsAndTypes(Builtins& builtins) {
  const Builtins more = {
      {.name = "tensor",
       .parameters = {kNumberType.ListOf()},
       .result = Gives(kTensorType),
       .evaluate =
           [](const Call& call) {
             return Value::Of(TensorFromList(call.stage, call.dtype, call[0].AsList()));
           },
       .takes_dtype = true},
      {"values", {kTensorType}, Gives(kNumberType.ListOf()), Values},
      {"reshape",
       {kTensorType, kIntsType},
       Gives(kTensorType),
       [](const Call& call) {
         return Value::Of(Reshape(call.stage, call[0].AsTensor(), call[1].AsList()));
       }},
      {"with_quant", {kTensorType, kQuantType}, Gives(kTensorType), WithQuant},
      {"inside",
       {kTensorType, kIntsType},
       Gives(kBoolType),
       [](const Call& call) { return Inside(call.stage, call[0].AsTensor(), call[1].AsList()); }},
      {"q", {kAnyType, kAnyType, kIntType}, Gives(kQuantType), MakeQuant, 2},
      {"int_type", {kIntType, kBoolType}, Gives(kDTypeType), IntType},
      {"at_most", {kIntType}, Gives(kIntType), AtMost},
      Elementwise("is_fixed", 1, Gives(kBoolType),
                  [](const Call& call) { return Value::Bool(call[0].is_known()); }),
  };
  builtins.insert(builtins.end(), more.begin(), more.end());
}

Value Matches(const Call& call) {
  const RE2 pattern(call[1].AsString(), RE2::Quiet);
  if (!pattern.ok()) throw Error(absl::StrCat("Bad regular expression: ", pattern.error(), "."));
  return Value::Bool(RE2::FullMatch(call[0].AsString(), pattern));
}

Value Split(const Call& call) {
  if (call[0].AsString().empty() && call[1].AsString().empty()) return Value::Of(List());
  return Value::OfAttribute(
      std::vector<std::string>(absl::StrSplit(call[0].AsString(), call[1].AsString())));
}

const Builtins& AllBuiltins() {
  static const Builtins kBuiltins = [] {
    Builtins builtins = {
        {"matches", {kStringType, kStringType}, Gives(kBoolType), Matches},
        {"split", {kStringType, kStringType}, Gives(kStringType.ListOf()), Split},
    };
    AddArithmetic(builtins);
    AddConversions(builtins);
    AddLists(builtins);
    AddTensorsAndTypes(builtins);
    std::ranges::move(GraphBuiltins(), std::back_inserter(builtins));
    return builtins;
  }();
  return kBuiltins;
}

}  // namespace

const Builtin* FindBuiltin(const std::string& name) {
  const int index = IndexOfName(AllBuiltins(), name);
  return index < 0 ? nullptr : &AllBuiltins()[index];
}

std::vector<std::string> BuiltinNames() { return NamesOf(AllBuiltins()); }

}  // namespace regraft::lang
