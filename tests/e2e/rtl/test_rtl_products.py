"""The matrix and depthwise units of the rtl target, with each way to multiply and each memory."""

import json

import numpy as np
import pytest

from support.oracles import assert_same_outputs
from support.program import run_and_measure
from support.qonnx.builder import Net, run_qonnx
from support.rtl.checks import assert_cycles_are_predicted, build, lint, saved

pytestmark = pytest.mark.slow

AMD, ECP5, ICE40 = "xc7z020clg400-1", "lfe5u-25f-6bg256c", "ice40up5k-sg48"


def operands(net, shape, x_bits, w_bits):
    """Negative bits are those of a signed type. The weights reach both ends of theirs."""
    weights = net.random.uniform(-1.2, 1.2, shape) * 2 ** (abs(w_bits) - (w_bits < 0))
    return (
        net.quant("x", 1, abs(x_bits), signed=x_bits < 0),
        net.quant(weights, 1, abs(w_bits), signed=w_bits < 0),
    )


def assert_is_exact(net, y, stage, folding, part, folder):
    model = net.model(y)
    (folder / "folding.yaml").write_text(json.dumps({"format": 1, "stages": {stage: folding}}))
    options = ["--folding", folder / "folding.yaml", "--part", part]
    report = build(saved(model, folder), folder / "out", *options)
    lint(folder / "out")
    x = net.random.normal(0, 1, net.shape) * 2.0 ** net.random.integers(0, 10, net.shape)
    inputs = [x.astype(np.float32)]
    outputs, measured = run_and_measure(folder / "model.onnx", inputs, "rtl-icarus", *options)
    assert_same_outputs(outputs, run_qonnx(model, inputs[0]))
    assert_cycles_are_predicted(measured, report)


@pytest.mark.parametrize(
    ("x_bits", "w_bits", "folding", "part"),
    [
        (-1, -1, {"PE": 2, "SIMD": 7}, AMD),
        (-1, -2, {"PE": 6, "SIMD": 5}, AMD),
        (2, -1, {"PE": 1, "SIMD": 35}, ICE40),
        (-2, -2, {"PE": 2, "SIMD": 5, "MEMORY": "block"}, ECP5),
        (3, -3, {"PE": 3, "SIMD": 1}, ICE40),
        (-8, -1, {"PE": 6, "SIMD": 35}, AMD),
        (-1, -7, {"PE": 2, "SIMD": 5}, AMD),
        (4, 5, {"PE": 2, "SIMD": 7, "PER_DSP": 0}, AMD),
        (8, -8, {"PE": 2, "SIMD": 5, "PER_DSP": 0}, AMD),
        (8, -8, {"PE": 6, "SIMD": 1, "PER_DSP": 2, "MEMORY": "block"}, AMD),
        (-4, -4, {"PE": 3, "SIMD": 7, "PER_DSP": 3}, AMD),
        (-8, 8, {"PE": 2, "SIMD": 5, "PER_DSP": 1}, ECP5),
    ],
)
def test_a_matrix_unit_is_exact(x_bits, w_bits, folding, part, tmp_path):
    net = Net([3, 35])
    y = net.op("MatMul", *operands(net, [35, 6], x_bits, w_bits))
    assert_is_exact(net, y, f"{y}_dense", folding, part, tmp_path)


@pytest.mark.parametrize(
    ("x_bits", "w_bits", "folding", "part"),
    [
        (-8, -8, {"PE": 1, "PER_DSP": 1, "MEMORY": "block"}, ICE40),
        (4, -4, {"PE": 2, "PER_DSP": 0}, ECP5),
        (2, -2, {"PE": 10, "SIMD": 3}, AMD),
    ],
)
def test_a_depthwise_unit_is_exact(x_bits, w_bits, folding, part, tmp_path):
    net = Net([1, 10, 3, 4])
    y = net.op("Conv", *operands(net, [10, 1, 2, 3], x_bits, w_bits), group=10)
    assert_is_exact(net, y, f"{y}_depthwise", folding, part, tmp_path)


def test_what_a_part_lacks_is_traded_for_luts(tmp_path):
    net = Net([1, 64])
    model = saved(net.model(net.op("MatMul", *operands(net, [64, 64], -8, -8))), tmp_path)
    speed = ["--cycles-per-frame", 512]
    usual = build(model, tmp_path, *speed)
    assert usual["estimated_dsps"] == usual["lanes"] / 2 and usual["estimated_brams"] > 0
    for option, figure in [("--dsp-limit", "estimated_dsps"), ("--bram-limit", "estimated_brams")]:
        traded = build(model, tmp_path, *speed, option, 0)
        assert traded[figure] == 0 and traded["estimated_luts"] > usual["estimated_luts"]
        assert traded["cycles_per_frame"] == 512
