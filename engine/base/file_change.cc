#include "engine/base/file_change.h"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <ranges>

#include "absl/strings/str_cat.h"
#include "engine/base/error.h"
#include "engine/base/interrupts.h"

namespace regraft {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void Fail(const fs::path& path, const std::string& cause) {
  throw Error(absl::StrCat(path.string(), ": cannot write it: ", cause, "."));
}

// Returns why it failed, if it did.
std::error_code Put(std::string_view contents, std::FILE* file) {
  const bool has_worked =
      file != nullptr && std::fwrite(contents.data(), 1, contents.size(), file) == contents.size();
  const bool has_ended =
      file != nullptr && (file == stdout ? std::fflush(file) : std::fclose(file)) == 0;
  return {has_worked && has_ended ? 0 : errno, std::generic_category()};
}

// Unlike fs::canonical(), it also follows a link to a file that is yet to be made.
fs::path Followed(fs::path path) {
  while (fs::is_symlink(path)) path = path.parent_path() / fs::read_symlink(path);
  return path;
}

fs::path FolderOf(const fs::path& file) {
  return file.has_parent_path() ? file.parent_path() : ".";
}

}  // namespace

FileChange::FileChange() {
  Uninterrupted().OnInterrupt(this, [this] { TakeBack(); });
}

FileChange::~FileChange() {
  const Uninterrupted uninterrupted;
  staging_.clear();
  TakeBack();
  uninterrupted.Forget(this);
}

void FileChange::MakeFolder(const fs::path& folder) {
  const Uninterrupted uninterrupted;
  fs::path so_far;
  for (const fs::path& part : folder) {
    so_far /= part;
    std::error_code failure;
    if (fs::create_directory(so_far, failure)) made_.push_back(so_far);
    if (failure == std::errc::file_exists) Fail(folder, so_far.string() + " is not a folder");
    if (failure) Fail(folder, failure.message());
  }
}

void FileChange::Write(const fs::path& path, std::string_view contents) {
  MakeFolder(path.parent_path());
  std::error_code failure;
  const fs::file_status old = fs::status(path, failure);
  if (!fs::status_known(old)) Fail(path, failure.message());
  if (fs::is_directory(old) || !path.has_filename()) Fail(path, "it is a folder");

  if (IsStandardOutput(path)) {
    failure = Put(contents, stdout);
  } else if (fs::is_other(old)) {
    failure = Put(contents, std::fopen(path.c_str(), "wbe"));
  } else {
    const fs::path place = Followed(path);
    const fs::path folder = FolderOf(place);
    const auto is_there = [&](const Move& move) {
      return move.to.filename() == place.filename() && fs::equivalent(FolderOf(move.to), folder);
    };
    if (std::ranges::any_of(moves_, is_there)) Fail(path, "two outputs have this name");
    const fs::path staged =
        staging_.try_emplace(folder, folder).first->second / absl::StrCat(moves_.size());
    failure = Put(contents, std::fopen(staged.c_str(), "wbe"));
    // Not every file system has permissions.
    std::error_code ignored;
    if (fs::exists(old)) fs::permissions(staged, old.permissions() & fs::perms::all, ignored);
    moves_.push_back({staged, place, fs::exists(old)});
  }
  if (failure) Fail(path, failure.message());
}

void FileChange::Commit() {
  const Uninterrupted uninterrupted;
  std::error_code failure;
  // New files go first: only they can find the disk full, and only they can be taken back.
  for (const bool replaces : {false, true}) {
    for (const Move& move : moves_) {
      if (move.replaces != replaces) continue;
      fs::rename(move.from, move.to, failure);
      if (failure) Fail(move.to, failure.message());
      if (!replaces) made_.push_back(move.to);
    }
  }
  made_.clear();
  for (const fs::path& path : removals_) {
    fs::remove(path, failure);
    if (failure) Fail(path, failure.message());
  }
}

// A folder in which someone else has put a file stays.
void FileChange::TakeBack() const {
  std::error_code ignored;
  for (const fs::path& path : std::views::reverse(made_)) fs::remove(path, ignored);
}

bool IsStandardOutput(const fs::path& path) {
  struct stat file{};
  struct stat output{};
  return stat(path.c_str(), &file) == 0 && fstat(STDOUT_FILENO, &output) == 0 &&
         file.st_dev == output.st_dev && file.st_ino == output.st_ino;
}

}  // namespace regraft
