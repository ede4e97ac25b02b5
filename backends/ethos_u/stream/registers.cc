#include "backends/ethos_u/stream/registers.h"

#include <algorithm>

namespace regraft::backends::ethos_u {
namespace {

struct NamedCode {
  Code code;
  std::string_view name;
};

constexpr auto kNames = std::to_array<NamedCode>({
    {Code::kStop, "STOP"},
    {Code::kIrq, "IRQ"},
    {Code::kConv, "CONV"},
    {Code::kDepthwise, "DEPTHWISE"},
    {Code::kPool, "POOL"},
    {Code::kElementwise, "ELEMENTWISE"},
    {Code::kDmaStart, "DMA_START"},
    {Code::kDmaWait, "DMA_WAIT"},
    {Code::kKernelWait, "KERNEL_WAIT"},
    {Code::kPmuMask, "PMU_MASK"},
    {Code::kIfmPadTop, "IFM_PAD_TOP"},
    {Code::kIfmPadLeft, "IFM_PAD_LEFT"},
    {Code::kIfmPadRight, "IFM_PAD_RIGHT"},
    {Code::kIfmPadBottom, "IFM_PAD_BOTTOM"},
    {Code::kIfmDepthM1, "IFM_DEPTH_M1"},
    {Code::kIfmPrecision, "IFM_PRECISION"},
    {Code::kIfmUpscale, "IFM_UPSCALE"},
    {Code::kIfmZeroPoint, "IFM_ZERO_POINT"},
    {Code::kIfmWidth0M1, "IFM_WIDTH0_M1"},
    {Code::kIfmHeight0M1, "IFM_HEIGHT0_M1"},
    {Code::kIfmHeight1M1, "IFM_HEIGHT1_M1"},
    {Code::kIfmIbEnd, "IFM_IB_END"},
    {Code::kIfmRegion, "IFM_REGION"},
    {Code::kOfmWidthM1, "OFM_WIDTH_M1"},
    {Code::kOfmHeightM1, "OFM_HEIGHT_M1"},
    {Code::kOfmDepthM1, "OFM_DEPTH_M1"},
    {Code::kOfmPrecision, "OFM_PRECISION"},
    {Code::kOfmBlkWidthM1, "OFM_BLK_WIDTH_M1"},
    {Code::kOfmBlkHeightM1, "OFM_BLK_HEIGHT_M1"},
    {Code::kOfmBlkDepthM1, "OFM_BLK_DEPTH_M1"},
    {Code::kOfmZeroPoint, "OFM_ZERO_POINT"},
    {Code::kOfmWidth0M1, "OFM_WIDTH0_M1"},
    {Code::kOfmHeight0M1, "OFM_HEIGHT0_M1"},
    {Code::kOfmHeight1M1, "OFM_HEIGHT1_M1"},
    {Code::kOfmRegion, "OFM_REGION"},
    {Code::kKernelWidthM1, "KERNEL_WIDTH_M1"},
    {Code::kKernelHeightM1, "KERNEL_HEIGHT_M1"},
    {Code::kKernelStride, "KERNEL_STRIDE"},
    {Code::kParallelMode, "PARALLEL_MODE"},
    {Code::kAccFormat, "ACC_FORMAT"},
    {Code::kActivation, "ACTIVATION"},
    {Code::kActivationMin, "ACTIVATION_MIN"},
    {Code::kActivationMax, "ACTIVATION_MAX"},
    {Code::kWeightRegion, "WEIGHT_REGION"},
    {Code::kScaleRegion, "SCALE_REGION"},
    {Code::kAbStart, "AB_START"},
    {Code::kBlockdep, "BLOCKDEP"},
    {Code::kDma0SrcRegion, "DMA0_SRC_REGION"},
    {Code::kDma0DstRegion, "DMA0_DST_REGION"},
    {Code::kDma0Size0, "DMA0_SIZE0"},
    {Code::kDma0Size1, "DMA0_SIZE1"},
    {Code::kIfm2Broadcast, "IFM2_BROADCAST"},
    {Code::kIfm2Scalar, "IFM2_SCALAR"},
    {Code::kIfm2Precision, "IFM2_PRECISION"},
    {Code::kIfm2ZeroPoint, "IFM2_ZERO_POINT"},
    {Code::kIfm2Width0M1, "IFM2_WIDTH0_M1"},
    {Code::kIfm2Height0M1, "IFM2_HEIGHT0_M1"},
    {Code::kIfm2Height1M1, "IFM2_HEIGHT1_M1"},
    {Code::kIfm2IbStart, "IFM2_IB_START"},
    {Code::kIfm2Region, "IFM2_REGION"},
    {Code::kIfmBase0, "IFM_BASE0"},
    {Code::kIfmBase1, "IFM_BASE1"},
    {Code::kIfmBase2, "IFM_BASE2"},
    {Code::kIfmBase3, "IFM_BASE3"},
    {Code::kIfmStrideX, "IFM_STRIDE_X"},
    {Code::kIfmStrideY, "IFM_STRIDE_Y"},
    {Code::kIfmStrideC, "IFM_STRIDE_C"},
    {Code::kOfmBase0, "OFM_BASE0"},
    {Code::kOfmBase1, "OFM_BASE1"},
    {Code::kOfmBase2, "OFM_BASE2"},
    {Code::kOfmBase3, "OFM_BASE3"},
    {Code::kOfmStrideX, "OFM_STRIDE_X"},
    {Code::kOfmStrideY, "OFM_STRIDE_Y"},
    {Code::kOfmStrideC, "OFM_STRIDE_C"},
    {Code::kWeightBase, "WEIGHT_BASE"},
    {Code::kWeightLength, "WEIGHT_LENGTH"},
    {Code::kScaleBase, "SCALE_BASE"},
    {Code::kScaleLength, "SCALE_LENGTH"},
    {Code::kOfmScale, "OFM_SCALE"},
    {Code::kOpaScale, "OPA_SCALE"},
    {Code::kOpbScale, "OPB_SCALE"},
    {Code::kDma0Src, "DMA0_SRC"},
    {Code::kDma0Dst, "DMA0_DST"},
    {Code::kDma0Len, "DMA0_LEN"},
    {Code::kDma0Skip0, "DMA0_SKIP0"},
    {Code::kDma0Skip1, "DMA0_SKIP1"},
    {Code::kIfm2Base0, "IFM2_BASE0"},
    {Code::kIfm2Base1, "IFM2_BASE1"},
    {Code::kIfm2Base2, "IFM2_BASE2"},
    {Code::kIfm2Base3, "IFM2_BASE3"},
    {Code::kIfm2StrideX, "IFM2_STRIDE_X"},
    {Code::kIfm2StrideY, "IFM2_STRIDE_Y"},
    {Code::kIfm2StrideC, "IFM2_STRIDE_C"},
    {Code::kWeight1Base, "WEIGHT1_BASE"},
    {Code::kWeight1Length, "WEIGHT1_LENGTH"},
    {Code::kScale1Base, "SCALE1_BASE"},
    {Code::kScale1Length, "SCALE1_LENGTH"},
});
static_assert(std::ranges::is_sorted(kNames, {}, &NamedCode::code));

}  // namespace

std::string_view NameOf(Code code) {
  const auto* found = std::ranges::lower_bound(kNames, code, {}, &NamedCode::code);
  return found != kNames.end() && found->code == code ? found->name : "";
}

}  // namespace regraft::backends::ethos_u
