// A design has more ports than a chip has pins, so it is placed within a top module that has three.

#ifndef REGRAFT_BACKENDS_RTL_BOARD_SOURCE_H_
#define REGRAFT_BACKENDS_RTL_BOARD_SOURCE_H_

#include <string>

#include "backends/dataflow/design.h"

namespace regraft::backends::rtl {

// The module NAME_board.
std::string StandInBoard(const dataflow::Design& design, const std::string& name);

}  // namespace regraft::backends::rtl

#endif  // REGRAFT_BACKENDS_RTL_BOARD_SOURCE_H_
