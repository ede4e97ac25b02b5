#include "backends/hls/loop_stages.h"

#include <algorithm>
#include <bit>

#include "absl/strings/str_cat.h"
#include "backends/hls/lockstep.h"
#include "backends/hls/source_file.h"
#include "backends/printing/loop_printer.h"
#include "engine/base/error.h"

namespace regraft::backends::hls {
namespace {

using loops::BufferPtr;
using loops::Expr;
using loops::Op;
using loops::Statement;
using Role = loops::Buffer::Role;
using Type = Statement::Type;

constexpr const char* kPipeline = "#pragma HLS PIPELINE II=1 style=flp\n";

int64_t BitsOf(const Expr& expr) {
  if (expr.kind != loops::Kind::kInt) return expr.kind == loops::Kind::kFloat32 ? 32 : 64;
  const auto size = static_cast<uint64_t>(std::max(expr.range.high, ~expr.range.low));
  return static_cast<int64_t>(std::bit_width(size)) + (expr.range.low < 0 ? 1 : 0);
}

// A rough price for one operation, which has hardware of its own.
Costs PriceOf(const Expr& expr) {
  const Op op = expr.op();
  if (op <= Op::kLoad) return {};
  const int64_t bits = std::max(BitsOf(expr), BitsOf(*expr.operands.back()));
  const bool divides = op == Op::kDivide || op == Op::kRemainder;
  if (loops::IsFloat(expr.kind) || loops::IsFloat(expr.operands.back()->kind)) {
    const int64_t scale = bits > 32 ? 3 : 1;
    if (op == Op::kMath) return {.luts = 900 * scale, .dsps = 7 * scale};
    if (op == Op::kMultiply) return {.luts = 100 * scale, .dsps = 3 * scale};
    if (op == Op::kAdd || op == Op::kSubtract) return {.luts = 220 * scale, .dsps = 2 * scale};
    return {.luts = (divides ? 800 : op == Op::kConvert ? 300 : 60) * scale};
  }
  if (op == Op::kMultiply && bits > 10) return {.dsps = (bits + 26) / 27};
  return {.luts = divides && !expr.operands[1]->is_constant() ? bits * bits : bits};
}

Costs PriceOf(const loops::Block& block, const std::vector<BufferPtr>& buffers) {
  Costs costs;
  loops::ForEachStatement(block, [&](const Statement& statement) {
    for (const loops::ExprPtr& code : {statement.index, statement.value})
      loops::ForEachExpr(code, [&](const Expr& expr) { costs.Add(PriceOf(expr)); });
  });
  for (const BufferPtr& buffer : buffers) {
    if (buffer->constant) costs.AddMemory(buffer->size, buffer->dtype.bits);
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

  BufferNames NameBuffers(const Stage& stage, SourceFile& file, Identifiers& scope) const {
    for (const Port& port : stage.ports) scope.Reserve(port.name + "_stream");
    BufferNames names;
    for (const BufferPtr& buffer : program_.buffers) {
      names[buffer.get()] =
          buffer->constant ? file.FlatConstant(stage.name + "_" + buffer->name, *buffer->constant)
                           : scope.New(buffer->name);
    }
    return names;
  }

  const loops::Program& program() const { return program_; }
  const std::vector<BufferPtr>& streamed() const { return streamed_; }

 private:
  loops::Program program_;
  std::vector<BufferPtr> streamed_;
};

class Streaming : public LoopHardware {
 public:
  Streaming(const loops::Program& program, const std::vector<BufferPtr>& streamed,
            Lockstep lockstep, int64_t widest_word_bits)
      : LoopHardware(program, streamed), lockstep_(std::move(lockstep)) {
    int64_t most = widest_word_bits;
    for (const BufferPtr& buffer : streamed)
      most = std::min(most, widest_word_bits / buffer->dtype.bits);
    const Costs one = PriceOf(lockstep_.InWords(1), program.buffers);
    for (const int64_t width : Divisors(lockstep_.run(), most)) {
      const Costs costs{.cycles = streamed[0]->size / width,
                        .luts = 40 + width * one.luts,
                        .brams = width * one.brams,
                        .dsps = width * one.dsps};
      Offer({"streaming",
             0,
             {{"PE", absl::StrCat(width)}},
             costs,
             std::vector<int64_t>(streamed.size(), width)});
    }
  }

  Schedule ScheduleOf(const Stage& /*stage*/, size_t /*port*/) const override { return {}; }

  std::string PrintBody(const Stage& stage, SourceFile& file) const override {
    Identifiers scope(&file.identifiers());
    const BufferNames names = NameBuffers(stage, file, scope);
    const int64_t width = stage.choice().widths[0];
    std::string pragmas;
    std::string before = absl::StrCat(kPipeline, "    RG_CYCLE();\n");
    std::string after;
    for (const BufferPtr& buffer : program().buffers) {
      const std::string& name = names.at(buffer.get());
      if (!buffer->constant) {
        absl::StrAppend(&before, "    ", TypeName(buffer->dtype), " ", name, "[", width, "];\n",
                        "#pragma HLS ARRAY_PARTITION variable=", name, " complete\n");
      } else if (width > 1) {
        absl::StrAppend(&pragmas, "#pragma HLS BIND_STORAGE variable=", name, " type=rom_np\n");
      }
    }
    for (size_t k = 0; k < streamed().size(); ++k) {
      const Port& port = stage.ports[k];
      absl::StrAppend(port.is_output ? &after : &before,
                      "    rg::", port.is_output ? "put(" : "take(", port.name, "_stream, ",
                      names.at(streamed()[k].get()), ");\n");
    }
    const loops::Block words = lockstep_.InWords(width);
    const auto heading = [&](const Statement& loop, const std::string& /*indent*/) {
      return &loop == words.data() ? before : "#pragma HLS UNROLL\n";
    };
    std::string text = PrintLoops(words, names, scope, file.helpers(), heading);
    return pragmas + text.insert(text.rfind("  }\n"), after);
  }

 private:
  Lockstep lockstep_;
};

class Buffered : public LoopHardware {
 public:
  Buffered(const loops::Program& program, const std::vector<BufferPtr>& streamed)
      : LoopHardware(program, streamed) {
    // A day at 1 GHz.
    constexpr double kMostIterations = 1e14;
    const double iterations = MostIterations(program.body);
    if (iterations > kMostIterations) {
      throw Error(
          "its loops have no useful bound at compile time, and hardware needs one. In its "
          "`compute`, limit each count that depends on data with `min`.");
    }
    Costs costs = PriceOf(program.body, program.buffers);
    for (const BufferPtr& buffer : program.buffers) {
      if (buffer->constant) continue;
      costs.AddMemory(buffer->size, 8 * buffer->dtype.bytes());
      costs.ram_bits += 8 * buffer->ByteCount();
    }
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

  std::string PrintBody(const Stage& stage, SourceFile& file) const override {
    Identifiers scope(&file.identifiers());
    const BufferNames names = NameBuffers(stage, file, scope);
    std::string text;
    std::vector<std::string> parameters;
    std::vector<std::string> arguments;
    for (const BufferPtr& buffer : program().buffers) {
      if (buffer->constant) continue;
      arguments.push_back(names.at(buffer.get()));
      parameters.push_back(absl::StrCat(TypeName(buffer->dtype), " ", arguments.back(), "[",
                                        std::max<int64_t>(buffer->size, 1), "]"));
      absl::StrAppend(&text, "  static ", parameters.back(), ";\n");
    }
    const auto heading = [](const Statement& loop, const std::string& indent) {
      return HasLoops(loop.body) ? "" : absl::StrCat(kPipeline, indent, "RG_CYCLE();\n");
    };
    const std::string failed = scope.New("failed");
    std::string work = PrintLoops(Bounded(program().body), names, scope, file.helpers(), heading);
    if (program().can_fail) {
      // A function of its own can return early, and leave the stage to finish its frame.
      const std::string function = file.identifiers().New(stage.name + "_compute");
      file.Append(absl::StrCat("\n",
                               WrappedList("static uint8_t " + function + "(", parameters, ") {"),
                               work, "  return 0;\n}\n"));
      work = WrappedList(absl::StrCat("const uint8_t ", failed, "[1] = {", function, "("),
                         arguments, ")};", "  ");
    }
    for (size_t k = 0; k < stage.ports.size(); ++k) {
      const Port& port = stage.ports[k];
      if (port.is_output) text += std::exchange(work, "");
      absl::StrAppend(&text, "  rg::", port.is_output ? "put_all(" : "take_all(", port.name,
                      "_stream, ", k < streamed().size() ? names.at(streamed()[k].get()) : failed,
                      ");\n");
    }
    return text;
  }

 private:
  // The step of each port's first word.
  std::vector<int64_t> firsts_;
};

}  // namespace

Stage LoopStage(const loops::Program& program, const std::vector<BufferPtr>& streamed,
                int64_t widest_word_bits) {
  Stage stage;
  Identifiers names;
  for (const BufferPtr& buffer : streamed) {
    const bool is_output = buffer->role == Role::kOutput || buffer->role == Role::kOutputSizes;
    stage.ports.push_back({names.New(buffer->name), is_output, buffer->dtype, buffer->size});
  }
  if (program.can_fail) stage.ports.push_back({names.New("failed"), true, ir::kBool, 1});
  std::optional<Lockstep> lockstep =
      streamed.empty() ? std::nullopt : Lockstep::Of(program, streamed[0]->size);
  if (lockstep) {
    stage.hardware = std::make_shared<const Streaming>(program, streamed, std::move(*lockstep),
                                                       widest_word_bits);
  } else {
    stage.hardware = std::make_shared<const Buffered>(program, streamed);
  }
  return stage;
}

}  // namespace regraft::backends::hls
