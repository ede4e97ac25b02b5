#include "backends/hls/source_file.h"

#include <algorithm>
#include <filesystem>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"

namespace regraft::backends::hls {

SourceFile::SourceFile() : identifiers_(CxxIdentifiers()) {}

std::string SourceFile::Constant(const std::string& hint, const ir::Tensor& tensor) {
  std::string name = identifiers_.New(hint);
  std::string head = absl::StrCat("static const ", TypeName(tensor.dtype()), " ", name);
  for (const int64_t size : tensor.type().Sizes()) absl::StrAppend(&head, "[", size, "]");
  std::vector<std::string> elements(tensor.size());
  for (int64_t k = 0; k < tensor.size(); ++k) elements[k] = ElementLiteral(tensor, k);
  absl::StrAppend(&constants_, "\n", WrappedList(head + " = {", elements, "};"));
  constant_bytes_ += (tensor.size() * tensor.dtype().bits + 7) / 8;
  return name;
}

std::string SourceFile::FlatConstant(const std::string& hint, const ir::Tensor& tensor) {
  // C++ has no empty arrays.
  const ir::TensorType type =
      ir::TensorType::Fixed(tensor.dtype(), {std::max<int64_t>(tensor.size(), 1)});
  return Constant(hint, tensor.size() > 0 ? tensor.WithType(type)
                                          : ir::Tensor(type, std::string(type.ByteCount(), '\0')));
}

void SourceFile::Include(const std::string& path) {
  std::string text = ReadFile(path);
  if (std::ranges::count(included_files_, text, &FileSet::value_type::second) > 0) return;
  const std::string name =
      file_names_.New("block_" + std::filesystem::path(path).stem().string()) + ".hpp";
  absl::StrAppend(&include_lines_, "#include \"", name, "\"\n");
  included_files_[name] = std::move(text);
}

Identifiers CxxIdentifiers() {
  Identifiers identifiers;
  for (const absl::string_view word : absl::StrSplit(
           "and and_eq bitand bitor catch class compl concept const_cast decltype delete "
           "dynamic_cast explicit export friend half hls main mutable namespace new noexcept not "
           "not_eq operator or or_eq private protected public reinterpret_cast requires "
           "static_assert static_cast std template this thread_local throw try typeid typename "
           "using virtual xor xor_eq ap_int ap_uint stdin stdout stderr assert",
           ' ')) {
    identifiers.Reserve(std::string(word));
  }
  return identifiers;
}

std::string ElementType(ir::DType dtype) {
  if (dtype == ir::kBipolar) return "rg::Bipolar";
  if (dtype.bits == 8 * dtype.bytes()) return TypeName(dtype);
  return absl::StrCat(dtype.is_signed() ? "ap_int<" : "ap_uint<", dtype.bits, ">");
}

std::string StreamType(ir::DType dtype, int64_t width) {
  return absl::StrCat("rg::Stream<", ElementType(dtype), ", ", width, ">");
}

std::string FormatType(ir::DType dtype) {
  if (dtype == ir::kBipolar) return "rg::BipolarFormat";
  if (dtype == ir::kFloat32) return "rg::FloatFormat<float, uint32_t>";
  if (dtype == ir::kFloat64) return "rg::FloatFormat<double, uint64_t>";
  return absl::StrCat("rg::IntegerFormat<", TypeName(dtype), ", ", dtype.bits, ">");
}

}  // namespace regraft::backends::hls
