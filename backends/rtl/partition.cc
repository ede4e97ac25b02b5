#include "backends/rtl/partition.h"

#include <algorithm>
#include <set>

#include "absl/strings/str_cat.h"
#include "backends/rtl/design_source.h"
#include "backends/rtl/loop_modules.h"
#include "backends/rtl/unfolded/runs.h"
#include "backends/rtl/verilog.h"
#include "engine/base/error.h"
#include "engine/base/text.h"
#include "engine/rules/setting_value.h"
#include "engine/semantics/staging.h"

namespace regraft::backends::rtl {
namespace {

using NodeList = std::vector<const ir::Node*>;

// By this code, `regraft test` knows to leave a test out.
constexpr const char* kBeyondTarget = "beyond-target";

// Its inputs that are not constants.
std::vector<const ir::Value*> Sources(const ir::Node& node) {
  std::vector<const ir::Value*> values;
  for (const ir::Value* input : node.inputs) {
    if (input != nullptr && !input->constant) values.push_back(dataflow::BehindViews(input));
  }
  return values;
}

bool NeedsFloats(const ir::Node& node) {
  const auto is_float = [](const ir::Value* value) { return value->type.dtype.is_float(); };
  if (std::ranges::any_of(Sources(node), is_float) || std::ranges::any_of(node.outputs, is_float))
    return true;
  if (node.kernel || !rules::OperatorOf(node).has_loops()) return false;
  bool needs = false;
  const loops::Program program = semantics::StageCompute(node);
  loops::ForEachStatement(program.body, [&](const loops::Statement& statement) {
    for (const loops::ExprPtr& code : {statement.index, statement.value})
      loops::ForEachExpr(code,
                         [&](const loops::Expr& expr) { needs = needs || IsFloat(expr.kind); });
  });
  return needs;
}

// What follows `~` counts the rewrites so far.
std::string WithoutCount(const std::string& name) { return name.substr(0, name.find('~')); }

std::string Listed(NodeList nodes) {
  constexpr size_t kMostListed = 4;
  const size_t all = nodes.size();
  nodes.resize(std::min(all, kMostListed));
  return Join(nodes, ", ",
              [](const ir::Node* node) {
                return absl::StrCat(node->op->name, " ", Quoted(WithoutCount(node->name)));
              }) +
         (all > kMostListed ? absl::StrCat(" and ", all - kMostListed, " more") : "");
}

// Those that are worth a user's attention: all but the scalings and quantisers, if there are any.
NodeList Layers(const NodeList& nodes) {
  NodeList layers = nodes;
  std::erase_if(layers, [](const ir::Node* node) {
    return rules::OperatorSet{{"elementwise", "unary", "movement", "integer.Threshold"}}.Has(
        &rules::OperatorOf(*node));
  });
  return layers;
}

void RequireIntegers(const NodeList& floats, bool has_design) {
  const NodeList layers = Layers(floats);
  const std::string listed = Listed(layers.empty() ? floats : layers);
  if (!has_design && floats.empty())
    throw Error({}, kBeyondTarget,
                "the model only passes its inputs on, so there is nothing to write in Verilog.");
  if (!has_design) {
    throw Error({}, kBeyondTarget,
                absl::StrCat("no part of the model computes with integers alone, so there is "
                             "nothing to write in Verilog.",
                             " These need floats: ", listed, "."),
                "Quantise the model, or use --target hls, which has floats.");
  }
  if (floats.empty()) return;
  throw Error(
      {}, kBeyondTarget,
      absl::StrCat(
          "a design in Verilog has no floats, but these need them between its integer layers: ",
          listed, "."),
      "Quantise their weights and inputs, cut the model in two there, or use --target hls, which "
      "has floats.");
}

void AddPort(const ir::Value* value, const std::vector<ir::Port>& own,
             std::vector<ir::Port>& ports) {
  if (std::ranges::count(ports, value, &ir::Port::value) > 0) return;
  const auto same = std::ranges::find(own, value, &ir::Port::value);
  // Nothing changes it.
  ports.push_back(
      {same == own.end() ? WithoutCount(value->name) : same->name, const_cast<ir::Value*>(value)});
}

}  // namespace

Partition PartitionOf(const Job& job) {
  const ir::Graph& graph = job.graph;
  Partition partition{{graph, VerilogIdentifiers()}};
  dataflow::Commission& design = partition.commission;
  design.depth_of = PipelineDepth;
  design.generate = UnfoldedRuns(job);
  design.price_of = LoopPrice;
  design.work_cycles = MachineCycles;
  design.inputs = design.outputs = {};

  std::set<const ir::Node*> floats;
  const rules::OperatorSet light{rules::SettingOf(job.target, "host_operators").Words()};
  const auto suits_host = [&](const ir::Node* node) {
    return floats.contains(node) || light.Has(&rules::OperatorOf(*node));
  };
  std::set<const ir::Value*> early;
  for (const ir::Port& input : graph.inputs()) early.insert(input.value);
  NodeList rest;
  for (const ir::Node* node : std::exchange(design.nodes, {})) {
    if (!std::ranges::all_of(node->outputs,
                             [](const ir::Value* value) { return value->type.is_fixed(); })) {
      throw Error(
          {}, kBeyondTarget,
          node->Describe() +
              " gives a tensor whose size depends on the data, which a design in Verilog cannot.",
          "Cut the model before it, or use --target hls.");
    }
    if (dataflow::BehindViews(node->outputs[0]) != node->outputs[0]) continue;
    if (WithContext([&] { return node->Describe(); }, [&] { return NeedsFloats(*node); }))
      floats.insert(node);
    const bool is_before =
        suits_host(node) && std::ranges::all_of(Sources(*node), [&](const ir::Value* value) {
          return early.contains(value);
        });
    (is_before ? partition.before : rest).push_back(node);
    if (is_before) early.insert(node->outputs.begin(), node->outputs.end());
  }

  std::set<const ir::Value*> streamed;
  for (size_t k = rest.size(); k-- > 0;) {
    const ir::Node* node = rest[k];
    const bool is_after =
        suits_host(node) && std::ranges::none_of(node->outputs, [&](const ir::Value* value) {
          return streamed.contains(value);
        });
    (is_after ? partition.after : design.nodes).push_back(node);
    if (!is_after) std::ranges::copy(Sources(*node), std::inserter(streamed, streamed.end()));
  }
  std::ranges::reverse(partition.after);
  std::ranges::reverse(design.nodes);

  NodeList stranded = design.nodes.empty() ? partition.before : design.nodes;
  std::erase_if(stranded, [&](const ir::Node* node) { return !floats.contains(node); });
  RequireIntegers(stranded, !design.nodes.empty());

  const auto add_input = [&](const ir::Value* value) {
    if (early.contains(value) && streamed.contains(value))
      AddPort(value, graph.inputs(), design.inputs);
  };
  for (const ir::Port& input : graph.inputs()) add_input(input.value);
  for (const ir::Node* node : partition.before) std::ranges::for_each(node->outputs, add_input);
  const auto add_output = [&](const ir::Value* value) {
    if (std::ranges::count(design.nodes, value->producer) > 0)
      AddPort(value, graph.outputs(), design.outputs);
  };
  for (const ir::Port& output : graph.outputs()) add_output(dataflow::BehindViews(output.value));
  for (const ir::Node* node : partition.after) std::ranges::for_each(Sources(*node), add_output);
  return partition;
}

std::vector<std::string> HostNotes(const Partition& partition) {
  std::vector<std::string> notes;
  if (!partition.before.empty())
    notes.push_back("Before the design, the host does " + Listed(partition.before) + ".");
  if (const NodeList layers = Layers(partition.before); !layers.empty()) {
    notes.push_back(absl::StrCat(
        "That leaves much to the host: ", Listed(layers),
        ". If its weights are quantised, declare the input's --grid to move it into the design."));
  }
  if (!partition.after.empty())
    notes.push_back("After the design, the host does " + Listed(partition.after) + ".");
  return notes;
}

}  // namespace regraft::backends::rtl
