"""Cycles and multiplier lanes of the HLS designs, beside FINN's reference foldings."""

import json
import tempfile
from pathlib import Path

from section import CORPUS, REGRAFT, Section, call, table

# Cycles a frame and lanes, worked out from bnn-pynq's folding files in Xilinx/finn-examples.
FINN = {"tfc_w1a1": (64, 992), "tfc_w2a2": (64, 992), "cnv_w2a2": (115_200, 587)}

PAGE = """\
## HLS

FINN is not run. Its figures are worked out from the reference foldings of these networks in
`finn-examples`: cycles by its formula for the slowest layer, and lanes as PE times SIMD, summed
over the matrix units. regraft is given FINN's cycles as `--cycles-per-frame`. Our cycles come
from regraft's own simulation; nothing was synthesised.

{table}"""


def measure(case: str, aim: int) -> tuple[int, int]:
    with tempfile.TemporaryDirectory() as folder:
        options = ["--target", "hls", "--cycles-per-frame", str(aim), "-o", folder]
        call(REGRAFT, "compile", CORPUS / case / "model.onnx", *options)
        report = json.loads(Path(folder, "report.json").read_text())
    return report["cycles_per_frame"], report["lanes"]


def run() -> Section:
    rows: list[list[str | float]] = []
    gains = []
    for case, (their_cycles, their_lanes) in FINN.items():
        cycles, lanes = measure(case, their_cycles)
        rows.append([f"`{case}`", their_cycles, cycles, their_lanes, lanes, lanes / their_lanes])
        gains.append(their_cycles * their_lanes / (cycles * lanes))
    heading = ["model", "FINN's cycles a frame", "ours", "FINN's lanes", "ours", "of FINN's"]
    return Section(PAGE.format(table=table(heading, rows)), {"HLS lanes times cycles, FINN": gains})
