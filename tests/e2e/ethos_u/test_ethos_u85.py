"""regraft's streams for the Ethos-U85. `--seeds 300` makes a campaign of the random graphs."""

import json
from dataclasses import replace

import numpy as np
import pytest
from onnxruntime.quantization import QuantType, quantize_static

from support.ethos_u.cases import draw_case
from support.ethos_u.u85_cases import ORDERS, U85_LAYERS, permuted, pooled, summed, widened
from support.ethos_u.vela_cases import LAYERS, ONLY_INT8, side_by_side
from support.ethos_u.vela_peer import MEMORY_MODES, U85_CHIPS, disassemble, operations_of
from support.onnx.architectures import unet
from support.onnx.quantizer import Samples, last_step
from support.oracles import assert_same_outputs, run_onnx_runtime, run_tflite_micro
from support.program import compile_model, regraft, run_model
from support.random.tflite import tflite_graph
from support.random.u85 import U85_BLOCKS
from support.tflite.draws import Draw, indices
from support.tflite.typed_layers import batch_matmul
from support.tflite.unsigned import with_tensors, with_zero_points_moved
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
    precision = "16x8" if seed % 4 == 3 else "int8"
    case = tflite_graph(seed, precision, U85_BLOCKS[precision])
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


@pytest.mark.parametrize(("chip", "dtype"), [("ethos-u85-128", "int16"), ("ethos-u85-512", "int8")])
def test_fast_weights_where_the_decoder_is_the_limit(tmp_path, chip, dtype):
    def dense(change):
        def layer(draw):
            x, w = draw.input([1, 300]), draw.weights([70, 300], 0.1)
            w = replace(w, data=np.int8(change(w.data)))
            inputs, options = [x, w, draw.bias(70, x, w)], Options("FullyConnectedOptions")
            return [Operator("FULLY_CONNECTED", inputs, [draw.tensor([1, 70], 9)], options)]

        return layer

    # With 8, 4 and 2 bits for each.
    changes = [lambda w: w, lambda w: w // 17 * 9, lambda w: w // 64 * 50]
    case = side_by_side(dict(enumerate(map(dense, changes))), dtype, 0)
    operations = check(tmp_path, *case, chip, "--memory-mode", "Sram_Only")
    assert ["fast weights" in each["mode"] for each in operations] == [True] * 3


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


def test_int16_with_zero_points_and_int32_biases(tmp_path):
    def moved(name):
        def layer(draw):
            model, arrays = draw_case(name, draw)
            steps = draw.pick(300, -9000)
            model = with_tensors(
                model, lambda t: with_zero_points_moved(t, steps * (t.dtype == np.int16))
            )
            draw.inputs = dict(zip(model.inputs, arrays, strict=True))
            return model.operators

        return layer

    def narrow_bias(draw):
        x, w = draw.input([1, 5, 6, 9]), draw.weights([20, 3, 3, 9], 0.2, axis=0)
        scales = np.multiply(w.quantization.scales, draw.rng.uniform(0.05, 1, 20))
        w = replace(w, quantization=replace(w.quantization, scales=scales.tolist()))
        options = Options("Conv2DOptions", stride_h=1, stride_w=1)
        inputs = [x, w, draw.bias(20, x, w, np.int32)]
        return [Operator("CONV_2D", inputs, [draw.tensor([1, 5, 6, 20], 3)], options)]

    layers = {name: moved(name) for name in ("add", "fully_connected", "max_pool")}
    check(tmp_path, *side_by_side(layers | {"narrow bias": narrow_bias}, "int16", 0))


@pytest.mark.slow
def test_a_quantised_onnx_model_of_16_bits(tmp_path):
    """ONNX Runtime gives each activation a zero point. A U85 must take all that a U55 does."""
    net, y = unet(0)
    samples = np.float32(net.random.normal(0, 1, [4, *net.shape]))
    source, model = net.save(y, tmp_path / "float.onnx"), tmp_path / "model.onnx"
    quantize_static(
        source, model, Samples("x", samples), per_channel=True, activation_type=QuantType.QUInt16
    )

    def left_to_the_processor(target):
        nodes = json.loads(regraft("dry-run", model, "--target", target, "--json").stdout)["nodes"]
        return [node["op"] for node in nodes if node["placed_on"] != target]

    assert left_to_the_processor(CHIP) == left_to_the_processor("ethos-u55-128")
    [got] = run_model(model, [samples[0]], CHIP, "--run-on", "pc")
    [wanted] = run_onnx_runtime(model.read_bytes(), [samples[0]])
    assert np.abs(got - wanted).max() <= 3 * last_step(model)
