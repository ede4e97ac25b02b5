// The bytes that both outputs hold.

#ifndef REGRAFT_BACKENDS_ETHOS_U_OUTPUT_IMAGE_H_
#define REGRAFT_BACKENDS_ETHOS_U_OUTPUT_IMAGE_H_

#include <map>
#include <span>
#include <string>
#include <vector>

#include "backends/ethos_u/compiler/program.h"

namespace regraft::backends::ethos_u {

struct Image {
  // Its arena is a whole number of cache lines, and its constants are not empty.
  Program program;
  // What the driver is handed for each opaque node, by Node::id.
  std::map<size_t, std::string> payloads;
  // The commands' size and their estimated costs.
  Figures figures;
  std::vector<std::string> notes;
  bool is_cop2 = false;

  std::string PayloadFor(std::span<const uint32_t> words) const;
};

// Compiles the job, and throws if the static checker objects to a stream.
Image BuildImage(const Job& job, const Machine& machine);
inline Image BuildImage(const Job& job) { return BuildImage(job, MachineOf(job)); }

}  // namespace regraft::backends::ethos_u

#endif  // REGRAFT_BACKENDS_ETHOS_U_OUTPUT_IMAGE_H_
