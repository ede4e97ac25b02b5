#include "tools/picture/geometry.h"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <set>
#include <sstream>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/substitute.h"
#include "engine/base/error.h"
#include "engine/base/files.h"
#include "engine/base/process.h"

namespace regraft::picture {
namespace {

// Graphviz's time grows faster than either of these. See RowsCrossed().
constexpr size_t kMostBoxes = 2000;
constexpr int64_t kMostRowsCrossed = 10000;

constexpr double kPixelsPerInch = 72;
constexpr int kRowGap = 24;

// The three limits bound its searches.
constexpr const char* kPreamble = R"(digraph {
  nslimit=4; nslimit1=4; mclimit=0.5; ranksep=$0;
  node [shape=box, label="", fixedsize=true, width=$1, height=$2];
  edge [arrowhead=none];
)";

// From and to, in order of the first.
using Links = std::set<std::pair<size_t, size_t>>;

Links LinksOf(const explain::Diagram& diagram) {
  Links links;
  for (size_t k = 0; k < diagram.size(); ++k) {
    for (const explain::Box::Arrow& arrow : diagram[k].arrows) links.emplace(arrow.from, k);
  }
  return links;
}

// About how many gaps between rows the links cross in all. Graphviz lays out a point for each.
int64_t RowsCrossed(size_t boxes, const Links& links) {
  std::vector<int64_t> rows(boxes);
  for (const auto& [from, to] : links) rows[to] = std::max(rows[to], rows[from] + 1);
  // What works only on constants sits just above its first reader, not at the top.
  std::vector<int64_t> lowest(boxes, INT64_MAX);
  for (const auto& [from, to] : std::views::reverse(links))
    rows[from] = lowest[from] = std::min(lowest[from], rows[to] - 1);
  int64_t crossed = 0;
  for (const auto& [from, to] : links) crossed += rows[to] - rows[from];
  return crossed;
}

std::string DotText(size_t boxes, const Links& links) {
  std::string text = absl::Substitute(kPreamble, kRowGap / kPixelsPerInch,
                                      kBoxWidth / kPixelsPerInch, kBoxHeight / kPixelsPerInch);
  for (size_t k = 0; k < boxes; ++k) absl::StrAppend(&text, k, ";\n");
  for (const auto& [from, to] : links) absl::StrAppend(&text, from, " -> ", to, ";\n");
  return text + "}\n";
}

Point ReadPoint(std::istream& words) {
  double x = 0;
  double y = 0;
  words >> x >> y;
  return {static_cast<int>(std::lround(x * kPixelsPerInch)),
          static_cast<int>(std::lround(y * kPixelsPerInch))};
}

// Each line of the `plain` format starts "graph SCALE WIDTH HEIGHT", "node NAME X Y" or
// "edge FROM TO COUNT X Y X Y ...".
Geometry ReadPlain(const std::string& text, size_t boxes) {
  Geometry geometry{.centres = std::vector<Point>(boxes)};
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    std::istringstream words(line);
    std::string kind;
    size_t number = 0;
    words >> kind >> number;
    if (kind == "graph") {
      geometry.size = ReadPoint(words);
    } else if (kind == "node") {
      geometry.centres.at(number) = ReadPoint(words);
    } else if (kind == "edge") {
      Geometry::Curve& curve = geometry.curves.emplace_back(Geometry::Curve{number});
      size_t count = 0;
      words >> curve.to >> count;
      while (words && curve.points.size() < count) curve.points.push_back(ReadPoint(words));
    }
  }
  return geometry;
}

}  // namespace

std::optional<Geometry> LayOut(const explain::Diagram& diagram) {
  const Links links = LinksOf(diagram);
  if (diagram.size() > kMostBoxes || RowsCrossed(diagram.size(), links) > kMostRowsCrossed)
    return std::nullopt;
  const TemporaryFolder folder;
  WriteFile(folder / "graph.dot", DotText(diagram.size(), links));
  const ProcessResult result =
      RunProcess({"dot", "-Tplain", "-y", "-oplain.txt", "graph.dot"}, folder.path());
  if (result.status != 0) {
    throw Error(absl::StrCat("--html: Graphviz's `dot` failed with status ", result.status, ".\n",
                             result.output));
  }
  return ReadPlain(ReadFile(folder / "plain.txt"), diagram.size());
}

Geometry OneColumn(const explain::Diagram& diagram) {
  constexpr int kPitch = kBoxHeight + kRowGap;
  constexpr int kWidestBow = 240;
  Geometry geometry{{kBoxWidth + kWidestBow, static_cast<int>(diagram.size()) * kPitch}};
  for (int k = 0; k < std::ssize(diagram); ++k)
    geometry.centres.push_back({kBoxWidth / 2, k * kPitch + kBoxHeight / 2});
  for (const auto& [from, to] : LinksOf(diagram)) {
    const int top = geometry.centres[from][1];
    const int bottom = geometry.centres[to][1];
    std::vector<Point>& points = geometry.curves.emplace_back(Geometry::Curve{from, to}).points;
    if (to == from + 1) {
      const Point start = {kBoxWidth / 2, top + kBoxHeight / 2};
      points = {start, start, start, {kBoxWidth / 2, bottom - kBoxHeight / 2}};
    } else {
      const int bow = kBoxWidth + std::min((bottom - top) / 4, kWidestBow);
      points = {{kBoxWidth, top}, {bow, top}, {bow, bottom}, {kBoxWidth, bottom}};
    }
  }
  return geometry;
}

}  // namespace regraft::picture
