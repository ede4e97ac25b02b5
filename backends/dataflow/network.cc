#include "backends/dataflow/network.h"

#include <algorithm>
#include <cmath>
#include <deque>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "backends/dataflow/axi.h"
#include "backends/dataflow/blocks.h"
#include "backends/dataflow/lockstep.h"
#include "backends/dataflow/loop_stages.h"
#include "backends/printing/spelling.h"
#include "engine/base/error.h"
#include "engine/base/text.h"
#include "engine/ir/control_flow.h"
#include "engine/loops/builder.h"
#include "engine/semantics/staging.h"

namespace regraft::backends::dataflow {
namespace {

using loops::BufferPtr;
using loops::Integer;
using Role = loops::Buffer::Role;

// What a stream carries: the elements of a value, its run-time sizes, or whether the node that
// makes it has failed. The status of the whole design has no value.
struct Signal {
  enum class Part : uint8_t { kElements, kSizes, kFailure };

  const ir::Value* value = nullptr;
  Part part = Part::kElements;

  auto operator<=>(const Signal&) const = default;
};

// A stage whose ports have signals, but no streams yet.
struct Draft {
  Stage stage;
  std::vector<Signal> signals;
};

bool AreAlikeAsStreams(const ir::TensorType& a, const ir::TensorType& b) {
  return a.dtype == b.dtype && a.ElementCount() == b.ElementCount();
}

// The value that a view shows, or null if it is not a view that a stream can be.
const ir::Value* Viewed(const ir::Value& value) {
  if (value.producer == nullptr || value.producer->outputs[0] != &value) return nullptr;
  const std::optional<size_t>& view = rules::OperatorOf(*value.producer).view;
  if (!view || value.producer->inputs[*view]->constant) return nullptr;
  const ir::Value* viewed = value.producer->inputs[*view];
  if (AreAlikeAsStreams(viewed->type, value.type)) return viewed;
  throw Error(value.producer->Describe() +
              " views its input as another dtype or size, which a stream cannot.");
}

// The first of the floats that lead to a node's first input, through moves such as a Pad.
const ir::Value* FloatsBehind(const ir::Node& node) {
  const ir::Value* value = node.inputs.empty() ? nullptr : node.inputs[0];
  while (value != nullptr && value->type.dtype.is_float() && value->producer != nullptr &&
         !value->producer->inputs.empty()) {
    value = value->producer->inputs[0];
  }
  return value;
}

loops::Program Copying(const ir::Tensor& constant) {
  loops::Builder builder;
  const BufferPtr from = builder.ConstantBuffer("values", constant);
  const BufferPtr to = builder.NewBuffer(
      {.name = "y", .role = Role::kOutput, .dtype = constant.dtype(), .size = constant.size()});
  builder.For("i", Integer(0), Integer(constant.size()), false,
              [&](const loops::ExprPtr& i) { builder.Store(to, i, loops::Load(from, i)); });
  return loops::Program::From(builder.Take());
}

void RequireNoneGenerated(const Design& design, double /*clock_mhz*/) {
  for (const Stage& stage : design.stages) {
    if (!stage.choice().is_generated) continue;
    throw Error(absl::StrCat("the rule ", stage.choice().implementation,
                             " is `generated`, but this back end needs a block's `source`."));
  }
}

// A node that can refuse its data. Every stage works on every frame, so this counts only if the
// node's branches are taken.
struct Failure {
  Signal flag;
  std::vector<ir::Guard> guards;
};

// Whether any of them counts. `signals` receives those of the program's inputs.
loops::Program AnyOf(const std::vector<Failure>& failures, std::vector<Signal>& signals) {
  loops::Builder builder;
  const auto read = [&](const char* name, Signal signal) {
    signals.push_back(signal);
    return loops::Load(
        builder.NewBuffer({.name = name, .role = Role::kInput, .dtype = ir::kBool, .size = 1}),
        Integer(0));
  };
  loops::ExprPtr any = Integer(0);
  for (const auto& [flag, guards] : failures) {
    loops::ExprPtr counts = read("failed", flag);
    for (const ir::Guard& guard : guards) {
      const loops::ExprPtr condition = read("condition", {BehindViews(&guard.condition())});
      counts = loops::Binary(
          loops::Op::kAnd, counts,
          loops::Binary(loops::Op::kEqual, condition, Integer(guard.wanted() ? 1 : 0)));
    }
    any = loops::Binary(loops::Op::kOr, any, counts);
  }
  builder.Store(
      builder.NewBuffer({.name = "y", .role = Role::kOutput, .dtype = ir::kBool, .size = 1}),
      Integer(0), any);
  return loops::Program::From(builder.Take());
}

// Goes from the outputs to the inputs, so that a stage is made knowing what is read of it.
class NetworkBuilder {
 public:
  NetworkBuilder(const Job& job, const Commission& commission)
      : job_(job), commission_(commission), names_(commission.taken) {
    design_.prices = std::make_shared<const Prices>(job);
  }

  Design Build() && {
    if (!job_.graph.states().empty())
      throw Error("the model keeps state between runs, which a dataflow design cannot.");
    for (const ir::Port& input : commission_.inputs) FindHostNode(input.value);
    for (size_t k = 0; k < commission_.outputs.size(); ++k) AddOutput(k);
    const std::vector<const ir::Node*>& nodes = commission_.nodes;
    for (size_t k = nodes.size(); k-- > 0;)
      WithContext([&] { return nodes[k]->Describe(); }, [&] { AddNode(*nodes[k]); });
    AddStatus();
    for (size_t k = commission_.inputs.size(); k-- > 0;) AddInput(k);
    if (drafts_.empty())
      throw Error("the model's outputs have no elements, so there is nothing to build.");
    for (Draft& draft : drafts_) Wire(std::move(draft));
    design_.Connect();
    commission_.amend(design_);
    return std::move(design_);
  }

 private:
  bool SuitsHost(const ir::Node* node) const {
    const auto names = job_.target.settings.find("on_host");
    return node != nullptr && names != job_.target.settings.end() &&
           rules::OperatorSet{names->second}.Has(&rules::OperatorOf(*node)) &&
           node->inputs.size() == 1 && node->outputs.size() == 1 && !node->inputs[0]->constant &&
           node->inputs[0]->type.is_fixed() && node->outputs[0]->type.is_fixed() &&
           AreAlikeAsStreams(node->inputs[0]->type, node->outputs[0]->type) &&
           !semantics::StageCompute(*node).can_fail;
  }

  void FindHostNode(const ir::Value* input) {
    for (const ir::Value* value = input; value->use_count() == 1 && value->notes().ports.empty();) {
      const ir::Node* user = value->uses[0].node;
      if (SuitsHost(user)) before_design_[input] = user;
      if (Viewed(*user->outputs[0]) != value) return;
      value = user->outputs[0];
    }
  }

  bool IsBeforeDesign(const ir::Node* node) const {
    return std::ranges::any_of(before_design_,
                               [&](const auto& each) { return each.second == node; });
  }

  void AddTerminal(const Terminal& terminal, Signal signal) {
    if (terminal.size == 0) return;
    Draft draft{AxiStage(terminal, job_.target.NumberSetting("widest_axi_bits"), *design_.prices),
                {signal}};
    draft.stage.terminal = terminals_.size();
    terminals_.push_back(terminal);
    if (terminal.role == Terminal::Role::kInput) {
      drafts_.push_front(std::move(draft));
    } else {
      ++readers_[signal];
      drafts_.push_back(std::move(draft));
    }
  }

  // The model has no quantiser there, so saturating would give a result that is not the model's.
  std::optional<double> AssumedLimit(const ir::Value* input) const {
    const auto assumes = [&](const Draft& draft) {
      return draft.stage.node != nullptr && FloatsBehind(*draft.stage.node) == input &&
             std::ranges::count(draft.stage.node->origin.Rules(),
                                job_.target.Setting("fixed_point_rule")[0]) > 0;
    };
    const auto format = std::ranges::find(job_.target.sets, "fixed_point_inputs",
                                          &lang::NamedValues::value_type::first);
    if (!input->type.dtype.is_float() || std::ranges::none_of(drafts_, assumes))
      return std::nullopt;
    const std::vector<int64_t> bits = format->second.AsInts();
    return std::ldexp(1.0, static_cast<int>(bits.at(0) - 1 - bits.at(1)));
  }

  void AddInput(size_t index) {
    const ir::Port& port = commission_.inputs[index];
    const ir::Node* on_host = before_design_[port.value];
    const ir::Value* value = on_host != nullptr ? on_host->outputs[0] : port.value;
    if (!readers_.contains({value})) return;
    AddTerminal({Terminal::Role::kInput, index, absl::StrCat("input_", index),
                 absl::StrCat("the input ", Quoted(port.name), ", ", port.value->type.ToString()),
                 value->type.dtype, value->type.ElementCount(), on_host, AssumedLimit(port.value)},
                {value});
  }

  void AddOutput(size_t index) {
    const ir::Port& port = commission_.outputs[index];
    const ir::Value* value = BehindViews(port.value);
    const ir::Node* on_host =
        SuitsHost(value->producer) && !IsBeforeDesign(value->producer) ? value->producer : nullptr;
    if (on_host != nullptr) value = BehindViews(on_host->inputs[0]);
    const std::string name = absl::StrCat("output_", index);
    const std::string what = absl::StrCat("the output ", Quoted(port.name));
    const ir::TensorType& type = port.value->type;
    if (value->constant && value->constant->size() > 0 && !readers_.contains({value}))
      AddConstant(value, name);
    AddTerminal({Terminal::Role::kOutput, index, name, absl::StrCat(what, ", ", type.ToString()),
                 value->type.dtype, value->type.ElementCount(), on_host},
                {value});
    if (type.is_fixed()) return;
    AddTerminal({Terminal::Role::kOutputSizes, index, name + "_shape",
                 "this frame's shape of " + what, ir::kInt32, std::ssize(type.shape)},
                {port.value, Signal::Part::kSizes});
  }

  Stage StageOf(const loops::Program& program, const std::vector<BufferPtr>& streamed) const {
    return LoopStage(program, streamed, job_.target, *design_.prices, commission_.work_cycles,
                     commission_.price_of);
  }

  void AddStatus() {
    if (failures_.empty()) return;
    Draft draft;
    const loops::Program program = AnyOf(failures_, draft.signals);
    draft.stage = StageOf(program, program.buffers);
    draft.stage.name = "any_failure";
    draft.stage.description = "Says whether a stage has refused its data";
    draft.signals.emplace_back();
    drafts_.push_back(std::move(draft));
    AddTerminal({Terminal::Role::kStatus, 0, "status",
                 "the status: 1 if the frame was refused, or else 0", ir::kBool, 1},
                {});
  }

  void AddConstant(const ir::Value* value, const std::string& name) {
    const loops::Program program = Copying(*value->constant);
    Draft draft{StageOf(program, {program.buffers.back()}), {{value}}};
    draft.stage.name = name + "_constant";
    draft.stage.description = "Gives a constant";
    drafts_.push_front(std::move(draft));
  }

  void AddNode(const ir::Node& node) {
    if (IsBeforeDesign(&node)) return;
    Draft draft{BlockStage(job_, node)};
    const auto is_read = [&](const ir::Value* output) { return readers_.contains({output}); };
    if (draft.stage.hardware && std::ranges::all_of(node.outputs, is_read)) {
      for (const ir::Value* value : StreamedValues(node))
        draft.signals.push_back({BehindViews(value)});
      if (std::ranges::all_of(draft.stage.hardware->choices(), &Choice::is_generated) &&
          rules::OperatorOf(node).has_loops())
        draft = WithStreaming(std::move(draft), node);
    } else {
      draft = FromLoops(node);
    }
    if (!draft.stage.hardware) return;
    draft.stage.name = StageName(node.name, node.op->name);
    draft.stage.description = absl::StrCat(node.op->name, " ", Quoted(node.name));
    draft.stage.node = &node;
    for (size_t k = 0; k < draft.signals.size(); ++k) {
      if (!draft.stage.ports[k].is_output) ++readers_[draft.signals[k]];
    }
    drafts_.push_front(std::move(draft));
  }

  // A generated stage may have only its widest folding, so loops that can stream stay on offer.
  Draft WithStreaming(Draft draft, const ir::Node& node) {
    const loops::Program program = semantics::StageCompute(node);
    if (!Lockstep::Of(program, draft.stage.ports[0].size) || program.can_fail) return draft;
    const Draft streaming = FromLoops(node);
    if (streaming.signals == draft.signals)
      draft.stage.hardware = Either(streaming.stage.hardware, draft.stage.hardware);
    return draft;
  }

  // It has no hardware if the node does nothing that matters.
  Draft FromLoops(const ir::Node& node) {
    if (!rules::OperatorOf(node).has_loops())
      throw Refusal("It has neither a `compute` nor a block.");
    const loops::Program program = semantics::StageCompute(node);
    Draft draft;
    std::vector<BufferPtr> streamed;
    std::vector<ir::Guard> guards = branches_.Around(node);
    const auto is_settled = [](const ir::Guard& guard) {
      return guard.condition().constant.has_value();
    };
    const auto is_shut = [&](const ir::Guard& guard) {
      return is_settled(guard) &&
             (guard.condition().constant->At(0).integer != 0) != guard.wanted();
    };
    if (std::ranges::any_of(guards, is_shut)) return {};
    std::erase_if(guards, is_settled);
    bool matters = program.can_fail;
    // The inputs were made first.
    for (const BufferPtr& buffer : program.buffers) {
      if (buffer->constant || buffer->role == Role::kLocal || buffer->size == 0) continue;
      const bool is_input = buffer->role == Role::kInput || buffer->role == Role::kInputSizes;
      const bool is_sizes = buffer->role == Role::kInputSizes || buffer->role == Role::kOutputSizes;
      const ir::Value* value = (is_input ? node.inputs : node.outputs)[buffer->operand];
      const Signal signal =
          is_sizes ? Signal{value, Signal::Part::kSizes} : Signal{BehindViews(value)};
      if (!is_input && !readers_.contains(signal)) continue;
      matters = matters || !is_input;
      streamed.push_back(buffer);
      draft.signals.push_back(signal);
    }
    if (!matters) return {};
    if (program.can_fail) {
      const Signal flag{node.outputs[0], Signal::Part::kFailure};
      failures_.push_back({flag, guards});
      draft.signals.push_back(flag);
      ++readers_[flag];
      for (const ir::Guard& guard : guards) ++readers_[{BehindViews(&guard.condition())}];
    }
    draft.stage = StageOf(program, streamed);
    draft.stage.pipeline_depth = commission_.depth_of(draft.stage);
    return draft;
  }

  // Gives a stage its streams, and each of them as many copies as it has readers.
  void Wire(Draft draft) {
    Stage& stage = draft.stage;
    stage.name = names_.New(stage.name);
    if (stage.terminal) {
      design_.terminals.push_back(terminals_[*stage.terminal]);
      stage.terminal = design_.terminals.size() - 1;
    }
    for (size_t k = 0; k < stage.ports.size(); ++k) {
      Port& port = stage.ports[k];
      port.stream = port.is_output ? NewStream(stage, port) : TakeCopy(draft.signals[k], stage);
    }
    design_.stages.push_back(stage);
    for (size_t k = 0; k < stage.ports.size(); ++k) {
      if (stage.ports[k].is_output) Fork(stage.ports[k], stage.name, draft.signals[k]);
    }
  }

  size_t NewStream(const Stage& writer, const Port& port) {
    design_.streams.push_back({names_.New(writer.name + "_" + port.name)});
    return design_.streams.size() - 1;
  }

  size_t TakeCopy(const Signal& signal, const Stage& reader) {
    std::deque<size_t>& copies = copies_[signal];
    if (copies.empty()) throw Error(reader.description + " reads a tensor that nothing writes.");
    const size_t stream = copies.front();
    copies.pop_front();
    return stream;
  }

  void Fork(Port rest, const std::string& writer, const Signal& signal) {
    for (int64_t k = 1; k < readers_.at(signal); ++k) {
      Stage fork = AddedStage(job_, "fork", rest, {});
      fork.name = names_.New(writer + "_fork");
      fork.description = "Copies the stream " + design_.streams[rest.stream].name;
      for (Port& port : fork.ports)
        port.stream = port.is_output ? NewStream(fork, port) : rest.stream;
      copies_[signal].push_back(fork.ports.at(1).stream);
      rest = fork.ports.at(2);
      design_.stages.push_back(std::move(fork));
    }
    copies_[signal].push_back(rest.stream);
  }

  const Job& job_;
  const Commission& commission_;
  ir::Branches branches_{job_.graph.Nodes()};
  // From a graph input to the node that the host applies to it.
  std::map<const ir::Value*, const ir::Node*> before_design_;
  std::deque<Draft> drafts_;
  std::vector<Terminal> terminals_;
  std::map<Signal, int64_t> readers_;
  std::vector<Failure> failures_;
  // The streams of a signal that have no reader yet.
  std::map<Signal, std::deque<size_t>> copies_;
  Identifiers names_;
  Design design_;
};

}  // namespace

Commission::Commission(const ir::Graph& graph, Identifiers words)
    : taken(std::move(words)),
      inputs(graph.inputs()),
      outputs(graph.outputs()),
      nodes(graph.Nodes()),
      work_cycles([](const loops::Program& program) { return MostIterations(program.body); }),
      generate(RequireNoneGenerated) {}

// Exporters put a long path before the part of a name that tells nodes apart.
std::string StageName(const std::string& node, const std::string& op) {
  constexpr size_t kLongest = 24;
  // What follows `~` counts the rewrites so far, and so would change from release to release.
  std::string name = node.substr(0, node.find_first_of(";~"));
  if (name.size() > kLongest) {
    const size_t cut = name.find_first_of("/._", name.size() - kLongest);
    name.erase(0, std::min(cut, name.size() - kLongest / 2));
  }
  return absl::StrCat(std::ranges::any_of(name, absl::ascii_isalnum) ? name : "node", "_",
                      op.substr(op.rfind('.') + 1));
}

const ir::Value* BehindViews(const ir::Value* value) {
  while (const ir::Value* viewed = Viewed(*value)) value = viewed;
  return value;
}

Design BuildNetwork(const Job& job, const Commission& commission) {
  return NetworkBuilder(job, commission).Build();
}

void InsertConverters(const Job& job, Design& design) {
  Identifiers names;
  for (const Stage& stage : design.stages) names.Reserve(stage.name);
  for (const Stream& stream : design.streams) names.Reserve(stream.name);
  std::vector<Stage> stages;
  for (Stage stage : design.stages) {
    for (size_t k = 0; k < stage.ports.size(); ++k) {
      Port& port = stage.ports[k];
      const Stream stream = design.streams[port.stream];
      const int64_t from = design.WidthAt(stream.writer);
      const int64_t to = stage.choice().widths[k];
      if (from == to) continue;
      Stage converter = AddedStage(job, "width_converter", port, {from, to});
      converter.name = names.New(absl::StrCat(stage.name, "_", port.name, "_converter"));
      converter.description =
          absl::StrCat("Turns words of ", Counted(from, "element"), " into words of ", to);
      converter.ports.at(0).stream = port.stream;
      converter.ports.at(1).stream = port.stream = design.streams.size();
      design.streams.push_back({names.New(converter.name + "_y")});
      stages.push_back(std::move(converter));
    }
    stages.push_back(std::move(stage));
  }
  design.stages = std::move(stages);
  design.Connect();
}

}  // namespace regraft::backends::dataflow
