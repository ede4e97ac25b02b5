// What each layer of a model costs on a target.

#ifndef REGRAFT_TOOLS_PROFILE_PROFILE_H_
#define REGRAFT_TOOLS_PROFILE_PROFILE_H_

#include <string>
#include <vector>

#include "tools/compiler/compiler.h"

namespace regraft::profile {

struct Layer {
  const ir::Node* node = nullptr;
  // "macs" and "floor", and whatever the back end knows or measures.
  backends::Figures figures;
};

struct Profile {
  std::string target;
  std::vector<Layer> layers;
  // Those of the compilation, and the sums of the figures that add up.
  backends::Figures totals;
  std::vector<std::string> notes;
};

// The compiler must have lowered its graph.
Profile Measure(const compiler::Compiler& compiler, const std::vector<ir::Tensor>& inputs);

std::string ProfileText(const Profile& profile);
std::string ProfileJson(const Profile& profile);

}  // namespace regraft::profile

#endif  // REGRAFT_TOOLS_PROFILE_PROFILE_H_
