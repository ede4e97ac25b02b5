#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <set>

#include "absl/strings/str_cat.h"
#include "engine/base/text.h"
#include "engine/base/text_layout.h"
#include "engine/ir/graph_text.h"
#include "tools/compiler/report.h"
#include "tools/match/matches.h"

namespace regraft::match {
namespace {

using compiler::Json;

bool IsAttributes(const lang::Value& value) {
  return !value.is_none() && !value.is_number() && !value.is_string() && !value.is_tensor() &&
         value.parts() == nullptr && value.dtype() == nullptr && value.quant() == nullptr &&
         value.node() == nullptr;
}

std::string ValueText(const lang::Value& value) {
  if (value.is_tensor()) {
    const lang::TensorValue& tensor = value.AsTensor();
    if (tensor.constant) return "const " + tensor.constant->ToString();
    return absl::StrCat(Quoted(tensor.graph_value->name), ": ",
                        tensor.graph_value->type.ToString());
  }
  if (IsAttributes(value)) {
    const auto pair = [](const auto& each) { return each.first + "=" + ValueText(each.second); };
    return "{" + Join(value.AsNamedValues(), ", ", pair) + "}";
  }
  const bool has_tensors =
      value.is_list() && std::ranges::any_of(value.AsList(), &lang::Value::is_tensor);
  return has_tensors ? "[" + Join(value.AsList(), ", ", ValueText) + "]" : value.ToString();
}

Json ValueJson(const lang::Value& value) {
  if (value.is_none()) return nullptr;
  if (value.is_bool()) return value.AsBool();
  if (value.is_int()) return value.AsInt();
  if (value.is_string()) return value.AsString();
  // JSON has no infinities.
  if (value.real() != nullptr && std::isfinite(value.AsReal())) return value.AsReal();
  if (value.is_tensor()) {
    const lang::TensorValue& tensor = value.AsTensor();
    return {{"name", tensor.graph_value == nullptr ? tensor.name : tensor.graph_value->name},
            {"type", tensor.TypeText()},
            {"is_const", tensor.constant.has_value()}};
  }
  if (value.is_list()) {
    Json list = Json::array();
    for (const lang::Value& element : value.AsList()) list.push_back(ValueJson(element));
    return list;
  }
  if (!IsAttributes(value)) return value.ToString();
  Json object = Json::object();
  for (const auto& [name, each] : value.AsNamedValues()) object[name] = ValueJson(each);
  return object;
}

Json NodeJson(const ir::Node& node) { return {{"name", node.name}, {"op", node.op_name()}}; }

std::string FoundText(const Found& found) {
  Lines lines;
  for (const ir::Node* node : found.nodes) lines.push_back(ir::NodeText(*node));
  std::vector<std::vector<std::string>> rows;
  rows.reserve(found.bindings.size());
  for (const auto& [name, value] : found.bindings) rows.push_back({name, "is " + ValueText(value)});
  return Section("at " + found.nodes.back()->Describe(), lines) + LinesText(Table(rows), "    ");
}

std::string OperatorsText(const ir::Graph& graph) {
  std::set<std::string> names;
  for (const ir::Node* node : graph.Nodes()) names.insert(Printable(node->op_name()));
  return names.empty() ? "no nodes" : ListText({names.begin(), names.end()});
}

}  // namespace

std::string MatchesText(const Matches& matches, bool shows_all) {
  constexpr size_t kMostShown = 10;
  const size_t most = shows_all ? kUnlimited : kMostShown;
  const size_t count = matches.found.size();
  std::string text = absl::StrCat(count, count == 1 ? " match" : " matches", " at the start of ",
                                  rules::NameOf(matches.phase), " for ", matches.target, ".\n");
  for (size_t k = 0; k < std::min(count, most); ++k) text += FoundText(matches.found[k]);
  if (count > most) absl::StrAppend(&text, "\n--all shows the other ", count - most, ".\n");
  Lines misses;
  for (const NearMiss& miss : matches.misses)
    misses.push_back(miss.node->Describe() + ": " + miss.reason);
  text += Section("not at", misses, most);
  if (count == 0 && misses.empty()) {
    absl::StrAppend(&text,
                    "No node has the operator of the pattern's root. At this point the graph ",
                    "has ", OperatorsText(matches.graph), ".\n");
  }
  if (matches.opaque_count == 0) return text;
  return absl::StrCat(text, "\nNo pattern matches the ", Counted(matches.opaque_count, "node"),
                      " that could not be imported. `regraft dry-run` says why.\n");
}

std::string MatchesJson(const Matches& matches) {
  Json json = {{"phase", rules::NameOf(matches.phase)},
               {"target", matches.target},
               {"matches", Json::array()},
               {"misses", Json::array()}};
  for (const Found& found : matches.found) {
    Json entry = {{"nodes", Json::array()}, {"bindings", Json::object()}};
    for (const ir::Node* node : found.nodes) entry["nodes"].push_back(NodeJson(*node));
    for (const auto& [name, value] : found.bindings) entry["bindings"][name] = ValueJson(value);
    json["matches"].push_back(entry);
  }
  for (const NearMiss& miss : matches.misses)
    json["misses"].push_back({{"node", NodeJson(*miss.node)}, {"reason", miss.reason}});
  return compiler::JsonText(json);
}

}  // namespace regraft::match
