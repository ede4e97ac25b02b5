#include "engine/rules/yaml_traps.h"

#include <algorithm>
#include <string_view>
#include <unordered_set>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "engine/lang/snippet.h"
#include "engine/rules/yaml_text.h"
#include "re2/re2.h"

namespace regraft::rules {
namespace {

// Only a `|` block keeps its line ends. Elsewhere, YAML joins the next line to a comment.
void FindFoldedComment(const Yaml& scalar, std::vector<Diagnostic>& mistakes) {
  const std::string& text = scalar.text;
  if (scalar.where.file->text[scalar.where.offset] == '|') return;
  for (size_t k = text.find_first_of("#\"'"); k < text.size();
       k = text.find_first_of("#\"'", k + 1)) {
    const size_t end = std::min(text.find(text[k] == '#' ? '\n' : text[k], k + 1), text.size());
    if (text[k] == '#') {
      const lang::Snippet snippet{scalar.where, text};
      if (snippet.At(k).Line() != snippet.At(text.find_last_not_of(" \t\n", end)).Line()) {
        mistakes.push_back({snippet.At(k), "yaml",
                            "YAML joins the next line to this one, so the comment swallows it.",
                            "Put the code in a `|` block."});
        return;
      }
    }
    k = end;
  }
}

// Outside brackets, YAML takes it for a part of the value.
void FindFinalComma(const Yaml& scalar, std::vector<Diagnostic>& mistakes) {
  const std::string& source = scalar.where.file->text;
  const size_t size = scalar.text.size();
  if (!scalar.text.ends_with(',') || source.compare(scalar.where.offset, size, scalar.text) != 0)
    return;
  mistakes.push_back({{scalar.where.file, scalar.where.offset + size - 1},
                      "yaml",
                      "This comma would be a part of the value.",
                      "Remove it."});
}

void FindFraction(const Yaml& scalar, std::vector<Diagnostic>& mistakes) {
  static const RE2 kFraction(R"(-?(\d+) */ *([1-9]\d*))");
  int64_t above = 0;
  int64_t below = 0;
  if (scalar.text.find('/') == std::string::npos ||
      !RE2::FullMatch(scalar.text, kFraction, &above, &below) || above % below == 0) {
    return;
  }
  mistakes.push_back(
      {scalar.where, "wrong-value", "Dividing integers drops the remainder.",
       absl::StrCat("For a fraction, write ", scalar.text, ".0; or else the whole number.")});
}

// In `[8, 1,200]` or `[0,5, 1,5]`, the commas with no space are likely to be parts of numbers.
void FindCommaInNumber(const Yaml& list, std::vector<Diagnostic>& mistakes) {
  const Yaml* after_bare_comma = nullptr;
  bool has_spaced_comma = false;
  for (size_t k = 1; k < list.items.size(); ++k) {
    const Yaml& item = list.items[k];
    const std::string& before = list.items[k - 1].text;
    const std::string& source = item.where.file->text;
    if (item.where.offset == 0 || source[item.where.offset - 1] != ',') {
      has_spaced_comma = true;
    } else if (after_bare_comma == nullptr && !before.empty() &&
               absl::ascii_isdigit(before.back()) &&
               absl::ascii_isdigit(source[item.where.offset])) {
      after_bare_comma = &item;
    }
  }
  if (after_bare_comma == nullptr || !has_spaced_comma) return;
  mistakes.push_back({{list.where.file, after_bare_comma->where.offset - 1},
                      "yaml",
                      "This comma parts two items, but looks like a part of one number.",
                      "Put a space after it, or write the number as in 1200 or 0.5."});
}

void Search(const Yaml& yaml, bool is_in_test, std::vector<Diagnostic>& mistakes) {
  if (yaml.kind == Yaml::Kind::kScalar) {
    FindFoldedComment(yaml, mistakes);
    FindFinalComma(yaml, mistakes);
    FindFraction(yaml, mistakes);
  }
  // A test may group its values in rows, and fails if their number is wrong.
  if (!is_in_test) FindCommaInNumber(yaml, mistakes);
  for (const Yaml& item : yaml.items) Search(item, is_in_test, mistakes);
  std::unordered_set<std::string_view> keys;
  for (const auto& [key, value] : yaml.entries) {
    if (!keys.insert(key.text).second) {
      mistakes.push_back({key.where, "duplicate-key",
                          absl::StrCat("`", key.text, "` is given twice."), "Remove one."});
    }
    if (!HoldsProse(key.text)) Search(value, is_in_test || key.text == "tests", mistakes);
  }
}

}  // namespace

void FindTraps(const Yaml& yaml, std::vector<Diagnostic>& mistakes) {
  Search(yaml, false, mistakes);
}

std::vector<Yaml> Separated(std::vector<Yaml> documents, std::vector<Diagnostic>& mistakes) {
  static const RE2 kDefining(kDefiningKeys);
  std::vector<Yaml> separate;
  for (Yaml& joined : documents) {
    std::vector<YamlEntry> entries = std::exchange(joined.entries, {});
    separate.push_back(std::move(joined));
    bool has_definition = false;
    for (size_t k = 0; k < entries.size(); ++k) {
      const Yaml& key = entries[k].key;
      const bool defines = RE2::FullMatch(key.text, kDefining);
      const bool heads_next = key.text == "format" && k + 1 < entries.size() &&
                              RE2::FullMatch(entries[k + 1].key.text, kDefining);
      // In a rule, `target` is more likely a slip for `targets`.
      const bool is_slip =
          key.text == "target" && separate.back().Find("rule") != nullptr &&
          std::ranges::none_of(entries.begin() + static_cast<int64_t>(k), entries.end(),
                               [](const YamlEntry& later) {
                                 return later.key.text == "extends" || later.key.text == "backend";
                               });
      if (has_definition && (heads_next || (defines && !is_slip))) {
        mistakes.push_back({key.where, "missing-separator",
                            "A new definition starts here, but the one above has not ended.",
                            "Put a line with `---` before it."});
        separate.push_back({.kind = Yaml::Kind::kMap, .where = key.where});
        has_definition = false;
      }
      has_definition = has_definition || defines;
      separate.back().entries.push_back(std::move(entries[k]));
    }
  }
  return separate;
}

void RefuseSeveralNames(const Yaml& item) {
  if (item.Text().find_first_of(" \t\n,;|") == std::string::npos) return;
  throw Error(item.where, "single-name", absl::StrCat("`", item.text, "` is read as one name."),
              "Put commas between the names, and no quotes around several.");
}

}  // namespace regraft::rules
