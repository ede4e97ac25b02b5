#include "tools/compiler/compiler.h"

#include <algorithm>
#include <filesystem>
#include <set>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "engine/base/read_log.h"
#include "engine/base/text.h"
#include "engine/base/usage_error.h"
#include "engine/formats/npy.h"
#include "engine/loops/budget.h"
#include "engine/rewrite/lowering.h"
#include "engine/rewrite/placement.h"
#include "re2/re2.h"
#include "tools/compiler/flash_limit.h"
#include "tools/compiler/missing_file.h"

namespace regraft::compiler {
namespace {

std::set<std::string> RulesMatching(const rules::Library& library,
                                    const std::vector<std::string>& patterns) {
  std::set<std::string> matching;
  for (const std::string& text : patterns) {
    const RE2 pattern(text, RE2::Quiet);
    if (!pattern.ok())
      throw UsageError(absl::StrCat("--disable ", Quoted(text), ": ", pattern.error(), "."));
    bool matches_any = false;
    for (const std::string& name : library.RuleNames()) {
      if (!RE2::FullMatch(name, pattern)) continue;
      matching.insert(name);
      matches_any = true;
    }
    if (!matches_any) {
      throw UsageError(absl::StrCat("--disable ", Quoted(text),
                                    " matches the whole name of no rule. ",
                                    DidYouMean(text, library.RuleNames())));
    }
  }
  return matching;
}

void SetHost(const rules::Library& library, const rules::Target& target, const std::string& name) {
  if (target.fallback == nullptr || target.fallback->backend == target.backend) {
    throw UsageError(absl::StrCat("--host is for an NPU, and no processor drives ", target.name,
                                  ". For a processor alone, name it with --target."));
  }
  const rules::Target& host = library.GetTarget(name);
  const rules::Target* last = &host;
  while (last != &target && last->fallback != nullptr) last = last->fallback;
  if (host.backend != target.fallback->backend || last == &target) {
    throw UsageError(absl::StrCat("--host must name a processor, such as ", target.fallback->name,
                                  ", and ", host.name, " is none."));
  }
  // The library is the compiler's own.
  const_cast<rules::Target&>(target).fallback = &host;
}

// For the rules that have a faster form and a smaller one. Null if the target has no such set.
lang::Value* GoalsOf(const rules::Target& target) {
  // The library is the compiler's own.
  lang::NamedValues& sets = const_cast<rules::Target&>(target).sets;
  const auto set = std::ranges::find(sets, "goals", &lang::NamedValues::value_type::first);
  return set == sets.end() ? nullptr : &set->second;
}

int64_t BytesIn(const ReadLog& log) {
  int64_t bytes = 0;
  for (const std::string& path : log.Paths())
    bytes += static_cast<int64_t>(std::filesystem::file_size(path));
  return bytes;
}

int64_t InputBytes(const Request& request) {
  if (!request.import.inputs) return 0;
  int64_t bytes = 0;
  for (const formats::InputFile& file : *request.import.inputs)
    bytes += file.tensor.type().ByteCount();
  return bytes;
}

}  // namespace

Compiler::Compiler(const Request& request) : Compiler(request, "") {
  // Trying takes a whole compilation, and only recurrent layers have two forms.
  if (lang::Value* goals = GoalsOf(*target_);
      goals != nullptr &&
      (request.settings.goal == backends::Goal::kRam ||
       (request.settings.ram_limit && !graph_.states().empty() && !OptionsFitWith("")))) {
    *goals = lang::Value::Of(lang::List{lang::Value::Of(std::string("ram"))});
  }
  const std::vector<std::string> others = backends::BackendOf(*target_).OtherSets(Job());
  if (others.empty() || OptionsFitWith("")) return;
  const auto fits = [this](const std::string& sets) { return OptionsFitWith(sets); };
  // If none fits, the back end says what is wrong with the options for the target as it is.
  if (const auto sets = std::ranges::find_if(others, fits); sets != others.end()) TakeSets(*sets);
}

Compiler::Compiler(const Request& request, const std::string& sets)
    : request_(request), library_(request.rule_paths) {
  library_.RequireNoMistakes();
  target_ = &library_.GetTarget(request.target);
  if (request.host) SetHost(library_, *target_, *request.host);
  backends::CheckOptions(request.settings, *target_);
  options_.is_enabled = [disabled = RulesMatching(library_, request.disabled)](
                            const rules::Rule& rule) { return !disabled.contains(rule.name); };
  options_.allows_inexact = request.allows_inexact;

  const ReadLog given;
  const std::string& path = request.model_file.empty() ? request.model : request.model_file;
  if (const std::string contents = ReadFile(path);
      const backends::Backend* claimant = backends::ClaimantOf(contents)) {
    throw Error(absl::StrCat(
        request.model, ": it is already compiled for ", *claimant->DeviceOf(contents),
        ". Give the model that it was made from, or use `regraft run` or `regraft disassemble`."));
  }
  formats::ImportOptions import = request.import;
  import.is_for_export = target_->accepts.Has(nullptr);
  import.assumptions = &assumptions_;
  for (const auto& [name, file] : request.constants) {
    import.constants.insert_or_assign(name, formats::InputFile{file, formats::ReadNpy(file)});
  }
  const loops::Budget budget(BytesIn(given) + InputBytes(request));
  formats::Model model = formats::ReadModel(path, library_, import);
  given_bytes_ = BytesIn(given) + InputBytes(request);
  graph_ = std::move(model.graph);
  source_ = std::move(model.source);
  tflite_ = std::move(model.tflite);
  if (!request.settings.options.empty()) {
    for (const ir::Node* node : graph_.Nodes()) model_nodes_.push_back(node->name);
  }
  options_.objector = backends::BackendOf(*target_).Objector(Job());
  if (!sets.empty()) TakeSets(sets);
}

void Compiler::TakeSets(const std::string& name) {
  const rules::Target* source = library_.FindTarget(name);
  if (source == nullptr) {
    throw Error(target_->where(), "unknown-target",
                absl::StrCat("A setting names the target ", Quoted(name), ", which no file has."));
  }
  // The library is this compiler's own, and placed nodes find their target in it by name.
  for (auto& [own, set] : const_cast<rules::Target*>(target_)->sets) {
    const auto other = std::ranges::find(source->sets, own, &lang::NamedValues::value_type::first);
    if (other != source->sets.end()) set = other->second;
  }
  assumptions_.push_back(source->doc);
}

bool Compiler::OptionsFitWith(const std::string& sets) const {
  Compiler trial(request_, sets);
  trial.Lower();
  const loops::Budget budget(given_bytes_);
  return WithContext(
      [&] { return request_.model; },
      [&] { return backends::BackendOf(*trial.target_).OptionsFit(trial.CheckedJob()); });
}

backends::Job Compiler::Job() const {
  backends::Settings settings = request_.settings;
  settings.model_nodes = model_nodes_;
  settings.disabled_rules = RulesMatching(library_, request_.disabled);
  return {graph_, *target_, settings, &library_, source_.get(), nullptr, tflite_.get()};
}

void Compiler::Disable(const std::string& rule) {
  options_.is_enabled = [rule, is_enabled = options_.is_enabled](const rules::Rule& each) {
    return each.name != rule && is_enabled(each);
  };
}

void Compiler::Lower(const rewrite::Listener& listener) {
  options_.listener = listener;
  const loops::Budget budget(given_bytes_);
  WithContext([&] { return request_.model; },
              [&] { rewrite::Lower(graph_, library_, *target_, options_); });
}

backends::Job Compiler::CheckedJob() const {
  // An open dimension comes first: it may be why a node could not be imported.
  if (!target_->accepts.Has(nullptr)) formats::RequireFixedInputs(graph_);
  try {
    rewrite::RequireAllPlaced(graph_);
  } catch (const Error& error) {
    if (assumptions_.empty()) throw;
    throw Error(absl::StrCat(error.what(), "\n", absl::StrJoin(assumptions_, "\n")));
  }
  return Job();
}

backends::Compilation Compiler::Compile() const {
  const loops::Budget budget(given_bytes_);
  return WithContext([&] { return request_.model; },
                     [&] {
                       backends::Compilation compilation =
                           backends::BackendOf(*target_).Compile(CheckedJob());
                       compilation.notes.insert(compilation.notes.begin(), assumptions_.begin(),
                                                assumptions_.end());
                       if (request_.settings.flash_limit)
                         CheckFlashLimit(request_, Job(), compilation);
                       SupplyMissingFile(*this, compilation);
                       return compilation;
                     });
}

backends::Outcome Compiler::Run() const {
  const loops::Budget budget(given_bytes_);
  std::vector<ir::Tensor> inputs;
  for (const formats::InputFile& file : request_.import.inputs.value())
    inputs.push_back(file.tensor);
  return WithContext([&] { return request_.model; },
                     [&] { return backends::BackendOf(*target_).Run(CheckedJob(), inputs); });
}

std::vector<backends::Outcome> Compiler::RunSteps(const backends::Steps& steps) const {
  const loops::Budget budget(given_bytes_ * std::ssize(steps));
  return WithContext([&] { return request_.model; },
                     [&] { return backends::BackendOf(*target_).RunSteps(CheckedJob(), steps); });
}

}  // namespace regraft::compiler
