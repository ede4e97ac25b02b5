#include "backends/ethos_u/stream/chip.h"

#include <array>
#include <string>

#include "absl/strings/str_cat.h"
#include "engine/base/error.h"
#include "engine/base/text.h"

namespace regraft::backends::ethos_u {
namespace {

constexpr std::array<Chip, 6> kChips = {{
    {"ethos-u55-32", 0x00001005, 32, 1, 16, {1, 1, 4}, {2, 4, 4, 4}, 1},
    {"ethos-u55-64", 0x00001006, 64, 1, 16, {1, 1, 8}, {2, 4, 4, 8}, 1},
    {"ethos-u55-128", 0x00001807, 128, 1, 24, {1, 2, 8}, {4, 8, 8, 12}, 1},
    {"ethos-u55-256", 0x00003008, 256, 1, 48, {2, 2, 8}, {8, 16, 16, 20}, 1},
    {"ethos-u65-256", 0x10003008, 256, 1, 48, {2, 2, 8}, {8, 16, 16, 20}, 2},
    {"ethos-u65-512", 0x10006009, 512, 2, 48, {2, 2, 8}, {8, 16, 16, 20}, 2},
}};

}  // namespace

const Chip& ChipOf(uint32_t config_word) {
  for (const Chip& chip : kChips) {
    if (chip.config_word == config_word) return chip;
  }
  throw Error(absl::StrCat("the configuration word 0x", absl::Hex(config_word, absl::kZeroPad8),
                           " is not that of an Ethos-U55 or U65."));
}

const Chip& ChipNamed(std::string_view name) {
  for (const Chip& chip : kChips) {
    if (chip.name == name) return chip;
  }
  const std::string word(name);
  throw Error(absl::StrCat("there is no NPU called ", Quoted(word), ". ",
                           SuggestOneOf(word, NamesOf(kChips))));
}

}  // namespace regraft::backends::ethos_u
