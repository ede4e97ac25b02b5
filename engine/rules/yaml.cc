#include "engine/rules/yaml.h"

#include <yaml.h>

#include <algorithm>
#include <map>
#include <string_view>
#include <unordered_set>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "engine/base/limits.h"
#include "engine/rules/yaml_text.h"

namespace regraft::rules {
namespace {

using Kind = Yaml::Kind;

constexpr const char* kQuotingAdvice =
    "Check the indentation. Put code that has `: ` in it, or starts with a bracket, a quote or "
    "`@`, "
    "in quotes or in a `|` block.";

// YAML forbids these, but its own messages do not say so.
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

void RefuseCodeFence(const Location& failure) {
  if (!std::string_view(failure.file->text).substr(failure.offset).starts_with("```")) return;
  throw Error(failure, "yaml", "This is a Markdown code fence.", "Remove its line.");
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

std::string TextOf(const yaml_char_t* text) {
  return text == nullptr ? "" : reinterpret_cast<const char*>(text);
}

class TreeBuilder {
 public:
  explicit TreeBuilder(std::shared_ptr<const SourceFile> file) : file_(std::move(file)) {}

  std::vector<Yaml> Build() && {
    yaml_parser_t parser;
    if (yaml_parser_initialize(&parser) == 0) throw std::bad_alloc();
    const absl::Cleanup free_parser = [&] { yaml_parser_delete(&parser); };
    yaml_parser_set_input_string(
        &parser, reinterpret_cast<const unsigned char*>(file_->text.data()), file_->text.size());
    while (true) {
      yaml_event_t event;
      if (yaml_parser_parse(&parser, &event) == 0) Fail(parser);
      const absl::Cleanup free_event = [&] { yaml_event_delete(&event); };
      if (event.type == YAML_STREAM_END_EVENT) return std::move(documents_);
      Follow(event);
    }
  }

 private:
  struct Subtree {
    Yaml node;
    std::string anchor;
    // While it is open, the size of the file before it.
    int64_t size = 0;
    int height = 0;
  };

  static constexpr int64_t kBytesPerValue = 64;

  // A mark counts characters, and a location bytes. Marks come nearly in order.
  Location Locate(const yaml_mark_t& mark) {
    const std::string& text = file_->text;
    if (mark.index < characters_) characters_ = bytes_ = 0;
    for (; characters_ < mark.index && bytes_ < text.size(); ++characters_) {
      while ((text[++bytes_] & 0xC0) == 0x80) continue;
    }
    return {file_, bytes_};
  }

  [[noreturn]] void Fail(const yaml_parser_t& parser) {
    if (parser.error == YAML_MEMORY_ERROR) throw std::bad_alloc();
    if (parser.error == YAML_READER_ERROR) {
      throw Error({file_, std::min(parser.problem_offset, file_->text.size())}, "yaml",
                  absl::StrCat("This file is not UTF-8 text: ", parser.problem, "."),
                  "Save it as UTF-8.");
    }
    const Location where = Locate(parser.problem_mark);
    RefuseTabBefore(where);
    RefuseNoBreakSpace(where);
    RefuseCodeFence(where);
    const bool is_inside =
        parser.context != nullptr && parser.context_mark.line != parser.problem_mark.line;
    throw Error(where, "yaml",
                absl::StrCat("This is not valid YAML: ", parser.problem,
                             is_inside ? absl::StrCat(", ", parser.context, " from line ",
                                                      parser.context_mark.line + 1)
                                       : "",
                             "."),
                kQuotingAdvice);
  }

  void Follow(const yaml_event_t& event) {
    switch (event.type) {
      case YAML_DOCUMENT_START_EVENT:
        anchors_.clear();
        break;
      case YAML_SCALAR_EVENT:
        AddScalar(event);
        break;
      case YAML_ALIAS_EVENT:
        AddAlias(event);
        break;
      case YAML_SEQUENCE_START_EVENT:
        Open(Kind::kList, event.start_mark, event.data.sequence_start.anchor,
             event.data.sequence_start.tag);
        break;
      case YAML_MAPPING_START_EVENT:
        Open(Kind::kMap, event.start_mark, event.data.mapping_start.anchor,
             event.data.mapping_start.tag);
        break;
      case YAML_MAPPING_END_EVENT:
        PairUp(open_.back().node);
        [[fallthrough]];
      case YAML_SEQUENCE_END_EVENT:
        Close();
        break;
      default:
        break;
    }
  }

  void AddScalar(const yaml_event_t& event) {
    const auto& scalar = event.data.scalar;
    const std::string_view text(reinterpret_cast<const char*>(scalar.value), scalar.length);
    const bool is_null =
        scalar.style == YAML_PLAIN_SCALAR_STYLE &&
        (text.empty() || text == "~" || text == "null" || text == "Null" || text == "NULL");
    Open(is_null ? Kind::kNull : Kind::kScalar, event.start_mark, scalar.anchor, scalar.tag);
    if (!is_null) open_.back().node.text = text;
    size_ += std::ssize(text) / kBytesPerValue;
    Close();
  }

  void AddAlias(const yaml_event_t& event) {
    const auto found = anchors_.find(TextOf(event.data.alias.anchor));
    if (found == anchors_.end()) {
      throw Error(Locate(event.start_mark), "yaml",
                  "This alias stands for nothing that is complete before it.",
                  "Define it with `&` earlier in the same document, or put the text in quotes.");
    }
    size_ += found->second.size;
    Open(Kind::kNull, event.start_mark, nullptr, nullptr);
    open_.back().node = found->second.node;
    open_.back().height = found->second.height;
    Close();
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

  void Open(Kind kind, const yaml_mark_t& mark, const yaml_char_t* anchor, const yaml_char_t* tag) {
    const Location where = Locate(mark);
    if (tag != nullptr) {
      throw Error(where, "yaml", "YAML reads `!` as a tag, and rule files have none.",
                  "Write `not` to negate.");
    }
    if (std::ssize(open_) > limits::kNesting)
      throw Error(where, "yaml", "This is nested too deeply.");
    if (kind != Kind::kNull) RefuseTabBefore(where);
    if (++size_ > limits::kYamlNodes) {
      throw Error(
          where, "yaml",
          absl::StrCat("With its aliases written out, ", DocumentName(),
                       " takes the file past the limit of ", limits::kYamlNodes, " values."),
          "Use fewer aliases inside aliases.");
    }
    open_.push_back({{kind, where}, TextOf(anchor), size_});
  }

  void Close() {
    Subtree done = std::move(open_.back());
    open_.pop_back();
    if (std::ssize(open_) + done.height > limits::kNesting) {
      throw Error(done.node.where, "yaml", "This is nested too deeply.");
    }
    done.size = size_ - done.size + 1;
    if (!done.anchor.empty()) anchors_[done.anchor] = done;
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
    map.entries.reserve(items.size() / 2);
    for (size_t k = 0; k + 1 < items.size(); k += 2) {
      Yaml& key = items[k];
      Yaml& value = items[k + 1];
      // FindTraps() reports a key that comes twice, so that the rest of the file is still read.
      if (value.kind == Kind::kNull) value.where = key.where;
      if (key.Text() == "<<") {
        if (value.kind != Kind::kList) merged.push_back(value);
        merged.insert(merged.end(), value.items.begin(), value.items.end());
      } else {
        map.entries.push_back({std::move(key), std::move(value)});
      }
    }
    if (merged.empty()) return;
    std::unordered_set<std::string> keys;
    for (const YamlEntry& entry : map.entries) keys.insert(entry.key.text);
    for (const Yaml& other : merged) {
      for (const YamlEntry& entry : other.Entries()) {
        if (keys.insert(entry.key.text).second) map.entries.push_back(entry);
      }
    }
  }

  std::shared_ptr<const SourceFile> file_;
  std::vector<Yaml> documents_;
  std::vector<Subtree> open_;
  std::map<std::string, Subtree> anchors_;
  int64_t size_ = 0;
  // How far Locate() has counted.
  size_t characters_ = 0;
  size_t bytes_ = 0;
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
  RequirePlainText(file);
  RefuseLeadingTabs(file);
  std::vector<Yaml> documents = TreeBuilder(file).Build();
  std::ranges::for_each(documents, RefuseLookalikes);
  return documents;
}

}  // namespace regraft::rules
