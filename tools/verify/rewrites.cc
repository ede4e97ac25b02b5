#include "tools/verify/rewrites.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "absl/strings/str_cat.h"
#include "engine/base/limits.h"
#include "engine/base/text.h"
#include "engine/ir/control_flow.h"
#include "engine/semantics/execution.h"
#include "tools/testing/samples.h"

namespace regraft::verify {
namespace {

using rewrite::Event;

// The contents of the values of a graph that is being rewritten. Each is computed when first
// needed.
class Contents {
 public:
  void Set(const ir::Value& value, const ir::Tensor& tensor) {
    known_.insert_or_assign(&value, tensor);
  }

  const ir::Tensor& Of(const ir::Value& wanted) {
    std::vector<const ir::Value*> pending = {&wanted};
    while (!pending.empty()) {
      if (Has(pending.back())) {
        pending.pop_back();
        continue;
      }
      const ir::Value& value = *pending.back();
      const std::vector<const ir::Value*> inputs = Needs(*value.producer);
      const auto missing = std::ranges::find_if(inputs, [&](auto* input) { return !Has(input); });
      if (missing == inputs.end()) {
        Compute(value);
      } else {
        pending.push_back(*missing);
      }
    }
    return wanted.constant ? *wanted.constant : known_.at(&wanted);
  }

  // For when `changed` is about to be replaced by something that is not quite the same.
  void ForgetWhatFollows(const ir::Value& changed) {
    std::unordered_set<const ir::Node*> seen;
    std::vector<const ir::Value*> pending = {&changed};
    while (!pending.empty()) {
      const ir::Value& value = *pending.back();
      pending.pop_back();
      for (const ir::Use& use : value.uses) {
        if (!seen.insert(use.node).second || ir::BoundsLoop(*use.node)) continue;
        for (const ir::Value* output : use.node->outputs) {
          known_.erase(output);
          pending.push_back(output);
        }
      }
    }
  }

 private:
  bool Has(const ir::Value* value) const {
    return value == nullptr || value->constant || known_.contains(value);
  }

  // A branch that is not taken may fail, so a join first needs only its condition.
  std::vector<const ir::Value*> Needs(const ir::Node& node) const {
    if (!node.joins) return {node.inputs.begin(), node.inputs.end()};
    const auto source = [&](const ir::Value& value) -> const ir::Tensor& {
      return known_.at(&value);
    };
    return {Has(node.inputs[0]) ? &ir::ChosenBy(node, source) : node.inputs[0]};
  }

  // In a graph of its own, since a replacement has no user yet and would not be computed.
  void Compute(const ir::Value& value) {
    const ir::Node& node = *value.producer;
    std::vector<ir::Value*> originals;
    ir::Graph graph = ir::IsolateNode(node, &originals);
    const size_t index = std::ranges::find(node.outputs, &value) - node.outputs.begin();
    graph.AddOutput(value.name, graph.Nodes()[0]->outputs[index]);
    const auto source = [&](const ir::Value& input) -> const ir::Tensor& {
      if (input.constant) return *input.constant;
      const auto port = std::ranges::find(graph.inputs(), &input, &ir::Port::value);
      return known_.at(originals[port - graph.inputs().begin()]);
    };
    const std::vector<std::optional<ir::Tensor>> outputs =
        semantics::ExecuteNode(*graph.Nodes()[0], source, limits::kRunIterations);
    for (size_t k = 0; k < outputs.size(); ++k) {
      if (outputs[k]) known_.try_emplace(node.outputs[k], *outputs[k]);
    }
  }

  std::unordered_map<const ir::Value*, ir::Tensor> known_;
};

class Auditor {
 public:
  Auditor(const compiler::Compiler& compiler, const std::vector<ir::Tensor>& inputs)
      : library_(compiler.library()), model_(compiler.graph()) {
    for (size_t k = 0; k < inputs.size(); ++k) {
      const ir::Value& input = *model_.inputs()[k].value;
      contents_.Set(input, inputs[k].WithType(input.type));
    }
    for (const ir::State& state : model_.states()) contents_.Set(*state.current, state.initial);
    // The rewrites in a loop are checked on its last turn.
    const auto is_carried = [](const ir::Node* node) { return ir::BoundsLoop(*node); };
    if (std::ranges::none_of(model_.Nodes(), is_carried)) return;
    semantics::Execute(model_, inputs, [&](const ir::Value& value, const ir::Tensor& tensor) {
      if (is_carried(value.producer)) contents_.Set(value, tensor);
    });
  }

  const Findings& findings() const { return findings_; }

  void Hear(const Event& event) {
    if (findings_.fault) return;
    if (event.kind == Event::Kind::kTrying) {
      tried_ = event.node;
      scratch_ = {};
      tentative_ = {};
    } else if (event.kind == Event::Kind::kPlaced || event.kind == Event::Kind::kRejected) {
      if (event.kind == Event::Kind::kPlaced) {
        findings_.fault = tentative_.fault;
        if (!tentative_.rounding_rules.empty()) {
          for (const ir::Value* output : event.node->outputs) contents_.ForgetWhatFollows(*output);
        }
        findings_.rounding_rules.merge(tentative_.rounding_rules);
      }
      tentative_ = {};
    } else if (event.graph == &model_ && !event.results.empty()) {
      if (Runs(*event.node)) Check(event, contents_, findings_);
    } else if (!event.results.empty() && !tentative_.fault && Runs(*tried_)) {
      FeedScratch(*event.graph);
      Check(event, scratch_, tentative_);
    }
  }

 private:
  bool Runs(const ir::Node& node) {
    const auto source = [&](const ir::Value& value) -> const ir::Tensor& {
      return contents_.Of(value);
    };
    return !node.region.control || ir::Branches(model_.Nodes()).Reach(node, source);
  }

  void FeedScratch(const ir::Graph& scratch) {
    std::vector<ir::Value*> originals;
    ir::IsolateNode(*tried_, &originals);
    for (size_t k = 0; k < originals.size(); ++k)
      scratch_.Set(*scratch.inputs()[k].value, contents_.Of(*originals[k]));
  }

  void Check(const Event& event, Contents& contents, Findings& findings) const {
    for (size_t k = 0; k < event.results.size() && !findings.fault; ++k) {
      if (event.results[k] == nullptr) continue;
      const ir::Value& old = *event.replaced[k];
      const ir::Tensor& want = contents.Of(old);
      const double tolerance = ToleranceOf(library_, event.rule);
      const double allowed = std::max(tolerance, kRoundingNoise) *
                             (want.dtype().is_float() ? PeakOf(event.matched, contents) : 1);
      std::optional<std::string> excess;
      try {
        const ir::Tensor& got = contents.Of(*event.results[k]);
        excess = testing::Excess(got, want, allowed);
        if (!excess && testing::LargestError(got, want) > 0) {
          findings.rounding_rules.insert(event.rule);
          contents.ForgetWhatFollows(old);
        }
      } catch (const Error& error) {
        excess = absl::StrCat("what replaces it cannot be run: ", error.what());
      }
      if (!excess) continue;
      findings.fault =
          absl::StrCat(DescribeRule(library_, event.rule), " is wrong at ",
                       old.producer->Describe(), ": in ", Quoted(old.name), ", ", *excess, ".");
    }
  }

  // An inner value's rounding error stays, even if the value cancels.
  static double PeakOf(const std::vector<ir::Node*>& nodes, Contents& contents) {
    double peak = 1;
    for (const ir::Node* node : nodes) {
      for (const ir::Value* output : node->outputs) {
        if (output->use_count() > 0) peak = std::max(peak, testing::Peak(contents.Of(*output)));
      }
    }
    return peak;
  }

  const rules::Library& library_;
  const ir::Graph& model_;
  Contents contents_;
  Findings findings_;
  // The node that is being legalized on a scratch copy. What happens there counts once it is
  // placed.
  const ir::Node* tried_ = nullptr;
  Contents scratch_;
  Findings tentative_;
};

}  // namespace

Findings CheckRewrites(const compiler::Request& request, const std::vector<ir::Tensor>& inputs) {
  compiler::Compiler compiler(request);
  Auditor auditor(compiler, inputs);
  compiler.Lower([&](const Event& event) { auditor.Hear(event); });
  return auditor.findings();
}

std::string DescribeRule(const rules::Library& library, const std::string& name) {
  const int index = IndexOfName(library.rules(), name);
  if (index < 0) return "the step " + name;
  return absl::StrCat("rule ", name, " (", library.rules()[index].where().ToString(), ")");
}

double ToleranceOf(const rules::Library& library, const std::string& name) {
  const int index = IndexOfName(library.rules(), name);
  return index < 0 ? 0 : library.rules()[index].tolerance;
}

}  // namespace regraft::verify
