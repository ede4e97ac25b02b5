#include "backends/ethos_u/output/driver_calls.h"

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "backends/c/model/resumption.h"
#include "backends/ethos_u/output/command_arrays.h"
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

$NPU_DATA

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

constexpr const char* kInvokeAsync = R"(
// The driver keeps pointers to these and to the job's regions until the NPU is done. It fills in
// the third region, if ethosu_init() was given fast memory.
static const size_t sizes[] = {sizeof constants, $NAME_ARENA_BYTES, $FAST_BYTES};

static REGRAFT_CODE struct ethosu_driver *reserve(void) {
#ifdef ETHOSU_MULTI_VARIANT
  return ethosu_reserve_driver_ex($PRODUCT, $LOG2_MACS);  // The product, and log2 of its MACs.
#else
  return ethosu_reserve_driver();
#endif
}

static REGRAFT_CODE int start(const uint8_t *commands, size_t command_bytes, $name_job *job) {
  struct ethosu_driver *driver = reserve();
$CHECK_FAST_MEMORY  job->regions[0] = (uintptr_t)&constants;
  job->regions[1] = (uintptr_t)job->arena;
  job->regions[2] = 0;
$CLEAN_CONSTANTS  // All of the arena: a dirty line could be written back later, over the NPU's work.
  regraft_clean_dcache(job->arena, $NAME_ARENA_BYTES);
  if (driver == NULL || ethosu_invoke_async(driver, commands, (int)command_bytes, job->regions,
                                            sizes, $REGION_COUNT, job->arena) != 0) {
    ethosu_release_driver(driver);
    return -1;
  }
  job->driver = driver;
  return 0;
}

// Starts the commands unless they run already. Returns $NAME_RUNNING until they have ended.
static REGRAFT_CODE int advance(const uint8_t *commands, size_t command_bytes, $name_job *job, int waits) {
  if (job->driver == NULL && start(commands, command_bytes, job) != 0) return 2;
  const int status = ethosu_wait(job->driver, waits != 0);
  if (status == 1) return $NAME_RUNNING;
  // Only now: the core may have read ahead into the arena while the NPU ran.
  regraft_invalidate_dcache(job->arena, $NAME_ARENA_BYTES);
  ethosu_release_driver(job->driver);
  job->driver = NULL;
  return status == 0 ? 0 : 2;
}
)";

constexpr const char* kForSelfTest = R"(
// A self-test also runs the commands in segments. It sets the detour only while it does that.
int (*$name_npu_detour)(int number, const uint8_t *commands, size_t bytes, void *arena);

int $name_npu_invoke(const uint8_t *commands, size_t bytes, void *arena);
REGRAFT_CODE int $name_npu_invoke(const uint8_t *commands, size_t bytes, void *arena) {
$BLOCKING_CALL}
)";

constexpr const char* kShowFastMemory = R"(
// Lets the self-test see what the NPU has written there. Other data may share the lines at its ends.
const uint8_t *$name_npu_fast_memory(void);
REGRAFT_CODE const uint8_t *$name_npu_fast_memory(void) {
  struct ethosu_driver *driver = $RESERVE();
  const uintptr_t address = (uintptr_t)driver->fast_memory;
  ethosu_release_driver(driver);
  const uintptr_t first = address / 32 * 32, last = (address + $FAST_BYTES - 1) / 32 * 32;
  regraft_clean_dcache((void *)first, 1);
  regraft_clean_dcache((void *)last, 1);
  regraft_invalidate_dcache((void *)first, last + 32 - first);
  return (const uint8_t *)address;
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

// The text that differs between C which waits for the NPU, and C which may return meanwhile.
struct Manner {
  const char* invoke;
  // These two are for one stream.
  const char* function;
  const char* detour;
  const char* blocking_call;
  const char* reserve;
};

constexpr Manner kBlocking = {
    kInvoke,
    R"(
int $FUNCTION(void *arena);
REGRAFT_CODE int $FUNCTION(void *arena) {
$DETOUR  return invoke($ARRAY, sizeof $ARRAY, arena);
}
)",
    "  if ($name_npu_detour) return $name_npu_detour($NUMBER, $ARRAY, sizeof $ARRAY, arena);\n",
    "  return invoke(commands, bytes, arena);\n", "ethosu_reserve_driver"};

constexpr Manner kAsync = {
    kInvokeAsync,
    R"(
int $FUNCTION($name_job *job, int waits);
REGRAFT_CODE int $FUNCTION($name_job *job, int waits) {
$DETOUR  return advance($ARRAY, sizeof $ARRAY, job, waits);
}
)",
    "  if ($name_npu_detour) return $name_npu_detour($NUMBER, $ARRAY, sizeof $ARRAY, "
    "job->arena);\n",
    "  $name_job job = {.arena = arena};\n  return advance(commands, bytes, &job, 1);\n",
    "reserve"};

std::string ConstantsArray(const std::string& bytes) {
  // C has no empty array.
  if (bytes.empty()) return PrintArray("constants", std::string(1, 0));
  if (std::ssize(bytes) < kLeastBytesForStrings) return PrintArray("constants", bytes);
  std::string text = kAboutStrings;
  AppendByteStrings("constants NPU_DATA",
                    {ir::TensorType::Fixed(ir::kUInt8, {std::ssize(bytes)}), bytes}, text);
  return text;
}

std::string InvokeFunctions(const Program& program, const Manner& manner, bool has_self_test) {
  const bool has_fast = program.fast_bytes > 0;
  const bool is_all_in_sram = program.memory_mode == MemoryMode::kSramOnly;
  return absl::StrReplaceAll(absl::StrCat(manner.invoke, has_self_test ? kForSelfTest : "",
                                          has_self_test && has_fast ? kShowFastMemory : ""),
                             {{"$REGIONS", has_fast ? kThreeRegions : kTwoRegions},
                              {"$REGION_COUNT", has_fast ? "3" : "2"},
                              {"$CHECK_FAST_MEMORY", has_fast ? kCheckFastMemory : ""},
                              {"$CLEAN_CONSTANTS", is_all_in_sram ? kCleanConstants : ""},
                              {"$BLOCKING_CALL", manner.blocking_call},
                              {"$RESERVE", manner.reserve}});
}

}  // namespace

std::string PrintDriverCalls(const std::string& name, const Settings& settings, Image& image) {
  const Program& program = image.program;
  const auto fill = [&](const std::string& form) {
    return absl::StrReplaceAll(form, {{"$name", name},
                                      {"$NAME", absl::AsciiStrToUpper(name)},
                                      {"$NPU_DATA", NpuDataMacro(name)},
                                      {"$CODE_SECTION", CodeSectionMacro(name)},
                                      {"$chip", program.chip.name},
                                      {"$PRODUCT", absl::StrCat(program.chip.config_word >> 28)},
                                      {"$LOG2_MACS", absl::StrCat(program.chip.config_word & 0xF)},
                                      {"$FAST_BYTES", absl::StrCat(program.fast_bytes)}});
  };
  const Manner& manner = settings.Has(c::kAsyncOption) ? kAsync : kBlocking;
  const std::string form = fill(absl::StrReplaceAll(
      manner.function, {{"$DETOUR", settings.reports_layers ? manner.detour : ""}}));
  std::string text = absl::StrCat(fill(kStart), ConstantsArray(program.constants),
                                  fill(InvokeFunctions(program, manner, settings.reports_layers)));
  size_t count = 0;
  for (ir::Node* node : image.program.graph.Nodes()) {
    if (node->op != nullptr) continue;
    const std::string function = absl::StrCat(name, "_npu_", count);
    absl::StrAppend(&text, "\n", PrintCommandArray(count, node->id, image),
                    absl::StrReplaceAll(form, {{"$FUNCTION", function},
                                               {"$NUMBER", absl::StrCat(count)},
                                               {"$ARRAY", absl::StrCat("commands_", count)}}));
    node->kernel = std::make_shared<const ir::Kernel>(ir::Kernel{.function = function});
    ++count;
  }
  return text;
}

}  // namespace regraft::backends::ethos_u
