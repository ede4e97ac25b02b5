#include "engine/loops/builder.h"

#include <iterator>
#include <utility>

#include "absl/cleanup/cleanup.h"

namespace regraft::loops {

using Type = Statement::Type;

Block Builder::Capture(const std::function<void()>& write) {
  Block outer = std::exchange(block_, {});
  const absl::Cleanup restore = [&] { block_ = std::move(outer); };
  write();
  return Take();
}

void Builder::Append(Block block) {
  block_.insert(block_.end(), std::make_move_iterator(block.begin()),
                std::make_move_iterator(block.end()));
}

VariablePtr Builder::NewVariable(const std::string& name, Kind kind, Range range, bool is_mutable) {
  return std::make_shared<Variable>(Variable{name, next_serial_++, kind, range, is_mutable});
}

BufferPtr Builder::NewBuffer(Buffer buffer) {
  buffer.serial = next_serial_++;
  buffer.range = buffer.constant ? Range::Of(*buffer.constant) : Range::Of(buffer.dtype);
  return std::make_shared<const Buffer>(std::move(buffer));
}

BufferPtr Builder::ConstantBuffer(const std::string& name, const ir::Tensor& tensor) {
  BufferPtr& buffer = constants_[&tensor.bytes()];
  if (!buffer || buffer->dtype != tensor.dtype()) {
    buffer = NewBuffer({.name = name,
                        .role = Buffer::Role::kConstant,
                        .dtype = tensor.dtype(),
                        .size = tensor.size(),
                        .constant = tensor});
  }
  return buffer;
}

ExprPtr Builder::Let(const std::string& name, const ExprPtr& value) {
  if (value->is_constant() || (value->variable && !value->variable->is_mutable)) return value;
  const VariablePtr variable = NewVariable(name, value->kind, value->range, false);
  Declare(variable, value);
  return Read(variable);
}

void Builder::Declare(const VariablePtr& variable, ExprPtr value) {
  block_.push_back({.type = Type::kDeclare, .variable = variable, .value = std::move(value)});
}

void Builder::Assign(const VariablePtr& variable, ExprPtr value) {
  block_.push_back({.type = Type::kAssign, .variable = variable, .value = std::move(value)});
}

void Builder::Store(const BufferPtr& buffer, ExprPtr index, ExprPtr value) {
  block_.push_back({.type = Type::kStore,
                    .buffer = buffer,
                    .index = std::move(index),
                    .value = std::move(value)});
}

void Builder::For(const std::string& name, const ExprPtr& from, const ExprPtr& to, bool may_break,
                  const std::function<void(const ExprPtr&)>& body) {
  if (to->range.high <= from->range.low) return;
  if (!may_break && from->is_constant() && to->is_constant() &&
      from->range.low + 1 == to->range.low) {
    body(from);
    return;
  }
  const ExprPtr end = Let("end", to);
  const VariablePtr counter =
      NewVariable(name, Kind::kInt, {from->range.low, to->range.high - 1}, false);
  counter->below = end;
  Block inside = Capture([&] { body(Read(counter)); });
  block_.push_back({.type = Type::kFor,
                    .variable = counter,
                    .index = from,
                    .value = end,
                    .body = std::move(inside)});
}

void Builder::If(ExprPtr condition, Block body, Block otherwise) {
  if (condition->is_constant()) {
    Append(condition->Is(0) ? std::move(otherwise) : std::move(body));
    return;
  }
  block_.push_back({.type = Type::kIf,
                    .value = std::move(condition),
                    .body = std::move(body),
                    .otherwise = std::move(otherwise)});
}

void Builder::BreakUnless(const ExprPtr& condition) {
  If(Unary(Op::kNot, condition), {{.type = Type::kBreak}}, {});
}

void Builder::Require(ExprPtr condition, std::string message) {
  if (condition->Is(1)) return;
  block_.push_back(
      {.type = Type::kRequire, .value = std::move(condition), .message = std::move(message)});
}

}  // namespace regraft::loops
