"""A quantised ONNX layer that goes to the processor is told the real reason."""

import json

import numpy as np
import pytest
from onnx.helper import make_node

from support.onnx.builder import write_onnx
from support.onnx.one_layer import write_qdq_layer
from support.program import regraft
from tflite_builder import Model, Operator, Quantization, Tensor, serialize

IMAGE = [1, 4, 9, 9]
CEIL = {"kernel_shape": [2, 2], "strides": [2, 2], "ceil_mode": 1}
FILTERS = np.ones([4, 4, 2, 2], np.int8)
TYPES = "must each be one of [uint8, int8, int16, int32]"


def by(factor):
    return [None, np.float32([1, 1, factor, factor])]


# Words of the reason, and then the operator, its input's shape, other operands and attributes.
CASES = [
    ("which `ceil_mode`", "AveragePool", IMAGE, [], CEIL | {"scale": 0.07}),
    ("same number of cells", "AveragePool", IMAGE, [], CEIL | {"dilations": [3, 3]}),
    ("`dilations` of node 'layer'", "MaxPool", IMAGE, [], CEIL | {"dilations": [2, 2]}),
    ("`storage_order`", "MaxPool", IMAGE, [], CEIL | {"storage_order": 1}),
    ("two spatial axes. (x.rank is 5)", "MaxPool", [*IMAGE, 3], [], {"kernel_shape": [2, 2, 2]}),
    ("two spatial axes. (x.rank is 5)", "Conv", [*IMAGE, 3], [FILTERS[..., None]], {}),
    ("narrower with one zero point", "Conv", IMAGE, [FILTERS], {"scale": 1e-5}),
    ("the pattern needs Dequantize", "Conv", IMAGE, [np.float32(FILTERS)], {}),
    ("`group` of node 'layer'", "ConvTranspose", IMAGE, [FILTERS], {"group": 2}),
    ("`alpha` of node 'layer'", "Gemm", [2, 4], [FILTERS[..., 0, 0]], {"alpha": -2.0}),
    ("is cubic, not linear", "Resize", IMAGE, by(2), {"mode": "cubic"}),
    ("`antialias`", "Resize", IMAGE, by(2), {"mode": "linear", "antialias": 1}),
    ("grows by one of [2, 4, 8]", "Resize", IMAGE, by(3), {"mode": "linear"}),
    ("repeated by one of [2, 4, 8]", "Resize", IMAGE, by(3), {}),
    ("at most 1024 classes", "Softmax", [2, 2000], [], {}),
    ("must not crop", "Pad", IMAGE, [np.int64([0, 0, -1, 1] * 2)], {}),
    ("has no LpPool", "LpPool", IMAGE, [], {"kernel_shape": [2, 2]}),
]


def reasons(model):
    """Of the nodes that are left to the processor, apart from quantisers."""
    done = regraft("dry-run", model, "--target", "ethos-u55-128", "--json")
    nodes = json.loads(done.stdout)["nodes"]
    return [n["reason"] for n in nodes if n["reason"] and n["op"] not in ("Quantize", "Dequantize")]


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case[1]}: {case[0]}")
def test_the_reason_is_what_stopped_the_nearest_rule(tmp_path, case):
    words, op, shape, operands, attributes = case
    found = reasons(write_qdq_layer(tmp_path / "model.onnx", op, shape, *operands, **attributes))
    assert found
    assert [reason for reason in found if words not in reason] == []


def test_a_float_model_is_blamed_on_its_type(tmp_path):
    pool = make_node("MaxPool", ["x"], ["y"], **CEIL)
    (reason,) = reasons(write_onnx(tmp_path / "m.onnx", [pool], {"x": IMAGE}, {"y": [1, 4, 5, 5]}))
    assert TYPES in reason


def test_a_rule_for_any_elementwise_operator_is_not_the_reason(tmp_path):
    x, y = (Tensor([5], np.int8, Quantization([scale], [0])) for scale in (1, 2))
    operator = Operator("ADD_N", [x, x], [y])
    (tmp_path / "model.tflite").write_bytes(serialize(Model([operator], [x], [y])))
    assert reasons(tmp_path / "model.tflite") == ["ethos-u55-128 has no tfl.AddN."]


def test_compile_gives_the_reason_that_dry_run_does(tmp_path):
    model = write_qdq_layer(tmp_path / "model.onnx", "Resize", IMAGE, *by(3))
    regraft("compile", model, "--target", "ethos-u55-128", "-o", tmp_path / "out")
    nodes = json.loads((tmp_path / "out/report.json").read_text())["nodes"]
    assert [node["reason"] for node in nodes if node["reason"]] == reasons(model)
