"""Runs the fuzzers of a sanitised build. Each keeps its corpus, log and findings in BUILD/fuzz."""

import argparse
import hashlib
import os
import re
import subprocess
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import seeds
import text_seeds


@dataclass
class Fuzzer:
    program: str
    make_seeds: Callable[[], Iterator[bytes]]
    most_bytes: int
    reads_text: bool = False


FUZZERS = {
    "onnx": Fuzzer("onnx_fuzzer", seeds.onnx_seeds, 16384),
    "tflite": Fuzzer("tflite_fuzzer", seeds.tflite_seeds, 8192),
    "npy": Fuzzer("npy_fuzzer", seeds.npy_seeds, 1024),
    "rules": Fuzzer("few_rules/rules_fuzzer", text_seeds.rules_seeds, 8192, reads_text=True),
    "expression": Fuzzer("expression_fuzzer", text_seeds.expression_seeds, 2048, reads_text=True),
    "stream": Fuzzer("stream_fuzzer", seeds.stream_seeds, 8192),
}


def prepare(fuzzer: Fuzzer, folder: Path) -> None:
    """Makes the seeds, unless an earlier run has left its corpus."""
    if (folder / "corpus").exists():
        return
    chosen = [seed for seed in fuzzer.make_seeds() if len(seed) <= fuzzer.most_bytes]
    (folder / "corpus").mkdir(parents=True)
    for seed in chosen:
        (folder / "corpus" / hashlib.sha1(seed).hexdigest()).write_bytes(seed)
    if fuzzer.reads_text:
        (folder / "words").write_text(text_seeds.dictionary())


def run(name: str, build: Path, seconds: int) -> bool:
    fuzzer, folder = FUZZERS[name], build / "fuzz" / name
    options = [f"-max_total_time={seconds}", f"-max_len={fuzzer.most_bytes}", "-timeout=60"]
    options += ["-print_funcs=0", *["-dict=words"] * fuzzer.reads_text]
    with (folder / "log").open("w") as log:
        done = subprocess.run([build / fuzzer.program, *options, "corpus"], cwd=folder, stderr=log)
    if done.returncode != 0:
        print(f"{name}: FAILED. {folder / 'log'} has the report, and names the input.", flush=True)
        return False
    report = (folder / "log").read_text(errors="replace")
    runs, edges = re.findall(r"#(\d+)\s+DONE +cov: (\d+)", report)[-1]
    print(f"{name}: no finding in {runs} inputs, which covered {edges} edges", flush=True)
    return True


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("seconds", type=int, nargs="?", default=60, help="for each fuzzer")
    parser.add_argument("names", nargs="*", help=f"of {', '.join(FUZZERS)}; by default all")
    arguments = parser.parse_args()
    build, names = arguments.build.resolve(), arguments.names or list(FUZZERS)
    if arguments.seconds <= 0 or not set(names) <= FUZZERS.keys():
        parser.error(f"give a positive number of seconds, and then any of {', '.join(FUZZERS)}")
    for name in names:
        prepare(FUZZERS[name], build / "fuzz" / name)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        passes = list(pool.map(lambda name: run(name, build, arguments.seconds), names))
    return 0 if all(passes) else 1


if __name__ == "__main__":
    sys.exit(main())
