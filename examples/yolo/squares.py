"""Writes squares.onnx: a tiny detector of red, green and blue squares, wrapped for a 96x128 camera.

It has a YOLO detector's input and output. Its weights are set by formula, not trained: each anchor
measures the area and the centre of the coloured pixels in a window around it.
"""

from pathlib import Path

import numpy as np
import onnx

from wrap import wrap

SIDE, STRIDE, WINDOW = 64, 4, 20
CELLS = SIDE // STRIDE

DETECTOR = f"""
<ir_version: 8, opset_import: ["": 13]>
squares (float[1, 3, {SIDE}, {SIDE}] pixels) => (float[1, 7, {CELLS * CELLS}] predictions) <
  float zero = {{0}}, float one = {{1}}, float half_score_area = {{80}},
  int64[3] parts = {{2, 1, 3}}, int64[3] by_anchor = {{1, 7, -1}}
> {{
  excess = Conv (pixels, colours)
  masks = Clip (excess, zero, one)
  measures = Conv <strides = [{STRIDE}, {STRIDE}], pads = [8, 8, 8, 8]> (masks, windows)
  moments, found, areas = Split <axis = 1> (measures, parts)
  area = Max (found, one)
  offset = Div (moments, area)
  centre = Add (offset, anchors)
  side = Sqrt (area)
  with_doubt = Add (areas, half_score_area)
  scores = Div (areas, with_doubt)
  grid = Concat <axis = 1> (centre, side, side, scores)
  predictions = Reshape (grid, by_anchor)
}}
"""


def make_detector() -> onnx.ModelProto:
    taps = np.arange(WINDOW) - (WINDOW - 1) / 2
    windows = np.ones((6, 3, WINDOW, WINDOW))
    windows[0], windows[1] = np.meshgrid(taps, taps)
    windows[3:] = np.eye(3)[:, :, None, None]
    centres = (np.arange(CELLS) + 0.5) * STRIDE
    weights = {
        # How far each colour exceeds the mean of the other two.
        "colours": (1.5 * np.eye(3) - 0.5)[:, :, None, None],
        "windows": windows,
        "anchors": np.array(np.meshgrid(centres, centres)),
    }
    model = onnx.parser.parse_model(DETECTOR)
    for name, values in weights.items():
        model.graph.initializer.append(onnx.numpy_helper.from_array(values.astype("<f4"), name))
    return model


if __name__ == "__main__":
    model = wrap(make_detector(), height=96, width=128, overlap=0.1, least=0.4)
    onnx.save(model, Path(__file__).with_name("squares.onnx"))
