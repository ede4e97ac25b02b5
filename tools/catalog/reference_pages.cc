// Entries as Markdown.

#include <algorithm>
#include <filesystem>
#include <map>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "engine/base/text.h"
#include "tools/catalog/entries.h"

namespace regraft::catalog {
namespace {

std::string Prose(const std::string& text) {
  return absl::StrReplaceAll(Markdown(text), {{"\\|", "|"}});
}

std::string ItemMarkdown(const Item& item) {
  const bool has_both = !item.name.empty() && !(item.doc.empty() && item.notes.empty());
  return "- " +
         Prose(OneLine(absl::StrCat(InBackticks(item.Code()), has_both ? ": " : "", item.doc, " ",
                                    Join(item.notes, " ", std::identity())))) +
         "\n";
}

std::string PartMarkdown(const Part& part) {
  return absl::StrCat("\n**", part.heading, "**\n\n",
                      part.has_only_names() ? Codes(NamesOf(part.items)) + "\n"
                                            : Join(part.items, "", ItemMarkdown));
}

std::string SignatureTable(const std::string& heading, const std::vector<Entry>& entries) {
  const auto row = [](const Entry& entry) {
    return TableRow({InBackticks(entry.signature), entry.doc});
  };
  return absl::StrCat("\n| ", heading, " | meaning |\n|---|---|\n", Join(entries, "", row));
}

// The comment that a file starts with.
std::string Introduction(const SourceFile& file) {
  const std::string comment = CommentAbove(file.text, file.text.find("\nformat:") + 1);
  return comment.empty() ? "" : "\n" + Prose(comment) + "\n";
}

std::string TargetSection(const rules::Library& library, const rules::Target& target) {
  Texts facts;
  for (const char* key : {"extends", "backend", "phases", "accepts", "fallback"}) {
    const std::string value = FlowText(ValueAt(*target.document, key));
    if (!value.empty()) facts.push_back(absl::StrCat(key, ": ", value));
  }
  std::string text = absl::StrCat("\n## ", target.name, "\n\n", Prose(OneLine(target.doc)), "\n",
                                  facts.empty() ? "" : "It has " + Codes(facts) + ".\n");
  const std::vector<Item> sets = OwnSets(target);
  if (!sets.empty()) text += "\n| set | members | meaning |\n|---|---|---|\n";
  for (const Item& set : sets) {
    std::string doc = set.doc.empty() ? SetEntry(library, set.name).doc : set.doc;
    for (const Item& requirement : OwnSetRequirements(target)) {
      if (requirement.name == set.name) absl::StrAppend(&doc, " ", requirement.doc);
    }
    text += TableRow({InBackticks(set.name), InBackticks(set.value), doc});
  }
  const std::vector<Item> constraints = OwnConstraints(target);
  if (!constraints.empty()) text += "\n| for | constraint |\n|---|---|\n";
  for (const Item& constraint : constraints)
    text += TableRow({InBackticks(constraint.name), constraint.doc});
  return text;
}

}  // namespace

bool Part::has_only_names() const {
  return std::ranges::all_of(items, [](const Item& item) {
    return item.Code() == item.name && item.doc.empty() && item.notes.empty();
  });
}

std::string EntryMarkdown(const Entry& entry) {
  return absl::StrCat(KindName(entry.kind), " ", InBackticks(entry.name), "\n",
                      entry.signature.empty() ? "" : "\n```text\n" + entry.signature + "\n```\n",
                      entry.doc.empty() ? "" : "\n" + Prose(entry.doc) + "\n",
                      Join(entry.parts, "", PartMarkdown));
}

std::string FunctionsPage(const rules::Library& library) {
  std::string page =
      "# Functions and members\n\n`regraft show --page functions --markdown` writes this page. It "
      "lists what the code in any rule file can use.\n`regraft show NAME --source` prints the body "
      "of a function from a file.\n\n## Members\n" +
      SignatureTable("member", AllMembers());
  for (const rules::YamlEntry& group : Glossary("functions").entries) {
    const std::string comment = CommentOn(group.key);
    absl::StrAppend(&page, "\n## ", group.key.text, "\n",
                    comment.empty() ? "" : "\n" + Prose(comment) + "\n",
                    SignatureTable("function", GlossaryEntries(Kind::kFunction, group)));
  }
  std::map<std::string, std::vector<Entry>> by_file;
  for (const Entry& entry : AllFunctions(library)) {
    if (entry.where.file) by_file[entry.where.file->path].push_back(entry);
  }
  for (auto& [path, entries] : by_file) {
    std::ranges::sort(entries, {}, [](const Entry& entry) { return entry.where.offset; });
    absl::StrAppend(&page, "\n## From ", std::filesystem::path(path).filename().string(), "\n",
                    Introduction(*entries[0].where.file), SignatureTable("function", entries));
  }
  return page + "\n## Named patterns\n" + SignatureTable("pattern", AllPatterns(library));
}

std::string TargetsPage(const rules::Library& library) {
  std::map<std::string, std::string> sections;
  for (const rules::Target& target : library.targets())
    sections[target.name] = TargetSection(library, target);
  return "# Sets and constraints of the targets\n\n`regraft show --page targets --markdown` writes "
         "this page. A section has what its target adds to the one that it extends.\n`regraft show "
         "TARGET` prints all that a target has, with its settings.\n" +
         Join(sections, "", [](const auto& section) { return section.second; });
}

}  // namespace regraft::catalog
