"""One YAML file gives a new activation to a processor, an FPGA and an NPU."""

import json

import numpy as np
import pytest

from support.oracles import run_tflite_micro
from support.program import regraft, run_model
from tflite_builder import Model, Operator, Options, Quantization, Tensor, serialize

SQUAREPLUS = """\
format: 1
op: Squareplus
doc: A smooth Relu that needs no exponential.
tags: [elementwise, unary]
inputs: {x: float}
outputs: {y: like x}
compute: y[i...] = (x[i...] + sqrt(x[i...] * x[i...] + 4)) / 2
"""
IMAGE = Quantization([0.05], [3])
SUMS = Quantization([0.04], [-5])
ACTIVATED = Quantization([0.021], [-128])
SCORES = Quantization([0.11], [7])

pytestmark = pytest.mark.slow


def convolution(x, quantization, seed):
    """A 3x3 layer with 4 channels in and out."""
    random = np.random.default_rng(seed)
    weights = random.integers(-127, 128, [4, 3, 3, 4], dtype=np.int8)
    w = Tensor(weights.shape, np.int8, Quantization([0.002], [0]), weights)
    bias = random.integers(-500, 500, 4, dtype=np.int32)
    b = Tensor([4], np.int32, Quantization([0.002 * x.quantization.scales[0]], [0]), bias)
    options = Options("Conv2DOptions", stride_h=1, stride_w=1)
    return Operator("CONV_2D", [x, w, b], [Tensor(x.shape, np.int8, quantization)], options)


def model_of(*operators):
    return serialize(Model(list(operators), operators[0].inputs[:1], operators[-1].outputs))


@pytest.mark.parametrize("target", ["c", "hls", "rtl-icarus", "ethos-u55-128"])
def test_a_new_activation_runs_on(target, tmp_path):
    first = convolution(Tensor([1, 8, 8, 4], np.int8, IMAGE), SUMS, seed=1)
    activation = Operator("Squareplus", first.outputs, [Tensor([1, 8, 8, 4], np.int8, ACTIVATED)])
    last = convolution(activation.outputs[0], SCORES, seed=2)
    model, rules = tmp_path / "model.tflite", tmp_path / "squareplus.yaml"
    model.write_bytes(model_of(first, activation, last))
    rules.write_text(SQUAREPLUS)

    # TensorFlow Lite Micro runs the two layers, and NumPy the activation between them.
    x = np.random.default_rng(0).integers(-128, 128, [1, 8, 8, 4], dtype=np.int8)
    real = (run_tflite_micro(model_of(first), [x])[0] + 5.0) * 0.04
    steps = np.round((real + np.sqrt(real * real + 4)) / 2 / 0.021) - 128
    want = run_tflite_micro(model_of(last), [np.int8(np.minimum(steps, 127))])[0]
    assert len(np.unique(want)) > 30

    np.testing.assert_array_equal(run_model(model, [x], target, "--rules", rules)[0], want)
    regraft("compile", model, "--target", target, "--rules", rules, "-o", tmp_path / "out")
    report = json.loads((tmp_path / "out/report.json").read_text())
    assert {node["placed_on"] for node in report["nodes"]} == {target}
    assert report.get("buffered_stages", 0) == 0
