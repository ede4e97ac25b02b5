#include <map>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "engine/base/text.h"
#include "tools/catalog/catalog.h"

namespace regraft::catalog {
namespace {

std::string Field(const std::string& label, const Texts& items) {
  return items.empty() ? "" : absl::StrCat("  ", label, ": ", absl::StrJoin(items, ", "), "\n");
}

std::string Bullets(const std::string& indent, const Texts& sentences) {
  return Join(sentences, "", [&](const std::string& each) { return indent + "- " + each + "\n"; });
}

std::string Extent(const Catalog& catalog) {
  return absl::StrCat("It supports ", Counted(std::ssize(catalog.operators), "operator"), ".",
                      catalog.fallback.empty()
                          ? ""
                          : absl::StrCat(" What it refuses goes to ", catalog.fallback, "."),
                      catalog.constraints.empty() ? "" : " For every node:");
}

std::string SupportText(const Support& support) {
  const OperatorFacts& op = support.op;
  return absl::StrCat("\n", op.name, op.doc.empty() ? "" : ": ", op.doc, "\n",
                      Field("ONNX", op.onnx), Field("TFLite", op.tflite),
                      Field("inputs", op.inputs), Field("rewritten by", support.rewrites),
                      Field("kernels", support.kernels), Bullets("  ", op.limits),
                      Bullets("  ", support.constraints));
}

using FactsByName = std::map<std::string, const OperatorFacts*>;

std::string OperatorTable(const FactsByName& operators) {
  std::string table =
      "| operator | ONNX, with opsets | TFLite | inputs | attributes | outputs | meaning and "
      "limits "
      "|\n|---|---|---|---|---|---|---|\n";
  for (const auto& [name, op] : operators) {
    table += TableRow(
        {Codes({name}), absl::StrJoin(op->onnx, ", "), absl::StrJoin(op->tflite, ", "),
         Codes(op->inputs), Codes(op->attributes), Codes(op->outputs),
         absl::StrCat(op->doc, op->limits.empty() ? "" : " ", absl::StrJoin(op->limits, " "))});
  }
  return table;
}

// Operators of which the target says the same share a row.
std::string TargetTable(const Catalog& catalog, const FactsByName& all) {
  const Texts plain = {"as it is", ""};
  std::map<Texts, Texts> groups;
  for (const Support& support : catalog.operators) {
    const std::string expansion = "expand-" + support.op.name;
    const std::string rewrites =
        absl::StrReplaceAll(Codes(support.rewrites), {{Codes({expansion}), "its `expand`"}});
    const std::string how = !support.is_accepted ? "rewritten by " + rewrites
                            : support.kernels.empty()
                                ? plain[0]
                                : "with the kernels " + Codes(support.kernels);
    groups[{how, absl::StrJoin(support.constraints, " ")}].push_back(support.op.name);
  }
  std::string text = Extent(catalog) + "\n\n";
  if (!catalog.constraints.empty()) text += Markdown(Bullets("", catalog.constraints)) + "\n";
  text += "| operators | how | constraints |\n|---|---|---|\n";
  const bool has_rest = catalog.operators.size() == all.size() && groups.erase(plain) > 0;
  for (const auto& [said, names] : groups) text += TableRow({Codes(names), said[0], said[1]});
  return has_rest ? text + TableRow({groups.empty() ? "all" : "all others", plain[0], plain[1]})
                  : text;
}

}  // namespace

std::string CatalogText(const Catalog& catalog) {
  return absl::StrCat(catalog.target, catalog.doc.empty() ? "" : ": ", catalog.doc, "\n",
                      Extent(catalog), "\n", Bullets("  ", catalog.constraints),
                      Join(catalog.operators, "", SupportText));
}

std::string CatalogMarkdown(const std::vector<Catalog>& catalogs) {
  FactsByName all;
  for (const Catalog& catalog : catalogs) {
    for (const Support& support : catalog.operators) all[support.op.name] = &support.op;
  }
  // Targets that differ only in their settings share a section.
  std::vector<std::pair<std::string, std::vector<const Catalog*>>> sections;
  for (const Catalog& catalog : catalogs) {
    std::string table = TargetTable(catalog, all);
    if (sections.empty() || sections.back().first != table)
      sections.emplace_back().first = std::move(table);
    sections.back().second.push_back(&catalog);
  }
  const auto section = [](const auto& shared) {
    const auto& [table, targets] = shared;
    return absl::StrCat(
        "\n## ", Join(targets, ", ", [](const Catalog* c) { return c->target; }), "\n\n",
        Join(targets, "\n", [](const Catalog* c) { return Markdown(c->doc); }), "\n", table);
  };
  return absl::StrCat(
      "# Operators\n\n`regraft ops --markdown` writes this page from the rule files. "
      "`regraft show NAME` says more of one operator,\nsuch as what its attributes mean and which "
      "rules take it.\n\n",
      OperatorTable(all), Join(sections, "", section));
}

}  // namespace regraft::catalog
