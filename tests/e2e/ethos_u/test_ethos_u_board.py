"""What Arm's driver, TensorFlow Lite Micro and the NPU's registers ask of an Ethos-U target."""

import re

import numpy as np
import pytest
import tflite

from support.ethos_u.models import compile_and_compare, sandwich
from support.ethos_u.vela_peer import disassemble
from support.program import DIGITS, regraft

# What the processor computes is then no tensor of the model.
TURNED = """
format: 1
rule: normalize-sideways
doc: Pixels are normalised one by one, in any order.
phase: simplify
match: y = tfl.L2Normalization(x)
where:
  - {require: "x.shape[1] > x.shape[2]", because: The image must be upright.}
rewrite: |
  let turned = Transpose(x, perm=[0, 2, 1, 3])
  Transpose(tfl.L2Normalization(turned, quant=y.quant), perm=[0, 2, 1, 3])
"""


def region_bytes(file):
    """Those of the arena and the fast memory, as the interpreter tells them to the driver."""
    graph = tflite.Model.GetRootAs(file.read_bytes()).Subgraphs(0)
    return [graph.Tensors(graph.Operators(0).Inputs(k)).Shape(0) for k in (2, 3)]


def wide_in_the_middle(net):
    return net.model(net.conv(net.conv(net.input(1, 16, 16, 2), 32), 2))


def test_a_board_with_little_fast_memory_takes_the_default_file(tmp_path):
    report = compile_and_compare(tmp_path, wide_in_the_middle, target="ethos-u65-256")
    assert region_bytes(tmp_path / "net.tflite") == [report["ram_bytes"], 16]
    assert report["tflite_arena_bytes"] == report["ram_bytes"]


def test_the_interpreters_arena_has_room_for_the_fast_memory(tmp_path):
    options = [wide_in_the_middle, "--memory-mode", "Dedicated_Sram"]
    report = compile_and_compare(tmp_path, *options, target="ethos-u65-256")
    needed = max(region_bytes(tmp_path / "net.tflite"))
    assert report["ram_bytes"] < needed == report["tflite_arena_bytes"]
    assert f"tensor arena of {needed} bytes" in " ".join(report["notes"])
    compile_and_compare(tmp_path, *options, "--ram-limit", needed // 2, target="ethos-u65-256")
    assert max(region_bytes(tmp_path / "net.tflite")) <= needed // 2


def test_a_minimum_has_a_scale_of_its_own(tmp_path):
    def make(net):
        a, b = net.input(1, 4, 4, 8), net.input(1, 4, 4, 8)
        return net.model(net.minimum(net.add(a, b), b))

    compile_and_compare(tmp_path, make)
    commands = regraft("disassemble", tmp_path / "net.tflite", "--commands").stdout
    scales = re.findall(r"OFM_SCALE +(\w+) +(\w+)", commands)
    assert len(scales) == 2 and scales[-1] == ("0x0000", "0x00000001")


def test_no_more_blocks_are_unfinished_than_a_result_has(tmp_path):
    def make(net):
        return net.model(net.conv(net.conv(net.input(1, 2, 2, 8), 128, size=1), 8, size=1))

    compile_and_compare(tmp_path, make)
    listing = disassemble(tmp_path / "net.tflite")["streams"][0]["operations"]
    first, second = (op for op in listing if "block" in op)
    blocks = np.prod(-(-np.array(first["ofm"]["shape"]) // first["block"]))
    assert second["block_dependency"] <= blocks


def pruned_around_the_processor(net):
    x = net.conv(net.input(1, 8, 7 * 1025, 4), 16, size=1)
    y = net.conv(net.max_pool(x, 7), 4)
    net.operators[-1].inputs[1].data[..., 4:] = 0
    return net.model(y)


@pytest.mark.parametrize(
    ("make", "rule"),
    [(pruned_around_the_processor, "prune-through-channelwise"), (sandwich, "normalize-sideways")],
)
def test_a_rule_that_changes_the_processors_node_is_left_out_of_the_file(tmp_path, make, rule):
    (tmp_path / "rule.yaml").write_text(TURNED)
    report = compile_and_compare(tmp_path, make, "--rules", tmp_path / "rule.yaml")
    assert re.search(rf"net\.tflite is compiled without [^.]*{rule}", " ".join(report["notes"]))
    listing = disassemble(tmp_path / "net.tflite")
    assert listing["cpu_operators"] == 1
    assert all("node" in op for stream in listing["streams"] for op in stream["operations"])


def own_board(folder, setting):
    """The setting is on line 5."""
    text = f"format: 1\ntarget: mine\nextends: ethos-u55-128\nsettings:\n  {setting}\n"
    (folder / "mine.yaml").write_text(text)
    return ["--rules", folder / "mine.yaml"]


@pytest.mark.parametrize(
    ("setting", "complaint"),
    [
        ("banks: 48", "`banks` must be 24, since the `config_word` is that of ethos-u55-128"),
        ("bank_granules: [2, 4, 4, 4]", "`bank_granules` must be 4, 8, 8, 12"),
        ("config_word: 0x30001807", "must be that of an Ethos-U55, U65 or U85"),
        ("memories: {sram: {bytes_per_cycle: 0}}", "`memories.sram.bytes_per_cycle` must be"),
        ("memories: {flash: {latency_cycles: 9}}", "`flash` is not a key of `memories`"),
    ],
)
def test_a_wrong_setting_is_an_error_at_its_line(tmp_path, setting, complaint):
    options = ["--target", "mine", *own_board(tmp_path, setting), "-o", tmp_path / "out"]
    said = regraft("compile", DIGITS / "digits.tflite", *options, status=1).stderr
    assert "mine.yaml:5:" in said
    assert complaint in said
    assert not (tmp_path / "out").exists()


def test_faster_flash_changes_the_estimate_but_no_result(tmp_path):
    usual = compile_and_compare(tmp_path, sandwich)
    options = own_board(tmp_path, "memories: {external: {bytes_per_cycle: 8}}")
    faster = compile_and_compare(tmp_path, sandwich, *options, target="mine")
    assert faster["estimated_npu_cycles"] < usual["estimated_npu_cycles"]
