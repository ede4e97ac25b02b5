#ifndef REGRAFT_BACKENDS_REFERENCE_REFERENCE_BACKEND_H_
#define REGRAFT_BACKENDS_REFERENCE_REFERENCE_BACKEND_H_

#include "backends/backend.h"

namespace regraft::backends {

// Runs a graph in the interpreter. It emits nothing.
std::unique_ptr<const Backend> MakeReferenceBackend();

}  // namespace regraft::backends

#endif  // REGRAFT_BACKENDS_REFERENCE_REFERENCE_BACKEND_H_
