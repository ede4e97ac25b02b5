"""Operators that take the NPU several operations. `--seeds 24` makes a campaign of them."""

import json

import numpy as np
import onnx
import pytest

from support.ethos_u.composed_cases import LITERT_CASES, MICRO_CASES
from support.ethos_u.vela_cases import side_by_side
from support.ethos_u.vela_peer import CHIPS, U85_CHIPS
from support.onnx.one_layer import write_qdq_layer
from support.oracles import assert_same_outputs, run_litert, run_oracle, run_tflite_micro
from support.program import compile_model, run_model
from tflite_builder import serialize

IMAGE = [1, 4, 5, 6]
PADS = np.int64([0, 0, 2, 1, 0, 1, 0, 3])


def pytest_generate_tests(metafunc):
    if "turn" in metafunc.fixturenames:
        metafunc.parametrize("turn", range(max(metafunc.config.getoption("seeds") // 4, 1)))


def compile_for_npu(model, chip, *options):
    """Returns the compiled file, in which no node may be left to the processor."""
    folder = model.parent / "out"
    compile_model(model, chip, folder, *options)
    nodes = json.loads((folder / "report.json").read_text())["nodes"]
    assert [node for node in nodes if node["placed_on"] != chip] == []
    return folder / "net.tflite"


def in_type(make, dtype):
    def layer(draw):
        draw.dtype = np.dtype(dtype)
        draw.quantization = draw.spanning(3)
        return make(draw)

    return layer


@pytest.mark.slow
@pytest.mark.parametrize("chips", [CHIPS, U85_CHIPS], ids=["u55", "u85"])
@pytest.mark.parametrize("oracle", ["micro", "litert"])
def test_against_the_runtime(tmp_path, oracle, chips, turn):
    cases = MICRO_CASES if oracle == "micro" else LITERT_CASES
    layers = {
        f"{name} {dtype}": in_type(make, dtype)
        for name, (make, dtypes) in cases.items()
        for dtype in dtypes.split()
    }
    model, inputs = side_by_side(layers, "int8", turn)
    path, chip = tmp_path / "model.tflite", chips[(turn + 2) % len(chips)]
    path.write_bytes(contents := serialize(model))
    if oracle == "micro":
        expected = run_tflite_micro(contents, inputs, len(model.outputs))
    else:
        expected = run_litert(contents, inputs)
    compiled = compile_for_npu(path, chip, "--optimize", ["speed", "ram"][turn % 2])
    assert_same_outputs(run_model(compiled, inputs, "reference"), expected)


def check_onnx(model):
    x = np.random.default_rng(0).integers(-128, 128, IMAGE, np.int8) // 16
    compiled = compile_for_npu(model, "ethos-u55-128")
    assert_same_outputs(run_model(compiled, [x], "reference"), run_oracle(model, [x]))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("op", "operands", "attributes"),
    [
        ("Pad", [PADS], {"mode": "reflect"}),
        ("Pad", [PADS], {"mode": "edge"}),
        ("ReduceMin", [np.int64([1, 3])], {}),
        ("Tile", [np.int64([1, 2, 1, 3])], {}),
    ],
)
def test_quantized_onnx(tmp_path, op, operands, attributes):
    check_onnx(write_qdq_layer(tmp_path / "model.onnx", op, IMAGE, *operands, **attributes))


@pytest.mark.slow
@pytest.mark.parametrize(("op", "last"), [("ArgMax", 0), ("ArgMin", 1)])
def test_positions_in_quantized_onnx(tmp_path, op, last):
    path = write_qdq_layer(tmp_path / "model.onnx", op, IMAGE, axis=1, select_last_index=last)
    model = onnx.load(path)
    model.graph.node.pop()  # Positions are not quantised.
    model.graph.node[-1].output[0] = "y"
    model.graph.output[0].type.tensor_type.elem_type = onnx.TensorProto.INT64
    onnx.save(model, path)
    check_onnx(path)
