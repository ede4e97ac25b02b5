#ifndef REGRAFT_TOOLS_TESTING_SHRINK_H_
#define REGRAFT_TOOLS_TESTING_SHRINK_H_

#include <functional>

#include "tools/testing/example.h"

namespace regraft::testing {

// Makes a counter-example smaller and plainer for as long as it still `fails`, which is called at
// most `budget` times.
Example Shrink(Example example, const std::function<bool(const Example&)>& fails, int budget);

}  // namespace regraft::testing

#endif  // REGRAFT_TOOLS_TESTING_SHRINK_H_
