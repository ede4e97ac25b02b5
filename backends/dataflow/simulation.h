// A cycle-level model of a design. A stage does one loop iteration in each cycle, and stalls until
// all the words of that iteration can move. A word can be read in the cycle after it is written,
// and its place in the FIFO is free in the cycle after that.

#ifndef REGRAFT_BACKENDS_DATAFLOW_SIMULATION_H_
#define REGRAFT_BACKENDS_DATAFLOW_SIMULATION_H_

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "backends/dataflow/design.h"

namespace regraft::backends::dataflow {

struct Timing {
  // Between frames, once that has settled.
  int64_t cycles_per_frame = 0;
  // From the start of the first frame to its last output word.
  int64_t latency = 0;
  // If the design stops for good, a sentence that names the FIFO to blame.
  std::string deadlock;
  // The first frame that ends that interval after the one before, if frames come as fast as they
  // are taken. A stage that starts with no input, as padding does, lets earlier ones end sooner.
  int64_t settled_frame = 1;
};

class Simulator {
 public:
  // When a pipeline waits for room in a FIFO.
  enum class Stalls : uint8_t {
    // Before the step that leads to the word. Hardware is never slower than this, whenever its
    // data come, so it is the model for sizing FIFOs and for finding deadlocks.
    kAtStart,
    // Once the word has reached its end, as hardware does. The whole pipeline then stands still.
    kAtEnd,
  };

  // The design must be folded and have its converters. Its depths may change between runs.
  explicit Simulator(const Design& design);

  // Offers a frame in every period of the slowest stage, until the intervals settle or
  // `most_frames` have passed.
  Timing Run(int64_t most_frames, Stalls stalls = Stalls::kAtStart);
  // As Timing::settled_frame.
  std::optional<int64_t> FirstFrameAt(int64_t interval, int64_t most_frames);
  // Whether the last run was seen to keep up with the slowest stage for ever.
  bool kept_up() const { return kept_up_; }

  bool has_pipelines() const;
  int64_t period() const { return period_; }
  // The words moved in all runs so far, as a measure of effort.
  int64_t moves() const { return moves_; }
  // The loop iteration in which a word passes one end of a stream.
  int64_t StepOf(Stream::End end, int64_t word) const {
    return stages_[end.stage].ports[end.port].StepOf(word);
  }

 private:
  struct Fifo {
    // For each place: when its word was written, or if it is free, when it was last read.
    std::vector<int64_t> times;
    int64_t count = 0;
  };
  struct PortState {
    Schedule schedule;
    size_t stream = 0;
    // The stage at the other end.
    size_t peer = 0;
    bool is_output = false;
    int64_t words = 0;
    // The next word, its step and its place in the FIFO.
    int64_t word = 0;
    int64_t step = 0;
    size_t place = 0;

    int64_t StepOf(int64_t index) const;
  };
  // Both have times by the stage's own clock, which stops while its pipeline stands still.
  struct Result {
    int64_t due = 0;
    std::vector<size_t> ports;
  };
  struct Standstill {
    int64_t due = 0;
    // How far that clock is behind afterwards.
    int64_t behind = 0;
  };
  struct StageState {
    std::vector<PortState> ports;
    int64_t cycles = 0;
    int64_t pipeline_depth = 0;
    // The cycle of step 0, had all the frame's stalls so far come before it.
    int64_t start = 0;
    // For Stalls::kAtEnd: the words in the pipeline, and the standstills that no step has met yet.
    std::deque<Result> results;
    std::deque<Standstill> standstills;
    // How far its clock is behind, at the last step and at the last word written.
    int64_t step_behind = 0;
    int64_t word_behind = 0;
    bool is_queued = false;

    int64_t RealStart() const { return start + step_behind; }
  };

  void Reset(Stalls stalls);
  void RunFrame(int64_t offered);
  // When the last word of the outputs has passed.
  int64_t FrameEnd() const;
  bool Advance(StageState& stage);
  bool AdvancePipeline(StageState& stage);
  bool WriteResults(StageState& stage);
  // When all of these ports can move a word, or nothing if that is not yet known.
  std::optional<int64_t> ReadyTime(const StageState& stage, const std::vector<size_t>& ports) const;
  void Move(PortState& port, int64_t time);
  bool IsBlocked(const PortState& port) const;
  std::string Deadlock() const;

  const Design& design_;
  int64_t period_;
  std::vector<StageState> stages_;
  std::vector<Fifo> fifos_;
  int64_t moves_ = 0;
  // Of the cycles in which this frame's words moved, counted from the time that it was offered.
  uint64_t checksum_ = 0;
  int64_t offered_ = 0;
  Stalls stalls_ = Stalls::kAtStart;
  bool kept_up_ = false;
};

// For a design whose FIFOs have their depths.
Timing Predict(Simulator& simulator);

}  // namespace regraft::backends::dataflow

#endif  // REGRAFT_BACKENDS_DATAFLOW_SIMULATION_H_
