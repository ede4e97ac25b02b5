// Makes the entry for each kind of definition.

#ifndef REGRAFT_TOOLS_CATALOG_ENTRIES_H_
#define REGRAFT_TOOLS_CATALOG_ENTRIES_H_

#include <string>
#include <vector>

#include "tools/catalog/words.h"

namespace regraft::catalog {

Entry OperatorEntry(const rules::Library& library, const rules::Operator& op);
std::vector<Item> AttributeItems(const rules::Operator& op);
std::vector<Item> OutputItems(const rules::Operator& op);
// Its names in the file formats. One in an ONNX domain is there with and without the domain.
Texts Spellings(const rules::Operator& op);
// As in "com.microsoft.Gelu".
std::string OnnxName(const rules::Mapping& mapping);
// As in "CONV_2D" and "custom Flip".
std::string TfliteName(const rules::Mapping& mapping);

// A group of the language's own functions, or the members of one type.
std::vector<Entry> GlossaryEntries(Kind kind, const rules::YamlEntry& group);
Entry FunctionEntry(const lang::Function& function);

Entry RuleEntry(const rules::Rule& rule);
Entry PatternEntry(const rules::NamedPattern& pattern);
Entry TargetEntry(const rules::Library& library, const rules::Target& target);
// Its parts are empty if no target has such a set.
Entry SetEntry(const rules::Library& library, const std::string& name);
Entry TagEntry(const rules::Library& library, const std::string& tag);
// The sets, the requirements on them and the constraints that the target's own document has.
std::vector<Item> OwnSetRequirements(const rules::Target& target);
std::vector<Item> OwnSets(const rules::Target& target);
std::vector<Item> OwnConstraints(const rules::Target& target);

}  // namespace regraft::catalog

#endif  // REGRAFT_TOOLS_CATALOG_ENTRIES_H_
