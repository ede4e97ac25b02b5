#ifndef REGRAFT_ENGINE_SEMANTICS_NODE_BUILDER_H_
#define REGRAFT_ENGINE_SEMANTICS_NODE_BUILDER_H_

#include <string>
#include <unordered_set>
#include <vector>

#include "engine/lang/evaluator.h"
#include "engine/rules/operator.h"

namespace regraft::semantics {

// Evaluates code that calls operators, and adds the nodes to a graph. It is a transaction: unless
// Keep() is called, they are removed again.
class NodeBuilder {
 public:
  NodeBuilder(ir::Graph& graph, lang::Evaluator& evaluator);
  NodeBuilder(const NodeBuilder&) = delete;
  NodeBuilder& operator=(const NodeBuilder&) = delete;
  ~NodeBuilder();

  // The tensor that the code gives, or each in its list. An entry is null for `none`.
  std::vector<ir::Value*> Build(const lang::Expr& code);

  // Builds what is to take the place of the outputs of `matched.back()`, or of `listed` if there
  // are any, and gives the new nodes their names, history and placement. An entry is null for an
  // output that is not used. Whether a result depends on one of `listed` is for the caller to
  // check.
  //
  // Throws an Error if the code is faulty, and a Refusal if it does not suit this match.
  std::vector<ir::Value*> BuildReplacement(const lang::Expr& code, const std::string& rule,
                                           const std::vector<ir::Node*>& matched,
                                           const std::vector<ir::Value*>& listed = {});

  // Binds the node's inputs and attributes, and builds its operator's `expand`.
  std::vector<ir::Value*> BuildExpansion(ir::Node& node);

  // Producers first.
  const std::vector<ir::Node*>& created() const { return created_; }
  void Keep() { is_kept_ = true; }

 private:
  lang::Value Call(const ir::Signature& op, const lang::List& inputs,
                   const lang::NamedValues& attributes);
  ir::Value* ValueOf(const lang::Value& tensor);
  ir::Value* ScalarFor(const lang::Value& number, const lang::List& inputs);
  ir::Value* Adapt(ir::Value* replacement, const ir::Value& old);
  void Inherit(const std::string& rule, const std::vector<ir::Node*>& matched,
               const ir::Node& root);

  ir::Graph& graph_;
  lang::Evaluator& evaluator_;
  std::vector<ir::Node*> created_;
  // New values whose quantisation the code did not state.
  std::unordered_set<const ir::Value*> adaptable_;
  bool is_kept_ = false;
};

// What events and histories call the expansion of an operator.
std::string ExpansionName(const ir::Signature& op);

}  // namespace regraft::semantics

#endif  // REGRAFT_ENGINE_SEMANTICS_NODE_BUILDER_H_
