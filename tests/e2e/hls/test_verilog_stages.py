"""An hls design whose folding file has some of its stages in Verilog."""

import json
import re

import numpy as np
import onnx
import pytest

from support.oracles import assert_same_outputs
from support.program import ROOT, call, folder_contents, regraft, run_model
from support.qonnx.builder import run_qonnx, seeded_input
from support.qonnx.models import sequence

pytestmark = pytest.mark.slow

MIXED = """
  conv2_dense: {target: rtl-icarus, PE: 2, SIMD: 3}
  add10_add: {target: rtl-icarus, PE: 2}
"""
# Takes the commands of Vitis, and prints the files that it is given.
VITIS = """
proc unknown {command args} { if {$command eq "add_files"} { puts $args } }
source net.tcl
"""


@pytest.fixture
def model(tmp_path):
    onnx.save(sequence(), tmp_path / "model.onnx")
    return tmp_path / "model.onnx"


def folding(model, stages):
    path = model.with_name("folding.yaml")
    path.write_text(f"format: 1\nstages:\n  {stages.strip()}\n")
    return ["--folding", path]


def build(model, folder, *options, status=0):
    done = regraft("compile", model, "--target", "hls", "-o", folder, *options, status=status)
    return " ".join(done.stderr.split())


def test_a_block_and_a_pipeline_run_beside_the_cxx(model):
    x = seeded_input(sequence())
    outputs = run_model(model, [x], "hls", *folding(model, MIXED))
    assert_same_outputs(outputs, run_qonnx(sequence(), x))


def test_verilog_that_differs_from_its_model_is_named(model, tmp_path):
    blocks = ROOT / "rules/specialize/rtl"
    rule = (blocks / "movement.yaml").read_text().split("\n---\n")[0]
    (tmp_path / "mine.yaml").write_text(rule.replace("rule: rtl-pad", "rule: my-pad"))
    (tmp_path / "rg_pad.v").write_text(
        (blocks / "rg_pad.v").read_text().replace("= VALUE;", "= 1;")
    )
    options = folding(model, "conv2_pad: {target: rtl-icarus, implementation: my-pad}")
    x = tmp_path / "x.npy"
    np.save(x, seeded_input(sequence()))
    options += ["--rules", tmp_path / "mine.yaml", "--input", x, "-o", tmp_path / "out"]
    error = regraft("run", model, "--target", "hls", *options, status=1).stderr
    assert "the Verilog of 'conv2_pad' against its C++ model" in " ".join(error.split())


def test_vitis_gets_each_black_box_with_its_ports_and_memories(model, tmp_path):
    out = tmp_path / "out"
    build(model, out, *folding(model, MIXED))
    build(model, tmp_path / "again", "--folding", out / "net_folding.yaml")
    assert folder_contents(tmp_path / "again") == folder_contents(out)

    (tmp_path / "vitis.tcl").write_text(VITIS)
    out = out.rename(tmp_path / "moved")
    for _ in range(2):
        added = call("tclsh", tmp_path / "vitis.tcl", cwd=out).stdout
    boxes = re.findall(r"-blackbox (\S+)", added)
    assert boxes == ["net_conv2_dense.json", "net_add10_add.json"]
    (memory,) = re.findall(r'\("(/.*)"\)', (out / "net_conv2_dense_core.v").read_text())
    assert [f"{memory}.hex"] == [str(path) for path in out.glob("*.hex")]
    for name in boxes:
        box = json.loads((out / name).read_text())
        call("verilator", "--lint-only", "-Wall", *box["rtl_files"], cwd=out)
        wrapper = (out / f"{box['rtl_top_module_name']}.v").read_text()
        signals = [box["rtl_common_signal"], *(each["rtl_ports"] for each in box["c_parameters"])]
        assert {port for each in signals for port in each.values() if port} == set(
            re.findall(r"put wire (?:\S+ )?(\w+)", wrapper)
        )
        source = (out / box["c_files"][0]["c_file"]).read_text()
        assert f"void {box['c_function_name']}(" in source


@pytest.mark.parametrize(
    ("stage", "message"),
    [
        ("quant5_scale: {target: rtl}", "'quant5_scale' cannot be in Verilog. It reads or writes"),
        ("send_output_0: {target: rtl}", "It is not for a node of the model."),
        ("conv2_dense: {target: c}", "'c' is not a target for Verilog."),
        ("conv2_dense: {implementation: hls-matrix-vector, target: rtl}", "be rtl-matrix-vector"),
    ],
)
def test_a_stage_that_cannot_be_verilog_is_refused(stage, message, model, tmp_path):
    error = build(model, tmp_path / "out", *folding(model, stage), status=1)
    assert "folding.yaml:3:" in error and message in error
