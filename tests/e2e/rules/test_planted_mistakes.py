"""Realistic mistakes in real rules: `test` finds each, and `verify` names them in a whole model."""

import re

import numpy as np
import pytest
from onnx.helper import make_node

from support.onnx.builder import write_onnx
from support.planting import MissingGuard, Mistake
from support.program import DIGITS, regraft

LOST_EPSILON = Mistake("fold-batch-norm-into-conv", "let/factor", " + epsilon", "")
SWAPPED_PERMUTATIONS = Mistake("merge-transposes", "rewrite", "first[second]", "second[first]")
LOST_CLAMP = Mistake(
    "fuse-activation", "let/clamp", "activation_clamp(y.op, low, high)", "[-inf, inf]"
)
WRONG_POOLING = Mistake("m4-pooling", "kernel/defines/AVERAGE", "int(average)", "int(not average)")
WITHOUT_TIES = """{
  let how = scaling.how
  [how.words, how.even, 0, how.common_shift, how.low, how.high, how.general, how.raises, how.zero]
}"""

MISTAKES = [
    MissingGuard("drop-idle-transpose", "stay in place"),
    MissingGuard("drop-idle-slice", "stay in place"),
    MissingGuard("drop-neutral-operand", "everywhere"),
    MissingGuard("drop-neutral-operand", "widen"),
    MissingGuard("merge-casts", "keep every value"),
    MissingGuard("merge-transposes", "quantisation"),
    MissingGuard("sink-transpose", "quantised"),
    MissingGuard("fold-add-into-conv", "each channel"),
    MissingGuard("matmul-and-add-as-gemm", "matrices"),
    MissingGuard("transpose-as-reshape", "order"),
    # Guards that let too much through.
    Mistake("drop-neutral-operand", "match", "Add | Sub", "Add | Sub | Mul"),
    Mistake("fold-pad-into-conv", "match", 'mode="constant"', "mode=_"),
    Mistake("fold-add-into-conv", "match", "clamp=[-inf, inf]", "clamp=_"),
    # Swapped operands.
    SWAPPED_PERMUTATIONS,
    Mistake("merge-slices", "rewrite", "axes..., more_axes", "more_axes..., axes"),
    Mistake("fuse-activation", "let/clamp", "low, high", "high, low"),
    Mistake("fold-pad-into-conv", "rewrite", "before[2:]..., after", "after[2:]..., before"),
    # A wrong axis.
    Mistake("fold-batch-norm-into-conv", "rewrite", "factor[i[0]]", "factor[i[1]]"),
    Mistake("conv-as-channels-last", "rewrite", "perm=[0, 2, 3, 1]", "perm=[0, 3, 2, 1]"),
    # Something lost.
    LOST_EPSILON,
    LOST_CLAMP,
    Mistake("fold-add-into-conv", "rewrite", "(b[m] else 0) + ", ""),
    Mistake("sink-transpose", "rewrite", ", **attrs", ""),
    Mistake("unary-as-table", "rewrite", "clamp=clamp, ", ""),
    Mistake("fold-batch-norm-into-conv", "rewrite", "- mean[m]", "+ mean[m]"),
    # A wrong rounding.
    Mistake("m4-add", "kernel/defines/TIE", "scale.tie", "0"),
    Mistake("m4-dense", "kernel/defines/OUTPUTS", "scaling.how", WITHOUT_TIES),
    WRONG_POOLING,
]

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("mistake", MISTAKES, ids=str)
def test_a_planted_mistake_is_caught(mistake, tmp_path):
    planted = mistake.plant(tmp_path)
    failures = regraft("test", planted, status=1).stderr
    assert re.search(
        rf": {mistake.rule}: .*(the rule changes|rule {mistake.rule} at|in a variant)", failures
    )


@pytest.mark.parametrize("rule", sorted({m.rule for m in MISTAKES if "m4" not in m.rule}))
def test_a_faithful_copy_passes(rule, tmp_path):
    regraft("test", Mistake(rule, "doc", " ", " ").plant(tmp_path))


@pytest.fixture
def model(tmp_path):
    """A Conv with a batch normalisation and a Relu, whose cubic result is transposed twice."""
    random = np.random.default_rng(1)
    statistics = ["scale", "bias", "mean", "variance"]
    nodes = [
        make_node("Conv", ["x", "w"], ["sums"], "conv"),
        make_node("BatchNormalization", ["sums", *statistics], ["normal"], "norm", epsilon=0.01),
        make_node("Relu", ["normal"], ["active"], "relu"),
        make_node("Transpose", ["active"], ["turned"], "turn", perm=[0, 2, 1, 3]),
        make_node("Transpose", ["turned"], ["y"], "turn_again", perm=[0, 1, 3, 2]),
    ]
    constants = {name: random.uniform(0.1, 1, 3) for name in statistics}
    constants["w"] = random.normal(size=(3, 2, 2, 2))
    shapes = {"x": [1, 2, 4, 4]}, {"y": [1, 3, 3, 3]}
    return write_onnx(tmp_path / "model.onnx", nodes, *shapes, constants)


@pytest.mark.parametrize(
    ("mistake", "node"),
    [(LOST_EPSILON, "norm"), (SWAPPED_PERMUTATIONS, "turn_again"), (LOST_CLAMP, "relu")],
    ids=str,
)
def test_verify_names_a_planted_rewrite(mistake, node, model, tmp_path):
    command = "verify", model, "--target", "c", "--rules", mistake.plant(tmp_path)
    blame = regraft(*command, status=1).stderr
    assert re.search(rf"first fault: rule {mistake.rule} .* node '{node}' .* element \[", blame)
    assert "agrees" in regraft(*command, "--disable", mistake.rule).stdout


def verify_digits(planted):
    model = DIGITS / "digits.tflite"
    return regraft("verify", model, "--target", "cortex-m4", "--rules", planted, status=1)


def test_verify_names_a_planted_kernel_and_shows_where_the_error_starts(tmp_path):
    done = verify_digits(WRONG_POOLING.plant(tmp_path))
    assert re.search(r"kernel of rule m4-pooling .* node 'maxpool_3' .* element \[", done.stderr)
    errors = {row.split()[0]: row.split()[3] for row in done.stdout.splitlines()}
    assert errors["conv_2"] == "0"
    assert errors["maxpool_3"] != "0"


def test_verify_bisects_to_a_kernel_that_crashes(tmp_path):
    planted = WRONG_POOLING.plant(tmp_path)
    (tmp_path / "pooling.c").unlink()
    (tmp_path / "pooling.c").write_text(
        "static void KERNEL(pool)(const int8_t* x, int8_t* y, int from, int to) {\n"
        "  __builtin_trap();\n"
        "}\n"
    )
    done = verify_digits(planted)
    assert re.search(r"kernel of rule m4-pooling .* node 'maxpool_3' .* ended with", done.stderr)
