#include "engine/semantics/shape_arithmetic.h"

#include <algorithm>

#include "engine/base/limits.h"
#include "engine/lang/arithmetic.h"
#include "engine/loops/unrolling.h"
#include "engine/rules/operator.h"
#include "engine/semantics/staging.h"

namespace regraft::semantics {
namespace {

using Role = loops::Buffer::Role;
using Exprs = std::vector<loops::ExprPtr>;

// `nodes_left` bounds the work.
std::optional<Exprs> Trace(const ir::Value& value, lang::Stage& stage, int& nodes_left) {
  if (!value.type.is_fixed() || value.type.ElementCount() > limits::kRank) return std::nullopt;
  if (value.constant) {
    Exprs constants(value.constant->size());
    for (int64_t k = 0; k < std::ssize(constants); ++k) {
      constants[k] = loops::Constant(loops::KindOf(value.type.dtype), value.constant->At(k));
    }
    return constants;
  }
  const ir::Node* node = value.producer;
  if (--nodes_left < 0 || node == nullptr || node->op == nullptr) return std::nullopt;
  const rules::Operator& op = rules::OperatorOf(*node);
  if (op.view) {
    const ir::Value& viewed = *node->inputs[*op.view];
    return viewed.type.dtype == value.type.dtype ? Trace(viewed, stage, nodes_left) : std::nullopt;
  }
  if (!op.has_loops()) return std::nullopt;

  const loops::Program program = StageCompute(*node);
  loops::Elements elements;
  const loops::Buffer* result = nullptr;
  for (const loops::BufferPtr& buffer : program.buffers) {
    if (buffer->role == Role::kOutput && node->outputs[buffer->operand] == &value) {
      result = buffer.get();
    } else if (buffer->role == Role::kInputSizes) {
      for (const ir::Dim& dim : node->inputs[buffer->operand]->type.shape) {
        elements[buffer.get()].push_back(lang::ToIndex(stage.SizeOf(dim)));
      }
    } else if (buffer->role == Role::kInput) {
      std::optional<Exprs> input = Trace(*node->inputs[buffer->operand], stage, nodes_left);
      if (!input) return std::nullopt;
      elements[buffer.get()] = std::move(*input);
    }
  }
  if (result == nullptr || !loops::Unroll(program.body, elements) ||
      std::ranges::count(elements[result], nullptr) > 0) {
    return std::nullopt;
  }
  return elements[result];
}

}  // namespace

std::optional<lang::List> ElementsFromShapes(const ir::Value& value, lang::Stage& stage) {
  int nodes_left = limits::kNesting;
  try {
    const std::optional<Exprs> exprs = Trace(value, stage, nodes_left);
    if (!exprs) return std::nullopt;
    lang::List elements;
    for (const loops::ExprPtr& expr : *exprs) elements.push_back(lang::Value::Of(expr));
    return elements;
  } catch (const Refusal&) {
    return std::nullopt;
  }
}

}  // namespace regraft::semantics
