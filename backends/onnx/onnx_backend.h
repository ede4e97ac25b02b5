#ifndef REGRAFT_BACKENDS_ONNX_ONNX_BACKEND_H_
#define REGRAFT_BACKENDS_ONNX_ONNX_BACKEND_H_

#include "backends/backend.h"

namespace regraft::backends {

// Writes a graph as NAME.onnx. It runs that file by reading it back into the interpreter. Its jobs
// must have their `library`.
std::unique_ptr<const Backend> MakeOnnxBackend();

}  // namespace regraft::backends

#endif  // REGRAFT_BACKENDS_ONNX_ONNX_BACKEND_H_
