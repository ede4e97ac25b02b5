// Writes and removes several files as one change, so that a failure leaves them all as they were.

#ifndef REGRAFT_ENGINE_BASE_FILE_CHANGE_H_
#define REGRAFT_ENGINE_BASE_FILE_CHANGE_H_

#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "engine/base/files.h"

namespace regraft {

class FileChange {
 public:
  FileChange();
  FileChange(const FileChange&) = delete;
  FileChange& operator=(const FileChange&) = delete;
  ~FileChange();

  void MakeFolder(const std::filesystem::path& folder);
  // Makes its folder too. A link is followed. A device or a pipe cannot be replaced, and so gets
  // the contents at once.
  void Write(const std::filesystem::path& path, std::string_view contents);
  void Remove(const std::filesystem::path& path) { removals_.push_back(path); }

  // Without this call, the change is taken back.
  void Commit();

 private:
  struct Move {
    std::filesystem::path from;
    std::filesystem::path to;
    bool replaces = false;
  };

  void TakeBack() const;

  // By the folder that each is in, since a rename cannot leave its file system.
  std::map<std::filesystem::path, TemporaryFolder> staging_;
  std::vector<Move> moves_;
  std::vector<std::filesystem::path> removals_;
  // The folders and files that were not there before, oldest first.
  std::vector<std::filesystem::path> made_;
};

// Whether `path` leads to where standard output goes, as /dev/stdout does.
bool IsStandardOutput(const std::filesystem::path& path);

}  // namespace regraft

#endif  // REGRAFT_ENGINE_BASE_FILE_CHANGE_H_
