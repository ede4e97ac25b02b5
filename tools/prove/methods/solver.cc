#include "tools/prove/methods/solver.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "engine/base/files.h"
#include "engine/base/process.h"
#include "re2/re2.h"
#include "tools/prove/methods/scripts.h"

namespace regraft::prove {
namespace {

constexpr const char* kSolver = "z3";
// Z3 does not count all of its work.
constexpr const char* kLastResort = "-T:10";

std::string ScriptFor(const Tape& tape, bool multiplies, Theory theory) {
  std::string script = theory == Theory::kWords
                           ? "(set-option :rlimit 20000000)\n" + WordScript(tape, multiplies)
                           : "(set-option :rlimit 1000000)\n" + IntegerScript(tape, multiplies);
  if (theory == Theory::kSimplex) script.insert(0, "(set-option :smt.arith.solver 2)\n");
  script += "(check-sat)\n";
  for (const int32_t place : tape.variables())
    absl::StrAppend(&script, "(get-value (t", place, "))\n");
  return script;
}

}  // namespace

std::optional<std::string> MissingSolver() {
  static const bool kIsThere = IsInstalled(kSolver);
  if (kIsThere) return std::nullopt;
  return "The solver z3 is not on PATH. Install it with `apt install z3` or `pip install "
         "z3-solver`.";
}

bool IsAllIntegers(const Tape& tape) {
  return std::ranges::none_of(tape.steps(), [](const Tape::Step& s) { return s.term->is_float(); });
}

Answer AskSolver(const Tape& tape, bool multiplies, Theory theory) {
  const TemporaryFolder folder;
  WriteFile(folder / "claim.smt2", ScriptFor(tape, multiplies, theory));
  const std::string output = RunProcess({kSolver, kLastResort, "claim.smt2"}, folder.path()).output;
  // Z3 goes on after a line that it cannot read, so the answer counts only if it comes first.
  if (output.starts_with("unsat\n")) return {Answer::Kind::kHolds};
  if (!output.starts_with("sat\n")) return {};
  static const RE2 kValue(R"(\(\(t\d+\s+(\(- |#x|)([0-9a-f]+))");
  Answer answer{Answer::Kind::kFails};
  re2::StringPiece rest(output);
  for (std::string prefix, digits; RE2::FindAndConsume(&rest, kValue, &prefix, &digits);) {
    const uint64_t bits = std::stoull(digits, nullptr, prefix == "#x" ? 16 : 10);
    answer.values.push_back({static_cast<int64_t>(prefix == "(- " ? 0 - bits : bits)});
  }
  return answer.values.size() == tape.variables().size() ? answer : Answer();
}

Answer AskSolver(const Tape& tape, bool multiplies) {
  Answer answer;
  for (const Theory theory : {Theory::kSimplex, Theory::kWords, Theory::kIntegers}) {
    if (answer.kind == Answer::Kind::kGaveUp) answer = AskSolver(tape, multiplies, theory);
  }
  return answer;
}

}  // namespace regraft::prove
