// The .ini files in which Vela's users describe their boards.

#ifndef REGRAFT_BACKENDS_ETHOS_U_BOARD_CONFIG_FILES_H_
#define REGRAFT_BACKENDS_ETHOS_U_BOARD_CONFIG_FILES_H_

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "engine/base/error.h"

namespace regraft::backends::ethos_u {

// A line `key = value`, and where it is.
struct ConfigEntry {
  std::string path;
  std::string section;
  std::string key;
  std::string value;

  Error Wrong(const std::string& advice) const;
};

// Names and values match in any case. A getter throws an Error for a wrong value.
struct ConfigSection {
  // The first file that has it.
  std::string path;
  // As in "Memory_Mode.Shared_Sram".
  std::string name;
  // By the key in lower case.
  std::map<std::string, ConfigEntry> entries;

  const ConfigEntry* Find(const std::string& key) const;
  void RequireKeysAmong(const std::vector<std::string>& keys) const;

  std::optional<double> Number(const std::string& key, double least, double most) const;
  std::optional<int64_t> Count(const std::string& key, int64_t least, int64_t most) const;
  // The position of the value among the choices.
  std::optional<size_t> Choice(const std::string& key,
                               const std::vector<std::string>& choices) const;
};

class ConfigFiles {
 public:
  // A later file adds to the sections of earlier ones, and its values win.
  explicit ConfigFiles(const std::vector<std::string>& paths);

  // What follows `prefix` in the names of the sections that start with it.
  std::vector<std::string> NamesAfter(const std::string& prefix) const;
  // With the entries that it inherits.
  std::optional<ConfigSection> Find(const std::string& name) const;

 private:
  void Read(const std::string& path);

  // By the name in lower case.
  std::map<std::string, ConfigSection> sections_;
};

}  // namespace regraft::backends::ethos_u

#endif  // REGRAFT_BACKENDS_ETHOS_U_BOARD_CONFIG_FILES_H_
