// All that the page shows of a model. Only the page's own scripts read it: page/model.js lists the
// keys.

#ifndef REGRAFT_TOOLS_PICTURE_FACTS_H_
#define REGRAFT_TOOLS_PICTURE_FACTS_H_

#include <string>

#include "tools/explain/history.h"

namespace regraft::picture {

// One line of ASCII.
std::string FactsJson(const explain::History& history);

}  // namespace regraft::picture

#endif  // REGRAFT_TOOLS_PICTURE_FACTS_H_
