#include "backends/number_table.h"

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"

namespace regraft::backends {

std::map<std::string, int64_t> NumberTable(const rules::Target& target, const std::string& key) {
  std::map<std::string, int64_t> table;
  if (!target.settings.contains(key)) return table;
  for (const std::string& entry : target.settings.at(key)) {
    const size_t equals = entry.find('=');
    int32_t number = 0;
    if (equals == 0 || equals == std::string::npos ||
        !absl::SimpleAtoi(entry.substr(equals + 1), &number) || number <= 0) {
      throw Error(
          target.where(), "wrong-value",
          absl::StrCat("Each entry of the setting `", key,
                       "` must be a name, `=` and a positive number, unlike `", entry, "`."));
    }
    table[entry.substr(0, equals)] = number;
  }
  return table;
}

}  // namespace regraft::backends
