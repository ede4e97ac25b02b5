#ifndef REGRAFT_BACKENDS_C_FILES_SOURCE_FILE_H_
#define REGRAFT_BACKENDS_C_FILES_SOURCE_FILE_H_

#include <map>
#include <optional>
#include <set>
#include <string>

#include "backends/c/files/constants.h"
#include "backends/c/tuning/primitives.h"
#include "backends/printing/helpers.h"
#include "backends/printing/spelling.h"
#include "engine/base/files.h"
#include "engine/ir/graph.h"
#include "engine/ir/kernel.h"
#include "engine/rules/target.h"

namespace regraft::backends::c {

// The model's .c file as it is being written. What its functions share goes into headers that it
// includes: the setup with the helpers, the weights, and the kernels with their settings.
class SourceFile {
 public:
  // `name` is the model's. Without a library, the loops use none of the target's primitives.
  SourceFile(std::string name, const rules::Target& target, const lang::Definitions* library);

  const tuning::Processor& processor();
  Identifiers& identifiers() { return identifiers_; }
  Helpers& helpers() { return helpers_; }
  void Append(const std::string& text) { body_ += text; }
  // Adds a definition to the setup, unless it is there.
  void AddHelper(const std::string& text) { AppendOnce(text, setup_); }

  std::string Constant(const std::string& hint, const ir::Tensor& tensor,
                       const ir::Node* user = nullptr) {
    return constants_.Add(hint, tensor, user, identifiers_);
  }
  // The statement that puts a constant at this offset of the arena.
  std::string Fill(int64_t offset, const std::string& hint, const ir::Tensor& tensor);
  const Constants& constants() const { return constants_; }
  Constants& constants() { return constants_; }
  // Returns the name of the kernel's function.
  std::string Instantiate(const ir::Kernel& kernel);

  // The estimate for the node's printed loops, or 0 if it has none.
  double& LoopInstructions(const ir::Node& node) { return loop_instructions_[node.id]; }

  // The macro that starts each node's function.
  std::string NodeMacro() const;
  // The .c file, which starts with `heading`, and all that it includes but the model's own header.
  // The `guards` come before any code.
  FileSet Files(const std::string& heading, const std::string& guards) const;

 private:
  void AppendOnce(const std::string& text, std::string& part) {
    if (appended_once_.insert(text).second) part += text;
  }

  // Copies a kernel's file into the output, and returns the line that includes it.
  const std::string& IncludeLine(const std::string& path);

  std::string name_;
  const rules::Target& target_;
  const lang::Definitions* library_;
  std::optional<tuning::Processor> processor_;
  std::string preamble_;
  Identifiers identifiers_;
  Helpers helpers_{Helpers::Division::kGuarded};
  Constants constants_;
  std::string setup_;
  std::string kernels_;
  std::string body_;
  std::set<std::string> appended_once_;
  FileSet kernel_files_;
  // By the path of a kernel's file.
  std::map<std::string, std::string> include_lines_;
  // From a template's macros and file to the number of that instance.
  std::map<std::string, size_t> instances_;
  std::map<size_t, double> loop_instructions_;
};

}  // namespace regraft::backends::c

#endif  // REGRAFT_BACKENDS_C_FILES_SOURCE_FILE_H_
