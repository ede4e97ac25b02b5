#include <algorithm>
#include <array>
#include <memory>
#include <nlohmann/json.hpp>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "engine/base/text.h"
#include "engine/base/text_layout.h"
#include "tools/catalog/reference.h"
#include "tools/cli/commands.h"
#include "tools/cli/help.h"
#include "tools/cli/terminal.h"
#include "tools/compiler/report.h"

namespace regraft::cli {
namespace {

struct ShowOptions {
  std::optional<std::string> name;
  std::optional<std::string> page;
  std::vector<std::string> rule_paths;
  bool shows_source = false;
  bool as_json = false;
  bool as_markdown = false;
};

constexpr size_t kEntryColumn = 2;
constexpr size_t kDescriptionColumn = 6;

// Wrapped, with each line starting at `column`.
std::string Paragraph(const std::string& text, size_t column) {
  if (text.empty()) return "";
  // A term that leaves no room takes a line of its own, which is then left out.
  const std::string rows = Row(std::string(column, ' '), text, column);
  return rows.substr(rows.find('\n') + 1);
}

std::string ItemText(const catalog::Item& item) {
  std::string text = item.name.empty()
                         ? Paragraph(item.doc, kEntryColumn)
                         : "  " + item.Code() + "\n" + Paragraph(item.doc, kDescriptionColumn);
  for (const std::string& note : item.notes) text += Paragraph(note, kDescriptionColumn);
  return text;
}

void PrintEntry(const catalog::Entry& entry) {
  Print(absl::StrCat(catalog::KindName(entry.kind), " ", entry.name, "\n"), Style::kStrong);
  Print(LinesText(absl::StrSplit(entry.signature, '\n', absl::SkipEmpty()), "  "));
  Print(Paragraph(entry.doc, kEntryColumn));
  if (entry.where.file) Print("  It is defined at " + entry.where.ToString() + ".\n");
  for (const catalog::Part& part : entry.parts) {
    Print("\n" + part.heading + ":\n", Style::kStrong);
    Print(part.has_only_names() ? Paragraph(absl::StrJoin(NamesOf(part.items), ", "), kEntryColumn)
                                : Join(part.items, "", ItemText));
  }
}

nlohmann::ordered_json EntryJson(const catalog::Entry& entry) {
  using Object = nlohmann::ordered_json;
  const auto or_null = [](const std::string& text) {
    return text.empty() ? Object() : Object(text);
  };
  Object json = {{"kind", catalog::KindName(entry.kind)},
                 {"name", entry.name},
                 {"signature", or_null(entry.signature)},
                 {"doc", or_null(entry.doc)},
                 {"file", entry.where.file ? Object(entry.where.file->path) : Object()},
                 {"line", entry.where.file ? Object(entry.where.Line()) : Object()},
                 {"source", or_null(entry.source)}};
  for (const catalog::Part& part : entry.parts) {
    for (const catalog::Item& item : part.items) {
      json[part.key].push_back({{"name", or_null(item.name)},
                                {"type", or_null(item.type)},
                                {"value", or_null(item.value)},
                                {"doc", or_null(item.doc)},
                                {"notes", item.notes}});
    }
  }
  return json;
}

[[noreturn]] void FailUnknownName(const rules::Library& library, const std::string& name) {
  constexpr size_t kListWidth = 400;
  std::vector<std::string> names = catalog::KnownNames(library);
  std::string fix = DidYouMean(name, names);
  std::erase_if(names, [&](const std::string& each) {
    return !absl::StrContains(absl::AsciiStrToLower(each), absl::AsciiStrToLower(name));
  });
  if (!names.empty()) {
    absl::StrAppend(&fix, fix.empty() ? "" : " ",
                    "These names contain it: ", ListText(names, kListWidth), ".");
  }
  throw Error({}, "",
              absl::StrCat("There is no operator, function, rule or target ", Quoted(name), "."),
              fix.empty() ? "If it is one of yours, give its file with --rules." : fix);
}

std::vector<catalog::Entry> EntriesToShow(const rules::Library& library,
                                          const ShowOptions& options) {
  if (options.page == "functions") return catalog::AllFunctions(library);
  std::vector<catalog::Entry> entries;
  if (options.name) {
    entries = catalog::LookUp(library, *options.name);
    if (entries.empty()) FailUnknownName(library, *options.name);
    return entries;
  }
  for (const rules::Target& target : library.targets()) {
    for (const catalog::Entry& entry : catalog::LookUp(library, target.name)) {
      if (entry.kind == catalog::Kind::kTarget) entries.push_back(entry);
    }
  }
  std::ranges::sort(entries, {}, &catalog::Entry::name);
  return entries;
}

bool Show(const ShowOptions& options) {
  if (options.name.has_value() == options.page.has_value())
    throw UsageError("show needs either a NAME or --page.");
  if (std::ranges::count(std::array{options.shows_source, options.as_json, options.as_markdown},
                         true) > 1) {
    throw UsageError("Give only one of --source, --json and --markdown.");
  }
  const rules::Library library(options.rule_paths);
  library.RequireNoMistakes();
  if (options.page && options.as_markdown) {
    Print(options.page == "functions" ? catalog::FunctionsPage(library)
                                      : catalog::TargetsPage(library));
    return true;
  }
  const std::vector<catalog::Entry> entries = EntriesToShow(library, options);
  if (options.as_json) {
    nlohmann::ordered_json json;
    for (const catalog::Entry& entry : entries) json["entries"].push_back(EntryJson(entry));
    Print(compiler::JsonText(json));
    return true;
  }
  for (const catalog::Entry& entry : entries) {
    const bool as_source = options.shows_source && !entry.source.empty();
    if (&entry != entries.data()) Print(as_source ? "---\n" : "\n");
    if (as_source) {
      Print(entry.source);
    } else if (options.as_markdown) {
      Print(catalog::EntryMarkdown(entry));
    } else {
      PrintEntry(entry);
    }
  }
  return true;
}

}  // namespace

Command ShowCommand() {
  const auto options = std::make_shared<ShowOptions>();
  return {"show",
          "Describes an operator, a function, a rule or a target",
          {{"", "NAME", "Such as Conv, CONV_2D, clamp or cortex-m4", Into(options->name)},
           {"--page",
            "KIND",
            "Describes all of a kind",
            Into(options->page),
            Use::kOptional,
            {"functions", "targets"}},
           {"--source", "", "Prints the definition, with its code and tests",
            Into(options->shows_source)},
           {"--markdown", "", "Prints Markdown", Into(options->as_markdown)},
           JsonOption(options->as_json),
           RulesOption(options->rule_paths)},
          {{"An operator's inputs, attributes and rules", "Conv"},
           {"The exact arithmetic of a TFLite operator", "FULLY_CONNECTED --source"},
           {"A target's sets, constraints and settings", "ethos-u55-128"},
           {"All that a rule file can call", "--page functions"}},
          [options] { return Show(*options); }};
}

}  // namespace regraft::cli
