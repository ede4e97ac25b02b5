#include <iostream>

#include "tools/cli/commands.h"
#include "tools/explain/history.h"

namespace regraft::cli {

bool Explain(const compiler::Request& request, const ExplainOptions& options) {
  const explain::History history(request);
  std::cout << (options.node ? explain::NodeStory(history, *options.node)
                             : explain::RuleStory(history, *options.rule, options.shows_all));
  if (history.error) throw Error(*history.error);
  return true;
}

}  // namespace regraft::cli
