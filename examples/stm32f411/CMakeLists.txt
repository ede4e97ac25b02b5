cmake_minimum_required(VERSION 3.22)
project(digits_firmware LANGUAGES C)

# regraft runs on this machine, so it is not under the toolchain's root.
find_package(regraft REQUIRED NO_CMAKE_FIND_ROOT_PATH)

add_executable(firmware.elf main.c serial.c startup.c)

# Of the chip's 128 KiB and 512 KiB, these leave room for the stack and the rest of the program.
regraft_add_model(firmware.elf
  MODEL ../digits/digits.tflite
  TARGET cortex-m4
  RAM_LIMIT 112K
  FLASH_LIMIT 480K)

# With sections of its own, the model is easy to move, and to find in the map file.
target_compile_definitions(firmware.elf PRIVATE
  DIGITS_CONSTANT_SECTION=".model_constants" DIGITS_CODE_SECTION=".model_code")

set(linker_script ${CMAKE_CURRENT_SOURCE_DIR}/stm32f411.ld)
set_target_properties(firmware.elf PROPERTIES LINK_DEPENDS ${linker_script})
target_link_options(firmware.elf PRIVATE
  -nostartfiles -T${linker_script} -Wl,--gc-sections,--print-memory-usage,-Map=firmware.map)
