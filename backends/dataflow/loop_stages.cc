#include "backends/dataflow/loop_stages.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "backends/dataflow/lockstep.h"
#include "backends/printing/spelling.h"
#include "engine/base/error.h"

namespace regraft::backends::dataflow {
namespace {

using loops::BufferPtr;
using loops::Expr;
using loops::Op;
using loops::Statement;
using Role = loops::Buffer::Role;
using Type = Statement::Type;

Costs PriceOf(const loops::Block& block, const std::vector<BufferPtr>& buffers, bool holds_frame,
              const Prices& prices) {
  Costs costs = prices.OfOperation("control", 0, false, false);
  loops::ForEachStatement(block, [&](const Statement& statement) {
    for (const loops::ExprPtr& code : {statement.index, statement.value})
      loops::ForEachExpr(code, [&](const Expr& expr) { costs.Add(prices.OfOperation(expr)); });
  });
  for (const BufferPtr& buffer : buffers) {
    if (buffer->constant || holds_frame)
      costs.Add(prices.OfMemory(buffer->size, buffer->dtype.bits, buffer->constant.has_value()));
  }
  return costs;
}

// Gives every loop a constant bound, which a synthesiser needs to state a latency.
loops::Block Bounded(loops::Block block) {
  loops::ForEachStatement(block, [](Statement& loop) {
    if (loop.type != Type::kFor || loop.value->is_constant()) return;
    // Made by hand, since Binary() knows that the counter stays below its bound.
    const Expr is_done{.operation = {Op::kLessOrEqual},
                       .range = {0, 1},
                       .operands = {loop.value, loops::Read(loop.variable)}};
    loop.body.insert(loop.body.begin(), {.type = Type::kIf,
                                         .value = std::make_shared<const Expr>(is_done),
                                         .body = {{.type = Type::kBreak}}});
    loop.value = loops::Integer(loop.value->range.high);
  });
  return block;
}

class LoopHardware : public Hardware {
 protected:
  LoopHardware(loops::Program program, std::vector<BufferPtr> streamed)
      : program_(std::move(program)), streamed_(std::move(streamed)) {}

  const loops::Program& program() const { return program_; }
  const std::vector<BufferPtr>& streamed() const { return streamed_; }

 private:
  loops::Program program_;
  std::vector<BufferPtr> streamed_;
};

class Streaming : public LoopHardware {
 public:
  Streaming(const loops::Program& program, const std::vector<BufferPtr>& streamed,
            Lockstep lockstep, const rules::Target& target, const Costs& one)
      : LoopHardware(program, streamed), lockstep_(std::move(lockstep)) {
    const int64_t widest_word_bits = target.NumberSetting("widest_word_bits");
    int64_t most = widest_word_bits;
    for (const BufferPtr& buffer : streamed)
      most = std::min(most, widest_word_bits / buffer->dtype.bits);
    for (const int64_t width : Divisors(lockstep_.run(), most)) {
      Costs costs = one.Times(width);
      costs.cycles = streamed[0]->size / width;
      Offer({"streaming",
             0,
             {{"PE", absl::StrCat(width)}},
             costs,
             std::vector<int64_t>(streamed.size(), width)});
    }
  }

  Schedule ScheduleOf(const Stage& /*stage*/, size_t /*port*/) const override { return {}; }

  StageBody BodyOf(const Stage& stage) const override {
    return StreamingBody{program(), streamed(), lockstep_.InWords(stage.choice().widths[0])};
  }

 private:
  Lockstep lockstep_;
};

class Buffered : public LoopHardware {
 public:
  Buffered(const loops::Program& program, const std::vector<BufferPtr>& streamed, double iterations,
           Costs costs)
      : LoopHardware(program, streamed) {
    // A day at 1 GHz.
    constexpr double kMostIterations = 1e14;
    if (iterations > kMostIterations) {
      throw Error(
          "its loops have no useful bound at compile time, and hardware needs one. In its "
          "`compute`, limit each count that depends on data with `min`.");
    }
    for (const BufferPtr& buffer : program.buffers)
      costs.ram_bits += buffer->constant ? 0 : 8 * buffer->ByteCount();
    auto work = static_cast<int64_t>(iterations);
    const auto pass = [&](int64_t words, bool is_output) {
      if (is_output) costs.cycles += std::exchange(work, 0);
      firsts_.push_back(costs.cycles);
      costs.cycles += words;
    };
    for (const BufferPtr& buffer : streamed)
      pass(buffer->size, buffer->role == Role::kOutput || buffer->role == Role::kOutputSizes);
    if (program.can_fail) pass(1, true);
    Offer({"buffered", 0, {}, costs, std::vector<int64_t>(firsts_.size(), 1)});
  }

  bool DependsOnData() const override { return !HasFixedIterations(program().body); }
  Schedule ScheduleOf(const Stage& /*stage*/, size_t port) const override {
    return {firsts_[port]};
  }

  StageBody BodyOf(const Stage& /*stage*/) const override {
    return BufferedBody{program(), streamed(), Bounded(program().body)};
  }

 private:
  // The step of each port's first word.
  std::vector<int64_t> firsts_;
};

}  // namespace

Costs PriceOfLoops(const Stage& stage, const Prices& prices) {
  const StageBody body = stage.hardware->BodyOf(stage);
  if (const auto* streaming = std::get_if<StreamingBody>(&body))
    return PriceOf(streaming->words, streaming->program.buffers, false, prices);
  const loops::Program& program = std::get<BufferedBody>(body).program;
  return PriceOf(program.body, program.buffers, true, prices);
}

Stage LoopStage(const loops::Program& program, const std::vector<BufferPtr>& streamed,
                const rules::Target& target, const Prices& prices, const WorkCycles& work_cycles,
                const LanePrice& price_of) {
  Stage stage;
  Identifiers names;
  for (const BufferPtr& buffer : streamed) {
    const bool is_output = buffer->role == Role::kOutput || buffer->role == Role::kOutputSizes;
    stage.ports.push_back({names.New(buffer->name), is_output, buffer->dtype, buffer->size});
  }
  if (program.can_fail) stage.ports.push_back({names.New("failed"), true, ir::kBool, 1});
  const std::optional<Lockstep> lockstep =
      streamed.empty() ? std::nullopt : Lockstep::Of(program, streamed[0]->size);
  const double iterations = lockstep ? 0 : work_cycles(program);
  const auto at_price = [&](const Costs& lane) -> std::shared_ptr<const Hardware> {
    if (lockstep)
      return std::make_shared<const Streaming>(program, streamed, *lockstep, target, lane);
    return std::make_shared<const Buffered>(program, streamed, iterations, lane);
  };
  // The price is worked out from the body of the first choice.
  stage.hardware = at_price({});
  stage.hardware = at_price(price_of(stage, prices));
  return stage;
}

}  // namespace regraft::backends::dataflow
