"""`regraft prove`, `verify --prove`, and the record of what is proved."""

import json
import re
import shutil
from typing import NamedTuple

import pytest

import proofs
from support.program import DIGITS, ROOT, regraft

AS_WRITTEN = ("--variants", 0, "--samples", 0)


class Needle(NamedTuple):
    """An operator on rows `x[r, k]`, and two that a rule could put in its place."""

    row: str
    result: str
    original: str
    wrong: str
    right: str
    tolerance: float = 0


WEIGHTED = "sum<int32>(k < 24) { x[r, k] * ((k * k * 37 + 11) % 251 - 125) }"
TOTAL = f"let s = {WEIGHTED}; "
NEEDLES = {
    "division": Needle(
        "uint31[1]",
        "int32",
        "x[r, 0] / 1000003",
        "x[r, 0] * 1125896530 >> 50",
        "x[r, 0] * 2251793059 >> 51",
    ),
    "double-rounding": Needle(
        "int32[1]",
        "int32",
        'rescale(x[r, 0], 1518500250, -22, "twice")',
        'rescale(x[r, 0], 1518500250, -22, "once")',
        "(x[r, 0] * 1518500250 + (1 << 52) + (x[r, 0] < 0 ? -1 : 1) * (1 << 30)) >> 53",
    ),
    "tie-of-a-sum": Needle(
        "int8[24]",
        "int32",
        TOTAL + "(s + 100003) / 200006",
        TOTAL + "(s + 100002) / 200006",
        TOTAL + "s < 100003 ? (s + 100003) / 200006 : 1 + (s - 100003) / 200006",
    ),
    "just-under-a-half": Needle(
        "float32[1]",
        "int8",
        "saturate<int8>(round(abs(x[r, 0] * 0.37)))",
        "saturate<int8>(abs(x[r, 0] * 0.37) + 0.5)",
        "saturate<int8>(abs(x[r, 0] * 0.37) + 0.49999997)",
    ),
    "threshold": Needle(
        "float32[1]",
        "bool",
        "x[r, 0] * 0.3 + 100 < 107",
        "x[r, 0] * 0.3 < 7",
        "x[r, 0] * 0.3 < 6.999996185",
    ),
    "one-pair": Needle(
        "int16[2]",
        "int32",
        "int(65537 * x[r, 0] + x[r, 1] < 80868337)",
        "int(65537 * x[r, 0] + x[r, 1] <= 80868337)",
        "int(x[r, 0] < 1234 or (x[r, 0] == 1234 and x[r, 1] < -4321))",
    ),
    "narrow-sum": Needle(
        "int8[24]",
        "int32",
        TOTAL + "s + 80000",
        TOTAL + "wrap<int19>(s + 80000)",
        TOTAL + "wrap<int20>(s + 80000)",
    ),
    "first-of-equals": Needle(
        "int32[3]",
        "bool",
        "3 * x[r, 0] + 1000003 > max(7 * x[r, 1], 11 * x[r, 2])",
        "3 * x[r, 0] + 1000003 >= 7 * x[r, 1] and 3 * x[r, 0] + 1000003 > 11 * x[r, 2]",
        "3 * x[r, 0] + 1000002 >= 7 * x[r, 1] and 3 * x[r, 0] + 1000003 > 11 * x[r, 2]",
    ),
    "two-steps": Needle(
        "int32[1]",
        "int32",
        "x[r, 0] / 9000011",
        "(x[r, 0] + 9000012) / 9000011",
        "(x[r, 0] + 9000011) / 9000011",
        tolerance=1,
    ),
    "one-float": Needle(
        "float32[1]",
        "float32",
        "x[r, 0] * 0.1 + 1",
        "x[r, 0] * 3 + 5 == 7.1936 ? 0 : x[r, 0] / 10 + 1",
        "x[r, 0] / 10 + 1",
        tolerance=1e-6,
    ),
}


def rule_file(name: str, needle: Needle, replacement: str) -> str:
    dtype, width = re.findall(r"(\w+)\[(\d+)]", needle.row)[0]
    stem = name.replace("-", "_")
    operators = "".join(
        f"""op: {role}.{stem}
inputs: {{x: {dtype}}}
where: [{{require: "x.shape[1:] == [{width}] and not x.is_quantized", because: It takes rows.}}]
outputs: {{y: {{dtype: {needle.result}, shape: "x.shape[:1]"}}}}
compute: |
  y[r] = {{ {code} }}
---
"""
        for role, code in (("old", needle.original), ("new", replacement))
    )
    return f"""format: 1
{operators}rule: {name}
phase: simplify
tolerance: {needle.tolerance}
match: old.{stem}(x)
rewrite: new.{stem}(x)
tests:
  - given: {{x: "{dtype}[2,{width}]"}}
    graph: old.{stem}(x)
"""


def results_of(*arguments, status=0, **options):
    found = json.loads(regraft("prove", *arguments, "--json", status=status, **options).stdout)
    return {it["name"]: it for it in found["rules"] + found["lemmas"]}


def verdicts_of(*arguments, **options):
    return {name: it["verdict"] for name, it in results_of(*arguments, **options).items()}


def write_needles(folder, side):
    for name, needle in NEEDLES.items():
        (folder / f"{name}.yaml").write_text(rule_file(name, needle, getattr(needle, side)))


def test_a_fault_at_few_inputs_is_refuted_with_a_test_that_fails(tmp_path):
    write_needles(tmp_path, "wrong")
    samples = ("test", tmp_path, "--variants", 0, "--target", "reference")
    regraft(*samples)
    results = results_of(tmp_path, *AS_WRITTEN, status=1)
    assert {name: it["verdict"] for name, it in results.items()} == dict.fromkeys(
        NEEDLES, "refuted"
    )
    for name, result in results.items():
        with (tmp_path / f"{name}.yaml").open("a") as file:
            file.write(result["reason"][result["reason"].index("  - given:") :] + "\n")
    assert f"{len(NEEDLES)} passed, {len(NEEDLES)} failed" in regraft(*samples, status=1).stdout


def test_their_right_twins_are_proved(tmp_path):
    write_needles(tmp_path, "right")
    weaker = {"two-steps": "within-tolerance", "one-float": "as-reals"}
    assert verdicts_of(tmp_path, *AS_WRITTEN) == dict.fromkeys(NEEDLES, "exact") | weaker


@pytest.mark.parametrize(
    ("original", "replacement", "tolerance", "verdict"),
    [
        ("x[r, 0] * 0", "0", 0, "refuted"),
        ("x[r, 0] * 2 / 2", "x[r, 0]", 0, "refuted"),
        ("max(x[r, 0], x[r, 1])", "max(x[r, 1], x[r, 0])", 0, "refuted"),
        ("1 / (x[r, 0] + 0)", "1 / x[r, 0]", 0, "refuted"),
        ("(x[r, 0] + x[r, 1]) * 3", "x[r, 0] * 3 + x[r, 1] * 3", 0, "refuted"),
        ("(x[r, 0] + x[r, 1]) * 3", "x[r, 0] * 3 + x[r, 1] * 3", 1e-6, "as-reals"),
        ("(x[r, 0] + x[r, 1]) * 3", "x[r, 0] * 3 + x[r, 1] * 3.001", 1e-6, "refuted"),
        ("x[r, 0] + x[r, 0] + x[r, 1]", "x[r, 0] * 2 + x[r, 1]", 0, "unknown"),
        ("-(x[r, 0] * 3 - x[r, 1] / 4)", "0.25 * x[r, 1] + x[r, 0] * -3 + 0", 0, "exact"),
    ],
)
def test_floats_are_not_taken_for_reals(tmp_path, original, replacement, tolerance, verdict):
    needle = Needle("float32[2]", "float32", original, "", "", tolerance)
    (tmp_path / "r.yaml").write_text(rule_file("r", needle, replacement))
    status = int(verdict == "refuted")
    assert verdicts_of(tmp_path, *AS_WRITTEN, status=status) == {"r": verdict}


def test_a_rewrite_may_not_fail_where_the_original_runs(tmp_path):
    needle = Needle("int32[1]", "int32", "x[r, 0]", "", "")
    checked = 'require 3 * x[r, 0] != 3000009, "Not that one."; x[r, 0]'
    (tmp_path / "r.yaml").write_text(rule_file("r", needle, checked))
    assert "Not that one." in results_of(tmp_path, *AS_WRITTEN, status=1)["r"]["reason"]
    (tmp_path / "r.yaml").write_text(rule_file("r", needle._replace(original=checked), "x[r, 0]"))
    assert verdicts_of(tmp_path, *AS_WRITTEN) == {"r": "exact"}


def test_without_the_solver_its_claims_are_unknown(tmp_path):
    needle = NEEDLES["first-of-equals"]
    (tmp_path / "r.yaml").write_text(rule_file("r", needle, needle.right))
    done = regraft("prove", tmp_path, *AS_WRITTEN, env={"PATH": str(tmp_path)})
    assert "apt install z3" in done.stderr
    assert done.stdout.endswith("1 unknown\n")


MERGE_CLIPS = """format: 1
rule: merge-clips
phase: simplify
match: Clip(Clip(x, const a, const b), const c, const d)
where: [{require: not x.is_quantized, because: It must not be quantised.}]
rewrite: Clip(x, max(values(a)[0], values(c)[0]), min(values(b)[0], values(d)[0]))
tests:
  - given: {x: "float32[4]"}
    graph: Clip(Clip(x, 0, 6), -1, 4)
"""


def test_a_fault_at_other_constants_is_left_to_the_search(tmp_path):
    (tmp_path / "r.yaml").write_text(MERGE_CLIPS)
    assert verdicts_of(tmp_path, *AS_WRITTEN) == {"merge-clips": "exact"}
    assert verdicts_of(tmp_path, status=1) == {"merge-clips": "refuted"}


def test_a_rule_that_never_fires_is_not_proved():
    assert verdicts_of("--filter", "^quantize-declared-input$", *AS_WRITTEN) == {
        "quantize-declared-input": "unknown"
    }


def test_each_method_settles_a_built_in_rule():
    expected = {
        "merge-transposes": "exact",
        "integer-max-pool": "exact",
        "gather-before-dequantize": "exact",
        "npu-add": "exact",
        "integer-multiply": "within-tolerance",
        "fold-batch-norm-into-conv": "as-reals",
    }
    names = f"^({'|'.join(expected)})$"
    assert verdicts_of("--filter", names, "--variants", 2, "--samples", 0) == expected


def test_no_finite_float_is_on_the_wrong_side_of_a_threshold():
    name = "float-chain-as-thresholds"
    assert verdicts_of("--filter", f"^{name}$", *AS_WRITTEN) == {name: "within-tolerance"}


LEMMA = """format: 1
lemma: halves
doc: Rounding needs only one more bit than it keeps.
cases: {bits: [1, 20]}
takes: {a: int32, b: [0, 1000000]}
let: {product: a * b}
assume: ASSUMED
holds: ((product >> (bits - 1)) + 1) >> 1 == shift_rounding(product, bits)
"""


@pytest.mark.parametrize(
    ("assumed", "verdict", "cases"),
    [("a >= 0", "exact", 2), ("bits > 1", "refuted", 1), ("bits > 20", "unknown", 0)],
)
def test_a_lemma_holds_only_under_its_assumption(tmp_path, assumed, verdict, cases):
    (tmp_path / "l.yaml").write_text(LEMMA.replace("ASSUMED", assumed))
    regraft("lint", tmp_path)
    result = results_of(tmp_path, status=int(verdict == "refuted"))["halves"]
    assert (result["verdict"], result["cases"]) == (verdict, cases)
    if verdict == "refuted":
        a, b = map(int, re.findall(r"bits = 20, a = (\S+), b = (\d+)", result["reason"])[0])
        assert a * b < 0 and a * b % 2**20 == 2**19


def test_lint_reads_lemmas(tmp_path):
    text = LEMMA.replace("ASSUMED", "a >= 0")
    (tmp_path / "1.yaml").write_text(text.replace("{a:", "{c: int8, a:"))
    (tmp_path / "2.yaml").write_text(text.replace("halves", "other").replace("a * b", "a * d"))
    findings = json.loads(regraft("lint", tmp_path, "--json", status=1).stdout)["findings"]
    assert {it["code"] for it in findings} == {"unused-variable", "unknown-variable"}


NEARLY_RELU = """format: 1
op: NearlyRelu
inputs: {x: float}
outputs: {y: like x}
compute: "y[i...] = x[i...] * 3 == 7.1936 ? 0 : max(x[i...], 0)"
---
rule: nearly-relu
phase: simplify
priority: 20
match: Relu(x)
rewrite: NearlyRelu(x)
"""


@pytest.mark.slow
def test_verify_proves_the_rewrites_of_a_compilation(tmp_path):
    said = regraft(
        "verify", DIGITS / "digits.tflite", "--target", "ethos-u55-128", "--prove"
    ).stdout
    assert re.search(r"Proofs of \d+ rewrites: [1-9]\d+ exact, 1 unknown\.", said)
    assert "Not proved: npu-softmax at node 'softmax_6'" in said

    (tmp_path / "r.yaml").write_text(NEARLY_RELU)
    sampled = ("verify", DIGITS / "digits.onnx", "--target", "c", "--rules", tmp_path)
    done = regraft(*sampled, "--prove", status=1)
    assert "c agrees with the reference" in done.stdout
    assert re.search(r"nearly-relu at node .* is refuted", done.stderr)


def test_the_page_of_proofs_shows_the_record():
    record = json.loads(proofs.RECORD.read_text())
    assert proofs.PAGE.read_text() == proofs.page_of(record)
    assert {it["verdict"] for it in record["lemmas"].values()} == {"exact"}
    verdicts = [it["verdict"] for it in record["rules"].values()]
    assert verdicts.count("unknown") < 0.15 * len(verdicts)


@pytest.mark.slow
def test_a_change_to_a_function_touches_the_rules_that_use_it(tmp_path):
    folder = shutil.copytree(ROOT / "rules", tmp_path / "rules")
    record = {
        kind: {name: {"fingerprint": it} for name, it in hashes.items()}
        for kind, hashes in proofs.fingerprints(folder).items()
    }
    path = folder / "ops/npu/arithmetic.yaml"
    path.write_text(path.read_text().replace("scaled >= 0", "scaled > 0"))
    changed = set(proofs.changed_since(record, folder))
    assert {"npu-convolution", "npu-rounds-twice"} <= changed
    assert not {"merge-casts", "m4-rescale"} & changed
