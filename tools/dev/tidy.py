"""Runs clang-tidy on all C and C++ that git tracks. It needs a finished `./dev build`."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tidy_cache import ROOT, Unit, findings
from tidy_hls import hls_units

BUILD = ROOT / "build"
GENERATED = BUILD / "tidy"

HOST = ["-std=c99"]
CORTEX_M4 = [*HOST, "--target=arm-none-eabi", "-mcpu=cortex-m4", "-isystem/usr/include/newlib"]
CORTEX_M55 = [*CORTEX_M4, "-mcpu=cortex-m55", "-mfloat-abi=hard"]
CORTEX_M0PLUS = [*CORTEX_M4, "-mcpu=cortex-m0plus"]
BOARDS = {
    "cortex-m0plus": CORTEX_M0PLUS,
    "cortex-m4": CORTEX_M4,
    "rv32imc": [*HOST, "--target=riscv32-unknown-elf", "-isystem/usr/include/newlib"],
    "aarch64": [*HOST, "--target=aarch64-none-elf", "-isystem/usr/include/newlib"],
}
AVX2 = [*HOST, "--target=x86_64-linux-gnu", "-mavx2", "-mfma"]
AVX512 = [*HOST, "--target=x86_64-linux-gnu", "-march=icelake-server"]
DOT_PRODUCTS = [*BOARDS["aarch64"], "-march=armv8.2-a+dotprod"]
RV32_VECTOR = [*BOARDS["rv32imc"], "-march=rv32imc_zve32x_zvl128b"]
AVR = [*HOST, "--target=avr", "-mmcu=atmega1284p", "-isystem/usr/lib/avr/include", "-nostdlib"]
NOT_FOR_C = [
    "modernize-*",
    "readability-identifier-naming",
    "bugprone-casting-through-void",  # It asks for reinterpret_cast.
    "performance-no-int-to-ptr",  # Bare-metal code turns addresses into pointers.
    "readability-duplicate-include",  # Each part of a generated file includes what it needs.
]
C_CHECKS = ["--checks=" + ",".join(f"-{check}" for check in NOT_FOR_C)]
# `regraft run` writes this header for the harness, and a test for avr_main.c.
PORTS_H = """\
#define FOR_EACH_INPUT(DO) DO(0)
#define FOR_EACH_OUTPUT(DO) DO(0)
extern const unsigned char input_0[];
"""
BEFORE_PRIMITIVES = """\
#include <math.h>
#include <stdint.h>
#include <string.h>
#define REGRAFT_CODE
#define REGRAFT_LOOPS
"""


def tracked(*patterns: str) -> list[Path]:
    """Frozen files are left out, since no finding could be fixed in them."""
    listing = subprocess.check_output(["git", "ls-files", *patterns], cwd=ROOT, text=True)
    return [ROOT / name for name in listing.splitlines() if not name.startswith("tests/formats/")]


def cxx_units() -> list[Unit]:
    """The build's own units, most of which include the sources of a whole folder."""
    units = []
    for entry in json.loads((BUILD / "compile_commands.json").read_text()):
        _compiler, *words = shlex.split(entry["command"])
        units.append(Unit(Path(entry["file"]).resolve(), words[: words.index("-o")], []))
    return units


def compile_model(
    model: Path, name: str, folder: Path, *more: str | Path, target: str = "cortex-m4"
) -> Path:
    options = ["--target", target, "--name", name, "-o", folder, *more]
    subprocess.check_output([BUILD / "regraft", "compile", model, *options])
    return folder / f"{name}.c"


def kernel_units(
    folder: Path, scripts: list[str], builds: dict[str, list[list[str]]]
) -> list[Unit]:
    """A kernel compiles only as part of a model, where it has a tuned and a portable path.

    The scripts write the models, and `builds` has the flags to read each target's code with.
    """
    folder.mkdir()
    for script in scripts:
        subprocess.check_call(
            [sys.executable, "-m", script, folder],
            env=os.environ | {"PYTHONPATH": f"{ROOT}/tests/e2e:{ROOT}/tools/dev"},
        )
    units = []
    for model in sorted(folder.iterdir()):
        for target, flag_sets in builds.items():
            source = compile_model(model, "net", folder / f"{model.stem}_{target}", target=target)
            units += [Unit(source, flags, C_CHECKS) for flags in flag_sets]
    return units


def flags_for(source: Path) -> list[str]:
    if source.name == "avr_main.c":
        return AVR
    if source.parent.name == "templates":
        return [*HOST, "-include", "math.h", "-DREGRAFT_CODE=", "-DKERNEL(name)=name", "-DWIDTH=4"]
    return CORTEX_M4 if source.parent.name == "stm32f411" else HOST


def c_units() -> list[Unit]:
    """The hand-written C, with the generated headers that it includes."""
    folder = GENERATED / "include"
    for name in ("net", "first", "second", "digits"):
        compile_model(ROOT / "examples/digits/digits.tflite", name, folder)
    yolo = ROOT / "examples/yolo"
    compile_model(yolo / "squares.onnx", "detector", folder, "--rules", yolo)
    compile_model(ROOT / "examples/keyword/spotter.tflite", "spotter", folder)
    signs = ROOT / "examples/signs"
    subprocess.run([sys.executable, signs / "pictures.py", folder], check=True)
    options = [f"--calibrate={folder}/samples.npy", "--io=integer"]
    compile_model(signs / "signs.onnx", "signs", folder, *options)
    (folder / "ports.h").write_text(PORTS_H)
    includes = [f"-I{folder}", f"-I{ROOT}/backends/toolchain/harness", f"-I{ROOT}/rules/targets"]
    preambles = [file for file in tracked("rules/targets/device/*.h") if file.name != "board.h"]
    units = [Unit(file, CORTEX_M55, C_CHECKS) for file in preambles]
    fence = GENERATED / "fence.c"
    fence.write_text(BEFORE_PRIMITIVES + '#include "fence.h"\n')
    units.append(Unit(fence, [*HOST, *includes], C_CHECKS))
    for board in tracked("rules/targets/*/board.c"):
        units.append(Unit(board, [*BOARDS[board.parent.name], *includes], C_CHECKS))
    return units + [
        Unit(source, [*flags_for(source), *includes], C_CHECKS)
        for source in tracked("*.c", ":!rules")
    ]


def self_test_units() -> list[Unit]:
    """Each processor takes another of the counters."""
    folder = GENERATED / "self_test"
    model = ROOT / "examples/digits/digits.tflite"
    compile_model(model, "net", folder, "--self-test")
    source = folder / "net.self_test.c"
    units = [Unit(source, flags, C_CHECKS) for flags in (HOST, *BOARDS.values())]
    npu = compile_model(model, "net", folder / "npu", "--self-test", target="ethos-u55-128")
    return [*units, Unit(npu.with_name(source.name), HOST, C_CHECKS)]


def primitive_units() -> list[Unit]:
    """A model gets the text of these files and not the files, so each list is included here."""
    units = []
    builds = {"avx2": AVX2, "avx512": AVX512, "cortex-m4": CORTEX_M55, "cortex-m55": CORTEX_M55}
    builds |= {"scalar": CORTEX_M0PLUS, "aarch64": DOT_PRODUCTS, "rv32-vector": RV32_VECTOR}
    for target, flags in builds.items():
        text = (ROOT / f"rules/targets/{target}/target.yaml").read_text()
        source = GENERATED / f"primitives_{target}.c"
        names = re.findall(
            r"[\w-]+/\w+\.h", " ".join(re.findall(r"sources: \[.*?\]", text, re.DOTALL))
        )
        source.write_text(BEFORE_PRIMITIVES + "".join(f'#include "{name}"\n' for name in names))
        for own in (flags, HOST):
            units.append(Unit(source, [*own, f"-I{ROOT}/rules/targets"], C_CHECKS))
    return units


def unchecked(units: list[Unit]) -> list[Path]:
    """Tracked files that no unit reads, either in place or as a copy."""
    read = {file.read_bytes() for unit in units for file in unit.files_read if ROOT in file.parents}
    return [
        file for file in tracked("*.c", "*.cc", "*.h", "*.hpp") if file.read_bytes() not in read
    ]


def main() -> int:
    shutil.rmtree(GENERATED, ignore_errors=True)
    GENERATED.mkdir()
    units = [
        *hls_units(BUILD / "regraft", GENERATED / "hls"),
        *kernel_units(
            GENERATED / "m4",
            ["support.tflite.cases", "support.kernels.unusual_layers"],
            {"cortex-m4": [HOST, CORTEX_M4]},
        ),
        *kernel_units(
            GENERATED / "m55",
            ["support.kernels.cortex_m_models", "support.kernels.unusual_layers"],
            {"cortex-m55": [CORTEX_M4, CORTEX_M55]},
        ),
        *kernel_units(
            GENERATED / "scalar",
            ["support.kernels.cortex_m_models"],
            {"cortex-m0plus": [CORTEX_M0PLUS], "rv32imc": [HOST]},
        ),
        *kernel_units(
            GENERATED / "host",
            ["support.kernels.host_layers", "support.qonnx.models"],
            {
                "c": [HOST],
                "avx2": [HOST, AVX2],
                "avx512": [AVX512],
                "aarch64": [BOARDS["aarch64"], DOT_PRODUCTS],
                "rv32-vector": [RV32_VECTOR],
            },
        ),
        *kernel_units(
            GENERATED / "products",
            ["support.kernels.products"],
            {"cortex-m4": [HOST, CORTEX_M4], "cortex-m55": [HOST, CORTEX_M55], "avx2": [AVX2]},
        ),
        *c_units(),
        *self_test_units(),
        *primitive_units(),
        *cxx_units(),
    ]
    failures = 0
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for text in filter(None, pool.map(findings, units)):
            print(text, flush=True)
            failures += 1
    for file in unchecked(units):
        print(f"{file} is unchecked: neither the build nor a layer in tests/e2e uses it.")
        failures += 1
    print(f"clang-tidy: {len(units)} translation units, {failures} failures")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
