#include "backends/ethos_u/stream/decoder.h"

#include <algorithm>
#include <array>
#include <string>

#include "absl/strings/str_cat.h"
#include "backends/ethos_u/stream/kernel_decoder.h"
#include "engine/base/error.h"

namespace regraft::backends::ethos_u {

namespace {

constexpr size_t kMostOperations = 1 << 18;

void ReadRepeats(const RegisterFile& registers, Dma& dma) {
  const int axes = 1 + registers.UpTo(Field::kDmaAxesM1, 2);
  const bool gathers = registers.Flag(Field::kIsSourceIndexed);
  const bool scatters = registers.Flag(Field::kIsDestinationIndexed);
  if (gathers && scatters) registers.Reject(Field::kIsDestinationIndexed);
  if (axes > 1) dma.rows = registers.Value(Code::kDma0Size0);
  if (axes > 1 || gathers) dma.source_strides.row = registers.Stride(Code::kDma0SrcStride0);
  if (axes > 1 || scatters) dma.destination_strides.row = registers.Stride(Code::kDma0DstStride0);
  if (axes > 2) {
    dma.planes = registers.Value(Code::kDma0Size1);
    dma.source_strides.plane = registers.Stride(Code::kDma0SrcStride1);
    dma.destination_strides.plane = registers.Stride(Code::kDma0DstStride1);
  }
  if (!gathers && !scatters) return;
  dma.indexed = gathers ? Dma::Indexed::kSource : Dma::Indexed::kDestination;
  dma.index_region = registers.Value(Code::kDma0IdxRegion, 7);
  dma.indices = registers.Address(Code::kDma0Idx);
  dma.largest_index = registers.Get(Field::kLargestIndex);
  if (axes > 2) dma.index_gap = registers.Stride(Code::kDma0IdxSkip1);
}

Dma ReadDma(const RegisterFile& registers) {
  Dma dma{.source_region = static_cast<int>(registers.Get(Field::kSourceRegion)),
          .source = registers.Address(Code::kDma0Src),
          .destination_region = static_cast<int>(registers.Get(Field::kDestinationRegion)),
          .destination = registers.Address(Code::kDma0Dst),
          .bytes = registers.Address(Code::kDma0Len)};
  if (registers.Flag(Field::kIsToShram)) {
    if (registers.Value(Code::kDma0DstRegion) != kShramRegion) registers.Reject(Field::kIsToShram);
    dma.destination_region = kShramRegion;
  }
  ReadRepeats(registers, dma);
  return dma;
}

class StreamDecoder {
 public:
  explicit StreamDecoder(const Chip& chip)
      : chip_(chip), registers_(CommandSet::Of(chip.product())) {}

  std::vector<Operation> Run(std::span<const Instruction> instructions) && {
    for (const Instruction& instruction : instructions) {
      const auto describe = [&] {
        return absl::StrCat("operation ", operations_.size(), ", the ",
                            std::string(registers_.commands().NameOf(instruction.code)),
                            " at byte ", instruction.offset);
      };
      WithContext(describe, [&] { Follow(instruction); });
      if (operations_.size() > kMostOperations)
        throw Error("the stream has more than 2^18 operations.");
    }
    return std::move(operations_);
  }

 private:
  void Follow(const Instruction& instruction) {
    switch (instruction.code) {
      case Code::kConv:
      case Code::kDepthwise:
      case Code::kPool:
      case Code::kElementwise:
      case Code::kResize:
        AddKernel(instruction);
        break;
      case Code::kDmaStart:
        ParameterUpTo(instruction, 0);
        operations_.emplace_back(ReadDma(registers_));
        break;
      case Code::kDmaWait:
        operations_.emplace_back(Wait{Wait::Queue::kDma, ParameterUpTo(instruction, 3)});
        break;
      case Code::kKernelWait:
        operations_.emplace_back(
            Wait{Wait::Queue::kKernel, ParameterUpTo(instruction, chip_.is_u85() ? 1 : 3)});
        break;
      case Code::kStop:
        throw Error("more commands follow it.");
      case Code::kBranch:
        throw Error("regraft does not follow branches.");
      case Code::kIrq:
      case Code::kPmuMask:
        break;
      default:
        registers_.Write(instruction);
    }
  }

  void AddKernel(const Instruction& instruction) {
    const bool is_continued =
        static_cast<Storage>(registers_.Get(Field::kOfmStorage)) == Storage::kChained;
    if (is_continued) registers_.LoseInChain(last_kernel_);
    operations_.emplace_back(DecodeKernel(instruction, registers_, chip_));
    last_kernel_ = instruction.offset;
    if (is_continued || is_in_chain_) registers_.LoseInChain(last_kernel_);
    is_in_chain_ = is_continued;
  }

  const Chip& chip_;
  RegisterFile registers_;
  std::vector<Operation> operations_;
  // The offset of the latest kernel operation, and whether its result is chained.
  int64_t last_kernel_ = 0;
  bool is_in_chain_ = false;
};

}  // namespace

std::vector<Instruction> SplitInstructions(std::span<const uint32_t> words, const Chip& chip) {
  const CommandSet& commands = CommandSet::Of(chip.product());
  std::vector<Instruction> instructions;
  for (size_t k = 0; k < words.size(); ++k) {
    Instruction next{static_cast<int64_t>(4 * k), static_cast<Code>(words[k] & 0xFFFF),
                     static_cast<uint16_t>(words[k] >> 16)};
    if (commands.NameOf(next.code).empty()) {
      throw Error(absl::StrCat("the command at byte ", next.offset, " has the unknown code 0x",
                               absl::Hex(words[k] & 0xFFFF), "."));
    }
    if (HasSecondWord(next.code)) {
      if (++k == words.size()) throw Error("the last command is cut off.");
      next.second_word = words[k];
    }
    instructions.push_back(next);
  }
  return instructions;
}

std::vector<int64_t> OperationOffsets(std::span<const uint32_t> words, const Chip& chip) {
  constexpr std::array kStarters = {Code::kConv,        Code::kDepthwise, Code::kPool,
                                    Code::kElementwise, Code::kResize,    Code::kDmaStart,
                                    Code::kDmaWait,     Code::kKernelWait};
  std::vector<int64_t> offsets;
  for (const Instruction& instruction : SplitInstructions(words, chip)) {
    if (std::ranges::count(kStarters, instruction.code) > 0) offsets.push_back(instruction.offset);
  }
  return offsets;
}

std::vector<Operation> Decode(std::span<const uint32_t> words, const Chip& chip) {
  const std::vector<Instruction> instructions = SplitInstructions(words, chip);
  if (instructions.empty() || instructions.back().code != Code::kStop) {
    throw Error("the commands do not end with STOP.");
  }
  return StreamDecoder(chip).Run(std::span(instructions).first(instructions.size() - 1));
}

}  // namespace regraft::backends::ethos_u
