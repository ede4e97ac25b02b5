#ifndef REGRAFT_BACKENDS_PRINTING_CODE_SECTION_H_
#define REGRAFT_BACKENDS_PRINTING_CODE_SECTION_H_

#include <string>

#include "absl/strings/ascii.h"
#include "absl/strings/substitute.h"

namespace regraft::backends {

// Defines REGRAFT_CODE, which puts a function in the section that the user chose for a model's
// code.
inline std::string CodeSectionMacro(const std::string& model_name) {
  return absl::Substitute(R"(#ifdef $0_CODE_SECTION
#define REGRAFT_CODE __attribute__((section($0_CODE_SECTION)))
#else
#define REGRAFT_CODE
#endif)",
                          absl::AsciiStrToUpper(model_name));
}

}  // namespace regraft::backends

#endif  // REGRAFT_BACKENDS_PRINTING_CODE_SECTION_H_
