// --serial, which tells faults of order on a board from faults of arithmetic.

#ifndef REGRAFT_BACKENDS_ETHOS_U_COMPILER_SERIAL_H_
#define REGRAFT_BACKENDS_ETHOS_U_COMPILER_SERIAL_H_

#include "backends/ethos_u/compiler/program.h"

namespace regraft::backends::ethos_u {

inline constexpr const char* kSerialOption = "serial";

// Has each operation end before the next begins. It works on a finished program, so that no
// address, block or constant changes.
void MakeSerial(Program& program);

}  // namespace regraft::backends::ethos_u

#endif  // REGRAFT_BACKENDS_ETHOS_U_COMPILER_SERIAL_H_
