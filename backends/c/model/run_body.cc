#include "backends/c/model/run_body.h"

#include <algorithm>
#include <cstdlib>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/substitute.h"
#include "backends/c/nodes/addresses.h"
#include "engine/base/limits.h"
#include "engine/base/text.h"
#include "engine/ir/control_flow.h"

namespace regraft::backends::c {
namespace {

constexpr const char* kClip = R"(
// A window may start in the padding, but a pointer must not.
static inline int32_t rg_clip(int32_t row) { return row < 0 ? 0 : row; }
)";

constexpr const char* kSlide = R"(
// A line buffer has room for `rows` rows in each plane, from the row `origin` on. This moves them
// so that the rows from `first` up to `end` have room too, and returns the new origin.
static REGRAFT_CODE int32_t rg_slide(void *buffer, int32_t planes, int32_t rows, size_t row_bytes,
                                     int32_t origin, int32_t first, int32_t end) {
  if (first >= origin && end <= origin + rows) return origin;
  const int32_t shift = first < origin ? first - origin : end - origin - rows;
  for (unsigned char *plane = buffer; planes > 0; --planes, plane += rows * row_bytes) {
    for (int32_t k = shift < 0 ? -shift : shift; k < rows; ++k) {
      const int32_t from = shift < 0 ? rows - 1 - k : k;
      memcpy(plane + (from - shift) * row_bytes, plane + from * row_bytes, row_bytes);
    }
  }
  return origin + shift;
}
)";

constexpr const char* kMostTurns = R"(
// A run fails if its loops take more turns than this in all.
#ifndef REGRAFT_MAX_TURNS
#define REGRAFT_MAX_TURNS $0
#endif
)";

std::string Probed(const Probe& probe, const std::string& tick, const std::string& indent,
                   std::optional<size_t> next = std::nullopt) {
  return probe ? absl::StrCat(indent, probe(tick, next), "\n") : "";
}

class ChainPrinter {
 public:
  ChainPrinter(const Schedule& schedule, size_t step, LayerReports* reports, SourceFile& file)
      : schedule_(schedule),
        stage_(schedule.stages[step]),
        chain_(*stage_.chain),
        offsets_(schedule.plan.buffers[step]),
        reports_(reports),
        file_(file) {
    for (const Chain::LineBuffer& lines : chain_.line_buffers) {
      const std::string origin = names_.New(absl::StrCat("origin", stage_.first + lines.producer));
      for (const ir::Value* value : lines.values)
        line_buffers_[value] = {offsets_[lines.buffer], lines.held_rows, origin};
    }
  }

  // A loop over the strips of one node.
  std::string Loop(const Probe& probe, size_t tick) {
    const Chain::Member& member = chain_.members[0];
    const int64_t step = member.strip_rows;
    const int64_t start = chain_.turns[0].rows.begin;
    const std::string head =
        chain_.is_upward ? absl::StrCat(start, "; first >= 0; first -= ", step)
                         : absl::StrCat("0; first < ", member.form->rows, "; first += ", step);
    const std::string now = chain_.is_upward
                                ? absl::StrCat(tick, " + (", start, " - first) / ", step)
                                : absl::StrCat(tick, " + first / ", step);
    return absl::StrCat("  // In strips, so that the output can take the place of the input.\n",
                        "  for (int32_t first = ", head, ") {\n", Turn(0, "    "),
                        Probed(probe, now, "    "), "  }\n");
  }

  // Appends a function in which the nodes take turns, and returns its call.
  std::string Function(const Probe& probe, size_t tick) {
    std::string cases;
    for (size_t k = 0; k < chain_.members.size(); ++k) {
      if (chain_.members[k].form == nullptr) continue;
      absl::StrAppend(&cases, "      case ", stage_.first + k, ": {\n", Turn(k, "        "),
                      "        break;\n      }\n");
    }
    const size_t last = stage_.first + chain_.members.size() - 1;
    const std::string name =
        file_.identifiers().New(absl::StrCat("chain", stage_.first, "_to_", last));
    file_.Append(absl::StrCat(
        "\n// Nodes ", stage_.first, " to ", last, " take turns on strips of rows, from the ",
        chain_.is_upward ? "bottom up" : "top down", ".\n", file_.NodeMacro(), " int ", name,
        "(void *arena", AndReporter(kReportParameter), ") {\n"));
    file_.Append(TurnTable() + Origins());
    file_.Append(absl::StrCat(
        "  for (int32_t turn = 0; turn < ", chain_.turns.size(), "; ++turn) {\n",
        "    const int32_t first = turns[turn][1];\n    switch (turns[turn][0]) {\n", cases,
        "      default:\n        break;\n    }\n",
        Probed(probe, absl::StrCat(tick, " + turn"), "    "), "  }\n  return 0;\n}\n"));
    return absl::StrCat("  if (", name, "(arena", AndReporter(kReportArgument),
                        ") != 0) return 1;\n");
  }

 private:
  std::string AndReporter(const char* text) const {
    return reports_ == nullptr ? "" : absl::StrCat(", ", text);
  }

  std::vector<Interval> StripsOf(size_t index) const {
    const Chain::Member& member = chain_.members[index];
    std::vector<Interval> rows;
    for (const strips::Turn& turn : chain_.turns) {
      if (turn.member != index) continue;
      rows.push_back(
          {turn.rows.begin, std::min(turn.rows.begin + member.strip_rows, member.form->rows)});
    }
    return rows;
  }

  std::string TurnTable() const {
    std::vector<std::string> entries;
    int64_t largest = 0;
    for (const strips::Turn& turn : chain_.turns) {
      const auto node = static_cast<int64_t>(stage_.first + turn.member);
      entries.push_back(absl::StrCat("{", node, ", ", turn.rows.begin, "}"));
      largest = std::max({largest, node, turn.rows.begin});
    }
    const char* type = largest <= UINT8_MAX    ? "uint8_t"
                       : largest <= UINT16_MAX ? "uint16_t"
                                               : "int32_t";
    return absl::StrCat(
        "  // A node, and the first row of its strip.\n",
        WrappedList(absl::StrCat("static const ", type, " turns[][2] = {"), entries, "};", "  "));
  }

  std::string Origins() const {
    std::string text;
    for (const Chain::LineBuffer& lines : chain_.line_buffers) {
      absl::StrAppend(&text, "  int32_t ", line_buffers_.at(lines.values[0]).origin, " = ",
                      chain_.is_upward ? lines.layout.rows - lines.held_rows : 0,
                      ";  // of a line buffer with ", lines.held_rows, " of ", lines.layout.rows,
                      " rows\n");
    }
    return text;
  }

  std::string Slide(const Chain::LineBuffer& lines, const std::string& first,
                    const std::string& end, const std::string& indent) {
    const CallSite::LineBuffer& place = line_buffers_.at(lines.values[0]);
    file_.AddHelper(kSlide);
    return WrappedList(
        place.origin + " = rg_slide(",
        {absl::StrCat("rg_at(arena, ", place.offset, ")"), absl::StrCat(lines.layout.planes),
         absl::StrCat(place.rows), absl::StrCat(lines.layout.row_bytes), place.origin, first, end},
        ");", indent);
  }

  std::string MakeRoom(const Chain::LineBuffer& lines, const std::string& indent) {
    if (lines.slides) return Slide(lines, "first", "end", indent);
    return absl::StrCat(indent, line_buffers_.at(lines.values[0]).origin, " = first;\n");
  }

  // Drops the rows that a reader with this window is done with.
  std::string DropRows(const Chain::LineBuffer& lines, const Window& window,
                       const std::string& indent) {
    const std::string& origin = line_buffers_.at(lines.values[0]).origin;
    const auto row = [&](const char* bound, int64_t offset) {
      return absl::StrCat(window.stride, " * ", bound, offset < 0 ? " - " : " + ",
                          std::abs(offset));
    };
    if (!chain_.is_upward)
      return Slide(lines, origin, row("end", window.from + lines.held_rows), indent);
    return Slide(lines, row("first", window.to - window.stride - lines.held_rows),
                 absl::StrCat(origin, " + ", lines.held_rows), indent);
  }

  // The statements that compute the strip of a member which starts at `first`.
  std::string Turn(size_t index, const std::string& indent) {
    const Chain::Member& member = chain_.members[index];
    const int64_t rows = member.form->rows;
    const std::string end = absl::StrCat("first + ", member.strip_rows);
    std::string text = absl::StrCat(indent, "const int32_t end = ",
                                    rows % member.strip_rows == 0
                                        ? end
                                        : absl::StrCat(end, " < ", rows, " ? ", end, " : ", rows),
                                    ";\n");
    for (const Chain::LineBuffer& lines : chain_.line_buffers) {
      if (lines.producer == index) text += MakeRoom(lines, indent);
    }
    const size_t number = stage_.first + index;
    const CallSite site{schedule_.plan, number,      offsets_[member.scratch_buffer],
                        stage_.is_lean, member.form, line_buffers_,
                        indent};
    text += schedule_.functions[number].Print(site, file_);
    for (const Chain::LineBuffer& lines : chain_.line_buffers) {
      if (lines.slides_after == index) text += DropRows(lines, member.form->window, indent);
    }
    if (!member.form->loops && member.form->window.from < 0) file_.AddHelper(kClip);
    if (reports_ != nullptr) text += reports_->After(*member.node, site, StripsOf(index));
    return text;
  }

  const Schedule& schedule_;
  const Stage& stage_;
  const Chain& chain_;
  const std::vector<int64_t>& offsets_;
  LayerReports* reports_;
  SourceFile& file_;
  Identifiers names_;
  std::unordered_map<const ir::Value*, CallSite::LineBuffer> line_buffers_;
};

std::string Indented(const std::string& text) {
  std::string indented;
  for (const absl::string_view line : absl::StrSplit(text, '\n', absl::SkipEmpty()))
    absl::StrAppend(&indented, "  ", line, "\n");
  return indented;
}

class CallPrinter {
 public:
  CallPrinter(const Schedule& schedule, const Probe& probe, LayerReports* reports,
              Resumption* resumption, SourceFile& file)
      : schedule_(schedule),
        probe_(probe),
        reports_(reports),
        resumption_(resumption),
        file_(file) {
    std::vector<const ir::Node*> nodes;
    nodes.reserve(schedule.functions.size());
    for (const NodeFunction& function : schedule.functions) nodes.push_back(&function.node());
    const ir::Branches branches(nodes);
    for (const Stage& stage : schedule.stages)
      guards_.push_back(branches.Around(*nodes[stage.first]));
  }

  std::string All() {
    const std::string calls = Block({});
    return has_loops_ && resumption_ == nullptr ? "  uint32_t turns = 0;\n" + calls : calls;
  }

 private:
  // The next stages, for as long as they are in all of these branches and loops.
  std::string Block(const std::vector<ir::Guard>& guards) {
    std::string text;
    while (next_ < guards_.size() &&
           std::ranges::mismatch(guards, guards_[next_]).in1 == guards.end()) {
      text += guards_[next_].size() > guards.size() ? If(guards.size())
              : ir::StartsLoop(NextNode())          ? Loop(guards)
                                                    : Call();
    }
    return text;
  }

  const ir::Node& NextNode() const {
    return schedule_.functions[schedule_.stages[next_].first].node();
  }

  std::string Test(const ir::Value& condition) const {
    if (condition.constant) return absl::StrCat(condition.constant->At(0).integer);
    return "*(const uint8_t *)" + AddressOf(schedule_.plan, condition);
  }

  // For probes, each test of the condition is in the tick of the loop's start.
  std::string Loop(std::vector<ir::Guard> guards) {
    has_loops_ = true;
    file_.AddHelper(absl::Substitute(kMostTurns, limits::kLoopTurns));
    const ir::Node& start = NextNode();
    const size_t first = tick_++;
    const std::string entry = Statements(next_++);
    const auto ends = [&](const ir::Use& use) { return use.node->joins == start.joins; };
    guards.push_back({start.region, std::ranges::find_if(start.outputs[0]->uses, ends)->node});

    std::string body =
        absl::StrCat("  if (++", resumption_ == nullptr ? "" : "job->",
                     "turns > REGRAFT_MAX_TURNS) return 1;\n", Probes(first, first + 1));
    body += Block(guards);
    body += Statements(next_++);
    body += Probed(probe_, absl::StrCat(tick_++), "  ", first);
    return absl::StrCat(Comment(absl::StrCat("The loop ", Quoted(start.name), "."), "  "), entry,
                        "  while (", Test(*start.outputs[0]), ") {\n", Indented(body), "  }\n",
                        Probed(probe_, absl::StrCat(first), "  ", tick_));
  }

  std::string If(size_t depth) {
    std::vector<ir::Guard> guards = guards_[next_];
    guards.resize(depth + 1);
    const ir::Guard guard = guards.back();
    const size_t start = tick_;
    std::string first = Block(guards);
    const size_t middle = tick_;
    guards.back().region.kind = ir::Region::Kind::kElse;
    std::string second = Block(guards);
    // Probes count on every tick, so each branch also passes those of the other.
    first += Probes(middle, tick_);
    second.insert(0, Probes(start, middle));

    const ir::Value& condition = guard.condition();
    return absl::StrCat(Comment(absl::StrCat("If ", Quoted(guard.region.control->name), ", on ",
                                             Quoted(condition.name), "."),
                                "  "),
                        "  if (", guard.wanted() ? "" : "!", Test(condition), ") {\n",
                        Indented(first), second.empty() ? "" : "  } else {\n", Indented(second),
                        "  }\n");
  }

  std::string Probes(size_t first, size_t end) const {
    std::string text;
    for (size_t tick = first; tick < end; ++tick) text += Probed(probe_, absl::StrCat(tick), "  ");
    return text;
  }

  // Of a stage that is one whole node.
  std::string Statements(size_t step) {
    const Stage& stage = schedule_.stages[step];
    const CallSite site{schedule_.plan, stage.first, schedule_.plan.scratch[step], stage.is_lean};
    const NodeFunction& function = schedule_.functions[stage.first];
    const ir::Node& node = function.node();
    const std::string call = resumption_ != nullptr && node.op == nullptr
                                 ? resumption_->Call(node.kernel->function, file_)
                                 : function.Print(site, file_);
    return reports_ == nullptr ? call : call + reports_->After(node, site);
  }

  std::string Call() {
    const size_t step = next_++;
    const Stage& stage = schedule_.stages[step];
    const size_t tick = tick_;
    tick_ += stage.chain ? stage.chain->turns.size() : 1;
    if (!stage.chain) return Statements(step) + Probes(tick, tick_);
    ChainPrinter printer(schedule_, step, reports_, file_);
    const bool is_simple = stage.chain->members.size() == 1 && stage.chain->line_buffers.empty();
    return is_simple ? printer.Loop(probe_, tick) : printer.Function(probe_, tick);
  }

  const Schedule& schedule_;
  const Probe& probe_;
  LayerReports* reports_;
  Resumption* resumption_;
  SourceFile& file_;
  // For each stage.
  std::vector<std::vector<ir::Guard>> guards_;
  size_t next_ = 0;
  size_t tick_ = 1;
  bool has_loops_ = false;
};

}  // namespace

std::string PrintCalls(const Schedule& schedule, const Probe& probe, LayerReports* reports,
                       Resumption* resumption, SourceFile& file) {
  return CallPrinter(schedule, probe, reports, resumption, file).All();
}

}  // namespace regraft::backends::c
