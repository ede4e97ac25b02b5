#include "backends/dataflow/axi.h"

#include <algorithm>

#include "absl/strings/str_cat.h"

namespace regraft::backends::dataflow {
namespace {

class Axi : public Hardware {
 public:
  Axi(const Terminal& terminal, int64_t widest_beat_bits, const Prices& prices) {
    const int64_t most = std::max<int64_t>(widest_beat_bits / terminal.dtype.bits, 1);
    for (const int64_t width : Divisors(terminal.size, most)) {
      Costs costs = prices.OfPort(width * terminal.dtype.bits);
      costs.cycles = terminal.size / width;
      Offer({"axi", 0, {{"WIDTH", absl::StrCat(width)}}, costs, {width}});
    }
  }

  Schedule ScheduleOf(const Stage& /*stage*/, size_t /*port*/) const override { return {}; }

  StageBody BodyOf(const Stage& /*stage*/) const override { return TerminalBody{}; }
};

}  // namespace

Stage AxiStage(const Terminal& terminal, int64_t widest_beat_bits, const Prices& prices) {
  const bool is_input = terminal.role == Terminal::Role::kInput;
  return {.name = (is_input ? "receive_" : "send_") + terminal.name,
          .description = (is_input ? "Receives " : "Sends ") + terminal.description,
          .ports = {{is_input ? "y" : "x", is_input, terminal.dtype, terminal.size}},
          .hardware = std::make_shared<const Axi>(terminal, widest_beat_bits, prices)};
}

}  // namespace regraft::backends::dataflow
