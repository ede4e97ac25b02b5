// Mutations that leave most of an input valid, so that it gets past the first checks. Those on
// bytes take libFuzzer's arguments, leave some of the turns to it, and return the new size.

#ifndef REGRAFT_TESTS_FUZZ_MUTATION_H_
#define REGRAFT_TESTS_FUZZ_MUTATION_H_

#include <cstddef>
#include <cstdint>
#include <random>
#include <string>

extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t capacity);

namespace regraft::fuzz {

using Random = std::minstd_rand;

// Near `old`, small, or at the edge of an integer type.
int64_t AwkwardInteger(int64_t old, Random& random);
double AwkwardFloat(Random& random);

// Puts `contents` in place of the input, if it fits.
size_t Replace(uint8_t* data, size_t size, size_t capacity, const std::string& contents);

// Changes one aligned number, and moves nothing.
size_t MutateNumbers(uint8_t* data, size_t size, size_t capacity, unsigned seed);

// Changes one word, number or line.
size_t MutateText(uint8_t* data, size_t size, size_t capacity, unsigned seed);

}  // namespace regraft::fuzz

#endif  // REGRAFT_TESTS_FUZZ_MUTATION_H_
