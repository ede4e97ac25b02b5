#include "engine/formats/onnx_tensors.h"

#include <onnx/onnx_pb.h>

#include <array>
#include <filesystem>
#include <fstream>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "engine/base/error.h"
#include "engine/base/text.h"

namespace regraft::formats {
namespace {

namespace fs = std::filesystem;

// By TensorProto.DataType, which has grown since the oldest ONNX library that we build with.
constexpr std::array kElementTypes = {
    "undefined",      "float32",      "uint8",        "int8",           "uint16",
    "int16",          "int32",        "int64",        "string",         "bool",
    "float16",        "float64",      "uint32",       "uint64",         "complex64",
    "complex128",     "bfloat16",     "float8e4m3fn", "float8e4m3fnuz", "float8e5m2",
    "float8e5m2fnuz", "packed uint4", "packed int4",  "float4e2m1",     "float8e8m0",
    "packed uint2",   "packed int2"};

std::string ExternalData(const onnx::TensorProto& proto, const std::string& folder, int64_t size) {
  std::string location;
  int64_t offset = 0;
  int64_t length = size;
  for (const onnx::StringStringEntryProto& entry : proto.external_data()) {
    if (entry.key() == "location") location = entry.value();
    if ((entry.key() == "offset" && !absl::SimpleAtoi(entry.value(), &offset)) ||
        (entry.key() == "length" && !absl::SimpleAtoi(entry.value(), &length))) {
      throw Error(absl::StrCat("The ", entry.key(), " of its external data is not a number."));
    }
  }
  const auto fail = [&](const std::string& cause) {
    return Error(absl::StrCat("Its external data ", Quoted(location), " ", cause, "."));
  };
  std::error_code failure;
  const fs::path path = fs::weakly_canonical(fs::path(folder) / location, failure);
  const fs::path relative = path.lexically_relative(fs::canonical(folder));
  if (failure || relative.empty() || *relative.begin() == "..")
    throw fail("is outside the model's folder");
  if (!fs::is_regular_file(path, failure)) throw fail("is missing from the model's folder");
  if (length != size)
    throw fail(absl::StrCat("has ", length, " bytes, but the shape needs ", size));
  std::string data(size, '\0');
  std::ifstream file(path, std::ios::binary);
  if (offset < 0 || !file.seekg(offset).read(data.data(), size)) throw fail("is cut off");
  return data;
}

template <typename Element, typename Repeated>
std::vector<Element> Listed(const Repeated& field) {
  return {field.begin(), field.end()};
}

}  // namespace

ir::DType DTypeFromOnnx(int64_t element_type) {
  const bool is_listed = element_type >= 0 && element_type < std::ssize(kElementTypes);
  const std::string name =
      is_listed ? kElementTypes[element_type] : absl::StrCat("number ", element_type);
  if (const std::optional<ir::DType> dtype = ir::DType::Parse(name)) return *dtype;
  throw Error(absl::StrCat("The element type ", name, " is not supported."));
}

ir::Tensor TensorFromOnnx(const onnx::TensorProto& proto, const std::string& folder) {
  const ir::DType dtype = DTypeFromOnnx(proto.data_type());
  const ir::TensorType type = ir::TensorType::Fixed(dtype, Listed<int64_t>(proto.dims()));
  type.Validate();
  if (proto.data_location() == onnx::TensorProto::EXTERNAL) {
    return {type, ExternalData(proto, folder, type.ByteCount())};
  }
  if (proto.has_raw_data()) return {type, proto.raw_data()};
  if (dtype == ir::kFloat32) return ir::Tensor::FromReals(type, Listed<double>(proto.float_data()));
  if (dtype == ir::kFloat64)
    return ir::Tensor::FromReals(type, Listed<double>(proto.double_data()));
  if (dtype == ir::kInt64)
    return ir::Tensor::FromIntegers(type, Listed<int64_t>(proto.int64_data()));
  if (dtype == ir::kUInt32 || dtype == ir::kUInt64) {
    return ir::Tensor::FromIntegers(type, Listed<int64_t>(proto.uint64_data()));
  }
  // float16 comes as its bits.
  const ir::TensorType stored{dtype == ir::kFloat16 ? ir::kUInt16 : dtype, type.shape};
  return ir::Tensor::FromIntegers(stored, Listed<int64_t>(proto.int32_data())).WithType(type);
}

lang::Value ValueFromOnnx(const onnx::AttributeProto& proto, const std::string& folder) {
  switch (proto.type()) {
    case onnx::AttributeProto::FLOAT:
      return lang::Value::Float32(proto.f());
    case onnx::AttributeProto::INT:
      return lang::Value::Int(proto.i());
    case onnx::AttributeProto::STRING:
      return lang::Value::Of(proto.s());
    case onnx::AttributeProto::TENSOR:
      return lang::Value::Of(TensorFromOnnx(proto.t(), folder));
    case onnx::AttributeProto::FLOATS:
      return lang::Value::OfAttribute(Listed<float>(proto.floats()));
    case onnx::AttributeProto::INTS:
      return lang::Value::Of(Listed<int64_t>(proto.ints()));
    case onnx::AttributeProto::STRINGS:
      return lang::Value::OfAttribute(Listed<std::string>(proto.strings()));
    default:
      throw Error(absl::StrCat("The attribute ", Quoted(proto.name()), " is a ",
                               onnx::AttributeProto::AttributeType_Name(proto.type()),
                               ", which is not supported."));
  }
}

}  // namespace regraft::formats
