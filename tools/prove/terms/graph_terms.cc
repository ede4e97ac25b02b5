#include "tools/prove/terms/graph_terms.h"

#include <algorithm>

#include "engine/base/limits.h"
#include "engine/rules/operator.h"
#include "engine/semantics/expansion.h"
#include "engine/semantics/staging.h"

namespace regraft::prove {
namespace {

class GraphRun {
 public:
  GraphRun(Terms& terms, std::vector<TermId>& checks, int nesting)
      : terms_(terms), checks_(checks), nesting_(nesting) {}

  std::vector<Elements> Run(const ir::Graph& graph, const std::vector<Elements>& inputs) && {
    if (!graph.states().empty()) throw OutOfReach("The graph has states.");
    if (nesting_ > limits::kNesting) throw OutOfReach("An `expand` never ends.");
    for (size_t k = 0; k < inputs.size(); ++k) values_[graph.inputs()[k].value] = inputs[k];
    for (const ir::Node* node : graph.Nodes()) {
      if (!node->is_unused()) RunNode(*node);
    }
    std::vector<Elements> outputs;
    for (const ir::Port& output : graph.outputs()) outputs.push_back(Of(*output.value));
    return outputs;
  }

 private:
  const Elements& Of(const ir::Value& value) {
    if (!value.constant) return values_.at(&value);
    const auto [entry, is_new] = values_.try_emplace(&value);
    const Kind kind = loops::KindOf(value.type.dtype);
    for (int64_t k = 0; is_new && k < value.constant->size(); ++k)
      entry->second.push_back(terms_.Constant(kind, value.constant->At(k)));
    return entry->second;
  }

  void RunNode(const ir::Node& node) {
    if (node.op == nullptr) throw OutOfReach("No rule file says what a node computes.");
    if (node.joins || node.region.control) throw OutOfReach("The graph has control flow.");
    for (const ir::Value* output : node.outputs) {
      if (output->use_count() > 0 && !output->type.is_fixed())
        throw OutOfReach("A size depends on the data.");
    }
    const rules::Operator& op = rules::OperatorOf(node);
    if (op.view) {
      RunView(*node.inputs[*op.view], *node.outputs[0]);
    } else if (op.has_loops()) {
      RunLoops(node);
    } else {
      RunExpansion(node);
    }
  }

  void RunView(const ir::Value& input, const ir::Value& output) {
    const ir::DType from = input.type.dtype;
    const ir::DType to = output.type.dtype;
    Elements elements = Of(input);
    if (from != to) {
      if (!from.is_int() || !to.is_int() || from.bytes() != to.bytes())
        throw OutOfReach("A node reads the bytes of a tensor as another dtype.");
      for (TermId& element : elements)
        element = terms_.Convert(element, ir::DType::Int(8 * to.bytes(), to.is_signed()));
    }
    values_[&output] = std::move(elements);
  }

  void RunLoops(const ir::Node& node) {
    using Role = loops::Buffer::Role;
    const loops::Program program = semantics::StageCompute(node);
    SymbolicMachine machine(terms_, checks_);
    for (const loops::BufferPtr& buffer : program.buffers) {
      if (buffer->role == Role::kInputSizes) throw OutOfReach("A size depends on the data.");
      if (buffer->role == Role::kInput)
        machine.Contents(*buffer) = Of(*node.inputs[buffer->operand]);
    }
    machine.Run(program.body);
    for (const loops::BufferPtr& buffer : program.buffers) {
      if (buffer->role == Role::kOutput)
        values_[node.outputs[buffer->operand]] = std::move(machine.Contents(*buffer));
    }
    for (const ir::Value* output : node.outputs) {
      if (output->use_count() > 0 && std::ssize(values_[output]) != output->type.ElementCount())
        throw OutOfReach("A `compute` never stores in one of its outputs.");
    }
  }

  void RunExpansion(const ir::Node& node) {
    const semantics::Expansion expansion = semantics::ExpansionOf(node);
    std::vector<Elements> inputs;
    inputs.reserve(expansion.inputs.size());
    for (const ir::Value* input : expansion.inputs) inputs.push_back(Of(*input));
    std::vector<Elements> outputs =
        GraphRun(terms_, checks_, nesting_ + 1).Run(expansion.graph, inputs);
    for (size_t k = 0; k < expansion.outputs.size(); ++k)
      values_[node.outputs[expansion.outputs[k]]] = std::move(outputs[k]);
  }

  Terms& terms_;
  std::vector<TermId>& checks_;
  int nesting_;
  std::map<const ir::Value*, Elements> values_;
};

}  // namespace

TermId AnyElement(Terms& terms, ir::DType dtype, Range range) {
  if (dtype == ir::kBipolar) return terms.Sum({{AnyElement(terms, ir::kBool), 2}}, -1);
  const Interval all = AllValuesOf(dtype);
  if (dtype.is_float()) return terms.Input(dtype, all);
  range = {std::max(range.low, all.low.integer), std::min(range.high, all.high.integer)};
  return range.low == range.high ? terms.Integer(range.low)
                                 : terms.Input(dtype, Interval::Of(range));
}

GraphTerms TermsOf(Terms& terms, const ir::Graph& graph, const std::vector<Elements>& inputs) {
  GraphTerms result;
  result.outputs = GraphRun(terms, result.checks, 0).Run(graph, inputs);
  return result;
}

}  // namespace regraft::prove
