#include "engine/base/process.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "engine/base/error.h"
#include "engine/base/files.h"
#include "engine/base/interrupts.h"

namespace regraft {
namespace {

constexpr const char* kLog = "log";

std::vector<char*> NullTerminated(std::vector<std::string>& words) {
  std::vector<char*> pointers(words.size() + 1);
  std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
  return pointers;
}

// A compiler that is killed cannot remove its own temporary files.
std::vector<std::string> EnvironmentWith(const TemporaryFolder& scratch) {
  std::vector<std::string> variables = {"TMPDIR=" + scratch.path()};
  for (char** variable = environ; *variable != nullptr; ++variable) {
    if (!absl::StartsWith(*variable, "TMPDIR=")) variables.emplace_back(*variable);
  }
  return variables;
}

pid_t Spawn(std::vector<std::string> command, const std::string& folder,
            const TemporaryFolder& scratch) {
  const std::string log = scratch / kLog;
  std::vector<std::string> variables = EnvironmentWith(scratch);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, log.c_str(), O_WRONLY | O_CREAT, 0600);
  posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
  posix_spawn_file_actions_addchdir_np(&actions, folder.c_str());
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  // In a group of its own, it can be ended together with what it starts.
  if (CleansUpOnInterrupt()) posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);

  pid_t child = 0;
  const int failure =
      posix_spawnp(&child, command[0].c_str(), &actions, &attributes,
                   NullTerminated(command).data(), NullTerminated(variables).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (failure == 0) return child;
  throw Error(absl::StrCat("cannot start ", command[0], ": ", std::strerror(failure), "."));
}

int Wait(pid_t child) {
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) continue;
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

}  // namespace

bool IsInstalled(const std::string& program) {
  if (absl::StrContains(program, '/')) return access(program.c_str(), X_OK) == 0;
  const char* path = std::getenv("PATH");
  const std::vector<std::string> folders = absl::StrSplit(path == nullptr ? "" : path, ':');
  return std::ranges::any_of(folders, [&](const std::string& folder) {
    return IsInstalled(absl::StrCat(folder, "/", program));
  });
}

ProcessResult RunProcess(const std::vector<std::string>& command, const std::string& folder,
                         int most_seconds) {
  const TemporaryFolder scratch;
  pid_t child = 0;
  {
    const Uninterrupted uninterrupted;
    child = Spawn(command, folder, scratch);
    uninterrupted.OnInterrupt(&child, [child] {
      kill(-child, SIGKILL);
      Wait(child);
    });
  }
  const auto seconds = static_cast<rlim_t>(most_seconds);
  const rlimit time_limit{seconds, seconds};
  prlimit(child, RLIMIT_CPU, &time_limit, nullptr);
  const int status = Wait(child);
  Uninterrupted().Forget(&child);
  return {status, ReadFile(scratch / kLog)};
}

}  // namespace regraft
