#include "engine/base/files.h"

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <fstream>

#include "absl/strings/str_cat.h"
#include "engine/base/error.h"
#include "engine/base/file_change.h"
#include "engine/base/interrupts.h"
#include "engine/base/limits.h"
#include "engine/base/read_log.h"

namespace regraft {
namespace {

namespace fs = std::filesystem;

std::string SystemTemporaryFolder() {
  const char* given = std::getenv("TMPDIR");
  return given == nullptr || *given == '\0' ? "/tmp" : given;
}

// During an interrupt, another thread may still add a file.
void RemoveFolder(const std::string& path) {
  constexpr int kTries = 100;
  std::error_code failure;
  for (int k = 0; k < kTries && (k == 0 || failure); ++k) fs::remove_all(path, failure);
}

}  // namespace

std::string ReadFile(const std::string& path) {
  const auto fail = [&](const std::string& cause) {
    return Error(absl::StrCat(path, ": cannot read it: ", cause, "."));
  };
  std::error_code failure;
  if (fs::is_other(path, failure)) throw fail("it is a device or a pipe. Copy it into a file");
  const uintmax_t size = fs::file_size(path, failure);
  if (failure) throw fail(failure.message());
  if (size > limits::kFileBytes) throw fail("it is larger than the limit of 2 GiB for a file");
  NoteRead(path);
  std::ifstream in(path, std::ios::binary);
  if (!in) throw fail(std::strerror(errno));
  std::string contents(size, '\0');
  if (!in.read(contents.data(), static_cast<std::streamsize>(size))) {
    throw fail(in.eof() ? "it is shorter than its stated size" : std::strerror(errno));
  }
  return contents;
}

void WriteFiles(const std::string& folder, const FileSet& files) {
  FileChange change;
  change.MakeFolder(folder);
  for (const auto& [name, contents] : files) change.Write(fs::path(folder) / name, contents);
  change.Commit();
}

void WriteFile(const std::string& path, const std::string& contents) {
  FileChange change;
  change.Write(path, contents);
  change.Commit();
}

TemporaryFolder::TemporaryFolder() try : TemporaryFolder(SystemTemporaryFolder()) {
} catch (const Error& error) {
  throw Error({}, "", error.what(), "Set TMPDIR to a folder for temporary files.");
}

TemporaryFolder::TemporaryFolder(const std::string& parent)
    : path_(fs::absolute(parent) / ".regraft-XXXXXX") {
  const Uninterrupted uninterrupted;
  if (mkdtemp(path_.data()) == nullptr) {
    throw Error(absl::StrCat(parent, ": cannot write in it: ", std::strerror(errno), "."));
  }
  uninterrupted.OnInterrupt(this, [this] { RemoveFolder(path_); });
}

TemporaryFolder::~TemporaryFolder() {
  const Uninterrupted uninterrupted;
  RemoveFolder(path_);
  uninterrupted.Forget(this);
}

}  // namespace regraft
