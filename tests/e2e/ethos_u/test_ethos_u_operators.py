"""What the Ethos-U takes, against the oracles, and why it refuses the rest.

Each one-operator case runs on one configuration for every four `--seeds`, so 24 give it all six.
"""

import json
import zlib

import numpy as np
import pytest
from onnx.helper import make_node
from onnxruntime.quantization import CalibrationDataReader, QuantType, quantize_static
from tflite import Padding

from support.ethos_u.cases import CASES, draw_case
from support.ethos_u.vela_peer import CHIPS
from support.onnx.builder import write_onnx
from support.oracles import assert_same_outputs, run_oracle, run_tflite_micro
from support.program import regraft, run_model
from support.tflite.draws import Draw, indices
from support.tflite.unsigned import raised, unsigned_model, with_tensors, with_zero_points_moved
from tflite_builder import Model, Operator, Options, Quantization, Tensor, serialize

CHIP = "ethos-u55-128"
SQUASH = """\
format: 1
op: Squash
doc: Squashes each element into (-1, 1).
tags: [unary]
inputs: {x: float}
outputs: {y: like x}
compute: y[i...] = x[i...] / (1 + abs(x[i...]))
"""


def pytest_generate_tests(metafunc):
    if "turn" in metafunc.fixturenames:
        metafunc.parametrize("turn", range(max(metafunc.config.getoption("seeds") // 4, 1)))


def write(folder, model):
    path = folder / "model.tflite"
    path.write_bytes(serialize(model))
    return path


def nodes_of(model, *options, chip=CHIP):
    return json.loads(regraft("dry-run", model, "--target", chip, "--json", *options).stdout)[
        "nodes"
    ]


def operations(nodes):
    return [node["op"] for node in nodes if node["op"].startswith("npu.")]


def on_the_cpu(nodes):
    return [node for node in nodes if not node["placed_on"].startswith("ethos-u")]


def check_on_npu(path, inputs, expected, *options, chip=CHIP):
    nodes = nodes_of(path, *options, chip=chip)
    assert not on_the_cpu(nodes)
    assert_same_outputs(run_model(path, inputs, chip, *options), expected)
    return operations(nodes)


def check_against_oracle(folder, model, inputs, chip=CHIP, options=()):
    expected = run_tflite_micro(serialize(model), inputs, len(model.outputs))
    return check_on_npu(write(folder, model), inputs, expected, *options, chip=chip)


def chip_for(name, turn):
    return CHIPS[(zlib.crc32(name.encode()) + turn) % len(CHIPS)]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "dtype"), [(name, dtype) for name in CASES for dtype in CASES[name][1].split()]
)
def test_one_operator(tmp_path, name, dtype, turn):
    model, inputs = draw_case(name, Draw(name, dtype, turn))
    # Other values than these could overflow, or have no root.
    may_differ = name == "RSQRT" or (dtype == "int32" and name in ("ADD", "SUB", "MUL"))
    options = ["--allow-inexact"] if may_differ else []
    check_against_oracle(tmp_path, model, inputs, chip_for(name + dtype, turn), options)


@pytest.mark.slow
@pytest.mark.parametrize("chip", CHIPS)
@pytest.mark.parametrize("name", ["conv", "depthwise_3x3"])
def test_weights_on_every_configuration(tmp_path, name, chip):
    model, inputs = draw_case(name, Draw(name + chip, "int8", 0))
    check_against_oracle(tmp_path, model, inputs, chip)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["add", "conv", "depthwise", "max_pool"])
def test_uint8_against_its_int8_twin(tmp_path, name, turn):
    model, inputs = draw_case(name, Draw(f"unsigned {name}", "int8", turn))
    expected = [raised(y) for y in run_tflite_micro(serialize(model), inputs)]
    path = write(tmp_path, unsigned_model(model))
    check_on_npu(path, [raised(x) for x in inputs], expected, chip=chip_for(name, turn))


def test_padding_and_activations_join_a_convolution(tmp_path):
    draw = Draw("fusion", "int8", 0)
    x, padded = draw.input([1, 6, 5, 4]), draw.tensor([1, 8, 7, 4])
    w = draw.weights([8, 3, 3, 4], 0.3)
    sums, leaky, swish = (draw.tensor([1, 6, 5, 8], peak) for peak in (5, 4, 3))
    flat = Tensor([1, 240], np.int8, swish.quantization)
    y = draw.tensor([1, 240], 2)
    window = Options("Conv2DOptions", padding=Padding.VALID, stride_h=1, stride_w=1)
    operators = [
        Operator("PAD", [x, indices([[0, 0], [1, 1], [1, 1], [0, 0]])], [padded]),
        Operator("CONV_2D", [padded, w, draw.bias(8, x, w)], [sums], window),
        Operator("LEAKY_RELU", [sums], [leaky], Options("LeakyReluOptions", alpha=0.2)),
        Operator("HARD_SWISH", [leaky], [swish]),
        Operator("RESHAPE", [swish, indices(flat.shape)], [flat]),
        Operator("RELU", [flat], [y]),
    ]
    model = Model(operators, [x], [y])
    assert check_against_oracle(tmp_path, model, [draw.inputs[x]]) == ["npu.Conv"]


@pytest.mark.parametrize("dtype", ["int8", "int16"])
def test_padding_joins_an_average(tmp_path, dtype):
    draw = Draw("padded average", dtype, 0)
    x, padded, y = draw.input([1, 6, 5, 20]), draw.tensor([1, 8, 6, 20]), draw.tensor([1, 6, 5, 20])
    window = {"filter_height": 3, "filter_width": 2, "stride_h": 1, "stride_w": 1}
    operators = [
        Operator("PAD", [x, indices([[0, 0], [1, 1], [0, 1], [0, 0]])], [padded]),
        Operator(
            "AVERAGE_POOL_2D",
            [padded],
            [y],
            Options("Pool2DOptions", padding=Padding.VALID, **window),
        ),
    ]
    model = Model(operators, [x], [y])
    assert check_against_oracle(tmp_path, model, [draw.inputs[x]]) == ["npu.Depthwise"]


@pytest.fixture
def own_rules(tmp_path):
    path = tmp_path / "squash.yaml"
    path.write_text(SQUASH)
    return "--rules", path


def squash_case(folder, dtype, scale):
    """The model, 256 values across the dtype, and the exact results."""
    limits = np.iinfo(dtype)
    values = np.linspace(limits.min, limits.max, 256).astype(dtype)
    x = Tensor([256], dtype, Quantization([scale], [0]))
    y = Tensor([256], dtype, Quantization([-1 / limits.min], [0]))
    real = values * scale
    expected = np.round(real / (1 + np.abs(real)) * -limits.min).astype(dtype)
    return write(folder, Model([Operator("Squash", [x], [y])], [x], [y])), values, expected


def test_custom_tflite_operator_is_a_table(tmp_path, own_rules):
    model, values, expected = squash_case(tmp_path, np.int8, 1 / 33)
    assert check_on_npu(model, [values], [expected], *own_rules) == ["npu.Pool"]


def test_inexact_table_needs_the_option(tmp_path, own_rules):
    model, values, expected = squash_case(tmp_path, np.int16, 1 / 8192)
    (refused,) = nodes_of(model, *own_rules)
    assert "by 8 steps, so it needs --allow-inexact" in refused["reason"]
    assert "inexact_steps" not in refused

    nodes = nodes_of(model, *own_rules, "--allow-inexact")
    assert not on_the_cpu(nodes)
    assert [node["inexact_steps"] for node in nodes if node["op"] == "npu.Pool"] == [8]
    (got,) = run_model(model, [values], CHIP, *own_rules, "--allow-inexact")
    assert 0 < np.abs(got.astype(int) - expected).max() <= 8


def test_custom_onnx_operator_is_a_table(tmp_path, own_rules):
    nodes = [
        make_node("QuantizeLinear", ["x", "x_scale"], ["x_stored"]),
        make_node("DequantizeLinear", ["x_stored", "x_scale"], ["x_real"]),
        make_node("Squash", ["x_real"], ["y_real"], domain="com.example"),
        make_node("QuantizeLinear", ["y_real", "y_scale"], ["y_stored"]),
        make_node("DequantizeLinear", ["y_stored", "y_scale"], ["y"]),
    ]
    scales = {"x_scale": 1 / 32, "y_scale": 1 / 256}
    model = write_onnx(tmp_path / "model.onnx", nodes, {"x": [256]}, {"y": [256]}, scales)
    placed = nodes_of(model, *own_rules)
    assert operations(placed) == ["npu.Pool"]
    assert [node["op"] for node in on_the_cpu(placed)] == ["Quantize", "Dequantize"]
    x = np.arange(256, dtype=np.float32) / 32
    expected = np.round(x / (1 + x) * 256) / 256
    assert_same_outputs(run_model(model, [x], CHIP, *own_rules), [expected])


class Samples(CalibrationDataReader):
    def __init__(self, samples):
        self.feeds = iter({"x": sample} for sample in samples)

    def get_next(self):
        return next(self.feeds, None)


def write_branching_onnx(path, rng):
    """A gated convolution, a split, two ways to upscale, a join and a classifier."""
    nodes = [
        make_node("Conv", ["x", "w"], ["sums"], pads=[1, 1, 1, 1], strides=[2, 2]),
        make_node("Sigmoid", ["sums"], ["gate"]),
        make_node("Mul", ["sums", "gate"], ["gated"]),
        make_node("Split", ["gated"], ["left", "right"], axis=1),
        make_node("Resize", ["left", "", "twice"], ["repeated"]),
        make_node("ConvTranspose", ["right", "up"], ["spread"], strides=[2, 2]),
        make_node("Concat", ["repeated", "spread"], ["joined"], axis=1),
        make_node("GlobalAveragePool", ["joined"], ["means"]),
        make_node("Flatten", ["means"], ["logits"]),
        make_node("Softmax", ["logits"], ["y"]),
    ]
    constants = {
        "w": rng.normal(0, 0.4, [8, 3, 3, 3]),
        "up": rng.normal(0, 0.5, [4, 4, 2, 2]),
        "twice": [1, 1, 2, 2],
    }
    return write_onnx(path, nodes, {"x": [1, 3, 8, 8]}, {"y": [1, 8]}, constants)


@pytest.mark.slow
@pytest.mark.parametrize("activations", [QuantType.QInt8, QuantType.QUInt8])
def test_quantized_onnx_leaves_only_its_quantizers_on_the_cpu(tmp_path, activations):
    rng = np.random.default_rng(0)
    samples = np.float32(rng.normal(0.5, 1, [8, 1, 3, 8, 8]))
    model = tmp_path / "model.onnx"
    source = write_branching_onnx(tmp_path / "float.onnx", rng)
    quantize_static(source, model, Samples(samples), activation_type=activations)
    nodes = nodes_of(model)
    assert [node["op"] for node in on_the_cpu(nodes)] == ["Quantize", "Dequantize"]
    assert operations(nodes).count("npu.Transpose") == 1
    (got,), (want,) = run_model(model, samples[:1], CHIP), run_oracle(model, samples[:1])
    assert np.abs(got - want).max() < 2.5 / 255


def upscale_by_three(draw):
    x, y = draw.input([1, 4, 4, 2]), draw.tensor([1, 12, 12, 2])
    return Operator(
        "RESIZE_BILINEAR", [x, indices([12, 12])], [y], Options("ResizeBilinearOptions")
    )


def wide_padded_average(draw):
    x = draw.input([1, 9, 9, 2])
    options = Options("Pool2DOptions", filter_height=9, filter_width=9, stride_h=1, stride_w=1)
    return Operator("AVERAGE_POOL_2D", [x], [draw.tensor(x.shape)], options)


def product(draw):
    """Of integers that are drawn from their whole range."""
    return Operator(
        "MUL", [draw.input([9]), draw.input([9])], [draw.tensor([9])], Options("MulOptions")
    )


def relu(draw):
    return Operator("RELU", [draw.input([5])], [draw.tensor([5])])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("make", "dtype", "reason"),
    [
        (upscale_by_three, "int8", "The upscale factor must be one of [2, 4, 8]"),
        (wide_padded_average, "int8", "A padded average must have a kernel of at most 8x8."),
        (product, "int32", "needs --allow-inexact"),
        (relu, "float32", "must each be one of [uint8, int8, int16, int32]"),
    ],
)
def test_fallback_gives_its_reason_and_the_right_result(tmp_path, make, dtype, reason):
    draw = Draw(make.__name__, dtype, 0)
    operator = make(draw)
    model, inputs = write(tmp_path, draw.model(operator)), list(draw.inputs.values())
    (node,) = nodes_of(model)
    assert node["placed_on"] == "cortex-m55"
    assert reason in node["reason"]
    assert_same_outputs(run_model(model, inputs, CHIP), run_oracle(model, inputs))


def test_ops_lists_the_limits_of_a_models_operator():
    sections = regraft("ops", "--target", CHIP).stdout.split("\n\n")
    (section,) = (each for each in sections if each.startswith("tfl.ResizeBilinear:"))
    assert "The upscale factor must be one of [2, 4, 8]" in section


def test_a_slice_that_is_flattened_past_the_size_of_a_register(tmp_path):
    draw = Draw("flattened", "int8", 0)
    x, part, flat = draw.input([1, 80, 64, 16]), draw.tensor([1, 79, 64, 16]), [1, 79 * 64 * 16]
    operators = [
        Operator("SLICE", [x, indices([0, 1, 0, 0]), indices(part.shape)], [part]),
        Operator("RESHAPE", [part, indices(flat)], [draw.tensor(flat)]),
    ]
    check_against_oracle(tmp_path, Model(operators, [x], operators[1].outputs), [draw.inputs[x]])


def test_int32_with_too_many_channels_to_copy_falls_back(tmp_path):
    x = Tensor([1, 40000], np.int32)
    options = Options("ConcatenationOptions", axis=0)
    joining = Operator("CONCATENATION", [x, x], [Tensor([2, 40000], np.int32)], options)
    (node,) = nodes_of(write(tmp_path, Model([joining], [x], joining.outputs)))
    assert "at most 32767 channels" in node["reason"]


@pytest.mark.parametrize("name", ["MAXIMUM", "MINIMUM", "REDUCE_MAX"])
def test_stored_values_are_not_compared_across_quantisations(tmp_path, name):
    x = Tensor([2, 4], np.int8, Quantization([1], [0]))
    y = Tensor([4] if name == "REDUCE_MAX" else [2, 4], np.int8, Quantization([2], [0]))
    others = [indices([0])] if name == "REDUCE_MAX" else [x]
    model = write(tmp_path, Model([Operator(name, [x, *others], [y])], [x], [y]))
    said = regraft("compile", model, "--target", CHIP, "-o", tmp_path / "out", status=1).stderr
    assert "same scale" in said


@pytest.mark.slow
@pytest.mark.parametrize(
    ("dtype", "reason"), [(np.uint8, "not uint8"), (np.int16, "zero point must be 0")]
)
@pytest.mark.parametrize(
    ("name", "target"),
    [*((name, CHIP) for name in ["ABS", "MEAN", "MUL", "RELU", "RELU6", "SUB"]), ("MEAN", "hls")],
)
def test_no_rule_takes_a_form_that_its_operator_refuses(tmp_path, name, target, dtype, reason):
    x = Tensor([1, 2, 2, 4], dtype, Quantization([0.5], [3]))
    y = Tensor([1, 4] if name == "MEAN" else x.shape, dtype, x.quantization)
    others = {"MEAN": [indices([1, 2])], "MUL": [x], "SUB": [x]}.get(name, [])
    model = write(tmp_path, Model([Operator(name, [x, *others], [y])], [x], [y]))
    said = regraft("compile", model, "--target", target, "-o", tmp_path / "out", status=1).stderr
    assert reason in said


@pytest.mark.slow
@pytest.mark.parametrize("name", ["add", "fully_connected", "max_pool"])
def test_int16_with_zero_points(tmp_path, name):
    model, inputs = draw_case(name, Draw(f"offset {name}", "int16", 0))
    moved = with_tensors(model, lambda t: with_zero_points_moved(t, 300 * (t.dtype == np.int16)))
    check_against_oracle(tmp_path, moved, inputs)


def test_int16_prelu_whose_one_slope_has_a_zero_point(tmp_path):
    draw = Draw("one slope", "int16", 0)
    slope = Tensor([1], np.int8, Quantization([0.01], [-7]), np.int8([20]))
    prelu = Operator("PRELU", [draw.input([1, 3, 4, 5]), slope], [draw.tensor([1, 3, 4, 5])])
    check_against_oracle(tmp_path, draw.model(prelu), list(draw.inputs.values()))
