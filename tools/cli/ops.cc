#include <algorithm>
#include <memory>

#include "tools/catalog/catalog.h"
#include "tools/cli/commands.h"
#include "tools/cli/terminal.h"

namespace regraft::cli {
namespace {

struct OpsOptions {
  // Only the Markdown page can do without one, and then covers them all.
  std::optional<std::string> target;
  std::vector<std::string> rule_paths;
  bool as_markdown = false;
};

bool Ops(const OpsOptions& options) {
  if (!options.target && !options.as_markdown)
    throw UsageError("ops needs --target TARGET or --markdown.");
  const rules::Library library(options.rule_paths);
  library.RequireNoMistakes();
  std::vector<catalog::Catalog> catalogs;
  if (options.target)
    catalogs.push_back(catalog::CatalogOf(library, library.GetTarget(*options.target)));
  for (const rules::Target& target : library.targets()) {
    if (!options.target && !target.backend.empty())
      catalogs.push_back(catalog::CatalogOf(library, target));
  }
  std::ranges::sort(catalogs, {}, &catalog::Catalog::target);
  Print(options.as_markdown ? catalog::CatalogMarkdown(catalogs)
                            : catalog::CatalogText(catalogs.at(0)));
  return true;
}

}  // namespace

Command OpsCommand() {
  const auto options = std::make_shared<OpsOptions>();
  return {
      "ops",
      "Lists a target's operators and constraints",
      {{"--target", "TARGET", "Such as c, cortex-m4 or hls", Into(options->target)},
       {"--markdown", "", "Prints a page, by default on all targets", Into(options->as_markdown)},
       RulesOption(options->rule_paths)},
      {{"What an NPU takes", "--target ethos-u55-128"}},
      [options] { return Ops(*options); }};
}

}  // namespace regraft::cli
