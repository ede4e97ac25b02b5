#include "tools/lsp/local_names.h"

#include <algorithm>
#include <array>

#include "absl/strings/ascii.h"
#include "engine/base/files.h"
#include "re2/re2.h"
#include "tools/lsp/protocol.h"

namespace regraft::lsp {
namespace {

using rules::Yaml;

// Its line is all the description that it has.
Name Variable(std::string name, const Location& where) {
  const std::string& text = where.file->text;
  const size_t start = text.rfind('\n', where.offset) + 1;
  const std::string line = text.substr(start, text.find('\n', start) - start);
  return {.text = std::move(name),
          .signature = std::string(absl::StripAsciiWhitespace(line)),
          .where = where};
}

// Each word in what the pattern's group captures, in this part of the file.
void AddWords(const std::shared_ptr<const SourceFile>& file, size_t begin, size_t end,
              const RE2& pattern, std::vector<Name>& names) {
  re2::StringPiece rest(file->text.data() + begin, end - begin);
  for (re2::StringPiece found; RE2::FindAndConsume(&rest, pattern, &found);) {
    for (re2::StringPiece word; RE2::FindAndConsume(&found, R"(([A-Za-z_]\w*))", &word);)
      names.push_back(Variable(std::string(word),
                               {file, static_cast<size_t>(word.data() - file->text.data())}));
  }
}

void AddFromCode(const Document& document, const Cursor& cursor, std::vector<Name>& names) {
  static const std::array<RE2, 5> kDeclarations = {
      RE2(R"(\b(?:let|var) +(\w+(?: *, *\w+)*))"),
      RE2(R"((?:\bfor|[(,]|<=) *(\w+)(?:\.\.\.)? +(?:<|in) )"),
      RE2(R"([(,] *(\w+): *\[?\w+\]?)"),
      RE2(R"(\bfold\( *(\w+))"),
      // The indices of a store.
      RE2(R"(\w\[([\w, .]+)\] *= )"),
  };
  // Only the function or the key that the cursor is in, up to the end of its line.
  const std::string before = cursor.text.substr(cursor.begin, cursor.offset - cursor.begin);
  re2::StringPiece earlier;
  RE2::PartialMatch(before, R"((?s)^(.*\n)(?:\w+:| *(?:shared )?fn ))", &earlier);
  const size_t end = std::min(cursor.text.find('\n', cursor.offset), cursor.text.size());
  for (const RE2& pattern : kDeclarations)
    AddWords(document.file, cursor.begin + earlier.size(), end, pattern, names);
  const auto distance = [&](const Name& name) { return cursor.Word().first - name.where.offset; };
  std::ranges::stable_sort(names, {}, distance);
}

// A pattern's variables are the words that neither call nor name an attribute.
void AddFromPattern(const Yaml& pattern, std::vector<Name>& names) {
  static const RE2 kToken(R"re("[^"]*"|#[^\n]*|([A-Za-z_][\w.]*)(\(| *\||=)?)re");
  re2::StringPiece rest(pattern.text);
  const lang::Snippet snippet{pattern.where, pattern.text};
  for (re2::StringPiece word, next; RE2::FindAndConsume(&rest, kToken, &word, &next);) {
    if (word.empty() || !next.empty() || word == "const" || word == "_") continue;
    const std::string name(word.data(), std::min(word.find('.'), word.size()));
    names.push_back(Variable(name, snippet.At(word.data() - pattern.text.data())));
  }
}

void AddKeys(const Yaml& map, std::vector<Name>& names) {
  for (const rules::YamlEntry& entry : map.entries) {
    std::string name;
    if (RE2::PartialMatch(entry.key.text, R"(^(\w+))", &name))
      names.push_back(Variable(name, entry.key.where));
  }
}

const Json& Schema() {
  static const Json kSchema = Json::parse(ReadFile(ResourcePath("rules") + "/schema.json"));
  return kSchema;
}

// The part itself, and all that it stands for. A list counts as its items.
void AddForms(const Json& part, std::vector<const Json*>& forms) {
  if (!part.is_object()) return;
  forms.push_back(&part);
  if (part.contains("$ref"))
    AddForms(Schema().at(Json::json_pointer(part["$ref"].get<std::string>().substr(1))), forms);
  if (part.contains("items")) AddForms(part["items"], forms);
  if (!part.contains("anyOf")) return;
  for (const Json& choice : part["anyOf"]) AddForms(choice, forms);
}

std::vector<const Json*> FormsAt(const Cursor& cursor) {
  std::vector<const Json*> forms;
  AddForms(Schema(), forms);
  std::erase_if(forms, [&](const Json* form) {
    return !cursor.kind.empty() && !form->contains(Json::json_pointer("/properties") / cursor.kind);
  });
  for (const std::string& key : cursor.keys) {
    for (const Json* form : std::exchange(forms, {})) {
      const Json::json_pointer property = Json::json_pointer("/properties") / key;
      if (form->contains(property)) {
        AddForms(form->at(property), forms);
      } else if (form->contains("additionalProperties")) {
        AddForms(form->at("additionalProperties"), forms);
      }
    }
  }
  return forms;
}

}  // namespace

std::vector<Name> LocalNames(const Document& document, const Cursor& cursor) {
  std::vector<Name> names;
  AddFromCode(document, cursor, names);
  const Yaml* tree = nullptr;
  for (const Yaml& each : document.trees) {
    if (each.kind == Yaml::Kind::kMap && (tree == nullptr || each.where.offset <= cursor.offset))
      tree = &each;
  }
  if (tree == nullptr) return names;
  for (const auto& [key, value] : tree->entries) {
    if (key.text == "tests" && !cursor.keys.empty() && cursor.keys[0] == "tests") {
      const auto is_before = [&](const Yaml& test) { return test.where.offset <= cursor.offset; };
      const auto test = std::find_if(value.items.rbegin(), value.items.rend(), is_before);
      if (test == value.items.rend() || test->kind != Yaml::Kind::kMap ||
          test->Find("given") == nullptr)
        continue;
      std::vector<Name> given;
      AddKeys(test->Get("given"), given);
      names.insert(names.begin(), given.begin(), given.end());
    }
    if (key.text == "match") AddFromPattern(value, names);
    if (RE2::FullMatch(key.text, "inputs|attrs|outputs|let|params|sets")) AddKeys(value, names);
  }
  return names;
}

std::vector<Name> SchemaNames(const Cursor& cursor) {
  std::vector<Name> names;
  for (const Json* form : FormsAt(cursor)) {
    if (cursor.is_at_key && form->contains("properties")) {
      for (const auto& [key, part] : form->at("properties").items()) {
        names.push_back({.kind = Name::Kind::kKey,
                         .text = key,
                         .doc = part.is_object() ? part.value("description", "") : "",
                         .suffix = ": "});
      }
    } else if (!cursor.is_at_key && form->contains("enum")) {
      for (const Json& value : form->at("enum")) {
        if (value.is_string()) names.push_back({.kind = Name::Kind::kValue, .text = value});
      }
    }
  }
  return names;
}

}  // namespace regraft::lsp
