// Where the boxes and arrows of a diagram go. Graphviz sees only numbered boxes of one size, so no
// name from a model reaches it, and no font changes the result.

#ifndef REGRAFT_TOOLS_PICTURE_GEOMETRY_H_
#define REGRAFT_TOOLS_PICTURE_GEOMETRY_H_

#include <array>
#include <optional>
#include <vector>

#include "tools/explain/diagram.h"

namespace regraft::picture {

// All lengths are in pixels.
inline constexpr int kBoxWidth = 184;
inline constexpr int kBoxHeight = 54;

// Right and down.
using Point = std::array<int, 2>;

struct Geometry {
  struct Curve {
    size_t from = 0;
    size_t to = 0;
    // A start, and then three for each cubic Bezier piece.
    std::vector<Point> points;
  };

  Point size = {};
  // For each box.
  std::vector<Point> centres;
  // One for all the arrows between two boxes.
  std::vector<Curve> curves;
};

// Nothing, if the diagram is so large that Graphviz could take minutes.
std::optional<Geometry> LayOut(const explain::Diagram& diagram);

// The boxes one below another, with the longer arrows at their side.
Geometry OneColumn(const explain::Diagram& diagram);

}  // namespace regraft::picture

#endif  // REGRAFT_TOOLS_PICTURE_GEOMETRY_H_
