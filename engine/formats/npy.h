// NumPy's .npy files.

#ifndef REGRAFT_ENGINE_FORMATS_NPY_H_
#define REGRAFT_ENGINE_FORMATS_NPY_H_

#include <string>

#include "engine/ir/tensor.h"

namespace regraft::formats {

// Takes either byte order, and C or Fortran order.
ir::Tensor ParseNpy(const std::string& contents);
ir::Tensor ReadNpy(const std::string& path);

std::string EncodeNpy(const ir::Tensor& tensor);

}  // namespace regraft::formats

#endif  // REGRAFT_ENGINE_FORMATS_NPY_H_
