// A .npz file of --output-format raw, by Vela or by regraft.

#ifndef REGRAFT_BACKENDS_ETHOS_U_SIMULATOR_RAW_MODEL_H_
#define REGRAFT_BACKENDS_ETHOS_U_SIMULATOR_RAW_MODEL_H_

#include <cstdint>
#include <string>
#include <vector>

#include "engine/ir/tensor.h"

namespace regraft::rules {
class Library;
}  // namespace regraft::rules

namespace regraft::backends::ethos_u {

struct RawModel {
  struct End {
    // The file gives only the width of the elements, so they count as signed.
    ir::TensorType type;
    size_t region = 0;
    int64_t offset = 0;
  };

  std::string payload;
  std::string constants;
  std::vector<int64_t> region_bytes;
  std::vector<End> inputs;
  std::vector<End> outputs;
  std::vector<End> variables;
};

bool IsRawModel(const std::string& contents);

// Throws an Error if an array is missing or malformed.
RawModel ReadRawModel(const std::string& contents);

// An input may have any shape and sign, if it has the right number of integers of the right width.
std::vector<ir::Tensor> RunRawModel(const RawModel& model, const rules::Library& library,
                                    const std::vector<ir::Tensor>& inputs);

}  // namespace regraft::backends::ethos_u

#endif  // REGRAFT_BACKENDS_ETHOS_U_SIMULATOR_RAW_MODEL_H_
