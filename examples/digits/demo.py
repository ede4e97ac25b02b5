"""Compiles the int8 digit classifier, and runs its samples on an emulated Cortex-M4."""

import argparse
import json
import os
import shlex
import subprocess
from pathlib import Path

import numpy as np

EXAMPLE = Path(os.path.relpath(Path(__file__).parent))
MODEL = EXAMPLE / "digits.tflite"
SHADES = " .:+#"
COLUMN = 18


def picture(sample: Path) -> list[str]:
    ink = np.load(sample)[0, :, :, 0].astype(int) + 128
    return ["".join(2 * SHADES[pixel * len(SHADES) // 256] for pixel in row) for row in ink]


def prediction(results: Path) -> str:
    probabilities = (np.load(results / "output_0.npy")[0].astype(int) + 128) / 256
    return f"predicted {probabilities.argmax()} ({probabilities.max():.2f})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("regraft", help="the program")
    parser.add_argument("folder", type=Path, help="where the C and the results go")
    args = parser.parse_args()

    def regraft(command: str, *options: str | Path) -> None:
        words = [args.regraft, command, str(MODEL), "--target", "cortex-m4", *map(str, options)]
        print("$", shlex.join(words), flush=True)
        subprocess.run(words, check=True, stdout=subprocess.DEVNULL)

    regraft("compile", "--name", "digits", "-o", args.folder / "c")
    results = args.folder / "run"
    columns = []
    for sample in sorted(EXAMPLE.glob("samples/int8/*.npy")):
        regraft("run", "--input", sample, "-o", results)
        columns.append([*picture(sample), "", f"label {sample.stem}", prediction(results)])

    print()
    for row in zip(*columns, strict=True):
        print("  ".join(cell.ljust(COLUMN) for cell in row).rstrip())
    measured = json.loads((results / "measurements.json").read_text())
    print(f"\nRAM          {measured['ram_bytes'] + measured['stack_bytes']:9,} bytes")
    print(f"flash        {measured['flash_bytes']:9,} bytes")
    print(f"instructions {measured['instructions']:9,} for one image")


if __name__ == "__main__":
    main()
