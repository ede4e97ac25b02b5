// When a compiled file reads and assigns its resource variables. Its other operators have another
// order than the source's, so it reads the variables first and assigns them last.

#ifndef REGRAFT_BACKENDS_ETHOS_U_TFLITE_VARIABLE_ORDER_H_
#define REGRAFT_BACKENDS_ETHOS_U_TFLITE_VARIABLE_ORDER_H_

#include <cstdint>
#include <map>
#include <set>
#include <vector>

#include "engine/formats/tflite/outline.h"

namespace regraft::backends::ethos_u {

// Tensors go by their numbers in the source, and operators by their positions.
struct VariableOrder {
  // The operator, after the assignment whose value it reads, if it reads one.
  std::vector<uint32_t> WithAssignment(uint32_t position) const;

  // The tensors that get what the last run left.
  std::vector<int32_t> early_reads;
  // The operators that give those variables their next values.
  std::vector<uint32_t> last_assignments;
  // For each read that follows an assignment.
  std::map<uint32_t, uint32_t> assignments;
  std::vector<formats::TfliteOutline::FirstValue> first_values;
};

// A variable that is read into one of the tensors `replaced` is left out.
VariableOrder VariableOrderOf(const formats::TfliteSource& source,
                              const std::set<int32_t>& replaced);

}  // namespace regraft::backends::ethos_u

#endif  // REGRAFT_BACKENDS_ETHOS_U_TFLITE_VARIABLE_ORDER_H_
