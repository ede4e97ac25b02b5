#include "tools/quantize/quantizer.h"

#include <algorithm>
#include <filesystem>
#include <future>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "engine/base/text.h"
#include "engine/loops/budget.h"
#include "tools/quantize/float_model.h"

namespace regraft::quantize {
namespace {

// Below this, classifiers get more than a tenth of their answers wrong.
constexpr double kRuined = 10;
constexpr int64_t kFewSamples = 20;

// Every eighth sample is kept from calibration, to judge the result. They are spread over the data,
// which may be sorted by class.
class Split {
 public:
  explicit Split(const Samples& samples)
      : samples_(samples), held_out_(std::clamp<int64_t>(samples.size() / 8, 2, 256)) {}

  Feed HeldOut(const Machine& machine) const {
    return {machine, held_out_, [this](int64_t k) { return samples_.At(k * spacing()); }};
  }

  Feed Rest(const Machine& machine, const Progress& progress) const {
    const auto sample = [this](int64_t k) {
      return samples_.At(k + std::min(k / (spacing() - 1) + 1, held_out_));
    };
    return {machine, samples_.size() - held_out_, sample, progress};
  }

 private:
  int64_t spacing() const { return samples_.size() / held_out_; }

  const Samples& samples_;
  int64_t held_out_;
};

class Quantizer {
 public:
  Quantizer(const compiler::Request& request, const Options& options, FloatModel& model)
      : options_(options),
        model_(model),
        request_(RequestFor(folder_ / "model", request)),
        split_(model.samples()),
        machine_(model.graph(), model.rules().library, model.rules().target,
                 kRunsOfASample * model.samples().size()),
        held_out_(split_.HeldOut(machine_)),
        calibration_(model.graph(), model.rules(), split_.Rest(machine_, options.progress)) {
    if (calibration_.scheme().groups.empty()) {
      throw Error("no quantize rule takes any of its nodes. It needs layers that compute float32.");
    }
  }

  Result Run() && {
    Fit fit = Write();
    const Fit first = fit;
    std::optional<double> aim = options_.aim;
    for (;; fit = Write()) {
      if (KeepOnTarget(first, fit) || Shrink(fit)) continue;
      if (aim && calibration_.Widen(*aim, held_out_)) continue;
      Report report = Assess(fit);
      if (aim && report.snr < options_.aim) {
        // The integers are a little worse than their simulation.
        aim = calibration_.Simulated(held_out_) + *options_.aim - report.snr;
        if (calibration_.Widen(*aim, held_out_)) continue;
      }
      RequireAccurate(report);
      return {std::move(contents_), model_.format().Extension(), std::move(report)};
    }
  }

 private:
  // One pass alone, two side by side, and the trials of single layers.
  static constexpr int64_t kRunsOfASample = 4;

  void Say(const std::string& step) const {
    if (options_.progress) options_.progress(step, 0, 0);
  }

  Fit Write() {
    Say("Compiling for " + request_.target);
    contents_ = model_.format().Write(model_.graph(), calibration_.scheme());
    WriteFile(request_.model_file, contents_);
    Fit fit = FitOnTarget(request_);
    for (const auto& [name, reason] : std::exchange(fit.strays, {}))
      fit.strays.try_emplace(model_.format().NameInGraph(name), reason);
    return fit;
  }

  // The target's constraints may refuse a layer in another width that they took at first.
  bool KeepOnTarget(const Fit& first, const Fit& fit) {
    std::vector<const ir::Node*> lost;
    for (const ir::Node* node : model_.graph().Nodes()) {
      if (fit.strays.contains(node->name) && !first.strays.contains(node->name))
        lost.push_back(node);
    }
    return !lost.empty() && calibration_.Mend(lost);
  }

  bool Shrink(const Fit& fit) {
    const std::optional<int64_t> limit = request_.settings.flash_limit;
    if (fit.flash_bytes <= limit) return false;
    if (calibration_.Narrow(fit.flash_bytes.value() - limit.value())) return true;
    throw Error(absl::StrCat("it needs ", *fit.flash_bytes, " bytes of flash on ", request_.target,
                             " with the narrowest weights that the target takes, which is more ",
                             "than --flash-limit ", *limit, ". It needs more flash",
                             options_.aim ? ", a lower --snr-aim" : "", " or fewer weights."));
  }

  Report Assess(const Fit& fit) {
    const Scheme& scheme = calibration_.scheme();
    const int64_t samples = model_.samples().size() - held_out_.size;
    // The trials of single parts take about half as long as a pass over the samples.
    const int64_t parts = std::ssize(scheme.groups) + std::ssize(scheme.filters);
    auto sensitivities = std::async(std::launch::async, [&] {
      return calibration_.Measure(std::clamp<int64_t>(samples / parts, 2, 16));
    });
    const Loss loss = MeasureLoss(request_, model_.rules().library, held_out_);
    Report report = MakeReport(model_.graph(), scheme, sensitivities.get(), loss, fit);
    report.calibration_samples = samples;
    report.held_out_samples = held_out_.size;
    if (samples < kFewSamples)
      report.notes.emplace_back("With so few samples, ranges may be too narrow. Give 100 or more.");
    return report;
  }

  void RequireAccurate(const Report& report) const {
    const double least = options_.accepted.value_or(options_.aim.value_or(kRuined));
    if (report.snr >= least) return;
    const std::string way_out =
        options_.aim ? "No more tensors can have 16 bits. Give a lower --snr-aim"
                     : "Check that the samples are prepared as the model's training did. Give "
                       "--snr-aim 20, so that the worst tensors get 16 bits";
    throw Error(absl::StrFormat(
        "quantising it leaves a signal-to-noise ratio of %.1f dB, which is less than %g.\n%s%s%s, "
        "or --accept-snr %g to take it as it is.",
        report.snr, least, WorstLayersText(report), way_out,
        request_.settings.flash_limit ? ", a higher --flash-limit" : "",
        std::floor(report.snr) + 0.0));
  }

  const Options& options_;
  FloatModel& model_;
  TemporaryFolder folder_;
  compiler::Request request_;
  Split split_;
  Machine machine_;
  Feed held_out_;
  Calibration calibration_;
  std::string contents_;
};

}  // namespace

compiler::Request RequestFor(const std::string& path, compiler::Request request) {
  request.model_file = path;
  request.constants.clear();
  request.import.shapes.clear();
  return request;
}

Result Quantize(const compiler::Request& request, const Options& options) {
  FloatModel model(request, options.data);
  const loops::Budget budget(model.bytes());
  if (options.progress) options.progress("Preparing to run the model", 0, 0);
  try {
    return Quantizer(request, options, model).Run();
  } catch (Error& error) {
    // The compiler has named it already.
    if (!error.diagnostic().message.starts_with(request.model)) error.AddContext(request.model);
    throw;
  }
}

}  // namespace regraft::quantize
