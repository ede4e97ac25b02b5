#include "backends/dataflow/design.h"

#include <algorithm>

#include "backends/dataflow/prices.h"
#include "backends/memory/rounding.h"
#include "engine/base/text.h"

namespace regraft::backends::dataflow {
namespace {

class Union : public Hardware {
 public:
  Union(std::shared_ptr<const Hardware> first, std::shared_ptr<const Hardware> second)
      : first_(std::move(first)), second_(std::move(second)) {
    for (const Hardware* part : {first_.get(), second_.get()}) {
      for (const Choice& choice : part->choices()) Offer(choice);
    }
  }

  Schedule ScheduleOf(const Stage& stage, size_t port) const override {
    const Stage own = Narrowed(stage);
    return own.hardware->ScheduleOf(own, port);
  }

  StageBody BodyOf(const Stage& stage) const override {
    const Stage own = Narrowed(stage);
    return own.hardware->BodyOf(own);
  }

 private:
  Stage Narrowed(Stage stage) const {
    const bool is_first = stage.chosen < first_->choices().size();
    stage.hardware = is_first ? first_ : second_;
    stage.chosen -= is_first ? 0 : first_->choices().size();
    return stage;
  }

  std::shared_ptr<const Hardware> first_;
  std::shared_ptr<const Hardware> second_;
};

}  // namespace

void Costs::Add(const Costs& other) {
  cycles = std::max(cycles, other.cycles);
  lanes += other.lanes;
  luts += other.luts;
  brams += other.brams;
  dsps += other.dsps;
  flip_flops += other.flip_flops;
  ram_luts += other.ram_luts;
  ram_bits += other.ram_bits;
}

Costs Costs::Times(int64_t count) const {
  return {.luts = count * luts,
          .brams = count * brams,
          .dsps = count * dsps,
          .flip_flops = count * flip_flops,
          .ram_luts = count * ram_luts};
}

std::string Choice::ParameterText() const {
  return Join(parameters, ", ", [](const auto& each) { return each.first + ": " + each.second; });
}

std::shared_ptr<const Hardware> Either(std::shared_ptr<const Hardware> first,
                                       std::shared_ptr<const Hardware> second) {
  return std::make_shared<const Union>(std::move(first), std::move(second));
}

void Design::Connect() {
  for (size_t stage = 0; stage < stages.size(); ++stage) {
    for (size_t k = 0; k < stages[stage].ports.size(); ++k) {
      const Port& port = stages[stage].ports[k];
      Stream& stream = streams[port.stream];
      (port.is_output ? stream.writer : stream.reader) = {stage, k};
    }
  }
}

int64_t Design::WordBits(const Stream& stream) const {
  return WidthAt(stream.writer) * PortAt(stream.writer).dtype.bits;
}

int64_t Design::Words(const Stream& stream) const {
  return PortAt(stream.writer).size / WidthAt(stream.writer);
}

Stream::End Design::EndOf(size_t terminal) const {
  const auto stage = std::ranges::find(stages, std::optional(terminal), &Stage::terminal);
  return {static_cast<size_t>(stage - stages.begin()), 0};
}

int64_t Design::BeatBits(size_t terminal) const {
  return 8 * DivideUp(WidthAt(EndOf(terminal)) * terminals[terminal].dtype.bits, 8);
}

const Stage& Design::Bottleneck() const {
  return *std::ranges::max_element(stages, {},
                                   [](const Stage& stage) { return stage.choice().costs.cycles; });
}

Costs Design::FifoCosts(const Stream& stream) const {
  if (stream.is_wire()) return {};
  Costs costs = prices->OfFifo(stream.depth, WordBits(stream));
  costs.ram_bits = stream.depth * WordBits(stream);
  return costs;
}

Costs Design::CostsWithFifos(const Stage& stage) const {
  Costs costs = stage.generated ? stage.generated->costs : stage.choice().costs;
  for (const Port& port : stage.ports) {
    if (!port.is_output) costs.Add(FifoCosts(streams[port.stream]));
  }
  return costs;
}

Costs Design::TotalCosts() const {
  Costs total;
  for (const Stage& stage : stages) total.Add(CostsWithFifos(stage));
  return total;
}

std::vector<int64_t> Divisors(int64_t number, int64_t most) {
  std::vector<int64_t> divisors;
  for (int64_t each = 1; each <= std::min(number, most); ++each) {
    if (number % each == 0) divisors.push_back(each);
  }
  return divisors;
}

}  // namespace regraft::backends::dataflow
