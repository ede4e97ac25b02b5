// NumPy's .npz files, which are ZIP archives of .npy files.

#ifndef REGRAFT_ENGINE_FORMATS_NPZ_H_
#define REGRAFT_ENGINE_FORMATS_NPZ_H_

#include <map>
#include <optional>
#include <string>

namespace regraft::formats {

// Takes each array's .npy file, by the array's name.
std::string EncodeNpz(const std::map<std::string, std::string>& arrays);

// The .npy file of that array. Nothing if the contents lack it, or are no archive.
std::optional<std::string> ArrayInNpz(const std::string& contents, const std::string& name);

}  // namespace regraft::formats

#endif  // REGRAFT_ENGINE_FORMATS_NPZ_H_
