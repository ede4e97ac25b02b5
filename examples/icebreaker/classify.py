"""Sends 8x8 images to the board through its serial port, and prints the digits that it sees."""

import argparse
import os
import select
import sys
import termios
import tty
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

# The model's first and last scales, which net_host.c has too.
PIXEL_STEP = 1 / 16
SCORE_STEP = 1 / 4
DIGITS = 10


def open_port(path: str) -> int:
    port = os.open(path, os.O_RDWR | os.O_NOCTTY)
    tty.setraw(port)
    settings = termios.tcgetattr(port)
    settings[4] = settings[5] = termios.B1000000
    termios.tcsetattr(port, termios.TCSAFLUSH, settings)
    return port


def scores_of(
    image: NDArray[np.float32], port: int, most_seconds: float = 2
) -> NDArray[np.float32]:
    if image.size != 64:
        sys.exit(f"An image must have 64 pixels, and not {image.size}.")
    os.write(port, np.rint(image / PIXEL_STEP).clip(0, 255).astype(np.uint8).tobytes())
    answer = b""
    while len(answer) < DIGITS:
        is_ready = select.select([port], [], [], most_seconds)[0]
        if not is_ready or not (more := os.read(port, DIGITS - len(answer))):
            sys.exit("The board does not answer. Is this its port, and is the bitstream loaded?")
        answer += more
    return np.frombuffer(answer, np.int8).astype(np.float32) * SCORE_STEP


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("port", help="such as /dev/ttyUSB1")
    parser.add_argument("images", nargs="+", type=Path, help=".npy files, with pixels from 0 to 1")
    arguments = parser.parse_args()
    port = open_port(arguments.port)
    for path in arguments.images:
        print(f"{path.name} is a {scores_of(np.load(path), port).argmax()}.")


if __name__ == "__main__":
    main()
