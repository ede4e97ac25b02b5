#include "backends/ethos_u/tflite/places.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "backends/ethos_u/stream/payload.h"
#include "engine/base/error.h"
#include "engine/base/text.h"

namespace regraft::backends::ethos_u {
namespace {

using Operator = TfliteOutline::Operator;
using Place = TfliteOutline::Place;

bool IsPlaced(const Place& place) { return place.offset != TfliteOutline::kUnplanned; }

bool Overlap(const Place& a, const Place& b) {
  return IsPlaced(a) && IsPlaced(b) && a.offset < b.offset + b.bytes &&
         b.offset < a.offset + a.bytes;
}

// Follows the operators in order, and sees that none writes over a tensor which is still wanted.
class Rehearsal {
 public:
  explicit Rehearsal(TfliteOutline& outline)
      : outline_(outline), last_use_(outline.tensors.size()) {
    for (size_t k = 0; k < outline.operators.size(); ++k) {
      for (const int32_t input : outline.operators[k].inputs) {
        if (input >= 0) last_use_[input] = k;
      }
    }
    for (const int32_t output : outline.outputs) last_use_[output] = outline.operators.size();
  }

  // Returns whether every place was safe.
  bool Run() && {
    alive_ = outline_.inputs;
    for (size_t k = 0; k < outline_.operators.size(); ++k) {
      const Operator& op = outline_.operators[k];
      if (op.original) CheckOutputs(op);
      std::erase_if(alive_, [&](int32_t tensor) { return last_use_[tensor] <= k; });
      if (op.original) continue;
      CheckSurvivors(op);
      alive_.insert(alive_.end(), op.outputs.begin(), op.outputs.end());
    }
    return is_safe_;
  }

 private:
  Place& PlaceOf(int32_t tensor) { return outline_.tensors[tensor].place; }

  void Drop(int32_t tensor) {
    if (PlaceOf(tensor).is_pinned) {
      throw Error(absl::StrCat("The file's operators would overwrite ",
                               Quoted(outline_.tensors[tensor].name), " while it is in use."));
    }
    PlaceOf(tensor).offset = TfliteOutline::kUnplanned;
    is_safe_ = false;
  }

  void CheckOutputs(const Operator& op) {
    for (const int32_t output : op.outputs) {
      const bool writes = !op.is_view || PlaceOf(op.inputs[0]).offset != PlaceOf(output).offset;
      for (const int32_t other : alive_) {
        if (writes && Overlap(PlaceOf(output), PlaceOf(other)))
          Drop(PlaceOf(output).is_pinned ? other : output);
      }
      alive_.push_back(output);
    }
  }

  // The custom operator may write wherever the plan has nothing to keep.
  void CheckSurvivors(const Operator& op) {
    for (const int32_t tensor : alive_) {
      const Place& place = PlaceOf(tensor);
      if (IsPlaced(place) && !(place.first_step < op.step && op.step < place.last_step))
        Drop(tensor);
    }
  }

  TfliteOutline& outline_;
  std::vector<size_t> last_use_;
  std::vector<int32_t> alive_;
  bool is_safe_ = true;
};

}  // namespace

void DropUnsafePlaces(TfliteOutline& outline) {
  // A view whose input has lost its place starts to copy, which may be unsafe in turn.
  while (!Rehearsal(outline).Run()) continue;
}

void PlaceLocally(TfliteOutline& outline, size_t blocks) {
  std::vector<TfliteOutline::Place> places(outline.tensors.size());
  const auto line_up = [&](std::span<const int32_t> tensors) {
    std::vector<int64_t> sizes;
    for (const int32_t tensor : tensors) sizes.push_back(outline.tensors[tensor].place.bytes);
    const std::vector<int64_t> offsets = IoOffsets(sizes);
    for (size_t k = 0; k < tensors.size(); ++k) places[tensors[k]] = {offsets[k], sizes[k]};
  };
  for (const TfliteOutline::Operator& op : outline.operators) {
    if (op.original) continue;
    for (const int32_t block : std::span(op.inputs).first(blocks))
      places[block] = outline.tensors[block].place;
    line_up(std::span(op.inputs).subspan(blocks));
    line_up(op.outputs);
  }
  for (size_t k = 0; k < places.size(); ++k) outline.tensors[k].place = places[k];
}

}  // namespace regraft::backends::ethos_u
