"""regraft's streams for the Ethos-U85. `--seeds 300` makes a campaign of the random graphs."""

import json

import numpy as np
import pytest

from support.ethos_u.u85_cases import ORDERS, U85_LAYERS, permuted, pooled, summed, widened
from support.ethos_u.vela_cases import LAYERS, ONLY_INT8, side_by_side
from support.ethos_u.vela_peer import MEMORY_MODES, U85_CHIPS, disassemble, operations_of
from support.oracles import assert_same_outputs, run_tflite_micro
from support.program import compile_model, regraft, run_model
from support.random.tflite import tflite_graph
from support.tflite.draws import Draw, indices
from support.tflite.typed_layers import batch_matmul
from support.tflite.unsigned import with_zero_points_moved
from tflite_builder import Model, Operator, Options, Quantization, Tensor, serialize

CHIP = "ethos-u85-256"


def check(folder, model, inputs, chip=CHIP, *options):
    """Runs the compiled .tflite file, which must be wholly on the NPU. Returns its operations."""
    (folder / "model.tflite").write_bytes(serialize(model))
    compile_model(folder / "model.tflite", chip, folder / "out", *options)
    compiled = folder / "out" / "net.tflite"
    listing = disassemble(compiled)
    assert listing["cpu_operators"] == 0
    expected = run_tflite_micro(serialize(model), inputs, len(model.outputs))
    assert_same_outputs(run_model(compiled, inputs, "reference"), expected)
    return operations_of(listing)


@pytest.mark.slow
@pytest.mark.parametrize("chip", U85_CHIPS)
@pytest.mark.parametrize("dtype", ["int8", "int16"])
def test_layers(tmp_path, dtype, chip):
    layers = LAYERS | U85_LAYERS | {"broadcast_product": lambda draw: [batch_matmul(draw)]}
    layers = {name: layers[name] for name in layers if dtype == "int8" or name not in ONLY_INT8}
    modes = str(check(tmp_path, *side_by_side(layers, dtype, U85_CHIPS.index(chip)), chip))
    for words in ["chain_buffer", "weights in IFM2", "sparse weights", "transposed", "RESIZE"]:
        assert words in modes


@pytest.mark.slow
def test_a_random_graph(tmp_path, seed):
    case = tflite_graph(seed, "16x8" if seed % 4 == 3 else "int8")
    options = ["--optimize", ["ram", "speed"][seed % 2], "--memory-mode", MEMORY_MODES[seed % 3]]
    (tmp_path / "model.tflite").write_bytes(serialize(case.model))
    outputs = run_model(tmp_path / "model.tflite", case.inputs, U85_CHIPS[seed % 5], *options)
    assert_same_outputs(outputs, case.expected)


def resize(name, source, size, **geometry):
    table = name.title().replace("_", "") + "Options"

    def layer(draw):
        x, y = draw.input([1, *source, 19]), draw.tensor([1, *size, 19])
        return [Operator(name, [x, indices(size)], [y], Options(table, **geometry))]

    return layer


@pytest.mark.parametrize("goal", ["speed", "ram"])
def test_resizes_by_any_factor(tmp_path, goal):
    layers = {
        f"{name} {size} {geometry}": resize(name, source, size, **geometry)
        for name in ("RESIZE_BILINEAR", "RESIZE_NEAREST_NEIGHBOR")
        for source, size in [([5, 7], [15, 21]), ([23, 8], [16, 3]), ([1, 4], [3, 40])]
        for geometry in [{}, {"align_corners": True}, {"half_pixel_centers": True}]
    }
    operations = check(tmp_path, *side_by_side(layers, "int8", 0), CHIP, "--optimize", goal)
    assert all(operation["op"].startswith("RESIZE") for operation in operations)


def test_elementwise_operations_are_chained_where_memory_is_the_limit(tmp_path):
    draw = Draw("chain", "int8", 0)
    x, y = draw.input([1, 16, 16, 32]), draw.tensor([1, 16, 16, 32], 9)
    a, b, c = (draw.tensor(x.shape, peak) for peak in (5, 6, 7))
    operators = [
        Operator("SUB", [x, draw.constant([1], 2)], [a], Options("SubOptions")),
        Operator("MUL", [draw.input([1, 1, 1, 32], 1), a], [b], Options("MulOptions")),
        Operator("ABS", [b], [c]),
        Operator("ADD", [c, x], [y], Options("AddOptions")),
    ]
    case = Model(operators, list(draw.inputs), [y]), list(draw.inputs.values())
    chained = str(check(tmp_path, *case, "ethos-u85-2048"))
    assert "'chain_buffer': 1" in chained


@pytest.mark.parametrize(("layer", "order"), [(pooled, 3), (widened, 1), (summed, 0)])
def test_a_result_is_transposed_as_it_is_made(tmp_path, layer, order):
    case = side_by_side({"layer": lambda draw: permuted(draw, layer, ORDERS[order])}, "int8", 0)
    kernels = [each for each in check(tmp_path, *case) if "DMA" not in each["op"]]
    assert all("transposed" in each["mode"] for each in kernels)


def test_a_resize_is_cut_into_stripes(tmp_path):
    layer = resize("RESIZE_BILINEAR", [30, 9], [41, 9], half_pixel_centers=True)
    case = side_by_side({"resize": layer}, "int8", 0)
    assert len(check(tmp_path, *case, "ethos-u85-128", "--ram-limit", 8500)) > 1


def test_a_certain_class_does_not_overflow_the_softmax(tmp_path):
    """The reciprocal of its total is 1, for which a U55 saturates."""
    x = Tensor([2, 3], np.int8, Quantization([0.25], [0]))
    y = Tensor(x.shape, np.int8, Quantization([1 / 256], [-128]))
    model = Model([Operator("SOFTMAX", [x], [y], Options("SoftmaxOptions", beta=1.0))], [x], [y])
    check(tmp_path, model, [np.int8([[127, -128, -100], [5, 5, -128]])])


def test_int16_with_a_zero_point_goes_to_the_processor(tmp_path):
    draw = Draw("zero point", "int16", 0)
    x = with_zero_points_moved(draw.tensor([1, 8]), 300)
    y = draw.tensor(x.shape, peak=5)
    model = Model([Operator("QUANTIZE", [x], [y])], [x], [y])
    (tmp_path / "model.tflite").write_bytes(serialize(model))
    said = regraft("dry-run", tmp_path / "model.tflite", "--target", CHIP, "--json").stdout
    [node] = json.loads(said)["nodes"]
    assert "Only an 8-bit input may have a zero point" in node["reason"]
