// A .npy file that is read must be written, and read again, as the same tensor.

#include <cstdlib>

#include "engine/formats/npy.h"
#include "tests/fuzz/exercise.h"
#include "tests/fuzz/mutation.h"

namespace regraft::fuzz {
namespace {

void ReadAndWrite(const std::string& contents) {
  const ir::Tensor tensor = formats::ParseNpy(contents);
  const ir::Tensor again = formats::ParseNpy(formats::EncodeNpy(tensor));
  if (again.ToString() != tensor.ToString() || again.bytes() != tensor.bytes()) std::abort();
}

}  // namespace
}  // namespace regraft::fuzz

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  regraft::fuzz::Attempt([&] { regraft::fuzz::ReadAndWrite({data, data + size}); });
  return 0;
}

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t capacity,
                                          unsigned seed) {
  return regraft::fuzz::MutateText(data, size, capacity, seed);
}
