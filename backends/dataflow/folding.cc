#include "backends/dataflow/folding.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>
#include <tuple>

#include "absl/strings/str_cat.h"
#include "backends/dataflow/fifo_sizing.h"
#include "backends/dataflow/folding_file.h"
#include "backends/dataflow/network.h"
#include "backends/dataflow/resource_limits.h"
#include "backends/dataflow/wires.h"
#include "engine/base/error.h"
#include "engine/base/limits.h"
#include "engine/base/text.h"
#include "engine/base/usage_error.h"

namespace regraft::backends::dataflow {
namespace {

// Sizing the FIFOs follows every word.
void CheckWords(const Design& design) {
  int64_t words = 0;
  for (const Stream& stream : design.streams) words += design.Words(stream);
  if (words <= limits::kStreamWords) return;
  throw Error(absl::StrCat(
      "its streams carry ", words, " words in a frame, which is more than the limit of ",
      limits::kStreamWords, ". Use smaller shapes, or fewer --cycles-per-frame."));
}

class Folder {
 public:
  Folder(const Job& job, const Commission& commission, bool counts_part)
      : job_(job),
        commission_(commission),
        clock_mhz_(job.settings.Number("clock-mhz")
                       .value_or(static_cast<double>(job.target.NumberSetting("clock_mhz")))),
        file_(FoldingFile::Of(job.settings)),
        // Whoever has fixed the stages may have synthesised them, and know better than an estimate.
        limits_(job, counts_part && !file_.lists_stages()),
        network_(BuildNetwork(job, commission)) {
    file_.Migrate(job, network_);
    for (std::optional<std::vector<size_t>>& listed : file_.Choices(network_)) {
      is_listed_.push_back(listed.has_value());
      if (!listed) {
        listed.emplace(network_.stages[open_.size()].hardware->choices().size());
        std::iota(listed->begin(), listed->end(), 0);
      }
      open_.push_back(std::move(*listed));
    }
  }

  Plan Run() const {
    size_t slowest = 0;
    for (size_t k = 0; k < open_.size(); ++k)
      slowest = FewestCycles(k) > FewestCycles(slowest) ? k : slowest;
    const int64_t best = FewestCycles(slowest);
    const std::optional<int64_t> aim = Aim();
    if (aim && *aim < best) {
      const Stage& stage = network_.stages[slowest];
      throw Error(absl::StrCat(
          "it cannot reach ",
          *aim == 0 ? "that rate at this --clock-mhz, less than a cycle" : Counted(*aim, "cycle"),
          " per frame. The best possible is ", best, ", which the stage ", Quoted(stage.name), " (",
          stage.description, ") needs",
          is_listed_[slowest] ? " with the settings in the folding file." : "."));
    }
    if (!aim && limits_.has_options()) return FastestWithinLimits(best);
    const bool lists_any = file_.lists_stages();
    const int64_t usual =
        lists_any ? best : std::max(best, job_.target.NumberSetting("cycles_per_frame"));
    const int64_t cycles = aim.value_or(usual);
    Plan plan = Attempt(cycles);
    if (limits_.Allow(plan.design)) return plan;
    Plan slower = FastestWithinLimits(cycles);
    if (!aim && !lists_any) return slower;
    throw Error(absl::StrCat("at ", Counted(cycles, "cycle"), " per frame ",
                             limits_.Excess(plan.design), " The best that fits is ",
                             slower.timing.cycles_per_frame, " cycles per frame.",
                             limits_.WayOut(plan.design)));
  }

 private:
  std::optional<int64_t> Aim() const {
    const std::optional<int64_t> cycles = job_.settings.Count("cycles-per-frame");
    const std::optional<double> rate = job_.settings.Number("frames-per-second");
    if (cycles && rate)
      throw UsageError("give --cycles-per-frame or --frames-per-second, not both.");
    if (!rate) return cycles;
    return static_cast<int64_t>(std::min(std::floor(clock_mhz_ * 1e6 / *rate), 1e18));
  }

  const Choice& ChoiceOf(size_t stage, size_t k) const {
    return network_.stages[stage].hardware->choices()[k];
  }

  int64_t FewestCycles(size_t stage) const {
    int64_t fewest = ChoiceOf(stage, open_[stage][0]).costs.cycles;
    for (const size_t k : open_[stage]) fewest = std::min(fewest, ChoiceOf(stage, k).costs.cycles);
    return fewest;
  }

  // One number for all resources, in LUTs. A DSP slice is of no other use, so it counts for little.
  static int64_t Area(const Costs& costs) {
    return costs.luts + costs.ram_luts + costs.flip_flops / 4 + 100 * costs.brams + 40 * costs.dsps;
  }

  // With the converters that the choice would need.
  static int64_t Area(const Design& design, size_t stage, const Choice& choice,
                      bool sees_neighbours) {
    constexpr int64_t kLutsForAConverter = 100;
    int64_t area = Area(choice.costs);
    for (size_t k = 0; k < choice.widths.size() && sees_neighbours; ++k) {
      const Port& port = design.stages[stage].ports[k];
      const Stream& stream = design.streams[port.stream];
      const int64_t own = choice.widths[k];
      const int64_t other = design.WidthAt(port.is_output ? stream.reader : stream.writer);
      const int64_t offsets = std::min(own, other) / std::gcd(own, other);
      if (own != other) area += kLutsForAConverter + (own + other) * port.dtype.bits * offsets;
    }
    return area;
  }

  // A generated stage has no multipliers to count, so it must be preferred to, or smaller than, the
  // best of the others. It does not unfold a layer far beyond the aim, where the ports would grow
  // for little gain. One with no lanes waits until it can count its converters.
  size_t Choose(const Design& design, size_t stage, int64_t aim, bool sees_neighbours) const {
    constexpr int64_t kMostSpareSpeed = 16;
    const auto area = [&](size_t k) {
      return Area(design, stage, ChoiceOf(stage, k), sees_neighbours);
    };
    size_t best = std::ranges::min(open_[stage], {}, [&](size_t k) {
      const Choice& choice = ChoiceOf(stage, k);
      return std::tuple(choice.costs.cycles > aim, choice.is_generated, choice.costs.lanes,
                        choice.preference, area(k));
    });
    for (const size_t k : open_[stage]) {
      const Choice& choice = ChoiceOf(stage, k);
      if (choice.is_generated && choice.costs.cycles <= aim &&
          (choice.costs.lanes == 0 ? sees_neighbours
                                   : aim < kMostSpareSpeed * choice.costs.cycles) &&
          std::pair(choice.preference, area(k)) <
              std::pair(ChoiceOf(stage, best).preference, area(best)))
        best = k;
    }
    return best;
  }

  // A converter is never slower than the stages beside it, so each stage can take its fewest lanes
  // on its own. Among equals, a few rounds let neighbours agree on widths.
  Design Fold(int64_t aim) const {
    constexpr int kRounds = 4;
    Design design = network_;
    for (int round = 0; round < kRounds; ++round) {
      for (size_t stage = 0; stage < open_.size(); ++stage)
        design.stages[stage].chosen = Choose(design, stage, aim, round > 0);
    }
    return design;
  }

  // Gives one stage a choice of the same speed and widths that takes less of a resource, at the
  // least cost for each unit that is lacking. `total` follows. Returns whether there was one.
  bool Save(int64_t Costs::* resource, Design& design, Costs& total) const {
    std::optional<std::tuple<double, size_t, size_t>> best;
    const int64_t lack = limits_.Lack(resource, total);
    const auto total_with = [&](size_t stage, size_t k) {
      Costs changed = design.stages[stage].choice().costs.Times(-1);
      changed.Add(ChoiceOf(stage, k).costs.Times(1));
      changed.Add(total);
      return changed;
    };
    for (size_t stage = 0; stage < open_.size(); ++stage) {
      const Choice& now = design.stages[stage].choice();
      for (const size_t k : open_[stage]) {
        const Choice& other = ChoiceOf(stage, k);
        const int64_t saved = now.costs.*resource - other.costs.*resource;
        if (saved <= 0 || other.widths != now.widths || other.costs.cycles != now.costs.cycles)
          continue;
        const auto runs_out = [&](int64_t Costs::* scarce) {
          return other.costs.*scarce > now.costs.*scarce &&
                 limits_.Lack(scarce, total_with(stage, k)) > 0;
        };
        if (runs_out(&Costs::dsps) || runs_out(&Costs::brams)) continue;
        const auto cost = static_cast<double>(Area(other.costs) - Area(now.costs));
        const std::tuple offer(cost / static_cast<double>(std::min(saved, lack)), stage, k);
        best = std::min(best.value_or(offer), offer);
      }
    }
    if (!best) return false;
    const auto [rate, stage, k] = *best;
    total = total_with(stage, k);
    design.stages[stage].chosen = k;
    return true;
  }

  // Trades what the limits lack for what they have to spare, if the whole design takes `total`.
  // Returns whether it changed anything.
  bool Trade(Design& design, Costs total) const {
    bool has_changed = false;
    for (int64_t Costs::* resource : {&Costs::dsps, &Costs::brams, &Costs::luts}) {
      while (limits_.Lack(resource, total) > 0 && Save(resource, design, total)) has_changed = true;
    }
    return has_changed;
  }

  Plan Finish(Design design) const {
    CheckWords(design);
    for (Stage& stage : design.stages) stage.pipeline_depth = commission_.depth_of(stage);
    LayWires(design);
    // A depth in the file puts a FIFO back.
    file_.SetDepths(design);
    commission_.generate(design, clock_mhz_);
    Design joined = WithoutWires(design);
    Simulator simulator(joined);
    SizeFifos(joined, simulator);
    CopyDepths(joined, design);
    file_.SetDepths(design);
    CopyDepths(design, joined);
    Timing timing = Predict(simulator);
    std::optional<std::string> note = file_.MigrationNote(design);
    return {std::move(design), std::move(timing), clock_mhz_, std::move(note)};
  }

  // Deeper FIFOs only add to the estimates, so a design that is too large already is left
  // unfinished.
  Plan Attempt(int64_t aim) const {
    constexpr int kMostTrades = 3;
    const auto complete = [&](Design design) {
      InsertConverters(job_, design);
      return MayFit(design) ? Finish(std::move(design)) : Plan{std::move(design)};
    };
    Design folded = Fold(aim);
    Plan first = complete(folded);
    Costs total = first.design.TotalCosts();
    for (int k = 0; k < kMostTrades && Trade(folded, total); ++k) {
      Plan plan = complete(folded);
      if (limits_.Allow(plan.design)) return plan;
      total = plan.design.TotalCosts();
    }
    return first;
  }

  // A generated stage can turn out much smaller than its rule's guess.
  bool MayFit(Design design) const {
    for (Stage& stage : design.stages) {
      if (!stage.choice().is_generated) continue;
      stage.generated =
          std::make_shared<const Generated>(Generated{{.luts = stage.choice().costs.luts / 2}});
    }
    return limits_.Allow(design);
  }

  // Bisects the aims from `least` up at which some stage can be folded further.
  Plan FastestWithinLimits(int64_t least) const {
    std::set<int64_t> distinct = {least};
    for (size_t stage = 0; stage < open_.size(); ++stage) {
      for (const size_t k : open_[stage])
        distinct.insert(std::max(least, ChoiceOf(stage, k).costs.cycles));
    }
    const std::vector<int64_t> aims(distinct.begin(), distinct.end());
    std::optional<Plan> best;
    std::string excess;
    for (size_t low = 0, high = aims.size(); low < high;) {
      // Unfolded in full, a design can be smaller than it is when folded a little.
      const size_t middle = low == 0 ? 0 : (low + high) / 2;
      Plan plan = Attempt(aims[middle]);
      if (limits_.Allow(plan.design)) {
        best = std::move(plan);
        high = middle;
      } else {
        excess = limits_.Excess(plan.design) + limits_.WayOut(plan.design);
        low = middle + 1;
      }
    }
    if (!best)
      throw Error(absl::StrCat(
          "even for its slowest folding ",
          file_.lists_stages() ? "that keeps the folding file's settings, " : "", excess));
    return std::move(*best);
  }

  const Job& job_;
  const Commission& commission_;
  double clock_mhz_;
  FoldingFile file_;
  ResourceLimits limits_;
  Design network_;
  // For each stage: the choices that it may take, and whether the folding file has it.
  std::vector<std::vector<size_t>> open_;
  std::vector<bool> is_listed_;
};

}  // namespace

Plan MakePlan(const Job& job, const Commission& commission) {
  return Folder(job, commission, /*counts_part=*/true).Run();
}

Plan MakePlanToSimulate(const Job& job, const Commission& commission) {
  try {
    return MakePlan(job, commission);
  } catch (const Error&) {
    // Any other cause comes up again.
    return Folder(job, commission, /*counts_part=*/false).Run();
  }
}

}  // namespace regraft::backends::dataflow
