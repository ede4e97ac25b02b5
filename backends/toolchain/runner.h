// Builds generated C with the harness in harness/, and runs it on the host or under an emulator.

#ifndef REGRAFT_BACKENDS_TOOLCHAIN_RUNNER_H_
#define REGRAFT_BACKENDS_TOOLCHAIN_RUNNER_H_

#include "backends/backend.h"

namespace regraft::backends::toolchain {

// The name that the harness knows the model by.
inline constexpr const char* kHarnessModelName = "net";

// With this among a job's options, which only `regraft test` gives, kernels are called as
// backends/c/nodes/fenced_call.h says, and the program is built with the target's sanitizers.
inline constexpr const char* kFenceOption = "fence";
inline bool IsFenced(const Job& job) { return job.settings.options.contains(kFenceOption); }

std::vector<Outcome> BuildAndRun(const Job& job, FileSet sources, const Steps& steps);

// The function that a model calls where one interval of a profile ends and the next begins.
inline constexpr const char* kProfileMark = "profile_mark";
// The intervals are numbered from 1. Before a mark, a model may set this variable to the number of
// the next one, which otherwise is one more.
inline constexpr const char* kProfileNext = "profile_next";
// The figure that says how often an interval was passed.
inline constexpr const char* kProfilePasses = "passes";

// What each interval of such a model took in all. The first starts with the run.
std::map<size_t, Figures> MeasureIntervals(const Job& job, FileSet sources,
                                           const std::vector<ir::Tensor>& inputs);

}  // namespace regraft::backends::toolchain

#endif  // REGRAFT_BACKENDS_TOOLCHAIN_RUNNER_H_
