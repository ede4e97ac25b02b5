#include "backends/dataflow/wires.h"

#include <algorithm>
#include <functional>

namespace regraft::backends::dataflow {
namespace {

class Run : public Hardware {
 public:
  Run(const Choice& first, const Choice& last) {
    Offer({.costs = {.cycles = first.costs.cycles}, .widths = {first.widths[0], last.widths[1]}});
  }

  Schedule ScheduleOf(const Stage& /*stage*/, size_t /*port*/) const override { return {}; }
  StageBody BodyOf(const Stage& /*stage*/) const override { return {}; }
};

}  // namespace

bool IsWordByWord(const Design& design, const Stage& stage) {
  return stage.ports.size() == 2 && !stage.ports[0].is_output && stage.ports[1].is_output &&
         std::ranges::all_of(stage.ports, [&](const Port& port) {
           return design.Words(design.streams[port.stream]) == stage.choice().costs.cycles;
         });
}

void LayWires(Design& design) {
  const auto suits = [&](const Stage& stage) {
    return (stage.choice().is_generated || stage.choice().implementation == "streaming") &&
           IsWordByWord(design, stage);
  };
  for (Stream& stream : design.streams) {
    const Stage& writer = design.stages[stream.writer.stage];
    const Stage& reader = design.stages[stream.reader.stage];
    if (suits(writer) && suits(reader) &&
        (writer.choice().is_generated || reader.choice().is_generated))
      stream.depth = 0;
  }
}

Design WithoutWires(Design design) {
  const auto writes_wire = [&](const Stage& stage) {
    return !stage.ports.empty() && stage.ports.back().is_output &&
           design.streams[stage.ports.back().stream].is_wire();
  };
  for (const Stage& writer : design.stages) {
    if (!writes_wire(writer)) continue;
    Stage& reader = design.stages[design.streams[writer.ports[1].stream].reader.stage];
    reader.hardware = std::make_shared<const Run>(writer.choice(), reader.choice());
    reader.chosen = 0;
    reader.ports[0] = writer.ports[0];
    reader.pipeline_depth += writer.pipeline_depth;
  }
  std::erase_if(design.stages, writes_wire);

  std::vector<size_t> places;
  places.reserve(design.streams.size());
  size_t kept = 0;
  for (const Stream& stream : design.streams) places.push_back(stream.is_wire() ? kept : kept++);
  std::erase_if(design.streams, [](const Stream& stream) { return stream.is_wire(); });
  for (Stage& stage : design.stages) {
    for (Port& port : stage.ports) port.stream = places[port.stream];
  }
  design.Connect();
  return design;
}

void CopyDepths(const Design& from, Design& design) {
  auto next = from.streams.begin();
  for (Stream& stream : design.streams) {
    if (stream.is_wire()) continue;
    next = std::find_if_not(next, from.streams.end(), std::mem_fn(&Stream::is_wire));
    stream.depth = (next++)->depth;
  }
}

}  // namespace regraft::backends::dataflow
