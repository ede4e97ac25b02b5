#include "engine/formats/model_size.h"

#include "absl/strings/str_cat.h"
#include "engine/base/error.h"
#include "engine/base/limits.h"
#include "engine/base/text.h"

namespace regraft::formats {

void ModelSize::Check() const {
  const bool has_too_many = nodes > static_cast<double>(limits::kNodes);
  if (!has_too_many && bytes <= static_cast<double>(limits::kModelBytes)) return;
  throw Error(absl::StrCat(
      "it has more than the limit of ",
      has_too_many ? Counted(limits::kNodes, "node") : ByteSize(limits::kModelBytes),
      ", counting each use of a function or of shared data. Split it into smaller models."));
}

}  // namespace regraft::formats
