#include "backends/c/files/constants.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/substitute.h"
#include "backends/printing/byte_strings.h"
#include "engine/rules/setting_value.h"

namespace regraft::backends::c {
namespace {

constexpr const char* kByteOrderGuard = R"(
#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "These weights are for a little-endian processor. Compile the model with --target c."
#endif
)";

constexpr absl::string_view kAlignment = R"(
// A vector loads more slowly if it lies in two cache lines.
#ifdef __GNUC__
#define REGRAFT_ALIGNED __attribute__((aligned($0)))
#else
#define REGRAFT_ALIGNED
#endif
)";

bool IsLittleEndian(const rules::Target& target) {
  const rules::SettingValue order = rules::SettingOf(target, "byte_order");
  if (!order.is_given() || order.Text() == "any") return false;
  if (order.Text() == "little") return true;
  throw order.Wrong("`little` or `any`");
}

int64_t AlignmentOf(const rules::Target& target) {
  const rules::SettingValue setting = rules::SettingOf(target, "constant_alignment");
  if (!setting.is_given()) return 0;
  const int64_t bytes = setting.Count();
  if (bytes < 8 || bytes > 64 || (bytes & (bytes - 1)) != 0) throw setting.Wrong("8, 16, 32 or 64");
  return bytes;
}

void AppendNumbers(const std::string& name, const std::string& attributes, const ir::Tensor& tensor,
                   std::string& text) {
  std::vector<std::string> elements(tensor.size());
  for (int64_t k = 0; k < std::ssize(elements); ++k) elements[k] = ElementLiteral(tensor, k);
  text += WrappedList(absl::StrCat("static const ", TypeName(tensor.dtype()), " ", name, "[",
                                   tensor.size(), "]", attributes, " = {"),
                      elements, "};");
}

}  // namespace

std::string ConstantSectionMacro(const std::string& model_name) {
  return absl::Substitute(R"(#ifdef $0_CONSTANT_SECTION
#define REGRAFT_CONSTANT __attribute__((section($0_CONSTANT_SECTION)))
#else
#define REGRAFT_CONSTANT
#endif)",
                          absl::AsciiStrToUpper(model_name));
}

Constants::Constants(const rules::Target& target)
    : is_little_endian_(IsLittleEndian(target)), alignment_(AlignmentOf(target)) {}

bool Constants::SuitsStrings(const ir::Tensor& tensor) const {
  const ir::DType dtype = tensor.dtype();
  // A tensor may keep `true` as any byte but 0.
  if (tensor.type().ByteCount() < kLeastBytesForStrings || dtype == ir::kBool) return false;
  if (dtype.bytes() > 1 && !is_little_endian_) return false;
  // The build guards may give INFINITY another meaning.
  const int64_t floats = dtype.is_float() ? tensor.size() : 0;
  for (int64_t k = 0; k < floats; ++k) {
    if (std::isinf(ir::LoadElement(dtype, tensor.bytes().data(), k).real)) return false;
  }
  return true;
}

std::string Constants::Add(const std::string& hint, const ir::Tensor& tensor, const ir::Node* user,
                           Identifiers& identifiers) {
  const ir::Tensor flat = tensor.WithType(ir::TensorType::Fixed(tensor.dtype(), {tensor.size()}));
  const size_t hash = flat.Hash();
  for (auto [entry, end] = index_by_hash_.equal_range(hash); entry != end; ++entry) {
    if (arrays_[entry->second].tensor == flat) return arrays_[entry->second].Elements();
  }
  index_by_hash_.emplace(hash, arrays_.size());
  arrays_.push_back({flat, identifiers.New(hint), SuitsStrings(flat)});
  bytes_[user] += flat.type().ByteCount();
  return arrays_.back().Elements();
}

int64_t Constants::Bytes() const {
  int64_t total = 0;
  for (const auto& [user, bytes] : bytes_) total += bytes;
  return total;
}

int64_t Constants::BytesOf(const ir::Node& node) const {
  return bytes_.contains(&node) ? bytes_.at(&node) : 0;
}

std::vector<ir::Tensor> Constants::LeaveBlank() {
  std::vector<ir::Tensor> blanks;
  for (Array& array : arrays_) {
    array.is_blank = array.is_strings;
    if (array.is_blank) blanks.push_back(array.tensor);
  }
  return blanks;
}

void Constants::AppendDefinitions(std::string& text) const {
  const auto has_byte_order = [](const Array& array) {
    return array.is_strings && array.tensor.dtype().bytes() > 1;
  };
  // Growing would hold the text twice for a moment.
  text.reserve(text.size() + 4 * Bytes());
  if (std::ranges::any_of(arrays_, &Array::is_strings)) text += kAboutStrings;
  if (std::ranges::any_of(arrays_, has_byte_order)) text += kByteOrderGuard;
  if (alignment_ > 0) absl::SubstituteAndAppend(&text, kAlignment, alignment_);
  std::string blanks;
  for (const Array& array : arrays_) {
    text += '\n';
    const bool is_aligned = alignment_ > 0 && array.tensor.type().ByteCount() >= alignment_;
    const std::string attributes =
        is_aligned ? " REGRAFT_CONSTANT REGRAFT_ALIGNED" : " REGRAFT_CONSTANT";
    if (array.is_blank) {
      absl::SubstituteAndAppend(&text, "static struct { $0 values[$1]; } $2$3;\n",
                                TypeName(array.tensor.dtype()), array.tensor.size(), array.name,
                                attributes);
      absl::StrAppend(&blanks, "&", array.name, ", ");
    } else if (array.is_strings) {
      AppendByteStrings(array.name + attributes, array.tensor, text);
    } else {
      AppendNumbers(array.name, attributes, array.tensor, text);
    }
  }
  if (!blanks.empty()) absl::StrAppend(&text, "void *", kBlanksTable, "[] = {", blanks, "};\n");
}

}  // namespace regraft::backends::c
