// Imports a TFLite file, and compiles it.

#include "tests/fuzz/exercise.h"
#include "tests/fuzz/mutation.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  regraft::fuzz::ExerciseFile({data, data + size}, {"reference", "c", "cortex-m4", "cortex-m55",
                                                    "ethos-u55-128", "ethos-u65-512", "hls"});
  return 0;
}

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t capacity,
                                          unsigned seed) {
  return regraft::fuzz::MutateNumbers(data, size, capacity, seed);
}
