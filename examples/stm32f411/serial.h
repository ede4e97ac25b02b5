// Text out of USART2 on pin PA2, at 115200 baud.

#ifndef SERIAL_H_
#define SERIAL_H_

void serial_start(void);
void serial_print(const char* text);
void serial_print_number(unsigned number);

#endif  // SERIAL_H_
