#include "tools/compiler/missing_file.h"

#include <algorithm>
#include <iterator>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "re2/re2.h"

namespace regraft::compiler {

void SupplyMissingFile(const Compiler& first, backends::Compilation& compilation) {
  if (!compilation.missing_file) return;
  const std::string name = compilation.missing_file->name;
  std::set<std::string> culprits = compilation.missing_file->rules;
  // A node's history also has the engine's own steps, which cannot be left out.
  std::erase_if(culprits,
                [&](const std::string& rule) { return first.library().FindRule(rule) == nullptr; });
  if (culprits.empty()) return;

  Request request = first.request();
  request.settings.flash_limit.reset();
  for (const std::string& rule : culprits) request.disabled.push_back(RE2::QuoteMeta(rule));
  backends::Compilation second;
  try {
    Compiler compiler(request);
    compiler.Lower();
    second = compiler.Compile();
  } catch (const Error&) {
    return;
  }
  if (!second.files.contains(name)) return;

  compilation.files.insert(second.files.extract(name));
  // Its commands are not those of the C, so `disassemble` needs other names for their nodes.
  const std::string& stem = request.settings.name;
  for (const std::string& source : {stem + "_npu.c", stem + ".nodes.txt"}) {
    if (second.files.contains(source))
      compilation.files[stem + ".nodes.txt"] = second.files.at(source);
  }
  compilation.figures.merge(second.figures);
  const auto names_file = [&](const std::string& note) { return absl::StrContains(note, name); };
  std::erase_if(compilation.notes, names_file);
  compilation.notes.push_back(absl::StrCat(name, " is compiled without ",
                                           absl::StrJoin(culprits, ", "),
                                           ", whose results its format cannot hold."));
  std::ranges::copy_if(second.notes, std::back_inserter(compilation.notes), names_file);
  compilation.missing_file.reset();
}

}  // namespace regraft::compiler
