#include "engine/rules/target.h"

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"

namespace regraft::rules {

const std::vector<std::string>& Target::Setting(const std::string& key) const {
  const auto found = settings.find(key);
  if (found != settings.end() && !found->second.empty()) return found->second;
  throw Error(where(), "missing-key", absl::StrCat("The back end needs the setting `", key, "`."));
}

int64_t Target::NumberSetting(const std::string& key) const {
  int32_t number = 0;
  const std::vector<std::string>& words = Setting(key);
  if (words.size() == 1 && absl::SimpleAtoi(words[0], &number) && number > 0) return number;
  throw Error(where(), "wrong-value",
              absl::StrCat("The setting `", key, "` must be a positive number."));
}

}  // namespace regraft::rules
