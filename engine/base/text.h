// Small helpers for messages and generated text.

#ifndef REGRAFT_ENGINE_BASE_TEXT_H_
#define REGRAFT_ENGINE_BASE_TEXT_H_

#include <cstdint>
#include <string>
#include <vector>

namespace regraft {

// The shortest digits that read back as the same number, whatever the locale.
std::string FloatText(float value);
std::string FloatText(double value);

// A name from a model, with C's escapes for quotes, backslashes and whatever could act on a
// terminal or an editor: control characters, marks that turn text around, and bytes that are not
// UTF-8.
std::string Printable(const std::string& name);
// The same in single quotes.
std::string Quoted(const std::string& name);

// "1 node", "2 nodes".
std::string Counted(int64_t count, const std::string& noun);

// "1 GiB", "1.5 KiB", "12 bytes".
std::string ByteSize(int64_t bytes);

// "Did you mean `x`?" for the candidate nearest to `word`, or "" if none is near.
std::string DidYouMean(const std::string& word, const std::vector<std::string>& candidates);

// The same, but lists the candidates if none is near.
std::string SuggestOneOf(const std::string& word, const std::vector<std::string>& candidates);

// Joins what `show` makes of each item.
template <typename Items, typename Show>
std::string Join(const Items& items, const std::string& separator, const Show& show) {
  std::string text;
  bool first = true;
  for (const auto& item : items) {
    if (!first) text += separator;
    text += show(item);
    first = false;
  }
  return text;
}

// The `name` of each item.
template <typename Items>
std::vector<std::string> NamesOf(const Items& items) {
  std::vector<std::string> names;
  names.reserve(items.size());
  for (const auto& item : items) names.emplace_back(item.name);
  return names;
}

// The position of the item with this `name`, or -1.
template <typename Items>
int IndexOfName(const Items& items, const std::string& name) {
  for (size_t k = 0; k < items.size(); ++k) {
    if (items[k].name == name) return static_cast<int>(k);
  }
  return -1;
}

}  // namespace regraft

#endif  // REGRAFT_ENGINE_BASE_TEXT_H_
