#include "tools/lsp/document.h"

#include <algorithm>
#include <filesystem>
#include <set>

#include "engine/base/files.h"
#include "re2/re2.h"
#include "tools/lint/lint.h"
#include "tools/lsp/cursor.h"

namespace regraft::lsp {
namespace {

namespace fs = std::filesystem;

bool DefinesSomething(const std::string& text) { return !DefinitionKind(text).empty(); }

bool IsBuiltInFile(const std::string& path) {
  return fs::weakly_canonical(path).string().starts_with(
      fs::weakly_canonical(ResourcePath("rules")).string() + "/");
}

std::vector<std::string> YamlFilesBeside(const std::string& path) {
  std::vector<std::string> paths;
  std::error_code ignored;
  for (const fs::directory_entry& entry :
       fs::directory_iterator(fs::path(path).parent_path(), ignored)) {
    if (entry.is_regular_file(ignored) &&
        RE2::FullMatch(entry.path().extension().string(), R"((?i)\.ya?ml)"))
      paths.push_back(entry.path());
  }
  std::ranges::sort(paths);
  return paths;
}

std::shared_ptr<const rules::Library> LibraryOf(const SourceFile& own,
                                                const std::vector<std::string>& paths,
                                                const Documents& open) {
  std::map<fs::path, const SourceFile*> unsaved;
  for (const auto& [uri, document] : open)
    unsaved[fs::weakly_canonical(document.file->path)] = document.file.get();
  std::vector<SourceFile> files;
  std::set<fs::path> seen = {fs::weakly_canonical(own.path)};
  for (const std::string& path : paths) {
    const fs::path canonical = fs::weakly_canonical(path);
    if (!seen.insert(canonical).second || IsBuiltInFile(path)) continue;
    SourceFile file =
        unsaved.contains(canonical) ? *unsaved.at(canonical) : SourceFile{path, ReadFile(path)};
    if (DefinesSomething(file.text)) files.push_back(std::move(file));
  }
  // It comes last, so that a name that is defined twice is reported in it.
  if (!IsBuiltInFile(own.path)) files.push_back(own);
  return std::make_shared<rules::Library>(files);
}

int64_t UnknownNames(const rules::Library& library, const compiler::Selection& selection) {
  return std::ranges::count_if(library.mistakes(), [&](const Diagnostic& mistake) {
    return RE2::FullMatch(mistake.code, "unknown-(function|operator|record|tag|target)") &&
           selection.Has(mistake.where);
  });
}

}  // namespace

bool Document::is_rule_file() const {
  const bool is_folding = RE2::PartialMatch(file->text, "(?m)^(stages|fifos):");
  return DefinesSomething(file->text) ||
         (RE2::PartialMatch(file->text, "(?m)^format: 1$") && !is_folding);
}

std::vector<Diagnostic> Examine(Document& document, const Documents& open,
                                const std::vector<std::string>& rule_paths) {
  std::vector<std::string> paths;
  for (const std::string& path : rule_paths)
    std::ranges::copy(rules::FindRuleFiles(path), std::back_inserter(paths));
  const compiler::Selection selection(*document.file);
  std::shared_ptr<const rules::Library> library = LibraryOf(*document.file, paths, open);
  if (const int64_t unknown = UnknownNames(*library, selection); unknown > 0) {
    std::ranges::copy(YamlFilesBeside(document.file->path), std::back_inserter(paths));
    const std::shared_ptr<const rules::Library> wider = LibraryOf(*document.file, paths, open);
    if (UnknownNames(*wider, selection) < unknown) library = wider;
  }
  try {
    document.trees = rules::ParseYaml(document.file);
    document.library = library;
  } catch (const Error&) {
    if (document.library == nullptr) document.library = library;
  }
  std::vector<Diagnostic> findings = lint::Lint(*library, selection);
  std::erase_if(findings, [&](const Diagnostic& finding) { return !selection.Has(finding.where); });
  return findings;
}

}  // namespace regraft::lsp
