# The compiler, the checker and the simulator all read the chips from here.
# `banks` are the KiB of internal memory in each core. `micro_block` is a height, a width and a depth.
# `bank_granules` are for 8- or 16-bit inputs, 32-bit inputs, 32-bit accumulators and 40-bit accumulators.
format: 1
target: ethos-u55-32
doc: Arm Ethos-U55 with 32 multiplications a cycle.
extends: ethos-u
backend: ethos-u
sets:
  multiplier_shape: [32, 4, 8, 4, 1]
settings:
  config_word: 0x00001005
  cores: 1
  banks: 16
  micro_block: [1, 1, 4]
  bank_granules: [2, 4, 4, 4]
  dmas_in_flight: 1
---
target: ethos-u55-64
doc: Arm Ethos-U55 with 64 multiplications a cycle.
extends: ethos-u
backend: ethos-u
sets:
  multiplier_shape: [64, 8, 8, 4, 1]
settings:
  config_word: 0x00001006
  cores: 1
  banks: 16
  micro_block: [1, 1, 8]
  bank_granules: [2, 4, 4, 8]
  dmas_in_flight: 1
---
target: ethos-u55-128
doc: Arm Ethos-U55 with 128 multiplications a cycle.
extends: ethos-u
backend: ethos-u
settings:
  config_word: 0x00001807
  cores: 1
  banks: 24
  micro_block: [1, 2, 8]
  bank_granules: [4, 8, 8, 12]
  dmas_in_flight: 1
---
target: ethos-u55-256
doc: Arm Ethos-U55 with 256 multiplications a cycle.
extends: ethos-u
backend: ethos-u
sets:
  multiplier_shape: [256, 8, 8, 4, 1]
settings:
  config_word: 0x00003008
  cores: 1
  banks: 48
  micro_block: [2, 2, 8]
  bank_granules: [8, 16, 16, 20]
  dmas_in_flight: 1
---
target: ethos-u65-256
doc: Arm Ethos-U65 with 256 multiplications a cycle.
extends: ethos-u
backend: ethos-u
sets:
  multiplier_shape: [256, 8, 8, 4, 1]
settings:
  config_word: 0x10003008
  cores: 1
  banks: 48
  micro_block: [2, 2, 8]
  bank_granules: [8, 16, 16, 20]
  dmas_in_flight: 2
  memory_modes: [Shared_Sram, Sram_Only, Dedicated_Sram]
  memories:
    sram: {bytes_per_cycle: 16, transfer_bytes: 16, latency_cycles: 32}
    external: {bytes_per_cycle: 12, transfer_bytes: 64, latency_cycles: 500}  # DRAM
---
target: ethos-u65-512
doc: Arm Ethos-U65 with 512 multiplications a cycle, on two cores.
extends: ethos-u
backend: ethos-u
sets:
  multiplier_shape: [512, 16, 8, 4, 1]
settings:
  config_word: 0x10006009
  cores: 2
  banks: 48
  micro_block: [2, 2, 8]
  bank_granules: [8, 16, 16, 20]
  dmas_in_flight: 2
  memory_modes: [Shared_Sram, Sram_Only, Dedicated_Sram]
  memories:
    sram: {bytes_per_cycle: 16, transfer_bytes: 16, latency_cycles: 32}
    external: {bytes_per_cycle: 12, transfer_bytes: 64, latency_cycles: 500}  # DRAM
