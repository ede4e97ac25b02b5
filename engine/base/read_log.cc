#include "engine/base/read_log.h"

#include <filesystem>
#include <utility>

namespace regraft {
namespace {

thread_local std::set<std::string>* current_paths = nullptr;

}  // namespace

void NoteRead(const std::string& path) {
  if (current_paths != nullptr) current_paths->insert(path);
}

ReadLog::ReadLog() : outer_paths_(std::exchange(current_paths, &paths_)) {}

ReadLog::~ReadLog() {
  current_paths = outer_paths_;
  if (outer_paths_ != nullptr) outer_paths_->merge(paths_);
}

std::vector<std::string> ReadLog::Paths() const {
  std::vector<std::string> paths;
  for (const std::string& path : paths_) {
    if (std::filesystem::exists(path)) paths.push_back(path);
  }
  return paths;
}

}  // namespace regraft
