#ifndef REGRAFT_BACKENDS_C_FLASH_USE_H_
#define REGRAFT_BACKENDS_C_FLASH_USE_H_

#include "backends/backend.h"

namespace regraft::backends::c {

// Builds each .c file with the target's compiler, and adds up the objects.
FlashUse MeasureFlash(const rules::Target& target, const FileSet& files);

}  // namespace regraft::backends::c

#endif  // REGRAFT_BACKENDS_C_FLASH_USE_H_
