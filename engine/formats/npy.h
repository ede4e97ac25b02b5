// NumPy's .npy files.

#ifndef REGRAFT_ENGINE_FORMATS_NPY_H_
#define REGRAFT_ENGINE_FORMATS_NPY_H_

#include <string>
#include <vector>

#include "engine/ir/tensor.h"

namespace regraft::formats {

struct NpyHeader {
  ir::DType dtype;
  std::vector<int64_t> shape;
  bool is_big_endian = false;
  bool has_fortran_order = false;
  // Where the elements start.
  int64_t offset = 0;
};

// Takes either byte order, and C or Fortran order.
ir::Tensor ParseNpy(const std::string& contents);
ir::Tensor ReadNpy(const std::string& path);

// A file that is read part by part, and so may be of any size. It is open only during a call.
class NpyFile {
 public:
  explicit NpyFile(std::string path);

  const std::string& path() const { return path_; }
  ir::DType dtype() const { return header_.dtype; }
  const std::vector<int64_t>& shape() const { return header_.shape; }

  // So many entries along the first axis, from `first` on.
  ir::Tensor Rows(int64_t first, int64_t count) const;

 private:
  std::string path_;
  NpyHeader header_;
};

std::string EncodeNpy(const ir::Tensor& tensor);

// What comes before the elements of an array of any type, which `descr` gives as in "<i8".
std::string EncodeNpyHeader(const std::string& descr, const std::vector<int64_t>& shape);
// All that comes after that.
std::string NpyData(const std::string& contents);

}  // namespace regraft::formats

#endif  // REGRAFT_ENGINE_FORMATS_NPY_H_
