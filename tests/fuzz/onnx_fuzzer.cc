// Imports an ONNX file, and compiles it or writes it back. Few changes to the bytes of such a file
// get past the protobuf library, so most mutations change one field of its wire format.

#include <google/protobuf/unknown_field_set.h>

#include <bit>
#include <functional>
#include <vector>

#include "onnx/onnx_pb.h"
#include "tests/fuzz/exercise.h"
#include "tests/fuzz/mutation.h"

namespace regraft::fuzz {
namespace {

using google::protobuf::Descriptor;
using google::protobuf::UnknownField;
using google::protobuf::UnknownFieldSet;

// Returns whether it has changed the message. That ends the walk.
using Visitor = std::function<bool(UnknownFieldSet& message, int position, const Descriptor& type)>;

// Visits each field of a message and of those inside it, and writes back what has changed.
bool Walk(std::string& bytes, const Descriptor& type, const Visitor& visit) {
  UnknownFieldSet message;
  if (!message.ParseFromString(bytes)) return false;
  for (int k = 0; k < message.field_count(); ++k) {
    if (visit(message, k, type)) return message.SerializeToString(&bytes);
    UnknownField& field = *message.mutable_field(k);
    const auto* known = type.FindFieldByNumber(field.number());
    if (field.type() != UnknownField::TYPE_LENGTH_DELIMITED) continue;
    if (known == nullptr || known->message_type() == nullptr) continue;
    if (Walk(*field.mutable_length_delimited(), *known->message_type(), visit)) {
      return message.SerializeToString(&bytes);
    }
  }
  return false;
}

// The fields that hold bytes, by what they are: names, nodes, tensors and so on.
struct Part {
  const Descriptor* type;
  std::string bytes;
};

const Descriptor* TypeOf(const UnknownField& field, const Descriptor& owner) {
  const auto* known = owner.FindFieldByNumber(field.number());
  return known == nullptr ? nullptr : known->message_type();
}

void ChangeBytes(std::string& bytes, const Descriptor* type, const std::vector<Part>& parts,
                 Random& random) {
  if (type == nullptr && !bytes.empty() && random() % 2 == 0) {
    auto* data = reinterpret_cast<uint8_t*>(bytes.data());
    return bytes.resize(MutateNumbers(data, bytes.size(), bytes.size(), random()));
  }
  std::vector<const Part*> alike;
  for (const Part& part : parts) {
    if (part.type == type) alike.push_back(&part);
  }
  if (!alike.empty()) bytes = alike[random() % alike.size()]->bytes;
}

void Change(UnknownFieldSet& message, int position, const Descriptor& type,
            const std::vector<Part>& parts, Random& random) {
  const auto way = random() % 16;
  if (way == 0) return message.DeleteSubrange(position, 1);
  if (way == 1) {
    const int number = type.field(static_cast<int>(random() % type.field_count()))->number();
    return message.AddVarint(number, AwkwardInteger(0, random));
  }
  if (way <= 3) {
    UnknownFieldSet copy;
    copy.AddField(message.field(position));
    position = message.field_count();
    message.MergeFrom(copy);
  }
  UnknownField& field = *message.mutable_field(position);
  if (field.type() == UnknownField::TYPE_VARINT) {
    field.set_varint(AwkwardInteger(static_cast<int64_t>(field.varint()), random));
  } else if (field.type() == UnknownField::TYPE_FIXED32) {
    field.set_fixed32(std::bit_cast<uint32_t>(static_cast<float>(AwkwardFloat(random))));
  } else if (field.type() == UnknownField::TYPE_LENGTH_DELIMITED) {
    ChangeBytes(*field.mutable_length_delimited(), TypeOf(field, type), parts, random);
  }
}

// Changes one field of `model`. Its new value may be a part of `donor`.
void ChangeField(std::string& model, std::string donor, Random& random) {
  const Descriptor& root = *onnx::ModelProto::descriptor();
  std::vector<Part> parts;
  Walk(donor, root, [&](UnknownFieldSet& message, int position, const Descriptor& type) {
    const UnknownField& field = message.field(position);
    if (field.type() == UnknownField::TYPE_LENGTH_DELIMITED) {
      parts.push_back({TypeOf(field, type), std::string(field.length_delimited())});
    }
    return false;
  });
  size_t count = 0;
  Walk(model, root, [&](auto&&...) { return ++count == 0; });
  if (count == 0) return;
  size_t chosen = random() % count;
  Walk(model, root, [&](UnknownFieldSet& message, int position, const Descriptor& type) {
    if (chosen-- > 0) return false;
    Change(message, position, type, parts, random);
    return true;
  });
}

size_t MutateModel(uint8_t* data, size_t size, size_t capacity, unsigned seed) {
  Random random(seed);
  if (random() % 8 == 0) return LLVMFuzzerMutate(data, size, capacity);
  std::string model(data, data + size);
  ChangeField(model, model, random);
  return Replace(data, size, capacity, model);
}

}  // namespace
}  // namespace regraft::fuzz

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  regraft::fuzz::ExerciseFile(
      {data, data + size}, {"reference", "onnx", "c", "avx2", "cortex-m4", "hls", "ethos-u55-128"});
  return 0;
}

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t capacity,
                                          unsigned seed) {
  return regraft::fuzz::MutateModel(data, size, capacity, seed);
}

extern "C" size_t LLVMFuzzerCustomCrossOver(const uint8_t* data, size_t size, const uint8_t* donor,
                                            size_t donor_size, uint8_t* out, size_t capacity,
                                            unsigned seed) {
  regraft::fuzz::Random random(seed);
  std::string model(data, data + size);
  regraft::fuzz::ChangeField(model, {donor, donor + donor_size}, random);
  return regraft::fuzz::Replace(out, 0, capacity, model);
}
