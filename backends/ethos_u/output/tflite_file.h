#ifndef REGRAFT_BACKENDS_ETHOS_U_OUTPUT_TFLITE_FILE_H_
#define REGRAFT_BACKENDS_ETHOS_U_OUTPUT_TFLITE_FILE_H_

#include "backends/ethos_u/output/image.h"

namespace regraft::backends::ethos_u {

// Adds NAME.tflite, for TensorFlow Lite Micro's `ethos-u` operator, or a note on why there is none.
void AddTfliteFile(const Job& job, const Image& image, Compilation& compilation);

// What the file `name` needs of a runtime that has no tensor arena.
std::string ScratchNote(const std::string& name, const Program& program);

}  // namespace regraft::backends::ethos_u

#endif  // REGRAFT_BACKENDS_ETHOS_U_OUTPUT_TFLITE_FILE_H_
