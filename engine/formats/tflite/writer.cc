#include <algorithm>
#include <map>
#include <tuple>

#include "absl/strings/ascii.h"
#include "engine/base/text.h"
#include "engine/formats/narrow.h"
#include "engine/formats/tflite/access.h"
#include "engine/formats/tflite/names.h"
#include "engine/formats/tflite/outline.h"
#include "engine/formats/tflite/schema.h"
#include "engine/formats/tflite/versions.h"

namespace regraft::formats {
namespace {

using flatbuffers::Offset;
using tflite::BuiltinOperator;

constexpr uint32_t kSchemaVersion = 3;
constexpr size_t kDataAlignment = 16;
constexpr std::string_view kPlanName = "OfflineMemoryAllocation";

tflite::TensorType TfliteType(const TfliteOutline::Tensor& tensor) {
  const std::string name = tensor.type.dtype.ToString();
  for (const tflite::TensorType type : tflite::EnumValuesTensorType()) {
    // Only constants can be packed.
    const bool fits = tensor.type.dtype.bits >= 8 || tensor.type.dtype.is_bool() ||
                      (type == tflite::TensorType::INT4 && !tensor.data.empty());
    if (fits && absl::AsciiStrToLower(tflite::EnumNameTensorType(type)) == name) return type;
  }
  throw Error(absl::StrCat("TFLite has no element type ", name, " for ", Quoted(tensor.name), "."));
}

class OutlineWriter {
 public:
  explicit OutlineWriter(const TfliteOutline& outline)
      : outline_(outline),
        source_(outline.source),
        file_(source_ == nullptr ? std::span<const uint8_t>() : source_->file()),
        model_(source_ == nullptr ? nullptr : tflite::GetModel(file_.data())),
        subgraph_(model_ == nullptr ? nullptr : model_->subgraphs()->Get(source_->subgraph)) {}

  std::string Run() && {
    buffers_.push_back(tflite::CreateBuffer(builder_));
    std::vector subgraphs = {SubGraph()};
    if (!outline_.first_values.empty()) subgraphs.push_back(FirstValues());
    const std::vector metadata = Metadata();
    const std::vector signatures = Signatures();
    tflite::FinishModelBuffer(
        builder_, tflite::CreateModelDirect(builder_, kSchemaVersion, &codes_, &subgraphs,
                                            "Compiled by regraft", &buffers_, nullptr, &metadata,
                                            &signatures));
    return {reinterpret_cast<const char*>(builder_.GetBufferPointer()), builder_.GetSize()};
  }

 private:
  template <typename T>
  Offset<flatbuffers::Vector<T>> Copy(const flatbuffers::Vector<T>* list) {
    if (list == nullptr) return 0;
    return builder_.CreateVector(Listed(list));
  }

  template <typename Bytes>
  Offset<flatbuffers::Vector<uint8_t>> BytesOf(const Bytes& items, size_t alignment = 1) {
    const size_t size = items.size() * sizeof(items[0]);
    builder_.ForceVectorAlignment(size, 1, alignment);
    return builder_.CreateVector(reinterpret_cast<const uint8_t*>(items.data()), size);
  }

  template <typename Bytes>
  uint32_t Buffer(const Bytes& items) {
    if (items.empty()) return 0;
    builder_.TrackMinAlign(kDataAlignment);
    buffers_.push_back(tflite::CreateBuffer(builder_, BytesOf(items, kDataAlignment)));
    return buffers_.size() - 1;
  }

  uint32_t CopyBuffer(uint32_t number) {
    const auto [entry, is_new] = buffer_numbers_.try_emplace(number);
    if (is_new) entry->second = Buffer(BufferData(file_, number));
    return entry->second;
  }

  // The file is for fixed sizes, so it has no `shape_signature`.
  Offset<tflite::Tensor> CopyTensor(int32_t number) {
    const tflite::Tensor& tensor = *subgraph_->tensors()->Get(number);
    if (BlocksOf(tensor) != nullptr ||
        (tensor.sparsity() != nullptr && !source_->constants.contains(number))) {
      throw Error(absl::StrCat(
          "TensorFlow Lite Micro cannot read the weights ", Quoted(NameOfTensor(tensor, number)),
          ". Convert the model with dense weights and a scale for each channel."));
    }
    Offset<tflite::QuantizationParameters> quantization;
    if (const tflite::QuantizationParameters* given = tensor.quantization()) {
      const auto min = Copy(given->min());
      const auto max = Copy(given->max());
      const auto scales = Copy(given->scale());
      quantization = tflite::CreateQuantizationParameters(builder_, min, max, scales,
                                                          Copy(given->zero_point()), {}, 0,
                                                          given->quantized_dimension());
    }
    // One at a time, since the order in which arguments are evaluated would decide the bytes.
    const auto sizes = source_->shapes.find(number);
    const auto shape = sizes == source_->shapes.end() ? Copy(tensor.shape())
                                                      : builder_.CreateVector(sizes->second);
    const auto constant = source_->constants.find(number);
    const uint32_t buffer = constant == source_->constants.end() ? CopyBuffer(tensor.buffer())
                                                                 : Buffer(constant->second.bytes());
    return tflite::CreateTensor(builder_, shape, tensor.type(), buffer,
                                builder_.CreateString(tensor.name()), quantization,
                                tensor.is_variable(), 0, 0, tensor.has_rank());
  }

  Offset<tflite::Tensor> NewTensor(const TfliteOutline::Tensor& tensor) {
    Offset<tflite::QuantizationParameters> quantization;
    if (const ir::QuantPtr& quant = tensor.type.quant) {
      quantization = tflite::CreateQuantizationParametersDirect(builder_, nullptr, nullptr,
                                                                &quant->scales, &quant->zero_points,
                                                                {}, 0, std::max(quant->axis, 0));
    }
    const std::vector<int64_t> sizes = tensor.type.Sizes();
    const auto shape = builder_.CreateVector(std::vector<int32_t>(sizes.begin(), sizes.end()));
    const tflite::TensorType type = TfliteType(tensor);
    const uint32_t buffer = type == tflite::TensorType::INT4
                                ? Buffer(PackIntegers(tensor.type.dtype, tensor.data))
                                : Buffer(tensor.data);
    return tflite::CreateTensor(builder_, shape, type, buffer, builder_.CreateString(tensor.name),
                                quantization, tensor.keeps_state);
  }

  uint32_t CodeNumber(BuiltinOperator code, const std::string& custom = "", int32_t version = 1) {
    const auto [number, is_new] = code_numbers_.try_emplace({code, custom, version}, codes_.size());
    if (is_new) {
      const auto old_code = std::min(code, BuiltinOperator::PLACEHOLDER_FOR_GREATER_OP_CODES);
      codes_.push_back(tflite::CreateOperatorCodeDirect(builder_, static_cast<int8_t>(old_code),
                                                        custom.empty() ? nullptr : custom.c_str(),
                                                        version, code));
    }
    return number->second;
  }

  // No generated code knows the table, so its bytes are copied, and then linked anew to its lists
  // and its vtable. The builder counts positions back from the end of the file.
  Offset<tflite::Opaque> CopyOptions(const tflite::Opaque* options, BuiltinOperator code) {
    if (options == nullptr) return 0;
    using flatbuffers::ReadScalar;
    using flatbuffers::voffset_t;
    const auto* table = reinterpret_cast<const flatbuffers::Table*>(options);
    const auto* start = reinterpret_cast<const uint8_t*>(options);
    const uint8_t* vtable = table->GetVTable();
    const auto require = [](bool is_sound) {
      if (!is_sound) throw Error("An operator's options are damaged.");
    };
    const voffset_t vtable_bytes = ReadScalar<voffset_t>(vtable);
    require(vtable_bytes >= 2 * sizeof(voffset_t));
    const size_t size = ReadScalar<voffset_t>(vtable + sizeof(voffset_t));
    const size_t old_address = start - file_.data();
    require(size >= sizeof(flatbuffers::soffset_t) && old_address + size <= file_.size());

    flatbuffers::Verifier verifier(file_.data(), file_.size());
    std::map<size_t, flatbuffers::uoffset_t> lists;
    const std::vector<TfliteField>& fields = OptionsTableOf(code).fields;
    for (size_t index = 0; index < fields.size(); ++index) {
      const voffset_t field = flatbuffers::FieldIndexToOffset(index);
      const bool has_bytes = fields[index].form == TfliteField::Form::kBytes;
      if (!table->CheckField(field) ||
          (!has_bytes && fields[index].form != TfliteField::Form::kWords))
        continue;
      const size_t at = table->GetOptionalFieldOffset(field);
      require(at + sizeof(uint32_t) <= size && table->VerifyOffset(verifier, field));
      const auto* bytes = table->GetPointer<const flatbuffers::String*>(field);
      const auto* words = table->GetPointer<const flatbuffers::Vector<int32_t>*>(field);
      require(has_bytes ? verifier.VerifyVector<char>(bytes) : verifier.VerifyVector(words));
      lists[at] = has_bytes ? builder_.CreateString(bytes).o : Copy(words).o;
    }

    builder_.PreAlign(size + old_address, sizeof(int64_t));
    builder_.TrackMinAlign(sizeof(int64_t));
    builder_.PushBytes(start, size);
    const flatbuffers::uoffset_t position = builder_.GetSize();
    uint8_t* copy = builder_.GetCurrentBufferPointer();
    flatbuffers::WriteScalar<flatbuffers::soffset_t>(copy, vtable_bytes);
    for (const auto& [at, list] : lists)
      flatbuffers::WriteScalar<flatbuffers::uoffset_t>(copy + at, position - at - list);
    builder_.PushBytes(vtable, vtable_bytes);
    return position;
  }

  int32_t VersionOf(const TfliteOutline::Operator& op, BuiltinOperator code) const {
    int32_t version = 1;
    for (const std::vector<int32_t>* side : {&op.inputs, &op.outputs}) {
      for (const int32_t number : *side) {
        if (number == -1 || outline_.tensors[number].type.quant == nullptr) continue;
        version = std::max(version, VersionWith(code, outline_.tensors[number].type.dtype));
      }
    }
    return version;
  }

  Offset<tflite::Operator> NewOperator(const TfliteOutline::Operator& op) {
    const std::vector<std::string>& names = TfliteOperatorNames();
    const auto code =
        static_cast<BuiltinOperator>(std::ranges::find(names, op.built_in) - names.begin());
    const uint32_t number = CodeNumber(code, "", VersionOf(op, code));
    if (op.options.empty())
      return tflite::CreateOperatorDirect(builder_, number, &op.inputs, &op.outputs);
    const flatbuffers::uoffset_t start = builder_.StartTable();
    for (size_t k = 0; k < op.options.size(); ++k)
      builder_.AddElement<uint8_t>(flatbuffers::FieldIndexToOffset(k), op.options[k]);
    const Offset<tflite::Opaque> options = builder_.EndTable(start);
    return tflite::CreateOperatorDirect(builder_, number, &op.inputs, &op.outputs,
                                        OptionsTableOf(code).type, options);
  }

  Offset<tflite::Operator> Operator(const TfliteOutline::Operator& op) {
    if (!op.built_in.empty()) return NewOperator(op);
    const auto inputs = builder_.CreateVector(op.inputs);
    const auto outputs = builder_.CreateVector(op.outputs);
    if (!op.original) {
      const uint32_t code = CodeNumber(BuiltinOperator::CUSTOM, outline_.custom_code);
      return tflite::CreateOperator(builder_, code, inputs, outputs, 0, 0,
                                    BytesOf(outline_.custom_options));
    }
    const tflite::Operator& old = *subgraph_->operators()->Get(*op.original);
    const tflite::OperatorCode* entry = model_->operator_codes()->Get(old.opcode_index());
    if (old.builtin_options_2() != nullptr || old.large_custom_options_size() > 0) {
      throw Error(absl::StrCat(
          "TensorFlow Lite Micro cannot read the options of the operator for ",
          Quoted(op.outputs.empty() ? "a variable" : outline_.tensors[op.outputs[0]].name), "."));
    }
    const uint32_t code =
        CodeNumber(BuiltinOf(*entry), flatbuffers::GetString(entry->custom_code()),
                   std::max(entry->version(), VersionOf(op, BuiltinOf(*entry))));
    const auto options = CopyOptions(old.builtin_options(), BuiltinOf(*entry));
    const auto custom_options = Copy(old.custom_options());
    const auto mutating = Copy(old.mutating_variable_inputs());
    const auto intermediates =
        op.intermediates.empty() ? 0 : builder_.CreateVector(op.intermediates);
    return tflite::CreateOperator(builder_, code, inputs, outputs, old.builtin_options_type(),
                                  options, custom_options, old.custom_options_format(), mutating,
                                  intermediates);
  }

  // The call of the second subgraph.
  Offset<tflite::Operator> CallOnce() {
    const uint32_t code = CodeNumber(BuiltinOperator::CALL_ONCE);
    const auto none = builder_.CreateVector(std::vector<int32_t>());
    const flatbuffers::uoffset_t start = builder_.StartTable();
    builder_.AddElement<int32_t>(flatbuffers::FieldIndexToOffset(0), 1, 0);
    const Offset<tflite::Opaque> options = builder_.EndTable(start);
    return tflite::CreateOperator(builder_, code, none, none,
                                  OptionsTableOf(BuiltinOperator::CALL_ONCE).type, options);
  }

  // It has two tensors for each variable.
  Offset<tflite::SubGraph> FirstValues() {
    const uint32_t assign = CodeNumber(BuiltinOperator::ASSIGN_VARIABLE);
    const std::vector<int32_t> none;
    std::vector<Offset<tflite::Tensor>> tensors;
    std::vector<Offset<tflite::Operator>> operators;
    for (const auto& [handle, contents] : outline_.first_values) {
      const auto first = static_cast<int32_t>(tensors.size());
      const std::vector operands = {first, first + 1};
      tensors.push_back(CopyTensor(subgraph_->operators()->Get(handle)->outputs()->Get(0)));
      tensors.push_back(
          NewTensor({.name = "first_value", .type = contents->type(), .data = contents->bytes()}));
      operators.push_back(Operator({.original = handle, .outputs = {first}}));
      operators.push_back(tflite::CreateOperatorDirect(builder_, assign, &operands, &none));
    }
    return tflite::CreateSubGraphDirect(builder_, &tensors, &none, &none, &operators,
                                        "first_values");
  }

  Offset<tflite::SubGraph> SubGraph() {
    std::vector<Offset<tflite::Tensor>> tensors;
    tensors.reserve(outline_.tensors.size());
    for (const TfliteOutline::Tensor& tensor : outline_.tensors) {
      tensors.push_back(tensor.original ? CopyTensor(*tensor.original) : NewTensor(tensor));
    }
    std::vector<Offset<tflite::Operator>> operators;
    if (!outline_.first_values.empty()) operators.push_back(CallOnce());
    for (const TfliteOutline::Operator& op : outline_.operators) operators.push_back(Operator(op));
    const bool is_named = subgraph_ != nullptr && subgraph_->name() != nullptr;
    return tflite::CreateSubGraphDirect(builder_, &tensors, &outline_.inputs, &outline_.outputs,
                                        &operators, is_named ? subgraph_->name()->c_str() : "main");
  }

  std::vector<Offset<tflite::Metadata>> Metadata() {
    std::vector<Offset<tflite::Metadata>> entries;
    const auto add = [&](std::string_view name, uint32_t buffer) {
      entries.push_back(tflite::CreateMetadata(
          builder_, builder_.CreateString(name.data(), name.size()), buffer));
    };
    for (uint32_t k = 0; model_ != nullptr && k < SizeOf(model_->metadata()); ++k) {
      const tflite::Metadata& entry = *model_->metadata()->Get(k);
      const std::string name = flatbuffers::GetString(entry.name());
      if (name != kPlanName && std::ranges::count(outline_.stale_metadata, name) == 0)
        add(name, CopyBuffer(entry.buffer()));
    }
    if (!outline_.has_plan) return entries;
    // The version of the format, and the numbers of subgraphs and of tensors, come first.
    std::vector<int32_t> plan = {0, outline_.first_values.empty() ? 1 : 2, 0};
    for (const TfliteOutline::Tensor& tensor : outline_.tensors)
      plan.push_back(tensor.place.offset);
    plan.insert(plan.end(), 2 * outline_.first_values.size(), TfliteOutline::kUnplanned);
    plan[2] = static_cast<int32_t>(plan.size()) - 3;
    add(kPlanName, Buffer(plan));
    return entries;
  }

  std::vector<Offset<tflite::TensorMap>> CopyNames(
      const flatbuffers::Vector<Offset<tflite::TensorMap>>* names) {
    std::vector<Offset<tflite::TensorMap>> copies;
    for (uint32_t k = 0; k < SizeOf(names); ++k) {
      const tflite::TensorMap& entry = *names->Get(k);
      const auto tensor =
          std::ranges::find(outline_.tensors, std::optional<int32_t>(entry.tensor_index()),
                            &TfliteOutline::Tensor::original);
      if (tensor == outline_.tensors.end())
        throw Error("A signature names a tensor that is neither an input nor an output.");
      copies.push_back(tflite::CreateTensorMap(builder_, builder_.CreateString(entry.name()),
                                               tensor - outline_.tensors.begin()));
    }
    return copies;
  }

  std::vector<Offset<tflite::SignatureDef>> Signatures() {
    std::vector<Offset<tflite::SignatureDef>> copies;
    for (uint32_t k = 0; model_ != nullptr && k < SizeOf(model_->signature_defs()); ++k) {
      const tflite::SignatureDef& signature = *model_->signature_defs()->Get(k);
      if (signature.subgraph_index() != source_->subgraph || source_->has_other_ends) continue;
      const std::vector inputs = CopyNames(signature.inputs());
      const std::vector outputs = CopyNames(signature.outputs());
      copies.push_back(tflite::CreateSignatureDefDirect(
          builder_, &inputs, &outputs, flatbuffers::GetCstring(signature.signature_key())));
    }
    return copies;
  }

  const TfliteOutline& outline_;
  // These are null or empty if there is no source.
  const TfliteSource* source_;
  std::span<const uint8_t> file_;
  const tflite::Model* model_;
  const tflite::SubGraph* subgraph_;
  flatbuffers::FlatBufferBuilder builder_;
  std::vector<Offset<tflite::Buffer>> buffers_;
  std::vector<Offset<tflite::OperatorCode>> codes_;
  // From the source's to ours.
  std::map<uint32_t, uint32_t> buffer_numbers_;
  // By the code, the custom code and the version.
  std::map<std::tuple<BuiltinOperator, std::string, int32_t>, uint32_t> code_numbers_;
};

}  // namespace

std::string WriteTflite(const TfliteOutline& outline) { return OutlineWriter(outline).Run(); }

}  // namespace regraft::formats
