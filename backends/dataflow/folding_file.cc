#include "backends/dataflow/folding_file.h"

#include <algorithm>
#include <numeric>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "engine/base/files.h"
#include "engine/base/text.h"
#include "engine/rules/yaml_text.h"

namespace regraft::backends::dataflow {
namespace {

using rules::Yaml;
using rules::YamlEntry;

constexpr const char* kImplementation = "implementation";
constexpr int64_t kDeepestFifo = int64_t{1} << 24;

Error Mistake(const Yaml& at, const std::string& message, const std::string& fix) {
  return {at.where, "bad-folding", message, fix};
}

// A list of every name would bury the message.
template <typename Items>
size_t Find(const Items& items, const Yaml& name, const std::string& what) {
  const int index = IndexOfName(items, name.Text());
  if (index >= 0) return index;
  const std::string guess = DidYouMean(name.text, NamesOf(items));
  throw Mistake(name, absl::StrCat("The design has no ", what, " ", Quoted(name.text), "."),
                absl::StrCat(guess, guess.empty() ? "" : " ",
                             "If the model or its folding has changed, remove this line, or start "
                             "from the file that `compile` now writes."));
}

std::optional<std::string> ValueOf(const Choice& choice, const std::string& key) {
  if (key == kImplementation) return choice.implementation;
  for (const auto& [name, value] : choice.parameters) {
    if (name == key) return value;
  }
  return std::nullopt;
}

void AppendOnce(std::vector<std::string>& words, const std::string& word) {
  if (std::ranges::count(words, word) == 0) words.push_back(word);
}

// YAML lets a key stand twice, and then one line would be ignored.
void RequireDistinctKeys(const Yaml& yaml) {
  for (const YamlEntry& entry : yaml.entries) {
    if (yaml.Find(entry.key.Text()) != &entry.value)
      throw Mistake(entry.key, Quoted(entry.key.text) + " is given twice.", "Remove one of them.");
    RequireDistinctKeys(entry.value);
  }
}

// Keeps the choices that have this setting.
void Narrow(const Stage& stage, const YamlEntry& setting, std::vector<size_t>& open) {
  const std::vector<Choice>& choices = stage.hardware->choices();
  const std::string& key = setting.key.Text();
  std::vector<std::string> keys = {kImplementation};
  std::vector<std::string> values;
  for (const size_t k : open) {
    for (const auto& [name, value] : choices[k].parameters) AppendOnce(keys, name);
    if (const std::optional<std::string> value = ValueOf(choices[k], key))
      AppendOnce(values, *value);
  }
  if (values.empty()) {
    throw Mistake(setting.key,
                  absl::StrCat(Quoted(stage.name), " has no setting ", Quoted(key), "."),
                  keys.size() > 1 || !DidYouMean(key, keys).empty()
                      ? SuggestOneOf(key, keys)
                      : absl::StrCat("Remove it: the implementation ",
                                     choices[open[0]].implementation, " has no settings."));
  }
  std::erase_if(open, [&](size_t k) { return ValueOf(choices[k], key) != setting.value.Text(); });
  if (!open.empty()) return;
  throw Mistake(
      setting.value,
      absl::StrCat(key, " of ", Quoted(stage.name), " cannot be ", Quoted(setting.value.text), "."),
      absl::StrCat("With the settings before it, it can be ", absl::StrJoin(values, ", "), "."));
}

}  // namespace

FoldingFile::FoldingFile(const std::string& path) {
  const auto file = rules::YamlSource({path, ReadFile(path)});
  std::vector<Yaml> documents = rules::ParseYaml(file);
  if (documents.size() != 1 || documents[0].kind != Yaml::Kind::kMap ||
      documents[0].Find("format") == nullptr) {
    throw Error({file, 0}, "bad-folding",
                "A folding file is one YAML document that says `format: 1`.",
                "Start from the one that `compile` writes.");
  }
  document_ = std::move(documents[0]);
  if (const Yaml& format = document_.Get("format"); format.Text() != "1") {
    throw Mistake(
        format, absl::StrCat("This regraft reads format 1, not ", format.text, "."),
        "Use a later release of regraft. Or start from the file that this one's `compile` writes.");
  }
  RequireDistinctKeys(document_);
  const std::vector<std::string> keys = {"format", "stages", "fifos"};
  for (const YamlEntry& entry : document_.entries) {
    if (std::ranges::count(keys, entry.key.Text()) > 0) continue;
    throw Mistake(
        entry.key, absl::StrCat(Quoted(entry.key.text), " is not a part of a folding file."),
        SuggestOneOf(entry.key.text, keys) + " A stage or a FIFO is indented below its part.");
  }
}

FoldingFile FoldingFile::Of(const Settings& settings) {
  const std::optional<std::string> path = settings.Text("folding");
  return path ? FoldingFile(*path) : FoldingFile();
}

const std::vector<YamlEntry>& FoldingFile::Section(const std::string& key) const {
  const Yaml* section = document_.Find(key);
  // With all its lines commented out, it is null.
  return section != nullptr && section->kind == Yaml::Kind::kNull ? section->entries
                                                                  : document_.EntriesOf(key);
}

std::vector<std::optional<std::vector<size_t>>> FoldingFile::Choices(const Design& design) const {
  std::vector<std::optional<std::vector<size_t>>> choices(design.stages.size());
  for (const YamlEntry& entry : Section("stages")) {
    const size_t index = Find(design.stages, entry.key, "stage");
    const Stage& stage = design.stages[index];
    std::vector<size_t>& open = choices[index].emplace(stage.hardware->choices().size());
    std::iota(open.begin(), open.end(), 0);
    for (const YamlEntry& setting : entry.value.Entries()) Narrow(stage, setting, open);
  }
  return choices;
}

bool FoldingFile::Fits(const Design& network) const {
  try {
    Choices(network);
  } catch (const Error&) {
    return false;
  }
  // A FIFO's name starts with that of the stage that writes it, or that reads its converter.
  return std::ranges::all_of(Section("fifos"), [&](const YamlEntry& fifo) {
    return std::ranges::any_of(network.stages, [&](const Stage& stage) {
      return fifo.key.Text().starts_with(stage.name + "_");
    });
  });
}

const Yaml* FoldingFile::TargetOf(const std::string& stage) const {
  for (const YamlEntry& entry : Section("stages")) {
    if (entry.key.Text() == stage) return entry.value.Find(kTarget);
  }
  return nullptr;
}

void FoldingFile::SetDepths(Design& design) const {
  for (const YamlEntry& entry : Section("fifos")) {
    int64_t& depth = design.streams[Find(design.streams, entry.key, "FIFO")].depth;
    if (absl::SimpleAtoi(entry.value.Text(), &depth) && depth >= Stream::kLeastDepth &&
        depth <= kDeepestFifo)
      continue;
    throw Mistake(entry.value, absl::StrCat(Quoted(entry.value.text), " is not a depth."),
                  absl::StrCat("Give a whole number of words from ", Stream::kLeastDepth, " to ",
                               kDeepestFifo, "."));
  }
}

std::string FoldingText(const Design& design) {
  std::string text =
      "# How the design is folded. Edit this file, and pass it back with --folding.\n"
      "# A stage or a setting that you remove is chosen again.\n"
      "format: 1\n"
      "stages:\n";
  for (const Stage& stage : design.stages) {
    const Choice& choice = stage.choice();
    if (stage.hardware->choices().size() == 1 && !ValueOf(choice, FoldingFile::kTarget)) continue;
    absl::StrAppend(&text, "  ", stage.name, ": {", kImplementation, ": ", choice.implementation,
                    choice.parameters.empty() ? "" : ", ", choice.ParameterText(), "}  # ",
                    Counted(choice.costs.cycles, "cycle"), "\n");
  }
  text +=
      "# Depths in words. They follow from the folding, unless you take away a line's "
      "`#`.\nfifos:\n";
  for (const Stream& stream : design.streams) {
    if (!stream.is_wire()) absl::StrAppend(&text, "#  ", stream.name, ": ", stream.depth, "\n");
  }
  return text;
}

}  // namespace regraft::backends::dataflow
