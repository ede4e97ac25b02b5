#include "tools/testing/checks.h"

#include <algorithm>
#include <atomic>
#include <map>
#include <span>
#include <thread>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "backends/backend.h"

namespace regraft::testing {
namespace {

// Past this, a larger batch saves little, and leaves cores idle.
constexpr size_t kBatchSize = 48;

struct Piece {
  TargetRun run;
  std::string failure;
};
using Batch = std::span<Piece* const>;

// Empty if it does not fail.
std::string FailureOf(const std::function<void()>& action) {
  try {
    action();
  } catch (const std::exception& error) {
    return error.what();
  }
  return "";
}

void AppendGraph(const ir::Graph& part, int64_t position, ir::Graph& whole) {
  ir::GraphCopier copier(whole);
  for (const ir::Port& input : part.inputs()) {
    const std::string name = absl::StrCat("in", whole.inputs().size());
    copier.Map(input.value, whole.AddInput(name, input.value->type));
  }
  for (const ir::Node* node : part.Nodes()) copier.Copy(*node)->position = position;
  for (const ir::Port& output : part.outputs())
    whole.AddOutput(absl::StrCat("out", whole.outputs().size()), copier.Copy(output.value));
}

std::vector<ir::Tensor> RunTogether(Batch batch) {
  ir::Graph graph;
  std::vector<ir::Tensor> inputs;
  int64_t position = 0;
  for (const Piece* piece : batch) {
    AppendGraph(piece->run.graph, position++, graph);
    inputs.insert(inputs.end(), piece->run.inputs.begin(), piece->run.inputs.end());
  }
  const rules::Target& target = *batch[0]->run.target;
  return backends::BackendOf(target)
      .Run({graph, target, {}, batch[0]->run.library}, inputs)
      .outputs;
}

// A piece is blamed for what it does alone. If the batch cannot be built or run, it is halved.
void RunBatch(Batch batch) {
  if (batch.size() == 1) {
    batch[0]->failure = FailureOf([&] { RunAlone(batch[0]->run); });
    return;
  }
  std::vector<ir::Tensor> outputs;
  if (!FailureOf([&] { outputs = RunTogether(batch); }).empty()) {
    RunBatch(batch.first(batch.size() / 2));
    RunBatch(batch.subspan(batch.size() / 2));
    return;
  }
  auto next = outputs.begin();
  for (Piece* piece : batch) {
    const std::vector<ir::Tensor> own(next, next + std::ssize(piece->run.graph.outputs()));
    next += std::ssize(own);
    const std::string together = FailureOf([&] { piece->run.judge(own); });
    if (together.empty()) continue;
    piece->failure = FailureOf([&] { RunAlone(piece->run); });
    if (!piece->failure.empty()) continue;
    piece->failure =
        absl::StrCat("on ", piece->run.target->name, ", beside other tests: ", together,
                     " Alone it passes, so it or one of them uses memory that is not its own.");
  }
}

void RunInBatches(std::vector<std::vector<Piece>>& pieces) {
  std::map<std::string, std::vector<Piece*>> by_target;
  for (std::vector<Piece>& of_check : pieces) {
    for (Piece& piece : of_check) by_target[piece.run.target->name].push_back(&piece);
  }
  std::vector<Batch> batches;
  for (const auto& [name, all] : by_target) {
    for (size_t k = 0; k < all.size(); k += kBatchSize)
      batches.push_back(Batch(all).subspan(k, std::min(kBatchSize, all.size() - k)));
  }
  InParallel(batches.size(), [&](size_t k) { RunBatch(batches[k]); });
}

// Bytes outside printable ASCII are spelled as in C, so the report is valid whatever they are.
std::string XmlText(const std::string& text) {
  std::string printable;
  for (const char c : text) {
    const bool is_plain = c == '\n' || (c >= ' ' && c <= '~');
    printable += is_plain ? std::string(1, c) : absl::CHexEscape(std::string(1, c));
  }
  return absl::StrReplaceAll(printable,
                             {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}, {"\"", "&quot;"}});
}

std::string TestCaseXml(const Check& check) {
  const std::string start = absl::StrCat(
      "    <testcase classname=\"", XmlText(check.owner), "\" name=\"", XmlText(check.name),
      "\" file=\"", XmlText(check.where.file->path), "\" line=\"", check.where.Line(), "\"");
  if (!check.failure.empty()) {
    return absl::StrCat(start, "><failure message=\"",
                        XmlText(check.failure.substr(0, check.failure.find('\n'))), "\">",
                        XmlText(check.failure), "</failure></testcase>\n");
  }
  if (check.skipped.empty()) return start + "/>\n";
  return absl::StrCat(start, "><skipped message=\"", XmlText(check.skipped), "\"/></testcase>\n");
}

}  // namespace

void InParallel(size_t count, const std::function<void(size_t)>& work) {
  std::atomic<size_t> next = 0;
  std::vector<std::jthread> workers(std::max(1U, std::thread::hardware_concurrency()));
  for (std::jthread& worker : workers) {
    worker = std::jthread([&] {
      for (size_t k = next++; k < count; k = next++) work(k);
    });
  }
}

void RunAlone(const TargetRun& run) {
  const rules::Target& target = *run.target;
  const backends::Job job{run.graph, target, {}, run.library};
  WithContext([&] { return "on " + target.name; },
              [&] { run.judge(backends::BackendOf(target).Run(job, run.inputs).outputs); });
}

void RunChecks(std::vector<Check>& checks) {
  std::vector<std::vector<Piece>> pieces(checks.size());
  InParallel(checks.size(), [&](size_t k) {
    if (!checks[k].skipped.empty() || !checks[k].failure.empty()) return;
    checks[k].failure = FailureOf([&] {
      for (TargetRun& run : checks[k].start()) pieces[k].push_back({std::move(run)});
    });
  });
  RunInBatches(pieces);
  InParallel(checks.size(), [&](size_t k) {
    for (const Piece& piece : pieces[k]) {
      if (piece.failure.empty()) continue;
      checks[k].failure = piece.failure;
      if (piece.run.explain) checks[k].failure = piece.run.explain(piece.failure);
      return;
    }
  });
}

std::string JUnitReport(const std::vector<Check>& checks) {
  struct Suite {
    std::string cases;
    int tests = 0;
    int failures = 0;
    int skipped = 0;
  };
  std::map<std::string, Suite> suites;
  for (const Check& check : checks) {
    Suite& suite = suites[check.where.file->path];
    suite.cases += TestCaseXml(check);
    ++suite.tests;
    suite.failures += check.failure.empty() ? 0 : 1;
    suite.skipped += check.skipped.empty() ? 0 : 1;
  }
  std::string xml = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n";
  for (const auto& [path, suite] : suites) {
    absl::StrAppend(&xml, "  <testsuite name=\"", XmlText(path), "\" tests=\"", suite.tests,
                    "\" failures=\"", suite.failures, "\" skipped=\"", suite.skipped, "\">\n",
                    suite.cases, "  </testsuite>\n");
  }
  return xml + "</testsuites>\n";
}

}  // namespace regraft::testing
