#include "engine/formats/onnx_order.h"

#include <onnx/onnx_pb.h>

#include <cstdint>
#include <set>
#include <string_view>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "engine/base/error.h"
#include "engine/base/text.h"
#include "engine/formats/onnx_names.h"

namespace regraft::formats {
namespace {

void AddCaptures(const onnx::GraphProto& graph, std::set<std::string>& captures) {
  std::set<std::string> read;
  for (const onnx::NodeProto& node : graph.node()) {
    read.insert(node.input().begin(), node.input().end());
    for (const std::string& name : Captures(node)) read.insert(name);
  }
  for (const onnx::ValueInfoProto& output : graph.output()) read.insert(output.name());
  read.erase("");
  for (const std::string& name : DefinedNames(graph)) read.erase(name);
  captures.merge(read);
}

}  // namespace

std::string NodeName(const onnx::NodeProto& node) {
  return node.name().empty() && node.output_size() > 0 ? node.output(0) : node.name();
}

std::vector<std::string> Captures(const onnx::NodeProto& node) {
  std::set<std::string> captures;
  for (const onnx::GraphProto* graph : Subgraphs(node)) AddCaptures(*graph, captures);
  return {captures.begin(), captures.end()};
}

std::vector<const onnx::NodeProto*> SortedNodes(const onnx::GraphProto& graph) {
  absl::flat_hash_map<std::string_view, int> producers(graph.node_size());
  for (int k = 0; k < graph.node_size(); ++k) {
    for (const std::string& name : graph.node(k).output()) {
      if (!name.empty()) producers.emplace(name, k);
    }
  }

  enum class State : uint8_t { kNew, kOpen, kDone };
  std::vector<State> states(graph.node_size(), State::kNew);
  std::vector<const onnx::NodeProto*> sorted;
  std::vector<int> stack;
  const auto visit_producer = [&](const std::string& name) {
    const auto producer = producers.find(name);
    if (producer == producers.end() || states[producer->second] == State::kDone) return;
    if (states[producer->second] == State::kOpen) {
      throw Error(absl::StrCat("the graph has a cycle: node ",
                               Quoted(NodeName(graph.node(producer->second))),
                               " depends on its own output ", Quoted(name), "."));
    }
    stack.push_back(producer->second);
  };
  for (int start = 0; start < graph.node_size(); ++start) {
    for (stack.push_back(start); !stack.empty();) {
      const int index = stack.back();
      const onnx::NodeProto& node = graph.node(index);
      if (states[index] == State::kNew) {
        states[index] = State::kOpen;
        for (const std::string& name : node.input()) visit_producer(name);
        for (const std::string& name : Captures(node)) visit_producer(name);
        continue;
      }
      if (states[index] == State::kOpen) sorted.push_back(&node);
      states[index] = State::kDone;
      stack.pop_back();
    }
  }
  return sorted;
}

}  // namespace regraft::formats
