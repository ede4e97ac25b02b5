"""Alternatives, named patterns and several roots, on whole models."""

import json
import re

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper
from onnx.helper import make_node

from support.onnx.builder import write_onnx
from support.oracles import assert_same_outputs, run_oracle
from support.program import regraft, run_model

SIBLINGS = """\
format: 1
rule: share
doc: A difference is a sum, less twice what is taken away.
phase: simplify
match: |
  total = Add(x, a)
  rest = Sub(x, b)
  [total, rest]
rewrite: |
  let both = Sum(x, a, Neg(b))
  [Sum(both, b), Sum(both, Neg(a))]
"""
PARTS = """\
format: 1
pattern: turned
doc: A tensor with its axes permuted, or as it is.
takes: [x, order]
match: Transpose(x, perm=order) | x with(order=range(x.rank))
---
pattern: there_and_back
doc: Two permutations of which the second is the reverse of the first.
takes: [x, y]
match: Transpose(Neg(turned(x, y)), perm=[y[len(y) - 1 - k] for k < len(y)])
"""
X = np.float32([[1, -2, 3], [4, 5, -6]])


def node(op, inputs, output, **attributes):
    return make_node(op, inputs.split(), [output], output, **attributes)


def write_rules(folder, text, name="mine.yaml"):
    (folder / name).write_text(text)
    return folder / name


def check_siblings(folder, nodes, outputs, rules=SIBLINGS, constants=None):
    """Holds the results to ONNX Runtime's, and returns what `explain` says of the rule."""
    constants = {"p": X * 2, "q": X + 7} | (constants or {})
    shapes = dict.fromkeys(outputs.split(), X.shape)
    model = write_onnx(folder / "model.onnx", nodes, {"x": X.shape}, shapes, constants)
    options = ["--rules", write_rules(folder, rules)]
    assert_same_outputs(run_model(model, [X], "c", *options), run_oracle(model, [X]))
    return regraft("explain", model, "--target", "c", "--rule", "share", *options).stdout


def test_roots_keep_their_users_and_names(tmp_path):
    nodes = [node("Sub", "x q", "b"), node("Abs", "b", "c"), node("Add", "p x", "a")]
    assert "fired at" in check_siblings(tmp_path, nodes, "a b c")


@pytest.mark.parametrize("between", ["Identity", "Abs"])
def test_roots_that_depend_on_each_other_stay(tmp_path, between):
    nodes = [node("Add", "x p", "a"), node(between, "a", "t"), node("Sub", "x t", "b")]
    story = check_siblings(tmp_path, nodes, "b")
    assert "would depend on node 'a'" in story
    assert "never fired" in story


def test_a_sibling_that_would_close_a_circle_is_passed_over(tmp_path):
    nodes = [node("Add", "x p", "a"), node("Sub", "x a", "b"), node("Sub", "x q", "c")]
    assert "fired at 'a'" in check_siblings(tmp_path, nodes, "b c")


def test_a_root_that_a_later_rewrite_makes_finds_its_sibling(tmp_path):
    later = "---\nrule: later\nphase: simplify\nmatch: Sub(Neg(b), Neg(a))\nrewrite: Sub(a, b)\n"
    nodes = [node("Add", "x p", "a"), node("Abs", "x", "m"), node("Neg", "m", "n")]
    nodes += [node("Neg", "x", "o"), node("Sub", "n o", "b")]
    assert "fired at 'b'" in check_siblings(tmp_path, nodes, "a b", SIBLINGS + later)


def test_one_root_may_read_another(tmp_path):
    rules = SIBLINGS.replace("rest = Sub(x, b)", "rest = Sub(total, b)")
    rules = rules.replace("Sum(both, Neg(a))", "both")
    nodes = [node("Add", "x p", "a"), node("Sub", "a q", "b"), node("Abs", "a", "c")]
    assert "fired at" in check_siblings(tmp_path, nodes, "b c", rules)


def choice(output, then):
    def branch(inner):
        result = helper.make_tensor_value_info(inner.output[0], TensorProto.FLOAT, X.shape)
        return helper.make_graph([inner], "branch", [], [result])

    otherwise = branch(node("Abs", "x", f"{output}_else"))
    return [
        node("ReduceMax", "x", "peak", keepdims=0),
        node("Greater", "peak zero", "is_positive"),
        node("If", "is_positive", output, then_branch=branch(then), else_branch=otherwise),
    ]


def test_roots_in_different_branches_stay(tmp_path):
    nodes = [node("Add", "x p", "a"), *choice("b", node("Sub", "x q", "inner"))]
    story = check_siblings(tmp_path, nodes, "a b", constants={"zero": 0})
    assert "not in the same branch" in story


def test_a_result_does_not_wait_for_an_if(tmp_path):
    nodes = [node("Add", "x p", "a"), *choice("t", node("Neg", "a", "inner"))]
    story = check_siblings(tmp_path, [*nodes, node("Sub", "x t", "b")], "b", constants={"zero": 0})
    assert "ends an If or a loop" in story


def test_verify_blames_the_root_that_is_wrong(tmp_path):
    nodes = [node("Add", "x p", "a"), node("Sub", "x q", "b")]
    shapes = {"a": X.shape, "b": X.shape}
    model = write_onnx(tmp_path / "m.onnx", nodes, {"x": X.shape}, shapes, {"p": X, "q": -X})
    rules = write_rules(tmp_path, SIBLINGS.replace("Neg(a)", "a"))
    done = regraft("verify", model, "--target", "c", "--rules", rules, status=1)
    assert re.search(r"rule share .* is wrong at node 'b'", done.stdout + done.stderr)


@pytest.mark.slow
def test_siblings_are_found_among_thousands_of_readers(tmp_path):
    count = 3000
    nodes = [node(op, f"x c{k}", f"{op}{k}") for op in ["Add", "Mul", "Sub"] for k in range(count)]
    constants = {f"c{k}": [k + 2] for k in range(count)}
    outputs = {each.name: [1] for each in nodes}
    model = write_onnx(tmp_path / "m.onnx", nodes, {"x": [1]}, outputs, constants)
    regraft("rewrite", model, "--rules", write_rules(tmp_path, SIBLINGS), "-o", tmp_path / "o.onnx")
    assert {each.op_type for each in onnx.load(tmp_path / "o.onnx").graph.node} == {"Mul", "Sum"}


def test_a_named_pattern_serves_other_files_and_keeps_its_names_apart(tmp_path):
    # The rule calls its tensor `k` and its permutation `x`, which the patterns use otherwise.
    rule = """\
format: 1
rule: mine
phase: simplify
match: there_and_back(k, x)
rewrite: Mul(Transpose(k, perm=x[reverse(x)]), -1)
tests:
  - given: {t: "float32[2,3,4]"}
    graph: Transpose(Neg(Transpose(t, perm=[1, 2, 0])), perm=[0, 2, 1])
    becomes: Mul(Transpose(t, perm=[1, 0, 2]), _)
  - given: {t: "float32[2,3,4]"}
    graph: Transpose(Neg(t), perm=[1, 2, 0])
    refused: is [1, 2, 0], not [2, 1, 0]
"""
    options = ["--rules", write_rules(tmp_path, PARTS, "parts.yaml"), "--variants", 0]
    done = regraft("test", write_rules(tmp_path, rule), *options, status=1)
    assert "mine.yaml:4:8: mine: no test reaches the alternative `x` of `turned`" in done.stderr
    assert "3 passed, 1 failed" in done.stdout
    rule += '  - given: {t: "float32[2,3]"}\n    graph: Transpose(Neg(t))\n'
    regraft("test", write_rules(tmp_path, rule), *options)


def test_the_next_alternative_is_tried_if_a_guard_or_the_rewrite_refuses(tmp_path):
    rules = """\
format: 1
rule: share
phase: simplify
match: Abs(x with(way=1) | x with(way=2) | Neg(x) with(way=3))
where:
  - require: way != 1
    because: Not the first.
rewrite: |
  require way != 2, "Not the second."
  Max(x, Neg(x))
"""
    assert "fired at" in check_siblings(
        tmp_path, [node("Neg", "x", "a"), node("Abs", "a", "b")], "b", rules
    )


def test_patterns_that_call_each_other_are_named(tmp_path):
    text = PARTS.replace("Transpose(x, perm=order)", "there_and_back(x, order)")
    found = json.loads(regraft("lint", "--json", write_rules(tmp_path, text), status=1).stdout)
    assert "`turned` uses itself, through `there_and_back`" in str(found)
