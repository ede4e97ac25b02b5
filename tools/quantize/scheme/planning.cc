#include "tools/quantize/scheme/planning.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "absl/strings/str_cat.h"
#include "engine/base/text.h"
#include "engine/rewrite/quantize_rules.h"
#include "tools/quantize/scheme/facts.h"
#include "tools/quantize/scheme/partition.h"

namespace regraft::quantize {
namespace {

constexpr float kInfinity = std::numeric_limits<float>::infinity();

// All that the rules say of one tensor.
struct TensorFacts {
  const ir::Value* value = nullptr;
  bool is_listed = false;
  bool is_inner = false;
  // Its producer only moves values of its group.
  bool is_moved = false;
  std::vector<ir::DType> dtypes = {ir::kInt8, ir::kInt16};
  Range limits = {-kInfinity, kInfinity};
  std::vector<Operand> constants;
};

void KeepCommon(std::vector<ir::DType>& dtypes, const std::vector<ir::DType>& others) {
  std::erase_if(dtypes, [&](ir::DType dtype) { return std::ranges::count(others, dtype) == 0; });
}

std::vector<Operand> UsesOf(const ir::Value* value, const ir::Node& node) {
  std::vector<Operand> uses;
  for (size_t k = 0; k < node.inputs.size(); ++k) {
    if (node.inputs[k] == value) uses.push_back({&node, k});
  }
  return uses;
}

// Of what was seen within the limits, and zero.
Range SpanOf(const ir::Value& value, Range limits) {
  const ir::Extremes& seen = *value.notes().seen;
  const auto within = [&](float end) { return std::min(std::max(end, limits.low), limits.high); };
  return {std::min(within(std::ranges::min(FloatsOf(seen.low))), 0.0F),
          std::max(within(std::ranges::max(FloatsOf(seen.high))), 0.0F)};
}

bool AreAlike(const Fixed& a, const Fixed& b) {
  return std::ranges::equal(a, b, [](const auto& x, const auto& y) {
    return x.first == y.first && ir::SameQuantization(x.second, y.second);
  });
}

class Planner {
 public:
  explicit Planner(const ir::Graph& graph) {
    for (const ir::Port& input : graph.inputs()) {
      Enrol(input.value);
      // The integers of a grid are exact, and need no conversion.
      if (const auto& grid = input.value->notes().grid; grid && grid->dtype.bits == 8) {
        scheme_.fixed[input.value][8] = std::make_shared<const ir::Quantization>(
            ir::Quantization{{grid->step}, {ir::kInt8.Lowest() - grid->dtype.Lowest()}});
      }
    }
    for (const ir::Node* node : graph.Nodes()) {
      for (const ir::Value* output : node->outputs) Enrol(output);
    }
  }

  // Rules come in order of priority, so the first to give a layer, a proportion or a scale wins.
  void Take(const Facts& facts) {
    const auto dtypes = facts.DTypes("dtypes", {ir::kInt8, ir::kInt16});
    std::vector<const ir::Value*> listed = facts.Tensors("tensors");
    if (facts.Has("layer.input") && last_layer_ != &facts.root()) {
      const Layer& layer = filters_.emplace_back(facts.ReadFilter()).layers[0];
      listed.insert(listed.end(), {&layer.input.value(), &layer.output()});
      last_layer_ = &facts.root();
    }
    for (const ir::Value* value : listed) {
      if (value->constant)
        std::ranges::copy(UsesOf(value, facts.root()), std::back_inserter(scheme_.constants));
      if (TensorFacts* tensor = Find(value)) tensor->is_listed = true;
    }
    const std::vector<const ir::Value*> sharing = facts.Tensors("same_scale");
    Share(sharing, facts.root());
    listed.insert(listed.end(), sharing.begin(), sharing.end());
    if (!listed.empty()) scheme_.integer_nodes.insert(&facts.root());
    for (const ir::Value* value : listed) {
      if (TensorFacts* tensor = Find(value); tensor != nullptr && dtypes)
        KeepCommon(tensor->dtypes, *dtypes);
    }
    for (const ir::Value* value : facts.Tensors("inner")) {
      if (TensorFacts* tensor = Find(value)) tensor->is_inner = true;
    }
    TakeLimits(facts);
    TakeFixed(facts);
    TakeProportion(facts);
  }

  Scheme Finish() && {
    std::map<size_t, std::vector<const TensorFacts*>> sets;
    for (size_t k = 0; k < tensors_.size(); ++k) {
      if (!tensors_[k].is_inner) sets[sharing_.FirstWith(k)].push_back(&tensors_[k]);
    }
    for (const auto& [first, members] : sets) {
      if (std::ranges::any_of(members, &TensorFacts::is_listed)) AddGroup(members);
    }
    for (Filter& filter : filters_) {
      if (scheme_.GroupOf(filter.layers[0].input.value()) != nullptr) AddFilter(std::move(filter));
    }
    return std::move(scheme_);
  }

 private:
  void Enrol(const ir::Value* value) {
    if (!value->notes().seen) return;
    numbers_[value] = sharing_.Add();
    tensors_.push_back({value});
  }

  // Null for a tensor that was not seen.
  TensorFacts* Find(const ir::Value* value) {
    const auto number = numbers_.find(value);
    return number == numbers_.end() ? nullptr : &tensors_[number->second];
  }

  void Share(const std::vector<const ir::Value*>& values, const ir::Node& root) {
    const auto first = std::ranges::find_if(values, [&](auto* v) { return Find(v) != nullptr; });
    if (first == values.end()) return;
    const auto is_shared = [&](const ir::Value* input) {
      return input == nullptr || input->type.dtype != ir::kFloat32 ||
             (std::ranges::count(values, input) > 0 && (input->constant || Find(input) != nullptr));
    };
    const bool only_moves = std::ranges::all_of(root.inputs, is_shared);
    for (const ir::Value* value : values) {
      if (value->constant)
        std::ranges::copy(UsesOf(value, root), std::back_inserter(Find(*first)->constants));
      if (Find(value) == nullptr) continue;
      sharing_.Join(numbers_.at(*first), numbers_.at(value));
      Find(value)->is_moved |= value->producer == &root && only_moves;
    }
  }

  void TakeLimits(const Facts& facts) {
    for (const ir::Value* value : facts.Tensors("limits.of")) {
      TensorFacts* tensor = Find(value);
      if (tensor == nullptr) continue;
      const auto limit = [&](const char* key, float none) {
        const lang::Value given = facts.Get(key);
        return given.is_none() ? none : static_cast<float>(given.AsReal());
      };
      Range& limits = tensor->limits;
      limits = {std::max(limits.low, limit("limits.low", -kInfinity)),
                std::min(limits.high, limit("limits.high", kInfinity))};
    }
  }

  void TakeFixed(const Facts& facts) {
    for (const int bits : {8, 16}) {
      const std::string key = absl::StrCat("fixed.int", bits);
      const ir::QuantPtr quant = facts.Get(key).AsQuant();
      if (quant == nullptr) continue;
      const ir::DType dtype = ir::DType::Int(bits, true);
      facts.Require(quant->scales.size() == 1 && std::isnormal(quant->scales[0]) &&
                        quant->scales[0] > 0 && quant->zero_points[0] >= dtype.Lowest() &&
                        quant->zero_points[0] <= dtype.Highest(),
                    key, "Give one positive scale, and a zero point that the dtype holds.");
      scheme_.fixed[facts.root().outputs[0]].try_emplace(bits, quant);
    }
  }

  void TakeProportion(const Facts& facts) {
    std::vector<Proportion>& all = scheme_.proportions;
    if (!facts.Has("proportional.to") || (!all.empty() && all.back().node == &facts.root())) return;
    const lang::Value axes = facts.Get("proportional.axes");
    const Proportion proportion{&facts.root(), facts.Tensors("proportional.to"),
                                axes.is_none() ? std::vector<int64_t>() : axes.AsInts()};
    const ir::TensorType& output = facts.root().outputs[0]->type;
    for (const ir::Value* input : proportion.inputs) {
      facts.Require(!UsesOf(input, facts.root()).empty(), "proportional.to",
                    "These must be operands of the pattern's root.");
      facts.Require(axes.is_none() || (proportion.axes.size() == input->type.shape.size() &&
                                       std::ranges::all_of(proportion.axes,
                                                           [&](int64_t axis) {
                                                             return axis >= -1 &&
                                                                    axis < std::ssize(output.shape);
                                                           })),
                    "proportional.axes",
                    "Give an axis of the output, or -1, for each of the input.");
    }
    all.push_back(proportion);
  }

  void AddGroup(const std::vector<const TensorFacts*>& members) {
    Group group{.dtypes = members[0]->dtypes};
    const auto take_in = [&range = group.range](Range more) {
      range = {std::min(range.low, more.low), std::max(range.high, more.high)};
    };
    for (const TensorFacts* member : members) {
      group.tensors.push_back(member->value);
      KeepCommon(group.dtypes, member->dtypes);
      for (const Operand& constant : member->constants) {
        group.constants.push_back(constant);
        const Range range = RangeOf(constant.value().constant.value());
        const TensorFacts* result = Find(constant.node->outputs[0]);
        const Range limits = result == nullptr ? range : result->limits;
        take_in({std::max(range.low, limits.low), std::min(range.high, limits.high)});
      }
      if (member->is_moved && member != members[0]) continue;
      const auto own = scheme_.fixed.find(member->value);
      const Fixed fixed = own == scheme_.fixed.end() ? Fixed() : own->second;
      if (group.sources.empty()) group.fixed = fixed;
      if (!AreAlike(group.fixed, fixed)) group.fixed.clear();
      group.sources.emplace_back(member->value, member->limits);
      take_in(SpanOf(*member->value, member->limits));
    }
    // No integer stands for an infinity, such as a mask holds.
    if (!std::isfinite(group.range.high - group.range.low)) return;
    if (group.dtypes.empty()) {
      throw Error(absl::StrCat("the quantize rules have no dtype in common for ",
                               Quoted(group.tensors[0]->name), ". Check their `dtypes`."));
    }
    group.dtype = group.dtypes[0];
    group.narrow_range = group.range;
    // 16 bits can mostly spare some steps for values that were not seen.
    group.wide_range = {1.5F * group.range.low, 1.5F * group.range.high};
    for (const ir::Value* value : group.tensors)
      scheme_.group_numbers[value] = scheme_.groups.size();
    scheme_.groups.push_back(std::move(group));
  }

  // Layers that read one constant in one way get the same integers, so that it is stored once.
  void AddFilter(Filter filter) {
    const auto [entry, is_new] = filter_numbers_.try_emplace(
        {&filter.weights(), filter.input_axis, filter.output_axis, filter.shape.groups},
        scheme_.filters.size());
    if (is_new) {
      filter.dtype = filter.dtypes[0];
      scheme_.filters.push_back(std::move(filter));
    } else {
      scheme_.filters[entry->second].layers.push_back(std::move(filter.layers[0]));
    }
  }

  Scheme scheme_;
  std::vector<TensorFacts> tensors_;
  // Into `tensors_`, and `sharing_` has the same numbers.
  std::unordered_map<const ir::Value*, size_t> numbers_;
  Partition sharing_;
  // With one layer each.
  std::vector<Filter> filters_;
  const ir::Node* last_layer_ = nullptr;
  std::map<std::tuple<const ir::Value*, int, int, int64_t>, size_t> filter_numbers_;
};

bool Counts(const Facts& facts, const RuleSet& rules) {
  const lang::Value counts = facts.Get("formats." + rules.format_of(facts.root()));
  return counts.is_none() || counts.AsBool();
}

void AddOperand(ir::Graph& graph, ir::Node& old, size_t input, const ir::Tensor& constant) {
  ir::Node copy = old;
  copy.inputs[input] = graph.AddConstant(old.name + "_bias", constant);
  std::vector<ir::TensorType> types;
  types.reserve(old.outputs.size());
  for (const ir::Value* output : old.outputs) types.push_back(output->type);
  const ir::Node* added = graph.AddNode(std::move(copy), std::move(types));
  for (size_t k = 0; k < old.outputs.size(); ++k) {
    added->outputs[k]->name = old.outputs[k]->name;
    graph.ReplaceUses(old.outputs[k], added->outputs[k]);
  }
  graph.RemoveNode(&old);
}

}  // namespace

void AddMissingBiases(ir::Graph& graph, const RuleSet& rules) {
  const auto has_bias = [&](const rules::Rule& rule) {
    return Facts::Has(rule, "layer.bias") && (!rules.is_enabled || rules.is_enabled(rule));
  };
  rewrite::Session session(rules.library, {.is_enabled = has_bias});
  std::vector<std::tuple<ir::Node*, size_t, int64_t>> missing;
  const auto note = [&](const rules::Rule& rule, rewrite::Match& match) {
    const Facts facts(rule, match);
    ir::Node* root = &facts.root();
    if (Counts(facts, rules) && facts.Get("layer.bias").is_none() &&
        root->outputs[0]->type.dtype == ir::kFloat32 &&
        (missing.empty() || std::get<0>(missing.back()) != root))
      missing.emplace_back(root, facts.OperandAt("layer.bias").input, facts.OutputChannels());
  };
  rewrite::MatchQuantizeRules(graph, session, rules.target, note);
  for (const auto& [node, input, channels] : missing) {
    AddOperand(
        graph, *node, input,
        TensorOf(ir::TensorType::Fixed(ir::kFloat32, {channels}), std::vector<float>(channels)));
  }
}

Scheme Plan(ir::Graph& graph, const RuleSet& rules) {
  rewrite::Session session(rules.library, {.is_enabled = rules.is_enabled});
  Planner planner(graph);
  rewrite::MatchQuantizeRules(graph, session, rules.target,
                              [&](const rules::Rule& rule, rewrite::Match& match) {
                                if (const Facts facts(rule, match); Counts(facts, rules))
                                  planner.Take(facts);
                              });
  return std::move(planner).Finish();
}

}  // namespace regraft::quantize
