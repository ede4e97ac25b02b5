#include "engine/formats/npz.h"

#include <minizip/unzip.h>
#include <minizip/zip.h>

#include <cstdio>
#include <cstdlib>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "engine/base/error.h"
#include "engine/base/limits.h"

namespace regraft::formats {
namespace {

// Has minizip use a stream that is open already, and close it.
zlib_filefunc64_def AccessTo(std::FILE* stream) {
  if (stream == nullptr) throw std::bad_alloc();
  zlib_filefunc64_def access;
  fill_fopen64_filefunc(&access);
  access.opaque = stream;
  access.zopen64_file = [](void* opaque, const void* /*path*/, int /*mode*/) { return opaque; };
  return access;
}

bool Store(zipFile archive, const std::string& name, const std::string& contents) {
  // The earliest date that an archive can have, so that the same arrays give the same bytes.
  const zip_fileinfo info = {.tmz_date = {.tm_mday = 1, .tm_year = 1980}};
  return zipOpenNewFileInZip(archive, name.c_str(), &info, nullptr, 0, nullptr, 0, nullptr,
                             /*method=*/0, /*level=*/0) == ZIP_OK &&
         zipWriteInFileInZip(archive, contents.data(), contents.size()) == ZIP_OK &&
         zipCloseFileInZip(archive) == ZIP_OK;
}

}  // namespace

std::string EncodeNpz(const std::map<std::string, std::string>& arrays) {
  char* bytes = nullptr;
  size_t size = 0;
  const absl::Cleanup release = [&] { std::free(bytes); };
  zlib_filefunc64_def access = AccessTo(open_memstream(&bytes, &size));
  zipFile archive = zipOpen2_64("", APPEND_STATUS_CREATE, nullptr, &access);
  bool is_whole = true;
  for (const auto& [name, array] : arrays) is_whole &= Store(archive, name + ".npy", array);
  if (zipClose(archive, nullptr) != ZIP_OK || !is_whole) throw std::bad_alloc();
  return {bytes, size};
}

std::optional<std::string> ArrayInNpz(const std::string& contents, const std::string& name) {
  if (!contents.starts_with("PK")) return std::nullopt;
  zlib_filefunc64_def access =
      AccessTo(fmemopen(const_cast<char*>(contents.data()), contents.size(), "r"));
  unzFile archive = unzOpen2_64("", &access);
  const absl::Cleanup close = [&] { unzClose(archive); };
  if (unzLocateFile(archive, (name + ".npy").c_str(), 0) != UNZ_OK) return std::nullopt;
  unz_file_info64 info;
  if (unzGetCurrentFileInfo64(archive, &info, nullptr, 0, nullptr, 0, nullptr, 0) == UNZ_OK &&
      info.uncompressed_size <= static_cast<uint64_t>(limits::kTensorBytes) &&
      unzOpenCurrentFile(archive) == UNZ_OK) {
    std::string array(info.uncompressed_size, '\0');
    const int count = unzReadCurrentFile(archive, array.data(), array.size());
    if (count == std::ssize(array) && unzCloseCurrentFile(archive) == UNZ_OK) return array;
  }
  throw Error(absl::StrCat("its array ", name, " is damaged."));
}

}  // namespace regraft::formats
