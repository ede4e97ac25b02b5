// For simulation only: counts the loop iterations of each stage.

#ifndef RG_COUNTING_HPP_
#define RG_COUNTING_HPP_

#include <stdint.h>

#include <map>
#include <mutex>
#include <ostream>
#include <string>

#define RG_STAGE(name) const rg::Frame rg_frame(name)
#define RG_CYCLE() rg::stage_clock().tick()

namespace rg {

struct Clock {
  int64_t iterations = 0;
  // The same, plus the cycles spent waiting for bounded FIFOs.
  int64_t cycle = 0;

  void tick() {
    ++iterations;
    ++cycle;
  }
};

inline Clock& stage_clock() {
  static thread_local Clock clock;
  return clock;
}

// Lives while a stage does one frame.
class Frame {
 public:
  explicit Frame(const char* stage) : stage_(stage) { stage_clock().iterations = 0; }
  Frame(const Frame&) = delete;
  Frame& operator=(const Frame&) = delete;

  ~Frame() {
    static std::mutex mutex;
    const std::lock_guard<std::mutex> lock(mutex);
    Record& record = records()[stage_];
    record = {stage_clock().iterations, stage_clock().cycle, stage_clock().cycle - record.end};
  }

  // A line for each stage: its name, its iterations in the last frame, and the cycles from the end
  // of the frame before. Only a threaded run gives the last a meaning.
  static void print_all(std::ostream& out) {
    for (const auto& each : records())
      out << each.first << ' ' << each.second.iterations << ' ' << each.second.interval << '\n';
  }

 private:
  struct Record {
    int64_t iterations;
    int64_t end;
    int64_t interval;
  };

  static std::map<std::string, Record>& records() {
    static std::map<std::string, Record> all;
    return all;
  }

  const char* stage_;
};

}  // namespace rg

#endif  // RG_COUNTING_HPP_
