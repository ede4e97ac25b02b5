#include "engine/base/read_log.h"

#include <sys/stat.h>

#include <algorithm>
#include <filesystem>

namespace regraft {
namespace {

// The outermost, which has the most, is first.
thread_local std::vector<std::set<std::string>*> logs;

}  // namespace

void NoteRead(const std::string& path) {
  for (std::set<std::string>* paths : logs) paths->insert(path);
}

bool WasRead(const std::string& path) {
  struct stat wanted{};
  if (logs.empty() || stat(path.c_str(), &wanted) != 0) return false;
  return std::ranges::any_of(*logs.front(), [&](const std::string& noted) {
    struct stat file{};
    return stat(noted.c_str(), &file) == 0 && file.st_dev == wanted.st_dev &&
           file.st_ino == wanted.st_ino;
  });
}

ReadLog::ReadLog() { logs.push_back(&paths_); }

ReadLog::~ReadLog() { logs.pop_back(); }

std::vector<std::string> ReadLog::Paths() const {
  std::vector<std::string> paths;
  for (const std::string& path : paths_) {
    if (std::filesystem::exists(path)) paths.push_back(path);
  }
  return paths;
}

}  // namespace regraft
