"""Vela's raw .npz file, and COP2 with regions for inputs and outputs: its files, and then ours."""

import json
import re
import struct

import numpy as np
import pytest

from support.ethos_u.models import MODELS, compile_and_compare, npu_only, sandwich, write_model
from support.ethos_u.vela_peer import EditableModel, compile_with_vela, disassemble, operations_of
from support.oracles import assert_same_outputs, run_oracle, run_tflite_micro_steps
from support.program import compile_model, regraft, run_model
from support.random.networks import write_network
from support.tflite.draws import Draw
from support.tflite.typed_layers import lstm
from tflite_builder import serialize

U55, U65, U85 = "ethos-u55-128", "ethos-u65-512", "ethos-u85-256"
COP2 = ["--cop-format", "COP2"]
APART = [*COP2, "--separate-io-regions"]
RAW = ["--output-format", "raw"]
DEDICATED = ["--memory-mode", "Dedicated_Sram"]


def several_ends(net):
    """No size is a multiple of 16, and neither end is in the order of its use."""
    a, b, c = net.input(1, 5, 3, 3), net.input(1, 5, 3, 7), net.input(1, 5, 3, 7)
    total = net.add(c, b)
    wide = net.conv(net.add(total, net.conv(a, 7)), 9)
    return net.model(net.conv(wide, 2), total, wide)


def several_streams(net):
    last, total, wide = several_ends(net).outputs
    return net.model(net.add(net.normalize(total), net.conv(net.normalize(wide), 7)), last)


def views_at_the_ends(net):
    """Results that would share their bytes in an arena."""
    x = net.input(1, 6, 4, 4)
    y = net.conv(x, 4)
    ends = [net.reshape(y, 1, 96), y, net.reshape(x, 1, 96), net.add(y, y)]
    return net.model(*ends, net.reverse(y), net.reverse(net.reshape(y, 1, 3, 4, 8)))


def assert_raw_file_gives(file, inputs, expected):
    outputs = run_model(file, inputs, "reference")
    assert_same_outputs(
        [y.reshape(z.shape) for y, z in zip(outputs, expected, strict=True)], expected
    )


@pytest.mark.parametrize("make", [several_ends, several_streams])
@pytest.mark.parametrize(
    ("chip", "options"), [(U55, COP2), (U55, APART), (U65, APART), (U85, APART)]
)
def test_velas_cop2_files_run(tmp_path, make, chip, options):
    model, inputs, expected = write_model(tmp_path, make)
    compiled = compile_with_vela(model, tmp_path, chip, options=options)
    regions = {op["ofm"]["region"] for op in operations_of(disassemble(compiled)) if "ofm" in op}
    assert (4 in regions) == (options == APART)
    assert_same_outputs(run_model(compiled, inputs, "reference"), expected)


@pytest.mark.parametrize("make", [*MODELS, several_streams, views_at_the_ends])
def test_a_file_with_regions_for_its_ends_computes_the_model(tmp_path, make):
    compile_and_compare(tmp_path, make, *APART)
    for operation in operations_of(disassemble(tmp_path / "net.tflite")):
        assert operation.get("ofm", {}).get("region") != 3


@pytest.mark.parametrize(("chip", "options"), [(U55, ["--optimize", "ram"]), (U85, DEDICATED)])
def test_a_random_network_with_regions_for_its_ends(tmp_path, chip, options, seed):
    model = tmp_path / "model.tflite"
    image = write_network(model, [seed, 7], is_quantized=True)
    compile_model(model, chip, tmp_path, "--separate-io-regions", *options)
    outputs = run_model(tmp_path / "net.tflite", [image], "reference")
    assert_same_outputs(outputs, run_oracle(model, [image]))


@pytest.mark.parametrize(
    ("chip", "both", "ours"), [(U55, [], []), (U65, COP2, DEDICATED), (U85, APART, DEDICATED)]
)
def test_the_raw_file_has_what_velas_has(tmp_path, chip, both, ours):
    model, inputs, expected = write_model(tmp_path, several_ends)
    compile_model(model, chip, tmp_path, *RAW, *both, *ours)
    files = [compile_with_vela(model, tmp_path, chip, options=RAW + both), tmp_path / "net.npz"]
    for file in files:
        assert_raw_file_gives(file, inputs, expected)
    theirs, mine = (dict(np.load(file, allow_pickle=True)) for file in files)
    assert mine.keys() == theirs.keys()
    for key, array in theirs.items():
        if array.size == 0:
            assert len(mine[key]) == 0
        elif (
            key.endswith("_data")
            or key.endswith("_offset")
            or ("scratch" in key and "region" not in key)
        ):
            assert (mine[key].dtype.kind, mine[key].shape) == (array.dtype.kind, array.shape)
        else:
            assert repr(mine[key]) == repr(array)
    # Only the lengths, and the size of the fast memory, may differ.
    words = [0, 1, 3, 4, 6, 7, 8, 9, 10, 11, 12, 14, 15] if both else range(7)
    headers = [np.frombuffer(each["cmd_data"].tobytes(), "<u4") for each in (mine, theirs)]
    assert headers[0][words].tolist() == headers[1][words].tolist()
    if both:
        assert headers[0][13] == mine["scratch_fast_size"] > 0
    listing, report = disassemble(files[1]), json.loads((tmp_path / "report.json").read_text())
    assert listing["fast_ram_bytes"] == mine["scratch_fast_size"]
    assert f"net.npz needs {mine['scratch_size']} bytes" in " ".join(report["notes"])
    assert not (tmp_path / "net.tflite").exists()


def bare_sum(net):
    """It has no constants, and an input that nothing reads."""
    a, _, b = (net.input(1, 3, 3, 5) for _ in range(3))
    total = net.add(b, a)
    return net.model(total, net.reshape(total, 45))


@pytest.mark.parametrize("make", [npu_only, bare_sum])
@pytest.mark.parametrize("options", [[], APART])
def test_a_raw_file_with_views_computes_the_model(tmp_path, make, options):
    model, inputs, expected = write_model(tmp_path, make)
    compile_model(model, U55, tmp_path, *RAW, *options)
    assert_raw_file_gives(tmp_path / "net.npz", inputs, expected)
    with np.load(tmp_path / "net.npz") as arrays:
        assert len(arrays["weight_data"].tobytes()) % 16 == 0


def test_the_states_of_an_lstm_are_the_variables_of_a_raw_file(tmp_path):
    draw = Draw("raw lstm", "int8", 0)
    contents = serialize(draw.model(lstm(draw, [1, 3, 5, 7])))
    (tmp_path / "model.tflite").write_bytes(contents)
    compile_model(tmp_path / "model.tflite", U55, tmp_path, *RAW)
    arrays = dict(np.load(tmp_path / "net.npz", allow_pickle=True))
    notes = " ".join(json.loads((tmp_path / "report.json").read_text())["notes"])
    states = [
        np.full(np.prod(shape) * width, int(byte, 16), np.uint8).view(f"i{width}")
        for byte, shape, width in zip(
            re.findall(r"0x\w\w", notes),
            arrays["variable_shape"],
            arrays["variable_elem_size"],
            strict=True,
        )
    ]
    # As inputs and outputs too, they can be carried from one run of the simulator to the next.
    for field in ("shape", "elem_size", "region", "offset"):
        variables, arrays[f"variable_{field}"] = arrays[f"variable_{field}"], []
        for end in ("input", "output"):
            arrays[f"{end}_{field}"] = np.concatenate([arrays[f"{end}_{field}"], variables])
    np.savez(tmp_path / "open.npz", **arrays)
    steps = draw.rng.integers(-128, 128, [2, *arrays["input_shape"][0][3:]], np.int8)
    for x, expected in zip(steps, run_tflite_micro_steps(contents, [steps], 1)[0], strict=True):
        y, *states = run_model(tmp_path / "open.npz", [x, *states], "reference")
        assert_same_outputs([y.reshape(expected.shape)], [expected])
    arguments = ["compile", tmp_path / "model.tflite", "--target", U55, "-o", tmp_path, *APART]
    assert "Give only --cop-format COP2" in regraft(*arguments, status=1).stderr


def test_a_raw_file_cannot_hold_the_processors_work(tmp_path):
    model, _, _ = write_model(tmp_path, sandwich)
    said = regraft("compile", model, "--target", U55, *RAW, "-o", tmp_path / "out", status=1).stderr
    assert "L2Normalization" in said and "runs on the processor" in said
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({"input_offset": [1 << 20]}, "its input 0 lies outside its region"),
        ({"output_region": [1, 1]}, "its arrays for the outputs differ in length"),
        ({"scratch_shape": [-1]}, "scratch_shape must hold integers"),
        ({"weight_data": b"few"}, "the checker found"),
    ],
)
def test_a_wrong_raw_file_is_refused(tmp_path, change, complaint):
    compile_model(write_model(tmp_path, npu_only)[0], U55, tmp_path, *RAW)
    np.savez_compressed(
        tmp_path / "bad.npz", **{**np.load(tmp_path / "net.npz", allow_pickle=True), **change}
    )
    assert complaint in regraft("disassemble", tmp_path / "bad.npz", status=1).stderr


@pytest.mark.parametrize(
    ("word", "value", "complaint"),
    [
        (1, 2, "version 2 of COP2"),
        (2, 1 << 30, "cut off"),
        (4, 9, "lacks its configuration or its commands"),
        (7, 0, "no VEUM metadata"),
        (12, 3, "unknown features"),
    ],
)
def test_a_wrong_cop2_header_is_refused(tmp_path, word, value, complaint):
    compile_model(write_model(tmp_path, npu_only)[0], U55, tmp_path, *COP2)
    model = EditableModel(tmp_path / "net.tflite")
    model.payload[word] = value
    assert complaint in regraft("disassemble", model.save(tmp_path / "bad.tflite"), status=1).stderr


def test_a_later_minor_version_may_have_other_entries(tmp_path):
    compile_model(write_model(tmp_path, npu_only)[0], U55, tmp_path, *COP2)
    entries = EditableModel(tmp_path / "net.tflite").payload[4:].tobytes()
    entries = struct.pack("<II5s3x", 9, 5, b"later") + entries
    (tmp_path / "payload").write_bytes(struct.pack("<4sHHQ", b"COP2", 1, 3, len(entries)) + entries)
    # A bare payload has no names of nodes.
    for names in tmp_path.glob("net[._]n*"):
        names.unlink()
    assert operations_of(disassemble(tmp_path / "payload")) == operations_of(
        disassemble(tmp_path / "net.tflite")
    )
