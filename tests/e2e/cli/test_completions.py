"""Presses Tab in real shells."""

import re

import pytest

from support.manual import commands, options_of, targets
from support.program import call, regraft
from support.terminal import on_terminal

# What is typed before Tab, and the line after it.
CASES = {
    "dry": "dry-run",
    "help disa": "help disassemble",
    "new r": "new rule",
    "compile mod": "compile model.onnx",
    "compile model.onnx --tar": "compile model.onnx --target",
    "compile --target cortex-m5": "compile --target cortex-m55",
    "compile --optimize r": "compile --optimize ram",
    "compile --optimize=r": "compile --optimize=ram",
    "compile --run-on c": "compile --run-on core",
    "compile --name mod": "compile --name mod",
    "run -o fol": "run -o folder",
    "test --target c --target aa": "test --target c --target aarch64",
    "lint --tar": "lint --tar",
}
SHELLS = {
    "bash": (["bash", "--norc", "-i"], "source ./script"),
    "zsh": (["zsh", "-fi"], "autoload compinit; compinit -uD; source ./script"),
}


def prepare(folder, shell):
    (folder / "model.onnx").touch()
    (folder / "folder").mkdir()
    (folder / "script").write_text(regraft("completions", shell).stdout)


def ask_fish(folder, lines):
    """Returns what it offers for each line."""
    questions = "".join(f"complete -C 'regraft {line}'; echo ---;" for line in lines)
    printed = call("fish", "-N", "-c", "source ./script;" + questions, cwd=folder).stdout
    return [re.findall(r"^[^\t\n]+", part, re.M) for part in printed.split("---\n")[:-1]]


@pytest.mark.parametrize("shell", SHELLS)
def test_tab_completes_the_line(tmp_path, shell):
    prepare(tmp_path, shell)
    program, loading = SHELLS[shell]
    lines = [
        'regraft() { echo "$*" >>lines; }',
        loading,
        *(f"regraft {typed}\t" for typed in CASES),
    ]
    on_terminal(*program, typed="\n".join([*lines, "exit\n"]), cwd=tmp_path, HOME=str(tmp_path))
    completed = (tmp_path / "lines").read_text().splitlines()
    assert [line.rstrip("/=") for line in completed] == list(CASES.values())


def test_fish_completes_the_line(tmp_path):
    prepare(tmp_path, "fish")
    for (typed, line), offers in zip(CASES.items(), ask_fish(tmp_path, CASES), strict=True):
        expected = [] if typed == line else [line.split()[-1]]
        assert [offer.rstrip("/") for offer in offers] == expected, typed


def test_the_offers_are_those_of_the_help(tmp_path):
    prepare(tmp_path, "fish")
    expected = {"": commands(), "ops --target ": targets()}
    expected |= {f"{command} --": [*options_of(command), "--help"] for command in commands()}
    for words, offers in zip(expected.values(), ask_fish(tmp_path, expected), strict=True):
        assert sorted(offers) == sorted(words)
