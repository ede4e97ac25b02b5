// Leaves no temporary file or child process behind when a signal, such as Ctrl-C's, ends the
// program.

#ifndef REGRAFT_ENGINE_BASE_INTERRUPTS_H_
#define REGRAFT_ENGINE_BASE_INTERRUPTS_H_

#include <functional>
#include <mutex>

namespace regraft {

// A program calls this once. Without it, signals are left alone, as a library's user would expect.
void CleanUpOnInterrupt();
bool CleansUpOnInterrupt();

// Cleans up as an interrupt does. The caller must then end the program.
void CleanUpForGood();

// While one lives, an interrupt waits. Once an interrupt is being handled, making one never
// returns.
class Uninterrupted {
 public:
  Uninterrupted();

  // An interrupt runs these on another thread, the newest first, and then ends the program.
  void OnInterrupt(const void* owner, std::function<void()> clean_up) const;
  void Forget(const void* owner) const;

 private:
  std::lock_guard<std::recursive_mutex> lock_;
};

}  // namespace regraft

#endif  // REGRAFT_ENGINE_BASE_INTERRUPTS_H_
