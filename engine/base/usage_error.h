#ifndef REGRAFT_ENGINE_BASE_USAGE_ERROR_H_
#define REGRAFT_ENGINE_BASE_USAGE_ERROR_H_

#include <stdexcept>

namespace regraft {

// An option is wrong, whatever the model holds. It is not an Error, so nothing on the way up blames
// the model or tries another way. The exit status is 2.
class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace regraft

#endif  // REGRAFT_ENGINE_BASE_USAGE_ERROR_H_
