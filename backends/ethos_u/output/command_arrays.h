// Payloads as arrays in C. Comments between their bytes name the nodes, at no cost in flash, and
// `regraft disassemble` reads both back.

#ifndef REGRAFT_BACKENDS_ETHOS_U_OUTPUT_COMMAND_ARRAYS_H_
#define REGRAFT_BACKENDS_ETHOS_U_OUTPUT_COMMAND_ARRAYS_H_

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "backends/ethos_u/output/image.h"

namespace regraft::backends::ethos_u {

struct CommandArray {
  std::string payload;
  // The name of each node, by the position in the payload at which its commands begin.
  std::map<int64_t, std::string> nodes;
};

// Defines NPU_DATA, which aligns an array and puts it in the section that the user chose.
std::string NpuDataMacro(const std::string& model_name);

std::string PrintArray(const std::string& name, const std::string& bytes,
                       const std::map<int64_t, std::string>& notes = {});

// The array commands_NUMBER, for the opaque node with this Node::id.
std::string PrintCommandArray(size_t number, size_t node, const Image& image);

// Those in the text of a NAME_npu.c. Any other file has none.
std::vector<CommandArray> ReadCommandArrays(const std::string& text);

}  // namespace regraft::backends::ethos_u

#endif  // REGRAFT_BACKENDS_ETHOS_U_OUTPUT_COMMAND_ARRAYS_H_
