"""Measures regraft beside its peers, and writes docs/targets/benchmarks.md with its plot."""

import argparse
import json
import sys
import time
from dataclasses import asdict
from pathlib import Path

import cortex_m
import cortex_m_kinds
import fpga
import models
import npu
import plot
import rewriting
import scalar
import vectors
import x86
import x86_int8
from section import ROOT, Section

# Each has the names of its MODELS, and a run() that takes those which were found.
SECTIONS = {
    "cortex-m": cortex_m,
    "kinds": cortex_m_kinds,
    "scalar": scalar,
    "x86": x86,
    "x86-int8": x86_int8,
    "vectors": vectors,
    "ethos-u": npu,
    "hls": fpga,
    "rewrite": rewriting,
}
# rtl.py and quantization.py have commands of their own.
PAGE_ORDER = [*SECTIONS, "rtl", "quantization"]
# The latest result of each section, so that one can be run alone.
RESULTS = Path(__file__).with_name("results.json")

INTRODUCTION = """\
# Benchmarks

This page compares each target with the tool that you might use in its place.
[The last section](#running-the-benchmarks) says how to measure it all again.

![For each comparison below, the peer's cost over regraft's](benchmarks.svg)

A bar is a geometric mean over the models, and a dot is one model."""

METHOD = """\
## Running the benchmarks

`./dev bench --models FOLDER` measures all of this but the Verilog and the quantising, and writes
this page. To measure only a part, name its sections, which are {names}.

The models are not in this repository. Save each one in the folder as `NAME/model.tflite` or
`NAME/model.onnx`. If the folder lacks some of a section's models, the figures for the others are
printed, and this page stays as it is.

The public models come from the GitHub repositories below, under their own licences. Those that we
converted or exported are not published, so put a model of the same kind in their place.

{models}"""


def write_page(results: dict[str, Section]) -> None:
    sections = [results[name] for name in PAGE_ORDER if name in results]
    method = METHOD.format(
        names=", ".join(f"`{name}`" for name in SECTIONS), models=models.listing()
    )
    parts = [INTRODUCTION, *(section.text for section in sections), method]
    (ROOT / "docs/targets/benchmarks.md").write_text("\n\n".join(parts) + "\n")
    gains = {row: values for section in sections for row, values in section.gains.items()}
    plot.draw(gains, ROOT / "docs/targets/benchmarks.svg")


def record(name: str, section: Section) -> None:
    results = json.loads(RESULTS.read_text()) | {name: asdict(section)}
    RESULTS.write_text(json.dumps(results, indent=1) + "\n")
    write_page({each: Section(**result) for each, result in results.items()})


def measure(name: str, folders: list[Path]) -> bool:
    """Returns whether the folders had a model for the section."""
    benchmark = SECTIONS[name]
    found = models.find(folders, benchmark.MODELS)
    missing = [model for model in benchmark.MODELS if model not in found]
    if missing:
        print(f"{name}: no folder has {', '.join(missing)}, so the page stays as it is.\n")
    if benchmark is npu:
        found |= models.quantized_tflite(folders)
    if not found:
        return False
    start = time.monotonic()
    section = benchmark.run(found)
    print(f"{section.text}\n\n({name} took {time.monotonic() - start:.0f} seconds)\n", flush=True)
    if not missing:
        record(name, section)
    return True


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument("sections", nargs="*", help=f"of {', '.join(SECTIONS)}; by default, all")
    models.add_option(parser)
    arguments = parser.parse_args()
    names = arguments.sections or list(SECTIONS)
    if unknown := [name for name in names if name not in SECTIONS]:
        parser.error(f"there is no section {unknown[0]}; choose from {', '.join(SECTIONS)}")
    measured = [name for name in names if measure(name, arguments.models)]
    if not measured:
        sys.exit("No model was found. docs/targets/benchmarks.md says where to get them.")


if __name__ == "__main__":
    main()
