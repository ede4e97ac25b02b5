#ifndef REGRAFT_ENGINE_IR_CONSTANT_POOL_H_
#define REGRAFT_ENGINE_IR_CONSTANT_POOL_H_

#include <algorithm>

#include "absl/container/flat_hash_map.h"
#include "absl/container/inlined_vector.h"
#include "engine/ir/graph.h"

namespace regraft::ir {

// A graph's constants, by their contents. `hash` is always Tensor::Hash() of those.
class ConstantPool {
 public:
  Value* Find(const Tensor& tensor, size_t hash) const {
    const auto alike = values_.find(hash);
    if (alike == values_.end()) return nullptr;
    for (Value* value : alike->second) {
      if (value->constant == tensor) return value;
    }
    return nullptr;
  }

  void Add(Value* value, size_t hash) { values_[hash].push_back(value); }

  void Remove(const Value* value, size_t hash) {
    const auto alike = values_.find(hash);
    alike->second.erase(std::ranges::find(alike->second, value));
    if (alike->second.empty()) values_.erase(alike);
  }

 private:
  absl::flat_hash_map<size_t, absl::InlinedVector<Value*, 1>> values_;
};

}  // namespace regraft::ir

#endif  // REGRAFT_ENGINE_IR_CONSTANT_POOL_H_
