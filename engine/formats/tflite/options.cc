#include "engine/formats/tflite/options.h"

#include <flatbuffers/flatbuffers.h>
#include <flatbuffers/flexbuffers.h>

#include <algorithm>
#include <set>
#include <utility>

#include "absl/strings/str_cat.h"
#include "engine/base/limits.h"
#include "engine/base/text.h"
#include "engine/formats/tflite/access.h"
#include "engine/formats/tflite/schema.h"
#include "engine/lang/parts.h"
#include "engine/rules/names.h"

namespace regraft::formats {
namespace {

// The name of the one operator with which a subgraph combines two values. It is empty if the
// subgraph just gives the second.
std::string CombinerOf(std::span<const uint8_t> file, uint32_t number) {
  const tflite::SubGraph& body = SubgraphOf(file, number);
  const std::vector<int32_t> inputs = Listed(body.inputs());
  const std::vector<int32_t> outputs = Listed(body.outputs());
  if (inputs.size() == 2 && outputs == std::vector{inputs[1]}) return "";
  if (inputs.size() == 2 && SizeOf(body.operators()) == 1) {
    const tflite::Operator& op = *body.operators()->Get(0);
    const auto* codes = tflite::GetModel(file.data())->operator_codes();
    const tflite::BuiltinOperator code = BuiltinOf(At(codes, op.opcode_index(), "operator code"));
    const std::string_view name = tflite::EnumNameBuiltinOperator(code);
    if (std::ranges::is_permutation(Listed(op.inputs()), inputs) &&
        Listed(op.outputs()) == outputs && !name.empty())
      return std::string(name);
  }
  throw Error("Its subgraph must combine two values with a single operator.");
}

class OptionsTable {
 public:
  OptionsTable(std::span<const uint8_t> file, const void* table)
      : file_(file),
        verifier_(file.data(), file.size()),
        table_(static_cast<const flatbuffers::Table*>(table)) {}

  bool Has(flatbuffers::voffset_t field) const {
    return table_ != nullptr && table_->CheckField(field);
  }

  // Some writers store defaults too. `known` is null for a field that the schema here lacks.
  bool IsSet(flatbuffers::voffset_t field, const TfliteField* known) {
    using enum TfliteField::Form;
    if (!Has(field) || known == nullptr) return Has(field);
    if (known->form == kBytes || known->form == kWords) return ListAt<uint8_t>(field).size() > 0;
    if (known->form == kLong) return Scalar<int64_t>(field) != known->default_value;
    return (known->form == kWord ? Scalar<int32_t>(field) : Scalar<int8_t>(field)) !=
           known->default_value;
  }

  lang::Value Read(flatbuffers::voffset_t field, const rules::Mapping::Option& option) {
    if (option.type == ir::AttributeType::kFloat) return lang::Value::Float32(Scalar<float>(field));
    if (option.type == ir::AttributeType::kInts)
      return option.bytes == 8 ? Integers<int64_t>(field) : Integers<int32_t>(field);
    if (option.type == ir::AttributeType::kString)
      return lang::Value::Of(CombinerOf(file_, Scalar<uint32_t>(field)));
    if (option.type == ir::AttributeType::kFloats) return Floats(field);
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

  template <typename T>
  const flatbuffers::Vector<T>& ListAt(flatbuffers::voffset_t field) {
    Require(table_->VerifyOffset(verifier_, field));
    const auto* list = table_->GetPointer<const flatbuffers::Vector<T>*>(field);
    Require(verifier_.VerifyVector(list));
    return *list;
  }

  template <typename T>
  lang::Value Integers(flatbuffers::voffset_t field) {
    if (!Has(field)) return lang::Value::Of(lang::List());
    const std::vector<T> list = Listed(&ListAt<T>(field));
    return lang::Value::Of(std::vector<int64_t>(list.begin(), list.end()));
  }

  lang::Value Floats(flatbuffers::voffset_t field) {
    lang::List list;
    for (const float value : Listed(Has(field) ? &ListAt<float>(field) : nullptr))
      list.push_back(lang::Value::Float32(value));
    return lang::Value::Of(std::move(list));
  }

  std::span<const uint8_t> file_;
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

// A name that starts with `_` says that the field does not matter.
bool IsHeeded(const std::string& option, const rules::Operator& op, const rules::Mapping& mapping) {
  bool is_heeded =
      option.starts_with('_') || std::ranges::count(mapping.inputs, option) > 0 ||
      (IndexOfName(op.attributes, option) >= 0 && IndexOfName(mapping.attributes, option) < 0);
  const auto look = [&](const lang::Expr& part) {
    is_heeded = is_heeded || (part.form == lang::Expr::Form::kName && part.name == option);
  };
  for (const rules::NamedCode& attribute : mapping.attributes)
    lang::ForEachPart(*attribute.code, look);
  for (const rules::Guard& guard : mapping.guards) lang::ForEachPart(*guard.condition, look);
  return is_heeded;
}

// The runtimes read a table of another operator's type as if it were not there.
const void* TableOf(const tflite::Operator& source, const TfliteOptionsTable& schema) {
  const bool has_first = FieldCount(source.builtin_options()) > 0;
  const bool has_second = FieldCount(source.builtin_options_2()) > 0;
  const uint8_t type = source.builtin_options_type();
  const bool is_foreign = type != schema.type &&
                          (schema.type != 0 || std::ranges::count(TfliteOptionsTables(), type,
                                                                  &TfliteOptionsTable::type) > 0);
  if (has_first && (is_foreign || type == 0))
    throw Error("Its `builtin_options_type` says that its options are another operator's.");
  if (has_second && (has_first || schema.type != 0))
    throw Error("It has `builtin_options_2`, which this operator does not take.");
  return has_first ? source.builtin_options() : source.builtin_options_2();
}

lang::NamedValues ReadBuiltinOptions(std::span<const uint8_t> file, const tflite::Operator& source,
                                     const TfliteOptionsTable& schema, const rules::Operator& op,
                                     const rules::Mapping& mapping) {
  const void* table = TableOf(source, schema);
  const std::vector<rules::Mapping::Option>& options = mapping.options;
  OptionsTable reader(file, table);
  lang::NamedValues fields;
  const size_t count = std::max(options.size(), FieldCount(table));
  for (size_t k = 0; k < count; ++k) {
    const auto field = flatbuffers::FieldIndexToOffset(static_cast<flatbuffers::voffset_t>(k));
    const TfliteField* known = k < schema.fields.size() ? &schema.fields[k] : nullptr;
    const bool is_listed = k < options.size();
    if (reader.IsSet(field, known) && !(is_listed && IsHeeded(options[k].name, op, mapping))) {
      throw Error(absl::StrCat(
          "It sets ",
          known != nullptr ? absl::StrCat("the option `", std::string(known->name), "`")
                           : absl::StrCat("field ", k + 1, " of its options"),
          ", which ", op.name, " does not use.",
          op.is_built_in ? ""
                         : absl::StrCat(" Use it at ", mapping.where.ToString(),
                                        ", or list it there by a name that starts with `_`.")));
    }
    if (is_listed && (reader.Has(field) || !options[k].default_value))
      fields.emplace_back(options[k].name, reader.Read(field, options[k]));
  }
  return fields;
}

// For a kernel that reads its options as a C struct.
lang::Value WordsOf(std::span<const uint8_t> stored) {
  if (stored.size() % sizeof(int32_t) != 0 || std::ssize(stored) > limits::kListLength)
    throw Error("Its custom options are not a short list of 32-bit words.");
  std::vector<int32_t> words(stored.size() / sizeof(int32_t));
  std::ranges::copy(stored, reinterpret_cast<uint8_t*>(words.data()));
  return lang::Value::Of(std::vector<int64_t>(words.begin(), words.end()));
}

lang::NamedValues ReadCustomOptions(std::span<const uint8_t> file, const tflite::Operator& source,
                                    const rules::Mapping& mapping) {
  if (FieldCount(source.builtin_options()) + FieldCount(source.builtin_options_2()) > 0)
    throw Error("It has `builtin_options`, which a custom operator does not take.");
  const std::span<const uint8_t> stored = CustomOptionsOf(file, source);
  if (IndexOfName(mapping.options, "raw_words") >= 0) return {{"raw_words", WordsOf(stored)}};
  // A copy is aligned.
  const std::vector<uint8_t> buffer(stored.begin(), stored.end());
  if (buffer.empty()) return {};
  std::vector<uint8_t> visited;
  if (source.custom_options_format() != 0 ||
      !flexbuffers::VerifyBuffer(buffer.data(), buffer.size(), &visited) ||
      !flexbuffers::GetRoot(buffer.data(), buffer.size()).IsMap()) {
    throw Error("Its custom options are not a FlexBuffer map.");
  }
  const flexbuffers::Map map = flexbuffers::GetRoot(buffer.data(), buffer.size()).AsMap();
  lang::NamedValues fields;
  CustomOptions reader;
  std::set<std::string> names;
  for (size_t k = 0; k < map.size(); ++k) {
    const std::string name = rules::AttributeNameFor(reader.TextOf(map.Keys()[k]));
    if (!names.insert(name).second)
      throw Error(absl::StrCat("Two of its custom options are read as `", name, "`."));
    fields.emplace_back(name, reader.ValueOf(map.Values()[k]));
  }
  return fields;
}

ir::AttributeType TypeOfCustomOption(const lang::Value& value) {
  using enum ir::AttributeType;
  const lang::List elements = value.is_list() ? value.AsList() : lang::List{value};
  const auto has_floats = std::ranges::any_of(elements, &lang::Value::real);
  const auto has_strings = std::ranges::any_of(elements, &lang::Value::is_string);
  if (value.is_list()) return has_strings ? kStrings : has_floats ? kFloats : kInts;
  return has_strings ? kString : has_floats ? kFloat : value.is_bool() ? kBool : kInt;
}

void DescribeCustomOptions(std::span<const uint8_t> file, const tflite::Operator& source,
                           UndefinedNode& node) {
  try {
    for (const auto& [name, value] : ReadCustomOptions(file, source, {}))
      node.fields.push_back({name, TypeOfCustomOption(value), value});
  } catch (const Error& error) {
    node.remarks.emplace_back(error.what());
    node.fields = {{.name = "raw_words",
                    .type = ir::AttributeType::kInts,
                    .value = WordsOf(CustomOptionsOf(file, source)),
                    .option_type = "ints"}};
    node.remarks.back() += " So `raw_words` has their bytes, as 32-bit words.";
  }
}

void DescribeBuiltinOptions(std::span<const uint8_t> file, const tflite::Operator& source,
                            const TfliteOptionsTable& schema, UndefinedNode& node) {
  using enum TfliteField::Form;
  const void* table = TableOf(source, schema);
  OptionsTable reader(file, table);
  for (const auto& [name, form, default_value] : schema.fields) {
    if (form == kBytes) break;
    const int bytes = form == kByte ? 1 : form == kLong ? 8 : 4;
    const rules::Mapping::Option option{
        std::string(name), form == kWords ? ir::AttributeType::kInts : ir::AttributeType::kInt,
        bytes};
    const auto field =
        flatbuffers::FieldIndexToOffset(static_cast<flatbuffers::voffset_t>(node.fields.size()));
    const bool is_default = default_value != 0 && !reader.Has(field);
    node.fields.push_back(
        {.name = option.name,
         .type = option.type,
         .value = is_default ? lang::Value::Int(default_value) : reader.Read(field, option),
         .option_type =
             absl::StrCat(form == kWords ? "ints" : absl::StrCat("int", 8 * bytes),
                          default_value == 0 ? "" : absl::StrCat(" = ", default_value))});
  }
  if (FieldCount(table) > node.fields.size()) {
    node.remarks.emplace_back(
        "It sets options whose types regraft does not know. List them in `options`, in the order "
        "of TFLite's schema.");
  }
}

}  // namespace

void DescribeTfliteOptions(std::span<const uint8_t> file, const tflite::Operator& source,
                           tflite::BuiltinOperator code, UndefinedNode& node) {
  try {
    if (code == tflite::BuiltinOperator::CUSTOM) {
      DescribeCustomOptions(file, source, node);
    } else {
      DescribeBuiltinOptions(file, source, OptionsTableOf(code), node);
    }
  } catch (const Error& error) {
    node.remarks.emplace_back(error.what());
  }
}

lang::NamedValues ReadTfliteOptions(std::span<const uint8_t> file, const tflite::Operator& source,
                                    tflite::BuiltinOperator code, const rules::Operator& op,
                                    const rules::Mapping& mapping) {
  const bool is_custom = code == tflite::BuiltinOperator::CUSTOM;
  if (!is_custom && !CustomOptionsOf(file, source).empty())
    throw Error("It has `custom_options`, which a built-in operator does not take.");
  lang::NamedValues fields =
      is_custom ? ReadCustomOptions(file, source, mapping)
                : ReadBuiltinOptions(file, source, OptionsTableOf(code), op, mapping);
  // An operand takes the place of an option with its name.
  const std::vector<int32_t> inputs = Listed(source.inputs());
  for (size_t k = 0; k < std::min(inputs.size(), mapping.inputs.size()); ++k) {
    if (inputs[k] == -1 || IndexOfName(mapping.options, mapping.inputs[k]) < 0) continue;
    std::erase_if(fields, [&](const auto& field) { return field.first == mapping.inputs[k]; });
  }
  return fields;
}

}  // namespace regraft::formats
