// The characters of a YAML file, as editors save them and as they are pasted from documents.

#ifndef REGRAFT_ENGINE_RULES_YAML_TEXT_H_
#define REGRAFT_ENGINE_RULES_YAML_TEXT_H_

#include <memory>
#include <string>

#include "engine/rules/yaml.h"

namespace regraft::rules {

// The file as ParseYaml() takes it: with no byte-order mark, and `\n` for each line end.
std::shared_ptr<const SourceFile> YamlSource(const SourceFile& saved);

// Whether the key's value is for people to read, and so may be any text.
bool HoldsProse(const std::string& key);

// Throws for what is not UTF-8, and for line ends that YAML sees and an editor does not show.
void RequirePlainText(const std::shared_ptr<const SourceFile>& file);

// Throws for a character that is invisible or looks like an ASCII one, since it would make a name
// into another. Prose, comments and text in quotes may have them.
void RefuseLookalikes(const Yaml& yaml);

}  // namespace regraft::rules

#endif  // REGRAFT_ENGINE_RULES_YAML_TEXT_H_
