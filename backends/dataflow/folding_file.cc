#include "backends/dataflow/folding_file.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "backends/dataflow/former_stages.h"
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

std::vector<size_t> OpenChoices(const Stage& stage, const Yaml& settings) {
  std::vector<size_t> open(stage.hardware->choices().size());
  std::iota(open.begin(), open.end(), 0);
  for (const YamlEntry& setting : settings.Entries()) Narrow(stage, setting, open);
  return open;
}

bool Applies(const YamlEntry& line, const Design& network) {
  try {
    OpenChoices(network.stages[Find(network.stages, line.key, "stage")], line.value);
    return true;
  } catch (const Error&) {
    return false;
  }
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
    choices[index] = OpenChoices(design.stages[index], entry.value);
  }
  return choices;
}

bool FoldingFile::Fits(const Design& network) const {
  if (!std::ranges::all_of(Section("stages"),
                           [&](const YamlEntry& line) { return Applies(line, network); }))
    return false;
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

void FoldingFile::Migrate(const Job& job, const Design& network) {
  const auto has = [&](const char* section, auto is_former) {
    return std::ranges::any_of(Section(section), [&](const YamlEntry& line) {
      return is_former(line.key.Text(), job, network);
    });
  };
  if (!has("stages", IsFormerStage) && !has("fifos", IsFormerFifo)) return;
  migration_.emplace();
  const auto section = std::ranges::find(document_.entries, "stages",
                                         [](const YamlEntry& entry) { return entry.key.text; });
  if (section == document_.entries.end()) return;
  Yaml& stages = section->value;
  std::vector<YamlEntry> former;
  for (YamlEntry& line : std::exchange(stages.entries, {}))
    (Applies(line, network) ? stages.entries : former).push_back(std::move(line));
  const auto move_to_one_of = [&](YamlEntry line, const std::vector<size_t>& heirs) {
    const std::string name = line.key.text;
    for (const size_t heir : heirs) {
      line.key.text = network.stages[heir].name;
      if (stages.Find(line.key.text) != nullptr || !Applies(line, network)) continue;
      migration_->moved.push_back(absl::StrCat(name, " to ", line.key.text));
      stages.entries.push_back(std::move(line));
      return true;
    }
    return false;
  };
  std::erase_if(former, [&](const YamlEntry& line) {
    return move_to_one_of(line, HeirsOf(line.key.text, job, network).renamed);
  });
  for (YamlEntry& line : former) {
    std::erase_if(line.value.entries,
                  [](const YamlEntry& setting) { return setting.key.text == kImplementation; });
    if (!move_to_one_of(line, HeirsOf(line.key.text, job, network).merged))
      migration_->removed.push_back(line.key.text);
  }
}

std::optional<std::string> FoldingFile::MigrationNote(const Design& design) const {
  if (!migration_) return std::nullopt;
  std::vector<std::string> removed = migration_->removed;
  for (const YamlEntry& fifo : Section("fifos")) {
    if (IndexOfName(design.streams, fifo.key.text) < 0) removed.push_back(fifo.key.text);
  }
  const auto sentence = [](const char* start, const std::vector<std::string>& names) {
    return names.empty() ? "" : absl::StrCat(start, absl::StrJoin(names, ", "), ". ");
  };
  return absl::StrCat("The folding file names stages that this release has renamed or merged. ",
                      sentence("Settings moved from ", migration_->moved),
                      sentence("Nothing is left of ", removed),
                      "From now on, use the folding file that this command wrote.");
}

void FoldingFile::SetDepths(Design& design) const {
  for (const YamlEntry& entry : Section("fifos")) {
    if (migration_ && IndexOfName(design.streams, entry.key.Text()) < 0) continue;
    Stream& stream = design.streams[Find(design.streams, entry.key, "FIFO")];
    int64_t depth = 0;
    if (!absl::SimpleAtoi(entry.value.Text(), &depth) || depth < Stream::kLeastDepth ||
        depth > kDeepestFifo) {
      throw Mistake(entry.value, absl::StrCat(Quoted(entry.value.text), " is not a depth."),
                    absl::StrCat("Give a whole number of words from ", Stream::kLeastDepth, " to ",
                                 kDeepestFifo, "."));
    }
    // Between other stages than it was chosen for, a depth may be too small.
    stream.depth = migration_ ? std::max(stream.depth, depth) : depth;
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
