// YAML as a tree with source positions. Scalars stay text, so YAML's guesses at types (`no`, `010`,
// `1e3`) never apply.

#ifndef REGRAFT_ENGINE_RULES_YAML_H_
#define REGRAFT_ENGINE_RULES_YAML_H_

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "engine/base/error.h"

namespace regraft::rules {

struct YamlEntry;

struct Yaml {
  enum class Kind : uint8_t { kNull, kScalar, kList, kMap };

  Kind kind = Kind::kNull;
  Location where;
  std::string text;
  std::vector<Yaml> items;
  std::vector<YamlEntry> entries;

  // These throw if the value is of another kind.
  const std::string& Text() const;
  const std::vector<Yaml>& Items() const;
  const std::vector<YamlEntry>& Entries() const;

  // Null if the map lacks the key.
  const Yaml* Find(const std::string& key) const;
  const Yaml& Get(const std::string& key) const;
  // Empty if the map lacks the key.
  const std::vector<Yaml>& ItemsOf(const std::string& key) const;
  const std::vector<YamlEntry>& EntriesOf(const std::string& key) const;
};

struct YamlEntry {
  Yaml key;
  Yaml value;
};

// The documents of a file, without the empty ones.
std::vector<Yaml> ParseYaml(const std::shared_ptr<const SourceFile>& file);

}  // namespace regraft::rules

#endif  // REGRAFT_ENGINE_RULES_YAML_H_
