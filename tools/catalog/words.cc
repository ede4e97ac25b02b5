#include "tools/catalog/words.h"

#include <algorithm>
#include <filesystem>
#include <map>
#include <memory>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "engine/base/files.h"
#include "engine/base/text.h"
#include "engine/lang/parts.h"

namespace regraft::catalog {
namespace {

size_t LineStart(const std::string& text, size_t offset) {
  // Past the first line, there is a line end to find. In it, npos + 1 is 0.
  return offset == 0 ? 0 : text.rfind('\n', offset - 1) + 1;
}

std::string DocumentText(const rules::Yaml& document) {
  const std::string& text = document.where.file->text;
  const size_t start = LineStart(text, document.where.offset);
  const std::string rest = text.substr(start, text.find("\n---", start) - start);
  return std::string(absl::StripTrailingAsciiWhitespace(rest)) + "\n";
}

}  // namespace

std::string OneLine(std::string text) {
  std::ranges::replace(text, '\n', ' ');
  absl::RemoveExtraAsciiWhitespace(&text);
  return text;
}

std::string InBackticks(const std::string& code) { return code.empty() ? "" : "`" + code + "`"; }

std::string Codes(const Texts& names) { return Join(names, ", ", InBackticks); }

// Outside a code span, these would be markup. In a table, `|` is markup even inside one.
std::string Markdown(const std::string& text) {
  std::string escaped;
  bool is_code = false;
  for (const char c : text) {
    is_code = is_code != (c == '`');
    if (c == '|' || (!is_code && (c == '<' || c == '*'))) escaped += '\\';
    escaped += c;
  }
  return escaped;
}

std::string TableRow(const Texts& cells) {
  return absl::StrCat("| ", Join(cells, " | ", Markdown), " |\n");
}

std::string Sentence(const rules::Guard& guard, const lang::NamedValues& sets) {
  std::string text;
  for (const lang::ExprPtr& part : guard.because->operands) {
    const auto set = std::ranges::find(sets, part->name, &lang::NamedValues::value_type::first);
    if (part->form == lang::Expr::Form::kLiteral && part->literal.is_string()) {
      text += part->literal.AsString();
    } else if (part->form == lang::Expr::Form::kName && set != sets.end()) {
      text += set->second.ToString();
    } else {
      text += InBackticks(part->span.Text());
    }
  }
  return OneLine(text);
}

std::vector<Item> GuardItems(const std::vector<rules::Guard>& guards) {
  std::vector<Item> items;
  for (const rules::Guard& guard : guards) {
    if (!guard.condition || !guard.because) continue;
    items.push_back(
        {.doc = Sentence(guard, {}), .notes = {InBackticks(guard.condition->span.Text())}});
  }
  return items;
}

std::string FlowText(const rules::Yaml& value) {
  if (value.kind == rules::Yaml::Kind::kList) return "[" + Join(value.items, ", ", FlowText) + "]";
  if (value.kind != rules::Yaml::Kind::kMap) return OneLine(value.text);
  const auto pair = [](const rules::YamlEntry& entry) {
    return entry.key.text + ": " + FlowText(entry.value);
  };
  return "{" + Join(value.entries, ", ", pair) + "}";
}

const rules::Yaml& ValueAt(const rules::Yaml& map, const std::string& key) {
  static const rules::Yaml kNull;
  const rules::Yaml* value = map.kind == rules::Yaml::Kind::kMap ? map.Find(key) : nullptr;
  return value == nullptr ? kNull : *value;
}

std::vector<Item> ValueItems(const rules::Yaml& map) {
  std::vector<Item> items;
  items.reserve(map.entries.size());
  for (const auto& [key, value] : map.entries)
    items.push_back({.name = key.text, .value = FlowText(value), .doc = CommentOn(key)});
  return items;
}

std::vector<Item> NameItems(const Texts& names) {
  std::vector<Item> items;
  for (const std::string& name : std::set(names.begin(), names.end())) items.push_back({name});
  return items;
}

std::string CommentAbove(const std::string& text, size_t offset) {
  std::string comment;
  for (size_t end = LineStart(text, offset); end > 0;) {
    const size_t start = LineStart(text, end - 1);
    absl::string_view line = absl::StripAsciiWhitespace({&text[start], end - start});
    if (!absl::ConsumePrefix(&line, "#")) break;
    if (!absl::StartsWith(line, " lint:")) comment.insert(0, absl::StrCat(line, " "));
    end = start;
  }
  return OneLine(comment);
}

std::string CommentOn(const rules::Yaml& key) {
  const std::string& text = key.where.file->text;
  const size_t offset = key.where.offset;
  const bool is_first = text.find_first_not_of(' ', LineStart(text, offset)) == offset;
  return is_first ? CommentAbove(text, offset) : "";
}

Entry EntryFor(Kind kind, const std::string& name, const rules::Definition& definition) {
  const rules::Yaml& document = *definition.document;
  const std::string key = kind == Kind::kOperator ? "op" : KindName(kind);
  return {.kind = kind,
          .name = name,
          .doc = OneLine(definition.doc),
          .where = document.Get(key).where,
          .source = DocumentText(document)};
}

void MarkPrivate(Entry& entry) {
  entry.doc = OneLine(entry.doc + " It is private to regraft's own rules, and may change.");
}

void AddPart(Entry& entry, std::string key, std::string heading, std::vector<Item> items) {
  if (!items.empty()) entry.parts.push_back({std::move(key), std::move(heading), std::move(items)});
}

const rules::Yaml& Glossary(const std::string& topic) {
  static const auto kTopics = [] {
    std::map<std::string, rules::Yaml> topics;
    for (const std::string& path : rules::FindRuleFiles(ResourcePath("glossary"))) {
      topics[std::filesystem::path(path).stem()] =
          rules::ParseYaml(std::make_shared<SourceFile>(SourceFile{path, ReadFile(path)})).at(0);
    }
    return topics;
  }();
  return kTopics.at(topic);
}

std::set<const ir::Signature*> CalledIn(const lang::Expr& code) {
  std::set<const ir::Signature*> called;
  lang::ForEachPart(code, [&](const lang::Expr& part) {
    if (part.graph_operator != nullptr) called.insert(part.graph_operator);
  });
  return called;
}

}  // namespace regraft::catalog
