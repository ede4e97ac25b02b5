#include "engine/rewrite/screening.h"

#include "engine/semantics/node_builder.h"
#include "engine/semantics/staging.h"
#include "engine/semantics/type_memo.h"

namespace regraft::rewrite {
namespace {

// An `expand` may never end, which is for the driver to report.
constexpr int kDeepestExpansion = 4;

// All that an operator's code can see of a node.
semantics::TypeKey KeyOf(const ir::Node& node) {
  semantics::TypeKey key;
  key.Add(node.op).AddTypes(node.inputs).AddTypes(node.outputs);
  for (const ir::Attribute& attribute : node.attributes) key.Add(attribute);
  for (const ir::Value* input : node.inputs) {
    key.Add(input != nullptr && input->constant ? static_cast<int64_t>(input->constant->Hash())
                                                : int64_t{0});
  }
  for (const ir::Value* output : node.outputs) key.Add(int64_t{output->use_count() > 0});
  return key;
}

}  // namespace

void Screening::Screen(ir::Node& node) {
  if (node.op == nullptr) return;
  node.placement = nullptr;
  try {
    RequireMeaning(node, 0);
  } catch (const Refusal& refusal) {
    node.placement = std::make_shared<const ir::Placement>(ir::Placement{"", refusal.what()});
  }
}

void Screening::Screen(ir::Graph& graph) {
  for (ir::Node* node : graph.Nodes()) Screen(*node);
}

void Screening::RequireMeaning(const ir::Node& node, int depth) {
  const rules::Operator& op = rules::OperatorOf(node);
  if (op.view) return;
  const semantics::TypeKey key = KeyOf(node);
  if (key.is_complete() && passed_.contains(key.bytes())) return;
  try {
    if (op.has_loops()) {
      semantics::StageCompute(node);
    } else if (op.expand && depth < kDeepestExpansion) {
      RequireExpansion(node, depth);
    }
  } catch (const Undecided&) {
    return;
  } catch (const Refusal&) {
    throw;
  } catch (const Error&) {
    // A limit on work, or a mistake in the code, says nothing about the node. Whatever needs that
    // code will report it.
    return;
  }
  if (key.is_complete()) passed_.insert(key.bytes());
}

void Screening::RequireExpansion(const ir::Node& node, int depth) {
  ir::Graph scratch = ir::IsolateNode(node, nullptr);
  lang::Evaluator evaluator;
  semantics::NodeBuilder builder(scratch, evaluator);
  builder.BuildExpansion(*scratch.Nodes()[0]);
  for (const ir::Node* part : builder.created()) RequireMeaning(*part, depth + 1);
}

}  // namespace regraft::rewrite
