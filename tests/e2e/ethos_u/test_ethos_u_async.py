"""--async: C that starts the NPU and returns. The stand-in computes nothing before the wait."""

import re

import numpy as np
import pytest

from support.ethos_u.models import Net, processor_at_both_ends, sandwich, skip_connections
from support.oracles import assert_same_outputs, run_tflite_micro
from support.program import DIGITS, ROOT, c_files, call, compile_model, run_model
from support.self_test import STRICT, change_once, run_on_board
from tflite_builder import serialize

pytestmark = pytest.mark.slow

TARGET = "ethos-u55-128"
# It logs what each call returns, and then the output.
POLLING = """#include <stdio.h>
#include <string.h>
#include "mine.h"
#include "platform.h"
static unsigned char arena[MINE_ARENA_BYTES] __attribute__((aligned(MINE_ARENA_ALIGNMENT)));
static char text[8192];
static int length;
static void note(int number) { length += sprintf(text + length, "%d ", number); }
int __real_main(void);
int __wrap_main(void) {
  mine_job job;
  memset(&job, 0xA5, sizeof job);
  memset(mine_input_0(arena), 7, MINE_INPUT_0_BYTES);
  mine_start(&job, arena);
  for (int k = 0; k < 7; ++k) note(mine_poll(&job));
  note(mine_wait(&job));
  for (int k = 0; k < MINE_OUTPUT_0_BYTES; ++k) note(mine_output_0(arena)[k]);
  platform_store("$LOG", text, length);
  return __real_main();
}
"""
FAILING_ONCE = """#include "ethosu_driver.h"
int __real_ethosu_wait(struct ethosu_driver *driver, bool block);
int __wrap_ethosu_wait(struct ethosu_driver *driver, bool block) {
  static int ends;
  const int status = __real_ethosu_wait(driver, block);
  return status == 0 && ends++ == 0 ? -1 : status;
}
"""
RUNNING = 3


@pytest.fixture
def model(tmp_path):
    (tmp_path / "model.tflite").write_bytes(serialize(sandwich(Net())))
    compile_model(
        tmp_path / "model.tflite", TARGET, tmp_path / "out", "--async", "--host=c", name="mine"
    )
    return tmp_path / "model.tflite"


def poll(model, more="", flags=()):
    """Returns the statuses, and whether the output is right."""
    x = np.full((1, 9, 7, 3), 7, np.int8)
    log = run_on_board(model.parent, "c", (TARGET, model, x), flags, POLLING + more)
    numbers = [int(word) for word in log.split()]
    (expected,) = run_tflite_micro(model.read_bytes(), [x], 1)
    return numbers[:8], numbers[8:] == expected.ravel().tolist()


def test_polls_take_a_run_through_both_streams_and_the_node_between(model):
    # The stand-in is busy the first two times that it is asked about a stream.
    assert poll(model) == ([RUNNING] * 3 + [0] * 5, True)


def test_a_failure_ends_the_job_and_frees_the_driver(model):
    statuses, _ = poll(model, FAILING_ONCE, ["-Wl,--wrap=ethosu_wait"])
    assert statuses == [RUNNING] + [2] * 7


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        (r"  if \(status == 1\) return MINE_RUNNING;", "", "invalidated before the NPU was done"),
        (r"  regraft_clean_dcache\(job->arena.*", "", "the arena was not cleaned"),
        (r"  job->driver = driver;", r"\g<0> job->regions[2] = 0;", "the regions were lost"),
    ],
)
def test_the_stand_in_notices_a_broken_contract(model, old, new, complaint):
    change_once(model.parent / "out/mine_npu.c", old, new)
    with pytest.raises(AssertionError, match=complaint):
        poll(model)


def test_the_stand_in_notices_a_missing_invalidation(model):
    change_once(model.parent / "out/mine_npu.c", r"  regraft_invalidate_dcache\(job->arena.*", "")
    assert not poll(model)[1]


@pytest.mark.parametrize(
    ("make", "target", "options"),
    [
        (skip_connections, "ethos-u55-64", ["--memory-mode=Sram_Only", "--run-on=pc"]),
        (processor_at_both_ends, "ethos-u85-256", ["--memory-mode=Dedicated_Sram"]),
    ],
)
def test_a_run_gives_the_same_results(tmp_path, make, target, options):
    net = Net()
    graph, inputs = make(net), net.random_inputs()
    (tmp_path / "model.tflite").write_bytes(serialize(graph))
    outputs = run_model(tmp_path / "model.tflite", inputs, target, "--async", *options)
    assert_same_outputs(outputs, run_tflite_micro(serialize(graph), inputs, len(graph.outputs)))


def test_the_c_builds_for_either_driver_and_has_no_state_of_its_own(model):
    flags = [*STRICT, "-O2", f"-I{ROOT}/backends/ethos_u/stand_in", "-mcpu=cortex-m55", "-c"]
    folder = model.parent / "out"
    for define, reserve in [("-DONE", "driver"), ("-DETHOSU_MULTI_VARIANT", "driver_ex")]:
        call("arm-none-eabi-gcc", *flags, define, "mine.c", "mine_npu.c", cwd=folder)
        symbols = call("arm-none-eabi-nm", "mine.o", "mine_npu.o", cwd=folder).stdout
        wanted = {f"reserve_{reserve}", "invoke_async", "wait", "release_driver"}
        assert set(re.findall(r" U ethosu_(\w+)", symbols)) == wanted
        assert not re.search(" [bBdDC] ", symbols)


def test_a_model_with_no_node_on_the_npu_has_the_functions_too(tmp_path):
    options = ["--async", "--host=c"]
    (source,) = compile_model(DIGITS / "digits.onnx", TARGET, tmp_path, *options)
    call("gcc", *STRICT, "-c", source, cwd=tmp_path)
    assert " T net_poll" in call("nm", "net.o", cwd=tmp_path).stdout


def test_without_the_option_the_c_has_none_of_it(model):
    compile_model(model, TARGET, model.parent / "plain")
    assert not re.search("net_job|_async", "".join(c_files(model.parent / "plain").values()))
