// Reading, writing and making tensors and lists.

#ifndef REGRAFT_ENGINE_LANG_TENSORS_H_
#define REGRAFT_ENGINE_LANG_TENSORS_H_

#include <string>

#include "engine/lang/stage.h"

namespace regraft::lang {

// Whether `index` is within the tensor.
Value Inside(Stage& stage, const TensorValue& tensor, const List& index);

// Unless the caller knows that it is inside, the index is checked.
Value ReadElement(Stage& stage, const TensorValue& tensor, const List& index,
                  bool is_inside = false);
void WriteElement(Stage& stage, const TensorValue& tensor, const List& index, const Value& element);

// `list[index]`, where the index is a number or a list of them. `name` is for generated code.
Value ReadList(Stage& stage, const std::string& name, const Value& list, const Value& index);
// As in Python. A bound may be none.
Value SliceList(const List& list, const Value& from, const Value& to);

// Writable, and large enough for any size that `shape` can have at run time.
TensorValue NewLocalTensor(Stage& stage, const std::string& name, ir::DType dtype, List shape);
ir::Tensor TensorFromList(Stage& stage, ir::DType dtype, const List& elements);
List ListFromTensor(const ir::Tensor& tensor);
// The same elements in another shape.
TensorValue Reshape(Stage& stage, const TensorValue& tensor, const List& shape);

}  // namespace regraft::lang

#endif  // REGRAFT_ENGINE_LANG_TENSORS_H_
