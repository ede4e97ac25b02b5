#include "engine/rewrite/readers.h"

#include <iterator>

namespace regraft::rewrite {

std::vector<ir::Node*> Readers::Near(const ir::Node& node, const ir::Value& value,
                                     const std::vector<const rules::Operator*>& operators) {
  const auto [entry, is_new] = known_.try_emplace(&value);
  for (size_t k = 0; is_new && k < value.uses.size(); ++k) Note(&value, *value.uses[k].node);
  const Place place(node.position, node.id);
  InOrder after;
  InOrder before;
  for (const rules::Operator* op : operators) {
    const auto found = entry->second.find(op);
    if (found == entry->second.end()) continue;
    InOrder& all = found->second;
    size_t count = 0;
    for (auto next = all.lower_bound(place); next != all.end() && count < kMostOnEachSide;) {
      if (next->second->is_removed) {
        next = all.erase(next);
      } else {
        after.insert(*next++);
        ++count;
      }
    }
    count = 0;
    for (auto next = all.lower_bound(place); next != all.begin() && count < kMostOnEachSide;) {
      if (std::prev(next)->second->is_removed) {
        all.erase(std::prev(next));
      } else {
        before.insert(*--next);
        ++count;
      }
    }
  }
  std::vector<ir::Node*> near;
  const auto add = [&](auto first, const auto& last) {
    for (size_t k = 0; first != last && k < kMostOnEachSide; ++k) near.push_back((first++)->second);
  };
  add(after.begin(), after.end());
  add(before.rbegin(), before.rend());
  return near;
}

void Readers::Note(const ir::Value* value, ir::Node& reader) {
  const auto found = known_.find(value);
  if (found != known_.end()) found->second[reader.op][{reader.position, reader.id}] = &reader;
}

}  // namespace regraft::rewrite
