"""Layers of the rtl target that are unfolded in full, and so become graphs of adders."""

import re

import numpy as np
import pytest

from support.oracles import assert_same_outputs
from support.program import regraft, run_and_measure
from support.qonnx.builder import Net, run_qonnx, seeded_input
from support.qonnx.models import MODELS
from support.rtl.checks import build, lint, run_bench, saved

pytestmark = pytest.mark.slow

FASTEST = ["--cycles-per-frame", 1]

USERS_RULE = """
format: 1
rule: my-matrix
doc: Unfolds every dense layer.
phase: specialize
targets: [rtl]
priority: 1
match: y = integer.Dense(x, const w, to=_)
let:
  ranges: "tensor<int64>(_k < x.size, side < 2) { side == 0 ? x.dtype.min : x.dtype.max }"
kernel:
  generated: true
  call: CALL
  streams:
    x: {width: x.size}
    y: {width: y.size}
  figures: {cycles: 1}
"""


def tagger(bits=6, rounding="ROUND", batch=1):
    """As hls4ml's models are: every scale is a power of two, so there are many ties."""
    net = Net([batch, 7])
    x = net.quant("x", 2**-4, 7)
    for depth, units in [(7, 12), (12, 9), (9, 4)]:
        weights = net.quant(net.random.normal(0, 0.4, [depth, units]), 2**-3, 5)
        bias = net.quant(net.random.normal(0.2, 0.3, units), 2**-5, 8)
        sums = net.op("Add", net.op("MatMul", x, weights), bias)
        x = net.relu(sums, 2.0 ** (2 - bits), bits, rounding=rounding)
    return net.model(sums)


def implementations(folder):
    return re.findall(r"implementation: ([\w-]+)", (folder / "net_folding.yaml").read_text())[1:-1]


def assert_bench_passes(folder, frames):
    lint(folder)
    assert f"Frames: {frames}. Wrong words: 0." in run_bench(folder)


@pytest.mark.parametrize(
    ("bits", "rounding", "quantiser"),
    [
        (6, "ROUND", "rtl-unfolded-threshold"),
        (4, "HALF_UP", "rtl-unfolded-threshold"),
        (9, "ROUND", "rtl-unfolded-rescale"),
        (9, "HALF_UP", "streaming"),
    ],
)
def test_a_result_comes_in_every_cycle(bits, rounding, quantiser, tmp_path):
    model = tagger(bits, rounding, batch=60)
    path, x = saved(model, tmp_path), seeded_input(model)
    speed = ["--cycles-per-frame", 60, "--clock-mhz", 250]
    report = build(path, tmp_path, *speed)
    assert implementations(tmp_path) == (["rtl-unfolded-matrix", quantiser] * 3)[:-1]
    # Only the ports have FIFOs.
    assert (tmp_path / "net.v").read_text().count("rg_fifo") == 2
    lint(tmp_path)
    outputs, measured = run_and_measure(path, [x], "rtl-icarus", *speed)
    np.testing.assert_array_equal(outputs, run_qonnx(model, x))
    assert measured["cycles_per_frame"] == report["cycles_per_frame"] == 60
    assert measured["latency_cycles"] == report["latency_cycles"]


def test_the_clock_and_the_part_place_the_registers(tmp_path):
    path = saved(tagger(), tmp_path)
    latencies = []
    for part, clock in [("xc7z020", 5), ("xc7z020", 100), ("lfe5u-85f", 100), ("xc7z020", 900)]:
        options = ["--part", part, "--clock-mhz", clock, "--test-frames", 30]
        latencies.append(build(path, tmp_path / "out", *FASTEST, *options)["latency_cycles"])
        assert_bench_passes(tmp_path / "out", 30)
    assert latencies[0] == 3 and latencies == sorted(set(latencies))


@pytest.mark.parametrize(
    ("name", "cycles"), [("bipolar_mlp", 1), ("separable", 81), ("padded_offsets", 49)]
)
def test_convolutions_and_uneven_thresholds_unfold_too(name, cycles, tmp_path):
    model = MODELS[name]()
    path, x = saved(model, tmp_path), seeded_input(model)
    build(path, tmp_path, "--cycles-per-frame", cycles, "--test-frames", 3)
    assert "rtl-unfolded-matrix" in implementations(tmp_path)
    assert_bench_passes(tmp_path, 3)
    outputs, _ = run_and_measure(path, [x], "rtl-icarus", "--cycles-per-frame", cycles)
    assert_same_outputs(outputs, run_qonnx(model, x))


def test_the_folding_file_unfolds_a_layer_or_puts_a_fifo_back(tmp_path):
    path, out, folding = saved(tagger(), tmp_path), tmp_path / "out", tmp_path / "folding.yaml"
    fastest = build(path, out, *FASTEST)
    text = (out / "net_folding.yaml").read_text()
    first = re.findall(r"(\w+): .implementation: rtl-unfolded-matrix", text)[0]

    folding.write_text(f"{text}  {first}_y: 9\n")
    report = build(path, out, "--folding", folding, "--test-frames", 20)
    assert (out / "net.v").read_text().count("rg_fifo") == 3
    assert report["cycles_per_frame"] == 1 and report["ram_bytes"] > fastest["ram_bytes"]
    assert_bench_passes(out, 20)

    folding.write_text(f"format: 1\nstages:\n  {first}: {{implementation: rtl-unfolded-matrix}}\n")
    build(path, out, "--folding", folding, "--cycles-per-frame", 200, "--test-frames", 4)
    assert implementations(out).count("rtl-unfolded-matrix") == 1
    assert_bench_passes(out, 4)


def test_a_limit_finds_the_unfolded_design_that_needs_no_dsp(tmp_path):
    path = saved(tagger(), tmp_path)
    fastest = build(path, tmp_path, *FASTEST)
    luts = fastest["estimated_luts"] + fastest["estimated_ram_luts"]
    report = build(path, tmp_path, "--dsp-limit", 1, "--lut-limit", luts)
    assert report["cycles_per_frame"] == 1 and report["estimated_dsps"] == 0


def test_the_estimate_is_near_what_yosys_makes(tmp_path):
    """That holds only while Yosys keeps the adders apart, and packs the full adders into them."""
    net = Net([1, 3])
    x = net.relu(net.dense(net.quant("x", 0.1, 5), 3, 16, bits=5), 0.13, 4)
    x = net.dense(net.relu(net.dense(x, 16, 8, bits=5), 0.3, 2), 8, 1)
    report = build(saved(net.model(x), tmp_path), tmp_path, *FASTEST, "--synthesize")
    assert 0.8 < report["estimated_luts"] / report["measured_luts"] < 1.2


@pytest.mark.parametrize(
    ("call", "error"),
    [
        ("matrix_product(x, ranges, w, y)", None),
        ("matrix(x, ranges, w, y)", "must name one of matrix_product, rounded_lines, staircases"),
        ("matrix_product(x, w, y)", "must have the form"),
        ("matrix_product(x, ranges, ranges, y)", "a matrix of 12 x 7 as argument 3"),
        ("staircases(x, ranges, ranges, y)", "must give LOWEST"),
    ],
)
def test_a_users_rule_can_call_a_generator(call, error, tmp_path):
    path, rule = saved(tagger(), tmp_path), tmp_path / "rule.yaml"
    rule.write_text(USERS_RULE.replace("CALL", call))
    result = build(path, tmp_path / "out", "--rules", rule, status=1 if error else 0)
    if error:
        assert "my-matrix" in result and error in " ".join(result.split())
        return
    assert implementations(tmp_path / "out").count("my-matrix") == 3
    assert_bench_passes(tmp_path / "out", 2)
    rule.write_text(rule.read_text().replace("[rtl]", "[hls]"))
    options = ["--target", "hls", "--rules", rule, *FASTEST, "-o", tmp_path / "hls"]
    assert "`generated`" in regraft("compile", path, *options, status=1).stderr
