#ifndef REGRAFT_ENGINE_LOOPS_BUILDER_H_
#define REGRAFT_ENGINE_LOOPS_BUILDER_H_

#include <functional>
#include <string>
#include <unordered_map>

#include "engine/loops/program.h"

namespace regraft::loops {

// Appends statements to the block that is being written.
class Builder {
 public:
  // Returns what `write` appends, in place of appending it.
  Block Capture(const std::function<void()>& write);
  void Append(Block block);
  Block Take() { return std::move(block_); }

  VariablePtr NewVariable(const std::string& name, Kind kind, Range range, bool is_mutable);
  // Numbers the buffer, and fills in the range of its elements.
  BufferPtr NewBuffer(Buffer buffer);
  // The same data gives the same buffer.
  BufferPtr ConstantBuffer(const std::string& name, const ir::Tensor& tensor);
  int next_serial() const { return next_serial_; }

  // Gives the value a name, unless it is already a constant or has one.
  ExprPtr Let(const std::string& name, const ExprPtr& value);
  void Declare(const VariablePtr& variable, ExprPtr value);
  void Assign(const VariablePtr& variable, ExprPtr value);
  void Store(const BufferPtr& buffer, ExprPtr index, ExprPtr value);
  // A loop of one turn is written without the loop, unless its body may break out of it.
  void For(const std::string& name, const ExprPtr& from, const ExprPtr& to, bool may_break,
           const std::function<void(const ExprPtr& counter)>& body);
  void If(ExprPtr condition, Block body, Block otherwise);
  void BreakUnless(const ExprPtr& condition);
  void Require(ExprPtr condition, std::string message);

 private:
  Block block_;
  int next_serial_ = 0;
  std::unordered_map<const void*, BufferPtr> constants_;
};

}  // namespace regraft::loops

#endif  // REGRAFT_ENGINE_LOOPS_BUILDER_H_
