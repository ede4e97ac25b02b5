#include "backends/c/nodes/node_function.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "backends/c/nodes/addresses.h"
#include "backends/c/nodes/copies.h"
#include "backends/c/nodes/fenced_call.h"
#include "backends/c/nodes/fused_text.h"
#include "backends/c/nodes/parameters.h"
#include "backends/c/tuning/tuned_loops.h"
#include "backends/memory/arena_alignment.h"
#include "backends/memory/rounding.h"
#include "backends/printing/loop_printer.h"
#include "backends/toolchain/runner.h"
#include "engine/base/text.h"
#include "engine/ir/control_flow.h"
#include "engine/ir/graph_text.h"
#include "engine/rules/operator.h"
#include "engine/semantics/fusion.h"
#include "engine/semantics/inference.h"
#include "engine/semantics/staging.h"

namespace regraft::backends::c {
namespace {

using Role = loops::Buffer::Role;
using Argument = ir::Kernel::Argument;

// Exporters put a long path, or several, before the part of a name that tells nodes apart.
std::string ShortName(const std::string& name) {
  constexpr size_t kLongest = 36;
  std::string first = name.substr(0, name.find(';'));
  if (first.size() <= kLongest) return first;
  const size_t cut = first.find('/', first.size() - kLongest);
  return first.substr(cut == std::string::npos ? first.size() - kLongest : cut + 1);
}

// What a word of a kernel's call stands for when the kernel computes all rows at once.
int64_t WholeRange(const ir::Node& node, Argument::Kind word) {
  if (word == Argument::Kind::kStripSize) return node.outputs[0]->type.ElementCount();
  if (word == Argument::Kind::kEndInputRow) return node.inputs[0]->type.Sizes().at(1);
  if (word != Argument::Kind::kEndRow) return 0;
  if (!rules::OperatorOf(node).window)
    throw Error("Its kernel takes rows, but it has no `window`.");
  return node.outputs[0]->type.Sizes().at(semantics::InputRows(node, 0).axis);
}

// For a node that another back end has compiled.
std::string CallOfCompiled(const std::string& function, SourceFile& file) {
  file.Append(absl::StrCat("\nint ", function, "(void *arena);\n"));
  return absl::StrCat("  if (", function, "(arena) != 0) return 2;\n");
}

std::string Heading(const ir::Node& node) {
  std::string text = Comment(absl::StrCat(node.op->name, " ", Quoted(node.name)));
  for (size_t k = 0; k < node.inputs.size(); ++k) {
    const ir::Value* input = node.inputs[k];
    if (input == nullptr) continue;
    text += Comment(absl::StrCat("- ", node.op->InputAt(k).name, ": ",
                                 input->constant ? "const " : "", input->type.ToString()));
  }
  for (size_t k = 0; k < node.outputs.size(); ++k) {
    if (!semantics::IsComputed(node, k)) continue;
    text += Comment(
        absl::StrCat("- ", node.op->OutputAt(k).name, ": ", node.outputs[k]->type.ToString()));
  }
  const std::vector<std::string> attributes = ir::AttributeTexts(node);
  if (!attributes.empty()) text += Comment("- " + absl::StrJoin(attributes, ", "));
  text += PartsComment(node);
  const std::vector<std::string> rules = node.origin.Rules();
  if (!rules.empty()) {
    text += Comment(absl::StrCat("Made from ", Join(node.origin.SourceNodes(), ", ", Quoted),
                                 " by ", absl::StrJoin(rules, ", "), "."));
  }
  return text;
}

std::string MicroKernelComment(const products::Tiled& loops) {
  if (!loops.has_calls()) return "";
  return Comment(
      absl::StrCat("Its sums of products run on ", absl::StrJoin(loops.Rules(), ", "), "."));
}

const ir::Kernel& KernelOf(const ir::Node& node, bool is_lean) {
  return is_lean && node.kernel->lean ? *node.kernel->lean : *node.kernel;
}

// Those of the copies that the memory plan has not made needless.
std::string CopyStatements(const ir::Node& node, const std::vector<Copy>& copies,
                           const MemoryPlan& plan) {
  std::string text;
  for (const Copy& copy : copies) {
    const std::string from = AddressOf(plan, *node.inputs[copy.input], copy.from);
    const std::string to = AddressOf(plan, *node.outputs[copy.output], copy.to);
    if (from != to)
      text += WrappedList("memcpy(", {to, from, absl::StrCat(copy.bytes)}, ");", "  ");
  }
  return Comment(node.Describe() + (text.empty() ? " needs no code." : " only moves bytes."),
                 "  ") +
         text;
}

// A scatter starts by copying its input, which it need not do if it works in place.
loops::Program WithoutIdleCopy(const ir::Node& node, const loops::Program& program,
                               const MemoryPlan& plan) {
  loops::Block body = program.body;
  const auto is_idle = [&](const Copy& copy) {
    return AddressOf(plan, *node.inputs[copy.input], copy.from) ==
           AddressOf(plan, *node.outputs[copy.output], copy.to);
  };
  const auto first = std::ranges::find(body, loops::Statement::Type::kFor, &loops::Statement::type);
  if (first == body.end()) return program;
  const std::vector<Copy> copies = FindCopies({*first});
  if (copies.empty() || !std::ranges::all_of(copies, is_idle)) return program;
  body.erase(first);
  return loops::Program::From(std::move(body));
}

std::string MoveStatements(const ir::Node& node, const MemoryPlan& plan, SourceFile& file) {
  std::string text;
  for (const auto& [value, from, to] : plan.moves.at(&node)) {
    if (!from) {
      text += file.Fill(to, "carried", value->constant.value());
      continue;
    }
    const int64_t bytes = value->type.ByteCount();
    const std::string source = from == plan.tensors.at(value)
                                   ? AddressOf(plan, *value)
                                   : absl::StrCat("rg_at(arena, ", *from, ")");
    text += WrappedList(std::abs(*from - to) < bytes ? "memmove(" : "memcpy(",
                        {absl::StrCat("rg_at(arena, ", to, ")"), source, absl::StrCat(bytes)}, ");",
                        "  ");
  }
  return text;
}

// Prints the statements of a node's function, and gathers its parameters.
class Body {
 public:
  Body(const ir::Node& node, const CallSite& site, SourceFile& file)
      : node_(node), site_(site), file_(file), parameters_(node, site, file.identifiers()) {}

  const Parameters& parameters() const { return parameters_; }
  const std::string& attributes() const { return attributes_; }

  std::string OfKernel(std::optional<int64_t> fence) {
    const ir::Kernel& kernel = KernelOf(node_, site_.is_lean);
    for (const Argument& argument : kernel.arguments) {
      if (argument.kind >= Argument::Kind::kFirstRow) RowArgument(argument.kind);
    }
    std::vector<std::string> arguments;
    arguments.reserve(kernel.arguments.size());
    for (const Argument& argument : kernel.arguments) arguments.push_back(ArgumentOf(argument));
    if (fence) return FencedCall(node_, arguments, *fence, file_);
    return WrappedList(file_.Instantiate(kernel) + "(", arguments, ");", "  ");
  }

  std::string OfStrip(const StripLoops& loops, const loops::Program& program) {
    parameters_.AddNumber(loops.first_row()->name, "first");
    parameters_.AddNumber(loops.end_row()->name, "end");
    const loops::Block block =
        loops.Body(program.body, [&](const loops::Buffer& buffer) -> std::optional<int64_t> {
          const auto lines = site_.line_buffers.find(
              (buffer.role == Role::kInput ? node_.inputs : node_.outputs)[buffer.operand]);
          if (lines == site_.line_buffers.end()) return std::nullopt;
          parameters_.AddNumber(buffer.strip->origin->name, lines->second.origin);
          return lines->second.rows;
        });
    return OfLoops(program, block);
  }

  std::string OfLoops(const loops::Program& program, loops::Block block) {
    loops::ForEachStatement(block, [&](loops::Statement& statement) {
      if (statement.kernel) statement.message = file_.Instantiate(*statement.kernel);
    });
    const LocalArrays locals = LocalArraysOf(program);
    BufferNames names;
    for (const loops::BufferPtr& buffer : program.buffers) {
      std::string& name = names[buffer.get()];
      if (buffer->constant) {
        name = Constant(buffer->name, *buffer->constant);
      } else if (buffer->role == Role::kLocal) {
        name = parameters_.AddScratch(TypeName(buffer->dtype), "local_" + buffer->name,
                                      locals.offsets.at(buffer->serial));
      } else {
        name = parameters_.AddOperand(buffer->role, buffer->operand, buffer->name);
      }
    }
    const auto shares_memory = [&](const loops::Buffer& a, const loops::Buffer& b) {
      return parameters_.StartTogether(names.at(&a), names.at(&b));
    };
    tuning::TunedLoops tuned =
        tuning::PrintTuned(block, names, shares_memory, parameters_.identifiers(), file_);
    attributes_ = " " + tuned.attributes;
    file_.LoopInstructions(node_) = tuned.instructions;
    return std::move(tuned.statements);
  }

 private:
  std::string Constant(const std::string& label, const ir::Tensor& tensor) {
    return file_.Constant(absl::StrCat("node", site_.number, "_", label), tensor, &node_);
  }

  std::string ArgumentOf(const Argument& argument) {
    switch (argument.kind) {
      case Argument::Kind::kInput:
        return parameters_.AddOperand(Role::kInput, argument.index,
                                      node_.op->InputAt(argument.index).name);
      case Argument::Kind::kOutput:
        return parameters_.AddOperand(Role::kOutput, argument.index,
                                      node_.op->OutputAt(argument.index).name);
      case Argument::Kind::kScratch:
        return parameters_.AddScratch("void", "scratch", 0);
      case Argument::Kind::kConstant:
        return ConstantArgument(argument);
      default:
        return RowArgument(argument.kind);
    }
  }

  std::string ConstantArgument(const Argument& argument) {
    if (const auto* integer = std::get_if<int64_t>(&argument.constant))
      return IntegerLiteral(*integer);
    if (const auto* real = std::get_if<float>(&argument.constant)) return FloatLiteral(*real);
    const auto* tensor = std::get_if<ir::Tensor>(&argument.constant);
    return tensor == nullptr || tensor->size() == 0 ? "NULL" : Constant(argument.label, *tensor);
  }

  std::string RowArgument(Argument::Kind word) {
    if (site_.form == nullptr) return IntegerLiteral(WholeRange(node_, word));
    if (word == Argument::Kind::kStripSize) {
      return parameters_.AddNumber(
          "strip_size",
          absl::StrCat(WholeRange(node_, word) / site_.form->rows, " * (end - first)"));
    }
    const bool is_first =
        word == Argument::Kind::kFirstRow || word == Argument::Kind::kFirstInputRow;
    return is_first ? parameters_.AddNumber("first_row", "first")
                    : parameters_.AddNumber("end_row", "end");
  }

  const ir::Node& node_;
  const CallSite& site_;
  SourceFile& file_;
  Parameters parameters_;
  std::string attributes_;
};

}  // namespace

LocalArrays LocalArraysOf(const loops::Program& program) {
  LocalArrays locals;
  for (const loops::BufferPtr& buffer : program.buffers) {
    if (buffer->role != Role::kLocal) continue;
    locals.offsets[buffer->serial] = locals.bytes;
    locals.bytes += RoundUp(buffer->ByteCount(), sizeof(int64_t));
  }
  return locals;
}

NodeFunction::NodeFunction(const Job& job, const ir::Node& node)
    : node_(&node), library_(job.library), disabled_rules_(job.settings.disabled_rules) {
  if (toolchain::IsFenced(job)) fence_ = TensorAlignment(job.target, sizeof(int32_t));
  if (node.kernel || ir::BoundsLoop(node)) return;
  if (!rules::OperatorOf(node).has_loops() && semantics::FusedOperatorOf(node) == nullptr)
    throw Refusal("It has neither a `compute` nor a kernel.");
  program_ = semantics::StageCompute(node);
  copies_ = FindCopies(program_.body);
}

const products::Tiled& NodeFunction::tiled(bool is_lean, const RowForm* form) const {
  const bool has_strips = form != nullptr && form->loops;
  if (is_lean && !tiled(false, form).has_calls()) return tiled(false, form);
  const std::pair key(is_lean, has_strips);
  if (tiled_.contains(key)) return tiled_.at(key);
  const loops::Program& plain = has_strips ? form->loops->program() : program_;
  const bool has_rules = library_ != nullptr && node_->placement && !plain.body.empty();
  const rules::Target* target =
      has_rules ? library_->FindTarget(node_->placement->target) : nullptr;
  if (target == nullptr) return tiled_[key] = {plain};
  const products::Request request{*library_, *target, disabled_rules_, is_lean};
  return tiled_[key] = WithContext([&] { return node_->Describe(); },
                                   [&] { return products::TileProducts(*node_, plain, request); });
}

int64_t NodeFunction::scratch_bytes(bool is_lean, const RowForm* form) const {
  return node_->kernel ? KernelOf(*node_, is_lean).scratch_bytes
                       : LocalArraysOf(tiled(is_lean, form).program).bytes;
}

std::string NodeFunction::Print(const CallSite& site, SourceFile& file) const {
  if (node_->op == nullptr) return CallOfCompiled(node_->kernel->function, file);
  if (ir::BoundsLoop(*node_)) return MoveStatements(*node_, site.plan, file);
  if (site.form == nullptr && !node_->kernel && (program_.body.empty() || !copies_.empty()))
    return CopyStatements(*node_, copies_, site.plan);
  const std::string name =
      file.identifiers().New(absl::StrCat("node", site.number, "_", ShortName(node_->name)));
  const products::Tiled& loops = tiled(site.is_lean, site.form);
  file.Append(absl::StrCat("\n", Heading(*node_), MicroKernelComment(loops)));
  Body body(*node_, site, file);
  const StripLoops* strip = site.form != nullptr && site.form->loops ? &*site.form->loops : nullptr;
  const loops::Program whole = WithoutIdleCopy(*node_, loops.program, site.plan);
  const std::string statements = node_->kernel      ? body.OfKernel(fence_)
                                 : strip != nullptr ? body.OfStrip(*strip, loops.program)
                                                    : body.OfLoops(whole, whole.body);
  const bool can_fail = loops.program.can_fail;
  const std::string macro = file.NodeMacro() + body.attributes() + RoundingMacro(*node_, file);
  file.Append(WrappedList(absl::StrCat(macro, can_fail ? " int " : " void ", name, "("),
                          body.parameters().Declarations(), ") {"));
  file.Append(absl::StrCat(statements, can_fail ? "  return 0;\n" : "", "}\n"));
  return WrappedList(absl::StrCat(can_fail ? "if (" : "", name, "("), body.parameters().Arguments(),
                     can_fail ? ") != 0) return 1;" : ");", site.indent);
}

}  // namespace regraft::backends::c
