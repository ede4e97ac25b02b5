"""Puts a Letterbox before a YOLO detector and NMS behind it, so that all three compile as one.

The detector takes [1, 3, side, side] and gives [1, 4 + classes, anchors]: each box's centre, width
and height, and a score for each class. That is how YOLOv8 and its successors are exported. It needs
opset 13 or later.
"""

import argparse
from pathlib import Path

import onnx

WRAPPER = """
<ir_version: 8, opset_import: ["": 13, "example.vision": 1]>
wrapper (uint8[1, {height}, {width}, 3] image) => (float[count, 6] detections) <
  int64[1] zero = {{0}}, int64[1] one = {{1}}, int64[1] two = {{2}}, int64[1] four = {{4}},
  int64[1] last = {{2147483647}},
  int64[1] most = {{{most}}}, float[1] overlap = {{{overlap:f}}}, float[1] least = {{{least:f}}},
  float[4] margin = {{{left:f}, {top:f}, 0, 0}}, float[1] zoom = {{{zoom:.9f}}}
> {{
  square = example.vision.Letterbox <side = {side}> (image)
  rows = Slice (predictions, zero, four, one)
  boxes = Transpose <perm = [0, 2, 1]> (rows)
  scores = Slice (predictions, four, last, one)
  kept = NonMaxSuppression <center_point_box = 1> (boxes, scores, most, overlap, least)
  class_index = Gather <axis = 1> (kept, one)
  anchor = Gather <axis = 1> (kept, two)
  all_boxes = Squeeze (boxes, zero)
  in_square = GatherND (all_boxes, anchor)
  shifted = Sub (in_square, margin)
  box = Mul (shifted, zoom)
  flat_score = GatherND (scores, kept)
  score = Unsqueeze (flat_score, one)
  class = Cast <to = 1> (class_index)
  detections = Concat <axis = 1> (box, score, class)
}}
"""


def wrap(
    detector: onnx.ModelProto,
    height: int,
    width: int,
    most: int = 10,
    overlap: float = 0.45,
    least: float = 0.25,
) -> onnx.ModelProto:
    """Each row of the result is a box's centre and size in the image, its score and its class."""
    model = onnx.compose.add_prefix(detector, "detector/")
    graph = model.graph
    side = graph.input[0].type.tensor_type.shape.dim[3].dim_value
    longest = max(height, width)
    top, left = ((side - (size * side + longest // 2) // longest) // 2 for size in (height, width))
    geometry = {"side": side, "top": top, "left": left, "zoom": longest / side}
    limits = {"most": most, "overlap": overlap, "least": least}
    wrapper = onnx.parser.parse_model(
        WRAPPER.format(height=height, width=width, **geometry, **limits)
    )

    letterbox, *selection = wrapper.graph.node
    letterbox.output[0] = graph.input[0].name
    result = onnx.helper.make_node("Identity", [graph.output[0].name], ["predictions"])
    whole = onnx.helper.make_graph(
        [letterbox, *graph.node, result, *selection],
        graph.name,
        wrapper.graph.input,
        wrapper.graph.output,
        [*graph.initializer, *wrapper.graph.initializer],
    )
    graph.CopyFrom(whole)
    model.opset_import.append(wrapper.opset_import[1])
    return model


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("detector", type=Path)
    parser.add_argument("output", type=Path)
    parser.add_argument("--height", type=int, required=True, help="of the camera's image")
    parser.add_argument("--width", type=int, required=True)
    parser.add_argument("--most", type=int, default=10, help="boxes for each class")
    parser.add_argument("--overlap", type=float, default=0.45, help="the IoU that drops a box")
    parser.add_argument("--least", type=float, default=0.25, help="the score that a box needs")
    args = parser.parse_args()
    limits = (args.most, args.overlap, args.least)
    onnx.save(wrap(onnx.load(args.detector), args.height, args.width, *limits), args.output)


if __name__ == "__main__":
    main()
