#include "engine/lang/locals.h"

#include "absl/strings/str_cat.h"
#include "engine/lang/arithmetic.h"

namespace regraft::lang {

ir::DType VariableType(ir::DType dtype) { return dtype == ir::kFloat16 ? ir::kFloat32 : dtype; }

loops::VariablePtr NewVariable(Stage& stage, const std::string& name, ir::DType dtype) {
  return stage.builder().NewVariable(name, loops::KindOf(dtype), loops::Range::Of(dtype), true);
}

loops::ExprPtr ForVariable(Stage& stage, const Value& value, ir::DType dtype) {
  const Narrowing narrowing = IsFloat(CommonKind({value})) ? Narrowing::kMustFit : Narrowing::kWrap;
  return ToExpr(Convert(stage, value, dtype, narrowing), loops::KindOf(dtype));
}

void AppendNames(std::vector<std::string>& names, const std::string& pack, size_t count) {
  for (size_t k = 0; k < count; ++k) names.push_back(count == 1 ? pack : absl::StrCat(pack, k));
}

List Part(const List& list, size_t first, size_t count) {
  const auto begin = list.begin() + static_cast<ptrdiff_t>(first);
  return {begin, begin + static_cast<ptrdiff_t>(count)};
}

}  // namespace regraft::lang
