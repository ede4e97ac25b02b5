"""`regraft new op --from MODEL`, from the first error to a model that runs."""

import re

import numpy as np
import onnx
import onnx.parser
import pytest
import yaml
from onnx import TensorProto, helper

from support.program import regraft, run_model
from tflite_builder import Model, Operator, Options, Quantization, Tensor, serialize


def onnx_file(folder, graph):
    head = '<ir_version: 8, opset_import: ["" : 17, "com.example" : 2]>\n'
    onnx.save(onnx.parser.parse_model(head + graph), folder / "model.onnx")
    return folder / "model.onnx"


def tflite_file(folder, *operators):
    model = Model(operators, operators[0].inputs[:1], operators[-1].outputs)
    (folder / "model.tflite").write_bytes(serialize(model))
    return folder / "model.tflite"


def draft(model, *options):
    """The drafts by the names of their operators."""
    regraft("new", "op", "--from", model, "-o", model.parent / "drafts", *options)
    return {path.stem: yaml.safe_load(path.read_text()) for path in model.parent.glob("drafts/*")}


def finish(model, name, compute, expected="[]"):
    path = model.parent / f"drafts/{name}.yaml"
    text = re.sub(r"require false, .*", compute, path.read_text())
    path.write_text(text.replace('= []"', f'= {expected}"'))
    return ["--rules", path]


def refusal(model, *options):
    return regraft("dry-run", model, "--target", "c", *options, status=1).stderr


HALVES = """demo (float[N,8] x, float[4] b) => (float[N,4] y, float[N,4] z) {
    y = com.example.Half<gain = 2.5, start = 4>(x, b)
    z = com.example.Half<gain = 1.0>(x)
}"""


def test_an_onnx_draft_is_refused_until_it_is_finished(tmp_path):
    model = onnx_file(tmp_path, HALVES)
    assert "regraft new op --from MODEL" in refusal(model)
    half = draft(model)["Half"]
    assert half["inputs"] == {"x0": "float", "x1": "optional float"}
    assert half["attrs"] == {"gain": "float", "start": {"type": "int", "default": "none"}}
    assert half["outputs"] == {"y": {"dtype": "x0.dtype", "shape": "[x0.shape[0], 4]"}}
    assert half["onnx"] == {"type": "Half", "domain": "com.example", "since": 2}
    folder = tmp_path / "drafts"
    regraft("lint", folder)
    assert "`compute` is not written yet" in refusal(model, "--rules", folder)
    assert "`compute` is not written yet" in regraft("test", folder, status=1).stderr

    compute = "y[n, k] = gain * x0[n, k + (start else 0)] + (x1[k] else 0)"
    rules = finish(model, "Half", compute)
    assert "the test lists 0 values" in regraft("test", folder, status=1).stderr
    finish(model, "Half", compute, [-3, -2, -1, 0])
    regraft("test", folder, "--target", "reference")
    x, b = np.arange(8, dtype=np.float32)[None], np.float32([1, 2, 3, 4])
    y, z = run_model(model, [x, b], "reference", *rules)
    assert (y.tolist(), z.tolist()) == ((2.5 * x[:, 4:] + b).tolist(), x[:, :4].tolist())
    assert "nothing to draft" in regraft("new", "op", "--from", model, *rules).stdout


def test_a_type_that_the_model_does_not_give_is_never_relied_on(tmp_path):
    graph = "demo (float[8] x) => (int64[1] y) { a = com.example.Gelu(x)\n y = Shape(a) }"
    model = onnx_file(tmp_path, graph)
    assert list(draft(model)) == ["my.Gelu"]
    rules = finish(model, "my.Gelu", "y[i...] = x[i...]")
    assert "the type of `y` is not written yet" in refusal(model, *rules)
    regraft("rewrite", model, "-o", tmp_path / "out.onnx", *rules)
    assert [node.op_type for node in onnx.load(tmp_path / "out.onnx").graph.node] == [
        "Gelu",
        "Shape",
    ]


def test_a_standard_operator_gets_the_names_and_defaults_of_its_schema(tmp_path):
    graph = "demo (float[8] x) => (float[8] y) { y = RandomUniformLike<low = 0.5>(x) }"
    op = draft(onnx_file(tmp_path, graph))["RandomUniformLike"]
    assert (list(op["inputs"]), list(op["outputs"])) == (["input"], ["output"])
    assert {name: each["default"] for name, each in op["attrs"].items()} == {"low": 0, "high": 1}
    assert op["tests"][0]["attrs"] == {"low": 0.5}


def int8(shape, scale, zero_point):
    return Tensor(shape, np.int8, Quantization([scale], [zero_point]))


def test_a_tflite_custom_operator_gets_its_options(tmp_path):
    options = {"window-size": 2, "in": [1, 2], "gain": 1.5, "mode": "a: b", "on": True, "x": [0.5]}
    x, y = int8([1, 4], 0.5, -3), int8([1, 2], 0.25, 1)
    model = tflite_file(tmp_path, Operator("Min pool", [x], [y], None, options))
    pool = draft(model)["Min_pool"]
    assert pool["attrs"] == {
        "gain": "float",
        "in_": "ints",
        "mode": "string",
        "on": "bool",
        "window_size": "int",
        "x": "floats",
    }
    assert pool["tflite"] == {"custom": "Min pool"}
    assert pool["tests"][0]["given"]["x_"].startswith("int8[1,4] q(0.5, -3) = ")
    compute = "y[n, p] = gain * min<float32>(k < window_size) { x_[n, p * window_size + k] }"
    rules = finish(model, "Min_pool", compute, [1, 7])
    regraft("test", rules[1], "--target", "reference")
    (result,) = run_model(model, [np.int8([[5, 1, -7, 9]])], "reference", *rules)
    assert result.tolist() == [[13, -11]]


@pytest.mark.parametrize(
    ("name", "options", "custom_options", "listed", "attribute"),
    [
        ("Raw", None, b"\3\0\0\0", {"raw_words": "ints"}, "raw_words[0]"),
        (
            "SKIP_GRAM",
            Options("SkipGramOptions", max_skip_size=3),
            None,
            {"ngram_size": "int32", "max_skip_size": "int32", "include_all_ngrams": "int8"},
            "max_skip_size",
        ),
    ],
)
def test_other_tflite_options_are_listed(
    tmp_path, name, options, custom_options, listed, attribute
):
    node = Operator(name, [Tensor([2])], [Tensor([2])], options, custom_options)
    model = tflite_file(tmp_path, node)
    assert draft(model)[name]["tflite"]["options"] == listed
    rules = finish(model, name, f"y[i...] = x[i...] * {attribute}")
    assert run_model(model, [np.float32([1, 2])], "reference", *rules)[0].tolist() == [3, 6]


def test_options_that_get_one_name_are_refused(tmp_path):
    node = Operator("Own", [Tensor([2])], [Tensor([2])], None, {"a-b": 1, "a_b": 2})
    model = tflite_file(tmp_path, node)
    (tmp_path / "own.yaml").write_text(
        "format: 1\nop: Own\ninputs: {x: float}\nattrs: {a_b: int}\noutputs: {y: like x}\nview: x\n"
    )
    assert "are read as `a_b`" in refusal(model, "--rules", tmp_path / "own.yaml")


NAMES = [
    "../up",
    "a\n---\nop: B",
    "it's \"\\'",
    "{x} # y",
    "null",
    "9",
    "é\x1b[2J",
    "sum",
    "A",
    "a",
]


def test_names_from_the_model_stay_text(tmp_path):
    def info(name):
        return helper.make_tensor_value_info(name, TensorProto.FLOAT, [2])

    nodes = [
        helper.make_node(name, ["x"], [f"y{k}"], domain=name, text=name, texts=[name])
        for k, name in enumerate(NAMES)
    ]
    graph = helper.make_graph(nodes, "g", [info("x")], [info(node.output[0]) for node in nodes])
    model = tmp_path / "model.onnx"
    opsets = [helper.make_opsetid(name, 1) for name in NAMES]
    onnx.save(helper.make_model(graph, opset_imports=opsets), model)
    drafts = draft(model)
    assert len({name.lower() for name in drafts}) == len(NAMES)
    assert {path.name for path in tmp_path.iterdir()} == {"model.onnx", "drafts"}
    for op in drafts.values():
        name = op["onnx"]["type"]
        assert name in NAMES and op["tests"][0]["attrs"] == {"text": name, "texts": [name]}
    regraft("lint", tmp_path / "drafts")
    assert refusal(model, "--rules", tmp_path / "drafts").count("not written yet") == len(NAMES)


def test_it_drafts_one_by_name_and_never_overwrites(tmp_path):
    graph = "demo (float[8] x) => (float[8] y) { a = com.example.A(x)\n y = com.example.B(a) }"
    model = onnx_file(tmp_path, graph)
    assert list(draft(model, "B")) == ["B"]
    folder = tmp_path / "drafts"
    (folder / "B.yaml").write_text("mine")
    words = ["new", "op", "--from", model, "-o", folder]
    assert "exists already" in regraft(*words, status=1).stderr
    assert [path.read_text() for path in folder.iterdir()] == ["mine"]
    assert "The model needs 'A', 'B'." in regraft(*words, "C", status=1).stderr
