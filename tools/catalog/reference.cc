#include "tools/catalog/reference.h"

#include <algorithm>
#include <array>
#include <iterator>
#include <set>

#include "absl/strings/str_cat.h"
#include "engine/base/text.h"
#include "engine/lang/lexer.h"
#include "re2/re2.h"
#include "tools/catalog/entries.h"

namespace regraft::catalog {
namespace {

std::vector<Entry> AllInGlossary(Kind kind, const std::string& topic) {
  std::vector<Entry> entries;
  for (const rules::YamlEntry& group : Glossary(topic).entries)
    std::ranges::move(GlossaryEntries(kind, group), std::back_inserter(entries));
  return entries;
}

void AddNamed(const std::vector<Entry>& entries, const std::string& name,
              std::vector<Entry>& found) {
  std::ranges::copy_if(entries, std::back_inserter(found),
                       [&](const Entry& entry) { return entry.name == name; });
}

// The one that has the name comes before those that a file format gives it to.
std::vector<const rules::Operator*> OperatorsCalled(const rules::Library& library,
                                                    const std::string& name) {
  std::vector<const rules::Operator*> found;
  if (const rules::Operator* op = library.FindOperator(name, {})) found.push_back(op);
  for (const rules::Operator& op : library.operators()) {
    if (op.name != name && std::ranges::count(Spellings(op), name) > 0) found.push_back(&op);
  }
  return found;
}

// Just past the brace that closes the first one after `start`.
size_t BlockEnd(const lang::SnippetPtr& snippet, size_t start) {
  int depth = 0;
  for (const lang::Token& token : lang::Tokenize({snippet, start, snippet->text.size()})) {
    if (token.text == "{") ++depth;
    if (token.text == "}" && --depth == 0) return token.end();
  }
  return start;
}

}  // namespace

std::string KindName(Kind kind) {
  constexpr std::array kNames = {"operator", "function", "rule",    "target", "set",
                                 "tag",      "member",   "pattern", "lemma"};
  return kNames[static_cast<size_t>(kind)];
}

std::string Item::Code() const {
  return absl::StrCat(name, type.empty() ? "" : ": ", type, value.empty() ? "" : " = ", value);
}

std::vector<Entry> GlossaryEntries(Kind kind, const rules::YamlEntry& group) {
  static const RE2 kFirstWord(R"((\w+))");
  std::vector<Entry> entries;
  for (const auto& [key, doc] : group.value.entries) {
    Entry& entry = entries.emplace_back(Entry{.kind = kind, .doc = FlowText(doc)});
    RE2::PartialMatch(key.text, kFirstWord, &entry.name);
    entry.signature = kind == Kind::kMember ? group.key.text + "." + key.text : key.text;
  }
  return entries;
}

Entry FunctionEntry(const lang::Function& function) {
  const auto& [snippet, begin, name_end] = function.span;
  const size_t head_end = snippet->text.find(')', name_end) + 1;
  const std::string& text = snippet->text;
  const size_t end = function.is_record() ? head_end : BlockEnd(snippet, head_end);
  Entry entry{.kind = Kind::kFunction,
              .name = function.name,
              .signature = lang::Span{snippet, begin, head_end}.Text(),
              .doc = CommentAbove(text, begin),
              .where = function.span.Where(),
              .source = absl::StrCat(function.is_record() ? "record " : "fn ",
                                     text.substr(begin, end - begin), "\n")};
  if (function.is_record()) entry.signature.insert(0, "record ");
  if (!function.is_public) MarkPrivate(entry);
  return entry;
}

std::vector<Entry> LookUp(const rules::Library& library, const std::string& name) {
  std::vector<Entry> found;
  for (const rules::Operator* op : OperatorsCalled(library, name))
    found.push_back(OperatorEntry(library, *op));
  if (const lang::Function* function = library.FindFunction(name, {})) {
    found.push_back(FunctionEntry(*function));
  } else {
    AddNamed(AllInGlossary(Kind::kFunction, "functions"), name, found);
  }
  if (const rules::Rule* rule = library.FindRule(name)) found.push_back(RuleEntry(*rule));
  if (const rules::Target* target = library.FindTarget(name))
    found.push_back(TargetEntry(library, *target));
  for (const Entry& entry :
       {SetEntry(library, name), TagEntry(library, name.substr(name.starts_with('@') ? 1 : 0))}) {
    if (!entry.parts.empty()) found.push_back(entry);
  }
  AddNamed(AllMembers(), name.substr(name.starts_with('.') ? 1 : 0), found);
  if (const rules::NamedPattern* pattern = library.FindPattern(name, {}))
    found.push_back(PatternEntry(*pattern));
  if (const int index = IndexOfName(library.lemmas(), name); index >= 0)
    found.push_back(EntryFor(Kind::kLemma, name, library.lemmas()[index]));
  return found;
}

std::vector<std::string> KnownNames(const rules::Library& library) {
  Texts names;
  const auto add = [&](const Texts& more) { names.insert(names.end(), more.begin(), more.end()); };
  add(library.OperatorNames());
  add(NamesOf(AllFunctions(library)));
  add(library.RuleNames());
  add(NamesOf(AllPatterns(library)));
  add(NamesOf(library.lemmas()));
  add(NamesOf(library.declared_targets()));
  for (const rules::Target& target : library.declared_targets()) add(NamesOf(OwnSets(target)));
  add(library.Tags());
  add(NamesOf(AllMembers()));
  for (const rules::Operator& op : library.operators()) add(Spellings(op));
  std::set<std::string> seen;
  std::erase_if(names, [&](const std::string& name) { return !seen.insert(name).second; });
  return names;
}

std::vector<Entry> AllPatterns(const rules::Library& library) {
  std::vector<Entry> entries;
  for (const rules::NamedPattern& pattern : library.patterns()) {
    if (pattern.is_public) entries.push_back(PatternEntry(pattern));
  }
  return entries;
}

std::vector<Entry> AllFunctions(const rules::Library& library) {
  std::vector<Entry> entries = AllInGlossary(Kind::kFunction, "functions");
  const Texts names = library.FunctionNames();
  for (const std::string& name : std::set(names.begin(), names.end())) {
    const lang::Function* function = library.FindFunction(name, {});
    if (function != nullptr && function->is_public) entries.push_back(FunctionEntry(*function));
  }
  return entries;
}

std::vector<Entry> AllMembers() { return AllInGlossary(Kind::kMember, "members"); }

}  // namespace regraft::catalog
