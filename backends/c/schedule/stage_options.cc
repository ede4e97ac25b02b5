#include "backends/c/schedule/stage_options.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <set>

#include "engine/ir/control_flow.h"
#include "engine/rules/operator.h"
#include "engine/rules/setting_value.h"

namespace regraft::backends::c {
namespace {

// These bound the search, and the table of turns that a chain has in flash.
constexpr size_t kLongestChain = 24;
constexpr std::array<int64_t, 10> kStrips = {2, 3, 4, 5, 8, 12, 16, 32, 64, 128};

// A rough model of time, which only has to rank plans.
constexpr double kLeanSlowdown = 0.2;

double CostOf(const rules::SettingValue& cost) { return cost.is_given() ? cost.Number(0, 1e6) : 0; }

double BytesOf(const std::vector<ir::Value*>& values, bool are_constant) {
  int64_t bytes = 0;
  for (const ir::Value* value : values) {
    if (value != nullptr && value->constant.has_value() == are_constant)
      bytes += value->type.ByteCount();
  }
  return static_cast<double>(bytes);
}

// A layer goes through its weights once for each pixel.
double TimePerPixel(const ir::Node& node) { return BytesOf(node.inputs, true); }

double TimeOf(const ir::Node& node) {
  if (node.outputs.empty() || ViewedBy(node) != nullptr) return 0;
  const ir::TensorType& type = node.outputs[0]->type;
  const int64_t channels = type.shape.empty() ? 1 : std::max<int64_t>(type.shape.back().size, 1);
  const int64_t pixels = type.ElementCount() / channels;
  return TimePerPixel(node) * static_cast<double>(pixels) + BytesOf(node.inputs, false) +
         BytesOf(node.outputs, false);
}

// In strips or in less memory, a product may have smaller tiles, or not reach its micro-kernel.
double TimeLostByProducts(const NodeFunction& function, bool is_lean, const RowForm* form) {
  return std::max(0.0, function.tiled().SavedInstructions() -
                           function.tiled(is_lean, form).SavedInstructions());
}

bool HasLeanForm(const NodeFunction& function) {
  return function.scratch_bytes(true) < function.scratch_bytes(false);
}

bool WritesOverInput(const NodeFunction& function) {
  const ir::Node& node = function.node();
  if (node.op == nullptr) return false;
  const rules::Operator& op = rules::OperatorOf(node);
  return op.view || !(node.kernel ? node.kernel->in_place : op.in_place).empty() ||
         !function.copies().empty();
}

}  // namespace

StageOptions::StageOptions(const std::vector<NodeFunction>& functions, const Lifetimes& lifetimes,
                           RowForms& forms, const std::vector<int64_t>& whole_bytes,
                           const rules::Target& target)
    : functions_(functions),
      lifetimes_(lifetimes),
      forms_(forms),
      time_per_call_(CostOf(rules::SettingOf(target, "call_cost"))),
      time_per_moved_byte_(CostOf(rules::SettingOf(target, "moved_byte_cost"))),
      options_(functions.size()) {
  for (size_t k = 0; k < functions.size(); ++k) options_[k].push_back({{k, k, whole_bytes[k]}});
}

void StageOptions::AddOverlaps(double most_time) {
  std::vector<size_t> positions(options_.size());
  std::iota(positions.begin(), positions.end(), 0);
  std::ranges::stable_sort(positions, {}, [&](size_t k) { return -options_[k][0].peak_bytes; });
  int64_t floor = 0;
  for (const size_t k : positions) {
    if (options_[k][0].peak_bytes <= floor || most_time < time_per_call_) break;
    AddChainsOf(k, k + 1);
    std::erase_if(options_[k], [&](const StageOption& o) { return o.extra_time > most_time; });
    floor = std::max(floor, std::ranges::min(options_[k], {}, &StageOption::peak_bytes).peak_bytes);
  }
}

void StageOptions::AddChains(int64_t enough) {
  for (size_t first = 0; first < options_.size(); ++first) {
    options_[first].resize(1);
    AddLean(first);
    int64_t most = 0;
    for (size_t end = first + 1; end <= std::min(first + kLongestChain, options_.size()); ++end) {
      most = std::max(most, options_[end - 1][0].peak_bytes);
      if (most > enough && !AddChainsOf(first, end)) break;
    }
  }
}

void StageOptions::AddLean(size_t position) {
  const NodeFunction& function = functions_[position];
  if (!HasLeanForm(function)) return;
  StageOption option = options_[position][0];
  option.is_lean = true;
  option.peak_bytes -= function.scratch_bytes(false) - function.scratch_bytes(true);
  option.extra_time =
      kLeanSlowdown * TimeOf(function.node()) + TimeLostByProducts(function, true, nullptr);
  options_[position].push_back(option);
}

bool StageOptions::AddChainsOf(size_t first, size_t end) {
  int64_t most_rows = 0;
  int64_t whole_peak = 0;
  bool has_lean_form = false;
  for (size_t k = first; k < end; ++k) {
    const ir::Node& node = functions_[k].node();
    if (node.region != functions_[first].node().region || ir::BoundsLoop(node)) return false;
    const RowForm* form = forms_.Of(node);
    const bool is_inner_view =
        k > first && ViewedBy(node) != nullptr && node.outputs[0]->type.is_fixed();
    if (form == nullptr && !is_inner_view) return false;
    if (form == nullptr && k + 1 == end) return true;
    most_rows = std::max(most_rows, form == nullptr ? 0 : form->rows);
    whole_peak = std::max(whole_peak, options_[k][0].peak_bytes);
    has_lean_form = has_lean_form || HasLeanForm(functions_[k]);
  }
  for (const bool is_lean : {false, true}) {
    if (is_lean && !has_lean_form) break;
    for (const int64_t strips : kStrips) {
      if (strips >= 2 * most_rows) break;
      StageOption option{{first, end - 1}, strips, is_lean};
      const std::optional<Chain> chain = ChainOf(option, false);
      if (!chain) return false;
      option.peak_bytes = chain->peak_bytes;
      option.extra_time = ExtraTime(*chain, option);
      if (option.peak_bytes < whole_peak) options_[first].push_back(option);
    }
  }
  return true;
}

std::optional<Chain> StageOptions::ChainOf(const StageOption& option, bool is_upward) const {
  std::vector<Chain::Member> members;
  for (size_t k = option.first; k <= option.last; ++k) {
    const ir::Node& node = functions_[k].node();
    const RowForm* form = forms_.Of(node);
    members.push_back({&node, form, functions_[k].scratch_bytes(option.is_lean, form)});
  }
  return MakeChain(std::move(members), option.first, lifetimes_, option.strip_count, is_upward);
}

double StageOptions::ExtraTime(const Chain& chain, const StageOption& option) const {
  double time = time_per_moved_byte_ * static_cast<double>(chain.moved_bytes);
  for (size_t k = 0; k < chain.members.size(); ++k) {
    const Chain::Member& member = chain.members[k];
    if (member.form == nullptr) continue;
    const NodeFunction& function = functions_[option.first + k];
    // A kernel that states no tile may still have one, and is taken to waste a pixel.
    const int64_t wasted =
        member.form->tile_pixels == 1 ? 1 : member.form->WastedPixels(member.strip_rows);
    const int64_t more_calls = (member.form->rows - 1) / member.strip_rows;
    time += static_cast<double>(more_calls) *
            (time_per_call_ + static_cast<double>(wasted) * TimePerPixel(*member.node));
    if (option.is_lean && HasLeanForm(function)) time += kLeanSlowdown * TimeOf(*member.node);
    time += TimeLostByProducts(function, option.is_lean, member.form);
    // Run whole, it would have moved nothing.
    if (!function.copies().empty()) time += TimeOf(*member.node);
  }
  return time;
}

double StageOptions::WholeTime() const {
  double time = 0;
  for (const NodeFunction& function : functions_) time += TimeOf(function.node());
  return time;
}

std::vector<int64_t> StageOptions::Peaks() const {
  std::set<int64_t> peaks = {strips::LeastPeak(options_)};
  for (const std::vector<StageOption>& options : options_) {
    for (const StageOption& option : options)
      peaks.insert(std::max(option.peak_bytes, *peaks.begin()));
  }
  return {peaks.begin(), peaks.end()};
}

Selection StageOptions::Fastest(int64_t limit) const {
  return strips::CheapestCover(options_, limit, [](double time, const StageOption& option) {
    return time + option.extra_time;
  });
}

Selection StageOptions::Roomiest(int64_t limit) const {
  return strips::CheapestCover(options_, limit, [&](double price, const StageOption& option) {
    // Only a stage that fills most of the arena makes packing hard.
    const auto crowding = static_cast<double>(std::max<int64_t>(option.peak_bytes - limit / 2, 0));
    return price + crowding * crowding + option.extra_time;
  });
}

// A chain leaves its output at the other end of the arena from its input, and so does a node that
// runs whole. So each chain starts from the end where its input is, and there is no drift.
std::vector<Stage> StageOptions::StagesOf(const Selection& selection) const {
  std::vector<Stage> stages;
  std::set<const ir::Value*> low;
  for (const StageOption& option : selection) {
    const auto weight = [&](const ir::Value* input) {
      const bool is_in_memory = input != nullptr && !input->constant;
      return is_in_memory
                 ? std::pair(!lifetimes_.Outlives(input, option.last), input->type.ByteCount())
                 : std::pair(false, int64_t{-1});
    };
    const std::vector<ir::Value*>& inputs = functions_[option.first].node().inputs;
    const bool is_input_low = !inputs.empty() && low.contains(std::ranges::max(inputs, {}, weight));
    Stage& stage = stages.emplace_back(Stage{option.first, option.is_lean});
    if (option.strip_count > 0) stage.chain = ChainOf(option, is_input_low);
    const bool stays = !stage.chain && WritesOverInput(functions_[option.first]);
    for (size_t k = option.first; is_input_low == stays && k <= option.last; ++k)
      low.insert(functions_[k].node().outputs.begin(), functions_[k].node().outputs.end());
  }
  return stages;
}

}  // namespace regraft::backends::c
