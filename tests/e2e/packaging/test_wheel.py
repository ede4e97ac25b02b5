"""Packs the build as a wheel, and uses it from a new environment outside the checkout."""

import os
import re
import shutil
import signal
import subprocess
import sys
import tomllib
from pathlib import Path

import numpy as np
import pytest

from support.oracles import assert_same_outputs, run_oracle
from support.program import DIGITS, REGRAFT, ROOT, c_files, call, regraft

SYSTEM_LIBRARIES = {"libc.so.6", "libm.so.6", "libgcc_s.so.1", "libstdc++.so.6"}

SCRIPT = """
import importlib.util, numpy, regraft
assert importlib.util.find_spec("onnx") is None
regraft.compile("digits.tflite", target="cortex-m4", output="from python")
numpy.save("scores.npy", regraft.run("digits.tflite", numpy.load("5.npy"), target="c")[0])
print("regraft", regraft.__version__)
"""

FIRMWARE = """
cmake_minimum_required(VERSION 3.22)
project(firmware LANGUAGES C)
find_package(regraft 0.1 REQUIRED)
add_executable(app main.c)
regraft_add_model(app MODEL digits.tflite TARGET c)
"""

pytestmark = pytest.mark.slow


def pip(*arguments):
    call(sys.executable, "-m", "pip", *arguments, "--no-deps", "--no-index", "--no-cache-dir")


def install(folder, environment):
    settings = ["cmake.source-dir=tools/python/repack"]
    settings += [f"cmake.define.REGRAFT_BUILD_DIR={REGRAFT.parent}"]
    options = [f"--config-settings={setting}" for setting in settings]
    pip("wheel", ROOT, "--no-build-isolation", "--wheel-dir", folder, *options)
    (wheel,) = folder.glob("regraft-*-py3-none-linux_*.whl")
    call(sys.executable, "-m", "venv", "--without-pip", environment)
    pip("--python", environment / "bin/python", "install", wheel)
    (packages,) = environment.glob("lib/python*/site-packages")
    (packages / "numpy").symlink_to(Path(np.__file__).parent)
    for libraries in Path(np.__file__).parents[1].glob("numpy.libs"):
        (packages / libraries.name).symlink_to(libraries)
    return packages / "regraft"


def check_bundle(package):
    loaded = dict(re.findall(r"(\S+) => (.+) \(", call("ldd", package / "bin/regraft").stdout))
    outside = {name for name, path in loaded.items() if package not in Path(path).parents}
    assert outside == SYSTEM_LIBRARIES
    notices = " ".join(path.name for path in package.glob("share/doc/regraft/bundled/*"))
    libraries = ["absl", "cli11", "flatbuffers", "json", "mimalloc", "onnx", "protobuf", "re2"]
    for name in [*libraries, "boost", "minizip", "yaml"]:
        assert name in notices
    assert (package / "py.typed").exists()


def check_example():
    image = shutil.copy(DIGITS / "samples/int8/5.npy", ".")
    model = shutil.copy(DIGITS / "digits.tflite", ".")
    call("regraft", "compile", model, "--target", "cortex-m4", "-o", "from the command")
    call("python", "-m", "regraft", "run", model, "--target", "c", "--input", image, "-o", "out")
    assert call("python", "-c", SCRIPT).stdout == regraft("--version").stdout
    assert c_files(Path("from python")) == c_files(Path("from the command"))
    for scores in ("out/output_0.npy", "scores.npy"):
        assert_same_outputs([np.load(scores)], run_oracle(Path(model), [np.load(image)]))


def check_exit_status():
    call("regraft", "lint", "absent.yaml", status=1)
    call("regraft", "compile", status=2)
    reader, writer = os.pipe()
    os.close(reader)
    command = ["ops", "--target", "c"]
    statuses = [subprocess.call([name, *command], stdout=writer) for name in ("regraft", REGRAFT)]
    os.close(writer)
    assert statuses == [-signal.SIGPIPE, -signal.SIGPIPE]


def check_cmake_package(environment):
    Path("CMakeLists.txt").write_text(FIRMWARE)
    Path("main.c").write_text(
        '#include "digits.h"\nint main(void) { return DIGITS_INPUT_0_BYTES; }'
    )
    call("cmake", "-B", "build", "-G", "Ninja")
    assert f"regraft_DIR:PATH={environment}/" in Path("build/CMakeCache.txt").read_text()
    call("cmake", "--build", "build")
    call("build/app", status=8 * 8)


def test_the_wheel_works_in_a_new_environment(tmp_path, monkeypatch):
    """These are one test, so that the wheel is built once however many workers there are."""
    environment = tmp_path / "new é"
    monkeypatch.chdir(tmp_path)
    package = install(tmp_path, environment)
    monkeypatch.setenv("PATH", str(environment / "bin"), prepend=":")
    check_bundle(package)
    check_example()
    check_exit_status()
    check_cmake_package(environment)


def test_a_failed_build_names_the_packages_that_dev_installs():
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["scikit-build"]
    listed = re.search(r"build_packages=\((.*?)\)", (ROOT / "dev").read_text(), re.S)[1]
    # pip brings the first two.
    needed = set(listed.split()) - {"cmake", "ninja-build", "libgmock-dev", "libgtest-dev"}
    assert needed <= set(settings["messages"]["after-failure"].split())
