// What a design's estimates must stay within: the user's limits, and the resources of the part.

#ifndef REGRAFT_BACKENDS_DATAFLOW_RESOURCE_LIMITS_H_
#define REGRAFT_BACKENDS_DATAFLOW_RESOURCE_LIMITS_H_

#include <cstdint>
#include <string>
#include <vector>

#include "backends/backend.h"
#include "backends/dataflow/design.h"

namespace regraft::backends::dataflow {

class ResourceLimits {
 public:
  // An option takes the place of the part's figure. A part that the target does not list has none.
  ResourceLimits(const Job& job, bool counts_part);

  bool has_options() const;
  bool Allow(const Design& design) const { return Passed(design) == nullptr; }

  // By how much the costs pass the limit on this resource, or else 0.
  int64_t Lack(int64_t Costs::* resource, const Costs& costs) const;

  // For a design that is not allowed: what is too large, with the stages that take the most of it.
  std::string Excess(const Design& design) const;
  // For the same: a sentence on how to lift the limit, after a space, if it is the part's.
  std::string WayOut(const Design& design) const;

 private:
  struct Limit {
    std::string option;
    std::string noun;
    int64_t Costs::* resource = nullptr;
    int64_t most = 0;
    // How many of the resource make one of the option's units.
    int64_t unit = 1;
    bool is_of_part = false;

    int64_t Of(const Costs& costs) const;
  };

  const Limit* Passed(const Design& design) const;

  std::string part_;
  std::vector<Limit> limits_;
};

}  // namespace regraft::backends::dataflow

#endif  // REGRAFT_BACKENDS_DATAFLOW_RESOURCE_LIMITS_H_
