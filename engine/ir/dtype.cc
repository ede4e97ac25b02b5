#include "engine/ir/dtype.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"

namespace regraft::ir {

std::optional<DType> DType::Parse(const std::string& name) {
  if (name == "bool") return kBool;
  if (name == "bipolar") return kBipolar;
  absl::string_view width = name;
  DType type;
  if (absl::ConsumePrefix(&width, "int")) {
    type.kind = Kind::kSigned;
  } else if (absl::ConsumePrefix(&width, "uint")) {
    type.kind = Kind::kUnsigned;
  } else if (!absl::ConsumePrefix(&width, "float")) {
    return std::nullopt;
  }
  int bits = 0;
  if (!absl::SimpleAtoi(width, &bits) || bits < 1 || bits > 64) return std::nullopt;
  if (type.is_float() && bits != 16 && bits != 32 && bits != 64) return std::nullopt;
  type.bits = static_cast<uint8_t>(bits);
  return type;
}

int64_t DType::Lowest() const {
  if (kind == Kind::kBipolar) return -1;
  return kind == Kind::kSigned ? -Highest() - 1 : 0;
}

int64_t DType::Highest() const {
  const int magnitude_bits = std::min(kind == Kind::kSigned ? bits - 1 : int{bits}, 63);
  return static_cast<int64_t>((uint64_t{1} << magnitude_bits) - 1);
}

std::string DType::ToString() const {
  if (kind == Kind::kBool) return "bool";
  if (kind == Kind::kBipolar) return "bipolar";
  return absl::StrCat(is_float() ? "float" : is_signed() ? "int" : "uint", int{bits});
}

uint16_t ToHalfBits(double value) {
  const int sign = std::signbit(value) ? 0x8000 : 0;
  const double size = std::abs(value);
  if (std::isnan(value)) return static_cast<uint16_t>(sign | 0x7E00);
  if (size >= 65520) return static_cast<uint16_t>(sign | 0x7C00);
  // A fraction that rounds up to 2048 carries into the exponent, as it should.
  const int exponent = size < 0x1p-14 ? -14 : std::ilogb(size);
  const int fraction = static_cast<int>(std::nearbyint(std::ldexp(size, 10 - exponent)));
  return static_cast<uint16_t>(sign | (((exponent + 14) << 10) + fraction));
}

double FromHalfBits(uint16_t bits) {
  const int exponent = (bits >> 10) & 31;
  const int fraction = bits & 1023;
  double size = std::ldexp(exponent == 0 ? 2 * fraction : 1024 + fraction, exponent - 25);
  if (exponent == 31) {
    size = fraction == 0 ? std::numeric_limits<double>::infinity()
                         : std::numeric_limits<double>::quiet_NaN();
  }
  return (bits & 0x8000) != 0 ? -size : size;
}

}  // namespace regraft::ir
