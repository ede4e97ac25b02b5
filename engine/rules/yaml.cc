#include "engine/rules/yaml.h"

#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/mark.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <map>
#include <sstream>
#include <string_view>
#include <unordered_set>
#include <utility>

#include "absl/strings/str_cat.h"
#include "engine/base/limits.h"

namespace regraft::rules {
namespace {

using Kind = Yaml::Kind;

constexpr const char* kQuotingAdvice =
    "Check the indentation. Put code that has `: ` in it, or starts with a bracket, a quote or "
    "`@`, "
    "in quotes or in a `|` block.";

// YAML forbids these, but yaml-cpp takes some for a level of nesting.
void RefuseTabBefore(const Location& where) {
  const std::string& text = where.file->text;
  if (where.offset == 0) return;
  const size_t last = text.find_last_not_of(" \t", where.offset - 1);
  if (last != std::string::npos && text[last] != '\n') return;
  const size_t end = std::min(text.find_first_not_of(" \t", last + 1), text.size());
  const size_t tab = std::string_view(text).substr(0, end).find('\t', last + 1);
  if (tab == std::string::npos) return;
  throw Error({where.file, tab}, "yaml", "This line is indented with a tab.",
              "Indent with spaces.");
}

// Text that is pasted from a web page has these. YAML fails on that line or the next.
void RefuseNoBreakSpace(const Location& failure) {
  const std::string& text = failure.file->text;
  const Location space{failure.file, text.rfind("\xC2\xA0", text.find('\n', failure.offset))};
  if (space.offset == std::string::npos || space.Line() + 1 < failure.Line()) return;
  throw Error(space, "yaml", "This is a no-break space.", "Type a plain space in its place.");
}

void RefuseLeadingTabs(const std::shared_ptr<const SourceFile>& file) {
  const std::string& text = file->text;
  for (size_t k = text.find("\n\t"); k != std::string::npos; k = text.find("\n\t", k + 1)) {
    const size_t first = text.find_first_not_of(" \t", k + 1);
    if (first != std::string::npos && text[first] != '\n' && text[first] != '#') {
      RefuseTabBefore({file, first});
    }
  }
}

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
    anchors_.clear();
  }
  void OnDocumentEnd() override {}

  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    Open(Kind::kNull, mark, anchor);
    Close();
  }

  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& value) override {
    Open(Kind::kScalar, mark, anchor);
    // `?` and `!` are what the parser gives plain and quoted text.
    if (tag != "?" && tag != "!") RefuseTag(open_.back().node.where);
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

  [[noreturn]] static void RefuseTag(const Location& where) {
    throw Error(where, "yaml", "YAML reads `!` as a tag, and rule files have none.",
                "Write `not` to negate.");
  }

  // As far as the open document has been read.
  std::string DocumentName() const {
    for (size_t k = 0; !open_.empty() && k + 1 < open_[0].node.items.size(); k += 2) {
      const std::string& key = open_[0].node.items[k].text;
      if (key == "rule" || key == "op" || key == "target") {
        return absl::StrCat("the ", key, " `", open_[0].node.items[k + 1].text, "`");
      }
    }
    return "this document";
  }

  void Open(Kind kind, const YAML::Mark& mark, YAML::anchor_t anchor) {
    const Location where = Locate(file_, mark);
    if (file_->text[where.offset] == '!') RefuseTag(where);
    if (kind != Kind::kNull) RefuseTabBefore(where);
    if (++size_ > limits::kYamlNodes) {
      throw Error(
          where, "yaml",
          absl::StrCat("With its aliases written out, ", DocumentName(),
                       " takes the file past the limit of ", limits::kYamlNodes, " values."),
          "Use fewer aliases inside aliases.");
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
      // FindTraps() reports a key that comes twice, so that the rest of the file is still read.
      keys.insert(key.Text());
      if (value.kind == Kind::kNull) value.where = key.where;
      if (key.text == "<<") {
        if (value.kind != Kind::kList) merged.push_back(value);
        merged.insert(merged.end(), value.items.begin(), value.items.end());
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
  if (kind == Kind::kNull) {
    throw Error(where, "wrong-form", "A value is missing here.",
                "Give one. YAML takes `null`, `~` and all after ` #` for nothing; write `none`, or "
                "use quotes.");
  }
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
  throw Error(where, "missing-key", absl::StrCat("`", key, "` is missing here."),
              absl::StrCat("Add `", key, ": ...`."));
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
  if (file->text.find('\0') != std::string::npos) {
    throw Error({file, 0}, "yaml", "This file is not UTF-8 text.", "Save it as UTF-8.");
  }
  RefuseLeadingTabs(file);
  std::istringstream stream(file->text);
  TreeBuilder builder(file);
  try {
    YAML::Parser parser(stream);
    while (parser.HandleNextDocument(builder)) continue;
  } catch (const YAML::Exception& error) {
    const Location where = Locate(file, error.mark);
    RefuseTabBefore(where);
    RefuseNoBreakSpace(where);
    throw Error(where, "yaml", absl::StrCat("This is not valid YAML: ", error.msg, "."),
                error.msg.starts_with(YAML::ErrorMsg::UNKNOWN_ANCHOR)
                    ? "Define it with `&` earlier in the same document, or put the text in quotes."
                    : kQuotingAdvice);
  }
  return builder.TakeDocuments();
}

}  // namespace regraft::rules
