"""Layers that would leave the Ethos-U's lanes idle get other shapes, with the same results."""

import json

import numpy as np
import pytest
from tflite import Padding

from support.ethos_u.models import Net, activation
from support.ethos_u.vela_peer import CHIPS, U85_CHIPS, disassemble
from support.oracles import assert_same_outputs, run_oracle
from support.program import compile_model, run_model
from support.tflite.cases import random_case
from support.tflite.layers import pair, pick, weights_and_bias
from tflite_builder import Operator, Options, Tensor, constant, serialize

U55, U85 = "ethos-u55-128", "ethos-u85-256"
RULES = (
    "npu-(fold-columns|gather-taps|wrap-dilated-line|depthwise-as-sparse|add-by-factors"
    "|separate-max-pool|transpose-by-convolution)"
)


def window(strides, dilations=(1, 1)):
    steps = {"stride_h": strides[0], "stride_w": strides[1], "padding": Padding.SAME}
    return steps | {"dilation_h_factor": dilations[0], "dilation_w_factor": dilations[1]}


def conv(rng, image, channels, kernel, strides=(1, 1), dilations=(1, 1)):
    size = -(-np.array(image[:2]) // strides)
    return Operator(
        "CONV_2D",
        [Tensor([1, *image]), *weights_and_bias(rng, [channels, *kernel, image[2]], 0)],
        [Tensor([1, *size.tolist(), channels])],
        Options("Conv2DOptions", **window(strides, dilations)),
    )


def depthwise(rng, image, kernel):
    weights, bias = weights_and_bias(rng, [1, *kernel, image[2]], 3)
    inputs = [Tensor([1, *image]), weights, *([bias] if bias else [])]
    options = Options("DepthwiseConv2DOptions", depth_multiplier=1, **window((1, 1)))
    return Operator("DEPTHWISE_CONV_2D", inputs, [Tensor([1, *image])], options)


def add(shape):
    return Operator("ADD", [Tensor(shape), Tensor(shape)], [Tensor(shape)], Options("AddOptions"))


def max_pool(image, kernel):
    sizes = {"filter_height": kernel[0], "filter_width": kernel[1], "stride_h": 1, "stride_w": 1}
    options = Options("Pool2DOptions", padding=Padding.SAME, **sizes)
    return Operator("MAX_POOL_2D", [Tensor([1, *image])], [Tensor([1, *image])], options)


def softmax(shape):
    return Operator("SOFTMAX", [Tensor(shape)], [Tensor(shape)], Options("SoftmaxOptions", beta=1))


def checked_cycles(folder, chip, model, inputs, *options):
    """The estimate as it is compiled, and without the rules."""
    source = folder / "model.tflite"
    source.write_bytes(serialize(model))
    compile_model(source, chip, folder / "with", *options)
    compile_model(source, chip, folder / "without", "--disable", RULES, *options)
    outputs = run_model(folder / "with/net.tflite", inputs, "reference")
    assert_same_outputs(outputs, run_oracle(source, inputs))
    reports = [json.loads((folder / k / "report.json").read_text()) for k in ("with", "without")]
    return [report.get("estimated_npu_cycles", 0) for report in reports]


FASTER = {
    "first_layer": (U55, lambda rng: conv(rng, (47, 48, 3), 8, (3, 3), (2, 2))),
    "few_outputs": (U85, lambda rng: conv(rng, (24, 28, 6), 2, (1, 1))),
    "spectrogram": (U85, lambda rng: conv(rng, (49, 10, 1), 64, (10, 4), (2, 2))),
    "dilated_line": (U55, lambda rng: conv(rng, (1, 96, 24), 24, (1, 3), dilations=(1, 8))),
    "narrow_depthwise": (U85, lambda rng: depthwise(rng, (23, 24, 7), (3, 3))),
    "add": (U55, lambda _: add([1, 16, 16, 16])),
    "wide_max_pool": (U55, lambda _: max_pool((9, 10, 16), (5, 7))),
    "softmax_of_few_classes": (U85, lambda _: softmax([1, 32, 32, 3])),
}


@pytest.mark.parametrize("name", FASTER)
def test_a_layer_becomes_faster(tmp_path, name):
    chip, make = FASTER[name]
    rng = np.random.default_rng(0)
    cycles, before = checked_cycles(tmp_path, chip, *random_case(rng, make(rng), "int8"))
    assert cycles < 0.9 * before


def test_a_random_narrow_layer_is_no_slower(tmp_path, seed):
    rng = np.random.default_rng(seed)
    precision = "16x8" if seed % 3 == 2 else "int8"
    image = (
        int(rng.integers(1, 50)),
        pick(rng, [10, 12, 24, 32, 48]),
        pick(rng, [1, 1, 2, 3, 6, 8]),
    )
    strides, dilations = pick(rng, [(pair(rng, 1, 3), (1, 1)), ((1, 1), pair(rng, 1, 2))])
    channels = pick(rng, [1, 2, 3, 4, 8, 12, 32, 64])
    operator = conv(rng, image, channels, pair(rng, 1, pick(rng, [3, 9])), strides, dilations)
    chip = pick(rng, [*CHIPS, *U85_CHIPS])
    cycles, before = checked_cycles(tmp_path, chip, *random_case(rng, operator, precision))
    assert cycles <= 1.02 * before


@pytest.mark.parametrize("order", [(0, 2, 3, 1), (0, 3, 1, 2)])
def test_a_transposed_image_of_three_channels_becomes_faster(tmp_path, order):
    net = Net()
    x = net.input(1, 3, 20, 24) if order[1] == 2 else net.input(1, 20, 24, 3)
    y = net.apply("TRANSPOSE", [x, constant(np.int32(order))], [x.shape[k] for k in order])
    cycles, before = checked_cycles(tmp_path, U55, net.model(y), net.random_inputs())
    assert cycles < before / 2


def test_layers_with_other_pixels_still_run_through_rings_of_rows(tmp_path):
    net = Net()
    x = net.conv(net.conv(net.input(1, 64, 48, 1), 3), 3)
    model = net.model(net.conv(net.minimum(x, net.conv(x, 3, size=1)), 1))
    checked_cycles(tmp_path, U55, model, net.random_inputs(), "--ram-limit", 64 * 48 * 3)


@pytest.mark.parametrize("chip", [U55, U85])
def test_halves_that_are_joined_again_are_not_copied(tmp_path, chip):
    net = Net()
    x = net.conv(net.input(1, 9, 8, 5), 16)
    halves = [activation((1, 9, 8, 8), "half") for _ in range(2)]
    split = Options("SplitOptions", num_splits=2)
    net.operators.append(Operator("SPLIT", [constant(np.int32(3)), x], halves, split))
    parts = [*halves, net.add(halves[1], net.conv(halves[1], 8))]
    joined = net.apply(
        "CONCATENATION", parts, (1, 9, 8, 24), Options("ConcatenationOptions", axis=3)
    )
    checked_cycles(tmp_path, chip, net.model(net.conv(joined, 8)), net.random_inputs())
    [stream] = disassemble(tmp_path / "with/net.tflite")["streams"]
    assert not any("POOL" in operation["op"] for operation in stream["operations"])
