#include "tools/explain/dot.h"

#include <map>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "engine/base/text.h"
#include "engine/ir/graph_text.h"

namespace regraft::explain {
namespace {

// Graphviz reads escapes and HTML entities even in a quoted string.
std::string DotString(const std::vector<std::string>& lines) {
  const auto escape = [](const std::string& line) {
    return absl::StrReplaceAll(line, {{"\\", "\\\\"}, {"\"", "\\\""}, {"&", "&amp;"}});
  };
  return absl::StrCat("\"", Join(lines, "\\n", escape), "\"");
}

std::string NodeAttributes(const ir::Node& node, const std::string& target) {
  const ir::Placement& placement = *node.placement;
  const bool is_blocked = placement.target.empty();
  std::vector<std::string> label = {ir::Printable(node.op_name()), ir::Printable(node.name),
                                    is_blocked ? "blocked" : "on " + placement.target};
  if (node.kernel) label.push_back("with " + node.kernel->rule);
  const char* colour = is_blocked                   ? "lightpink"
                       : placement.target == target ? "palegreen"
                                                    : "khaki";
  return absl::StrCat("label=", DotString(label), ", fillcolor=", colour,
                      placement.reason.empty() ? "" : ", tooltip=" + DotString({placement.reason}));
}

class DotWriter {
 public:
  std::string Write(const ir::Graph& graph, const std::string& target) && {
    for (const ir::Port& input : graph.inputs()) givers_[input.value] = AddPort(input);
    for (const ir::Node* node : graph.Nodes()) {
      const std::string vertex = AddVertex(NodeAttributes(*node, target));
      for (const ir::Value* input : node->inputs) AddEdge(input, vertex);
      for (const ir::Value* output : node->outputs) givers_[output] = vertex;
    }
    for (const ir::Port& output : graph.outputs()) AddEdge(output.value, AddPort(output));
    return absl::StrCat("digraph {\n  node [shape=box, style=filled];\n", body_, "}\n");
  }

 private:
  // Names in a model need not be unique, so vertices are numbered.
  std::string AddVertex(const std::string& attributes) {
    std::string vertex = absl::StrCat("n", vertex_count_++);
    absl::StrAppend(&body_, "  ", vertex, " [", attributes, "];\n");
    return vertex;
  }

  std::string AddPort(const ir::Port& port) {
    return AddVertex(absl::StrCat("label=", DotString({ir::Printable(port.name)}), ", shape=oval"));
  }

  void AddEdge(const ir::Value* value, const std::string& user) {
    const auto giver = givers_.find(value);
    if (giver == givers_.end()) return;
    absl::StrAppend(&body_, "  ", giver->second, " -> ", user,
                    " [label=", DotString({value->type.ToString()}), "];\n");
  }

  std::string body_;
  size_t vertex_count_ = 0;
  std::map<const ir::Value*, std::string> givers_;
};

}  // namespace

std::string DotText(const ir::Graph& graph, const std::string& target) {
  return DotWriter().Write(graph, target);
}

}  // namespace regraft::explain
