"""The rtl target: whole models in simulation, the files of a design, and what is refused."""

import os

import numpy as np
import pytest

from support.oracles import assert_same_outputs
from support.program import DIGITS, call, folder_contents, regraft, run_and_measure, run_model
from support.qonnx.builder import Net, run_qonnx, seeded_input
from support.qonnx.models import MODELS
from support.rtl import campaign
from support.rtl.checks import assert_cycles_are_predicted, build, lint, run_bench, saved

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("name", MODELS)
def test_models_give_their_results_in_the_predicted_cycles(name, tmp_path):
    model = MODELS[name]()
    path, x = saved(model, tmp_path), seeded_input(model)
    speed = ["--cycles-per-frame", 2000]
    report = build(path, tmp_path / "out", *speed)
    lint(tmp_path / "out")
    outputs, measured = run_and_measure(path, [x], "rtl-icarus", *speed)
    assert_same_outputs(outputs, run_qonnx(model, x))
    assert_cycles_are_predicted(measured, report)


@pytest.mark.parametrize(("name", "cycles"), [("separable", 81), ("sequence", 18)])
def test_wide_foldings_keep_frames_apart(name, cycles, tmp_path):
    model = saved(MODELS[name](), tmp_path)
    build(model, tmp_path, "--cycles-per-frame", cycles, "--test-frames", 4)
    lint(tmp_path)
    assert "Frames: 4. Wrong words: 0." in run_bench(tmp_path)


@pytest.mark.parametrize("kind", range(len(campaign.KINDS)))
def test_a_random_design_agrees_with_the_interpreter(kind, seed, tmp_path):
    campaign.check(seed * len(campaign.KINDS) + kind, tmp_path)


def test_verilator_runs_an_int8_model(tmp_path):
    model, x = DIGITS / "digits.tflite", np.load(DIGITS / "samples/int8/5.npy")
    report = build(model, tmp_path)
    lint(tmp_path)
    outputs, measured = run_and_measure(model, [x], "rtl")
    np.testing.assert_array_equal(outputs[0], run_model(model, [x], "reference")[0])
    assert_cycles_are_predicted(measured, report)


@pytest.mark.parametrize("cycles", [1, 7, 50])
def test_the_bench_passes_on_its_data_and_fails_on_other(cycles, tmp_path):
    model = saved(MODELS["bipolar_mlp"](), tmp_path)
    out = tmp_path / "out"
    report = build(model, out, "--cycles-per-frame", cycles, "--test-frames", 8, "--name", "mlp")
    lint(out)
    log = run_bench(out)
    assert f"frame 0 ends after {report['latency_cycles']} cycles" in log
    assert "Frames: 8. Wrong words: 0." in log
    expected = out / "bench/mlp_output_0.hex"
    text = expected.read_text()
    expected.write_text(text[:-2] + ("1" if text[-2] == "0" else "0") + "\n")
    assert "Frames: 8. Wrong words: 1." in run_bench(out)


def test_yosys_and_a_strict_c_compiler_take_the_files(tmp_path):
    build(saved(MODELS["convnet"](), tmp_path), tmp_path)
    script = "read_verilog *.v; hierarchy -check -top net; proc; check -assert"
    call("yosys", "-q", "-p", script, cwd=tmp_path)
    call("cc", "-std=c99", "-Wall", "-Wextra", "-Werror", "-c", "net_host.c", cwd=tmp_path)


def test_a_second_design_replaces_the_first(tmp_path):
    build(saved(MODELS["convnet"](), tmp_path), tmp_path / "used")
    model = saved(MODELS["bipolar_mlp"](), tmp_path)
    build(model, tmp_path / "used")
    build(model, tmp_path / "fresh")
    assert folder_contents(tmp_path / "used") == folder_contents(tmp_path / "fresh")


def test_names_from_the_model_stay_text(tmp_path):
    model = MODELS["bipolar_mlp"]()
    for node in model.graph.node:
        node.name = 'verilator x\nendmodule `error */ /* synthesis translate_off */ "\\'
    build(saved(model, tmp_path), tmp_path)
    lint(tmp_path)
    assert "Wrong words: 0." in run_bench(tmp_path)
    assert "cannot name the top module" in build(
        tmp_path / "model.onnx", tmp_path / "out", "--name", "wire", status=1
    )


def test_the_host_does_a_first_layer_of_floats_unless_there_is_a_grid(tmp_path):
    net = Net([1, 6])
    model = net.model(net.dense(net.relu(net.dense("x", 6, 5), 0.21, 3), 5, 4))
    path, x = saved(model, tmp_path), seeded_input(model)
    assert any("--grid" in note for note in build(path, tmp_path / "floats")["notes"])
    assert_same_outputs(run_model(path, [x], "rtl-icarus"), run_qonnx(model, x))
    report = build(path, tmp_path / "grid", "--grid", "x=int8,0.125")
    assert report["lanes"] == 2
    assert not any("--grid" in note for note in report["notes"])


def test_floats_in_the_middle_are_refused_by_name(tmp_path):
    net = Net([1, 6])
    x = net.op("Softmax", net.dense(net.quant("x", 0.1, 4), 6, 5))
    model = net.model(net.dense(net.quant(x, 0.1, 4), 5, 4))
    next(node for node in model.graph.node if node.op_type == "Softmax").name = "culprit"
    error = " ".join(build(saved(model, tmp_path), tmp_path / "out", status=1).split())
    assert "between its integer layers: Softmax 'culprit'" in error and "--target hls" in error
    assert not (tmp_path / "out").exists()


def test_a_missing_simulator_is_named(tmp_path):
    arguments = ["--target", "rtl", "--input", DIGITS / "samples/int8/5.npy", "-o", tmp_path]
    environment = os.environ | {"PATH": str(tmp_path)}
    done = regraft("run", DIGITS / "digits.tflite", *arguments, env=environment, status=1)
    assert "needs verilator" in done.stderr
