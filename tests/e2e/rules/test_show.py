"""`regraft show`, and the pages that it writes."""

import json
import re

import pytest

from support.program import ROOT, regraft

MINE = """\
format: 1
functions: |
  # Twice the value.
  fn doubled(v: float) { 2 * v }
---
op: my.Stretch
doc: Doubles each element.
tags: [elementwise]
inputs:
  # What is doubled.
  x: float
  gain: optional like x
attrs:
  # How it rounds.
  # lint: allow unused-variable
  mode: {type: string, default: up, values: [up, down]}
  axis: int
outputs: {y: {dtype: x.dtype, shape: x.shape}}
compute: y[i...] = doubled(x[i...])
onnx: {type: Stretch, domain: com.example, since: 2, until: 3}
tflite: {custom: STRETCH, options: {mode_number: int32}}
---
rule: doubled
doc: Two stretches.
phase: legalize
targets: [my-board]
match: Neg(my.Stretch(x, **_))
where:
  - require: x.rank in ranks
    because: The rank must be one of {ranks}.
rewrite: Mul(x, -2)
---
target: my-board
doc: A board.
extends: cortex-m4
sets:
  # The ranks that it takes.
  ranks: [1, 2]
  channel_multiple: [8]
constraints:
  - for: [my.Stretch]
    require: node.inputs[0].rank in ranks
    because: The rank must be one of {ranks}.
"""


def entries(*arguments):
    return json.loads(regraft("show", *arguments, "--json").stdout)["entries"]


def by_name(items):
    return {item["name"]: item for item in items}


@pytest.fixture
def mine(tmp_path):
    (tmp_path / "mine.yaml").write_text(MINE)
    return ["--rules", tmp_path / "mine.yaml"]


@pytest.mark.parametrize("name", ["my.Stretch", "Stretch", "com.example.Stretch", "STRETCH"])
def test_an_operator_is_found_by_each_of_its_names(mine, name):
    (op,) = entries(name, *mine)
    assert (op["kind"], op["name"], op["line"]) == ("operator", "my.Stretch", 6)
    assert op["signature"] == "y = my.Stretch(x, optional gain, mode=mode, axis=axis)"
    assert [(each["type"], each["doc"]) for each in op["inputs"]] == [
        ("float", "What is doubled."),
        ("optional like x", None),
    ]
    assert [(each["type"], each["value"], each["doc"]) for each in op["attributes"]] == [
        ("string", "up", "How it rounds."),
        ("int", None, None),
    ]
    assert op["onnx"][0]["doc"] == "From opset 2 to 3."
    assert "Its options are `mode_number: int32`." in op["tflite"][0]["notes"]
    assert "doubled" in by_name(op["matched_by"])


def test_a_name_of_several_kinds_shows_them_all(mine):
    function, rule = entries("doubled", *mine)
    assert (function["signature"], function["doc"]) == ("doubled(v: float)", "Twice the value.")
    assert function["source"] == "fn doubled(v: float) { 2 * v }\n"
    assert rule["signature"] == "Neg(my.Stretch(x, **_))"
    assert rule["guards"][0]["notes"] == ["`x.rank in ranks`"]
    assert list(by_name(rule["makes"])) == ["Mul"]


def test_a_target_shows_what_it_inherits(mine):
    (target,) = entries("my-board", *mine)
    sets = by_name(target["sets"])
    assert (sets["ranks"]["value"], sets["ranks"]["doc"]) == ("[1, 2]", "The ranks that it takes.")
    assert sets["channel_multiple"]["value"] == "[8]"
    assert sets["channel_multiple"]["doc"].startswith("Pruning")
    assert by_name(target["constraints"])["[my.Stretch]"]["doc"].endswith("one of [1, 2].")
    assert "m4-convolution" in by_name(target["kernels"])
    (ranks,) = entries("ranks", *mine)
    assert (list(by_name(ranks["targets"])), list(by_name(ranks["rules"]))) == (
        ["my-board"],
        ["doubled"],
    )


def test_a_tflite_name_shows_each_operator_that_takes_it():
    text = regraft("show", "CONV_2D").stdout
    assert re.findall(r"^operator (.*)", text, re.M) == ["tfl.Conv2D", "tfl.DynamicConv2D"]
    assert "\n  strides: ints = [1, 1]\n      How far the window moves" in text
    assert "\n  m4-convolution\n" in text


def test_a_named_pattern_and_what_a_set_may_hold():
    (pattern,) = entries("constant_pad")
    assert (pattern["kind"], pattern["signature"]) == ("pattern", "constant_pad(x, value, border)")
    assert pattern["match"][0]["doc"].startswith("`Pad(x, ")
    assert "power of two" in regraft("show", "upscale_factors").stdout.replace("\n     ", "")


def test_an_attribute_means_what_it_does_in_its_own_operator():
    docs = [by_name(entries(op)[0]["attributes"])["alpha"]["doc"] for op in ("Gemm", "LeakyRelu")]
    assert docs == ["The factor of the product.", "The slope below zero."]


def test_the_source_is_the_definition_alone(mine):
    assert regraft("show", "my.Stretch", "--source", *mine).stdout == MINE.split("---\n")[1]


def test_markdown_has_the_signature_as_code():
    text = regraft("show", "clamp", "--markdown").stdout
    assert text.startswith("function `clamp`\n\n```text\nclamp(v, low, high)\n```\n")


@pytest.mark.parametrize(
    ("name", "advice"),
    [
        ("Covn", "Did you mean `Conv`?"),
        ("conv_2d", "Did you mean `CONV_2D`?"),
        ("pool", "MaxPool"),
        ("\x1b[2Jzzzz", "give its file with --rules"),
    ],
)
def test_a_near_miss_gets_suggestions(name, advice):
    error = regraft("show", name, status=1).stderr
    assert advice in error and "\x1b" not in error


def test_wrong_usage_is_refused():
    regraft("show", status=2)
    regraft("show", "Conv", "--page", "targets", status=2)
    regraft("show", "Conv", "--json", "--source", status=2)


@pytest.mark.parametrize("page", ["functions", "targets"])
def test_the_page_is_current(page):
    text = regraft("show", "--page", page, "--markdown").stdout
    is_current = text == (ROOT / f"docs/reference/{page}.md").read_text()
    assert is_current, "Run ./dev docs."
