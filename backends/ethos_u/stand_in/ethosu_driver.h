// Stands in for the header of Arm's Ethos-U core driver, with the part that generated C uses.

#ifndef REGRAFT_STAND_IN_ETHOSU_DRIVER_H_
#define REGRAFT_STAND_IN_ETHOSU_DRIVER_H_

#include <stddef.h>
#include <stdint.h>

struct ethosu_driver {
  uint64_t fast_memory;
};

struct ethosu_driver* ethosu_reserve_driver(void);
void ethosu_release_driver(struct ethosu_driver* driver);

// Runs the payload to its end. Returns 0 on success.
int ethosu_invoke_v3(struct ethosu_driver* driver, const void* payload, int payload_bytes,
                     uint64_t* regions, const size_t* sizes, int region_count, void* user_data);

#endif  // REGRAFT_STAND_IN_ETHOSU_DRIVER_H_
