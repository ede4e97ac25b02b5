// With --async, a run can return to its caller while an accelerator works, and go on later. Its
// statements are then in one function, with a label at each call of the accelerator. The caller's
// NAME_job has all that must last in between.

#ifndef REGRAFT_BACKENDS_C_MODEL_RESUMPTION_H_
#define REGRAFT_BACKENDS_C_MODEL_RESUMPTION_H_

#include <string>
#include <utility>

#include "backends/c/files/source_file.h"

namespace regraft::backends::c {

// An accelerator's back end declares it, and hands it on to its fallback's. Its functions are then
// `int f(NAME_job *job, int waits)`, and return what NAME_poll() does.
inline constexpr const char* kAsyncOption = "async";

class Resumption {
 public:
  explicit Resumption(std::string name) : name_(std::move(name)) {}

  // Declares an accelerator's function, and returns the statements that call it.
  std::string Call(const std::string& function, SourceFile& file);

  // Defines NAME_run() and the functions of a job, around the statements of a run.
  std::string Definitions(const std::string& body, bool reports_layers) const;

  // For the header.
  std::string Declarations() const;

 private:
  std::string Fill(const char* form) const;

  const std::string name_;
  int calls_ = 0;
};

}  // namespace regraft::backends::c

#endif  // REGRAFT_BACKENDS_C_MODEL_RESUMPTION_H_
