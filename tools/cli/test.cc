#include <algorithm>
#include <atomic>
#include <functional>
#include <iostream>
#include <thread>

#include "absl/strings/str_cat.h"
#include "engine/base/text.h"
#include "re2/re2.h"
#include "tools/cli/commands.h"
#include "tools/compiler/selection.h"
#include "tools/testing/operator_tests.h"
#include "tools/testing/rule_tests.h"

namespace regraft::cli {
namespace {

struct Task {
  std::string owner;
  Location where;
  std::function<void()> run;
  // Why it could not run, or how it failed.
  std::string skipped;
  std::string failure;
};

// The interpreter always runs, so a target that rewrites nothing would add nothing.
std::vector<const rules::Target*> ChooseTargets(const rules::Library& library,
                                                const std::vector<std::string>& names) {
  std::vector<const rules::Target*> targets;
  targets.reserve(names.size());
  for (const std::string& name : names) targets.push_back(&library.GetTarget(name));
  for (const rules::Target& target : library.targets()) {
    if (!names.empty() || target.backend.empty() || backends::BackendOf(target).MissingTool(target))
      continue;
    targets.push_back(&target);
  }
  std::erase_if(targets, [](const rules::Target* target) { return target->phases.empty(); });
  return targets;
}

void RunAll(std::vector<Task>& tasks) {
  std::atomic<size_t> next = 0;
  const auto work = [&] {
    for (size_t k = next++; k < tasks.size(); k = next++) {
      try {
        if (tasks[k].skipped.empty()) tasks[k].run();
      } catch (const std::exception& error) {
        tasks[k].failure = error.what();
      }
    }
  };
  std::vector<std::jthread> workers(std::max(1U, std::thread::hardware_concurrency()));
  for (std::jthread& worker : workers) worker = std::jthread(work);
}

bool Report(const std::vector<Task>& tasks) {
  int failed = 0;
  int skipped = 0;
  for (const Task& task : tasks) {
    if (task.failure.empty() && task.skipped.empty()) continue;
    ++(task.failure.empty() ? skipped : failed);
    std::cerr << task.where.ToString() << ": " << task.owner << ": "
              << (task.failure.empty() ? "skipped: " + task.skipped : task.failure) << "\n";
  }
  std::cout << std::ssize(tasks) - failed - skipped << " passed, " << failed << " failed"
            << (skipped == 0 ? "" : absl::StrCat(", ", skipped, " skipped")) << "\n";
  return failed == 0;
}

}  // namespace

bool Test(const TestOptions& options) {
  const rules::Library library(options.files.AllPaths());
  library.RequireNoMistakes();
  const compiler::Selection selection(options.files.paths);
  const RE2 filter(options.filter, RE2::Quiet);
  if (!filter.ok())
    throw Error(absl::StrCat("--filter ", Quoted(options.filter), ": ", filter.error(), "."));
  const std::vector<const rules::Target*> targets = ChooseTargets(library, options.targets);

  std::vector<Diagnostic> mistakes;
  rules::Reader reader(library, mistakes);
  std::vector<Task> tasks;
  for (const rules::Operator& op : library.operators()) {
    if (!selection.Has(op) || !RE2::PartialMatch(op.name, filter)) continue;
    for (const rules::TestCase& test : rules::ReadTests(reader, op)) {
      tasks.push_back({op.name, test.where,
                       [&, test] { testing::RunOperatorTest(library, op, test, targets); }});
    }
  }
  for (const rules::Rule& rule : library.rules()) {
    if (!selection.Has(rule) || !RE2::PartialMatch(rule.name, filter)) continue;
    for (const rules::TestCase& test : rules::ReadTests(reader, rule)) {
      tasks.push_back(
          {rule.name, test.where, [&, test] { testing::RunRuleTest(library, rule, test); }});
      if (!rule.kernel || test.refused) continue;
      tasks.back().skipped =
          backends::BackendOf(*test.target).MissingTool(*test.target).value_or("");
    }
  }
  RunAll(tasks);
  for (const Diagnostic& mistake : mistakes) {
    tasks.push_back({.owner = "test",
                     .where = mistake.where,
                     .failure = absl::StrCat(mistake.message, " ", mistake.fix)});
  }
  if (tasks.empty())
    throw Error(
        "there is no test to run. Add `tests` to an operator or a rule, or widen --filter.");
  return Report(tasks);
}

}  // namespace regraft::cli
