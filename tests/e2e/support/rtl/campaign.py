"""Random graphs and operators as Verilog, at random foldings, against the interpreter.

A seed decides the kind and the folding. Each that fails is kept, with its design.
"""

import argparse
import os
import re
import shutil
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np

from support.oracles import assert_same_outputs
from support.program import REGRAFT, run_and_measure, run_model
from support.rtl.checks import assert_cycles_are_predicted, build, lint, run_bench
from support.rtl.graphs import qonnx_graph, tflite_graph
from support.rtl.operators import random_operator
from support.tflite.layers import pick

KINDS = [qonnx_graph, tflite_graph, random_operator]
# One of each family, since that decides the multipliers and the memories.
PARTS = ["xczu3eg", "xc7z020", "lfe5u-85f", "ice40up5k"]
ANY_SIZE = [word for name in ("lut", "bram", "dsp") for word in (f"--{name}-limit", "10000000")]


def fastest_folding(model, folder, options):
    options = [*options, *ANY_SIZE, "--test-frames", "0", "--cycles-per-frame"]
    command = [REGRAFT, "compile", model, "--target", "rtl", "-o", folder, *options, "1"]
    error = subprocess.run(command, capture_output=True, text=True).stderr
    if error:
        best = re.search(r"best\s+possible\s+is\s+(\d+)", error)
        build(model, folder, *options, best[1] if best else 1)
    return (folder / "net_folding.yaml").read_text()


def slow_down(rng, line):
    """Gives a stage a divisor of each width that its line has, or leaves it to regraft."""
    stage, _, settings = line.partition(":")
    if rng.random() < 0.15:
        return f"{stage}: {{}}"
    kept = []
    for name, text in re.findall(r"(PE|SIMD|WIDTH): (\d+)", settings):
        width = pick(rng, [k for k in range(1, int(text) + 1) if int(text) % k == 0])
        kept.append(f"{name}: {width}")
        # Only a matrix unit's second width is free of its first.
        if width < int(text) and "matrix" not in settings:
            break
    return f"{stage}: {{{', '.join(kept)}}}"


def check(seed, folder, target="rtl-icarus"):
    model, inputs, options = KINDS[seed % len(KINDS)](seed, folder)
    expected = run_model(model, inputs, "reference", *options)
    rng = np.random.default_rng(seed)
    options += ["--part", pick(rng, PARTS)]
    lines = fastest_folding(model, folder / "design", options).splitlines()
    # Stages that stay at their fastest may be unfolded, and joined without FIFOs.
    share = pick(rng, [0, 0.3, 0.8, 0.8, 1])
    folding = [
        slow_down(rng, line) if line.startswith("  ") and rng.random() < share else line
        for line in lines
    ]
    (folder / "folding.yaml").write_text("\n".join(folding))
    options += ["--folding", folder / "folding.yaml"]

    report = build(model, folder / "design", *options, "--test-frames", 2)
    lint(folder / "design")
    outputs, measured = run_and_measure(model, inputs, target, *options)
    assert_same_outputs(outputs, expected)
    # `run` repeats one frame, and so would miss a stage that keeps something from the last.
    log = run_bench(folder / "design")
    assert "Frames: 2. Wrong words: 0." in log, log
    assert_cycles_are_predicted(measured, report)


def report_on(seed, failures, target):
    folder = failures / f"rtl_{seed}"
    folder.mkdir(parents=True, exist_ok=True)
    try:
        check(seed, folder, target)
    except AssertionError as failure:
        return f"{folder}: {failure}\n"
    shutil.rmtree(folder)
    return ""


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("first", type=int, nargs="?", default=0, help="the first seed")
    parser.add_argument("end", type=int, nargs="?", default=300, help="the seed after the last")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("--target", default="rtl-icarus", help="rtl simulates with Verilator")
    parser.add_argument("--failures", type=Path, default=Path("build/failed_graphs"))
    arguments = parser.parse_args()
    seeds = range(arguments.first, arguments.end)
    job = partial(report_on, failures=arguments.failures.absolute(), target=arguments.target)
    failed = 0
    with ProcessPoolExecutor(arguments.jobs) as pool:
        for report in pool.map(job, seeds):
            failed += bool(report)
            print(report, end="", flush=True)
    print(f"{len(seeds)} designs, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
