#include "backends/dataflow/compilation.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/str_cat.h"
#include "backends/dataflow/folding_file.h"
#include "backends/dataflow/report.h"
#include "backends/dataflow/resource_limits.h"
#include "engine/base/error.h"

namespace regraft::backends::dataflow {
namespace {

// Floats are in [-1, 1]. Wide integers are often indices, so they stay small.
ir::Tensor Sample(const ir::TensorType& type, std::mt19937& random) {
  const ir::DType dtype = type.dtype;
  std::string bytes(type.ByteCount(), '\0');
  for (int64_t k = 0; k < type.ElementCount(); ++k) {
    const auto draw = static_cast<int64_t>(random());
    ir::Scalar element{0};
    if (dtype.is_float()) {
      element.real = std::ldexp(static_cast<double>(draw), -31) - 1;
    } else if (dtype == ir::kBipolar) {
      element.integer = draw % 2 * 2 - 1;
    } else {
      element.integer =
          dtype.bits > 16 ? draw % 2 : dtype.Lowest() + draw % (int64_t{1} << dtype.bits);
    }
    ir::StoreElement(dtype, bytes.data(), k, element);
  }
  return {type, std::move(bytes)};
}

}  // namespace

std::vector<Option> OptionsWith(const std::vector<Option>& own) {
  std::vector<Option> options = {
      {"cycles-per-frame", "N", "Folds to at most this many cycles per frame"},
      {"frames-per-second", "RATE", "Folds to at least this rate, at the clock"},
      {"clock-mhz", "MHZ", "The clock of the design"},
      {"part", "NAME", "The FPGA, which the estimates must fit"},
      {"lut-limit", "N", "A limit on the estimated LUTs"},
      {"bram-limit", "N", "A limit on the estimated block RAMs"},
      {"dsp-limit", "N", "A limit on the estimated DSP slices"},
      {"folding", "FILE", "Keeps the choices in this file, as `compile` writes it"},
      {"test-frames", "N", "How many frames of data the test bench gets"},
  };
  options.insert(options.end(), own.begin(), own.end());
  return options;
}

void RequireNoDeadlock(const Plan& plan) {
  if (plan.timing.deadlock.empty()) return;
  throw Error(absl::StrCat("the design would deadlock. ", plan.timing.deadlock,
                           " Make it deeper in the folding file, or leave its depth out."));
}

void DescribePlan(const Job& job, const Plan& plan, Compilation& compilation) {
  AddReport(plan, job.settings.name, PartOf(job), compilation);
  if (const ResourceLimits limits(job, /*counts_part=*/true); !limits.Allow(plan.design)) {
    compilation.notes.push_back("The design keeps to the folding file, but may not fit: " +
                                limits.Excess(plan.design));
  }
  if (plan.migration_note) compilation.notes.push_back(*plan.migration_note);
  compilation.node_kernels = OtherKernels(plan.design, job.graph);
  compilation.memories = {MemoryMapOf(plan.design)};
  compilation.files[job.settings.name + "_folding.yaml"] = FoldingText(plan.design);
}

// The interpreter works out what they should give, so a large model gets frames only on request.
int64_t TestFrames(const Settings& settings, const Design& design) {
  constexpr double kMostOperations = 2e8;
  if (settings.Text("test-frames") == "0") return 0;
  double operations = 0;
  for (const Stage& stage : design.stages) {
    const Costs& costs = stage.choice().costs;
    operations +=
        static_cast<double>(costs.cycles) * static_cast<double>(std::max<int64_t>(costs.lanes, 1));
  }
  return settings.Count("test-frames")
      .value_or(std::min<int64_t>(static_cast<int64_t>(kMostOperations / operations), 2));
}

std::string NoDataNote(int64_t frames) {
  return frames == 0 ? "The test bench has no data. --test-frames N makes some."
                     : "The test bench has no data, since the model refuses random inputs.";
}

std::vector<ir::Tensor> SampleInputs(const ir::Graph& graph, std::mt19937& random) {
  std::vector<ir::Tensor> inputs;
  for (const ir::Port& input : graph.inputs()) inputs.push_back(Sample(input.value->type, random));
  return inputs;
}

}  // namespace regraft::backends::dataflow
