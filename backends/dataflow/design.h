// A dataflow design: stages that run side by side, joined by streams. A stream carries one tensor
// per frame in row-major order, `width` elements to a word, through a FIFO.

#ifndef REGRAFT_BACKENDS_DATAFLOW_DESIGN_H_
#define REGRAFT_BACKENDS_DATAFLOW_DESIGN_H_

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "backends/dataflow/stage_body.h"
#include "engine/ir/graph.h"

namespace regraft::backends::dataflow {

// All but the cycles and the lanes are estimates.
struct Costs {
  // Loop iterations for one frame.
  int64_t cycles = 0;
  int64_t lanes = 0;
  // As logic.
  int64_t luts = 0;
  int64_t brams = 0;
  int64_t dsps = 0;
  int64_t flip_flops = 0;
  // LUTs that serve as RAM.
  int64_t ram_luts = 0;
  // In buffers and FIFOs, so without constants.
  int64_t ram_bits = 0;
  // The cycles by which a pipeline delays the words that it writes.
  int64_t depth = 0;

  // For parts that work side by side, so the cycles are those of the slower.
  void Add(const Costs& other);
  // The resources of so many copies.
  Costs Times(int64_t count) const;
};

// One implementation of a stage, with one folding.
struct Choice {
  std::string implementation;
  // The lowest is the best.
  size_t preference = 0;
  std::vector<std::pair<std::string, std::string>> parameters;
  Costs costs;
  // For each port.
  std::vector<int64_t> widths;
  // Whether the back end makes logic of the rule's constants. Its costs are then only a first
  // guess.
  bool is_generated = false;

  // As in "PE: 4, SIMD: 9".
  std::string ParameterText() const;
};

// The loop iteration in which each word of a frame passes a port.
struct Schedule {
  // Word k passes in step `first + k`, unless there is a table of int32.
  int64_t first = 0;
  std::optional<ir::Tensor> table;
};

struct Port {
  std::string name;
  bool is_output = false;
  ir::DType dtype;
  // Elements in a frame.
  int64_t size = 0;
  // Its place in Design::streams.
  size_t stream = 0;
};

class Prices;
struct Stage;

// The ways in which one stage can be built.
class Hardware {
 public:
  virtual ~Hardware() = default;

  const std::vector<Choice>& choices() const { return choices_; }
  // Whether a frame may take fewer cycles than its choice says.
  virtual bool DependsOnData() const { return false; }
  virtual Schedule ScheduleOf(const Stage& stage, size_t port) const = 0;
  virtual StageBody BodyOf(const Stage& stage) const = 0;

 protected:
  void Offer(Choice choice) { choices_.push_back(std::move(choice)); }

 private:
  std::vector<Choice> choices_;
};

// What the back end has made of a generated choice.
struct Generated {
  Costs costs;
  // Empty if the text of the stage after it has this one too.
  std::string source;
};

struct Stage {
  // An identifier, by which the folding file and the report know it too.
  std::string name;
  std::string description;
  // Null for a stage that the back end added.
  const ir::Node* node = nullptr;
  std::vector<Port> ports;
  std::shared_ptr<const Hardware> hardware;
  size_t chosen = 0;
  // The port of the design that it serves, if any, by its place in Design::terminals.
  std::optional<size_t> terminal;
  // As Costs::depth, for the finished stage.
  int64_t pipeline_depth = 0;
  std::shared_ptr<const Generated> generated;

  const Choice& choice() const { return hardware->choices()[chosen]; }
};

// The choices of both, which have the same ports.
std::shared_ptr<const Hardware> Either(std::shared_ptr<const Hardware> first,
                                       std::shared_ptr<const Hardware> second);

struct Stream {
  static constexpr int64_t kLeastDepth = 2;

  struct End {
    size_t stage = 0;
    size_t port = 0;
  };

  std::string name;
  End writer;
  End reader;
  // In words. With 0 it has no FIFO.
  int64_t depth = kLeastDepth;

  bool is_wire() const { return depth == 0; }
};

// An AXI-Stream port of the whole design.
struct Terminal {
  enum class Role : uint8_t { kInput, kOutput, kOutputSizes, kStatus };

  Role role = Role::kInput;
  // Which of the commission's inputs or outputs.
  size_t index = 0;
  std::string name;
  std::string description;
  ir::DType dtype;
  int64_t size = 0;
  // A node that the host carries out as it packs or unpacks the stream, or null.
  const ir::Node* on_host = nullptr;
  // For a float input that is read in an assumed fixed-point format: what its size must stay below.
  std::optional<double> limit;
};

struct Design {
  // Writers come before readers.
  std::vector<Stage> stages;
  std::vector<Stream> streams;
  std::vector<Terminal> terminals;
  std::shared_ptr<const Prices> prices;

  // Sets the ends of each stream from the ports of the stages.
  void Connect();

  const Port& PortAt(Stream::End end) const { return stages[end.stage].ports[end.port]; }
  int64_t WidthAt(Stream::End end) const { return stages[end.stage].choice().widths[end.port]; }
  int64_t WordBits(const Stream& stream) const;
  int64_t Words(const Stream& stream) const;
  // The port by which a terminal's stage meets the rest of the design.
  Stream::End EndOf(size_t terminal) const;
  // The bits of its AXI words, which are whole bytes.
  int64_t BeatBits(size_t terminal) const;

  // The first of the slowest stages.
  const Stage& Bottleneck() const;
  Costs FifoCosts(const Stream& stream) const;
  // With the FIFOs that it reads.
  Costs CostsWithFifos(const Stage& stage) const;
  Costs TotalCosts() const;
};

// From 1 up to `most`.
std::vector<int64_t> Divisors(int64_t number, int64_t most);

}  // namespace regraft::backends::dataflow

#endif  // REGRAFT_BACKENDS_DATAFLOW_DESIGN_H_
