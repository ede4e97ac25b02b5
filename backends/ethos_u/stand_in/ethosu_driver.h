// Stands in for the header of Arm's Ethos-U core driver, with the part that generated C uses.

#ifndef REGRAFT_STAND_IN_ETHOSU_DRIVER_H_
#define REGRAFT_STAND_IN_ETHOSU_DRIVER_H_

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct ethosu_driver {
  uint64_t fast_memory;
};

struct ethosu_driver* ethosu_reserve_driver(void);
struct ethosu_driver* ethosu_reserve_driver_ex(uint32_t product, uint32_t log2_macs);
void ethosu_release_driver(struct ethosu_driver* driver);

// Runs the payload to its end. Returns 0 on success.
int ethosu_invoke_v3(struct ethosu_driver* driver, const void* payload, int payload_bytes,
                     uint64_t* regions, const size_t* sizes, int region_count, void* user_data);

// Starts the payload, and keeps the pointers to it and to both arrays. Returns 0 on success.
int ethosu_invoke_async(struct ethosu_driver* driver, const void* payload, int payload_bytes,
                        uint64_t* regions, const size_t* sizes, int region_count, void* user_data);
// Returns 0 once that has succeeded, and less on failure. Unless it may block, 1 means not yet.
int ethosu_wait(struct ethosu_driver* driver, bool block);

#endif  // REGRAFT_STAND_IN_ETHOSU_DRIVER_H_
