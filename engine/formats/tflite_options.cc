#include "engine/formats/tflite_options.h"

#include <flatbuffers/flatbuffers.h>
#include <flatbuffers/flexbuffers.h>

#include "absl/strings/str_cat.h"
#include "engine/base/limits.h"

namespace regraft::formats {
namespace {

class OptionsTable {
 public:
  OptionsTable(std::span<const uint8_t> file, const void* table)
      : verifier_(file.data(), file.size()),
        table_(static_cast<const flatbuffers::Table*>(table)) {}

  bool Has(flatbuffers::voffset_t field) const {
    return table_ != nullptr && table_->CheckField(field);
  }

  lang::Value Read(flatbuffers::voffset_t field, const rules::Mapping::Option& option) {
    if (option.type == ir::AttributeType::kFloat) return lang::Value::Float32(Scalar<float>(field));
    if (option.type == ir::AttributeType::kInts) return Integers(field);
    if (option.bytes == 8) return lang::Value::Int(Scalar<int64_t>(field));
    return lang::Value::Int(option.bytes == 4 ? Scalar<int32_t>(field) : Scalar<int8_t>(field));
  }

 private:
  static void Require(bool is_sound) {
    if (!is_sound) throw Error("Its options are damaged.");
  }

  template <typename T>
  T Scalar(flatbuffers::voffset_t field) {
    if (!Has(field)) return 0;
    Require(table_->VerifyField<T>(verifier_, field, sizeof(T)));
    return table_->GetField<T>(field, 0);
  }

  lang::Value Integers(flatbuffers::voffset_t field) {
    if (!Has(field)) return lang::Value::Of(lang::List());
    Require(table_->VerifyOffset(verifier_, field));
    const auto* list = table_->GetPointer<const flatbuffers::Vector<int32_t>*>(field);
    Require(verifier_.VerifyVector(list));
    return lang::Value::Of(std::vector<int64_t>(list->begin(), list->end()));
  }

  flatbuffers::Verifier verifier_;
  const flatbuffers::Table* table_;
};

// A FlexBuffer may share its lists and strings any number of times, so what is read is counted.
class CustomOptions {
 public:
  lang::Value ValueOf(const flexbuffers::Reference& item) {
    if (item.IsTypedVector()) return ListOf(item.AsTypedVector());
    if (item.IsFixedTypedVector()) return ListOf(item.AsFixedTypedVector());
    if (item.IsUntypedVector()) return ListOf(item.AsVector());
    return ElementOf(item);
  }

  std::string TextOf(const flexbuffers::Reference& item) {
    std::string text = item.IsKey() ? item.AsKey() : item.AsString().str();
    Count(std::ssize(text));
    return text;
  }

 private:
  void Count(int64_t more) {
    size_ += more;
    if (size_ <= limits::kListLength) return;
    throw Error(absl::StrCat("Its custom options have more than the limit of ", limits::kListLength,
                             " numbers and letters."));
  }

  lang::Value ElementOf(const flexbuffers::Reference& item) {
    Count(1);
    if (item.IsBool()) return lang::Value::Bool(item.AsBool());
    if (item.IsIntOrUint()) return lang::Value::Int(item.AsInt64());
    if (item.IsFloat()) return lang::Value::Float32(item.AsFloat());
    if (item.IsString()) return lang::Value::Of(TextOf(item));
    throw Error("Its custom options must be numbers, strings and flat lists of them.");
  }

  template <typename Vector>
  lang::Value ListOf(const Vector& vector) {
    lang::List list;
    for (size_t k = 0; k < vector.size(); ++k) list.push_back(ElementOf(vector[k]));
    return lang::Value::Of(std::move(list));
  }

  int64_t size_ = 0;
};

}  // namespace

lang::NamedValues ReadBuiltinOptions(std::span<const uint8_t> file, const void* table,
                                     const std::vector<rules::Mapping::Option>& options) {
  OptionsTable reader(file, table);
  lang::NamedValues fields;
  for (size_t k = 0; k < options.size(); ++k) {
    const auto field = flatbuffers::FieldIndexToOffset(static_cast<flatbuffers::voffset_t>(k));
    if (reader.Has(field) || !options[k].default_value) {
      fields.emplace_back(options[k].name, reader.Read(field, options[k]));
    }
  }
  return fields;
}

lang::NamedValues ReadCustomOptions(std::span<const uint8_t> buffer) {
  if (buffer.empty()) return {};
  std::vector<uint8_t> visited;
  if (!flexbuffers::VerifyBuffer(buffer.data(), buffer.size(), &visited) ||
      !flexbuffers::GetRoot(buffer.data(), buffer.size()).IsMap()) {
    throw Error("Its custom options are not a FlexBuffer map.");
  }
  const flexbuffers::Map map = flexbuffers::GetRoot(buffer.data(), buffer.size()).AsMap();
  lang::NamedValues fields;
  CustomOptions reader;
  for (size_t k = 0; k < map.size(); ++k) {
    fields.emplace_back(reader.TextOf(map.Keys()[k]), reader.ValueOf(map.Values()[k]));
  }
  return fields;
}

}  // namespace regraft::formats
