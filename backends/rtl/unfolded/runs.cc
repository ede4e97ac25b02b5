#include "backends/rtl/unfolded/runs.h"

#include <algorithm>
#include <map>
#include <memory>

#include "absl/strings/str_cat.h"
#include "backends/dataflow/part.h"
#include "backends/dataflow/wires.h"
#include "backends/rtl/unfolded/circuit_text.h"
#include "backends/rtl/unfolded/generators.h"
#include "backends/rtl/verilog.h"
#include "engine/rules/setting_value.h"

namespace regraft::backends::rtl {
namespace {

using dataflow::Stage;

constexpr const char* kHeading =
    R"(// Unfolded stages, which take a word in every cycle. A number is kept as unsigned bits, less a
// constant that regraft has tracked. So no sign is extended, and `~` is enough to negate one.
// Each adder has a spare lowest bit, which keeps a synthesiser from merging it with the next.
)";

constexpr const char* kNoRegisters = "  assign y_valid = x_valid;\n  assign x_ready = y_ready;\n";

struct Built {
  // One for each stage.
  std::vector<std::shared_ptr<const dataflow::Generated>> stages;
  int64_t depth = 0;
};

Pace PaceOf(const Job& job, const dataflow::Part& part, double clock_mhz) {
  const rules::SettingValue all = rules::SettingOf(job.target, "adder_times");
  const rules::SettingValue times = all[all[part.family].is_given() ? part.family : "other"];
  const auto period = static_cast<int64_t>(std::min(1e6 / clock_mhz, 1e15));
  return {period - times["registers"].Count(), times["adder"].Count(), times["carry"].Count()};
}

std::string ControlText(int64_t depth) {
  if (depth == 0) return kNoRegisters;
  return "  wire advance;\n  assign x_ready = advance;\n" +
         InstanceText("rg_pipeline", {{"DEPTH", absl::StrCat(depth)}}, "control",
                      {{"clk", "clk"},
                       {"rst", "rst"},
                       {"starts", "x_valid"},
                       {"advance", "advance"},
                       {"y_valid", "y_valid"},
                       {"y_ready", "y_ready"}});
}

std::string SourceOf(const std::string& name, const std::vector<Stage*>& run,
                     const std::string& body) {
  std::vector<std::string> ports = {"input wire clk", "input wire rst"};
  for (const size_t k : {0, 1}) {
    const Stage& stage = k == 0 ? *run.front() : *run.back();
    const int64_t bits = stage.choice().widths[k] * stage.ports[k].dtype.bits;
    std::ranges::move(StreamPorts(k == 0 ? "x" : "y", bits, k == 1), std::back_inserter(ports));
  }
  return absl::StrCat(kHeading, "/* verilator lint_off UNUSED */\n", ModuleText(name, ports, body),
                      "/* verilator lint_on UNUSED */\n");
}

// A FIFO after the run serves as its last register.
Built Build(const Job& job, const std::vector<Stage*>& run, bool has_fifo, double clock_mhz) {
  constexpr int64_t kWideLutInputs = 6;
  const dataflow::Part part = dataflow::PartOf(job);
  const bool has_wide_luts = part.fabric.AsInts()[0] >= kWideLutInputs;
  Circuit circuit;
  std::vector<CircuitPart> parts;
  std::vector<Number> word = ReadWord(circuit, *run.front());
  for (const Stage* stage : run) {
    word = Generate(circuit, *stage, word, has_wide_luts);
    parts.push_back({"Stage: " + stage->description, circuit.gates().size()});
  }
  std::vector<Bits> results;
  results.reserve(word.size());
  for (const Number& element : word)
    results.push_back(ElementOf(circuit, element, run.back()->ports[1].dtype));
  parts.back().end = circuit.gates().size();

  const Cuts cuts = CutsOf(circuit, results, PaceOf(job, part, clock_mhz), !has_fifo);
  const std::vector<GateCosts> costs = CostsOf(circuit, results, cuts, has_wide_luts);
  Built built{.depth = std::ssize(cuts)};
  size_t gate = 0;
  for (size_t k = 0; k < run.size(); ++k) {
    const dataflow::Costs& guess = run[k]->choice().costs;
    dataflow::Generated generated{{.cycles = guess.cycles, .lanes = guess.lanes}};
    for (; gate < parts[k].end; ++gate)
      generated.costs.Add({.luts = costs[gate].luts, .flip_flops = costs[gate].flip_flops});
    if (k + 1 == run.size()) {
      generated.source =
          SourceOf(absl::StrCat(job.settings.name, "_", run[k]->name), run,
                   ControlText(built.depth) + CircuitText(circuit, results, cuts, parts));
    }
    built.stages.push_back(std::make_shared<const dataflow::Generated>(std::move(generated)));
  }
  return built;
}

// The generated stage that a wire leads to from this one, or null.
Stage* NextInRun(dataflow::Design& design, const Stage& stage) {
  const dataflow::Stream& stream = design.streams[stage.ports[1].stream];
  Stage& reader = design.stages[stream.reader.stage];
  return stream.is_wire() && reader.choice().is_generated ? &reader : nullptr;
}

}  // namespace

std::function<void(dataflow::Design&, double)> UnfoldedRuns(const Job& job) {
  const auto known = std::make_shared<std::map<std::string, Built>>();
  return [&job, known](dataflow::Design& design, double clock_mhz) {
    for (Stage& first : design.stages) {
      if (!first.choice().is_generated || first.generated) continue;
      if (!dataflow::IsWordByWord(design, first)) {
        throw dataflow::Fault(
            *job.library->FindRule(first.choice().implementation),
            "A generated block must have one input and one output, and move a word of each in "
            "every cycle.");
      }
      std::vector<Stage*> run;
      std::string key;
      for (Stage* stage = &first; stage != nullptr; stage = NextInRun(design, *stage)) {
        run.push_back(stage);
        absl::StrAppend(&key, stage->name, " ", stage->chosen, " ");
      }
      const bool has_fifo = !design.streams[run.back()->ports[1].stream].is_wire();
      if (has_fifo) key += "FIFO";
      if (!known->contains(key)) (*known)[key] = Build(job, run, has_fifo, clock_mhz);
      const Built& built = known->at(key);
      for (size_t k = 0; k < run.size(); ++k) {
        run[k]->generated = built.stages[k];
        run[k]->pipeline_depth = k + 1 == run.size() ? built.depth : 0;
      }
    }
  };
}

}  // namespace regraft::backends::rtl
