#include <algorithm>
#include <map>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/substitute.h"
#include "backends/rtl/loop_modules.h"
#include "backends/rtl/netlist.h"
#include "backends/rtl/verilog.h"

namespace regraft::backends::rtl {
namespace {

constexpr const char* kMachineBody =
    R"(  // Each state waits for its values to settle, or for its stream, and then acts.
  reg $0 state;
  reg $1 waited;
  reg $2 word;
  reg failed;
$3
$4$5$8
  always @(posedge clk) begin
    waited <= waited + 1'b1;
    case (state)
$6      default: state <= 0;
    endcase
    if (rst) begin
      state <= 0;
      waited <= 0;
      word <= 0;
      failed <= 0;
    end
  end
$7)";

bool HasOpenLoops(const loops::Block& block) {
  bool has_any = false;
  loops::ForEachStatement(block, [&](const loops::Statement& loop) {
    has_any = has_any || (loop.type == loops::Statement::Type::kFor &&
                          !(loop.index->is_constant() && loop.value->is_constant()));
  });
  return has_any;
}

// One state for each statement, and for each stream.
class Machine {
 public:
  Machine(const loops::Program& program, const std::string& name,
          const std::vector<dataflow::Port>& ports)
      : program_(program),
        ports_(ports),
        netlist_(
            /*is_pipeline=*/false,
            {[this](const loops::Variable& variable) { return registers_.at(variable.serial).net; },
             [this](const loops::Expr& load) {
               return netlist_.Fetch(arrays_.at(load.buffer->serial).name, *load.buffer,
                                     netlist_.Evaluate(*load.operands[0]));
             }},
            name) {
    for (const char* word : {"state", "waited", "word", "failed", "unused_state"})
      netlist_.names().Reserve(word);
    for (const dataflow::Port& port : ports) {
      for (const char* end : {"_data", "_valid", "_ready", "_advance", "_held", "_control"})
        netlist_.names().Reserve(port.name + end);
    }
    for (const loops::BufferPtr& buffer : program.buffers) {
      if (buffer->constant) continue;
      const std::string& array = arrays_[buffer->serial].name =
          netlist_.names().New(buffer->name + "_ram");
      absl::StrAppend(&declarations_, "  reg ", BitRange(buffer->dtype.bits), " ", array,
                      "[0:", std::max<int64_t>(buffer->size, 1) - 1, "];\n");
      unused_.push_back(array + "[0]");
    }
  }

  // Returns the most cycles that they take.
  double AddWork() {
    const size_t first = states_.size();
    const double cycles = Add(program_.body);
    Resolve(first, kFailure);
    return cycles;
  }

  LoopModule Print(const std::vector<loops::BufferPtr>& streamed) {
    int64_t most_words = 1;
    for (const dataflow::Port& port : ports_) most_words = std::max(most_words, port.size);
    bool has_worked = false;
    for (size_t k = 0; k < ports_.size(); ++k) {
      if (ports_[k].is_output && !std::exchange(has_worked, true)) AddWork();
      AddStream(ports_[k], k < streamed.size() ? streamed[k].get() : nullptr,
                k + 1 == ports_.size());
    }
    std::string cases;
    for (size_t k = 0; k < states_.size(); ++k)
      absl::StrAppend(&cases, "      ", k, ": ", states_[k], "\n");
    return {absl::Substitute(
                kMachineBody, BitRange(AddressBits(std::ssize(states_) + 1)),
                BitRange(AddressBits(longest_wait_ + 1)), BitRange(AddressBits(most_words)),
                declarations_, netlist_.Text("  "), streams_, cases,
                WrappedList("wire unused_state = &{", unused_, "};", "  "), WritePorts()),
            netlist_.Memories(), Pieces()};
  }

 private:
  struct Register {
    std::string name;
    int bits = 0;
    Netlist::Id net = 0;
  };

  struct Write {
    size_t state = 0;
    std::string when;
    std::string place;
    std::string value;
  };
  struct Array {
    std::string name;
    std::vector<Write> writes;
  };

  // These stand for the numbers of states that are not yet known.
  static constexpr const char* kFailure = "@failure";
  static constexpr const char* kLoopEnd = "@break";
  static constexpr const char* kSkip = "@skip";

  // Makes the states from `first` on jump to the next new state, where they have the mark.
  void Resolve(size_t first, const char* mark) {
    for (size_t k = first; k < states_.size(); ++k)
      absl::StrReplaceAll({{mark, absl::StrCat(states_.size())}}, &states_[k]);
  }

  std::vector<Piece> Pieces() const {
    std::vector<Piece> pieces = netlist_.Pieces();
    pieces.insert(pieces.end(), states_.size(), {"state", AddressBits(std::ssize(states_))});
    for (const auto& [serial, place] : registers_) pieces.push_back({"register", place.bits});
    for (const loops::BufferPtr& buffer : program_.buffers) {
      if (!buffer->constant) pieces.push_back({"variable", buffer->dtype.bits, buffer->size});
    }
    return pieces;
  }

  std::string Next() const { return absl::StrCat(states_.size() + 1); }

  // The states share one port for each array, since a block RAM has no more.
  std::string WritePorts() const {
    std::string text;
    for (const auto& [serial, array] : arrays_) {
      if (array.writes.empty()) continue;
      std::vector<std::string> times;
      std::string place;
      std::string value;
      for (const Write& write : array.writes) {
        const std::string is_here = absl::StrCat("state == ", write.state);
        times.push_back(absl::StrCat(is_here, " && ", write.when));
        const std::string choice = &write == &array.writes.back() ? "" : is_here + " ? ";
        absl::StrAppend(&place, choice, write.place, choice.empty() ? "" : "\n          : ");
        absl::StrAppend(&value, choice, write.value, choice.empty() ? "" : "\n          : ");
      }
      absl::StrAppend(&text, "\n  always @(posedge clk)\n    if (",
                      absl::StrJoin(times, "\n        || "), ")\n      ", array.name, "[", place,
                      "] <= ", value, ";\n");
    }
    return text;
  }

  std::string State(int wait, const std::string& action, const std::string& next) {
    longest_wait_ = std::max(longest_wait_, wait);
    return absl::StrCat(wait > 0 ? absl::StrCat("if (waited == ", wait, ") ") : "", "begin ",
                        action, action.empty() ? "" : " ", "state <= ", next, "; waited <= 0; end");
  }

  // Returns its cycles.
  double AddState(int wait, const std::string& action, const std::string& next) {
    states_.push_back(State(wait, action, next));
    return wait + 1;
  }

  // Returns the net once it has settled, and raises `wait` to that time.
  Netlist::Id Settled(const loops::Expr& expr, int& wait) {
    const Netlist::Id net = netlist_.Evaluate(expr);
    wait = std::max(wait, netlist_.SettlingTime(net));
    return netlist_.At(net, netlist_.SettlingTime(net));
  }

  double AddAssignment(const loops::Variable& variable, loops::Range range,
                       const loops::Expr& value) {
    Register& place = registers_[variable.serial];
    if (place.name.empty()) {
      place.name = netlist_.names().New(variable.name);
      place.bits = BitsFor(variable.kind, range);
      place.net = netlist_.External(place.name, place.bits, /*is_fixed=*/false);
      absl::StrAppend(&declarations_, "  reg signed ", BitRange(place.bits), " ", place.name,
                      ";\n");
      unused_.push_back(place.name);
    }
    int wait = 0;
    const std::string bits = netlist_.UseBits(Settled(value, wait), place.bits);
    return AddState(wait, absl::StrCat(place.name, " <= ", bits, ";"), Next());
  }

  double AddTest(const loops::Expr& condition, const char* otherwise, bool fails = false) {
    int wait = 0;
    const std::string truth = netlist_.UseTruth(Settled(condition, wait));
    return AddState(wait, fails ? absl::StrCat("failed <= !", truth, ";") : "",
                    absl::StrCat(truth, " ? ", Next(), " : ", otherwise));
  }

  double AddLoop(const loops::Statement& loop) {
    const loops::Range from = loop.index->range;
    const loops::Range to = loop.value->range;
    const double start = AddAssignment(*loop.variable, from.Union(to), *loop.index);
    const size_t head = states_.size();
    const double turns =
        std::max(static_cast<double>(to.high) - static_cast<double>(from.low), 0.0);
    const Register place = registers_.at(loop.variable->serial);
    const std::string count = absl::Substitute("$0 <= $0 + 1'b1;", place.name);
    if (loop.value->is_constant() && from.high < to.low) {
      const double body = Add(loop.body);
      const std::string last = netlist_.UseBits(netlist_.Constant(to.high - 1), place.bits);
      const double end =
          AddState(0, count, absl::StrCat(place.name, " == ", last, " ? ", Next(), " : ", head));
      Resolve(head, kLoopEnd);
      return start + turns * (body + end);
    }
    // Made by hand, since Binary() knows that the counter stays below its bound.
    const loops::Expr counter{.operation = {loops::Op::kVariable}, .variable = loop.variable};
    const double test =
        AddTest({.operation = {loops::Op::kLess},
                 .range = {0, 1},
                 .operands = {std::make_shared<const loops::Expr>(counter), loop.value}},
                kLoopEnd);
    double turn = test + Add(loop.body);
    turn += AddState(0, count, absl::StrCat(head));
    Resolve(head, kLoopEnd);
    return start + test + turn * turns;
  }

  // The quicker side waits, so that the data do not change a frame's cycles, unless a loop's bounds
  // change them anyway.
  double AddBranch(const loops::Statement& branch) {
    const size_t head = states_.size();
    const double test = AddTest(*branch.value, kSkip);
    const double if_true = Add(branch.body) + 1;
    const size_t jump = states_.size();
    states_.emplace_back();
    Resolve(head, kSkip);
    const double if_false = Add(branch.otherwise);
    constexpr double kLongestWait = 1 << 30;
    const bool is_open = HasOpenLoops(branch.body) || HasOpenLoops(branch.otherwise);
    const int lead =
        is_open ? 0 : static_cast<int>(std::clamp(if_true - if_false, -kLongestWait, kLongestWait));
    if (lead > 0) AddState(lead - 1, "", Next());
    states_[jump] = State(std::max(-lead, 0), "", absl::StrCat(states_.size()));
    return test + std::max(if_true, if_false);
  }

  double AddStore(const loops::Statement& store) {
    const loops::Buffer& buffer = *store.buffer;
    int wait = 0;
    const std::string index =
        netlist_.UseBits(Settled(*store.index, wait), AddressBits(buffer.size));
    const std::string value = netlist_.UseElement(Settled(*store.value, wait), buffer.dtype);
    Array& array = arrays_.at(buffer.serial);
    array.writes.push_back({states_.size(), absl::StrCat("waited == ", wait), index, value});
    return AddState(wait, absl::StrCat("/* Writes ", array.name, ". */"), Next());
  }

  double Add(const loops::Block& block) {
    using Type = loops::Statement::Type;
    double cycles = 0;
    for (const loops::Statement& statement : block) {
      switch (statement.type) {
        case Type::kFor:
          cycles += AddLoop(statement);
          break;
        case Type::kIf:
          cycles += AddBranch(statement);
          break;
        case Type::kStore:
          cycles += AddStore(statement);
          break;
        case Type::kBreak:
          cycles += AddState(0, "", kLoopEnd);
          break;
        case Type::kRequire:
          cycles += AddTest(*statement.value, kFailure, /*fails=*/true);
          break;
        default:
          cycles += AddAssignment(*statement.variable, statement.variable->range, *statement.value);
      }
    }
    return cycles;
  }

  // With no buffer, the stream says whether the frame has failed.
  void AddStream(const dataflow::Port& port, const loops::Buffer* buffer, bool is_last) {
    const std::string place = "word" + BitRange(AddressBits(port.size));
    const std::string element =
        buffer == nullptr ? "failed"
                          : absl::StrCat(arrays_.at(buffer->serial).name, "[", place, "]");
    const std::string is_here = absl::StrCat("state == ", states_.size());
    if (port.is_output) {
      absl::SubstituteAndAppend(
          &streams_,
          "\n  wire $0_advance;\n  reg $1 $0_held;\n  always @(posedge clk) if ($0_advance) "
          "$0_held <= $2;\n"
          "  assign $0_data = $0_held;\n",
          port.name, BitRange(port.dtype.bits),
          buffer != nullptr && program_.can_fail ? "failed ? 0 : " + element : element);
      streams_ += InstanceText("rg_pipeline", {}, port.name + "_control",
                               {{"clk", "clk"},
                                {"rst", "rst"},
                                {"starts", is_here},
                                {"advance", port.name + "_advance"},
                                {"y_valid", port.name + "_valid"},
                                {"y_ready", port.name + "_ready"}});
    } else {
      absl::StrAppend(&streams_, "\n  assign ", port.name, "_ready = ", is_here, ";\n");
      arrays_.at(buffer->serial)
          .writes.push_back({states_.size(), port.name + "_valid", place, port.name + "_data"});
    }
    states_.push_back(absl::Substitute(
        "if ($0) begin\n        word <= word + 1'b1;\n"
        "        if (word == $1) begin word <= 0; state <= $2; waited <= 0; end\n      end",
        port.name + (port.is_output ? "_advance" : "_valid"), port.size - 1,
        is_last ? "0; failed <= 0" : Next()));
  }

  const loops::Program& program_;
  const std::vector<dataflow::Port>& ports_;
  // These two are by serial number.
  std::map<int, Register> registers_;
  std::map<int, Array> arrays_;
  Netlist netlist_;
  std::vector<std::string> states_;
  int longest_wait_ = 0;
  std::string declarations_;
  std::string streams_;
  std::vector<std::string> unused_ = {"failed"};
};

}  // namespace

LoopModule MachineModule(const dataflow::BufferedBody& body, const dataflow::Stage& stage,
                         const std::string& name) {
  return Machine(body.program, name, stage.ports).Print(body.streamed);
}

double MachineCycles(const loops::Program& program) { return Machine(program, "", {}).AddWork(); }

}  // namespace regraft::backends::rtl
