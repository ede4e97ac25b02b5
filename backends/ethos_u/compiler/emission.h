// Turns a schedule whose buffers have their addresses into operations.

#ifndef REGRAFT_BACKENDS_ETHOS_U_COMPILER_EMISSION_H_
#define REGRAFT_BACKENDS_ETHOS_U_COMPILER_EMISSION_H_

#include <string>
#include <unordered_map>
#include <vector>

#include "backends/ethos_u/compiler/schedule.h"

namespace regraft::backends::ethos_u {

// Region 0. Equal constants are stored once.
class ConstantPool {
 public:
  // Returns the offset.
  int64_t Add(const std::string& bytes);
  const std::string& bytes() const { return bytes_; }

 private:
  std::string bytes_;
  std::unordered_map<std::string, int64_t> offsets_;
};

struct Emission {
  std::vector<Operation> operations;
  // For each operation, the node that it serves.
  std::vector<const ir::Node*> nodes;
  // What each node added to the pool.
  std::unordered_map<const ir::Node*, int64_t> constant_bytes;
};

Emission Emit(const Network& network, const Schedule& schedule, const std::vector<Address>& buffers,
              const Machine& machine, ConstantPool& constants);

}  // namespace regraft::backends::ethos_u

#endif  // REGRAFT_BACKENDS_ETHOS_U_COMPILER_EMISSION_H_
