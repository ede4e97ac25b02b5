#include "engine/rules/limited_values.h"

#include <cmath>

namespace regraft::rules {

void RefuseEmptyList(const Yaml* list) {
  if (list == nullptr || !list->Items().empty()) return;
  throw Error(list->where, "wrong-value", "This list is empty.",
              "Name at least one, or leave the key out to mean all.");
}

double ToleranceOf(const Reader& reader, const Yaml& yaml) {
  const double tolerance = reader.Constant(yaml, lang::kFloatType).AsReal();
  if (std::isfinite(tolerance) && tolerance >= 0) return tolerance;
  throw Error(yaml.where, "wrong-value", "A tolerance is a finite number, 0 or more.");
}

}  // namespace regraft::rules
