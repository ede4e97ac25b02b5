#ifndef REGRAFT_ENGINE_IR_DTYPE_H_
#define REGRAFT_ENGINE_IR_DTYPE_H_

#include <cstdint>
#include <optional>
#include <string>

namespace regraft::ir {

// The type of a tensor's elements. Integers may have any width up to 64 bits; in memory an element
// takes the next size of 1, 2, 4 or 8 bytes.
struct DType {
  enum class Kind : uint8_t { kBool, kSigned, kUnsigned, kBipolar, kFloat };

  Kind kind = Kind::kFloat;
  uint8_t bits = 32;

  static std::optional<DType> Parse(const std::string& name);
  static constexpr DType Int(int bits, bool is_signed) {
    return {is_signed ? Kind::kSigned : Kind::kUnsigned, static_cast<uint8_t>(bits)};
  }

  bool is_float() const { return kind == Kind::kFloat; }
  bool is_bool() const { return kind == Kind::kBool; }
  bool is_int() const { return !is_float() && !is_bool(); }
  bool is_signed() const { return kind != Kind::kBool && kind != Kind::kUnsigned; }
  int bytes() const { return bits <= 8 ? 1 : bits <= 16 ? 2 : bits <= 32 ? 4 : 8; }

  // The range of a type other than a float. That of uint64 is cut to what int64 holds.
  int64_t Lowest() const;
  int64_t Highest() const;

  std::string ToString() const;
  bool operator==(const DType&) const = default;
};

inline constexpr DType kBool{DType::Kind::kBool, 1};
inline constexpr DType kBipolar{DType::Kind::kBipolar, 1};
inline constexpr DType kInt8 = DType::Int(8, true);
inline constexpr DType kInt16 = DType::Int(16, true);
inline constexpr DType kInt32 = DType::Int(32, true);
inline constexpr DType kInt64 = DType::Int(64, true);
inline constexpr DType kUInt8 = DType::Int(8, false);
inline constexpr DType kUInt16 = DType::Int(16, false);
inline constexpr DType kUInt32 = DType::Int(32, false);
inline constexpr DType kUInt64 = DType::Int(64, false);
inline constexpr DType kFloat16{DType::Kind::kFloat, 16};
inline constexpr DType kFloat32{DType::Kind::kFloat, 32};
inline constexpr DType kFloat64{DType::Kind::kFloat, 64};

// IEEE 754 half precision, with ties rounded to even.
uint16_t ToHalfBits(double value);
double FromHalfBits(uint16_t bits);

}  // namespace regraft::ir

#endif  // REGRAFT_ENGINE_IR_DTYPE_H_
