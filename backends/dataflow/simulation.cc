#include "backends/dataflow/simulation.h"

#include <algorithm>
#include <cstring>
#include <deque>
#include <limits>

#include "absl/strings/str_cat.h"
#include "engine/base/text.h"

namespace regraft::backends::dataflow {
namespace {

// The step of a port that has moved all the words of a frame.
constexpr int64_t kNever = std::numeric_limits<int64_t>::max();

}  // namespace

int64_t Simulator::PortState::StepOf(int64_t index) const {
  if (index == words) return kNever;
  if (!schedule.table) return schedule.first + index;
  int32_t entry = 0;
  std::memcpy(&entry, schedule.table->bytes().data() + index * sizeof entry, sizeof entry);
  return entry;
}

Simulator::Simulator(const Design& design)
    : design_(design), period_(design.Bottleneck().choice().costs.cycles) {
  for (const Stage& stage : design.stages) {
    StageState& state = stages_.emplace_back(
        StageState{.cycles = stage.choice().costs.cycles, .pipeline_depth = stage.pipeline_depth});
    for (size_t k = 0; k < stage.ports.size(); ++k) {
      const Port& port = stage.ports[k];
      const Stream& stream = design.streams[port.stream];
      state.ports.push_back({stage.hardware->ScheduleOf(stage, k), port.stream,
                             (port.is_output ? stream.reader : stream.writer).stage, port.is_output,
                             design.Words(stream)});
    }
  }
}

bool Simulator::has_pipelines() const {
  return std::ranges::any_of(stages_,
                             [](const StageState& stage) { return stage.pipeline_depth > 0; });
}

void Simulator::Reset(Stalls stalls) {
  stalls_ = stalls;
  fifos_.clear();
  for (const Stream& stream : design_.streams)
    fifos_.push_back({std::vector<int64_t>(stream.depth, -1)});
  for (StageState& stage : stages_) {
    stage.start = -stage.cycles;
    stage.standstills.clear();
    stage.step_behind = stage.word_behind = 0;
    for (PortState& port : stage.ports) port.place = 0;
  }
}

int64_t Simulator::FrameEnd() const {
  int64_t end = 0;
  for (const StageState& stage : stages_) {
    if (std::ranges::none_of(stage.ports, &PortState::is_output))
      end = std::max(end, stage.RealStart() + stage.cycles);
  }
  return end;
}

std::optional<int64_t> Simulator::FirstFrameAt(int64_t interval, int64_t most_frames) {
  Reset(Stalls::kAtEnd);
  RunFrame(0);
  for (int64_t frame = 1; frame < most_frames; ++frame) {
    const int64_t last = FrameEnd();
    RunFrame(0);
    if (FrameEnd() - last == interval) return frame;
  }
  return std::nullopt;
}

Timing Simulator::Run(int64_t most_frames, Stalls stalls) {
  Reset(stalls);
  // How many frames back a FIFO's state reaches.
  int64_t memory = 1;
  for (const Stream& stream : design_.streams)
    memory = std::max(memory, (stream.depth - 1) / design_.Words(stream) + 1);

  Timing timing;
  kept_up_ = false;
  uint64_t last_lag = 0;
  int64_t steady_frames = 0;
  for (int64_t frame = 0; frame < most_frames + memory && steady_frames < memory; ++frame) {
    std::vector<int64_t> starts(stages_.size());
    std::ranges::transform(stages_, starts.begin(), &StageState::RealStart);
    const uint64_t last_checksum = checksum_;
    RunFrame(frame * period_);
    timing.deadlock = Deadlock();
    if (!timing.deadlock.empty()) return timing;
    timing.cycles_per_frame = 0;
    for (size_t k = 0; k < stages_.size(); ++k)
      timing.cycles_per_frame =
          std::max(timing.cycles_per_frame, stages_[k].RealStart() - starts[k]);
    if (frame == 0) timing.latency = FrameEnd();
    if (frame == 0) continue;
    // No word moves earlier in its frame than in the one before, so a lag of 0 means the same
    // times.
    const uint64_t lag = checksum_ - last_checksum;
    steady_frames = lag == last_lag ? steady_frames + 1 : lag == 0 ? 1 : 0;
    last_lag = lag;
  }
  kept_up_ = steady_frames >= memory && last_lag == 0;
  return timing;
}

// The order in which stages advance changes no time, so each runs until it must wait.
void Simulator::RunFrame(int64_t offered) {
  offered_ = offered;
  checksum_ = 0;
  std::deque<size_t> queue;
  for (StageState& stage : stages_) {
    stage.start = std::max(stage.start + stage.cycles, offered_ - stage.word_behind);
    for (PortState& port : stage.ports) {
      port.word = 0;
      port.step = port.StepOf(0);
    }
    stage.is_queued = true;
    queue.push_back(queue.size());
  }
  for (; !queue.empty(); queue.pop_front()) {
    StageState& stage = stages_[queue.front()];
    stage.is_queued = false;
    const bool stalls_at_end = stalls_ == Stalls::kAtEnd && stage.pipeline_depth > 0;
    if (!(stalls_at_end ? AdvancePipeline(stage) : Advance(stage))) continue;
    for (const PortState& port : stage.ports) {
      if (!std::exchange(stages_[port.peer].is_queued, true)) queue.push_back(port.peer);
    }
  }
}

bool Simulator::IsBlocked(const PortState& port) const {
  const Fifo& fifo = fifos_[port.stream];
  return fifo.count == (port.is_output ? std::ssize(fifo.times) : 0);
}

// Returns whether any word moved.
bool Simulator::Advance(StageState& stage) {
  for (bool has_moved = false;; has_moved = true) {
    int64_t step = kNever;
    for (const PortState& port : stage.ports) step = std::min(step, port.step);
    if (step == kNever) return has_moved;
    int64_t now = stage.start + step;
    for (const PortState& port : stage.ports) {
      if (port.step != step) continue;
      if (IsBlocked(port)) return has_moved;
      now = std::max(now, fifos_[port.stream].times[port.place] + 1);
    }
    stage.start = now - step;
    for (PortState& port : stage.ports) {
      if (port.step != step) continue;
      Move(port, now + (port.is_output ? stage.pipeline_depth : 0));
      port.step = port.StepOf(++port.word);
    }
  }
}

void Simulator::Move(PortState& port, int64_t time) {
  Fifo& fifo = fifos_[port.stream];
  fifo.times[port.place] = time;
  fifo.count += port.is_output ? 1 : -1;
  if (++port.place == fifo.times.size()) port.place = 0;
  checksum_ += time - offered_;
  ++moves_;
}

std::optional<int64_t> Simulator::ReadyTime(const StageState& stage,
                                            const std::vector<size_t>& ports) const {
  int64_t time = 0;
  for (const size_t k : ports) {
    const PortState& port = stage.ports[k];
    if (IsBlocked(port)) return std::nullopt;
    time = std::max(time, fifos_[port.stream].times[port.place] + 1);
  }
  return time;
}

// No later step can change when a result is written, so that is worked out as soon as possible.
bool Simulator::WriteResults(StageState& stage) {
  bool has_moved = false;
  for (; !stage.results.empty(); stage.results.pop_front()) {
    const Result& result = stage.results.front();
    const std::optional<int64_t> ready = ReadyTime(stage, result.ports);
    if (!ready) break;
    if (*ready > result.due + stage.word_behind) {
      stage.word_behind = *ready - result.due;
      stage.standstills.push_back({result.due, stage.word_behind});
    }
    for (const size_t k : result.ports) Move(stage.ports[k], result.due + stage.word_behind);
    has_moved = true;
  }
  return has_moved;
}

// As Advance(), but `start` is by the stage's own clock.
bool Simulator::AdvancePipeline(StageState& stage) {
  std::vector<size_t> reads;
  for (bool has_moved = false;; has_moved = true) {
    has_moved = WriteResults(stage) || has_moved;
    const int64_t step = std::ranges::min_element(stage.ports, {}, &PortState::step)->step;
    if (step == kNever) return has_moved;
    reads.clear();
    Result result;
    for (size_t k = 0; k < stage.ports.size(); ++k) {
      if (stage.ports[k].step == step)
        (stage.ports[k].is_output ? result.ports : reads).push_back(k);
    }
    const std::optional<int64_t> ready = ReadyTime(stage, reads);
    if (!ready) return has_moved;
    const auto soonest = [&] { return std::max(stage.start + step, *ready - stage.step_behind); };
    for (; !stage.standstills.empty() && stage.standstills.front().due <= soonest();
         stage.standstills.pop_front()) {
      stage.start = std::max(stage.start, stage.standstills.front().due - step);
      stage.step_behind = stage.standstills.front().behind;
    }
    const int64_t now = soonest();
    if (!stage.results.empty() && stage.results.front().due <= now) return has_moved;
    stage.start = now - step;
    for (const size_t k : reads) Move(stage.ports[k], now + stage.step_behind);
    for (PortState& port : stage.ports) {
      if (port.step == step) port.step = port.StepOf(++port.word);
    }
    result.due = now + stage.pipeline_depth;
    if (!result.ports.empty()) stage.results.push_back(std::move(result));
  }
}

// To blame is a full FIFO whose reader waits for a word on another.
std::string Simulator::Deadlock() const {
  const auto waits_for = [&](const StageState& stage, const PortState& port) {
    const int64_t step = std::ranges::min_element(stage.ports, {}, &PortState::step)->step;
    return step != kNever && port.step == step && IsBlocked(port);
  };
  std::string sentences;
  for (const Stream& stream : design_.streams) {
    const StageState& writer = stages_[stream.writer.stage];
    const StageState& reader = stages_[stream.reader.stage];
    if (!waits_for(writer, writer.ports[stream.writer.port])) continue;
    for (const PortState& port : reader.ports) {
      if (port.is_output || !waits_for(reader, port)) continue;
      absl::StrAppend(&sentences, sentences.empty() ? "" : " ", "The FIFO ", Quoted(stream.name),
                      " is full at a depth of ", stream.depth, ", while its reader waits for ",
                      Quoted(design_.streams[port.stream].name), ".");
    }
  }
  return sentences;
}

Timing Predict(Simulator& simulator) {
  constexpr int64_t kFramesToSettle = 24;
  constexpr int64_t kCyclesToSettle = 100'000;
  Timing bound = simulator.Run(kFramesToSettle);
  if (!bound.deadlock.empty() || !simulator.has_pipelines()) return bound;
  const bool kept_up = simulator.kept_up();
  Timing timing = simulator.Run(kept_up ? 0 : kFramesToSettle, Simulator::Stalls::kAtEnd);
  if (kept_up) timing.cycles_per_frame = bound.cycles_per_frame;
  const int64_t most = std::clamp<int64_t>(kCyclesToSettle / timing.cycles_per_frame, 4, 100);
  timing.settled_frame = simulator.FirstFrameAt(timing.cycles_per_frame, most).value_or(2);
  return timing;
}

}  // namespace regraft::backends::dataflow
