#ifndef REGRAFT_BACKENDS_HLS_SOURCE_FILE_H_
#define REGRAFT_BACKENDS_HLS_SOURCE_FILE_H_

#include <cstdint>
#include <map>
#include <string>

#include "backends/printing/helpers.h"
#include "backends/printing/spelling.h"
#include "engine/base/files.h"

namespace regraft::backends::hls {

// What the stages of a design share as they are printed: names, constants, helpers and blocks.
class SourceFile {
 public:
  SourceFile();

  Identifiers& identifiers() { return identifiers_; }
  Helpers& helpers() { return helpers_; }
  void Append(const std::string& text) { functions_ += text; }

  // Returns the name of an array with the tensor's shape. Each stage gets its own, since two
  // stages cannot share a memory's ports.
  std::string Constant(const std::string& hint, const ir::Tensor& tensor);
  // The same, but with one dimension.
  std::string FlatConstant(const std::string& hint, const ir::Tensor& tensor);
  // Copies a block's file into the output, once.
  void Include(const std::string& path);

  const std::string& functions() const { return functions_; }
  const std::string& constants() const { return constants_; }
  int64_t constant_bytes() const { return constant_bytes_; }
  const std::string& include_lines() const { return include_lines_; }
  const FileSet& included_files() const { return included_files_; }

 private:
  Identifiers identifiers_;
  Identifiers file_names_;
  Helpers helpers_;
  std::string functions_;
  std::string constants_;
  int64_t constant_bytes_ = 0;
  std::string include_lines_;
  FileSet included_files_;
};

// A scope in which the words of C++ are taken too.
Identifiers CxxIdentifiers();

// The type of an element in a stream, which has just its bits.
std::string ElementType(ir::DType dtype);
// As in "rg::Stream<ap_int<4>, 16>".
std::string StreamType(ir::DType dtype, int64_t width);
// The type that turns an element into its bits in an AXI word, and back.
std::string FormatType(ir::DType dtype);

}  // namespace regraft::backends::hls

#endif  // REGRAFT_BACKENDS_HLS_SOURCE_FILE_H_
