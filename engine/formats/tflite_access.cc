#include "engine/formats/tflite_access.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "engine/base/limits.h"
#include "engine/formats/model_size.h"

namespace regraft::formats {
namespace {

ir::QuantPtr QuantizationOf(const tflite::Tensor& tensor, const ir::TensorType& type) {
  const tflite::QuantizationParameters* given = tensor.quantization();
  if (given == nullptr || SizeOf(given->scale()) == 0 || !type.dtype.is_int()) return nullptr;
  ir::Quantization quant{Listed(given->scale()), Listed(given->zero_point())};
  if (quant.zero_points.size() <= 1) {
    quant.zero_points.resize(quant.scales.size(),
                             quant.zero_points.empty() ? 0 : quant.zero_points[0]);
  }
  if (quant.zero_points.size() != quant.scales.size() || given->details_type() != 0) {
    throw Error("Its quantisation is not a scale and a zero point for the tensor or each channel.");
  }
  // Converters have given a bias the axis of its weights.
  if (quant.scales.size() > 1) {
    quant.axis = type.shape.size() == 1 ? 0 : std::max(given->quantized_dimension(), 0);
  }
  return std::make_shared<const ir::Quantization>(std::move(quant));
}

template <typename T>
double BytesIn(const flatbuffers::Vector<T>* vector) {
  return static_cast<double>(SizeOf(vector) * sizeof(T));
}

// A state takes memory, though the file has no data for it.
double StateBytes(const tflite::Tensor& tensor) {
  try {
    return tensor.is_variable() ? static_cast<double>(TypeOfTensor(tensor).ByteCount()) : 0;
  } catch (const Error&) {
    return 0;
  }
}

// Any number of tables may point to one list.
void CheckSize(std::span<const uint8_t> file) {
  const tflite::SubGraph& subgraph = At(tflite::GetModel(file.data())->subgraphs(), 0, "subgraph");
  ModelSize size{.nodes = static_cast<double>(SizeOf(subgraph.operators()))};
  for (uint32_t k = 0; k < SizeOf(subgraph.operators()); ++k) {
    const tflite::Operator& op = *subgraph.operators()->Get(k);
    size.bytes += BytesIn(op.inputs()) + BytesIn(op.outputs()) + BytesIn(op.custom_options());
  }
  for (uint32_t k = 0; k < SizeOf(subgraph.tensors()); ++k) {
    size.Check();
    const tflite::Tensor& tensor = *subgraph.tensors()->Get(k);
    size.bytes += BytesIn(tensor.name()) + BytesIn(tensor.shape()) + StateBytes(tensor) +
                  static_cast<double>(BufferData(file, tensor.buffer()).size());
    if (const tflite::QuantizationParameters* quant = tensor.quantization())
      size.bytes += BytesIn(quant->scale()) + BytesIn(quant->zero_point());
  }
  size.Check();
}

}  // namespace

std::span<const uint8_t> Verified(const std::string& contents) {
  constexpr int kTablesForANode = 8;
  const std::span file(reinterpret_cast<const uint8_t*>(contents.data()), contents.size());
  // The verifier asserts that the size is less than this.
  const size_t size = std::min<size_t>(file.size(), FLATBUFFERS_MAX_BUFFER_SIZE - 1);
  flatbuffers::Verifier verifier(file.data(), size, limits::kNesting,
                                 kTablesForANode * limits::kNodes);
  if (!tflite::VerifyModelBuffer(verifier)) throw Error("this TFLite model is cut off or damaged.");
  CheckSize(file);
  return file;
}

std::span<const uint8_t> BufferData(std::span<const uint8_t> file, uint32_t number) {
  if (number == 0) return {};
  const tflite::Buffer& buffer = At(tflite::GetModel(file.data())->buffers(), number, "buffer");
  if (buffer.data() != nullptr) return {buffer.data()->data(), buffer.data()->size()};
  if (buffer.offset() > file.size() || buffer.size() > file.size() - buffer.offset()) {
    throw Error("the file is cut off.");
  }
  return file.subspan(buffer.offset(), buffer.size());
}

tflite::BuiltinOperator BuiltinOf(const tflite::OperatorCode& entry) {
  return static_cast<tflite::BuiltinOperator>(std::max<int32_t>(
      entry.deprecated_builtin_code(), static_cast<int32_t>(entry.builtin_code())));
}

std::string NameOfTensor(const tflite::Tensor& tensor, int64_t index) {
  return SizeOf(tensor.name()) == 0 ? absl::StrCat("tensor_", index) : tensor.name()->str();
}

ir::DType DTypeFromTflite(int64_t code) {
  const std::string name =
      absl::AsciiStrToLower(tflite::EnumNameTensorType(static_cast<tflite::TensorType>(code)));
  const std::optional<ir::DType> dtype = ir::DType::Parse(name);
  // Narrower integers are packed.
  if (dtype && (dtype->is_bool() || dtype->bits >= 8)) return *dtype;
  throw Error(absl::StrCat("The element type ", name.empty() ? absl::StrCat(code) : name,
                           " is not supported."));
}

ir::TensorType TypeOfTensor(const tflite::Tensor& tensor) {
  const std::vector<int32_t> shape = Listed(tensor.shape());
  ir::TensorType type = ir::TensorType::Fixed(DTypeFromTflite(static_cast<int>(tensor.type())),
                                              {shape.begin(), shape.end()});
  type.quant = QuantizationOf(tensor, type);
  type.Validate();
  return type;
}

}  // namespace regraft::formats
