#include "engine/rules/yaml.h"

#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/mark.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <map>
#include <sstream>
#include <unordered_set>
#include <utility>

#include "absl/strings/str_cat.h"
#include "engine/base/limits.h"

namespace regraft::rules {
namespace {

using Kind = Yaml::Kind;

constexpr const char* kQuotingAdvice =
    "Indent with spaces, and put code that has `: ` in it, or starts with a bracket or quote, in "
    "quotes or in a `|` block.";

Location Locate(const std::shared_ptr<const SourceFile>& file, const YAML::Mark& mark) {
  return {file, std::min<size_t>(std::max(mark.pos, 0), file->text.size())};
}

class TreeBuilder : public YAML::EventHandler {
 public:
  explicit TreeBuilder(std::shared_ptr<const SourceFile> file) : file_(std::move(file)) {}

  std::vector<Yaml> TakeDocuments() { return std::move(documents_); }

  void OnDocumentStart(const YAML::Mark& mark) override {
    // The parser would offer this same empty document for ever.
    if (std::exchange(last_start_, mark.pos) == mark.pos) Fail(mark, "This is not valid YAML.");
  }
  void OnDocumentEnd() override {}

  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    Open(Kind::kNull, mark, anchor);
    Close();
  }

  void OnScalar(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                const std::string& value) override {
    Open(Kind::kScalar, mark, anchor);
    open_.back().node.text = value;
    size_ += std::ssize(value) / kBytesPerValue;
    Close();
  }

  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto found = anchors_.find(anchor);
    if (found == anchors_.end()) Fail(mark, "This alias is inside what it stands for.");
    size_ += found->second.size;
    Open(Kind::kNull, mark, YAML::NullAnchor);
    open_.back().node = found->second.node;
    open_.back().height = found->second.height;
    Close();
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    Open(Kind::kList, mark, anchor);
  }
  void OnSequenceEnd() override { Close(); }

  void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    Open(Kind::kMap, mark, anchor);
  }
  void OnMapEnd() override {
    PairUp(open_.back().node);
    Close();
  }

 private:
  struct Subtree {
    Yaml node;
    YAML::anchor_t anchor = YAML::NullAnchor;
    // While it is open, the size of the file before it.
    int64_t size = 0;
    int height = 0;
  };

  static constexpr int64_t kBytesPerValue = 64;

  [[noreturn]] void Fail(const YAML::Mark& mark, const std::string& message) const {
    throw Error(Locate(file_, mark), "yaml", message);
  }

  void Open(Kind kind, const YAML::Mark& mark, YAML::anchor_t anchor) {
    const Location where = Locate(file_, mark);
    if (file_->text[where.offset] == '!') {
      throw Error(where, "yaml", "YAML reads `!` as a tag, and rule files have none.",
                  "Write `not` to negate.");
    }
    if (++size_ > limits::kYamlNodes) {
      Fail(mark, absl::StrCat("With its aliases written out, this file has more than the limit of ",
                              limits::kYamlNodes, " values."));
    }
    open_.push_back({{kind, where}, anchor, size_});
  }

  void Close() {
    Subtree done = std::move(open_.back());
    open_.pop_back();
    if (std::ssize(open_) + done.height > limits::kNesting) {
      throw Error(done.node.where, "yaml", "This is nested too deeply.");
    }
    done.size = size_ - done.size + 1;
    if (done.anchor != YAML::NullAnchor) anchors_[done.anchor] = done;
    if (!open_.empty()) {
      open_.back().height = std::max(open_.back().height, done.height + 1);
      open_.back().node.items.push_back(std::move(done.node));
    } else if (done.node.kind != Kind::kNull) {
      documents_.push_back(std::move(done.node));
    }
  }

  // A map's keys and values arrive in turn, as items.
  static void PairUp(Yaml& map) {
    std::vector<Yaml> items = std::exchange(map.items, {});
    std::vector<Yaml> merged;
    std::unordered_set<std::string> keys;
    for (size_t k = 0; k + 1 < items.size(); k += 2) {
      Yaml& key = items[k];
      Yaml& value = items[k + 1];
      if (!keys.insert(key.Text()).second) {
        throw Error(key.where, "duplicate-key", absl::StrCat("`", key.text, "` is given twice."),
                    "Remove one, or start a new document with `---`.");
      }
      if (value.kind == Kind::kNull) value.where = key.where;
      if (key.text == "<<") {
        merged = value.kind == Kind::kList ? value.items : std::vector{value};
      } else {
        map.entries.push_back({std::move(key), std::move(value)});
      }
    }
    for (const Yaml& other : merged) {
      for (const YamlEntry& entry : other.Entries()) {
        if (keys.insert(entry.key.text).second) map.entries.push_back(entry);
      }
    }
  }

  std::shared_ptr<const SourceFile> file_;
  std::vector<Yaml> documents_;
  std::vector<Subtree> open_;
  std::map<YAML::anchor_t, Subtree> anchors_;
  int64_t size_ = 0;
  int last_start_ = -1;
};

}  // namespace

const std::string& Yaml::Text() const {
  if (kind == Kind::kScalar) return text;
  if (kind == Kind::kNull) throw Error(where, "wrong-form", "A value is missing here.");
  throw Error(where, "wrong-form",
              absl::StrCat("Text is needed here, but YAML reads this as a ",
                           kind == Kind::kList ? "list." : "mapping."),
              "Put it in quotes or in a `|` block.");
}

const std::vector<Yaml>& Yaml::Items() const {
  if (kind == Kind::kList) return items;
  if (kind == Kind::kScalar) {
    throw Error(where, "single-name", "A list is needed here.",
                absl::StrCat("Write [", text, "]."));
  }
  throw Error(where, "wrong-form", "A list is needed here.", "Start each item with `- `.");
}

const std::vector<YamlEntry>& Yaml::Entries() const {
  if (kind == Kind::kMap) return entries;
  throw Error(where, "wrong-form", "A mapping is needed here.", "Write `key: value` pairs.");
}

const Yaml* Yaml::Find(const std::string& key) const {
  for (const YamlEntry& entry : Entries()) {
    if (entry.key.text == key) return &entry.value;
  }
  return nullptr;
}

const Yaml& Yaml::Get(const std::string& key) const {
  if (const Yaml* value = Find(key)) return *value;
  throw Error(where, "missing-key", absl::StrCat("`", key, "` is missing here."));
}

const std::vector<Yaml>& Yaml::ItemsOf(const std::string& key) const {
  const Yaml* list = Find(key);
  // A map's own `items` is empty.
  return list == nullptr ? items : list->Items();
}

const std::vector<YamlEntry>& Yaml::EntriesOf(const std::string& key) const {
  static const std::vector<YamlEntry> kNone;
  const Yaml* map = Find(key);
  return map == nullptr ? kNone : map->Entries();
}

std::vector<Yaml> ParseYaml(const std::shared_ptr<const SourceFile>& file) {
  std::istringstream stream(file->text);
  TreeBuilder builder(file);
  try {
    YAML::Parser parser(stream);
    while (parser.HandleNextDocument(builder)) continue;
  } catch (const YAML::Exception& error) {
    throw Error(Locate(file, error.mark), "yaml",
                absl::StrCat("This is not valid YAML: ", error.msg, "."), kQuotingAdvice);
  }
  return builder.TakeDocuments();
}

}  // namespace regraft::rules
