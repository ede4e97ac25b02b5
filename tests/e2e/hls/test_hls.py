"""The hls target: whole models in C simulation, folding, FIFOs and the files of a project."""

import json
import os
import re

import numpy as np
import onnx
import pytest

from hls_headers import hls_headers
from support.oracles import assert_same_outputs
from support.program import DIGITS, ROOT, call, folder_contents, regraft, run_model
from support.qonnx.builder import Net, run_qonnx, seeded_input
from support.qonnx.models import MODELS

YOLO = ROOT / "examples/yolo"

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def residual(tmp_path_factory):
    """The model's file, with an input and the expected output beside it."""
    path = tmp_path_factory.mktemp("residual") / "model.onnx"
    model = MODELS["residual"]()
    onnx.save(model, path)
    np.save(path.with_name("x.npy"), seeded_input(model))
    np.save(path.with_name("y.npy"), run_qonnx(model, seeded_input(model))[0])
    return path


def build(model, folder, *options, status=0, target="hls"):
    """Returns the report, or the error."""
    done = regraft("compile", model, "--target", target, "-o", folder, *options, status=status)
    return done.stderr if status else json.loads((folder / "report.json").read_text())


def run_as_threads(model, folder, *options, status=0):
    arguments = ["--input", model.with_name("x.npy"), "--simulation", "threads", "-o", folder]
    return regraft("run", model, "--target", "hls", *arguments, *options, status=status)


def fifo_depths(folder):
    lines = re.findall(r"STREAM variable=(\w+) depth=(\d+)", (folder / "net.cpp").read_text())
    return {name: int(depth) for name, depth in lines}


@pytest.mark.parametrize("name", MODELS)
def test_every_stage_streams_and_keeps_up(name, tmp_path):
    onnx.save(MODELS[name](), tmp_path / "model.onnx")
    report = build(tmp_path / "model.onnx", tmp_path / "out", "--cycles-per-frame", 700)
    assert report["buffered_stages"] == 0
    assert report["cycles_per_frame"] == report["slowest_stage_cycles"] <= 700


def test_residual_network_runs_as_threads(residual, tmp_path):
    report = build(residual, tmp_path / "design", "--cycles-per-frame", 600)
    run_as_threads(residual, tmp_path, "--cycles-per-frame", 600)
    want = np.load(residual.with_name("y.npy"))
    assert_same_outputs([np.load(tmp_path / "output_0.npy")], [want])
    measured = json.loads((tmp_path / "measurements.json").read_text())
    assert measured["slowest_stage_iterations"] == report["slowest_stage_cycles"]
    assert measured["cycles_per_frame"] == report["cycles_per_frame"]


def test_a_shallow_skip_fifo_is_named(residual, tmp_path):
    build(residual, tmp_path / "design")
    forks = {
        name: depth for name, depth in fifo_depths(tmp_path / "design").items() if "fork" in name
    }
    skip = max(forks, key=forks.get)
    folding = tmp_path / "folding.yaml"
    folding.write_text(f"format: 1\nfifos: {{{skip}: 2}}\n")
    blame = f"The FIFO '{skip}' is full at a depth of 2"
    assert blame in build(residual, tmp_path / "out", "--folding", folding, status=1)
    threaded = run_as_threads(residual, tmp_path / "out", "--folding", folding, status=1).stderr
    assert "Deadlock: every stage is waiting" in threaded and blame in threaded
    assert not (tmp_path / "out").exists()


def test_the_bench_passes_on_its_data_and_fails_on_other(tmp_path):
    build(DIGITS / "digits.tflite", tmp_path, "--name", "digits", "--cycles-per-frame", 2000)
    flags = ["-std=c++14", "-Wall", "-Werror", "-Wno-unknown-pragmas", "-isystem", hls_headers()]
    call("c++", *flags, "digits.cpp", "digits_bench.cpp", "-o", "bench", cwd=tmp_path)
    assert call(tmp_path / "bench", cwd=tmp_path).stdout == "Frames: 2. Wrong elements: 0.\n"
    expected = bytearray((tmp_path / "digits_expected.bin").read_bytes())
    expected[-1] ^= 1
    (tmp_path / "digits_expected.bin").write_bytes(expected)
    assert "Wrong elements: 1." in call(tmp_path / "bench", cwd=tmp_path, status=1).stdout
    for name in re.findall(r"add_files (?:-tb )?(\S+)", (tmp_path / "digits.tcl").read_text()):
        assert (tmp_path / name).exists()


@pytest.mark.parametrize(
    ("variables", "options", "message"),
    [
        ({}, [], "name their folder with --hls-include or REGRAFT_HLS_INCLUDE"),
        ({"REGRAFT_HLS_INCLUDE": "gone"}, [], "REGRAFT_HLS_INCLUDE 'gone' is not a folder with"),
        ({"REGRAFT_HLS_INCLUDE": "gone"}, ["--hls-include", "lost"], "--hls-include 'lost' is not"),
        # Only a run that has found the headers gets as far as the aim.
        ({"XILINX_HLS": "."}, ["--cycles-per-frame", 1], "cannot reach 1 cycle"),
        ({"XILINX_VITIS": "."}, ["--cycles-per-frame", 1], "cannot reach 1 cycle"),
    ],
)
def test_where_run_looks_for_the_headers(variables, options, message, residual, tmp_path):
    (tmp_path / "include").symlink_to(hls_headers())
    options = ["--target", "hls", "--input", residual.with_name("x.npy"), "-o", "out", *options]
    environment = {"PATH": os.environ["PATH"]} | variables
    done = regraft("run", residual, *options, cwd=tmp_path, env=environment, status=1)
    assert message in done.stderr


def test_letterbox_and_nms_are_stages_of_one_design():
    image = np.zeros([1, 96, 128, 3], np.uint8)
    image[0, 6:28, 4:26, 1] = image[0, 60:84, 90:114, 0] = 255
    results = [
        run_model(YOLO / "squares.onnx", [image], target, "--rules", YOLO)
        for target in ["hls", "reference"]
    ]
    assert results[0][0].shape == (2, 6)
    assert_same_outputs(*results)


def test_a_frame_that_breaks_a_requirement_is_refused(tmp_path):
    graph = """<ir_version: 8, opset_import: ["": 17]>
    pick (float[3] x, int64[2] at) => (float[2] y) { y = Gather(x, at) }"""
    onnx.save(onnx.parser.parse_model(graph), tmp_path / "model.onnx")
    np.save(tmp_path / "x.npy", np.float32([1, 2, 3]))
    np.save(tmp_path / "at.npy", np.int64([0, 3]))
    inputs = ["--input", tmp_path / "x.npy", "--input", tmp_path / "at.npy"]
    done = regraft(
        "run", tmp_path / "model.onnx", "--target", "hls", *inputs, "-o", tmp_path, status=1
    )
    assert "refused these inputs" in done.stderr


def test_a_faster_aim_takes_more_lanes(residual, tmp_path):
    slow = build(residual, tmp_path, "--frames-per-second", 20000, "--clock-mhz", 100)
    assert "create_clock -period 10\n" in (tmp_path / "net.tcl").read_text()
    fast = build(residual, tmp_path, "--cycles-per-frame", 200)
    assert fast["cycles_per_frame"] <= 200 < slow["cycles_per_frame"] <= 5000
    assert fast["lanes"] > slow["lanes"]
    assert "hls-parallel-window" in (tmp_path / "net_report.txt").read_text()
    assert "<- bottleneck" in (tmp_path / "net_report.txt").read_text()


def test_an_aim_out_of_reach_names_the_stage_and_the_best(residual, tmp_path):
    error = build(residual, tmp_path, "--cycles-per-frame", 99, status=1)
    # The padded image has 10 x 10 pixels.
    assert re.search(r"best possible is 100, which the stage '\w+_pad'", error)
    assert build(residual, tmp_path, "--cycles-per-frame", 100)["cycles_per_frame"] == 100


def test_resource_limits(residual, tmp_path):
    limit = build(residual, tmp_path, "--cycles-per-frame", 100)["estimated_luts"] * 2 // 3
    fitted = build(residual, tmp_path, "--lut-limit", limit)
    assert fitted["estimated_luts"] <= limit and fitted["cycles_per_frame"] > 100
    error = build(residual, tmp_path, "--lut-limit", limit, "--cycles-per-frame", 100, status=1)
    assert f"The best that fits is {fitted['cycles_per_frame']} cycles" in error
    assert "even for its slowest folding" in build(residual, tmp_path, "--lut-limit", 9, status=1)


def test_the_estimates_must_fit_a_known_part(residual, tmp_path):
    luts = build(residual, tmp_path, "--cycles-per-frame", 100)["estimated_luts"] * 2 // 3
    part = {"family": "xc7", "luts": luts, "brams": 99, "dsps": 999}
    settings = {"parts": {"xc1": part}, "cycles_per_frame": 100}
    target = {"format": 1, "target": "board", "extends": "hls", "settings": settings}
    (tmp_path / "board.yaml").write_text(json.dumps(target))

    def on_part(part, *options, status=0):
        options = ["--rules", tmp_path / "board.yaml", "--part", part, *options]
        return build(residual, tmp_path, *options, status=status, target="board")

    fitted = on_part("xc1-a")
    assert fitted["estimated_luts"] <= luts and fitted["cycles_per_frame"] > 100
    error = on_part("xc1-a", "--cycles-per-frame", 100, status=1)
    assert re.search(rf"LUT, which is more than the {luts} of the part xc1-a.*'\w+_dense'", error)
    assert f"fits is {fitted['cycles_per_frame']} cycles" in error and "--part" in error
    assert on_part("xc1-a", "--lut-limit", 2 * luts)["cycles_per_frame"] == 100
    assert on_part("xc12-a")["cycles_per_frame"] == 100


def test_a_target_has_its_own_prices_script_and_pragmas(residual, tmp_path):
    def on_board(status=0, **keys):
        target = {"format": 1, "target": "board", "extends": "hls"} | keys
        (tmp_path / "board.yaml").write_text(json.dumps(target))
        options = ["--rules", tmp_path / "board.yaml", "--part", "other"]
        return build(residual, tmp_path / "out", *options, status=status, target="board")

    usual = on_board()
    (tmp_path / "own.tcl").write_text("set_top {name}\nset_part {part}\n")
    prices = {"operation": "[0, 0, is_float ? 1000 : 0]", "memory": "[0, 1000, 0]"}
    dear = on_board(settings={"prices": prices, "script": "own.tcl"})
    assert dear["estimated_dsps"] >= 1000 > usual["estimated_dsps"]
    assert dear["estimated_brams"] >= 1000 > usual["estimated_brams"]
    assert (tmp_path / "out/net.tcl").read_text() == "set_top net\nset_part other\n"
    assert "`prices.memory` must be" in on_board(1, settings={"prices": {"memory": "[bits]"}})
    assert "`size`" in on_board(1, settings={"prices": {"memory": "[size, 0, 0]"}})
    assert "PIPELINE" in on_board(1, sets={"hls_pragmas": ["DATAFLOW"]})


def test_a_wide_unit_reads_its_weights_from_several_banks(tmp_path):
    net = Net([1, 31])
    model = net.model(net.dense(net.quant("x", 0.25, 4), 31, 18, bits=8))
    onnx.save(model, tmp_path / "model.onnx")
    aim = ["--cycles-per-frame", 1]
    build(tmp_path / "model.onnx", tmp_path, *aim, "--part", "xcu250-figd2104-2L-e")
    # 31 x 18 weights of 8 bits fill 140 chunks.
    assert "_weights[1][2][70]" in (tmp_path / "net_constants.h").read_text()
    x = seeded_input(model)
    assert_same_outputs(run_model(tmp_path / "model.onnx", [x], "hls", *aim), run_qonnx(model, x))


def test_a_dependence_distance_that_is_too_long_is_found(tmp_path):
    """So the stated one is the true one, for an image of two columns."""
    net = Net([1, 1, 6, 2])
    model = net.model(net.conv(net.quant("x", 0.25, 4), 1, 1, kernel=(2, 2)))
    onnx.save(model, tmp_path / "model.onnx")
    np.save(tmp_path / "x.npy", seeded_input(model))
    for name in ["window.yaml", "window.hpp", "parallel_window.hpp"]:
        text = (ROOT / "rules/specialize/hls" / name).read_text()
        (tmp_path / name).write_text(text.replace("DISTANCE: distance", "DISTANCE: distance + 1"))
    options = ["--rules", tmp_path / "window.yaml", "--input", tmp_path / "x.npy", "-o", tmp_path]
    error = regraft("run", tmp_path / "model.onnx", "--target", "hls", *options, status=1).stderr
    found = re.search(
        r"`ring` .* distance of (\d+), but states a dependence distance of (\d+)", error
    )
    assert int(found[2]) == int(found[1]) + 1


def test_the_folding_file_gives_the_same_design_back(residual, tmp_path):
    build(residual, tmp_path / "first", "--cycles-per-frame", 600)
    text = (tmp_path / "first/net_folding.yaml").read_text().replace("\n#  ", "\n  ")
    # As Notepad saves it.
    (tmp_path / "saved.yaml").write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    build(residual, tmp_path / "second", "--folding", tmp_path / "saved.yaml")
    assert folder_contents(tmp_path / "first") == folder_contents(tmp_path / "second")


@pytest.fixture(scope="module")
def first_unit(residual):
    build(residual, residual.with_name("design"))
    text = (residual.with_name("design") / "net_folding.yaml").read_text()
    return re.search(r"(\w+): \{implementation: hls-matrix-vector", text)[1]


def test_the_rest_keeps_up_with_an_edited_stage(residual, first_unit, tmp_path):
    (tmp_path / "edit.yaml").write_text(f"format: 1\nstages:\n  {first_unit}: {{PE: 2, SIMD: 9}}\n")
    report = build(residual, tmp_path / "out", "--folding", tmp_path / "edit.yaml")
    assert report["cycles_per_frame"] == 8 * 8 * (4 // 2) * (27 // 9)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("stages: {}", "says `format: 1`"),
        ("format: 2", "reads format 1, not 2"),
        ("format: 1\nstage: {}", "Did you mean `stages`?"),
        ("format: 1\nstages:\n  gone: {PE: 1}", "The design has no stage 'gone'"),
        ("format: 1\nstages:\n  UNIT: {PE: 3}", "it can be 1, 2, 4."),
        ("format: 1\nstages:\n  UNIT: {pe: 2}", "has no setting 'pe'"),
        ("format: 1\nstages:\n  UNIT: {PE: 1}\n  UNIT: {PE: 2}", "edit.yaml:4:3:"),
        ("format: 1\nfifos:\n  UNIT_y: 1", "'1' is not a depth"),
        ("format: 1\nfifos:\n  gone: 4", "no FIFO 'gone'"),
    ],
)
def test_mistakes_in_a_folding_file(text, message, residual, first_unit, tmp_path):
    (tmp_path / "edit.yaml").write_text(text.replace("UNIT", first_unit))
    assert message in build(
        residual, tmp_path / "out", "--folding", tmp_path / "edit.yaml", status=1
    )
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("options", "status", "message"),
    [
        (["--part", "x; exit"], 2, "is not a part's name"),
        (["--name", "class"], 1, "cannot name the top function"),
        (["--cycles-per-frame", 900, "--frames-per-second", 9], 2, "not both"),
    ],
)
def test_bad_options(options, status, message, residual, tmp_path):
    assert message in build(residual, tmp_path, *options, status=status)


def test_a_users_block_is_checked_for_the_synthesisable_subset(residual, tmp_path):
    for name in ["threshold.yaml", "threshold.hpp"]:
        text = (ROOT / "rules/specialize/hls" / name).read_text()
        (tmp_path / name).write_text(text.replace("level < LEVELS", "level < reached"))
    error = build(residual, tmp_path / "out", "--rules", tmp_path / "threshold.yaml", status=1)
    assert re.search(r"block_threshold.hpp:\d+: This loop does not count up to a constant", error)


def test_a_node_whose_name_has_no_ascii_letter_is_not_taken_for_its_block(tmp_path):
    node = onnx.helper.make_node("Concat", ["a", "b"], ["y"], name="拼接", axis=1)
    a, b, y = (
        onnx.helper.make_tensor_value_info(name, onnx.TensorProto.INT8, [1, size])
        for name, size in {"a": 2, "b": 3, "y": 5}.items()
    )
    graph = onnx.helper.make_graph([node], "joining", [a, b], [y])
    model = onnx.helper.make_model(graph, opset_imports=[onnx.helper.make_opsetid("", 17)])
    onnx.save(model, tmp_path / "model.onnx")
    build(tmp_path / "model.onnx", tmp_path)
    assert "rg::concat" in (tmp_path / "net.cpp").read_text()
