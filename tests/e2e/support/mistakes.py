"""The definitions in rules/mistakes, and the mistake that the comment of each one plants."""

import re
from dataclasses import dataclass
from pathlib import Path

from support.program import ROOT

FOLDER = ROOT / "tests/e2e/rules/mistakes"
COMMENT = re.compile(r"^# wrong: (.*) =>(.*)\n", re.MULTILINE)


@dataclass
class Twins:
    name: str
    text: str
    old: str
    new: str

    def __str__(self):
        return self.name

    @property
    def is_kernel(self):
        return "kernels.c" in self.text

    def plant(self, folder: Path) -> Path:
        """Writes the wrong twin, and returns its rule file."""
        files = {"planted.yaml": "format: 1\n" + self.text}
        if self.is_kernel:
            files["kernels.c"] = (FOLDER / "kernels.c").read_text()
        assert sum(text.count(self.old) for text in files.values()) == 1, self
        for name, text in files.items():
            (folder / name).write_text(text.replace(self.old, self.new))
        return folder / "planted.yaml"


def all_twins():
    for path in sorted(FOLDER.glob("*.yaml")):
        for document in path.read_text().partition("format: 1\n")[2].split("---\n"):
            old, new = COMMENT.findall(document)[0]
            (name,) = re.findall(r"^(?:rule|op): (.*)", document, re.MULTILINE)
            yield Twins(name, COMMENT.sub("", document), old, new.strip())
