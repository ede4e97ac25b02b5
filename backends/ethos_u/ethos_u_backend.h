// Compiles for Arm's Ethos-U55 and U65: C that calls the core driver, and a .tflite file.

#ifndef REGRAFT_BACKENDS_ETHOS_U_ETHOS_U_BACKEND_H_
#define REGRAFT_BACKENDS_ETHOS_U_ETHOS_U_BACKEND_H_

#include "backends/backend.h"

namespace regraft::backends {

std::unique_ptr<const Backend> MakeEthosUBackend();

}  // namespace regraft::backends

#endif  // REGRAFT_BACKENDS_ETHOS_U_ETHOS_U_BACKEND_H_
