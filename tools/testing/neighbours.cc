#include "tools/testing/neighbours.h"

#include <algorithm>
#include <set>

namespace regraft::testing {
namespace {

std::set<std::vector<int64_t>> OtherOrders(const std::vector<int64_t>& list) {
  constexpr size_t kLongest = 8;
  std::set<std::vector<int64_t>> orders;
  if (list.size() > kLongest) return orders;
  for (size_t k = 1; k < list.size(); ++k) {
    std::vector<int64_t> order = list;
    std::ranges::rotate(order, order.begin() + static_cast<ptrdiff_t>(k));
    orders.insert(order);
    order = list;
    std::swap(order[k - 1], order[k]);
    orders.insert(order);
  }
  orders.emplace(list.rbegin(), list.rend());
  orders.erase(list);
  return orders;
}

std::vector<ir::Attribute> OtherValues(const Example::Call& call, size_t slot) {
  const ir::Attribute& own = call.AttributeAt(slot);
  std::vector<ir::Attribute> others;
  if (const auto* flag = std::get_if<bool>(&own)) others.emplace_back(!*flag);
  for (const std::string& word : call.op->attribute_rules[slot].values) {
    if (own != ir::Attribute(word)) others.emplace_back(word);
  }
  if (const auto* list = std::get_if<std::vector<int64_t>>(&own)) {
    for (const std::vector<int64_t>& order : OtherOrders(*list)) others.emplace_back(order);
  }
  return others;
}

// With axes of size 1 before or after its own, or without its first. Broadcasting lets those
// through.
std::set<std::vector<int64_t>> OtherRanks(const std::vector<int64_t>& sizes, size_t highest_rank) {
  std::set<std::vector<int64_t>> shapes;
  for (const size_t rank : {sizes.size() + 1, highest_rank, highest_rank + 1}) {
    std::vector<int64_t> shape = sizes;
    shape.resize(rank, 1);
    shapes.insert(shape);
    std::ranges::rotate(shape, shape.begin() + std::ssize(sizes));
    shapes.insert(shape);
  }
  if (!sizes.empty()) shapes.emplace(sizes.begin() + 1, sizes.end());
  shapes.erase(sizes);
  return shapes;
}

}  // namespace

std::optional<Example> Edited(Example example, const Edit& edit) {
  try {
    edit(example);
  } catch (const Error&) {
    return std::nullopt;
  }
  return example;
}

std::vector<Edit> EditsToNeighbours(const Example& example) {
  std::vector<Edit> edits;
  for (size_t k = 0; k < example.calls.size(); ++k) {
    for (size_t slot = 0; slot < example.calls[k].attributes.size(); ++slot) {
      for (const ir::Attribute& value : OtherValues(example.calls[k], slot))
        edits.emplace_back([=](Example& own) { own.calls[k].attributes[slot] = value; });
    }
  }
  size_t highest_rank = 0;
  for (const Example::Leaf& leaf : example.leaves)
    highest_rank = std::max(highest_rank, leaf.shape.size());
  for (size_t k = 0; k < example.leaves.size(); ++k) {
    for (const auto& sizes : OtherRanks(example.leaves[k].data.type().Sizes(), highest_rank)) {
      edits.emplace_back([=](Example& own) {
        own.Close();
        own.leaves[k].Resize(sizes);
      });
    }
    edits.emplace_back([=](Example& own) {
      own.Close();
      own.leaves[k].is_const = !own.leaves[k].is_const;
    });
  }
  return edits;
}

}  // namespace regraft::testing
