// What the fuzzers do with an input once it is read.

#ifndef REGRAFT_TESTS_FUZZ_EXERCISE_H_
#define REGRAFT_TESTS_FUZZ_EXERCISE_H_

#include <functional>
#include <string>
#include <vector>

#include "backends/backend.h"
#include "engine/formats/model.h"

namespace regraft::fuzz {

// An Error is a right answer to any input. Every other exception ends the fuzzer.
// With REGRAFT_FUZZ_ERRORS set, it prints them, which shows how far an input gets.
void Attempt(const std::function<void()>& action);

// Loaded once.
const rules::Library& BuiltInRules();

// Lowers the model and compiles it, or for the reference target interprets it.
void Exercise(formats::Model model, const rules::Library& library, const rules::Target& target);

// The same for a model file. Its size chooses the target, which so outlasts most mutations.
void ExerciseFile(const std::string& contents, const std::vector<std::string>& targets);

}  // namespace regraft::fuzz

#endif  // REGRAFT_TESTS_FUZZ_EXERCISE_H_
