#include "engine/ir/attribute.h"

#include <algorithm>
#include <bit>

#include "absl/strings/str_cat.h"
#include "engine/base/text.h"

namespace regraft::ir {
namespace {

struct Speller {
  std::string operator()(std::monostate) const { return "none"; }
  std::string operator()(bool value) const { return value ? "true" : "false"; }
  std::string operator()(int64_t value) const { return absl::StrCat(value); }
  std::string operator()(float value) const { return FloatText(value); }
  std::string operator()(DType value) const { return value.ToString(); }
  std::string operator()(const Tensor& value) const { return value.ToString(); }
  std::string operator()(const std::string& value) const {
    return absl::StrCat("\"", Printable(value), "\"");
  }
  template <typename Element>
  std::string operator()(const std::vector<Element>& values) const {
    return absl::StrCat("[", Join(values, ", ", *this), "]");
  }
};

bool SameBits(float a, float b) { return std::bit_cast<uint32_t>(a) == std::bit_cast<uint32_t>(b); }

}  // namespace

bool SameAttribute(const Attribute& a, const Attribute& b) {
  if (a.index() != b.index()) return false;
  if (const auto* real = std::get_if<float>(&a)) return SameBits(*real, std::get<float>(b));
  if (const auto* reals = std::get_if<std::vector<float>>(&a)) {
    return std::ranges::equal(*reals, std::get<std::vector<float>>(b), SameBits);
  }
  return a == b;
}

std::string AttributeText(const Attribute& attribute) { return std::visit(Speller(), attribute); }

}  // namespace regraft::ir
