"""Rules, claims and kernels that pass their own tests, and are wrong for some other case."""

import pytest

from support.mistakes import FOLDER, all_twins
from support.program import regraft

# What the report must say, where a wrong result is not all that there is to see.
CAUSES = {
    "write-past-the-end": "writes past the end of `y`",
    "read-past-the-end": "reads past the end of `x`",
    "small-scratch": "past the end of `scratch`",
    "misaligned-rows": "misaligned address",
    "false-in-place": "in place of `b`",
    "lost-strips": "in strips of",
}


@pytest.mark.parametrize(
    "twins",
    [pytest.param(t, marks=[pytest.mark.slow] if t.is_kernel else []) for t in all_twins()],
    ids=str,
)
def test_a_variant_shows_the_mistake(twins, tmp_path):
    report = regraft("test", twins.plant(tmp_path), "--target", "reference", status=1).stderr
    assert f"{twins.name}: " in report
    assert "in a variant of this test" in report or twins.name in CAUSES
    assert CAUSES.get(twins.name, "") in report


@pytest.mark.slow
@pytest.mark.parametrize("path", sorted(FOLDER.glob("*.yaml")), ids=lambda path: path.stem)
def test_the_right_twins_raise_no_alarm(path):
    regraft("test", path, "--target", "reference", "--variants", 25, "--kernel-variants", 8)


@pytest.mark.slow
def test_guard_bytes_show_a_stray_write_under_an_emulator(tmp_path):
    (twins,) = [t for t in all_twins() if t.name == "write-past-the-end"]
    twins.text = twins.text.replace("[c]", "[cortex-m4]").replace("[4,8]", "[3]")
    done = regraft("test", twins.plant(tmp_path), "--kernel-variants", 0, status=1)
    assert "writes past the end of `y`" in done.stderr
