#include "engine/rules/yaml_traps.h"

#include <algorithm>
#include <string_view>
#include <unordered_set>

#include "absl/strings/str_cat.h"
#include "engine/lang/snippet.h"

namespace regraft::rules {
namespace {

bool HoldsProse(const std::string& key) {
  return key == "doc" || key == "because" || key == "refused";
}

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

}  // namespace

void FindTraps(const Yaml& yaml, std::vector<Diagnostic>& mistakes) {
  if (yaml.kind == Yaml::Kind::kScalar) FindFoldedComment(yaml, mistakes);
  for (const Yaml& item : yaml.items) FindTraps(item, mistakes);
  std::unordered_set<std::string_view> keys;
  for (const auto& [key, value] : yaml.entries) {
    if (!keys.insert(key.text).second) {
      mistakes.push_back({key.where, "duplicate-key",
                          absl::StrCat("`", key.text, "` is given twice."),
                          "Remove one, or start a new document with `---`."});
    }
    if (!HoldsProse(key.text)) FindTraps(value, mistakes);
  }
}

void RefuseSeveralNames(const Yaml& item) {
  if (item.Text().find_first_of(" ,|") == std::string::npos) return;
  throw Error(item.where, "single-name", absl::StrCat("`", item.text, "` is read as one name."),
              "Put commas between the names, and no quotes around several.");
}

}  // namespace regraft::rules
