// Reads the parts of a TFLite file that has passed the FlatBuffers verifier, which checks neither
// that a list is there nor that an index is in range.

#ifndef REGRAFT_ENGINE_FORMATS_TFLITE_ACCESS_H_
#define REGRAFT_ENGINE_FORMATS_TFLITE_ACCESS_H_

#include <algorithm>
#include <cstring>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "engine/base/error.h"
#include "engine/ir/tensor_type.h"
#include "tflite_generated.h"

namespace regraft::formats {

inline std::span<const uint8_t> Verified(const std::string& contents) {
  const std::span file(reinterpret_cast<const uint8_t*>(contents.data()), contents.size());
  flatbuffers::Verifier verifier(file.data(), file.size());
  if (!tflite::VerifyModelBuffer(verifier)) throw Error("this TFLite model is cut off or damaged.");
  return file;
}

template <typename T>
size_t SizeOf(const flatbuffers::Vector<T>* vector) {
  return vector == nullptr ? 0 : vector->size();
}

// A file may leave out any list. Its numbers need not be aligned, so they are copied as bytes.
template <typename T>
std::vector<T> Listed(const flatbuffers::Vector<T>* vector) {
  std::vector<T> list(SizeOf(vector));
  if (!list.empty()) std::memcpy(list.data(), vector->Data(), list.size() * sizeof(T));
  return list;
}

template <typename T>
const T& At(const flatbuffers::Vector<flatbuffers::Offset<T>>* vector, int64_t index,
            const char* what) {
  if (index < 0 || std::cmp_greater_equal(index, SizeOf(vector))) {
    throw Error(absl::StrCat("the file refers to ", what, " ", index, ", which it does not have."));
  }
  return *vector->Get(static_cast<uint32_t>(index));
}

inline std::span<const uint8_t> BufferData(std::span<const uint8_t> file, uint32_t number) {
  if (number == 0) return {};
  const tflite::Buffer& buffer = At(tflite::GetModel(file.data())->buffers(), number, "buffer");
  if (buffer.data() != nullptr) return {buffer.data()->data(), buffer.data()->size()};
  if (buffer.offset() > file.size() || buffer.size() > file.size() - buffer.offset()) {
    throw Error("the file is cut off.");
  }
  return file.subspan(buffer.offset(), buffer.size());
}

inline tflite::BuiltinOperator BuiltinOf(const tflite::OperatorCode& entry) {
  return static_cast<tflite::BuiltinOperator>(std::max<int32_t>(
      entry.deprecated_builtin_code(), static_cast<int32_t>(entry.builtin_code())));
}

inline std::string NameOfTensor(const tflite::Tensor& tensor, int64_t index) {
  return SizeOf(tensor.name()) == 0 ? absl::StrCat("tensor_", index) : tensor.name()->str();
}

// Throws an Error if regraft does not have the type.
ir::TensorType TypeOfTensor(const tflite::Tensor& tensor);

}  // namespace regraft::formats

#endif  // REGRAFT_ENGINE_FORMATS_TFLITE_ACCESS_H_
