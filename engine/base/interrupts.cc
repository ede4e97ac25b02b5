#include "engine/base/interrupts.h"

#include <semaphore.h>

#include <atomic>
#include <csignal>
#include <thread>
#include <utility>
#include <vector>

namespace regraft {
namespace {

struct Duties {
  std::recursive_mutex mutex;
  std::vector<std::pair<const void*, std::function<void()>>> list;
  bool is_watched = false;
};

// It is never destroyed, since a signal may come while the program ends.
Duties& TheDuties() {
  static Duties& duties = *new Duties;
  return duties;
}

bool cleans_up = false;
std::atomic<int> caught_signal;
sem_t has_caught;

void Catch(int signal) {
  caught_signal = signal;
  sem_post(&has_caught);
}

void CleanUpAndEnd() {
  while (sem_wait(&has_caught) != 0) continue;
  CleanUpForGood();
  // Ending by the signal tells a shell or `make` to stop as well.
  const int signal = caught_signal;
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

// This waits for the first duty, since a second thread makes every shared_ptr slower.
void Watch() {
  sem_init(&has_caught, 0, 0);
  std::thread(CleanUpAndEnd).detach();
  for (const int signal : {SIGHUP, SIGINT, SIGQUIT, SIGPIPE, SIGTERM}) {
    // As under nohup.
    if (std::signal(signal, Catch) == SIG_IGN) std::signal(signal, SIG_IGN);
  }
}

}  // namespace

void CleanUpOnInterrupt() {
  cleans_up = true;
  // A write past `ulimit -f` then fails like one to a full disk.
  std::signal(SIGXFSZ, SIG_IGN);
}

bool CleansUpOnInterrupt() { return cleans_up; }

void CleanUpForGood() {
  TheDuties().mutex.lock();
  for (auto& list = TheDuties().list; !list.empty(); list.pop_back()) list.back().second();
}

Uninterrupted::Uninterrupted() : lock_(TheDuties().mutex) {
  if (!cleans_up || TheDuties().is_watched) return;
  Watch();
  TheDuties().is_watched = true;
}

void Uninterrupted::OnInterrupt(const void* owner, std::function<void()> clean_up) const {
  TheDuties().list.emplace_back(owner, std::move(clean_up));
}

void Uninterrupted::Forget(const void* owner) const {
  std::erase_if(TheDuties().list, [&](const auto& duty) { return duty.first == owner; });
}

}  // namespace regraft
