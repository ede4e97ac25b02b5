"""`regraft match`."""

import json

import onnx
import onnx.parser
import pytest

from support.program import regraft

GRAPH = """<ir_version: 8, opset_import: ["" : 17]>
demo (float[2,3] x) => (float[3,2] y, float[2,3] z) <float[3] c = {1, 2, 3}> {
    s = Add(c, x)
    r = LeakyRelu<alpha = 0.5>(s)
    t = Transpose<perm = [1, 0]>(r)
    u = Transpose<perm = [1, 0]>(t)
    z = LeakyRelu(u)
    y = Transpose<perm = [1, 0]>(x)
}"""


@pytest.fixture
def model(tmp_path):
    onnx.save(onnx.parser.parse_model(GRAPH), tmp_path / "model.onnx")
    return tmp_path / "model.onnx"


def match(*arguments):
    return json.loads(regraft("match", *arguments, "--json").stdout)


def places(listing):
    return [[node["name"] for node in each["nodes"]] for each in listing["matches"]]


def test_it_gives_the_nodes_the_bindings_and_the_misses(model):
    listing = match(model, "sum = Add(a, const b); LeakyRelu(sum, alpha=slope)")
    assert places(listing) == [["s", "r"]]
    assert listing["matches"][0]["bindings"] == {
        "a": {"name": "x", "type": "float32[2,3]", "is_const": False},
        "b": {"name": "c", "type": "float32[3]", "is_const": True},
        "sum": {"name": "s", "type": "float32[2,3]", "is_const": False},
        "slope": 0.5,
    }
    assert [miss["node"]["name"] for miss in listing["misses"]] == ["z"]


def test_the_text_says_why_a_node_does_not_match(model):
    text = regraft("match", model, "LeakyRelu(a)").stdout
    assert text.startswith("1 match at the start of simplify for c.\n\nat node 'z' (LeakyRelu):\n")
    assert "    a  is 'u': float32[2,3]\n" in text
    assert "node 'r' (LeakyRelu): `alpha` of node 'r' (LeakyRelu) is 0.5" in text


def test_lists_of_operands_and_of_attributes_are_spelt_out(model):
    (first, *_) = match(model, "LeakyRelu(xs..., **attrs)")["matches"]
    assert [each["name"] for each in first["bindings"]["xs"]] == ["s"]
    assert first["bindings"]["attrs"] == {"alpha": 0.5}


def test_alternatives_named_patterns_and_several_roots(model):
    listing = match(model, "LeakyRelu(Add(a, const b) | Transpose(a, **_) with(b=none), **_)")
    assert places(listing) == [["s", "r"], ["u", "z"]]
    assert listing["matches"][1]["bindings"]["b"] is None
    assert not match(model, "Neg(activation(x, low, high))")["matches"]
    siblings = match(model, "p = Add(x, const c); q = Transpose(x, **_); [p, q]")
    assert places(siblings) == [["s", "y"]]


def test_a_guard_narrows_the_matches(model):
    listing = match(model, "Transpose(a, **_)", "--where", "a.shape[0] == 3")
    assert places(listing) == [["u"]]
    assert "a.shape[0] is 2" in listing["misses"][0]["reason"]


def test_a_later_phase_sees_what_the_rules_have_left(model):
    assert places(match(model, "Transpose(a, **_)", "--phase", "legalize")) == [["y"]]
    text = regraft("match", model, "Relu(a)", "--phase", "legalize").stdout
    assert "the graph has Add, LeakyRelu" in text


def test_a_rule_is_matched_in_its_phase_and_does_not_fire_first(model, tmp_path):
    assert places(match(model, "merge-transposes")) == [["t", "u"]]
    (tmp_path / "mine.yaml").write_text(
        "format: 1\nrule: mine\nphase: legalize\ntargets: [avx2]\n"
        "match: Add(a, const b)\nrewrite: Sum(a, b)\n"
    )
    words = [model, "mine", "--rules", tmp_path / "mine.yaml"]
    assert "mine is for avx2" in regraft("match", *words, status=2).stderr
    assert match(*words, "--target", "avx2")["phase"] == "legalize"
    assert places(match(*words, "--target", "avx2", "--phase", "specialize")) == [["s"]]


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        (["Relu(Covn(x))"], 2, "Did you mean `Conv`?"),
        (["CONV_2D(x, w)"], 2, "Write `tfl.Conv2D` or "),
        (["Relu(x)", "--where", "x.rnk"], 2, "Did you mean `rank`?"),
        (["Add(a, b)", "--where", "a.shape[9] > 1"], 1, "node 's' (Add)"),
        (["merge-transpose"], 1, "Did you mean `merge-transposes`?"),
        (["Relu"], 1, "A pattern has operands"),
    ],
)
def test_a_mistake_is_named(model, words, status, message):
    assert message in regraft("match", model, *words, status=status).stderr
