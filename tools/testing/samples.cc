#include "tools/testing/samples.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

namespace regraft::testing {
namespace {

constexpr int64_t kOpenSize = 3;
constexpr double kInfinity = std::numeric_limits<double>::infinity();

// Wide integers keep to a range in which sums do not overflow.
std::pair<double, double> DefaultBounds(ir::DType dtype) {
  if (dtype.is_float()) return {-2, 2};
  const int64_t most = dtype.bits > 16 ? 1000 : dtype.Highest();
  return {std::max(dtype.Lowest(), -most - 1), most};
}

std::string IndexText(const ir::TensorType& type, int64_t offset) {
  std::vector<int64_t> index = type.Sizes();
  for (size_t axis = index.size(); axis > 0; --axis) {
    const int64_t size = std::exchange(index[axis - 1], offset % index[axis - 1]);
    offset /= size;
  }
  return absl::StrCat("[", absl::StrJoin(index, ", "), "]");
}

double Distance(const ir::Tensor& got, const ir::Tensor& want, int64_t k) {
  const double a = got.NumberAt(k);
  const double b = want.NumberAt(k);
  // Two 64-bit integers can differ and still be the same double.
  if (!want.dtype().is_float())
    return got.At(k).integer == want.At(k).integer ? 0 : std::max(1.0, std::abs(a - b));
  if (a == b || (std::isnan(a) && std::isnan(b))) return 0;
  return std::isnan(a - b) ? kInfinity : std::abs(a - b);
}

}  // namespace

ir::Tensor Sample(const rules::TensorSpec& spec, Random& random) {
  if (spec.data) return *spec.data;
  ir::TensorType type = spec.type;
  for (ir::Dim& dim : type.shape.Edit()) {
    if (!dim.is_fixed()) dim = ir::Dim::Fixed(kOpenSize);
  }
  const auto [low, high] = spec.bounds.value_or(DefaultBounds(type.dtype));
  std::vector<double> elements(type.ElementCount());
  for (double& element : elements) {
    const double unit = std::ldexp(static_cast<double>(random() >> 11), -53);
    element = type.dtype.is_float() ? low + unit * (high - low)
                                    : std::floor(low + unit * (high - low + 1));
    if (type.dtype == ir::kBipolar) element = unit < 0.5 ? -1 : 1;
  }
  return ir::Tensor::FromReals(type, elements);
}

double Peak(const ir::Tensor& tensor) {
  double peak = 1;
  for (int64_t k = 0; tensor.dtype().is_float() && k < tensor.size(); ++k) {
    if (std::isfinite(tensor.NumberAt(k))) peak = std::max(peak, std::abs(tensor.NumberAt(k)));
  }
  return peak;
}

double LargestError(const ir::Tensor& got, const ir::Tensor& want) {
  if (!got.type().HasShapeAndDTypeOf(want.type())) return kInfinity;
  double largest = 0;
  for (int64_t k = 0; k < want.size(); ++k) largest = std::max(largest, Distance(got, want, k));
  return largest;
}

std::optional<std::string> Mismatch(const ir::Tensor& got, const ir::Tensor& want,
                                    double tolerance) {
  return Excess(got, want, tolerance * Peak(want));
}

std::optional<std::string> Excess(const ir::Tensor& got, const ir::Tensor& want, double allowed) {
  if (!got.type().HasShapeAndDTypeOf(want.type())) {
    return absl::StrCat("it is ", got.type().ToString(), ", not ", want.type().ToString());
  }
  if (got.bytes() == want.bytes()) return std::nullopt;
  std::vector<int64_t> wrong;
  for (int64_t k = 0; k < want.size(); ++k) {
    if (Distance(got, want, k) > allowed) wrong.push_back(k);
  }
  if (wrong.empty()) return std::nullopt;
  return absl::StrCat("element ", IndexText(want.type(), wrong[0]), " is ",
                      got.ElementText(wrong[0]), ", not ", want.ElementText(wrong[0]), " (",
                      wrong.size(), " of ", want.size(), " differ)");
}

}  // namespace regraft::testing
