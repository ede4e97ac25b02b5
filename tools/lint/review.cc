#include "tools/lint/review.h"

#include <algorithm>

#include "tools/lint/allowance.h"

namespace regraft::lint {
namespace {

// Whether `place` is in the YAML document that goes on from `start`.
bool IsInDocument(const Location& place, const Location& start) {
  return place.file == start.file && place.offset >= start.offset &&
         place.offset <= start.file->text.find("\n---", start.offset);
}

bool HasMistake(const rules::Library& library, const Location& start) {
  return std::ranges::any_of(library.gaps(),
                             [&](const Location& gap) { return IsInDocument(gap, start); });
}

template <typename T>
std::vector<const T*> Selected(const std::deque<T>& all, const compiler::Selection& selection) {
  std::vector<const T*> selected;
  for (const T& definition : all) {
    if (selection.Has(definition)) selected.push_back(&definition);
  }
  return selected;
}

}  // namespace

Review::Review(const rules::Library& library, const compiler::Selection& selection)
    : library_(library),
      operators_(Selected(library.operators(), selection)),
      patterns_(Selected(library.patterns(), selection)),
      rules_(Selected(library.rules(), selection)),
      targets_(Selected(library.targets(), selection)),
      lemmas_(Selected(library.lemmas(), selection)),
      findings_(library.mistakes()) {
  for (const std::string& name : library.FunctionNames()) {
    const lang::Function* function = library.FindFunction(name, {});
    const Location& start = function->span.snippet->start;
    if (HasMistake(library, start)) {
      can_evaluate_ = false;
    } else if (selection.Has(start) && !function->is_record()) {
      functions_.push_back(function);
    }
  }
  can_run_ = std::ranges::all_of(library.gaps(), [&](const Location& gap) {
    return std::ranges::any_of(
        library.rules(), [&](const rules::Rule& rule) { return IsInDocument(gap, rule.where()); });
  });
}

bool Review::IsSound(const rules::Definition& definition) const {
  return !HasMistake(library_, definition.where());
}

std::vector<const rules::Target*> Review::TargetsOf(const rules::Rule& rule) const {
  std::vector<const rules::Target*> targets;
  for (const rules::Target& target : library_.targets()) {
    if (!target.backend.empty() && target.Runs(rule.phase) && rule.Serves(target)) {
      targets.push_back(&target);
    }
  }
  return targets;
}

void Review::Report(const Location& where, const std::string& code, const std::string& message,
                    const std::string& fix) {
  if (!IsAllowed(where, code)) findings_.push_back({where, code, message, fix});
}

const Location& KeyOf(const rules::Definition& definition, const std::string& key) {
  for (const rules::YamlEntry& entry : definition.document->entries) {
    if (entry.key.text == key) return entry.key.where;
  }
  return definition.where();
}

}  // namespace regraft::lint
