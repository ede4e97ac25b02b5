// What importing ONNX and TFLite have in common: turning a file's node into an operator's, by the
// mapping in the operator's rule file.

#ifndef REGRAFT_ENGINE_FORMATS_IMPORTER_H_
#define REGRAFT_ENGINE_FORMATS_IMPORTER_H_

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "engine/formats/model.h"
#include "engine/semantics/type_memo.h"

namespace regraft::formats {

// A node as the file gives it.
struct FileNode {
  std::string name;
  // If this has a `problem`, the node becomes opaque.
  ir::SourceNode source;
  int32_t file_index = 0;
  const rules::Operator* op = nullptr;
  const rules::Mapping* mapping = nullptr;
  // Null for one that is left out. Captures come last.
  std::vector<ir::Value*> inputs;
  // Attributes and options.
  lang::NamedValues fields;
  // As the file declares them, which may be as unknown.
  std::vector<ir::TensorType> output_types;
  // If so, the mapping sees them, and they give the dtype and the quantisation.
  bool output_types_are_binding = false;
  ir::Region region;
  // Set if its operator is undefined, and the options ask for such nodes.
  std::shared_ptr<UndefinedNode> undefined;
};

// For a node that the file does not have, but implies.
struct Site {
  std::string name;
  // The file's operator that implies it.
  std::string type;
  ir::Region region;
  std::shared_ptr<const ir::Control> joins;
};

using Values = std::vector<ir::Value*>;
using NamedAttributes = std::vector<std::pair<std::string, ir::Attribute>>;

class Importer {
 public:
  // `dtype_of` turns the format's number for an element type into a dtype, or throws.
  Importer(const rules::Library& library, const ImportOptions& options,
           std::function<ir::DType(int64_t)> dtype_of)
      : library_(library), options_(options), dtype_of_(std::move(dtype_of)) {}

  ir::Graph& graph() { return graph_; }

  // Call this first, with the names of all the inputs.
  void CheckOptions(const std::vector<std::string>& input_names) const;
  // Closes the open dimensions that the options decide. `has_shape` is false if the rank is open.
  ir::Value* AddInput(const std::string& name, ir::TensorType type, bool has_shape = true);
  // Call this after the last input. It closes the dimensions whose names another input has closed,
  // and then the batch.
  void CloseInputs();
  // The node has at least as many outputs as the file's.
  ir::Node* Add(FileNode&& from);
  // Call this for each result of an `If`, after the nodes of both branches. Returns that result.
  ir::Value* AddJoin(const std::shared_ptr<const ir::Control>& control, const std::string& name,
                     ir::Value* condition, ir::Value* if_true, ir::Value* if_false);
  // Adds a node of one of the operators that control flow is made of. If that refuses it, it is
  // opaque, and has `count` outputs.
  ir::Node* AddImplied(const std::string& op, const Site& site, Values inputs,
                       const NamedAttributes& attributes = {}, size_t count = 1);
  // Adds an opaque node. The problem is not reported if it follows another.
  ir::Node* AddRefused(const Site& site, Values inputs, const std::string& problem,
                       size_t count = 1);
  // Gives `node` the inputs and attributes that `from` means, and returns the types of its outputs.
  // It adds no node to the graph, and throws if the mapping does not take `from`.
  std::vector<ir::TensorType> Translate(const FileNode& from, ir::Node& node);

  // The contents of a value, if they can be worked out now. Otherwise null.
  const ir::Tensor* ConstantOf(const ir::Value& value);
  // What one bool is, if that can be worked out now.
  std::optional<bool> TruthOf(const ir::Value& value);
  // The same, unless it depends on the elements of an input, whose file `run` has.
  std::optional<bool> FixedTruthOf(const ir::Value& value);
  // Whether one of them follows an opaque node.
  bool AreDoubtful(const std::vector<ir::Value*>& values) const;

  // In the order in which they were added, without those that are discarded.
  const std::vector<ir::Node*>& nodes() const { return nodes_; }
  // Takes a range of nodes(). They stay in the graph until RemoveDiscarded(), since removing one
  // could drop a constant that the file reads again.
  void Discard(size_t first, size_t end);
  // Call this after the last output.
  void RemoveDiscarded();
  // Counts nodes that come of unrolling. Returns false once they are past the limit.
  bool CountUnrolled(size_t nodes);

 private:
  const InputFile* FileFor(const std::string& name) const;
  void Close(const std::string& name, const std::vector<int64_t>& sizes, const std::string& giver,
             ir::TensorType& type);
  void CloseBatch();
  ir::Node* Insert(ir::Node&& node, ir::SourceNode&& source, std::vector<ir::TensorType> types);
  lang::NamedValues AssignInputs(const FileNode& from, ir::Node& node, lang::Stage& stage);
  lang::Value ParameterOf(const std::string& slot, const ir::Value& value, lang::Stage& stage);
  std::vector<ir::Attribute> AttributesOf(const FileNode& from, const lang::NamedValues& fields,
                                          lang::Evaluator& evaluator) const;
  ir::Attribute Coerce(const std::string& name, const lang::Value& value,
                       ir::AttributeType type) const;
  void Evaluate(const ir::Node& node);

  const rules::Library& library_;
  const ImportOptions& options_;
  std::function<ir::DType(int64_t)> dtype_of_;
  ir::Graph graph_;
  std::vector<ir::Node*> nodes_;
  std::vector<ir::Node*> discarded_;
  int64_t unrolled_ = 0;
  std::map<std::string, int64_t> closed_symbols_;
  // The values that follow an opaque node. Their shapes rest on what the file declares, which may
  // be stale or a placeholder, and none of them can be worked out at compile time.
  std::unordered_set<const ir::Value*> doubtful_;
  std::unordered_map<const ir::Value*, std::optional<ir::Tensor>> evaluated_;
  semantics::TypeMemo<SharedList<ir::Attribute>> attributes_;
  // By operator, for the nodes that have no problem and no captures.
  std::unordered_map<std::string, std::shared_ptr<const ir::SourceNode>> plain_sources_;
};

// Whether the value depends on the elements of a graph input, and not only on its shape.
bool ReadsInputs(const ir::Value& value);

}  // namespace regraft::formats

#endif  // REGRAFT_ENGINE_FORMATS_IMPORTER_H_
