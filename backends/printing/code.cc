#include "backends/printing/code.h"

#include "absl/strings/str_cat.h"
#include "engine/base/text.h"

namespace regraft::backends {

Code Cast(const std::string& type, const Code& code) {
  return {absl::StrCat("(", type, ")", code.As(Binding::kPrefix)), Binding::kPrefix};
}

Code Retyped(const Code& code, const std::string& from, const std::string& to) {
  return from == to ? code : Cast(to, code);
}

Code Call(const std::string& function, const std::vector<Code>& arguments) {
  return {absl::StrCat(function, "(", Join(arguments, ", ", [](const Code& a) { return a.text; }),
                       ")")};
}

Code Infix(const Code& a, const char* sign, const Code& b, Binding binding) {
  const bool chains = binding != Binding::kComparison && binding != Binding::kLoose;
  const Binding tighter = binding == Binding::kLoose
                              ? Binding::kPrefix
                              : static_cast<Binding>(static_cast<int>(binding) - 1);
  return {absl::StrCat(a.As(chains ? binding : tighter), " ", sign, " ", b.As(tighter)), binding};
}

}  // namespace regraft::backends
