"""How clang-tidy reads the HLS blocks and runtime, which compile only as part of a design."""

import subprocess
from pathlib import Path

from hls_headers import hls_headers
from tidy_cache import ROOT, Unit

# A design is C++14 with names in AMD's style and loops printed as C, and its bench includes it.
CHECKS = [
    "--checks=-readability-identifier-naming,-modernize-*,-google-*,-bugprone-suspicious-include"
]


def hls_units(regraft: Path, folder: Path) -> list[Unit]:
    """A design as threads with the blocks that it lacks, and the runtime of a black box."""
    options = ["--target", "hls", "--test-frames", "0", "-o", str(folder)]
    subprocess.check_output([regraft, "compile", ROOT / "examples/digits/digits.tflite", *options])
    blocks = sorted((ROOT / "rules/specialize/hls").glob("*.hpp"))
    copied = {file.read_bytes() for file in folder.glob("*.hpp")}
    others = [block for block in blocks if block.read_bytes() not in copied]
    source = folder / "all.cpp"
    source.write_text("".join(f'#include "{file}"\n' for file in ["net_threads.cpp", *others]))
    black_box = folder / "black_box.cpp"
    black_box.write_text(f'#include "{ROOT}/backends/hls/runtime/black_box_model.hpp"\n')
    flags = ["-std=c++14", f"-isystem{hls_headers()}"]
    return [Unit(file, flags, CHECKS) for file in (source, black_box)]
