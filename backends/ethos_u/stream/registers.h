// The codes of Ethos-U55 and U65 commands. A command word has the code in its low half and a
// parameter in its high half. A register whose name ends in M1 holds one less than the size.

#ifndef REGRAFT_BACKENDS_ETHOS_U_STREAM_REGISTERS_H_
#define REGRAFT_BACKENDS_ETHOS_U_STREAM_REGISTERS_H_

#include <array>
#include <cstdint>
#include <string_view>

namespace regraft::backends::ethos_u {

enum class Code : uint16_t {
  // These act.
  kStop = 0x000,
  kIrq = 0x001,
  kConv = 0x002,
  kDepthwise = 0x003,
  kPool = 0x005,
  kElementwise = 0x006,
  kDmaStart = 0x010,
  kDmaWait = 0x011,
  kKernelWait = 0x012,
  kPmuMask = 0x013,

  // These set a register to the parameter.
  kIfmPadTop = 0x100,
  kIfmPadLeft = 0x101,
  kIfmPadRight = 0x102,
  kIfmPadBottom = 0x103,
  kIfmDepthM1 = 0x104,
  kIfmPrecision = 0x105,
  kIfmUpscale = 0x107,
  kIfmZeroPoint = 0x109,
  kIfmWidth0M1 = 0x10A,
  kIfmHeight0M1 = 0x10B,
  kIfmHeight1M1 = 0x10C,
  kIfmIbEnd = 0x10D,
  kIfmRegion = 0x10F,
  kOfmWidthM1 = 0x111,
  kOfmHeightM1 = 0x112,
  kOfmDepthM1 = 0x113,
  kOfmPrecision = 0x114,
  kOfmBlkWidthM1 = 0x115,
  kOfmBlkHeightM1 = 0x116,
  kOfmBlkDepthM1 = 0x117,
  kOfmZeroPoint = 0x118,
  kOfmWidth0M1 = 0x11A,
  kOfmHeight0M1 = 0x11B,
  kOfmHeight1M1 = 0x11C,
  kOfmRegion = 0x11F,
  kKernelWidthM1 = 0x120,
  kKernelHeightM1 = 0x121,
  kKernelStride = 0x122,
  kParallelMode = 0x123,
  kAccFormat = 0x124,
  kActivation = 0x125,
  kActivationMin = 0x126,
  kActivationMax = 0x127,
  kWeightRegion = 0x128,
  kScaleRegion = 0x129,
  kAbStart = 0x12D,
  kBlockdep = 0x12F,
  kDma0SrcRegion = 0x130,
  kDma0DstRegion = 0x131,
  kDma0Size0 = 0x132,
  kDma0Size1 = 0x133,
  kIfm2Broadcast = 0x180,
  kIfm2Scalar = 0x181,
  kIfm2Precision = 0x185,
  kIfm2ZeroPoint = 0x189,
  kIfm2Width0M1 = 0x18A,
  kIfm2Height0M1 = 0x18B,
  kIfm2Height1M1 = 0x18C,
  kIfm2IbStart = 0x18D,
  kIfm2Region = 0x18F,

  // These set a register to the word that follows. The parameter is a scale's shift or, on a U65,
  // bits 39:32 of an address, a stride or a DMA's length.
  kIfmBase0 = 0x4000,
  kIfmBase1 = 0x4001,
  kIfmBase2 = 0x4002,
  kIfmBase3 = 0x4003,
  kIfmStrideX = 0x4004,
  kIfmStrideY = 0x4005,
  kIfmStrideC = 0x4006,
  kOfmBase0 = 0x4010,
  kOfmBase1 = 0x4011,
  kOfmBase2 = 0x4012,
  kOfmBase3 = 0x4013,
  kOfmStrideX = 0x4014,
  kOfmStrideY = 0x4015,
  kOfmStrideC = 0x4016,
  kWeightBase = 0x4020,
  kWeightLength = 0x4021,
  kScaleBase = 0x4022,
  kScaleLength = 0x4023,
  kOfmScale = 0x4024,
  kOpaScale = 0x4025,
  kOpbScale = 0x4026,
  kDma0Src = 0x4030,
  kDma0Dst = 0x4031,
  kDma0Len = 0x4032,
  kDma0Skip0 = 0x4033,
  kDma0Skip1 = 0x4034,
  kIfm2Base0 = 0x4080,
  kIfm2Base1 = 0x4081,
  kIfm2Base2 = 0x4082,
  kIfm2Base3 = 0x4083,
  kIfm2StrideX = 0x4084,
  kIfm2StrideY = 0x4085,
  kIfm2StrideC = 0x4086,
  kWeight1Base = 0x4090,
  kWeight1Length = 0x4091,
  kScale1Base = 0x4092,
  kScale1Length = 0x4093,
};

inline constexpr uint16_t kStopParameter = 0xFFFF;

constexpr uint32_t CommandWord(Code code, uint16_t parameter) {
  return static_cast<uint32_t>(code) | static_cast<uint32_t>(parameter) << 16;
}

constexpr bool HasSecondWord(Code code) { return (static_cast<uint16_t>(code) & 0x4000) != 0; }

// As in "IFM_PAD_TOP", or empty if there is no such command.
std::string_view NameOf(Code code);

struct FeatureMapCodes {
  Code region;
  std::array<Code, 4> bases;
  Code stride_x, stride_y, stride_c;
  Code width0_m1, height0_m1, height1_m1;
  Code zero_point;
  Code precision;
  // Where PRECISION has the logarithm of an element's bytes.
  int element_size_bit;
};

inline constexpr FeatureMapCodes kIfmCodes = {
    Code::kIfmRegion,
    {Code::kIfmBase0, Code::kIfmBase1, Code::kIfmBase2, Code::kIfmBase3},
    Code::kIfmStrideX,
    Code::kIfmStrideY,
    Code::kIfmStrideC,
    Code::kIfmWidth0M1,
    Code::kIfmHeight0M1,
    Code::kIfmHeight1M1,
    Code::kIfmZeroPoint,
    Code::kIfmPrecision,
    2};
inline constexpr FeatureMapCodes kIfm2Codes = {
    Code::kIfm2Region,
    {Code::kIfm2Base0, Code::kIfm2Base1, Code::kIfm2Base2, Code::kIfm2Base3},
    Code::kIfm2StrideX,
    Code::kIfm2StrideY,
    Code::kIfm2StrideC,
    Code::kIfm2Width0M1,
    Code::kIfm2Height0M1,
    Code::kIfm2Height1M1,
    Code::kIfm2ZeroPoint,
    Code::kIfm2Precision,
    2};
inline constexpr FeatureMapCodes kOfmCodes = {
    Code::kOfmRegion,
    {Code::kOfmBase0, Code::kOfmBase1, Code::kOfmBase2, Code::kOfmBase3},
    Code::kOfmStrideX,
    Code::kOfmStrideY,
    Code::kOfmStrideC,
    Code::kOfmWidth0M1,
    Code::kOfmHeight0M1,
    Code::kOfmHeight1M1,
    Code::kOfmZeroPoint,
    Code::kOfmPrecision,
    1};

struct StreamCodes {
  Code base, length;
};

// By core.
inline constexpr std::array<StreamCodes, 2> kWeightCodes = {
    {{Code::kWeightBase, Code::kWeightLength}, {Code::kWeight1Base, Code::kWeight1Length}}};
inline constexpr std::array<StreamCodes, 2> kRecordCodes = {
    {{Code::kScaleBase, Code::kScaleLength}, {Code::kScale1Base, Code::kScale1Length}}};

}  // namespace regraft::backends::ethos_u

#endif  // REGRAFT_BACKENDS_ETHOS_U_STREAM_REGISTERS_H_
