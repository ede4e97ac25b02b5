// The test bench. Its files hold one frame after another, and in each frame the tensors in the
// order of the ports, as plain arrays. In the file of expected results, an int32 before each tensor
// says how many elements it has.

#ifndef RG_BENCH_HPP_
#define RG_BENCH_HPP_

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <fstream>
#include <iostream>
#include <string>
#include <vector>

#include "stream.hpp"

namespace rg {

class Bench {
 public:
  explicit Bench(const std::string& name)
      : name_(name),
        inputs_(name + "_inputs.bin", std::ios::binary),
        expected_(name + "_expected.bin", std::ios::binary),
        outputs_(name + "_outputs.bin", std::ios::binary) {}

  int frames() const { return frames_; }

  // Ends a frame of inputs, and returns whether there is another.
  bool next_frame() {
    ++frames_;
    return has_inputs_ && inputs_.peek() != std::ifstream::traits_type::eof();
  }

  template <int BITS, class T, class Port>
  void send(bool (*pack)(const T*, uint8_t*), int size, int byte_count, Port& port) {
    std::vector<uint8_t> bytes(byte_count);
    if (!pack(read<T>(inputs_, size, "_inputs.bin").data(), bytes.data())) {
      fail(
          "An input has a NaN, or a value outside the fixed-point range that is assumed where a "
          "model has no quantiser. Declare what the input holds with --grid.");
    }
    has_inputs_ = true;
    for (int at = 0; at < byte_count; at += BITS / 8) {
      Beat<BITS> beat;
      beat.data = 0;
      for (int k = 0; k < BITS / 8; ++k)
        beat.data.range(8 * k + 7, 8 * k) = uint64_t{bytes[at + k]};
      beat.keep = -1;
      beat.strb = -1;
      beat.last = at + BITS / 8 == byte_count;
      port.write(beat);
    }
  }

  template <int BITS, class T, class Port>
  void receive(void (*unpack)(const uint8_t*, T*), int size, int byte_count, Port& port,
               const std::string& name) {
    std::vector<uint8_t> bytes(byte_count);
    for (int at = 0; at < byte_count; at += BITS / 8) {
      if (port.empty()) fail(name + " has too few words.");
      const Beat<BITS> beat = port.read();
      for (int k = 0; k < BITS / 8; ++k)
        bytes[at + k] = beat.data.range(8 * k + 7, 8 * k).to_uint64();
      if ((beat.last.to_int() != 0) != (at + BITS / 8 == byte_count))
        fail(name + " has TLAST in the wrong place.");
    }
    std::vector<T> tensor(size);
    unpack(bytes.data(), tensor.data());
    outputs_.write(reinterpret_cast<const char*>(tensor.data()), size * sizeof(T));
    if (expected_.is_open()) compare(tensor, name);
  }

  // Returns the program's exit status.
  int finish() {
    if (!outputs_.flush()) fail(name_ + "_outputs.bin cannot be written.");
#ifdef RG_COUNTING_HPP_
    std::ofstream cycles(name_ + "_cycles.txt");
    Frame::print_all(cycles);
#endif
#ifdef RG_THREADS
    std::ofstream(name_ + "_steps.txt") << Fifo::steps().str();
#endif
    std::cout << "Frames: " << frames_ << ". ";
    if (expected_.is_open()) {
      std::cout << "Wrong elements: " << wrong_ << ".\n";
    } else {
      std::cout << "There is no " << name_ << "_expected.bin to compare with.\n";
    }
    return wrong_ == 0 ? 0 : 1;
  }

 private:
  static void fail(const std::string& why) {
    std::cout << why << '\n';
    std::exit(1);
  }

  template <class T>
  std::vector<T> read(std::ifstream& file, int count, const char* suffix) const {
    std::vector<T> elements(count);
    if (!file.read(reinterpret_cast<char*>(elements.data()), count * sizeof(T)))
      fail(name_ + suffix + " is missing, or ends within a frame.");
    return elements;
  }

  // Integers must be equal. Floats may be off by 1e-4 of the largest, since math libraries differ.
  template <class T>
  void compare(const std::vector<T>& got, const std::string& name) {
    constexpr int MOST_SHOWN = 10;
    const int count = read<int32_t>(expected_, 1, "_expected.bin")[0];
    if (count < 0 || count > static_cast<int>(got.size()))
      fail(name_ + "_expected.bin is not for this design.");
    const std::vector<T> want = read<T>(expected_, count, "_expected.bin");
    double allowed = 0;
    for (const T value : want) {
      if (std::is_floating_point<T>::value && std::isfinite(value))
        allowed = std::max(allowed, 1e-4 * std::fabs(value));
    }
    for (int k = 0; k < count; ++k) {
      const double error = std::fabs(static_cast<double>(got[k]) - static_cast<double>(want[k]));
      if (got[k] == want[k] || error < allowed || (std::isnan(got[k]) && std::isnan(want[k])))
        continue;
      if (++wrong_ <= MOST_SHOWN)
        std::cout << name << "[" << k << "] is " << +got[k] << ", not " << +want[k] << ".\n";
    }
  }

  std::string name_;
  std::ifstream inputs_;
  std::ifstream expected_;
  std::ofstream outputs_;
  bool has_inputs_ = false;
  int frames_ = 0;
  int64_t wrong_ = 0;
};

}  // namespace rg

#endif  // RG_BENCH_HPP_
