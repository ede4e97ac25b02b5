// For simulation only: an hls::stream that has a depth, and blocks its reader and its writer as a
// FIFO does. Each word carries its time, so a stage's clock shows its stalls whatever the order in
// which the threads happen to run.

#ifndef RG_THREADS_HPP_
#define RG_THREADS_HPP_

#include <algorithm>
#include <condition_variable>
#include <cstdio>
#include <cstdlib>
#include <deque>
#include <functional>
#include <mutex>
#include <sstream>
#include <thread>
#include <vector>

#include "counting.hpp"

namespace rg {

class Fifo;

// One for each thread.
struct Waiter {
  const Fifo* fifo = nullptr;
  bool wants_room = false;
  std::condition_variable wake;
};

struct Scheduler {
  std::mutex mutex;
  // Threads that have neither finished nor are waiting.
  size_t running = 0;
  std::deque<Waiter> waiters;
  // Of this thread.
  static Waiter*& self() {
    static thread_local Waiter* waiter = nullptr;
    return waiter;
  }
  static Scheduler& get() {
    static Scheduler scheduler;
    return scheduler;
  }
};

// All of a stream but its words. The scheduler's mutex guards it.
class Fifo {
 public:
  // A port of the design has no depth.
  Fifo(const char* name, size_t depth) : name_(name), depth_(depth), freed_(depth, 0) {}
  Fifo(const Fifo&) = delete;
  Fifo& operator=(const Fifo&) = delete;

  ~Fifo() {
    if (depth_ > 0) steps() << name_ << ' ' << write_steps_ << ' ' << read_steps_ << '\n';
  }

  // A line for each FIFO that has ended: its name, and the sums of the loop iterations in which its
  // words were written and read.
  static std::ostringstream& steps() {
    static std::ostringstream lines;
    return lines;
  }

  // For a thread that waits or ends. To blame for a deadlock is a full FIFO whose reader wants a
  // word from another.
  static void stop_running() {
    constexpr int DEADLOCK = 3;
    Scheduler& scheduler = Scheduler::get();
    const auto waits = [](const Waiter& waiter) { return waiter.fifo != nullptr; };
    if (--scheduler.running > 0 ||
        std::none_of(scheduler.waiters.begin(), scheduler.waiters.end(), waits))
      return;
    std::printf("Deadlock: every stage is waiting.\n");
    for (const Waiter& waiter : scheduler.waiters) {
      if (!waits(waiter) || !waiter.wants_room) continue;
      const Waiter* reader = waiter.fifo->reader_;
      if (reader != nullptr && waits(*reader) && reader->wants_room) continue;
      std::printf("The FIFO '%s' is full at a depth of %zu, while its reader waits for another.\n",
                  waiter.fifo->name_, waiter.fifo->depth_);
    }
    std::fflush(stdout);
    std::_Exit(DEADLOCK);
  }

 protected:
  using Lock = std::unique_lock<std::mutex>;

  void begin_write(Lock& lock) {
    if (depth_ == 0) return;
    if (freed_.empty()) wait(lock, true);
    pass(freed_, written_);
    write_steps_ += stage_clock().iterations - 1;
  }

  void begin_read(Lock& lock) {
    if (depth_ == 0) return;
    reader_ = Scheduler::self();
    if (written_.empty()) wait(lock, false);
    pass(written_, freed_);
    read_steps_ += stage_clock().iterations - 1;
  }

 private:
  void wait(Lock& lock, bool wants_room) {
    Waiter& self = *Scheduler::self();
    self.fifo = this;
    self.wants_room = wants_room;
    waiting_ = &self;
    stop_running();
    self.wake.wait(lock, [&] { return self.fifo == nullptr; });
  }

  // A place in the FIFO can be used again one cycle after it was last used.
  void pass(std::deque<int64_t>& from, std::deque<int64_t>& to) {
    int64_t& now = stage_clock().cycle;
    now = std::max(now, from.front() + 1);
    from.pop_front();
    to.push_back(now);
    if (waiting_ == nullptr) return;
    ++Scheduler::get().running;
    waiting_->fifo = nullptr;
    waiting_->wake.notify_one();
    waiting_ = nullptr;
  }

  const char* name_;
  size_t depth_;
  // When each free place was read, and each word was written.
  std::deque<int64_t> freed_;
  std::deque<int64_t> written_;
  uint64_t write_steps_ = 0;
  uint64_t read_steps_ = 0;
  Waiter* waiting_ = nullptr;
  const Waiter* reader_ = nullptr;
};

// Calls each stage once for each frame. The ports must hold all the frames' inputs.
inline void run_as_threads(int frames, const std::vector<std::function<void()>>& stages) {
  Scheduler& scheduler = Scheduler::get();
  scheduler.running = stages.size();
  scheduler.waiters.resize(stages.size());
  std::vector<std::thread> threads(stages.size());
  for (size_t k = 0; k < stages.size(); ++k) {
    threads[k] = std::thread([&, k] {
      Scheduler::self() = &scheduler.waiters[k];
      for (int frame = 0; frame < frames; ++frame) stages[k]();
      const std::lock_guard<std::mutex> lock(scheduler.mutex);
      Fifo::stop_running();
    });
  }
  for (std::thread& thread : threads) thread.join();
}

}  // namespace rg

namespace hls {

template <class T>
class stream : rg::Fifo {
 public:
  explicit stream(const char* name, size_t depth = 0) : Fifo(name, depth) {}

  bool empty() const { return words_.empty(); }

  void write(const T& word) {
    Lock lock(rg::Scheduler::get().mutex);
    begin_write(lock);
    words_.push_back(word);
  }

  T read() {
    Lock lock(rg::Scheduler::get().mutex);
    begin_read(lock);
    T word = words_.at(0);
    words_.pop_front();
    return word;
  }

 private:
  std::deque<T> words_;
};

}  // namespace hls

#endif  // RG_THREADS_HPP_
