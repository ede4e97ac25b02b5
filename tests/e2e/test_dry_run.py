import json

import pytest

from program import DIGITS, compile_model, regraft

MODEL = DIGITS / "digits.tflite"


@pytest.mark.parametrize("target", ["c", "cortex-m4"])
def test_dry_run_foretells_the_report_and_writes_nothing(tmp_path, target):
    printed = regraft("dry-run", MODEL, "--target", target, cwd=tmp_path).stdout
    foretold = regraft("dry-run", MODEL, "--target", target, "--json", cwd=tmp_path).stdout
    assert not list(tmp_path.iterdir())

    compile_model(MODEL, target, tmp_path)
    report = json.loads((tmp_path / "report.json").read_text())
    for key in ("ram_bytes", "constant_bytes", "nodes"):
        assert json.loads(foretold)[key] == report[key]
    for node in report["nodes"]:
        assert node["op"] in printed
