#include "backends/ethos_u/output/raw_file.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "backends/ethos_u/compiler/io_regions.h"
#include "backends/ethos_u/tflite/npu_states.h"
#include "engine/base/text.h"
#include "engine/formats/npy.h"
#include "engine/formats/npz.h"
#include "engine/rules/operator.h"

namespace regraft::backends::ethos_u {
namespace {

// Shorter shapes get ones in front.
constexpr int64_t kRawRank = 6;

// An input, an output or a state of the model.
struct RawTensor {
  const ir::TensorType* type;
  Address address;
};

Error NoRawFile(const std::string& cause) {
  return Error(
      absl::StrCat("--output-format raw holds one stream of commands and nothing else, but ", cause,
                   " Leave that option out, and use the C."));
}

std::string WholeNumbers(const std::vector<int64_t>& shape, const std::vector<int64_t>& numbers) {
  return formats::EncodeNpyHeader("<i8", shape) +
         std::string(reinterpret_cast<const char*>(numbers.data()), 8 * numbers.size());
}

std::string ByteString(const std::string& bytes) {
  return formats::EncodeNpyHeader(absl::StrCat("|S", bytes.size()), {}) + bytes;
}

// NumPy stores Python objects as a pickle. This one calls numpy.array(), in protocol 0.
std::string PickledArray(const std::string& items, const char* dtype) {
  return absl::StrCat("cnumpy\narray\n((", items, "lV", dtype, "\ntR");
}

std::string PickledQuantization(const ir::TensorType& type) {
  const ir::Quantization quantization = type.quant ? *type.quant : ir::Quantization{};
  std::string scales;
  std::string zero_points;
  for (const double scale : quantization.scales)
    absl::StrAppend(&scales, "F", FloatText(scale), "\n");
  for (const int64_t zero : quantization.zero_points)
    absl::StrAppend(&zero_points, "I", zero, "\n");
  const size_t count = quantization.scales.size();
  const char* kind = count > 1 ? "per_channel" : "per_tensor";
  return absl::StrCat("(Vquant_type\nV", count == 0 ? "none" : kind, "\nVscale\n",
                      PickledArray(scales, "float32"), "Vzero_point\n",
                      PickledArray(zero_points, "int32"), "d");
}

class RawWriter {
 public:
  explicit RawWriter(const Image& image) : image_(image), program_(image.program) {
    for (const ir::Node* node : program_.graph.Nodes()) {
      if (node->op == nullptr || rules::OperatorOf(*node).view || ChecksIndices(*node)) continue;
      throw NoRawFile(node->Describe() + " runs on the processor; `regraft dry-run` says why.");
    }
    if (image.payloads.size() != 1)
      throw NoRawFile(absl::StrCat("the model needs ", image.payloads.size(), "."));
    for (const ir::Node* node : program_.graph.Nodes()) {
      if (node->op == nullptr) stream_ = node;
    }
  }

  std::string Write() && {
    arrays_["cmd_data"] = ByteString(image_.payloads.begin()->second);
    arrays_["weight_data"] = ByteString(program_.constants);
    arrays_["weight_region"] = WholeNumbers({}, {kConstantRegion});
    AddScratch("scratch", kArenaRegion, program_.scratch_bytes());
    AddScratch("scratch_fast", program_.fast_bytes > 0 ? kFastRegion : 0, program_.fast_bytes);
    AddTensors("input", Ends(program_.graph.inputs(), kInputRegion));
    AddTensors("output", Ends(program_.graph.outputs(), kOutputRegion));
    AddTensors("variable", States());
    return formats::EncodeNpz(arrays_);
  }

 private:
  // Views have the offsets of what they show, so the plan says which of the stream's values it is.
  std::vector<RawTensor> Ends(const std::vector<ir::Port>& ports, int region) const {
    const auto& planned = program_.plan.tensors;
    const std::vector<const ir::Value*> own =
        region == kInputRegion
            ? std::vector<const ir::Value*>(stream_->inputs.begin(), stream_->inputs.end())
            : std::vector<const ir::Value*>(stream_->outputs.begin(), stream_->outputs.end());
    std::vector<int64_t> offsets = IoOffsetsOf(own);
    std::vector<RawTensor> tensors;
    for (const ir::Port& port : ports) {
      if (!planned.contains(port.value))
        throw NoRawFile(absl::StrCat("no command computes ", Quoted(port.name), "."));
      Address address{kArenaRegion, planned.at(port.value)};
      if (program_.has_io_regions()) {
        const auto is_same = [&](const ir::Value* each) {
          return planned.at(each) == address.base;
        };
        const int64_t count = std::ranges::count_if(own, is_same);
        if (count > 1 || (count == 0 && region == kOutputRegion))
          throw NoRawFile(absl::StrCat("the processor must copy ", Quoted(port.name), "."));
        address = {region, offsets[std::ranges::find_if(own, is_same) - own.begin()]};
        // An input that nothing reads comes after the others.
        if (count == 0) offsets.back() += IoOffsetsOf({port.value}).back();
      }
      tensors.push_back({&port.value->type, address});
    }
    return tensors;
  }

  std::vector<RawTensor> States() const {
    std::vector<RawTensor> tensors;
    for (const ir::State& state : program_.graph.states()) {
      if (!IsKeptByNpu(state)) {
        throw NoRawFile(
            absl::StrCat("the processor must update the state ", Quoted(state.current->name), "."));
      }
      tensors.push_back(
          {&state.current->type, {kArenaRegion, program_.plan.tensors.at(state.current)}});
    }
    return tensors;
  }

  void AddScratch(const std::string& name, int region, int64_t bytes) {
    arrays_[name + "_shape"] = WholeNumbers({1}, {bytes});
    arrays_[name + "_region"] = WholeNumbers({}, {region});
    arrays_[name + "_size"] = WholeNumbers({}, {bytes});
  }

  void AddTensors(const std::string& kind, const std::vector<RawTensor>& tensors) {
    std::map<std::string, std::vector<int64_t>> columns = {
        {"_elem_size", {}}, {"_region", {}}, {"_offset", {}}};
    std::vector<int64_t> shapes;
    std::string quantizations;
    for (const auto& [type, address] : tensors) {
      const std::vector<int64_t> sizes = type->Sizes();
      if (std::ssize(sizes) > kRawRank) {
        throw Error(absl::StrCat("--output-format raw has room for ", kRawRank, " axes, but an ",
                                 kind, " is ", type->ToString(), ". Reshape it in the model."));
      }
      shapes.insert(shapes.end(), kRawRank - sizes.size(), 1);
      shapes.insert(shapes.end(), sizes.begin(), sizes.end());
      columns["_elem_size"].push_back(type->dtype.bytes());
      columns["_region"].push_back(address.region);
      columns["_offset"].push_back(address.base);
      quantizations += PickledQuantization(*type);
    }
    const int64_t count = std::ssize(tensors);
    arrays_[kind + "_shape"] = WholeNumbers({count, kRawRank}, shapes);
    for (const auto& [suffix, numbers] : columns)
      arrays_[kind + suffix] = WholeNumbers({count}, numbers);
    // An empty array needs no pickle, which numpy.load() refuses by default.
    arrays_[kind + "_quantization"] = count == 0 ? WholeNumbers({0}, {})
                                                 : formats::EncodeNpyHeader("|O", {count}) +
                                                       PickledArray(quantizations, "O") + ".";
  }

  const Image& image_;
  const Program& program_;
  const ir::Node* stream_ = nullptr;
  std::map<std::string, std::string> arrays_;
};

}  // namespace

std::string RawFile(const Image& image) { return RawWriter(image).Write(); }

}  // namespace regraft::backends::ethos_u
