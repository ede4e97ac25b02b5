#ifndef REGRAFT_TOOLS_LSP_LOCAL_NAMES_H_
#define REGRAFT_TOOLS_LSP_LOCAL_NAMES_H_

#include <vector>

#include "tools/lsp/names.h"

namespace regraft::lsp {

// The variables that the definition around the cursor declares, the nearest first.
std::vector<Name> LocalNames(const Document& document, const Cursor& cursor);

// The keys that the schema allows here, or the values that it allows for the key.
std::vector<Name> SchemaNames(const Cursor& cursor);

}  // namespace regraft::lsp

#endif  // REGRAFT_TOOLS_LSP_LOCAL_NAMES_H_
