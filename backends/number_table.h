#ifndef REGRAFT_BACKENDS_NUMBER_TABLE_H_
#define REGRAFT_BACKENDS_NUMBER_TABLE_H_

#include <cstdint>
#include <map>
#include <string>

#include "engine/rules/target.h"

namespace regraft::backends {

// A target's setting of the form `[int8=2, float32=1]`. It is empty if the target has none.
std::map<std::string, int64_t> NumberTable(const rules::Target& target, const std::string& key);

}  // namespace regraft::backends

#endif  // REGRAFT_BACKENDS_NUMBER_TABLE_H_
