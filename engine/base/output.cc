#include "engine/base/output.h"

#include <algorithm>
#include <fstream>
#include <iterator>
#include <map>
#include <utility>

#include "absl/strings/str_cat.h"
#include "engine/base/error.h"
#include "engine/base/file_change.h"
#include "engine/base/read_log.h"
#include "re2/re2.h"

namespace regraft {
namespace {

namespace fs = std::filesystem;

constexpr const char* kRecordName = ".regraft-files";
constexpr const char* kRecordHeading =
    "# What regraft wrote here, format 1: checksum, owner and name.";

// The checksum of each file, by its name and its owner.
using Record = std::map<std::pair<std::string, std::string>, std::string>;

// 64-bit FNV-1a.
template <typename Iterator>
std::string Checksum(Iterator next, Iterator end) {
  uint64_t hash = 0xCBF29CE484222325;
  for (; next != end; ++next) hash = (hash ^ static_cast<uint8_t>(*next)) * 0x100000001B3;
  return absl::StrCat(absl::Hex(hash, absl::kZeroPad16));
}

// This and ReadRecord() avoid ReadFile(), since what they read is no input of the command.
bool IsUnchanged(const fs::path& path, const std::string& checksum) {
  if (!fs::is_regular_file(fs::symlink_status(path))) return false;
  std::ifstream file(path, std::ios::binary);
  return file && Checksum<std::istreambuf_iterator<char>>(file, {}) == checksum;
}

// What cannot be read proves nothing, and no name may lead out of the folder.
Record ReadRecord(const fs::path& path) {
  Record record;
  std::error_code ignored;
  if (!fs::is_regular_file(path, ignored)) return record;
  std::ifstream file(path);
  std::string line;
  if (!std::getline(file, line) || line != kRecordHeading) return record;
  const RE2 form(R"((\w+) (\S+) ([^/\p{C}]+))");
  for (std::string checksum, owner, name; std::getline(file, line);) {
    if (RE2::FullMatch(line, form, &checksum, &owner, &name)) record[{name, owner}] = checksum;
  }
  return record;
}

std::string RecordText(const Record& record) {
  std::string text = absl::StrCat(kRecordHeading, "\n");
  for (const auto& [key, checksum] : record)
    absl::StrAppend(&text, checksum, " ", key.second, " ", key.first, "\n");
  return text;
}

void Write(const fs::path& path, const std::string& contents, FileChange& change) {
  if (WasRead(path)) {
    throw Error({}, "",
                path.string() + ": it is an input of this command, so it cannot be written.",
                "Choose another place for the output.");
  }
  change.Write(path, contents);
}

}  // namespace

void WriteOutputFile(const std::string& path, const std::string& contents) {
  if (path.empty()) throw Error("the name of the output file is empty.");
  FileChange change;
  Write(path, contents, change);
  change.Commit();
}

std::vector<std::string> WriteOutputFolder(const std::string& folder, const std::string& owner,
                                           const FileSet& files) {
  if (folder.empty()) throw Error("the name of the output folder is empty. For this one, use `.`.");
  const fs::path base = folder;
  FileChange change;
  Record record = ReadRecord(base / kRecordName);
  Record earlier;
  for (const auto& entry : record) {
    if (entry.first.second == owner) earlier.insert(entry);
  }
  std::erase_if(record, [&](const auto& entry) { return earlier.contains(entry.first); });
  for (const auto& [name, contents] : files) {
    Write(base / name, contents, change);
    record[{name, owner}] = Checksum(contents.begin(), contents.end());
  }

  std::vector<std::string> notes;
  for (const auto& [key, checksum] : earlier) {
    const fs::path path = base / key.first;
    const auto has_name = [&name = key.first](const auto& entry) {
      return entry.first.first == name;
    };
    if (std::ranges::any_of(record, has_name) || !fs::exists(path) || WasRead(path)) continue;
    if (IsUnchanged(path, checksum)) {
      change.Remove(path);
    } else {
      notes.push_back(path.string() +
                      " is no longer a part of the output. It stays, since it was changed.");
    }
  }
  change.Write(base / kRecordName, RecordText(record));
  change.Commit();
  return notes;
}

}  // namespace regraft
