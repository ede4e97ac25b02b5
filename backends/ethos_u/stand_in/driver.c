// Stands in for Arm's core driver on a PC or an emulated board, and has regraft's simulator run
// each payload.
//
// It also plays the worst data cache there could be, which holds every line for ever. The program's
// arena is that cache, and the NPU works on a file, which is the memory behind it. So a clean or an
// invalidation that is missing gives a wrong result.
//
// And it plays the slowest NPU, which does nothing until the wait that finds it done. So a wait
// that is missing or comes too late fails as well.
//
// SIMULATOR_FOLDER has the files "payload", "region0" and "region1", and the pipes "request" and
// "reply". A request is the size of the fast region. The reply is 1 once "region1" has the result.

#include "ethosu_driver.h"
#include "net.h"
#include "platform.h"

#ifndef SIMULATOR_FOLDER
#define SIMULATOR_FOLDER "."
#endif

enum { kLineBytes = 32, kNpuAlignment = 16, kBusyPolls = 2 };

// Only a self-test reads the fast memory. With this many bytes of it, the file "region2" keeps it
// from one payload to the next. Otherwise each payload finds noise there.
#ifndef STAND_IN_FAST_BYTES
#define STAND_IN_FAST_BYTES 0
#endif
static char fast_memory[STAND_IN_FAST_BYTES + kLineBytes] __attribute__((aligned(kLineBytes)));

static struct ethosu_driver the_driver;
static int is_reserved;

// What the NPU is working on, unless the payload is null.
static struct job {
  const void* payload;
  size_t payload_bytes;
  const uint64_t* regions;
  const size_t* sizes;
  int region_count;
  int busy_polls;
} job;

// From a clean until the invalidation, the arena that "region1" has. The processor is free to write
// after that, so only another clean makes the file right.
static const void* arena;

static void require(int condition, const char* complaint) {
  if (!condition) platform_fail(complaint);
}

void regraft_clean_dcache(const void* start, size_t bytes);
void regraft_clean_dcache(const void* start, size_t bytes) {
  require((uintptr_t)start % kLineBytes == 0, "a clean starts inside a cache line");
  // Constants are cleaned too, but before the arena, and are read where they are.
  if (bytes != NET_ARENA_BYTES) return;
  arena = start;
  platform_store(SIMULATOR_FOLDER "/region1", start, bytes);
}

void regraft_invalidate_dcache(void* start, size_t bytes);
void regraft_invalidate_dcache(void* start, size_t bytes) {
  require(job.payload == NULL, "the cache was invalidated before the NPU was done");
  if (start == fast_memory) {
    require(bytes <= STAND_IN_FAST_BYTES, "STAND_IN_FAST_BYTES is too small");
    platform_load(SIMULATOR_FOLDER "/region2", start, bytes);
    return;
  }
  require(start == arena && bytes <= NET_ARENA_BYTES && bytes % kLineBytes == 0,
          "an invalidation covers more than the arena's own cache lines");
  platform_load(SIMULATOR_FOLDER "/region1", start, bytes);
  arena = NULL;
}

struct ethosu_driver* ethosu_reserve_driver(void) {
  require(!is_reserved, "the driver was not released, so this would wait for ever");
  if (STAND_IN_FAST_BYTES > 0 && the_driver.fast_memory == 0)
    platform_store(SIMULATOR_FOLDER "/region2", fast_memory, STAND_IN_FAST_BYTES);
  the_driver.fast_memory = (uintptr_t)fast_memory;
  is_reserved = 1;
  return &the_driver;
}

void ethosu_release_driver(struct ethosu_driver* driver) {
  require(driver == &the_driver && is_reserved, "the driver was released, but not reserved");
  require(job.payload == NULL, "the driver was released before the NPU was done");
  is_reserved = 0;
}

static void require_clean_arena(void) {
  require(job.regions[1] == (uintptr_t)arena && job.sizes[1] == NET_ARENA_BYTES,
          "the arena was not cleaned from the cache");
}

int ethosu_invoke_async(struct ethosu_driver* driver, const void* payload, int payload_bytes,
                        uint64_t* regions, const size_t* sizes, int region_count, void* user_data) {
  (void)user_data;
  require(driver == &the_driver && is_reserved, "the driver was invoked, but not reserved");
  require(job.payload == NULL, "the driver was invoked before the NPU was done");
  require(((uintptr_t)payload | regions[0] | regions[1]) % kNpuAlignment == 0,
          "the payload or a region is not aligned to 16 bytes");
  // Arm's driver does this too, whatever the count.
  regions[2] = driver->fast_memory;
  job = (struct job){payload, (size_t)payload_bytes, regions, sizes, region_count, kBusyPolls};
  require_clean_arena();
  return 0;
}

static int simulate(void) {
  platform_store(SIMULATOR_FOLDER "/payload", job.payload, job.payload_bytes);
  platform_store(SIMULATOR_FOLDER "/region0", (const void*)(uintptr_t)job.regions[0], job.sizes[0]);
  const int64_t fast_bytes = job.region_count > 2 ? (int64_t)job.sizes[2] : 0;
  char has_succeeded = 0;
  platform_store(SIMULATOR_FOLDER "/request", &fast_bytes, sizeof fast_bytes);
  platform_load(SIMULATOR_FOLDER "/reply", &has_succeeded, sizeof has_succeeded);
  return has_succeeded ? 0 : -1;
}

int ethosu_wait(struct ethosu_driver* driver, bool block) {
  require(driver == &the_driver && job.payload != NULL, "a wait has nothing to wait for");
  if (!block && job.busy_polls-- > 0) return 1;
  require(job.regions[2] == driver->fast_memory, "the regions were lost before the NPU was done");
  require_clean_arena();
  const int status = simulate();
  job.payload = NULL;
  return status;
}

int ethosu_invoke_v3(struct ethosu_driver* driver, const void* payload, int payload_bytes,
                     uint64_t* regions, const size_t* sizes, int region_count, void* user_data) {
  ethosu_invoke_async(driver, payload, payload_bytes, regions, sizes, region_count, user_data);
  return ethosu_wait(driver, true);
}
