// The .npz file of --output-format raw, which has the arrays that Vela's has.

#ifndef REGRAFT_BACKENDS_ETHOS_U_OUTPUT_RAW_FILE_H_
#define REGRAFT_BACKENDS_ETHOS_U_OUTPUT_RAW_FILE_H_

#include <string>

#include "backends/ethos_u/output/image.h"

namespace regraft::backends::ethos_u {

// Throws an Error unless one stream does all of the model's work.
std::string RawFile(const Image& image);

}  // namespace regraft::backends::ethos_u

#endif  // REGRAFT_BACKENDS_ETHOS_U_OUTPUT_RAW_FILE_H_
