// Records what a piece of work reads, so that a build system can repeat it when that changes.

#ifndef REGRAFT_ENGINE_BASE_READ_LOG_H_
#define REGRAFT_ENGINE_BASE_READ_LOG_H_

#include <set>
#include <string>
#include <vector>

namespace regraft {

// Call this for each file that is read, and each folder that is listed.
void NoteRead(const std::string& path);

// While it lives, it gets what this thread notes. A log within another passes that on as it ends.
class ReadLog {
 public:
  ReadLog();
  ReadLog(const ReadLog&) = delete;
  ReadLog& operator=(const ReadLog&) = delete;
  ~ReadLog();

  // In order of name. Temporary files, which are gone by now, are left out.
  std::vector<std::string> Paths() const;

 private:
  // It grows even in a log that is declared const.
  mutable std::set<std::string> paths_;
  std::set<std::string>* outer_paths_;
};

}  // namespace regraft

#endif  // REGRAFT_ENGINE_BASE_READ_LOG_H_
