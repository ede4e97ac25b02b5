#include "backends/c/node_function.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "backends/printing/loop_printer.h"
#include "engine/base/text.h"
#include "engine/ir/graph_text.h"
#include "engine/rules/operator.h"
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
std::string ExternalCall(const std::string& function, SourceFile& file) {
  file.Append(absl::StrCat("\nint ", function, "(void *arena);\n"));
  return absl::StrCat("  if (", function, "(arena) != 0) return 2;\n");
}

}  // namespace

// The pointers into the arena that a function takes.
class NodeFunction::Parameters {
 public:
  Parameters(const ir::Node& node, const MemoryPlan& plan, size_t step, const Identifiers& outer)
      : node_(node), plan_(plan), step_(step), identifiers_(&outer) {}

  // Returns its name. Asking twice for the same one adds it once.
  std::string Add(Role role, size_t operand, const std::string& hint) {
    const auto [entry, is_new] = names_.try_emplace({role, operand});
    if (!is_new) return entry->second;
    const bool is_input = role == Role::kInput || role == Role::kInputSizes;
    const bool is_sizes = role == Role::kInputSizes || role == Role::kOutputSizes;
    const ir::Value* value = (is_input ? node_.inputs : node_.outputs)[operand];
    const std::string type = TypeName(is_sizes ? ir::kInt32 : value->type.dtype);
    entry->second = identifiers_.New(hint);
    Append((is_input ? "const " : "") + type, entry->second,
           (is_sizes ? plan_.sizes : plan_.tensors).at(value));
    return entry->second;
  }

  Identifiers& identifiers() { return identifiers_; }

  std::string AddScratch(const std::string& type, const std::string& hint, int64_t offset) {
    const std::string name = hint == "scratch" ? hint : identifiers_.New(hint);
    const auto is_same = [&](const Pointer& pointer) { return pointer.name == name; };
    if (std::ranges::none_of(pointers_, is_same)) Append(type, name, plan_.scratch[step_] + offset);
    return name;
  }

  std::vector<std::string> Declarations() const {
    std::vector<std::string> declarations;
    for (const Pointer& pointer : pointers_) {
      const bool is_alone = std::ranges::count(pointers_, pointer.offset, &Pointer::offset) == 1;
      declarations.push_back(
          absl::StrCat(pointer.type, is_alone ? " *restrict " : " *", pointer.name));
    }
    return pointers_.empty() ? std::vector<std::string>{"void"} : declarations;
  }

  std::vector<std::string> Arguments() const {
    std::vector<std::string> arguments;
    arguments.reserve(pointers_.size());
    for (const Pointer& pointer : pointers_)
      arguments.push_back(absl::StrCat("rg_at(arena, ", pointer.offset, ")"));
    return arguments;
  }

 private:
  struct Pointer {
    std::string type;
    std::string name;
    int64_t offset;
  };

  void Append(const std::string& type, const std::string& name, int64_t offset) {
    pointers_.push_back({type, name, offset});
  }

  const ir::Node& node_;
  const MemoryPlan& plan_;
  size_t step_;
  Identifiers identifiers_;
  std::map<std::pair<Role, size_t>, std::string> names_;
  std::vector<Pointer> pointers_;
};

NodeFunction::NodeFunction(const ir::Node& node) : node_(&node) {
  if (node.kernel) {
    scratch_bytes_ = node.kernel->scratch_bytes;
    return;
  }
  if (!rules::OperatorOf(node).has_loops())
    throw Refusal("It has neither a `compute` nor a kernel.");
  program_ = semantics::StageCompute(node);
  for (const loops::BufferPtr& buffer : program_.buffers) {
    if (buffer->role != Role::kLocal) continue;
    constexpr int64_t kWidest = 8;
    local_offsets_[buffer->serial] = scratch_bytes_;
    scratch_bytes_ += (buffer->ByteCount() + kWidest - 1) / kWidest * kWidest;
  }
}

std::string NodeFunction::Print(const MemoryPlan& plan, size_t index, SourceFile& file) const {
  if (node_->op == nullptr) return ExternalCall(node_->kernel->function, file);
  if (!node_->kernel && program_.body.empty())
    return Comment(node_->Describe() + " needs no code.", "  ");
  const std::string name =
      file.identifiers().New(absl::StrCat("node", index, "_", ShortName(node_->name)));
  file.Append("\n" + Heading());
  Parameters parameters(*node_, plan, index, file.identifiers());
  const std::string stem = absl::StrCat("node", index, "_");
  const std::string body =
      node_->kernel ? KernelBody(stem, parameters, file) : LoopBody(stem, parameters, file);
  file.Append(
      WrappedList(absl::StrCat(file.NodeMacro(), can_fail() ? " int " : " void ", name, "("),
                  parameters.Declarations(), ") {"));
  file.Append(absl::StrCat(body, can_fail() ? "  return 0;\n" : "", "}\n"));
  return WrappedList(absl::StrCat(can_fail() ? "if (" : "", name, "("), parameters.Arguments(),
                     can_fail() ? ") != 0) return 1;" : ");", "  ");
}

std::string NodeFunction::Heading() const {
  std::string text = Comment(absl::StrCat(node_->op->name, " ", Quoted(node_->name)));
  for (size_t k = 0; k < node_->inputs.size(); ++k) {
    const ir::Value* input = node_->inputs[k];
    if (input == nullptr) continue;
    text += Comment(absl::StrCat("- ", node_->op->InputAt(k).name, ": ",
                                 input->constant ? "const " : "", input->type.ToString()));
  }
  for (size_t k = 0; k < node_->outputs.size(); ++k) {
    if (!semantics::IsComputed(*node_, k)) continue;
    text += Comment(
        absl::StrCat("- ", node_->op->OutputAt(k).name, ": ", node_->outputs[k]->type.ToString()));
  }
  const std::vector<std::string> attributes = ir::AttributeTexts(*node_);
  if (!attributes.empty()) text += Comment("- " + absl::StrJoin(attributes, ", "));
  const std::vector<std::string> rules = node_->origin.Rules();
  if (!rules.empty()) {
    text += Comment(absl::StrCat("Made from ", Join(node_->origin.SourceNodes(), ", ", Quoted),
                                 " by ", absl::StrJoin(rules, ", "), "."));
  }
  return text;
}

std::string NodeFunction::KernelBody(const std::string& stem, Parameters& parameters,
                                     SourceFile& file) const {
  std::vector<std::string> arguments;
  for (const Argument& argument : node_->kernel->arguments) {
    const ir::Attribute& constant = argument.constant;
    if (argument.kind == Argument::Kind::kInput) {
      arguments.push_back(
          parameters.Add(Role::kInput, argument.index, node_->op->InputAt(argument.index).name));
    } else if (argument.kind == Argument::Kind::kOutput) {
      arguments.push_back(
          parameters.Add(Role::kOutput, argument.index, node_->op->OutputAt(argument.index).name));
    } else if (argument.kind == Argument::Kind::kScratch) {
      arguments.push_back(parameters.AddScratch("void", "scratch", 0));
    } else if (argument.kind != Argument::Kind::kConstant) {
      arguments.push_back(IntegerLiteral(WholeRange(*node_, argument.kind)));
    } else if (const auto* integer = std::get_if<int64_t>(&constant)) {
      arguments.push_back(IntegerLiteral(*integer));
    } else if (const auto* real = std::get_if<float>(&constant)) {
      arguments.push_back(FloatLiteral(*real));
    } else {
      const auto* tensor = std::get_if<ir::Tensor>(&constant);
      const bool is_empty = tensor == nullptr || tensor->size() == 0;
      arguments.push_back(is_empty ? "NULL" : file.Constant(stem + argument.label, *tensor));
    }
  }
  return WrappedList(file.Instantiate(*node_->kernel) + "(", arguments, ");", "  ");
}

std::string NodeFunction::LoopBody(const std::string& stem, Parameters& parameters,
                                   SourceFile& file) const {
  BufferNames names;
  for (const loops::BufferPtr& buffer : program_.buffers) {
    std::string& name = names[buffer.get()];
    if (buffer->constant) {
      name = file.Constant(stem + buffer->name, *buffer->constant);
    } else if (buffer->role == Role::kLocal) {
      name = parameters.AddScratch(TypeName(buffer->dtype), "local_" + buffer->name,
                                   local_offsets_.at(buffer->serial));
    } else {
      name = parameters.Add(buffer->role, buffer->operand, buffer->name);
    }
  }
  return PrintLoops(program_.body, names, parameters.identifiers(), file.helpers());
}

}  // namespace regraft::backends::c
