"""What finds a fault on a board: --serial, the self-test's inner layers, and offsets."""

import itertools
import json
import re

import pytest

from support.ethos_u.models import Net, sandwich, tower
from support.ethos_u.vela_peer import disassemble
from support.oracles import assert_same_outputs, run_tflite_micro
from support.program import compile_model, regraft, run_model
from support.self_test import HEAD, ON_BOARD, change_once, compile_self_test, run_on_board
from tflite_builder import serialize

pytestmark = pytest.mark.slow

U55 = "ethos-u55-128"
SETUPS = {
    "whole": (U55,),
    # This chip loses its tables with each operation that has none.
    "cascade": ("ethos-u55-32", "--optimize=ram"),
    "chains": ("ethos-u85-256", "--optimize=ram"),
    "fast": ("ethos-u65-512", "--memory-mode=Dedicated_Sram", "--fast-ram-limit=16K"),
}
# An NPU that goes wrong on one value of a register, in whatever stream it comes.
FAULTY_NPU = """#include <string.h>
#include "ethosu_driver.h"
typedef int invoker(struct ethosu_driver *, const void *, int, uint64_t *, const size_t *,
                    int, void *);
invoker __real_ethosu_invoke_v3, __wrap_ethosu_invoke_v3;
int __wrap_ethosu_invoke_v3(struct ethosu_driver *driver, const void *payload, int bytes,
                            uint64_t *regions, const size_t *sizes, int count, void *user) {
  static uint32_t words[65536] __attribute__((aligned(16)));
  memcpy(words, payload, bytes);
  for (int k = 0; k < bytes / 4 && user == arena; ++k) {
    if (words[k] == $WORD) $FAULT;
  }
  return __real_ethosu_invoke_v3(driver, words, bytes, regions, sizes, count, user);
}
"""
OFM_ZERO_POINT = 0x118
# One bit of the arena is wrong after one call of the driver.
ONE_WRONG_BIT = """void __real_regraft_invalidate_dcache(void *start, size_t bytes);
void __wrap_regraft_invalidate_dcache(void *start, size_t bytes) {
  static int calls;
  __real_regraft_invalidate_dcache(start, bytes);
  if (calls++ == $CALL) arena[$ADDRESS] ^= 1;
}
"""


def write_model(folder, make=tower):
    net = Net()
    (folder / "model.tflite").write_bytes(serialize(make(net)))
    return folder / "model.tflite", net.random_inputs()


def operations_in(path):
    return disassemble(path)["streams"][0]["operations"]


class Board:
    """The self-test of `tower`, with the simulator for an NPU."""

    def __init__(self, folder, target, *options):
        self.folder = folder
        self.model, (x,) = write_model(folder)
        self.options = ["--target", target, "--host=c", *options]
        compile_self_test(self.model, target, folder, "--host=c", *options)
        self.npu = (target, self.model, x, *options)

    def run(self, zero_point=None, fault="words[k] += 9 << 16"):
        flags, program = ["-DSTAND_IN_FAST_BYTES=65536"], HEAD + ON_BOARD
        if zero_point is not None:
            word = str(zero_point << 16 | OFM_ZERO_POINT)
            program += FAULTY_NPU.replace("$WORD", word).replace("$FAULT", fault)
            flags.append("-Wl,--wrap=ethosu_invoke_v3")
        return run_on_board(self.folder, "c", self.npu, flags, program)

    def change_byte(self, array, position, change):
        """In an array of mine_npu.c."""
        gap = r"(?:\s|//.*\n)*"
        pattern = rf"({array}\[\d+\] NPU_DATA = \{{{gap}(?:0x..,{gap}){{{position}}})(0x..)"
        path = self.folder / "out/mine_npu.c"
        change_once(path, pattern, lambda found: f"{found[1]}{change(int(found[2], 0)):#04x}")


def inner_results(log):
    return {name: result for result, name in re.findall(r"layer \d+\.\d+: (\w+), ([^~\r]*)", log)}


def first_that_differs(log):
    return re.search(r"first layer that differs is [\d.]+, ([^,~]+)", log)[1]


@pytest.mark.parametrize(
    ("setup", "zero_point", "name"),
    [
        ("whole", 2, "wide"),
        ("cascade", 3, "middle"),
        ("chains", 4, "narrow to total"),
        ("fast", 4, "narrow"),
    ],
)
def test_the_self_test_names_the_layer_that_the_npu_gets_wrong(tmp_path, setup, zero_point, name):
    board = Board(tmp_path, *SETUPS[setup])
    log = board.run()
    assert "end: PASS" in log and set(inner_results(log).values()) == {"right"}
    log = board.run(zero_point)
    assert "end: FAIL" in log and first_that_differs(log) == name
    assert inner_results(log)["stem"] == "right" and inner_results(log)[name] == "WRONG"
    # The operations that it names are those of the stream that ships.
    last = int(re.search(r"(\d+) of commands_0", log)[1])
    operations = operations_in(tmp_path / "out/mine_npu.c")
    assert operations[last]["node"].startswith(name.split()[-1])
    if setup == "cascade":
        names = [op["node"] for op in operations]
        assert "middle" in names[names.index("narrow") :], "the layers do not take turns"


def last_address_in(ofm):
    """Of a map of bytes, which may wrap round a ring."""
    y, x, channel = (size - 1 for size in ofm["shape"])
    base, y = (ofm["bases"][0], y) if y < ofm["height0"] else (ofm["bases"][2], y - ofm["height0"])
    brick, channel = divmod(channel, 16) if ofm["layout"] == "NHCWB16" else (0, channel)
    return base + y * ofm["stride_y"] + x * ofm["stride_x"] + brick * ofm["stride_c"] + channel


def test_the_self_test_finds_one_wrong_bit_at_the_end_of_a_stripe(tmp_path):
    board = Board(tmp_path, *SETUPS["cascade"])
    kernels = [
        each for each in enumerate(operations_in(tmp_path / "out/mine_npu.c")) if "ofm" in each[1]
    ]
    segments = [
        list(group)[-1] for _, group in itertools.groupby(kernels, lambda each: each[1]["node"])
    ]
    # The last that wraps, if any does.
    wraps = [op["ofm"]["height0"] < op["ofm"]["shape"][0] for _, op in segments[:-2]]
    segment = max(range(len(wraps)), key=lambda k: (wraps[k], k))
    number, operation = segments[segment]
    # The whole stream takes the first call.
    fault = ONE_WRONG_BIT.replace("$CALL", str(1 + segment))
    program = HEAD + ON_BOARD + fault.replace("$ADDRESS", str(last_address_in(operation["ofm"])))
    log = run_on_board(tmp_path, "c", board.npu, ["-Wl,--wrap=regraft_invalidate_dcache"], program)
    assert "end: FAIL" in log and f" {number} of commands_0" in log
    assert operation["node"].startswith(first_that_differs(log))


def test_the_self_test_names_a_damaged_constant_and_profile_reads_that(tmp_path):
    board = Board(tmp_path, U55, "--memory-mode=Sram_Only", "--async")
    layer = next(op for op in operations_in(tmp_path / "out/mine.tflite") if op["node"] == "middle")
    # The second byte of a bias.
    board.change_byte("constants", layer["records"][0]["base"] + 1, lambda byte: byte ^ 64)
    assert first_that_differs(board.run()) == "middle"
    log = ["--log", tmp_path / "board.log", "--json"]
    profile = json.loads(regraft("profile", board.model, *board.options, *log, status=1).stdout)
    results = {node["name"]: node["result"] for node in profile["nodes"]}
    assert (results["stem"], results["wide"], results["middle"]) == ("right", "right", "wrong")


def test_a_fault_that_only_the_whole_stream_has_is_told_apart(tmp_path):
    board = Board(tmp_path, U55)
    commands = regraft("disassemble", tmp_path / "out/mine_npu.c", "--commands").stdout
    offset = int(re.search(r"(\d+) +OFM_ZERO_POINT +0x0003", commands)[1])
    board.change_byte("commands_0", 32 + offset + 2, lambda byte: byte + 9)
    log = board.run()
    assert "end: FAIL" in log and set(inner_results(log).values()) == {"right"}
    assert "its layers are right one at a time" in log


def test_the_self_test_names_the_layer_at_which_the_driver_fails(tmp_path):
    log = Board(tmp_path, U55).run(3, fault="return -1")
    assert re.search(r"the driver failed in layer 0\.\d, middle", log) and "end: FAIL" in log
    assert inner_results(log)["stem"] == "right" and inner_results(log)["head"] == "unchecked"


@pytest.mark.parametrize("setup", ["cascade", "chains", "fast"])
def test_serial_changes_only_the_waits(tmp_path, setup):
    model, inputs = write_model(tmp_path)
    target, *options = SETUPS[setup]
    compile_model(model, target, tmp_path / "usual", *options)
    compile_model(model, target, tmp_path / "serial", *options, "--serial")
    usual, serial = (operations_in(tmp_path / name / "net.tflite") for name in ("usual", "serial"))

    def work(operations):
        timing = ("offset", "estimate", "block_dependency")
        busy = (op for op in operations if "in_flight" not in op)
        return [{key: value for key, value in op.items() if key not in timing} for op in busy]

    assert work(serial) == work(usual)
    assert any(op.get("block_dependency") for op in usual)
    assert not any(op.get("block_dependency") or op.get("in_flight") for op in serial)
    # D and K are waits, and c is an operation whose result goes into a chain.
    letters = "".join(
        op["op"][0]
        if "in_flight" in op
        else "d"
        if op["op"] == "DMA"
        else "c"
        if is_chained(op)
        else "k"
        for op in serial
    )
    assert re.fullmatch("(dD|c*kK)+", letters) and ("c" in letters) == (setup == "chains")
    report = json.loads((tmp_path / "serial/report.json").read_text())
    assert sum(n["estimated_cycles"] for n in report["nodes"]) == report["estimated_npu_cycles"]
    expected = run_tflite_micro(model.read_bytes(), inputs, 1)
    assert_same_outputs(run_model(tmp_path / "serial/net.tflite", inputs, "reference"), expected)


def is_chained(operation):
    return "chain_buffer" in operation["ofm"]


def place_at(path, offset):
    return disassemble(path, "--offset", offset)["streams"]


def test_an_offset_leads_to_its_node_in_both_forms(tmp_path):
    compile_model(write_model(tmp_path)[0], U55, tmp_path)
    commands = regraft("disassemble", tmp_path / "net.tflite", "--commands").stdout
    offset = int(re.search(r"(\d+) +OFM_ZERO_POINT +0x0004", commands)[1])
    (place,) = place_at(tmp_path / "net_npu.c", offset)
    assert place_at(tmp_path / "net.tflite", hex(offset)) == [place]
    assert (place["command"], place["operation"]["node"]) == ("OFM_ZERO_POINT", "narrow")
    assert "middle" in [op["node"] for op in place["in_flight"]]
    text = regraft("disassemble", tmp_path / "net.tflite", "--offset", offset).stdout
    assert "CONV, of the node 'narrow'" in text
    start = operations_in(tmp_path / "net.tflite")[place["operation"]["number"]]["offset"]
    assert re.search(rf"\b{start} +CONV", commands)
    listing = regraft("disassemble", tmp_path / "net.tflite").stdout
    assert re.search(rf"\b{start} +'narrow' +CONV", listing)
    assert b"narrow" not in (tmp_path / "net.tflite").read_bytes()

    end = disassemble(tmp_path / "net.tflite")["command_bytes"]
    assert place_at(tmp_path / "net_npu.c", end - 4)[0]["command"] == "STOP"
    assert place_at(tmp_path / "net_npu.c", end)[0]["command"] is None
    for wrong, status, advice in [
        (end + 4, 1, "past the end"),
        (6, 2, "multiple of 4"),
        ("x", 2, "qread"),
    ]:
        done = regraft("disassemble", tmp_path / "net_npu.c", "--offset", wrong, status=status)
        assert advice in done.stderr


def test_a_file_with_other_commands_than_the_c_has_its_names_too(tmp_path):
    model, _ = write_model(tmp_path)
    compile_model(model, U55, tmp_path, "--separate-io-regions", "--output-format=raw", "--serial")
    operations = operations_in(tmp_path / "net.npz")
    assert (operations[-2]["node"], operations[-2]["ofm"]["region"]) == ("head", 4)
    compile_model(model, U55, tmp_path, "--cop-format=COP2")
    assert operations_in(tmp_path / "net.tflite") == operations_in(tmp_path / "net_npu.c")


def test_with_serial_only_one_operation_is_suspect(tmp_path):
    compile_model(write_model(tmp_path)[0], U55, tmp_path, "--serial")
    work, wait, after = operations_in(tmp_path / "net_npu.c")[-4:-1]
    (place,) = place_at(tmp_path / "net_npu.c", wait["offset"])
    assert [op["node"] for op in place["in_flight"]] == [work["node"]]
    assert place_at(tmp_path / "net_npu.c", after["offset"])[0]["in_flight"] == []


def test_names_stay_text_and_are_taken_only_for_the_same_commands(tmp_path):
    name = 'a"}; 0x00, \\\n// From offset 0, the node "b".??/'
    model, inputs = write_model(tmp_path, lambda net: sandwich(net.call(name)))
    run_model(model, inputs, U55, "--run-on=pc")
    compile_model(model, U55, tmp_path / "usual")
    compile_model(model, U55, tmp_path / "serial", "--serial")
    assert {op["node"] for op in operations_in(tmp_path / "usual/net.tflite")} == {name}
    assert len(place_at(tmp_path / "usual/net_npu.c", 0)) == 2
    other = disassemble(tmp_path / "usual/net.tflite", "--nodes", tmp_path / "serial/net_npu.c")
    assert "node" not in other["streams"][0]["operations"][0]
    change_once(tmp_path / "usual/net_npu.c", "0x43, 0x4f, 0x50, 0x31,", "")
    done = regraft("disassemble", tmp_path / "usual/net_npu.c", status=1)
    assert "commands_0 does not have its" in done.stderr
