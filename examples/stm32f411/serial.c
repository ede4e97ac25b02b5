#include "serial.h"

#include <stdint.h>

#define REGISTER(address) (*(volatile uint32_t*)(address))
#define RCC_AHB1ENR REGISTER(0x40023830U)
#define RCC_APB1ENR REGISTER(0x40023840U)
#define GPIOA_MODER REGISTER(0x40020000U)
#define GPIOA_AFRL REGISTER(0x40020020U)
#define USART2_SR REGISTER(0x40004400U)
#define USART2_DR REGISTER(0x40004404U)
#define USART2_BRR REGISTER(0x40004408U)
#define USART2_CR1 REGISTER(0x4000440CU)

enum { kClockHertz = 16000000, kBaud = 115200, kPin = 2 };

void serial_start(void) {
  RCC_AHB1ENR |= 1U << 0;   // Port A has a clock,
  RCC_APB1ENR |= 1U << 17;  // and so has USART2.
  (void)RCC_APB1ENR;        // This gives them time to start.
  GPIOA_AFRL |= 7U << 4 * kPin;
  GPIOA_MODER |= 2U << 2 * kPin;  // The pin has its alternate function 7.
  USART2_BRR = (kClockHertz + kBaud / 2) / kBaud;
  USART2_CR1 = 1U << 13 | 1U << 3;  // The USART is on, and so is its transmitter.
}

static void put(char character) {
  const uint32_t has_room = 1U << 7;
  while ((USART2_SR & has_room) == 0) continue;
  USART2_DR = (uint8_t)character;
}

void serial_print(const char* text) {
  while (*text != '\0') put(*text++);
}

void serial_print_number(unsigned number) {
  if (number >= 10) serial_print_number(number / 10);
  put((char)('0' + number % 10));
}
