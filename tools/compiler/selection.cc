#include "tools/compiler/selection.h"

#include <filesystem>

#include "engine/base/files.h"
#include "engine/rules/library.h"

namespace regraft::compiler {

Selection::Selection(const std::vector<std::string>& paths) {
  for (const std::string& path : paths.empty() ? std::vector{ResourcePath("rules")} : paths) {
    for (const std::string& file : rules::FindRuleFiles(path)) {
      files_.insert(std::filesystem::weakly_canonical(file));
    }
  }
}

Selection::Selection(const SourceFile& file)
    : files_{std::filesystem::weakly_canonical(file.path).string()} {}

bool Selection::Has(const Location& where) const {
  return files_.contains(std::filesystem::weakly_canonical(where.file->path));
}

}  // namespace regraft::compiler
