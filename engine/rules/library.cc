// Look-ups. Loading is in library_loader.cc.

#include "engine/rules/library.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "engine/base/text.h"
#include "engine/base/usage_error.h"

namespace regraft::rules {
namespace {

std::vector<std::string> Listed(const std::set<std::string>& names) {
  return {names.begin(), names.end()};
}

}  // namespace

void Library::RequireNoMistakes() const {
  if (mistakes_.empty()) return;
  const Diagnostic& first = mistakes_.front();
  std::string rest = "\n" + first.where.Excerpt();
  if (mistakes_.size() > 1) {
    absl::StrAppend(&rest, "\n`regraft lint` shows all ", mistakes_.size(), " mistakes.");
  }
  throw Error(first.where, first.code,
              absl::StrCat(first.message, first.fix.empty() ? "" : " ", first.fix, rest));
}

const Target& Library::GetTarget(const std::string& name) const {
  const Target* found = FindTarget(name);
  if (found != nullptr && !found->backend.empty()) return *found;
  std::vector<std::string> names;
  for (const Target& target : targets_) {
    if (!target.backend.empty()) names.push_back(target.name);
  }
  std::ranges::sort(names);
  throw UsageError(
      absl::StrCat("There is no target ", Quoted(name), ". ", SuggestOneOf(name, names)));
}

const Target* Library::FindTarget(const std::string& name) const {
  const int index = IndexOfName(targets_, name);
  return index < 0 ? nullptr : &targets_[index];
}

const OnnxDomain* Library::FindDomain(const std::string& name_or_alias) const {
  const auto found = std::ranges::find_if(domains_, [&](const OnnxDomain& domain) {
    return domain.name == name_or_alias || std::ranges::count(domain.aliases, name_or_alias) > 0;
  });
  return found == domains_.end() ? nullptr : &*found;
}

template <typename T>
T* Library::Find(const Layers<T>& layers, const std::string& name, const lang::Span& from) const {
  const bool is_built_in = from.snippet && built_in_files_.contains(from.snippet->start.file.get());
  for (size_t layer = is_built_in ? 1 : 0; layer < layers.size(); ++layer) {
    if (const auto found = layers[layer].find(name); found != layers[layer].end()) {
      return found->second;
    }
  }
  return nullptr;
}

const Operator* Library::FindOperator(const std::string& name, const lang::Span& from) const {
  return Find(operator_names_, name, from);
}

lang::Function* Library::FindFunction(const std::string& name, const lang::Span& from) const {
  return Find(function_names_, name, from);
}

std::vector<const Operator*> Library::OperatorsWithTag(const std::string& tag) const {
  std::vector<const Operator*> tagged;
  for (const Operator& op : operators_) {
    if (op.HasTag(tag)) tagged.push_back(&op);
  }
  return tagged;
}

std::vector<std::string> Library::Tags() const {
  std::set<std::string> tags;
  for (const Operator& op : operators_) tags.insert(op.tags.begin(), op.tags.end());
  return Listed(tags);
}

std::vector<std::string> Library::FunctionNames() const { return NamesOf(functions_); }

std::vector<std::string> Library::OperatorNames() const { return NamesOf(operators_); }

std::vector<std::string> Library::AttributeNames() const {
  std::vector<std::string> names;
  for (const Operator& op : operators_) {
    for (const ir::Signature::AttributeSlot& attribute : op.attributes)
      names.push_back(attribute.name);
  }
  return names;
}

}  // namespace regraft::rules
