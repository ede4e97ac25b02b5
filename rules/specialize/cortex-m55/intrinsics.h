// Arm's header is large, so only the kernels that are not in assembly ask for it.

#if M55_HELIUM
#include <arm_mve.h>
#endif
