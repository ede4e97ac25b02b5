// Chooses the integers for a float graph, whatever file it came from.

#ifndef REGRAFT_TOOLS_QUANTIZE_CALIBRATION_H_
#define REGRAFT_TOOLS_QUANTIZE_CALIBRATION_H_

#include <optional>
#include <vector>

#include "tools/quantize/running/feed.h"
#include "tools/quantize/scheme/planning.h"

namespace regraft::quantize {

// What the outputs lose, as a Loss::ratio(), if only one part of the model is rounded.
struct Sensitivities {
  // These run parallel to the scheme's.
  std::vector<double> groups;
  std::vector<double> filters;
};

class Calibration {
 public:
  // Each tensor has its narrowest dtype at first, and all weights their widest. The graph and the
  // feed's machine must outlive this.
  Calibration(ir::Graph& graph, const RuleSet& rules, Feed feed);

  const Scheme& scheme() const { return scheme_; }

  // On at most so many samples.
  Sensitivities Measure(int64_t samples) const;

  // The signal-to-noise ratio of the whole model on these samples, if its rounding is simulated.
  double Simulated(const Feed& judge) const;
  // Widens the fewest tensors for which that is `aim`. Returns false if it is so already, or if no
  // more can be widened.
  bool Widen(double aim, const Feed& judge);
  // Narrows the least sensitive weights to save so many bytes. Returns false if no more can be.
  bool Narrow(int64_t bytes);
  // For nodes that the target refuses in their new widths. One with mixed widths gets the wider
  // throughout, and any other its first dtypes for good. Returns false if nothing changes.
  bool Mend(const std::vector<const ir::Node*>& nodes);

 private:
  void Fit();
  // The Loss::ratio() for each of these changes to the float model.
  std::vector<double> Simulate(const std::string& step, const std::vector<Changes>& models,
                               int64_t samples) const;
  // Clips the `range` of each of these groups for as long as that lessens its loss, unless the loss
  // is harmless beside the `aim`. Returns the losses, parallel to all the groups.
  std::vector<double> Tighten(std::vector<size_t> numbers, Range Group::* range, double aim);
  // Sets `group_losses_`.
  void Rank(double aim);

  Feed feed_;
  Scheme scheme_;
  // The float model after equalising.
  Changes floats_;
  // That which the scheme's integers stand for.
  Changes rounded_;
  // For each group at its narrowest, and each filter at its narrowest. Empty until needed.
  std::vector<double> group_losses_;
  std::vector<double> narrow_losses_;
};

}  // namespace regraft::quantize

#endif  // REGRAFT_TOOLS_QUANTIZE_CALIBRATION_H_
