// Records what a piece of work reads, so that it is not overwritten, and so that a build system can
// repeat the work when it changes.

#ifndef REGRAFT_ENGINE_BASE_READ_LOG_H_
#define REGRAFT_ENGINE_BASE_READ_LOG_H_

#include <set>
#include <string>
#include <vector>

namespace regraft {

// Call this for each file that is read, and each folder that is listed.
void NoteRead(const std::string& path);

// Whether a log of this thread has the file, under this name or any other.
bool WasRead(const std::string& path);

// While it lives, it gets what this thread notes.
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
};

}  // namespace regraft

#endif  // REGRAFT_ENGINE_BASE_READ_LOG_H_
