"""A target that changes one of a chip's sets gets what it says, with the oracle's results."""

import json

import numpy as np
import pytest

from support.ethos_u.cases import draw_case
from support.onnx.one_layer import write_qdq_layer
from support.oracles import assert_same_outputs, run_litert, run_oracle
from support.program import regraft, run_model
from support.tflite.draws import Draw, indices
from tflite_builder import Operator, Options, serialize

pytestmark = pytest.mark.slow


def check(model, inputs, a_set, oracle=run_oracle):
    """Returns the reasons of the nodes that are left to the processor."""
    rules = model.with_name("mine.yaml")
    rules.write_text(f"format: 1\ntarget: mine\nextends: ethos-u55-128\nsets:\n  {a_set}\n")
    options = ["--rules", rules]
    assert_same_outputs(run_model(model, inputs, "mine", *options), oracle(model, inputs))
    nodes = json.loads(regraft("dry-run", model, "--target", "mine", "--json", *options).stdout)
    return [node["reason"] for node in nodes["nodes"] if node["placed_on"] != "mine"]


def resize(folder, kind, factor, geometry="", dtype="int8"):
    draw = Draw(kind + geometry, dtype, factor)
    trim = int(geometry == "align_corners")
    size = [factor * (pixels - trim) + trim for pixels in (3, 2)]
    name, table = {
        "nearest": ("RESIZE_NEAREST_NEIGHBOR", "ResizeNearestNeighborOptions"),
        "bilinear": ("RESIZE_BILINEAR", "ResizeBilinearOptions"),
    }[kind]
    x, y = draw.input([1, 3, 2, 3]), draw.tensor([1, *size, 3])
    options = Options(table, **({geometry: True} if geometry else {}))
    path = folder / "model.tflite"
    path.write_bytes(serialize(draw.model(Operator(name, [x, indices(size)], [y], options))))
    return path, list(draw.inputs.values())


@pytest.mark.parametrize("geometry", ["", "align_corners", "half_pixel_centers"])
@pytest.mark.parametrize(
    ("kind", "dtype"), [("nearest", "int8"), ("bilinear", "int8"), ("bilinear", "int16")]
)
def test_a_larger_upscale_factor(tmp_path, kind, dtype, geometry):
    # TensorFlow Lite Micro cannot blend int16.
    def oracle(model, inputs):
        return run_litert(model.read_bytes(), inputs)

    assert not check(*resize(tmp_path, kind, 16, geometry, dtype), "upscale_factors: [16]", oracle)


def test_a_larger_upscale_factor_in_onnx(tmp_path):
    scales = np.float32([1, 1, 16, 16])
    model = write_qdq_layer(tmp_path / "model.onnx", "Resize", [1, 2, 3, 2], None, scales)
    x = np.arange(-6, 6, dtype=np.int8).reshape(1, 2, 3, 2)
    assert not check(model, [x], "upscale_factors: [16]")


@pytest.mark.parametrize("factor", [3, 4])
def test_a_factor_that_is_unserved_or_absent_goes_to_the_processor(tmp_path, factor):
    (reason,) = check(*resize(tmp_path, "nearest", factor), "upscale_factors: [2, 3]")
    assert "must be one of [2]," in reason


@pytest.mark.parametrize(
    "a_set", ["window_strides: [1]", "window_strides: [2, 5]", "window_dilations: [1, 4]"]
)
def test_other_strides_and_dilations(tmp_path, a_set):
    for seed in range(2):
        model, inputs = draw_case("conv", Draw(a_set, "int8", seed))
        (tmp_path / "model.tflite").write_bytes(serialize(model))
        reasons = check(tmp_path / "model.tflite", inputs, a_set)
        assert all("Each stride must be one of [2]" in reason for reason in reasons)
