#ifndef REGRAFT_BACKENDS_HLS_HLS_BACKEND_H_
#define REGRAFT_BACKENDS_HLS_HLS_BACKEND_H_

#include <memory>

#include "backends/backend.h"

namespace regraft::backends {

// Writes a streaming dataflow design as a Vitis HLS project.
std::unique_ptr<const Backend> MakeHlsBackend();

}  // namespace regraft::backends

#endif  // REGRAFT_BACKENDS_HLS_HLS_BACKEND_H_
