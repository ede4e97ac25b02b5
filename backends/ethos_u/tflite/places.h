#ifndef REGRAFT_BACKENDS_ETHOS_U_TFLITE_PLACES_H_
#define REGRAFT_BACKENDS_ETHOS_U_TFLITE_PLACES_H_

#include "engine/formats/tflite/outline.h"

namespace regraft::backends::ethos_u {

using formats::TfliteOutline;

// The plan was made for the graph's nodes, and the file may have other operators in their stead.
// This leaves to the runtime each tensor whose place is not safe. It throws if that is pinned.
void DropUnsafePlaces(TfliteOutline& outline);

// Each custom operator has its inputs, after the `blocks` first, one after another in a region of
// their own, and likewise its outputs. This gives them those offsets, as Vela does, and leaves all
// other tensors but the blocks to the runtime.
void PlaceLocally(TfliteOutline& outline, size_t blocks);

}  // namespace regraft::backends::ethos_u

#endif  // REGRAFT_BACKENDS_ETHOS_U_TFLITE_PLACES_H_
