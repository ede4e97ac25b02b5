#include "tools/cli/model_options.h"

#include <cmath>

#include "absl/strings/numbers.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "engine/base/text.h"
#include "re2/re2.h"

namespace regraft::cli {
namespace {

void AddShape(const std::string& text, compiler::Request& request) {
  const size_t equals = text.rfind('=');
  bool is_valid = equals != std::string::npos;
  std::vector<int64_t>& sizes = request.import.shapes[text.substr(0, equals)] = {};
  const std::string list = text.substr(equals + 1);
  for (const absl::string_view size : absl::StrSplit(list, ',')) {
    if (list.empty()) break;  // A scalar.
    is_valid = is_valid && absl::SimpleAtoi(size, &sizes.emplace_back()) && sizes.back() >= 0;
  }
  if (!is_valid) throw UsageError("Write it as NAME=1,3,96,96.");
}

void AddConstant(const std::string& text, compiler::Request& request) {
  const size_t equals = text.find('=');
  if (equals == std::string::npos || equals + 1 == text.size()) {
    throw UsageError("Write it as NAME=FILE.npy.");
  }
  request.constants[text.substr(0, equals)] = text.substr(equals + 1);
}

void AddStatePair(const std::string& text, compiler::Request& request) {
  std::string input;
  std::string output;
  if (!RE2::FullMatch(text, "([^=]+)=(.+)", &input, &output))
    throw UsageError("Write it as INPUT=OUTPUT, with the names that `regraft inspect` lists.");
  if (!request.import.states.emplace(input, output).second)
    throw UsageError("Give each input only one output.");
}

void AddGrid(const std::string& text, compiler::Request& request) {
  std::string name;
  std::string type;
  std::string step;
  ir::Grid grid;
  const bool has_form = RE2::FullMatch(text, R"((.*)=(\w+)(?:,(.+))?)", &name, &type, &step);
  grid.dtype = ir::DType::Parse(type).value_or(ir::kFloat32);
  if (!has_form || !grid.dtype.is_int() || (!step.empty() && !absl::SimpleAtof(step, &grid.step)) ||
      !std::isnormal(grid.step) || grid.step < 0) {
    throw UsageError("Write it as NAME=uint8 or, with a step, as NAME=int12,0.25.");
  }
  request.import.grids[name] = grid;
}

void SetGoal(const std::string& goal, compiler::Request& request) {
  request.settings.goal = goal == "ram" ? backends::Goal::kRam : backends::Goal::kSpeed;
}

std::vector<Option> SharedOptions(compiler::Request& request) {
  const auto with = [&request](void (*set)(const std::string&, compiler::Request&)) {
    return [&request, set](const std::string& text) { set(text, request); };
  };
  return {
      RulesOption(request.rule_paths),
      {"--disable", "REGEX", "Leaves out the rules whose whole name matches",
       Into(request.disabled), Use::kRepeated},
      {"--shape", "NAME=1,3,96,96", "The shape of an input with open dimensions", with(AddShape),
       Use::kRepeated},
      SignatureOption(request),
      {"--const", "NAME=FILE.npy", "Makes an input a constant", with(AddConstant), Use::kRepeated},
      {"--state", "INPUT=OUTPUT", "Keeps an output as the next run's input, from zero",
       with(AddStatePair), Use::kRepeated},
      GridOption(request),
      IoOption(request),
      {"--allow-inexact", "",
       "Lets a node run where its integer result can differ from the reference",
       Into(request.allows_inexact)},
      {"--optimize",
       "GOAL",
       "What to favour, by default speed",
       with(SetGoal),
       Use::kOptional,
       {"speed", "ram"}},
      {"--ram-limit", "BYTES", "Takes the fastest plan whose arena fits, as in 128K, or fails",
       Into(request.settings.ram_limit)},
  };
}

Option BackendOption(const backends::Option& option, backends::Settings& settings) {
  std::vector<std::string> owners;
  for (const auto& [backend, declared] : backends::AllOptions()) {
    if (IndexOfName(declared, option.name) >= 0) owners.push_back(backend);
  }
  return {.name = "--" + option.name,
          .value = option.value_name,
          .help = option.help,
          .store = [&settings,
                    name = option.name](const std::string& value) { settings.Add(name, value); },
          .use = option.is_repeated ? Use::kRepeated : Use::kOptional,
          .choices = option.choices,
          .heading = "For targets of the " + absl::StrJoin(owners, " or ") + " back end"};
}

}  // namespace

Option TargetOption(compiler::Request& request, Use use) {
  return {"--target", "TARGET", "Such as c, cortex-m4 or hls; `regraft targets` lists them",
          Into(request.target), use};
}

Option SignatureOption(compiler::Request& request) {
  return {"--signature", "NAME",
          "Which network of a .tflite file to take, by default serving_default",
          Into(request.import.signature)};
}

Option GridOption(compiler::Request& request) {
  return {"--grid", "NAME=DTYPE[,STEP]",
          "Declares that a float input holds only such integers, times the step",
          [&request](const std::string& text) { AddGrid(text, request); }, Use::kRepeated};
}

Option IoOption(compiler::Request& request) {
  const auto store = [&import = request.import](const std::string& form) {
    (form == "integer" ? import.has_integer_io : import.has_channels_last_io) = true;
  };
  return {"--io", "FORM",         "The form of the inputs and outputs",
          store,  Use::kRepeated, {"integer", "channels-last"}};
}

Option FlashLimitOption(compiler::Request& request) {
  return {"--flash-limit", "BYTES",
          "Builds the code, and fails unless it and the constants fit, as in 512K",
          Into(request.settings.flash_limit)};
}

Option HtmlOption(std::optional<std::string>& path) {
  return {"--html", "FILE", "Draws the graph, its memory and its costs as one HTML page",
          Into(path)};
}

void RequireNoIo(const compiler::Request& request) {
  if (request.import.has_integer_io || request.import.has_channels_last_io)
    throw Error("it is already compiled. For --io, give the model that it was made from.");
}

std::vector<Option> ModelOptions(compiler::Request& request, const std::vector<Option>& own,
                                 const std::optional<std::string>& only_backend) {
  std::vector<Option> options = {
      {"", "MODEL", only_backend == "onnx" ? "An .onnx file" : "An .onnx or .tflite file",
       Into(request.model), Use::kRequired}};
  options.insert(options.end(), own.begin(), own.end());
  for (Option& option : SharedOptions(request)) {
    option.heading = "For any model";
    options.push_back(option);
  }
  if (!only_backend) {
    options.push_back({.name = "--host",
                       .value = "TARGET",
                       .help = "The processor beside the NPU; by default cortex-m55",
                       .store = Into(request.host),
                       .heading = "For targets with an NPU"});
  }
  for (const auto& [backend, declared] : backends::AllOptions()) {
    if (backend != only_backend.value_or(backend)) continue;
    for (const backends::Option& option : declared) {
      // Back ends may share an option.
      if (IndexOfName(options, "--" + option.name) >= 0) continue;
      options.push_back(BackendOption(option, request.settings));
    }
  }
  return options;
}

}  // namespace regraft::cli
