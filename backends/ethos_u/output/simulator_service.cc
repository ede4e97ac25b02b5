#include "backends/ethos_u/output/simulator_service.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cstring>
#include <filesystem>
#include <future>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "backends/ethos_u/simulator/simulator.h"
#include "engine/base/error.h"

namespace regraft::backends::ethos_u {
namespace {

// In place of a request.
constexpr int64_t kNoMore = -1;
constexpr char kNoise = 0x5B;

// A named pipe. Both of its ends are held open, so that no one's open() has to wait.
class Pipe {
 public:
  explicit Pipe(const std::string& path) {
    if (mkfifo(path.c_str(), 0600) == 0) file_ = open(path.c_str(), O_RDWR | O_CLOEXEC);
    Require(file_ >= 0);
  }
  Pipe(const Pipe&) = delete;
  Pipe& operator=(const Pipe&) = delete;
  ~Pipe() { close(file_); }

  template <typename Message>
  void Send(Message message) const {
    Require(write(file_, &message, sizeof message) == sizeof message);
  }

  int64_t Receive() const {
    int64_t message = 0;
    Require(read(file_, &message, sizeof message) == sizeof message);
    return message;
  }

 private:
  static void Require(bool has_worked) {
    if (!has_worked)
      throw Error(absl::StrCat("cannot use a pipe to the simulator: ", std::strerror(errno), "."));
  }

  int file_ = -1;
};

void SimulateFiles(const TemporaryFolder& folder, const rules::Library& library,
                   int64_t fast_bytes) {
  std::string constants = ReadFile(folder / "region0");
  std::string arena = ReadFile(folder / "region1");
  const bool keeps_fast = std::filesystem::exists(folder / "region2");
  std::string fast = keeps_fast ? ReadFile(folder / "region2") : std::string(fast_bytes, kNoise);
  const auto bytes = [](std::string& text) {
    return std::span(reinterpret_cast<uint8_t*>(text.data()), text.size());
  };
  Simulate(ParsePayload(ReadFile(folder / "payload"), library),
           std::array{bytes(constants), bytes(arena), bytes(fast)});
  WriteFile(folder / "region1", arena);
  if (keeps_fast) WriteFile(folder / "region2", fast);
}

}  // namespace

void ServeSimulator(const TemporaryFolder& folder, const rules::Library& library,
                    const std::function<void()>& client) {
  const Pipe requests(folder / "request");
  const Pipe replies(folder / "reply");
  std::future<void> finished = std::async(std::launch::async, [&] {
    const absl::Cleanup stop = [&] { requests.Send(kNoMore); };
    client();
  });
  for (int64_t request = requests.Receive(); request != kNoMore; request = requests.Receive()) {
    char has_succeeded = 0;
    const absl::Cleanup reply = [&] { replies.Send(has_succeeded); };
    SimulateFiles(folder, library, request);
    has_succeeded = 1;
  }
  finished.get();
}

}  // namespace regraft::backends::ethos_u
