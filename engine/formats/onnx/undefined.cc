#include "engine/formats/onnx/undefined.h"

#include <onnx/defs/schema.h>

#include <map>

#include "engine/base/error.h"
#include "engine/base/text.h"
#include "engine/formats/onnx/tensors.h"

namespace regraft::formats {
namespace {

// Throws an Error if the language has no such type.
UndefinedNode::Field FieldFromOnnx(const onnx::AttributeProto& proto, const std::string& path) {
  using Proto = onnx::AttributeProto;
  using enum ir::AttributeType;
  static const std::map<Proto::AttributeType, ir::AttributeType> kTypes = {
      {Proto::INT, kInt},        {Proto::FLOAT, kFloat}, {Proto::STRING, kString},
      {Proto::TENSOR, kTensor},  {Proto::INTS, kInts},   {Proto::FLOATS, kFloats},
      {Proto::STRINGS, kStrings}};
  const lang::Value value = ValueFromOnnx(proto, path);
  return {proto.name(), kTypes.at(proto.type()), value};
}

// Of an opset that is newer than the library, nothing is taken for granted.
void AddFromSchema(UndefinedNode& node) {
  const auto& ranges = onnx::OpSchemaRegistry::DomainToVersionRange::Instance().Map();
  const auto range = ranges.find(node.domain);
  if (range == ranges.end() || node.opset > range->second.second) return;
  const onnx::OpSchema* schema =
      onnx::OpSchemaRegistry::Schema(node.type, static_cast<int>(node.opset), node.domain);
  if (schema == nullptr) return;
  for (const auto& input : schema->inputs()) node.input_names.push_back(input.GetName());
  for (const auto& output : schema->outputs()) node.output_names.push_back(output.GetName());
  for (const auto& [name, attribute] : schema->attributes()) {
    if (attribute.default_value.type() == onnx::AttributeProto::UNDEFINED) continue;
    const UndefinedNode::Field usual = FieldFromOnnx(attribute.default_value, "");
    if (IndexOfName(node.fields, name) < 0) node.fields.push_back({name, usual.type});
    node.fields[IndexOfName(node.fields, name)].default_value = usual.value;
  }
}

}  // namespace

UndefinedNode DescribeOnnxNode(const onnx::NodeProto& proto, const std::string& domain,
                               int64_t opset, const std::string& model_path) {
  UndefinedNode node{UndefinedNode::Format::kOnnx, proto.op_type(), domain, opset};
  for (const onnx::AttributeProto& attribute : proto.attribute()) {
    try {
      node.fields.push_back(FieldFromOnnx(attribute, model_path));
    } catch (const Error& error) {
      node.remarks.emplace_back(error.what());
    }
  }
  AddFromSchema(node);
  return node;
}

}  // namespace regraft::formats
