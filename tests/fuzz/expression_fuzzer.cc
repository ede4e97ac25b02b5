// Parses, checks and evaluates code, with the built-in functions and a few tensors to work on.

#include <map>

#include "engine/lang/evaluator.h"
#include "engine/lang/parser.h"
#include "tests/fuzz/exercise.h"
#include "tests/fuzz/mutation.h"

namespace regraft::fuzz {
namespace {

lang::ExprPtr Checked(const std::string& code, lang::Checker& checker) {
  const auto file = std::make_shared<const SourceFile>(SourceFile{"code", code});
  const auto snippet = std::make_shared<const lang::Snippet>(lang::Snippet{{file, 0}, code});
  lang::ExprPtr expr = lang::ParseCode({snippet, 0, code.size()});
  checker.Check(*expr);
  return expr;
}

lang::Value Constant(const std::string& code) {
  lang::Checker checker(BuiltInRules());
  return lang::Evaluator().Evaluate(*Checked(code, checker));
}

void Evaluate(const std::string& code) {
  static const std::map<std::string, lang::Value> kTensors = {
      {"x", Constant("with_quant(reshape(tensor<int8>(range(12)), [1, 2, 2, 3]), q(0.5, -3))")},
      {"y", Constant("reshape(tensor<float32>([-1.5, 0, 2, inf]), [1, 2, 2, 1])")},
      {"w",
       Constant("with_quant(reshape(tensor<int8>(range(6)), [2, 1, 1, 3]), q([1.0, 2.0], 0, 0))")},
      {"a", Constant("reshape(tensor<uint8>([0, 1, 128, 255]), [2, 2])")},
      {"b", Constant("tensor<int64>([-7, 1 << 40])")}};
  lang::Checker checker(BuiltInRules());
  lang::Evaluator evaluator;
  for (const auto& [name, tensor] : kTensors) {
    checker.Declare(name, lang::kTensorType);
    evaluator.Bind(name, tensor);
  }
  const lang::ExprPtr expr = Checked(code, checker);
  const std::string value = evaluator.Evaluate(*expr).ToString();
  if (value == "false") evaluator.Explain(*expr);
}

}  // namespace
}  // namespace regraft::fuzz

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  regraft::fuzz::Attempt([&] { regraft::fuzz::Evaluate({data, data + size}); });
  return 0;
}

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t capacity,
                                          unsigned seed) {
  return regraft::fuzz::MutateText(data, size, capacity, seed);
}
