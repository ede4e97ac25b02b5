#include "tools/firmware/board_log.h"

#include <algorithm>
#include <optional>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "engine/base/error.h"
#include "engine/base/files.h"
#include "engine/base/text.h"
#include "re2/re2.h"

namespace regraft::firmware {
namespace {

// A self-test prints only ASCII, so without its zero bytes UTF-16 reads the same.
std::string PlainText(std::string text) {
  std::erase(text, '\0');
  RE2::GlobalReplace(&text, RE2(R"(\x1B\[[0-9;?]*[A-Za-z])", RE2::Latin1), "");
  return absl::StrReplaceAll(text, {{"\r\n", "\n"}, {"\r", "\n"}});
}

// The end of a name tells nodes apart. What is left cannot act on a terminal, or pass for a line of
// the log.
std::string PlainName(const std::string& name) {
  constexpr size_t kLongest = 32;
  std::string text = name.substr(0, name.find(';'));
  if (text.size() > kLongest) text = "..." + text.substr(text.size() - kLongest + 3);
  static const RE2 kOthers(R"([^\w./~])", RE2::Latin1);
  RE2::GlobalReplace(&text, kOthers, "_");
  return text;
}

// What follows one `self-test begin`.
struct Attempt {
  int64_t line = 0;
  std::string name;
  std::string build;
  LoggedRun run;
  bool has_ended = false;
  // Why it cannot be trusted.
  std::optional<std::string> damage;
};

// A terminal may put anything before and after the text of a line.
class LogReader {
 public:
  void Read(const std::string& line) {
    ++line_;
    if (!absl::StrContains(line, "self-test ")) return;
    if (Attempt next{line_}; RE2::PartialMatch(line, begin_, &next.name, &next.build)) {
      attempts_.push_back(std::move(next));
    } else if (!attempts_.empty() && !attempts_.back().has_ended) {
      ReadInto(line, attempts_.back());
    } else if (RE2::PartialMatch(line, layer_) || RE2::PartialMatch(line, end_)) {
      stray_line_ = stray_line_.value_or(line_);
      has_stray_failure_ = has_stray_failure_ || absl::StrContains(line, "end: FAIL");
    }
  }

  const std::vector<Attempt>& attempts() const { return attempts_; }
  // The first that is of a run whose beginning is missing.
  std::optional<int64_t> stray_line() const { return stray_line_; }
  bool has_stray_failure() const { return has_stray_failure_; }

 private:
  void ReadInto(const std::string& line, Attempt& attempt) const {
    LoggedRun& run = attempt.run;
    const auto damage = [&](const std::string& how) {
      if (!attempt.damage) attempt.damage = absl::StrCat("at line ", line_, ", ", how);
    };
    LoggedRun::Layer layer;
    size_t number = 0;
    int64_t total = 0;
    std::string word;
    if (RE2::PartialMatch(line, layer_, &number, &word, &layer.time, &layer.result)) {
      if (number != run.layers.size())
        damage(absl::StrCat("layer ", run.layers.size(), " should be next"));
      layer.is_bound = !word.empty();
      absl::AsciiStrToLower(&layer.result);
      run.layers.push_back(std::move(layer));
    } else if (size_t inner = 0; RE2::PartialMatch(line, inner_layer_, &number, &inner, &word)) {
      if (number + 1 != run.layers.size() || inner != run.layers.back().inner_results.size())
        return damage(absl::StrCat("layer ", number, ".", inner, " is out of turn"));
      run.layers.back().inner_results.push_back(absl::AsciiStrToLower(word));
    } else if (RE2::PartialMatch(line, problem_, &word)) {
      run.problems.emplace_back(absl::StripTrailingAsciiWhitespace(word));
    } else if (RE2::PartialMatch(line, end_, &word, &total, &run.unit)) {
      attempt.has_ended = true;
      run.has_passed = word == "PASS";
      for (const LoggedRun::Layer& each : run.layers) total -= total < 0 ? 0 : each.time;
      if (total != 0) damage("the total is not the sum of the layers' times");
    }
  }

  const RE2 begin_{R"(self-test begin: (\w+), build ([0-9a-f]{8})\b)", RE2::Latin1};
  const RE2 layer_{
      R"(self-test layer (\d+): (over )?(\d{1,15}) [^,]*, (right|WRONG|inexact|unchecked),)",
      RE2::Latin1};
  const RE2 inner_layer_{
      R"(self-test layer (\d{1,9})\.(\d{1,9}): (right|WRONG|inexact|unchecked),)", RE2::Latin1};
  const RE2 problem_{R"(self-test problem: ([\w ,./~]*))", RE2::Latin1};
  const RE2 end_{R"(self-test end: (PASS|FAIL), (\d{1,18}) ([ -~]*?) in all)", RE2::Latin1};
  int64_t line_ = 0;
  std::vector<Attempt> attempts_;
  std::optional<int64_t> stray_line_;
  bool has_stray_failure_ = false;
};

// Why a run of the right build cannot be used.
std::optional<std::string> FlawOf(const Attempt& attempt, size_t layer_count) {
  const std::string run = absl::StrCat("self-test that begins at line ", attempt.line);
  if (!attempt.has_ended) {
    return absl::StrCat(run, " has no end. ",
                        attempt.run.layers.empty()
                            ? "Either the log was cut, or the board stopped, as after a fault or "
                              "an overflow of the stack."
                            : "The log was cut. Save it again, up to the line `self-test end`.");
  }
  if (!attempt.damage && attempt.run.layers.size() == layer_count) return std::nullopt;
  return absl::StrCat(run, attempt.run.has_passed ? "" : " failed, and",
                      " is damaged: ", attempt.damage.value_or("it has the wrong number of layers"),
                      ". The serial port may have lost characters.");
}

std::string WhyNoRun(const LogReader& reader, const std::string& build) {
  if (!reader.attempts().empty()) {
    const Attempt& last = reader.attempts().back();
    return absl::StrCat("its self-test is of ", last.name, ", build ", last.build,
                        ", but this model and these options give build ", build,
                        ". Give `profile` the model, the target and the options that `compile` "
                        "had, with the same version of regraft.");
  }
  if (const std::optional<int64_t> line = reader.stray_line()) {
    return absl::StrCat("the self-test at line ", *line,
                        " has no beginning. Open the terminal, and then reset the board.");
  }
  return "it has no line with `self-test begin`. Give the text that a board printed, with code "
         "from `compile --self-test`. If that text is garbled, check the baud rate.";
}

}  // namespace

std::string NameInLog(const std::vector<const ir::Node*>& nodes) {
  const std::string first = PlainName(nodes.front()->name);
  return nodes.size() == 1 ? first : absl::StrCat(first, " to ", PlainName(nodes.back()->name));
}

LoggedRun ReadBoardLog(const std::string& path, const std::string& build, size_t layer_count) {
  LogReader reader;
  const std::string text = PlainText(ReadFile(path));
  for (const absl::string_view line : absl::StrSplit(text, '\n')) reader.Read(std::string(line));

  std::vector<const Attempt*> whole;
  std::vector<std::string> flaws;
  const Attempt* chosen = nullptr;
  for (const Attempt& attempt : reader.attempts()) {
    if (attempt.build != build) continue;
    if (const std::optional<std::string> flaw = FlawOf(attempt, layer_count)) {
      // No pass elsewhere in the log may hide a failure.
      if (attempt.has_ended && !attempt.run.has_passed) throw Error(path + ": the " + *flaw);
      flaws.push_back(*flaw);
      continue;
    }
    whole.push_back(&attempt);
    if (chosen == nullptr || chosen->run.has_passed || !attempt.run.has_passed) chosen = &attempt;
  }
  if (chosen == nullptr)
    throw Error(path + ": " + (flaws.empty() ? WhyNoRun(reader, build) : "the " + flaws.back()));

  LoggedRun run = chosen->run;
  if (reader.attempts().size() > 1) {
    const auto has_failed = [](const Attempt* attempt) { return !attempt->run.has_passed; };
    run.notes.push_back(absl::StrCat("The log has ", Counted(std::ssize(whole), "whole run"),
                                     " of this build, of which ",
                                     std::ranges::count_if(whole, has_failed),
                                     " failed. This is the one at line ", chosen->line, "."));
  }
  if (!flaws.empty()) run.notes.push_back("The " + flaws.back());
  if (reader.has_stray_failure())
    run.notes.emplace_back("The log also has the end of a self-test that failed.");
  return run;
}

}  // namespace regraft::firmware
