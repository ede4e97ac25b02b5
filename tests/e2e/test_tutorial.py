"""Follows docs/tutorial.md as a reader does.

A code block that starts with a file's name in a comment is that file. A `console` block has
commands after `$ `, each followed by lines that it must print, in which `...` stands for any text.
"""

import re
import shlex
import sys

from program import REGRAFT, ROOT, call

PROGRAMS = {"regraft": REGRAFT, "python": sys.executable}


def follow_session(session, folder):
    for step in session.split("$ ")[1:]:
        command, *shown = step.splitlines()
        program, *arguments = shlex.split(command)
        fails = any(re.match(r"regraft: |.* [1-9]\d* failed", line) for line in shown)
        done = call(PROGRAMS[program], *arguments, cwd=folder, status=int(fails))
        printed = (done.stdout + done.stderr).splitlines()
        for line in shown:
            pattern = ".*".join(re.escape(part) for part in line.split("..."))
            assert any(re.fullmatch(pattern, each) for each in printed), (command, line, printed)


def test_the_tutorial_works_as_it_is_written(tmp_path):
    page = (ROOT / "docs/tutorial.md").read_text()
    sessions = 0
    for language, text in re.findall(r"^```(\w+)\n(.*?)^```$", page, re.M | re.S):
        if language == "console":
            follow_session(text, tmp_path)
            sessions += 1
        else:
            path = tmp_path / re.match(r"(?:#|//) (\S+)\n", text)[1]
            path.parent.mkdir(exist_ok=True)
            path.write_text(text)
    assert sessions > 0
    assert "squared_relu_by_fours(" in (tmp_path / "out/net.c").read_text()
