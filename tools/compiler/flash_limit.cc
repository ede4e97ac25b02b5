#include "tools/compiler/flash_limit.h"

#include <algorithm>
#include <map>
#include <optional>
#include <set>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "engine/base/text.h"
#include "re2/re2.h"

namespace regraft::compiler {
namespace {

using backends::Compilation;
using backends::Figures;
using Names = std::set<std::string>;
using Ranking = std::vector<std::pair<std::string, int64_t>>;

int64_t ValueOf(const Figures& figures, const std::string& key) {
  return figures.contains(key) ? figures.at(key) : 0;
}

Ranking LargestFirst(const Figures& sizes) {
  Ranking ranking(sizes.begin(), sizes.end());
  std::erase_if(ranking, [](const auto& entry) { return entry.second <= 0; });
  std::ranges::stable_sort(ranking, std::greater(), &Ranking::value_type::second);
  return ranking;
}

// The same as the back end stores them, if it says.
std::optional<int64_t> StoredBytes(const ir::Node& node, const Compilation& compilation) {
  const auto figures = compilation.node_figures.find(node.id);
  if (figures == compilation.node_figures.end() || !figures->second.contains("constant_bytes"))
    return std::nullopt;
  return figures->second.at("constant_bytes");
}

std::string LargestParts(const ir::Graph& graph, const Compilation& compilation,
                         const backends::FlashUse& use) {
  constexpr size_t kMost = 6;
  Figures parts = {{"the accelerator's commands", ValueOf(compilation.figures, "command_bytes")}};
  for (const auto& [name, bytes] : use.functions) parts["the function " + name] = bytes;
  for (const ir::Node* node : graph.Nodes()) {
    const std::optional<int64_t> stored = StoredBytes(*node, compilation);
    parts[absl::StrCat("the constants of ", node->Describe(), stored ? "" : ", before packing")] +=
        stored.value_or(PlainBytes(*node));
  }
  Ranking ranking = LargestFirst(parts);
  ranking.resize(std::min(ranking.size(), kMost));
  return Join(ranking, "", [](const auto& part) {
    return absl::StrCat(absl::Dec(part.second, absl::kSpacePad10), "  ", part.first, "\n");
  });
}

Names KernelRules(const ir::Graph& graph, const Compilation& compilation) {
  Names rules = compilation.micro_kernels;
  for (const ir::Node* node : graph.Nodes()) {
    if (node->kernel) rules.insert(node->kernel->rule);
  }
  return rules;
}

// The fewest kernels whose packing of constants adds `excess` bytes. None if all add less.
Names BulkyKernels(const ir::Graph& graph, const Compilation& compilation, int64_t excess) {
  Figures added;
  for (const ir::Node* node : graph.Nodes()) {
    if (node->kernel)
      added[node->kernel->rule] += StoredBytes(*node, compilation).value_or(0) - PlainBytes(*node);
  }
  Names rules;
  for (const auto& [rule, bytes] : LargestFirst(added)) {
    rules.insert(rule);
    excess -= bytes;
    if (excess <= 0) return rules;
  }
  return {};
}

// Another way to compile the model.
struct Alternative {
  Names disabled;
  bool favours_speed = false;
  int64_t flash_bytes = 0;

  std::string Options() const {
    std::vector<std::string> options;
    if (favours_speed) options.emplace_back("--optimize speed");
    for (const std::string& rule : disabled) options.push_back("--disable " + rule);
    return absl::StrJoin(options, " ");
  }
};

// Looks for options under which the model fits. It names only what it has compiled and measured.
class Adviser {
 public:
  Adviser(const Request& request, Names kernels, int64_t flash_bytes)
      : request_(request), kernels_(std::move(kernels)), least_{.flash_bytes = flash_bytes} {}

  // The ways that cost the least time come first.
  std::string Advice(const Names& bulky_kernels) {
    const bool favours_ram = request_.settings.goal == backends::Goal::kRam;
    if (favours_ram) Try({{}, true});
    if (!bulky_kernels.empty() && bulky_kernels != kernels_) Try({bulky_kernels, favours_ram});
    if (!kernels_.empty()) Try({kernels_, favours_ram});

    if (Fits()) {
      return absl::StrCat("It fits, in ", least_.flash_bytes, " bytes, with these options, which ",
                          least_.disabled.empty() ? "take more RAM" : "can make it much slower",
                          ":\n  ", least_.Options());
    }
    const std::string found = least_.Options().empty()
                                  ? "No option that was tried makes it smaller."
                                  : absl::StrCat("The least found is ", least_.flash_bytes,
                                                 " bytes, with ", least_.Options(), ".");
    return found + " It needs more flash, or a model with fewer or narrower weights.";
  }

 private:
  bool Fits() const { return least_.flash_bytes <= *request_.settings.flash_limit; }

  // If other kernels take the place of the disabled ones, it goes on to try without those too.
  void Try(Alternative way) {
    if (Fits()) return;
    Request request = request_;
    request.settings.flash_limit.reset();
    if (way.favours_speed) request.settings.goal = backends::Goal::kSpeed;
    for (const std::string& rule : way.disabled) request.disabled.push_back(RE2::QuoteMeta(rule));
    Names successors;
    try {
      Compiler compiler(request);
      compiler.Lower();
      const Compilation compilation = compiler.Compile();
      way.flash_bytes = MeasureFlash(compiler.Job(), compilation).bytes;
      successors = KernelRules(compiler.graph(), compilation);
    } catch (const Error&) {
      // The model needs those kernels, or breaks the limit on RAM this way.
      return;
    }
    if (way.flash_bytes < least_.flash_bytes) least_ = way;
    std::erase_if(successors, [&](const std::string& rule) { return kernels_.contains(rule); });
    if (successors.empty()) return;
    way.disabled.merge(successors);
    Try(way);
  }

  const Request& request_;
  const Names kernels_;
  Alternative least_;
};

}  // namespace

int64_t PlainBytes(const ir::Node& node) {
  int64_t bytes = 0;
  for (const ir::Value* input : node.inputs) {
    if (input != nullptr && input->constant) bytes += input->type.ByteCount();
  }
  return bytes;
}

backends::FlashUse MeasureFlash(const backends::Job& job, const Compilation& compilation) {
  const auto use = backends::BackendOf(job.target).MeasureFlash(job, compilation.files);
  if (use) return *use;
  throw Error(absl::StrCat("--flash-limit means nothing for the target ", job.target.name,
                           ", whose output is not built into a program. Leave it out."));
}

void CheckFlashLimit(const Request& request, const backends::Job& job, Compilation& compilation) {
  const backends::FlashUse use = MeasureFlash(job, compilation);
  const int64_t constants = ValueOf(compilation.figures, "constant_bytes");
  const int64_t commands = ValueOf(compilation.figures, "command_bytes");
  int64_t code = 0;
  for (const auto& [name, bytes] : use.functions) code += bytes;
  const std::string method =
      absl::StrCat("That is as `", use.compiler, "` builds it, without your program",
                   use.outside_routines.empty() ? "" : " or these library routines: ",
                   absl::StrJoin(use.outside_routines, ", "), ".");

  const int64_t limit = *request.settings.flash_limit;
  if (use.bytes > limit) {
    throw Error(
        absl::StrCat("it needs ", use.bytes, " bytes of flash, which is more than --flash-limit ",
                     limit, ".\n", method, "\nConstants take ", constants,
                     commands > 0 ? absl::StrCat(", commands ", commands) : "", " and code ", code,
                     ". The largest parts are:\n", LargestParts(job.graph, compilation, use),
                     Adviser(request, KernelRules(job.graph, compilation), use.bytes)
                         .Advice(BulkyKernels(job.graph, compilation, use.bytes - limit))));
  }
  compilation.figures["flash_bytes"] = use.bytes;
  compilation.figures["code_bytes"] = code;
  compilation.notes.push_back(
      absl::StrCat("Flash: ", use.bytes, " bytes, which leaves ", limit - use.bytes, ". ", method));
}

}  // namespace regraft::compiler
