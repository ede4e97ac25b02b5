// The reference for a name in the rule files or the language. `regraft show`, the generated pages
// and the language server all print these entries.
//
//   for (const Entry& entry : LookUp(library, "CONV_2D")) Print(EntryMarkdown(entry));
//
// If the library has mistakes, the entries are made from what could be read.

#ifndef REGRAFT_TOOLS_CATALOG_REFERENCE_H_
#define REGRAFT_TOOLS_CATALOG_REFERENCE_H_

#include <cstdint>
#include <string>
#include <vector>

#include "engine/rules/library.h"

namespace regraft::catalog {

enum class Kind : uint8_t {
  kOperator,
  kFunction,
  kRule,
  kTarget,
  kSet,
  kTag,
  kMember,
  kPattern,
  kLemma
};

// As in "operator".
std::string KindName(Kind kind);

// One line of an entry, such as an attribute. Any part may be empty.
struct Item {
  // These three are code, as in `name: type = value`.
  std::string name;
  std::string type;
  std::string value;
  // These are sentences, with any code in backticks.
  std::string doc;
  std::vector<std::string> notes;

  std::string Code() const;
};

struct Part {
  // Stable, as in "attributes".
  std::string key;
  std::string heading;
  std::vector<Item> items;

  bool has_only_names() const;
};

struct Entry {
  Kind kind = Kind::kOperator;
  std::string name;
  // How it is written, as in "clamp(v, low, high)". An operator's and a rule's is a pattern.
  std::string signature;
  std::string doc;
  // Empty for a tag, and for what the language has built in.
  Location where;
  // None is empty.
  std::vector<Part> parts;
  // The definition, as its file has it.
  std::string source;
};

// All that has this name, in the order of `Kind`. An operator is also found by the names that the
// file formats give it, and a member with or without its dot.
std::vector<Entry> LookUp(const rules::Library& library, const std::string& name);

// Every name that LookUp() finds, apart from those of private functions.
std::vector<std::string> KnownNames(const rules::Library& library);

// The named patterns that a user's file can call.
std::vector<Entry> AllPatterns(const rules::Library& library);

// The functions and records that a user's file can call: the language's, and then the files'.
std::vector<Entry> AllFunctions(const rules::Library& library);

// What can follow a dot, for every type of owner. A signature is as in "tensor.shape: ints".
std::vector<Entry> AllMembers();

std::string EntryMarkdown(const Entry& entry);

// The pages of docs/reference.
std::string FunctionsPage(const rules::Library& library);
std::string TargetsPage(const rules::Library& library);

}  // namespace regraft::catalog

#endif  // REGRAFT_TOOLS_CATALOG_REFERENCE_H_
