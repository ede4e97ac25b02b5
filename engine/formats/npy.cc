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
#include "engine/base/limits.h"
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

// `start` is the file's first bytes.
NpyHeader ParseHeader(std::string_view start, int64_t file_bytes) {
  const auto [text, rest] = HeaderAndData(start);
  const std::string descr = HeaderField(text, "descr", R"(['"]?(\[|[^'"]*))");
  NpyHeader header{DTypeOf(descr), ShapeOf(text), descr[0] == '>',
                   HeaderField(text, "fortran_order", "(True|False)") == "True",
                   std::ssize(start) - std::ssize(rest)};
  double bytes = header.dtype.bytes();
  for (const int64_t size : header.shape) bytes *= static_cast<double>(size);
  if (bytes != static_cast<double>(file_bytes - header.offset)) {
    const ir::TensorType type = ir::TensorType::Fixed(header.dtype, header.shape);
    if (bytes > static_cast<double>(file_bytes) || std::ssize(header.shape) > limits::kRank)
      type.Validate();
    throw Error(absl::StrCat("its header says ", type.ToString(), ", which is ",
                             Counted(static_cast<int64_t>(bytes), "byte"), ", but ",
                             file_bytes - header.offset,
                             " follow. Save one array with numpy.save."));
  }
  return header;
}

ir::Tensor Decode(const NpyHeader& header, const ir::TensorType& type, std::string data) {
  const int width = type.dtype.bytes();
  for (auto at = data.begin(); header.is_big_endian && at != data.end(); at += width)
    std::reverse(at, at + width);
  if (header.has_fortran_order) data = FromFortranOrder(data, type.Sizes(), width);
  // NumPy takes any byte but 0 for true.
  if (type.dtype.is_bool()) std::ranges::replace_if(data, std::identity(), 1);
  return {type, std::move(data)};
}

}  // namespace

ir::Tensor ParseNpy(const std::string& contents) {
  const NpyHeader header = ParseHeader(contents, std::ssize(contents));
  const ir::TensorType type = ir::TensorType::Fixed(header.dtype, header.shape);
  type.Validate();
  return Decode(header, type, contents.substr(header.offset));
}

NpyFile::NpyFile(std::string path) : path_(std::move(path)) {
  // NumPy itself refuses a header of more than 10,000 bytes.
  constexpr int64_t kLongestHeader = 1 << 14;
  FileParts file(path_);
  const std::string start = file.Read(0, std::min(file.size(), kLongestHeader));
  header_ = WithContext([&] { return path_; }, [&] { return ParseHeader(start, file.size()); });
}

ir::Tensor NpyFile::Rows(int64_t first, int64_t count) const {
  std::vector<int64_t> sizes = header_.shape;
  const int64_t rows = std::exchange(sizes.at(0), count);
  const ir::TensorType type = ir::TensorType::Fixed(dtype(), sizes);
  WithContext([&] { return path_; }, [&] { type.Validate(); });
  // In Fortran's order the rows are woven together, and are read in one run for each element.
  const int64_t runs = header_.has_fortran_order && count < rows ? type.ElementCount() / count : 1;
  const int64_t row_bytes = type.ByteCount() / count / std::max<int64_t>(runs, 1);
  FileParts file(path_);
  std::string data;
  for (int64_t run = 0; run < runs; ++run)
    data += file.Read(header_.offset + (run * rows + first) * row_bytes, count * row_bytes);
  return Decode(header_, type, std::move(data));
}

ir::Tensor ReadNpy(const std::string& path) {
  const std::string contents = ReadFile(path);
  return WithContext([&] { return path; }, [&] { return ParseNpy(contents); });
}

std::string EncodeNpy(const ir::Tensor& tensor) {
  const ir::DType dtype = tensor.dtype();
  const char* kind = dtype.is_bool() ? "b" : dtype.is_float() ? "f" : dtype.is_signed() ? "i" : "u";
  const std::string descr = absl::StrCat(dtype.bytes() == 1 ? "|" : "<", kind, dtype.bytes());
  return EncodeNpyHeader(descr, tensor.type().Sizes()) + tensor.bytes();
}

std::string EncodeNpyHeader(const std::string& descr, const std::vector<int64_t>& shape) {
  std::string header =
      absl::StrCat("{'descr': '", descr, "', 'fortran_order': False, 'shape': (",
                   absl::StrJoin(shape, ", "), shape.size() == 1 ? "," : "", "), }");
  // The data starts on a multiple of 64 bytes.
  constexpr size_t kPreamble = 10;
  header.append(63 - (kPreamble + header.size()) % 64, ' ').push_back('\n');
  const std::string version_and_length = {1, 0, static_cast<char>(header.size() & 255),
                                          static_cast<char>(header.size() >> 8)};
  return absl::StrCat(std::string(kMagic), version_and_length, header);
}

std::string NpyData(const std::string& contents) {
  return std::string(HeaderAndData(contents).second);
}

}  // namespace regraft::formats
