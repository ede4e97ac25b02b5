#include "engine/formats/npy.h"

#include <algorithm>
#include <functional>
#include <string_view>
#include <utility>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "engine/base/error.h"
#include "engine/base/files.h"
#include "engine/base/text.h"
#include "re2/re2.h"

namespace regraft::formats {
namespace {

constexpr std::string_view kMagic = "\x93NUMPY";
constexpr std::string_view kZipMagic = "PK";

std::pair<std::string, std::string_view> HeaderAndData(std::string_view contents) {
  constexpr size_t kLengthOffset = 8;
  constexpr int kNewestVersion = 3;
  if (contents.starts_with(kZipMagic)) {
    throw Error("this is an archive, such as a .npz file. Save each array with numpy.save.");
  }
  if (!contents.starts_with(kMagic) || contents.size() < kLengthOffset + 4) {
    throw Error("this is not a .npy file. Save the array with numpy.save.");
  }
  const int version = static_cast<uint8_t>(contents[kMagic.size()]);
  if (version < 1 || version > kNewestVersion) {
    throw Error(absl::StrCat("it has version ", version, " of the .npy format, not 1, 2 or 3."));
  }
  const ir::DType length_type = version == 1 ? ir::kUInt16 : ir::kUInt32;
  const size_t length = ir::LoadElement(length_type, &contents[kLengthOffset], 0).integer;
  contents.remove_prefix(kLengthOffset + length_type.bytes());
  if (length > contents.size()) throw Error("its header is cut off.");
  return {std::string(contents.substr(0, length)), contents.substr(length)};
}

// The text of a key's value in the header, which is a Python dictionary.
std::string HeaderField(const std::string& header, const std::string& key,
                        const std::string& form) {
  std::string value;
  if (!RE2::PartialMatch(header, absl::StrCat("['\"]", key, "['\"]\\s*:\\s*", form), &value)) {
    throw Error(absl::StrCat("its header has no plain `", key, "`."));
  }
  return value;
}

ir::DType DTypeOf(const std::string& descr) {
  char kind = 0;
  int bytes = 0;
  if (RE2::FullMatch(descr, "[<>|=]?([biuf])([1248])", &kind, &bytes)) {
    const char* family = kind == 'f' ? "float" : kind == 'i' ? "int" : "uint";
    const std::string name = kind == 'b' && bytes == 1 ? "bool" : absl::StrCat(family, 8 * bytes);
    if (const std::optional<ir::DType> dtype = ir::DType::Parse(name)) return *dtype;
  }
  const std::string what = descr == "|O"  ? "Python objects"
                           : descr == "[" ? "records"
                                          : Quoted(descr);
  throw Error(absl::StrCat("its elements are ", what, ", not bools, integers or floats. Convert ",
                           "the array to the input's type, as with astype(numpy.float32)."));
}

// Python 2 wrote an L after some sizes.
std::vector<int64_t> ShapeOf(const std::string& header) {
  std::vector<int64_t> shape;
  const std::string sizes = HeaderField(header, "shape", R"(\(([0-9, L]*)\))");
  for (const absl::string_view size :
       absl::StrSplit(sizes, absl::ByAnyChar(", L"), absl::SkipEmpty())) {
    if (!absl::SimpleAtoi(size, &shape.emplace_back())) throw Error("its shape is too large.");
  }
  return shape;
}

std::string FromFortranOrder(const std::string& data, const std::vector<int64_t>& shape,
                             size_t width) {
  std::string ordered(data.size(), '\0');
  for (size_t from = 0; from < data.size() / width; ++from) {
    size_t rest = from;
    size_t to = 0;
    for (const int64_t size : shape) {
      to = to * size + rest % size;
      rest /= size;
    }
    data.copy(&ordered[to * width], width, from * width);
  }
  return ordered;
}

}  // namespace

ir::Tensor ParseNpy(const std::string& contents) {
  const auto [header, stored] = HeaderAndData(contents);
  const std::string descr = HeaderField(header, "descr", R"(['"]?(\[|[^'"]*))");
  const std::vector<int64_t> shape = ShapeOf(header);
  const ir::TensorType type = ir::TensorType::Fixed(DTypeOf(descr), shape);
  type.Validate();
  if (std::ssize(stored) != type.ByteCount()) {
    throw Error(absl::StrCat("its header says ", type.ToString(), ", which is ",
                             Counted(type.ByteCount(), "byte"), ", but ", stored.size(),
                             " follow. Save one array with numpy.save."));
  }

  std::string data(stored);
  const int width = type.dtype.bytes();
  for (auto element = data.begin(); descr[0] == '>' && element != data.end(); element += width) {
    std::reverse(element, element + width);
  }
  if (HeaderField(header, "fortran_order", "(True|False)") == "True") {
    data = FromFortranOrder(data, shape, width);
  }
  // NumPy takes any byte but 0 for true.
  if (type.dtype.is_bool()) std::ranges::replace_if(data, std::identity(), 1);
  return {type, std::move(data)};
}

ir::Tensor ReadNpy(const std::string& path) {
  const std::string contents = ReadFile(path);
  return WithContext([&] { return path; }, [&] { return ParseNpy(contents); });
}

std::string EncodeNpy(const ir::Tensor& tensor) {
  const ir::DType dtype = tensor.dtype();
  const char* kind = dtype.is_bool() ? "b" : dtype.is_float() ? "f" : dtype.is_signed() ? "i" : "u";
  const std::vector<int64_t> shape = tensor.type().Sizes();
  std::string header =
      absl::StrCat("{'descr': '", dtype.bytes() == 1 ? "|" : "<", kind, dtype.bytes(),
                   "', 'fortran_order': False, 'shape': (", absl::StrJoin(shape, ", "),
                   shape.size() == 1 ? "," : "", "), }");
  // The data starts on a multiple of 64 bytes.
  constexpr size_t kPreamble = 10;
  header.append(63 - (kPreamble + header.size()) % 64, ' ').push_back('\n');
  const std::string version_and_length = {1, 0, static_cast<char>(header.size() & 255),
                                          static_cast<char>(header.size() >> 8)};
  return absl::StrCat(std::string(kMagic), version_and_length, header, tensor.bytes());
}

}  // namespace regraft::formats
