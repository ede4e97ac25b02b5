#include "backends/c/nodes/fenced_call.h"

#include <algorithm>
#include <map>
#include <optional>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/substitute.h"
#include "backends/c/rows/row_form.h"
#include "backends/memory/rounding.h"

namespace regraft::backends::c {
namespace {

using Argument = ir::Kernel::Argument;
using Kind = Argument::Kind;

constexpr int64_t kGapBytes = 128;

struct Turn {
  // The input that the output overwrites.
  std::optional<size_t> shared;
  // 0 for all at once.
  int64_t strip_rows = 0;

  Turn(const ir::Node& node, const RowForm* form, size_t number) {
    std::vector<size_t> inputs = node.kernel->in_place;
    std::erase_if(inputs, [&](size_t k) {
      const ir::Value* input = node.inputs.at(k);
      const ir::TensorType& result = node.outputs[0]->type;
      return input == nullptr || input->constant || input->type.shape != result.shape ||
             input->type.dtype.bytes() != result.dtype.bytes();
    });
    if (number % 2 == 1 && !inputs.empty()) {
      shared = inputs[number / 2 % inputs.size()];
    } else if (form != nullptr && number >= 2) {
      // A long tensor gets long strips.
      strip_rows = static_cast<int64_t>(number / 2) + form->rows / 16;
    }
  }

  std::string Manner(const ir::Node& node) const {
    if (shared)
      return absl::StrCat(", when it works in place of `", node.op->InputAt(*shared).name, "`");
    return strip_rows == 0 ? "" : absl::StrCat(", when it works in strips of ", strip_rows);
  }
};

class Printer {
 public:
  Printer(const ir::Node& node, int64_t alignment)
      : node_(node), kernel_(*node.kernel), form_(forms_.Of(node)), alignment_(alignment) {}

  std::string Print(std::vector<std::string> arguments, const std::string& function) {
    for (size_t k = 0; k < arguments.size(); ++k)
      arguments[k] = Fenced(kernel_.arguments[k], arguments[k]);
    const std::string call = absl::StrCat(function, "(", absl::StrJoin(arguments, ", "), ");");
    const auto output = plot_numbers_.find({Kind::kOutput, 0});
    const size_t result = output == plot_numbers_.end() ? 0 : output->second;

    // Strips come from the bottom up, so that a write past one spoils the next.
    const int64_t rows = form_ != nullptr ? form_->rows : 1;
    const char* strips = form_ == nullptr ? ""
                         : form_->is_reduction
                             ? "for (; rg_first < rg_rows; rg_first += rg_step)"
                             : "for (rg_first = (rg_rows - 1) / rg_step * rg_step;"
                               " rg_first >= 0; rg_first -= rg_step)";
    return absl::Substitute(R"(  static unsigned char rg_room[$0] __attribute__((aligned(128)));
  static const struct { int32_t shared, step; const char *manner; } rg_turns[] = {$1};
  static int32_t rg_count;
  const int32_t rg_turn = rg_count++ % $2, rg_shared = rg_turns[rg_turn].shared;
  const int32_t rg_rows = $3, rg_step = rg_turns[rg_turn].step;
  rg_plot rg_plots[] = {$4};
  if (rg_shared > 0) rg_plots[$5].at = rg_shared;
  rg_enter(rg_room, $0, rg_plots, sizeof rg_plots / sizeof *rg_plots, $6, rg_turn,
           rg_turns[rg_turn].manner);
  int32_t rg_first = 0;
  $7 {
    const int32_t rg_end = rg_first + rg_step < rg_rows ? rg_first + rg_step : rg_rows;
    (void)rg_end;
    $8
  }
  rg_leave(rg_shared);
)",
                            end_ + kGapBytes, Turns(rows), kFencedTurns, rows,
                            absl::StrJoin(plots_, ", "), result, kernel_.overread_bytes, strips,
                            call);
  }

 private:
  std::string Turns(int64_t rows) const {
    std::string text;
    for (size_t number = 0; number < kFencedTurns; ++number) {
      const Turn turn(node_, form_, number);
      const auto plot =
          turn.shared ? plot_numbers_.find({Kind::kInput, *turn.shared}) : plot_numbers_.end();
      absl::StrAppend(&text, "{", plot == plot_numbers_.end() ? 0 : offsets_[plot->second], ", ",
                      turn.strip_rows == 0 ? rows : turn.strip_rows, ", \"", turn.Manner(node_),
                      "\"}, ");
    }
    return text;
  }

  std::string Fenced(const Argument& argument, const std::string& plain) {
    switch (argument.kind) {
      case Kind::kConstant:
        return plain;
      case Kind::kScratch:
        return absl::StrCat("((void)", plain, ", (void *)",
                            Plot(argument, "\"scratch\", NULL, NULL", kernel_.scratch_bytes), ")");
      case Kind::kInput:
      case Kind::kOutput:
        return Operand(argument, plain);
      default:
        return form_ == nullptr ? plain : Rows(argument.kind, plain);
    }
  }

  static std::string Rows(Kind word, const std::string& whole) {
    if (word == Kind::kStripSize) return whole + " / rg_rows * (rg_end - rg_first)";
    return word == Kind::kFirstRow || word == Kind::kFirstInputRow ? "rg_first" : "rg_end";
  }

  std::string Operand(const Argument& argument, const std::string& pointer) {
    const bool is_input = argument.kind == Kind::kInput;
    const ir::TensorType& type = (is_input ? node_.inputs : node_.outputs)[argument.index]->type;
    const std::string fields = is_input ? absl::StrCat("\"", pointer, "\", ", pointer, ", NULL")
                                        : absl::StrCat("\"", pointer, "\", NULL, ", pointer);
    const std::string start = Plot(argument, fields, type.ByteCount());
    return absl::StrCat("(", is_input ? "const " : "", TypeName(type.dtype), " *)(", start,
                        Shift(is_input, argument.index), ")");
  }

  // To the first row that the strip uses.
  std::string Shift(bool is_input, size_t operand) const {
    if (form_ == nullptr) return "";
    const std::map<size_t, RowLayout>& layouts = is_input ? form_->inputs : form_->outputs;
    if (!layouts.contains(operand)) return "";
    const Window window = is_input ? form_->window : Window();
    return absl::Substitute(" + $0 * ($1 * rg_first + $2 < 0 ? 0 : $1 * rg_first + $2)",
                            layouts.at(operand).row_bytes, window.stride, window.from);
  }

  // It is no more aligned than the target promises.
  std::string Plot(const Argument& argument, const std::string& fields, int64_t bytes) {
    const auto [entry, is_new] =
        plot_numbers_.try_emplace({argument.kind, argument.index}, plots_.size());
    if (is_new) {
      offsets_.push_back(RoundUp(end_ + kGapBytes, kGapBytes) + alignment_);
      plots_.push_back(absl::StrCat("{", fields, ", ", offsets_.back(), ", ", bytes, "}"));
      end_ = offsets_.back() + bytes + kernel_.overread_bytes;
    }
    return absl::StrCat("(rg_room + rg_plots[", entry->second, "].at)");
  }

  const ir::Node& node_;
  const ir::Kernel& kernel_;
  RowForms forms_;
  const RowForm* form_;
  int64_t alignment_;
  std::map<std::pair<Kind, size_t>, size_t> plot_numbers_;
  std::vector<std::string> plots_;
  std::vector<int64_t> offsets_;
  int64_t end_ = 0;
};

}  // namespace

std::string FencedManner(const ir::Node& node, size_t turn) {
  RowForms forms;
  return Turn(node, forms.Of(node), turn % kFencedTurns).Manner(node);
}

std::string FencedCall(const ir::Node& node, const std::vector<std::string>& arguments,
                       int64_t alignment, SourceFile& file) {
  static const std::string kRuntime = ReadFile(ResourcePath("harness") + "/fence.h");
  file.AddHelper(kRuntime);
  return Printer(node, std::max<int64_t>(alignment, sizeof(int64_t)))
      .Print(arguments, file.Instantiate(*node.kernel));
}

}  // namespace regraft::backends::c
