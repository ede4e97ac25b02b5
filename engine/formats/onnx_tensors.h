// ONNX's element types, tensors and attributes as regraft's. What is not supported throws an Error
// that names it.

#ifndef REGRAFT_ENGINE_FORMATS_ONNX_TENSORS_H_
#define REGRAFT_ENGINE_FORMATS_ONNX_TENSORS_H_

#include <cstdint>
#include <string>

#include "engine/lang/value.h"

namespace onnx {
class AttributeProto;
class TensorProto;
}  // namespace onnx

namespace regraft::formats {

ir::DType DTypeFromOnnx(int64_t element_type);

// `folder` is the model's, where external data must be.
ir::Tensor TensorFromOnnx(const onnx::TensorProto& proto, const std::string& folder);
lang::Value ValueFromOnnx(const onnx::AttributeProto& proto, const std::string& folder);

}  // namespace regraft::formats

#endif  // REGRAFT_ENGINE_FORMATS_ONNX_TENSORS_H_
