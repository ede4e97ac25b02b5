"""Lets the host's script talk to the board's netlist, and holds its scores to the interpreter's."""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from classify import open_port, scores_of

FOLDER = Path(__file__).parent


def build_simulation(design: Path) -> Path:
    """The netlist is made of the iCE40's cells, whose models come with Yosys."""
    yosys = Path(shutil.which("yosys") or sys.exit("yosys is not on the PATH."))
    cells = yosys.resolve().parents[1] / "share/yosys/ice40/cells_sim.v"
    sources = [cells, design / "built/net_board_netlist.v", FOLDER / "bench.v"]
    program = design / "built/bench.vvp"
    options = ["-DNO_ICE40_DEFAULT_ASSIGNMENTS", "-s", "bench"]
    subprocess.run(["iverilog", *options, "-o", program, *sources], check=True)
    return program


def expected_scores(regraft: str, image: Path) -> NDArray[np.float32]:
    with tempfile.TemporaryDirectory() as folder:
        options = ["--target", "reference", "--input", str(image), "-o", folder]
        command = [regraft, "run", str(FOLDER / "digits.onnx"), *options]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        return np.asarray(np.load(Path(folder, "output_0.npy"))[0])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("regraft", help="the program")
    parser.add_argument("design", type=Path, help="the folder that `compile --board` wrote")
    parser.add_argument("images", nargs="+", type=Path, help=".npy files")
    arguments = parser.parse_args()
    command = ["vvp", "-n", str(build_simulation(arguments.design))]
    # A pseudo-terminal is a serial port to the host, and a plain file to the bench.
    board_end, host_end = os.openpty()
    port = open_port(os.ttyname(host_end))
    with subprocess.Popen(command, stdin=board_end, stdout=board_end) as board:
        try:
            for path in arguments.images:
                scores = scores_of(np.load(path), port, most_seconds=300)
                np.testing.assert_array_equal(scores, expected_scores(arguments.regraft, path))
                print(f"{path.name} is a {scores.argmax()}, with the interpreter's ten scores.")
        finally:
            board.kill()


if __name__ == "__main__":
    main()
