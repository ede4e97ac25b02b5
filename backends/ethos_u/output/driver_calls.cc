#include "backends/ethos_u/output/driver_calls.h"

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "backends/printing/byte_strings.h"
#include "backends/printing/code_section.h"

namespace regraft::backends::ethos_u {
namespace {

constexpr const char* kStart =
    R"(// The NPU's part of the model $name, as regraft compiled it for $chip.
// Start the driver with ethosu_init() before the first run.

#include <stddef.h>
#include <stdint.h>

#include "ethosu_driver.h"
#include "$name.h"

// The NPU must be able to read the constants and the commands. To give them a linker section of
// their own, define $NAME_NPU_SECTION as its name, in quotes.
#if defined($NAME_NPU_SECTION)
#define NPU_DATA __attribute__((aligned(32), section($NAME_NPU_SECTION)))
#elif defined($NAME_CONSTANT_SECTION)
#define NPU_DATA __attribute__((aligned(32), section($NAME_CONSTANT_SECTION)))
#else
#define NPU_DATA __attribute__((aligned(32)))
#endif

$CODE_SECTION

// The NPU does not see the data cache. The functions below need a privileged Cortex-M, and know
// only the core's own cache. Otherwise define REGRAFT_OWN_CACHE_FUNCTIONS, and supply them.
#if !defined(REGRAFT_OWN_CACHE_FUNCTIONS) && __ARM_ARCH_PROFILE == 'M'
static REGRAFT_CODE void for_each_line(uintptr_t operation, const void *start, size_t bytes) {
  const uint32_t configuration = *(volatile uint32_t *)0xE000ED14;  // CCR
  __asm__ volatile("dsb" ::: "memory");
  if ((configuration & (1UL << 16)) == 0) return;  // The cache is absent, or off.
  for (size_t offset = 0; offset < bytes; offset += 32) {
    *(volatile uint32_t *)operation = (uintptr_t)start + offset;
  }
  __asm__ volatile("dsb\n\tisb" ::: "memory");
}

static REGRAFT_CODE void regraft_clean_dcache(const void *start, size_t bytes) {
  for_each_line(0xE000EF68, start, bytes);  // DCCMVAC
}

static REGRAFT_CODE void regraft_invalidate_dcache(void *start, size_t bytes) {
  for_each_line(0xE000EF5C, start, bytes);  // DCIMVAC
}
#else
void regraft_clean_dcache(const void *start, size_t bytes);
void regraft_invalidate_dcache(void *start, size_t bytes);
#endif

// Compressed weights, scales, biases and tables.
)";

constexpr const char* kInvoke = R"(
static REGRAFT_CODE int invoke(const uint8_t *commands, size_t command_bytes, void *arena) {
$REGIONS  struct ethosu_driver *driver = ethosu_reserve_driver();
$CHECK_FAST_MEMORY$CLEAN_CONSTANTS  // All of the arena: a dirty line could be written back later, over the NPU's work.
  regraft_clean_dcache(arena, $NAME_ARENA_BYTES);
  const int status = ethosu_invoke_v3(driver, commands, (int)command_bytes, regions, sizes, count, arena);
  // Only now: the core may have read ahead into the arena while the NPU ran.
  regraft_invalidate_dcache(arena, $NAME_ARENA_BYTES);
  ethosu_release_driver(driver);
  return status;
}
)";

constexpr const char* kTwoRegions =
    R"(  // An older driver with fast memory fills in a third region, even if it is told of two.
  uint64_t regions[] = {(uintptr_t)&constants, (uintptr_t)arena, 0};
  const size_t sizes[] = {sizeof constants, $NAME_ARENA_BYTES, 0};
  const int count = 2;
)";

constexpr const char* kThreeRegions =
    R"(  // The driver fills in the third: the fast memory that ethosu_init() was given.
  uint64_t regions[] = {(uintptr_t)&constants, (uintptr_t)arena, 0};
  const size_t sizes[] = {sizeof constants, $NAME_ARENA_BYTES, $FAST_BYTES};
  const int count = 3;
)";

constexpr const char* kCheckFastMemory = R"(  if (driver == NULL || driver->fast_memory == 0) {
    ethosu_release_driver(driver);
    return -1;
  }
)";

constexpr const char* kCleanConstants =
    R"(  // These are in SRAM, where the start-up code may have copied them through the cache.
  regraft_clean_dcache(&constants, sizeof constants);
  regraft_clean_dcache(commands, command_bytes);
)";

constexpr const char* kFunction = R"(
int $FUNCTION(void *arena);
REGRAFT_CODE int $FUNCTION(void *arena) { return invoke($ARRAY, sizeof $ARRAY, arena); }
)";

std::string Array(const std::string& name, const std::string& bytes) {
  constexpr size_t kBytesInLine = 16;
  std::string text =
      absl::StrCat("static const uint8_t ", name, "[", bytes.size(), "] NPU_DATA = {");
  for (size_t k = 0; k < bytes.size(); ++k) {
    absl::StrAppend(&text, k % kBytesInLine == 0 ? "\n    0x" : " 0x",
                    absl::Hex(static_cast<uint8_t>(bytes[k]), absl::kZeroPad2), ",");
  }
  return text + "\n};\n";
}

std::string ConstantsArray(const std::string& bytes) {
  // C has no empty array.
  if (bytes.empty()) return Array("constants", std::string(1, 0));
  if (std::ssize(bytes) < kLeastBytesForStrings) return Array("constants", bytes);
  std::string text = kAboutStrings;
  AppendByteStrings("constants NPU_DATA",
                    {ir::TensorType::Fixed(ir::kUInt8, {std::ssize(bytes)}), bytes}, text);
  return text;
}

std::string InvokeFunction(const Program& program) {
  const bool has_fast = program.fast_bytes > 0;
  const bool is_all_in_sram = program.memory_mode == MemoryMode::kSramOnly;
  return absl::StrReplaceAll(kInvoke,
                             {{"$REGIONS", has_fast ? kThreeRegions : kTwoRegions},
                              {"$CHECK_FAST_MEMORY", has_fast ? kCheckFastMemory : ""},
                              {"$CLEAN_CONSTANTS", is_all_in_sram ? kCleanConstants : ""}});
}

}  // namespace

std::string PrintDriverCalls(const std::string& name, Image& image) {
  const auto fill = [&](const std::string& form) {
    return absl::StrReplaceAll(form, {{"$name", name},
                                      {"$NAME", absl::AsciiStrToUpper(name)},
                                      {"$CODE_SECTION", CodeSectionMacro(name)},
                                      {"$chip", image.program.chip.name},
                                      {"$FAST_BYTES", absl::StrCat(image.program.fast_bytes)}});
  };
  std::string text = absl::StrCat(fill(kStart), ConstantsArray(image.program.constants),
                                  fill(InvokeFunction(image.program)));
  size_t count = 0;
  for (ir::Node* node : image.program.graph.Nodes()) {
    if (node->op != nullptr) continue;
    const std::string array = absl::StrCat("commands_", count);
    const std::string function = absl::StrCat(name, "_npu_", count++);
    absl::StrAppend(&text, "\n", Array(array, image.payloads.at(node->id)),
                    absl::StrReplaceAll(kFunction, {{"$FUNCTION", function}, {"$ARRAY", array}}));
    node->kernel = std::make_shared<const ir::Kernel>(ir::Kernel{.function = function});
  }
  return text;
}

}  // namespace regraft::backends::ethos_u
