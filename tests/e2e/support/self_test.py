"""Builds the self-test that `compile` wrote for a model named `mine`, and runs it."""

import re
import subprocess

import numpy as np
import yaml
from onnx.helper import make_node

from support.builds import settings_of
from support.onnx.builder import write_onnx
from support.program import ROOT, call, compile_model, regraft

STRICT = ["-std=c99", "-Wall", "-Wextra", "-Wpedantic", "-Werror"]
HEAD = """#include "mine.self_test.h"
static unsigned char arena[MINE_ARENA_BYTES] __attribute__((aligned(MINE_ARENA_ALIGNMENT)));
"""
# It runs before the harness of `regraft run`, which sets the board up and serves an NPU's driver.
ON_BOARD = """#include "platform.h"
static char text[32768];
static size_t length;
static int put(int character) { return text[length++] = (char)character; }
int __real_main(void);
int __wrap_main(void) {
  mine_self_test(arena, put);
  platform_store("$LOG", text, length);
  return __real_main();
}
"""


def compile_self_test(model, target, folder, *options):
    return compile_model(model, target, folder / "out", "--self-test", *options, name="mine")


def run_on_pc(folder, *flags, statement="mine_self_test(arena, putchar)"):
    """Returns the log, which is also saved as `board.log`."""
    (folder / "main.c").write_text(
        f"#include <stdio.h>\n{HEAD}int main(void) {{ return {statement}; }}\n"
    )
    sources = [folder / "main.c", *folder.glob("out/*.c")]
    call("gcc", *STRICT, *flags, "-I", folder / "out", *sources, "-lm", "-o", folder / "test")
    done = subprocess.run([folder / "test"], capture_output=True, timeout=100, check=False)
    (folder / "board.log").write_bytes(done.stdout)
    assert done.returncode == (0 if b"end: PASS" in done.stdout else 1)
    return done.stdout.decode()


def run_on_board(folder, processor, npu=None, flags=(), program=HEAD + ON_BOARD):
    """The same under QEMU. `npu` is a target, and the model, an input and any options for it."""
    log = folder / "board.log"
    (folder / "main.c").write_text(program.replace("$LOG", str(log)))
    settings = settings_of(processor)
    linker = [
        *settings.get("linker", settings["compiler"]),
        *(f"-I{path}" for path in (folder / "out", ROOT / "backends/ethos_u/stand_in")),
        *("-DREGRAFT_OWN_CACHE_FUNCTIONS", "-Wl,--wrap=main", *flags),
        *map(str, [folder / "main.c", *folder.glob("out/*.c")]),
    ]
    board = {"format": 1, "target": "board", "extends": processor, "settings": {"linker": linker}}
    (folder / "board.yaml").write_text(yaml.safe_dump(board))
    if npu:
        target, model, x, *options = npu
        options += ["--target", target, "--host", "board", "--run-on", "core"]
    else:
        node = make_node("Relu", ["x"], ["y"])
        model, x = write_onnx(folder / "idle.onnx", [node], {"x": [1]}, {"y": [1]}), np.float32([1])
        options = ["--target", "board"]
    np.save(folder / "x.npy", x)
    files = ["--rules", folder / "board.yaml", "--input", folder / "x.npy", "-o", folder / "run"]
    regraft("run", model, *options, *files)
    return log.read_bytes().decode()


def results_in(log):
    """Those of the layers, without the end of the run."""
    return re.findall(r"self-test layer \d+: [^,]*, (\w+),", log)[:-1]


def change_once(path, pattern, replace):
    text, count = re.subn(pattern, replace, path.read_text(), count=1)
    assert count == 1
    path.write_text(text)
