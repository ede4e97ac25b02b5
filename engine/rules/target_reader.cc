#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "engine/base/text.h"
#include "engine/lang/parser.h"
#include "engine/rules/limited_values.h"
#include "engine/rules/reader.h"
#include "engine/rules/set_requirements.h"
#include "engine/rules/yaml_traps.h"

namespace regraft::rules {
namespace {

OperatorSet ReadOperatorSet(Reader& reader, const Yaml& list) {
  std::vector<std::string> known = reader.library().OperatorNames();
  for (const std::string& tag : reader.library().Tags()) known.push_back(tag);
  known.insert(known.end(),
               {OperatorSet::kWithLoops, OperatorSet::kWithExpansion, OperatorSet::kOpaque});
  for (const Yaml& name : list.Items()) {
    reader.Try([&] {
      RefuseSeveralNames(name);
      ChoiceOf(name, known, "unknown-operator", "an operator or a tag");
    });
  }
  return {WordsOf(list.items)};
}

// A word that is not a number, a bool or a dtype stands for itself.
lang::Value ReadSet(Reader& reader, const Yaml& list) {
  lang::List members;
  for (const Yaml& item : list.Items()) {
    const bool is_word = item.kind == Yaml::Kind::kScalar && absl::ascii_isalpha(item.text[0]) &&
                         !ir::DType::Parse(item.text) && item.text != "true" &&
                         item.text != "false" && item.text != "inf";
    if (is_word) RefuseSeveralNames(item);
    members.push_back(is_word ? lang::Value::Of(item.text) : reader.Constant(item, lang::kAnyType));
  }
  return lang::Value::Of(std::move(members));
}

// Its words, unless it has mappings or lists in it. No part of it may be missing.
std::vector<std::string> ReadSetting(const Yaml& value) {
  if (value.kind != Yaml::Kind::kList && value.kind != Yaml::Kind::kMap) return {value.Text()};
  for (const Yaml& item : value.items) ReadSetting(item);
  for (const YamlEntry& entry : value.entries) ReadSetting(entry.value);
  const auto is_word = [](const Yaml& item) { return item.kind == Yaml::Kind::kScalar; };
  return std::ranges::all_of(value.items, is_word) ? WordsOf(value.items)
                                                   : std::vector<std::string>();
}

std::vector<Phase> ReadPhases(const Yaml& list) {
  std::vector<Phase> phases;
  for (const Yaml& name : list.Items()) {
    const Phase phase = PhaseOf(name);
    if (!phases.empty() && phase <= phases.back()) {
      throw Error(name.where, "wrong-value", "Phases run once each, in a fixed order.",
                  "List them in that order: simplify, legalize, specialize.");
    }
    phases.push_back(phase);
  }
  return phases;
}

void Inherit(const Target& parent, Target& target) {
  target.fallback = parent.fallback;
  target.backend = parent.backend;
  target.phases = parent.phases;
  target.accepts = parent.accepts;
  target.sets = parent.sets;
  target.settings = parent.settings;
}

// Any name is allowed for a set or a setting, so this one would leave the inherited one in force.
void RefuseRespelling(const Yaml& key, const std::string& inherited) {
  const auto plain = [](const std::string& name) {
    return absl::StrReplaceAll(absl::AsciiStrToLower(name), {{"-", "_"}, {" ", "_"}});
  };
  if (key.text == inherited || plain(key.text) != plain(inherited)) return;
  throw Error(key.where, "unknown-key", absl::StrCat("`", key.text, "` is not a key here."),
              absl::StrCat("Did you mean `", inherited, "`?"));
}

}  // namespace

void ReadTarget(Reader& reader, Target& target) {
  const Yaml& document = *target.document;
  reader.CheckKeys(document, {"format", "target", "doc", "extends", "backend", "phases", "accepts",
                              "sets", "members", "constraints", "fallback", "settings"});
  if (target.parent != nullptr) Inherit(*target.parent, target);
  if (const Yaml* backend = document.Find("backend")) {
    reader.Try([&] { target.backend = backend->Text(); });
  }
  if (const Yaml* fallback = document.Find("fallback")) {
    const auto& targets = reader.library().declared_targets();
    reader.Try([&] {
      target.fallback =
          &targets[ChoiceOf(*fallback, NamesOf(targets), "unknown-target", "a target")];
    });
  }
  if (const Yaml* phases = document.Find("phases")) {
    reader.Try([&] { target.phases = ReadPhases(*phases); });
  }
  if (const Yaml* accepts = document.Find("accepts")) {
    reader.Try([&] { target.accepts = ReadOperatorSet(reader, *accepts); });
  }
  for (const YamlEntry& entry : document.EntriesOf("sets")) {
    for (const auto& [name, set] : target.sets) RefuseRespelling(entry.key, name);
    std::erase_if(target.sets, [&](const auto& set) { return set.first == entry.key.text; });
    target.sets.emplace_back(NameOf(entry.key), lang::Value::Of(lang::List()));
    reader.Try([&] { target.sets.back().second = ReadSet(reader, entry.value); });
  }
  for (const YamlEntry& entry : document.EntriesOf("settings")) {
    for (const auto& [name, words] : target.settings) RefuseRespelling(entry.key, name);
    target.settings[entry.key.text] = ReadSetting(entry.value);
  }
}

void ReadConstraints(Reader& reader, Target& target) {
  if (target.parent != nullptr) target.constraints = target.parent->constraints;
  lang::Checker checker(reader.library());
  for (const auto& [name, value] : target.sets) checker.Declare(name, lang::Type::Of(value));
  ReadSetRequirements(reader, checker, target);
  checker.Declare("node", lang::kNodeType);
  for (const Yaml& item : target.document->ItemsOf("constraints")) {
    reader.Try([&] {
      reader.CheckKeys(item, {"for", "require", "because"});
      const Yaml* operators = item.Find("for");
      RefuseEmptyList(operators);
      target.constraints.push_back(
          {operators == nullptr ? OperatorSet() : ReadOperatorSet(reader, *operators),
           reader.OneGuard(item, checker)});
    });
  }
}

}  // namespace regraft::rules
