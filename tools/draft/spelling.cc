#include "tools/draft/spelling.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "engine/base/text.h"
#include "engine/lang/tensors.h"
#include "re2/re2.h"

namespace regraft::draft {
namespace {

// A test spells out a constant of up to this size, and works out the elements of other tensors.
constexpr int64_t kMostListed = 64;
constexpr int64_t kMostWorkedOut = 1 << 16;

std::string InQuotes(const std::string& text) {
  // YAML has C's escapes, but for that of an apostrophe.
  return "\"" + absl::StrReplaceAll(Printable(text), {{R"(\\)", R"(\\)"}, {R"(\')", "'"}}) + "\"";
}

std::string ElementList(const ir::Tensor& tensor) {
  return "[" + Join(lang::ListFromTensor(tensor), ", ", &AttributeValue) + "]";
}

}  // namespace

std::string YamlText(const std::string& text) {
  const bool is_plain = RE2::FullMatch(text, R"([A-Za-z_][\w.]*)") &&
                        !RE2::FullMatch(text, "(?i)null|none|true|false|yes|no|on|off");
  return is_plain ? text : InQuotes(text);
}

std::string Comment(const std::string& text, const std::string& indent) {
  constexpr size_t kWidth = 112;
  std::string lines;
  std::string line = indent + "#";
  for (const absl::string_view word :
       absl::StrSplit(text, absl::ByAnyChar(" \n\r"), absl::SkipEmpty())) {
    if (line.size() + word.size() >= kWidth) lines += std::exchange(line, indent + "#") + "\n";
    absl::StrAppend(&line, " ", word);
  }
  return lines + line + "\n";
}

std::string AttributeValue(const lang::Value& value) {
  if (value.is_string()) return YamlText(value.AsString());
  if (value.is_list()) return "[" + Join(value.AsList(), ", ", &AttributeValue) + "]";
  if (!value.is_tensor()) return value.ToString();
  const ir::Tensor& tensor = value.AsConstant();
  const std::string dtype = tensor.dtype().ToString();
  const std::string shape = absl::StrJoin(tensor.type().Sizes(), ", ");
  return InQuotes(
      tensor.size() <= kMostListed
          ? absl::StrCat("reshape(tensor<", dtype, ">(", ElementList(tensor), "), [", shape, "])")
          : absl::StrCat("tensor<", dtype, ">(i... < [", shape, "]) { 0 }"));
}

ir::TensorType FixedType(const ir::TensorType& type) {
  if (!type.is_known) return ir::TensorType::Fixed(ir::kFloat32, {4});
  std::vector<int64_t> sizes;
  for (const ir::Dim& dim : type.shape) sizes.push_back(dim.is_fixed() ? dim.size : 1);
  return ir::TensorType::Fixed(type.dtype, sizes, type.quant);
}

std::string TypeSpelling(const ir::TensorType& type) {
  ir::TensorType plain = FixedType(type);
  if (!plain.quant || plain.quant->axis == ir::Quantization::kPerTensor) return plain.ToString();
  const ir::QuantPtr quant = std::exchange(plain.quant, nullptr);
  return absl::StrCat(plain.ToString(), " q(",
                      AttributeValue(lang::Value::OfAttribute(quant->scales)), ", ",
                      AttributeValue(lang::Value::Of(quant->zero_points)), ", ", quant->axis, ")");
}

std::string GivenSpelling(const formats::UndefinedNode::Input& input) {
  const ir::TensorType type = FixedType(input.type);
  const int64_t size = type.ElementCount();
  std::string start = (input.constant ? "const " : "") + TypeSpelling(type);
  if (input.constant && size <= kMostListed) return start + " = " + ElementList(*input.constant);
  if (size > kMostWorkedOut) return start;
  const bool has_negatives = type.dtype.is_float() || type.dtype.is_signed();
  const char* element = type.dtype.is_bool()  ? "k % 2 == 0"
                        : type.dtype.bits < 4 ? "0"
                        : has_negatives       ? "k % 7 - 3"
                                              : "k % 7";
  return absl::StrCat(start, " = [", element, " for k < ", size, "]");
}

}  // namespace regraft::draft
