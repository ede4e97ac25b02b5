"""`regraft test` and `regraft verify`, as the author of a rule meets them."""

import re
from xml.etree import ElementTree

import numpy as np
import pytest
from onnx.helper import make_node

from support.onnx.builder import write_onnx
from support.program import DIGITS, regraft

# True only for a positive factor.
SCALE_AFTER_RELU = """
rule: scale-after-relu
doc: A factor can wait until after a Relu.
phase: simplify
match: y = Relu(Mul(x, const c))
where:
  - {require: y.dtype == float32, because: It must be float32.}
rewrite: Mul(Relu(x), c)
tests:
  - given: {x: "float32[4,5]", c: "const float32[5] in [1, 2]"}
    graph: Relu(Mul(x, c))
"""
SIGN_GUARD = "  - {require: all(values(c) > 0), because: The factor must be positive.}\n"
GUARDED = SCALE_AFTER_RELU.replace("rewrite:", SIGN_GUARD + "rewrite:")

TWICE = """
op: Twice
doc: Doubles each element.
inputs: {x: number}
outputs: {y: like x}
compute: y[i] = wrap<y.dtype>(2 * x[i])
tests:
  - {given: {x: "int32[2] = [1, 0]"}, expect: {y: [2, 0]}}
  - {given: {x: "int32[3] = [1, 0, 3]"}, expect: {y: [2, 0, 6]}}
  - {given: {x: "int32[1] = [4]"}, expect: {y: [8]}}
"""


@pytest.fixture
def write(tmp_path):
    def write_rules(text):
        path = tmp_path / "mine.yaml"
        path.write_text("format: 1" + text)
        return path

    return write_rules


def test_a_counter_example_is_small_and_fails_when_pasted(write):
    regraft("test", write(SCALE_AFTER_RELU), "--variants", 0)
    report = regraft("test", write(SCALE_AFTER_RELU), status=1).stderr
    assert report == regraft("test", write(SCALE_AFTER_RELU), status=1).stderr
    case = report[report.index("  - given:") :]
    assert max(int(size) for size in re.findall(r"float32\[(\d+)", case)) <= 2

    pasted = regraft("test", write(SCALE_AFTER_RELU + case), "--variants", 0, status=1)
    assert "1 passed, 1 failed" in pasted.stdout
    assert "the rule changes output" in pasted.stderr
    regraft("test", write(GUARDED + case + "    refused: be positive\n"))


@pytest.mark.parametrize(
    ("match", "rewrite"),
    [
        ("Add(Add(a, b), const c)", "Add(a, Add(c, b))"),
        ("Mul(Sub(a, b), const c)", "Sub(Mul(a, c), Mul(b, c))"),
    ],
)
def test_cancellation_raises_no_alarm(write, match, rewrite):
    rule = f"""
rule: regroup
doc: Real numbers can be regrouped.
phase: simplify
match: y = {match}
where:
  - {{require: y.dtype.is_float and not a.is_const and not b.is_const, because: Floats only.}}
rewrite: {rewrite}
tolerance: 1e-6
tests:
  - given: {{a: "float32[8]", b: "float32[8]", c: "const float32[8]"}}
    graph: {match.replace("const ", "")}
"""
    regraft("test", write(rule), "--variants", 200)


def test_mutate_names_the_guard_that_no_test_misses(write):
    refusal = """\
  - given: {x: "int32[2]", c: "const int32[] = 2"}
    graph: Relu(Mul(x, c))
    refused: must be float32
"""
    rules = write(GUARDED + refusal)
    regraft("test", rules)
    (line,) = regraft("test", rules, "--mutate", status=1).stderr.splitlines()
    assert "mine.yaml:8:" in line
    assert "no test fails without the guard `all(values(c) > 0)`" in line
    allowed = GUARDED.replace(SIGN_GUARD, "  # lint: allow untested-guard\n" + SIGN_GUARD)
    regraft("test", write(allowed + refusal), "--mutate")


@pytest.mark.slow
@pytest.mark.parametrize(
    "fault", ["y[2] = 7;", "__builtin_trap();", "this is not C;"], ids=["wrong", "crash", "build"]
)
def test_of_tests_that_run_together_only_the_faulty_one_is_blamed(write, tmp_path, fault):
    (tmp_path / "twice.c").write_text(f"""
static void KERNEL(twice)(const int32_t* x, int32_t* y) {{
  for (int k = 0; k < SIZE; ++k) y[k] = 2 * x[k];
#if SIZE == 3
  {fault}
#endif
}}
""")
    kernel = """---
rule: tuned-twice
doc: A loop in C.
phase: specialize
targets: [c]
match: y = Twice(x)
kernel: {source: twice.c, defines: {SIZE: x.size}, call: "twice(x, y)"}
"""
    done = regraft("test", write(TWICE + kernel), "--target", "c", status=1)
    assert "2 passed, 1 failed" in done.stdout
    assert re.match(r".*mine.yaml:9:\d+: Twice: on c: ", done.stderr)


def test_a_missing_compiler_is_never_silent(write):
    rules, bare = write(TWICE), {"env": {"PATH": ""}}
    assert re.search("Nothing runs on .*cortex-m4", regraft("test", rules, **bare).stderr)
    named = regraft("test", rules, "--target", "cortex-m4", status=1, **bare)
    assert "arm-none-eabi-gcc" in named.stderr
    tests = '\ntests: [{given: {x: "float32[1]"}, graph: Relu(x)}]'
    kernel = "\nrule: k\nphase: specialize\ntargets: [c]\nmatch: y = Relu(x)\nkernel: "
    rules = write(kernel + '{source: k.c, call: "k(x, y)"}' + tests)
    rules.with_name("k.c").write_text("static void k(const float* x, float* y) {}\n")
    assert "0 passed, 0 failed, 1 skipped" in regraft("test", rules, status=1, **bare).stdout


def test_junit_has_every_test_and_keeps_markup_as_text(write, tmp_path):
    rules = write(TWICE + '  - {given: {x: "bool[1]"}, refused: "<&\\x01>"}\n')
    regraft("test", rules, "--target", "reference", "--junit", tmp_path / "out.xml", status=1)
    (suite,) = ElementTree.parse(tmp_path / "out.xml").getroot()
    assert (suite.get("tests"), suite.get("failures")) == ("4", "1")
    assert [(case.get("classname"), len(case)) for case in suite] == [
        ("Twice", count) for count in (0, 0, 0, 1)
    ]
    assert "<&\\x01>" in suite[3].find("failure").text


def test_list_and_filter(write):
    rules = write(TWICE + "---" + SCALE_AFTER_RELU)
    listed = regraft("test", rules, "--list").stdout
    assert listed == f"Twice\t{rules}\nscale-after-relu\t{rules}\n"
    assert "3 passed" in regraft("test", rules, "--filter", "^Tw", "--target", "reference").stdout
    assert "no test" in regraft("test", rules, "--filter", "Thrice", status=1).stderr


def test_a_rule_that_grows_the_graph_for_ever_is_named(write):
    rules = write("""
rule: double-relu
doc: A second Relu changes nothing.
phase: simplify
match: Relu(x)
rewrite: Relu(Neg(Neg(x)))
tests:
  - {given: {x: "float32[2]"}, graph: Relu(x)}
""")
    model = DIGITS / "digits.onnx"
    for command in (["test", rules], ["verify", model, "--target", "c", "--rules", rules]):
        assert re.search("double-relu.* without end", regraft(*command, status=1).stderr)


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        ("x[i + 1]", "outside"),
        ("x[x[i] + 4]", "outside"),
        ("x[i] / i", "divided by zero"),
        ("1 / (x[i] - x[0])", "divided by zero"),
        ("x[i] % 0", "divided by zero"),
    ],
)
def test_a_compute_that_goes_wrong_is_named(write, value, cause):
    done = regraft("test", write(TWICE.replace("2 * x[i]", value)), status=1)
    assert "0 passed, 3 failed" in done.stdout
    assert re.search(f": Twice: .*{cause}", done.stderr)


def test_verify_takes_given_inputs(write, tmp_path):
    nodes = [make_node("Mul", ["x", "c"], ["t"]), make_node("Relu", ["t"], ["y"], "relu")]
    model = write_onnx(tmp_path / "m.onnx", nodes, {"x": ["N"]}, {"y": ["N"]}, {"c": -1})
    command = "verify", model, "--target", "c", "--rules", write(SCALE_AFTER_RELU)
    np.save(tmp_path / "x.npy", np.float32([0, 0, 3]))
    blame = regraft(*command, "--input", tmp_path / "x.npy", status=1).stderr
    assert re.search(r"rule scale-after-relu .* 'relu' .* element \[2\] is -3, not 0", blame)


def test_verify_shows_a_layer_whose_layout_was_changed(tmp_path):
    nodes = [
        make_node("Transpose", ["x"], ["turned"], "turn", perm=[1, 2, 0]),
        make_node("Relu", ["turned"], ["active"], "relu"),
        make_node("Neg", ["active"], ["y"], "negate"),
    ]
    model = write_onnx(tmp_path / "m.onnx", nodes, {"x": [3, 3, 2]}, {"y": [3, 2, 3]})
    rows = regraft("verify", model, "--target", "c").stdout.splitlines()
    assert [row.split()[:4] for row in rows[1:-1]] == [
        ["active", "Relu", "-", "0"],
        ["y", "Transpose", "-", "0"],
    ]


@pytest.mark.slow
def test_verify_tells_stated_rounding_from_a_fault(write, tmp_path):
    rules = write("""
rule: coarse-relu
doc: Half precision is enough.
phase: legalize
match: Relu(x)
rewrite: Cast(Cast(Max(x, 0), to=float16), to=float32)
tolerance: 1e-3
""")
    nodes = [make_node("Relu", ["x"], ["y"])]
    model = write_onnx(tmp_path / "m.onnx", nodes, {"x": [64]}, {"y": [64]})
    command = "verify", model, "--target", "c", "--rules", rules
    assert "within its tolerance: coarse-relu" in regraft(*command).stdout
    assert "coarse-relu" in regraft(*command, "--tolerance", 1e-6, status=1).stderr
    rules.write_text(rules.read_text().replace("1e-3", "1e-5"))
    assert "first fault: rule coarse-relu" in regraft(*command, status=1).stderr
