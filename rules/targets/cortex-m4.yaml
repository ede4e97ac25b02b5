format: 1
target: cortex-m4
doc: Arm Cortex-M4 and M7, with the DSP instructions and a single-precision floating-point unit.
extends: c
fallback: c
sets:
  software_dtypes: [float64]
constraints:
  - require: not any([t.dtype in software_dtypes for t in node.outputs])
    because: The core has no hardware for {software_dtypes}, so the C library emulates it.
settings:
  alignment: 4
  compiler: [arm-none-eabi-gcc, -O2, -mcpu=cortex-m4, -mthumb, -mfpu=fpv4-sp-d16, -mfloat-abi=hard]
  compiler_packages: [gcc-arm-none-eabi, libnewlib-arm-none-eabi]
  # With these options, virtual time counts instructions.
  emulator: [qemu-system-arm, -M, mps2-an386, -nographic, -semihosting, -icount, "shift=7,sleep=off"]
  emulator_packages: [qemu-system-arm]
  board_flash_start: "0x400"
  board_flash_bytes: 4193280
  board_ram_start: "0x20000000"
  board_ram_bytes: 4194304
