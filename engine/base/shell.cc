#include "engine/base/shell.h"

#include "engine/base/text.h"
#include "re2/re2.h"

namespace regraft {

std::string ShellArgument(const std::string& name) {
  if (RE2::FullMatch(name, R"([\w./:+-]+)")) return name;
  // After a dollar sign, the shell reads C's escapes.
  return (Printable(name) == name ? "" : "$") + Quoted(name);
}

}  // namespace regraft
