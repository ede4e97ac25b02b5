"""The help, and what the program says to wrong usage."""

import re
import shutil

import numpy as np
import pytest

from support.manual import commands, help_of, targets
from support.program import DIGITS, REGRAFT, ROOT, regraft, shell

MODEL = DIGITS / "digits.tflite"


@pytest.mark.slow
def test_every_example_in_the_help_runs(tmp_path):
    shutil.copy(MODEL, tmp_path / "model.tflite")
    shutil.copy(DIGITS / "digits.onnx", tmp_path / "model.onnx")
    shutil.copy(DIGITS / "samples/int8/5.npy", tmp_path / "x.npy")
    samples = [np.load(path) for path in sorted(DIGITS.glob("samples/float32/*.npy"))]
    np.save(tmp_path / "samples.npy", np.concatenate(2 * samples))
    (tmp_path / "board.ini").write_text("[System_Config.Mine]\naxi1_port=OffChipFlash\n")
    regraft("new", "rule", "mine", cwd=tmp_path)
    regraft("compile", MODEL, "--target", "ethos-u55-128", "-o", tmp_path / "npu")
    for command in commands():
        examples = re.findall(r"^  # .*\n  (.*)", help_of(command), re.M)
        assert examples, command
        for example in examples:
            shell(example, cwd=tmp_path, path=REGRAFT.parent)


def test_the_ways_to_ask_for_help_agree():
    overview = regraft(status=2).stderr
    assert {"compile", "lint", "help"} < set(commands())
    assert all(regraft(word).stdout == overview for word in ("help", "--help", "-h"))
    assert regraft("help", "run").stdout == regraft("run", MODEL, "-h").stdout == help_of("run")
    assert "regraft run MODEL -o DIR [OPTIONS]" in help_of("run")


def test_the_help_fits_a_terminal():
    for command in commands():
        lines = help_of(command).splitlines()
        assert all(len(line) <= 80 or line.startswith("  regraft ") for line in lines)


def test_the_version_is_that_of_the_build():
    version = re.search(r"project\(regraft VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())
    assert regraft("--version").stdout == f"regraft {version[1]}\n"


def test_only_targets_that_compile_are_listed():
    assert {"c", "hls", "ethos-u65-512", "rv32imc", "aarch64"} < set(targets())
    assert not {"device", "ethos-u", "vector"} & set(targets())
    assert "toy-chip" in regraft("targets", "--rules", ROOT / "tests/e2e/support/toy").stdout


@pytest.mark.parametrize(
    ("words", "status", "advice"),
    [
        ("complie", 2, "Did you mean `compile`?"),
        ("--verison", 2, "Did you mean `--version`?"),
        ("--target c compile", 2, "The command comes first"),
        ("help dryrun", 2, "Did you mean `dry-run`?"),
        ("completions bsah", 2, "Did you mean `bash`?"),
        ("new operator X", 2, "Use one of: op, rule, kernel."),
        ("dry-run MODEL --traget c", 2, "Did you mean `--target`?"),
        ("dry-run MODEL -target c", 2, "Did you mean `--target`?"),
        ("dry-run MODEL --target c --optimise=ram", 2, "Did you mean `--optimize`?"),
        ("dry-run MODEL --target c --cycles 9", 2, "Did you mean `--cycles-per-frame`?"),
        ("dry-run MODEL --target c --optimize size", 2, "Use one of: speed, ram."),
        ("dry-run MODEL --target c --run-on Core", 2, "Did you mean `core`?"),
        ("dry-run MODEL --target cortex_m4", 2, "Did you mean `cortex-m4`?"),
        ("dry-run MODEL --target c --part x", 2, "The target c has no option --part."),
        ("dry-run MODEL", 2, "needs --target TARGET"),
        ("dry-run --target c", 2, "needs MODEL"),
        ("dry-run MODEL --target", 2, "missing in --target TARGET"),
        ("dry-run MODEL --target c --html --json", 2, "missing in --html FILE"),
        ("dry-run --rules= MODEL --target c", 2, "missing in --rules PATH"),
        ("dry-run MODEL --target c --disable [a,b]", 2, "'[a,b]' matches the whole name of no"),
        ("dry-run MODEL --target c --target hls", 2, "--target is given more than once"),
        ("dry-run MODEL --target c --rules a b", 2, "'b' is one word more"),
        ("rewrite MODEL -o x --part x", 2, "rewrite has no option '--part'"),
        ("test --variants -1", 2, "--variants cannot be '-1'"),
        ("test --seed 4294967296", 2, "The most is 4294967295."),
        ("verify MODEL --target c --tolerance nan", 2, "--tolerance cannot be 'nan'"),
        ("lint -- --json", 1, "--json: cannot read it"),
    ],
)
def test_a_slip_gets_advice(tmp_path, words, status, advice):
    arguments = [MODEL if word == "MODEL" else word for word in words.split()]
    done = regraft(*arguments, status=status, cwd=tmp_path)
    assert done.stderr.startswith("regraft: ")
    assert advice in done.stderr
    assert not done.stdout


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--target nope", "no target 'nope'"),
        ("--target c --cycles-per-frame 5", "c has no option"),
        ("--target cortex-m4 --host c", "no processor drives cortex-m4"),
        ("--target ethos-u55-128 --host hls", "--host must name a processor"),
        ("--target c --poison 999", "from 1 to 255"),
        ("--target c --shape image=1,,8", "Write it as"),
        ("--target c --disable nope", "no rule"),
        ("--target hls --cycles-per-frame abc", "whole number"),
        ("--target hls --cycles-per-frame 5 --frames-per-second 5", "not both"),
        ("--target ethos-u55-128 --fast-ram-limit 2KB", "--fast-ram-limit"),
        ("--target onnx --ram-limit 1", "takes no --ram-limit"),
    ],
)
def test_a_bad_option_is_wrong_usage_and_not_the_models_fault(tmp_path, options, cause):
    model = DIGITS / "digits.onnx"
    said = regraft("compile", model, *options.split(), "-o", tmp_path, status=2).stderr
    assert cause in said
    assert model.name not in said
