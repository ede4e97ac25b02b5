#include "tools/lsp/names.h"

#include <algorithm>
#include <filesystem>
#include <set>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "re2/re2.h"
#include "tools/catalog/reference.h"
#include "tools/lsp/local_names.h"

namespace regraft::lsp {
namespace {

using Names = std::vector<Name>;

void Append(Names& names, const Names& more) {
  names.insert(names.end(), more.begin(), more.end());
}

bool KeyIs(const Cursor& cursor, const char* pattern) {
  return RE2::FullMatch(cursor.key(), pattern);
}

bool NamesTargets(const Cursor& cursor) { return KeyIs(cursor, "targets|extends|fallback"); }

Names Briefly(const std::vector<catalog::Entry>& entries, Name::Kind kind) {
  Names names;
  for (const catalog::Entry& entry : entries)
    names.push_back({kind, entry.name, entry.signature, entry.doc, entry.where});
  return names;
}

template <typename Definitions>
Names Defined(const Definitions& definitions, Name::Kind kind) {
  Names names;
  for (const auto& each : definitions)
    names.push_back({kind, each.name, "", each.doc, each.where()});
  return names;
}

Names Values(const std::vector<std::string>& words, Name::Kind kind) {
  Names names;
  for (const std::string& word : words) names.push_back({kind, word});
  return names;
}

// Of the operator whose call the cursor is in.
Names Attributes(const rules::Library& library, const Cursor& cursor) {
  Names names;
  if (cursor.callee.empty()) return names;
  for (const catalog::Entry& entry : catalog::LookUp(library, cursor.callee)) {
    for (const catalog::Part& part : entry.parts) {
      if (entry.kind != catalog::Kind::kOperator || part.key != "attributes") continue;
      for (const catalog::Item& item : part.items) {
        const std::string doc = absl::StrCat(item.doc, " ", absl::StrJoin(item.notes, " "));
        names.push_back({Name::Kind::kKey, item.name, item.Code(), doc, entry.where, "="});
      }
    }
  }
  return names;
}

// Of the targets that the definition names.
Names Sets(const rules::Library& library, const Cursor& cursor) {
  std::string line;
  RE2::PartialMatch(cursor.text.substr(cursor.begin, cursor.end - cursor.begin),
                    R"((?m)^(?:targets|extends):\W*([\w.-]+))", &line);
  const rules::Target* target = library.FindTarget(line);
  Names names;
  if (target == nullptr) return names;
  for (const auto& [name, value] : target->sets)
    names.push_back({Name::Kind::kValue, name, "a set of " + target->name});
  return names;
}

Names InCode(const Document& document, const Cursor& cursor) {
  const rules::Library& library = *document.library;
  const bool builds_graph = KeyIs(cursor, "match|rewrite|expand|graph|becomes|result");
  Names names;
  if (cursor.FollowsDot()) {
    const std::string chain = cursor.WordText(".");
    const std::string owner = chain.substr(0, chain.find('.') + 1);
    for (Name op : Defined(library.operators(), Name::Kind::kOperator)) {
      if (!op.text.starts_with(owner)) continue;
      op.text.erase(0, owner.size());
      names.push_back(std::move(op));
    }
    if (!names.empty()) return names;
    names = Briefly(catalog::AllMembers(), Name::Kind::kMember);
    if (RE2::PartialMatch(chain, R"(\bnode\.\w*$)"))
      Append(names, Values(library.AttributeNames(), Name::Kind::kMember));
    return names;
  }
  names = Attributes(library, cursor);
  Append(names, LocalNames(document, cursor));
  Append(names, Sets(library, cursor));
  if (cursor.key() == "match")
    Append(names, Briefly(catalog::AllPatterns(library), Name::Kind::kOperator));
  if (builds_graph) Append(names, Defined(library.operators(), Name::Kind::kOperator));
  Append(names, Briefly(catalog::AllFunctions(library), Name::Kind::kFunction));
  return names;
}

Names InFull(const rules::Library& library, const std::string& word, const Cursor& cursor) {
  Names names;
  const bool is_member = cursor.FollowsDot() && word == cursor.WordText();
  for (const catalog::Entry& entry : catalog::LookUp(library, word)) {
    if ((entry.kind == catalog::Kind::kMember) == is_member)
      names.push_back({.text = word, .doc = catalog::EntryMarkdown(entry), .where = entry.where});
  }
  return names;
}

}  // namespace

std::vector<Name> Candidates(const Document& document, const Cursor& cursor) {
  if (cursor.is_in_prose) return {};
  const rules::Library& library = *document.library;
  Names names = SchemaNames(cursor);
  if (NamesTargets(cursor)) {
    names = Defined(library.declared_targets(), Name::Kind::kTarget);
  } else if (KeyIs(cursor, "tags|accepts")) {
    names = Values(library.Tags(), Name::Kind::kValue);
    if (cursor.key() == "accepts")
      Append(names, Defined(library.operators(), Name::Kind::kOperator));
  } else if (names.empty() && !cursor.is_at_key && !KeyIs(cursor, "op|rule|target|domain|format")) {
    names = InCode(document, cursor);
  }
  std::set<std::string> seen;
  std::erase_if(names,
                [&](const Name& name) { return !seen.insert(name.text + name.suffix).second; });
  return names;
}

std::vector<Name> Meanings(const Document& document, const Cursor& cursor) {
  const std::string word = cursor.WordText();
  if (word.empty() || cursor.is_in_prose) return {};
  if (KeyIs(cursor, "source|include")) {
    const std::filesystem::path path =
        std::filesystem::path(document.file->path).parent_path() / cursor.WordText("./-");
    if (std::filesystem::is_regular_file(path))
      return {
          {.kind = Name::Kind::kFile, .where = {std::make_shared<SourceFile>(SourceFile{path})}}};
  }
  const std::string after = cursor.text.substr(cursor.Word().second, 2);
  const bool is_called = after.starts_with('(');
  Names near = cursor.is_at_key ? SchemaNames(cursor) : Names();
  if (after.starts_with('=') && after != "==") Append(near, Attributes(*document.library, cursor));
  if (!is_called && !cursor.FollowsDot() && !NamesTargets(cursor))
    Append(near, LocalNames(document, cursor));
  if (const auto found = std::ranges::find(near, word, &Name::text); found != near.end())
    return {*found};
  for (const char* also : {".-", ".", ""}) {
    Names names = InFull(*document.library, cursor.WordText(also), cursor);
    if (!names.empty()) return names;
  }
  return {};
}

}  // namespace regraft::lsp
