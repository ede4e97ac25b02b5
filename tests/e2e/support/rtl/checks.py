"""Builds, lints and simulates the designs of the rtl target."""

import json

import onnx

from support.program import call, regraft


def saved(model, folder):
    onnx.save(model, folder / "model.onnx")
    return folder / "model.onnx"


def build(model, folder, *options, status=0):
    """Returns the report, or the error."""
    done = regraft("compile", model, "--target", "rtl", "-o", folder, *options, status=status)
    return done.stderr if status else json.loads((folder / "report.json").read_text())


def lint(folder):
    call("verilator", "--lint-only", "-Wall", *sorted(folder.glob("*.v")))


def run_bench(folder):
    sources = [*folder.glob("*.v"), *folder.glob("bench/*.v")]
    call("iverilog", "-g2005", "-o", "bench.vvp", *sources, cwd=folder)
    return call("vvp", "-n", "bench.vvp", cwd=folder).stdout


def assert_cycles_are_predicted(measured, report):
    for figure in ["cycles_per_frame", "latency_cycles"]:
        assert measured[figure] == report[figure], (figure, measured[figure], report[figure])
