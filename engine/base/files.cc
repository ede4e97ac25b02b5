#include "engine/base/files.h"

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <fstream>

#include "absl/strings/str_cat.h"
#include "engine/base/error.h"
#include "engine/base/limits.h"
#include "engine/base/read_log.h"

namespace regraft {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void FailToWrite(const fs::path& path, const std::string& cause) {
  throw Error(absl::StrCat(path.string(), ": cannot write it: ", cause, "."));
}

// Every file is written in full before the first one takes its place.
void WriteThenRename(const fs::path& folder, const FileSet& files) {
  const TemporaryFolder staging(folder);
  for (const auto& [name, contents] : files) {
    if (fs::is_directory(folder / name)) FailToWrite(folder / name, "it is a folder");
    std::ofstream out(staging / name, std::ios::binary);
    out << contents;
    out.close();
    if (!out) FailToWrite(folder / name, std::strerror(errno));
  }
  for (const auto& [name, contents] : files) {
    std::error_code failure;
    fs::rename(staging / name, folder / name, failure);
    if (failure) FailToWrite(folder / name, failure.message());
  }
}

}  // namespace

std::string ReadFile(const std::string& path) {
  const auto fail = [&](const std::string& cause) {
    return Error(absl::StrCat(path, ": cannot read it: ", cause, "."));
  };
  std::error_code failure;
  const uintmax_t size = fs::file_size(path, failure);
  if (failure) throw fail(failure.message());
  if (size > limits::kFileBytes) throw fail("it is larger than the limit of 2 GiB");
  NoteRead(path);
  std::string contents(size, '\0');
  std::ifstream in(path, std::ios::binary);
  if (!in.read(contents.data(), static_cast<std::streamsize>(size))) {
    throw fail(std::strerror(errno));
  }
  return contents;
}

void WriteFiles(const std::string& folder, const FileSet& files) {
  std::error_code failure;
  const bool is_new = fs::create_directories(folder, failure);
  if (failure) FailToWrite(folder, failure.message());
  try {
    WriteThenRename(folder, files);
  } catch (const Error&) {
    if (is_new) fs::remove(folder, failure);
    throw;
  }
}

void WriteFile(const std::string& path, const std::string& contents) {
  const fs::path file = fs::absolute(path);
  WriteFiles(file.parent_path(), {{file.filename(), contents}});
}

std::string ResourcePath(const std::string& name) {
  const fs::path program_folder = fs::canonical("/proc/self/exe").parent_path();
  // The first is a build folder, the second an installation.
  for (const fs::path& prefix : {program_folder, program_folder.parent_path()}) {
    const fs::path path = prefix / "share/regraft" / name;
    if (fs::exists(path)) return fs::canonical(path);
  }
  throw Error(absl::StrCat("share/regraft/", name, " is not beside the program in ",
                           program_folder.string(), ". Build or install regraft again."));
}

TemporaryFolder::TemporaryFolder() : TemporaryFolder(fs::temp_directory_path()) {}

TemporaryFolder::TemporaryFolder(const std::string& parent)
    : path_(fs::absolute(parent) / ".regraft-XXXXXX") {
  if (mkdtemp(path_.data()) == nullptr) FailToWrite(parent, std::strerror(errno));
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

}  // namespace regraft
