#ifndef REGRAFT_BACKENDS_C_FILES_CONSTANTS_H_
#define REGRAFT_BACKENDS_C_FILES_CONSTANTS_H_

#include <cstdint>
#include <string>
#include <unordered_map>
#include <vector>

#include "backends/printing/spelling.h"
#include "engine/ir/graph.h"
#include "engine/rules/target.h"

namespace regraft::backends::c {

// Defines REGRAFT_CONSTANT, which puts an array in the section that the user chose for a model's.
std::string ConstantSectionMacro(const std::string& model_name);

// A model's weights and tables, each defined once. A small one is a list of numbers. A large one is
// strings of its bytes where that is safe, since a compiler reads those many times more quickly.
class Constants {
 public:
  explicit Constants(const rules::Target& target);

  // Returns the C for an array with the tensor's elements, which must not be empty. Its bytes count
  // towards the first `user` that asks for it.
  std::string Add(const std::string& hint, const ir::Tensor& tensor, const ir::Node* user,
                  Identifiers& identifiers);

  bool empty() const { return arrays_.empty(); }
  int64_t Bytes() const;
  int64_t BytesOf(const ir::Node& node) const;
  void AppendDefinitions(std::string& text) const;

  // For code that is loaded into this program. The large arrays so far are then defined empty, and
  // this table has their addresses. Returns what the loader must copy into each.
  static constexpr const char* kBlanksTable = "regraft_blanks";
  std::vector<ir::Tensor> LeaveBlank();

 private:
  struct Array {
    ir::Tensor tensor;
    std::string name;
    bool is_strings = false;
    bool is_blank = false;

    std::string Elements() const { return is_strings ? name + ".values" : name; }
  };

  bool SuitsStrings(const ir::Tensor& tensor) const;

  bool is_little_endian_;
  // In bytes, or 0 to leave it to the compiler.
  int64_t alignment_;
  std::vector<Array> arrays_;
  std::unordered_multimap<size_t, size_t> index_by_hash_;
  std::unordered_map<const ir::Node*, int64_t> bytes_;
};

}  // namespace regraft::backends::c

#endif  // REGRAFT_BACKENDS_C_FILES_CONSTANTS_H_
