#include <algorithm>
#include <cmath>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "backends/backend.h"
#include "engine/base/text.h"
#include "engine/base/usage_error.h"

namespace regraft::backends {

std::optional<std::string> Settings::Text(const std::string& option) const {
  const auto found = options.find(option);
  return found == options.end() ? std::nullopt : std::optional(found->second);
}

std::vector<std::string> Settings::Texts(const std::string& option) const {
  if (!Has(option)) return {};
  return absl::StrSplit(options.at(option), '\n');
}

void Settings::Add(const std::string& option, const std::string& value) {
  const auto [entry, is_first] = options.emplace(option, value);
  if (!is_first) absl::StrAppend(&entry->second, "\n", value);
}

std::optional<int64_t> Settings::Count(const std::string& option) const {
  const std::optional<std::string> text = Text(option);
  if (!text) return std::nullopt;
  int64_t count = 0;
  if (absl::SimpleAtoi(*text, &count) && count > 0) return count;
  throw UsageError(
      absl::StrCat("--", option, " must be a whole number above 0, not ", Quoted(*text), "."));
}

std::optional<double> Settings::Number(const std::string& option) const {
  const std::optional<std::string> text = Text(option);
  if (!text) return std::nullopt;
  double number = 0;
  if (absl::SimpleAtod(*text, &number) && std::isfinite(number) && number > 0) return number;
  throw UsageError(
      absl::StrCat("--", option, " must be a number above 0, not ", Quoted(*text), "."));
}

void CheckOptions(const Settings& settings, const rules::Target& target) {
  const std::vector<Option> known = BackendOf(target).Options();
  for (const auto& [name, lines] : settings.options) {
    const auto option = std::ranges::find(known, name, &Option::name);
    if (option == known.end()) {
      throw UsageError(absl::StrCat("The target ", target.name, " has no option --", name, "."));
    }
    for (const std::string& value : settings.Texts(name)) {
      if (option->choices.empty() || std::ranges::count(option->choices, value) > 0) continue;
      throw UsageError(absl::StrCat("--", name, " cannot be ", Quoted(value), ". ",
                                    SuggestOneOf(value, option->choices)));
    }
  }
}

}  // namespace regraft::backends
