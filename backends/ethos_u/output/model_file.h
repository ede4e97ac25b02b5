// The file that takes the place of Vela's, in the form that the options ask for.

#ifndef REGRAFT_BACKENDS_ETHOS_U_OUTPUT_MODEL_FILE_H_
#define REGRAFT_BACKENDS_ETHOS_U_OUTPUT_MODEL_FILE_H_

#include "backends/ethos_u/output/image.h"

namespace regraft::backends::ethos_u {

inline constexpr const char* kOutputFormatOption = "output-format";
inline constexpr const char* kCopFormatOption = "cop-format";
inline constexpr const char* kIoRegionsOption = "separate-io-regions";

// `image` is that of the C.
void AddModelFile(const Job& job, Image image, Compilation& compilation);

}  // namespace regraft::backends::ethos_u

#endif  // REGRAFT_BACKENDS_ETHOS_U_OUTPUT_MODEL_FILE_H_
