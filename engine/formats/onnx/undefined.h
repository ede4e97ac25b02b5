#ifndef REGRAFT_ENGINE_FORMATS_ONNX_UNDEFINED_H_
#define REGRAFT_ENGINE_FORMATS_ONNX_UNDEFINED_H_

#include <onnx/onnx_pb.h>

#include <cstdint>
#include <string>

#include "engine/formats/undefined.h"

namespace regraft::formats {

// All but its inputs and outputs.
UndefinedNode DescribeOnnxNode(const onnx::NodeProto& proto, const std::string& domain,
                               int64_t opset, const std::string& model_path);

}  // namespace regraft::formats

#endif  // REGRAFT_ENGINE_FORMATS_ONNX_UNDEFINED_H_
