// From reset to main(). The core stays on its internal 16 MHz clock.

#include <stdint.h>
#include <string.h>

int main(void);
void on_reset(void);

// Defined by stm32f411.ld.
extern char stack_top[], data_image[], data_begin[], data_end[], bss_begin[], bss_end[];

#define CPACR (*(volatile uint32_t*)0xE000ED88U)

static void halt(void) {
  for (;;) __asm__ volatile("wfi");
}

// Kept out of on_reset(), since it may use the floating-point unit.
__attribute__((noinline)) static void start(void) {
  memcpy(data_begin, data_image, (uintptr_t)data_end - (uintptr_t)data_begin);
  memset(bss_begin, 0, (uintptr_t)bss_end - (uintptr_t)bss_begin);
  main();
}

void on_reset(void) {
  CPACR |= 0xFU << 20;  // The floating-point unit is on.
  __asm__ volatile("dsb\n isb" ::: "memory");
  start();
  halt();
}

// No interrupt is enabled, and every fault escalates to HardFault.
__attribute__((used, section(".vectors"))) static const struct {
  char* initial_stack;
  void (*reset)(void);
  void (*nmi)(void);
  void (*hard_fault)(void);
} kVectors = {stack_top, on_reset, halt, halt};
