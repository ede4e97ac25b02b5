#include <algorithm>
#include <iostream>

#include "tools/catalog/catalog.h"
#include "tools/cli/commands.h"

namespace regraft::cli {

bool Ops(const OpsOptions& options) {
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
  std::cout << (options.as_markdown ? catalog::CatalogMarkdown(catalogs)
                                    : catalog::CatalogText(catalogs.at(0)));
  return true;
}

}  // namespace regraft::cli
