// Parts of rule files as text, for all the lists and entries of this folder.

#ifndef REGRAFT_TOOLS_CATALOG_WORDS_H_
#define REGRAFT_TOOLS_CATALOG_WORDS_H_

#include <set>
#include <string>
#include <vector>

#include "tools/catalog/reference.h"

namespace regraft::catalog {

using Texts = std::vector<std::string>;

std::string OneLine(std::string text);
std::string InBackticks(const std::string& code);
// As in "`a`, `b`".
std::string Codes(const Texts& names);
// A sentence with code in backticks, as Markdown that can stand in a table.
std::string Markdown(const std::string& text);
std::string TableRow(const Texts& cells);

// A guard's sentence with the sets filled in. What depends on a node stays as code.
std::string Sentence(const rules::Guard& guard, const lang::NamedValues& sets);
// The same for each, with its condition as a note.
std::vector<Item> GuardItems(const std::vector<rules::Guard>& guards);

// On one line, as in "[a, b]".
std::string FlowText(const rules::Yaml& value);
// The value of a key. It is null if that is missing, or if `map` is of another kind.
const rules::Yaml& ValueAt(const rules::Yaml& map, const std::string& key);
// An item for each key of a mapping, with its value and its comment.
std::vector<Item> ValueItems(const rules::Yaml& map);
std::vector<Item> NameItems(const Texts& names);

// The comment on the lines just above the one that has `offset`.
std::string CommentAbove(const std::string& text, size_t offset);
// The same for a key that starts its line.
std::string CommentOn(const rules::Yaml& key);

// What every operator, rule and target has.
Entry EntryFor(Kind kind, const std::string& name, const rules::Definition& definition);
void MarkPrivate(Entry& entry);
// Does nothing without items.
void AddPart(Entry& entry, std::string key, std::string heading, std::vector<Item> items);

// The descriptions in glossary/TOPIC.yaml.
const rules::Yaml& Glossary(const std::string& topic);

std::set<const ir::Signature*> CalledIn(const lang::Expr& code);

}  // namespace regraft::catalog

#endif  // REGRAFT_TOOLS_CATALOG_WORDS_H_
