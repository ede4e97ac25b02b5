#include "backends/ethos_u/board/config_files.h"

#include <algorithm>
#include <boost/property_tree/ini_parser.hpp>
#include <set>
#include <sstream>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "engine/base/files.h"
#include "engine/base/text.h"

namespace regraft::backends::ethos_u {
namespace {

using absl::AsciiStrToLower;

constexpr const char* kInherit = "inherit";

std::optional<size_t> PositionIn(const std::vector<std::string>& words, const std::string& word) {
  const auto found = std::ranges::find_if(
      words, [&](const std::string& each) { return absl::EqualsIgnoreCase(each, word); });
  if (found == words.end()) return std::nullopt;
  return found - words.begin();
}

std::string PlaceOf(const ConfigEntry& entry) {
  return absl::StrCat(entry.path, ": [", Printable(entry.section), "]");
}

std::string WithoutComment(const std::string& value) {
  return std::string(absl::StripAsciiWhitespace(value.substr(0, value.find_first_of(";#"))));
}

boost::property_tree::iptree ParseIni(const std::string& path) {
  std::istringstream text(absl::StrReplaceAll(absl::StripPrefix(ReadFile(path), "\xEF\xBB\xBF"),
                                              {{"\r\n", "\n"}, {"\r", "\n"}}));
  boost::property_tree::iptree sections;
  try {
    boost::property_tree::read_ini(text, sections);
  } catch (const boost::property_tree::ini_parser_error& error) {
    throw Error(absl::StrCat(path, ":", error.line(), ": ", error.message(),
                             ". The file must be in UTF-8, and have each [section] once, and each "
                             "key=value once in a section."));
  }
  return sections;
}

}  // namespace

Error ConfigEntry::Wrong(const std::string& advice) const {
  return Error(absl::StrCat(PlaceOf(*this), ": ", Printable(key), " cannot be ", Quoted(value),
                            ". ", advice));
}

const ConfigEntry* ConfigSection::Find(const std::string& key) const {
  const auto found = entries.find(AsciiStrToLower(key));
  return found == entries.end() ? nullptr : &found->second;
}

void ConfigSection::RequireKeysAmong(const std::vector<std::string>& keys) const {
  for (const auto& [key, entry] : entries) {
    if (PositionIn(keys, key)) continue;
    throw Error(absl::StrCat(PlaceOf(entry), " cannot have the key ", Quoted(entry.key), ". ",
                             SuggestOneOf(entry.key, keys)));
  }
}

std::optional<double> ConfigSection::Number(const std::string& key, double least,
                                            double most) const {
  const ConfigEntry* entry = Find(key);
  if (entry == nullptr) return std::nullopt;
  double number = 0;
  if (absl::SimpleAtod(entry->value, &number) && number >= least && number <= most) return number;
  throw entry->Wrong(absl::StrCat("Give a number from ", least, " to ", most, "."));
}

std::optional<int64_t> ConfigSection::Count(const std::string& key, int64_t least,
                                            int64_t most) const {
  const ConfigEntry* entry = Find(key);
  if (entry == nullptr) return std::nullopt;
  int64_t count = 0;
  if (absl::SimpleAtoi(entry->value, &count) && count >= least && count <= most) return count;
  throw entry->Wrong(absl::StrCat("Give a whole number from ", least, " to ", most, "."));
}

std::optional<size_t> ConfigSection::Choice(const std::string& key,
                                            const std::vector<std::string>& choices) const {
  const ConfigEntry* entry = Find(key);
  if (entry == nullptr) return std::nullopt;
  if (const std::optional<size_t> position = PositionIn(choices, entry->value)) return position;
  throw entry->Wrong(SuggestOneOf(entry->value, choices));
}

ConfigFiles::ConfigFiles(const std::vector<std::string>& paths) {
  for (const std::string& path : paths) Read(path);
}

void ConfigFiles::Read(const std::string& path) {
  for (const auto& [name, lines] : ParseIni(path)) {
    ConfigSection& section =
        sections_.try_emplace(AsciiStrToLower(name), ConfigSection{path, name}).first->second;
    for (const auto& [key, value] : lines)
      section.entries[AsciiStrToLower(key)] = {path, name, key, WithoutComment(value.data())};
  }
}

std::vector<std::string> ConfigFiles::NamesAfter(const std::string& prefix) const {
  std::vector<std::string> names;
  for (const auto& [key, section] : sections_) {
    if (absl::StartsWithIgnoreCase(key, prefix))
      names.push_back(Printable(section.name.substr(prefix.size())));
  }
  return names;
}

std::optional<ConfigSection> ConfigFiles::Find(const std::string& name) const {
  auto found = sections_.find(AsciiStrToLower(name));
  if (found == sections_.end()) return std::nullopt;
  ConfigSection whole = found->second;
  std::set<std::string> seen = {found->first};
  while (const ConfigEntry* parent = found->second.Find(kInherit)) {
    found = sections_.find(AsciiStrToLower(parent->value));
    if (found == sections_.end()) {
      const std::string kind = name.substr(0, name.find('.') + 1);
      std::vector<std::string> others = NamesAfter(kind);
      for (std::string& other : others) other.insert(0, kind);
      throw parent->Wrong("No file has that section. " + SuggestOneOf(parent->value, others));
    }
    if (!seen.insert(found->first).second)
      throw parent->Wrong("That section would inherit from itself.");
    whole.entries.insert(found->second.entries.begin(), found->second.entries.end());
  }
  whole.entries.erase(kInherit);
  return whole;
}

}  // namespace regraft::backends::ethos_u
