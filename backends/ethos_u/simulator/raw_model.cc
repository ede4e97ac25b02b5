#include "backends/ethos_u/simulator/raw_model.h"

#include <algorithm>
#include <random>

#include "absl/strings/str_cat.h"
#include "backends/ethos_u/simulator/simulator.h"
#include "backends/memory/rounding.h"
#include "engine/base/limits.h"
#include "engine/base/text.h"
#include "engine/formats/npy.h"
#include "engine/formats/npz.h"

namespace regraft::backends::ethos_u {
namespace {

constexpr int64_t kRawRegions = 8;

std::string RawArray(const std::string& contents, const std::string& name) {
  if (std::optional<std::string> array = formats::ArrayInNpz(contents, name)) return *array;
  throw Error(absl::StrCat("it is damaged, or has no array ", name, "."));
}

// Vela stores an empty list as floats.
std::vector<int64_t> RawNumbers(const std::string& contents, const std::string& name,
                                int64_t most) {
  const std::string file = RawArray(contents, name);
  const ir::Tensor array =
      WithContext([&] { return name; }, [&] { return formats::ParseNpy(file); });
  std::vector<int64_t> numbers;
  for (int64_t k = 0; k < array.type().ElementCount(); ++k) {
    const int64_t number = array.dtype().is_float() ? -1 : array.At(k).integer;
    if (number < 0 || number > most)
      throw Error(absl::StrCat("its array ", name, " must hold integers from 0 to ", most, "."));
    numbers.push_back(number);
  }
  return numbers;
}

int64_t RawSize(const std::string& contents, const std::string& name) {
  const std::vector<int64_t> sizes = RawNumbers(contents, name, limits::kTensorBytes);
  if (sizes.size() != 1) throw Error(absl::StrCat("its array ", name, " must hold one number."));
  return sizes[0];
}

// The regions after the fast memory are as large as their tensors need.
std::vector<RawModel::End> RawEnds(const std::string& contents, const std::string& kind,
                                   std::vector<int64_t>& region_bytes) {
  const std::vector<int64_t> widths = RawNumbers(contents, kind + "_elem_size", 8);
  const std::vector<int64_t> regions = RawNumbers(contents, kind + "_region", kRawRegions - 1);
  const std::vector<int64_t> offsets = RawNumbers(contents, kind + "_offset", limits::kTensorBytes);
  const std::vector<int64_t> sizes = RawNumbers(contents, kind + "_shape", limits::kTensorBytes);
  const size_t count = widths.size();
  if (regions.size() != count || offsets.size() != count ||
      (count > 0 && sizes.size() % count != 0))
    throw Error(absl::StrCat("its arrays for the ", kind, "s differ in length."));
  std::vector<RawModel::End> ends;
  for (size_t k = 0; k < count; ++k) {
    const std::optional<ir::DType> dtype = ir::DType::Parse(absl::StrCat("int", 8 * widths[k]));
    if (!dtype) throw Error(absl::StrCat("no integer has ", widths[k], " bytes."));
    const auto shape = std::span(sizes).subspan(k * (sizes.size() / count), sizes.size() / count);
    const ir::TensorType type = ir::TensorType::Fixed(*dtype, {shape.begin(), shape.end()});
    type.Validate();
    const int64_t end = offsets[k] + type.ByteCount();
    int64_t& bytes = region_bytes[regions[k]];
    if (regions[k] > kFastRegion) bytes = std::max(bytes, RoundUp(end, 16));
    if (end > bytes || end > limits::kTensorBytes)
      throw Error(absl::StrCat("its ", kind, " ", k, " lies outside its region."));
    ends.push_back({type, static_cast<size_t>(regions[k]), offsets[k]});
  }
  return ends;
}

}  // namespace

bool IsRawModel(const std::string& contents) {
  return contents.starts_with("PK") && contents.find("cmd_data.npy") != std::string::npos;
}

RawModel ReadRawModel(const std::string& contents) {
  RawModel model{formats::NpyData(RawArray(contents, "cmd_data")),
                 formats::NpyData(RawArray(contents, "weight_data"))};
  model.region_bytes = {std::ssize(model.constants), RawSize(contents, "scratch_shape"),
                        RawSize(contents, "scratch_fast_shape")};
  model.region_bytes.resize(kRawRegions);
  model.inputs = RawEnds(contents, "input", model.region_bytes);
  model.outputs = RawEnds(contents, "output", model.region_bytes);
  if (formats::ArrayInNpz(contents, "variable_shape"))
    model.variables = RawEnds(contents, "variable", model.region_bytes);
  return model;
}

std::vector<ir::Tensor> RunRawModel(const RawModel& model, const rules::Library& library,
                                    const std::vector<ir::Tensor>& inputs) {
  if (!model.variables.empty())
    throw Error("it does not say how its variables start. Run the model that it was made from.");
  if (inputs.size() != model.inputs.size()) {
    throw Error(absl::StrCat("the model has ", Counted(std::ssize(model.inputs), "input"),
                             ", but got ", inputs.size(), ". Give --input once for each."));
  }
  std::minstd_rand noise;
  std::vector<std::vector<uint8_t>> memory;
  for (const int64_t bytes : model.region_bytes)
    std::ranges::generate(memory.emplace_back(bytes),
                          [&] { return static_cast<uint8_t>(noise() >> 8); });
  std::ranges::copy(model.constants, memory[kConstantRegion].begin());
  for (size_t k = 0; k < inputs.size(); ++k) {
    const auto& [type, region, offset] = model.inputs[k];
    const ir::DType dtype = inputs[k].dtype();
    if (dtype.is_float() || dtype.bytes() != type.dtype.bytes() ||
        inputs[k].type().ElementCount() != type.ElementCount()) {
      throw Error(absl::StrCat("input ", k, " is ", type.ToString(), ", not ",
                               inputs[k].type().ToString(), "."));
    }
    std::ranges::copy(inputs[k].bytes(), memory[region].begin() + offset);
  }
  Simulate(ParsePayload(model.payload, library),
           std::vector<std::span<uint8_t>>(memory.begin(), memory.end()));
  std::vector<ir::Tensor> outputs;
  for (const auto& [type, region, offset] : model.outputs) {
    const auto start = memory[region].begin() + offset;
    outputs.emplace_back(type, std::string(start, start + type.ByteCount()));
  }
  return outputs;
}

}  // namespace regraft::backends::ethos_u
