"""The Python package, from the source tree, on the program in the build folder."""

import json
import os
import pickle
import re
import signal
import threading
from pathlib import Path

import numpy as np
import onnx
import pytest
from onnx import parser

import regraft
from support.oracles import assert_same_outputs, run_onnx_runtime, run_oracle
from support.program import DIGITS, REGRAFT, ROOT, call, folder_contents
from tflite_builder import Model, Operator, Tensor, serialize_signatures

ONNX = DIGITS / "digits.onnx"
TFLITE = DIGITS / "digits.tflite"

SQUARE = """format: 1
op: Square
doc: Multiplies each element by itself.
inputs: {x: float}
outputs: {y: like x}
compute: y[i...] = x[i...] * x[i...]
tests:
  - given: {x: "float32[2] = [-2, 3]"}
    expect: {y: [4, 9]}
"""

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def built_program(monkeypatch, tmp_path):
    monkeypatch.setattr(regraft._program, "PROGRAM", REGRAFT)
    monkeypatch.chdir(tmp_path)


def model_of(graph):
    return parser.parse_model(f'<ir_version: 8, opset_import: ["": 17]> test {graph}')


def subtraction():
    return model_of(
        "(float[N,3] b, float[N,3] a) => (float[N,3] less, bool[N,3] above)"
        "{ less = Sub(a, b) above = Greater(a, b) }"
    )


def identity(dtype):
    return model_of(f"({dtype} x) => ({dtype} y) {{ y = Identity(x) }}")


def squaring():
    return model_of("(float[2] x) => (float[2] y) { y = Square(x) }")


def doubtful_image(kind):
    images = [np.load(sample) for sample in (DIGITS / "samples" / kind).glob("*.npy")]
    return np.mean(images, axis=0).astype(kind)


@pytest.mark.parametrize(
    ("model", "kind", "target"), [(ONNX, "float32", "reference"), (TFLITE, "int8", "cortex-m4")]
)
def test_run_matches_the_oracle(model, kind, target):
    image = doubtful_image(kind)
    outputs = regraft.run(model, image, target=target)
    assert_same_outputs(outputs, run_oracle(model, [image]))
    assert ("instructions" in outputs.measurements) == (target == "cortex-m4")


def test_run_takes_a_model_that_is_compiled_for_an_npu():
    regraft.compile(TFLITE, target="ethos-u55-128", output="out")
    (compiled,) = Path("out").glob("*.tflite")
    image = doubtful_image("int8")
    assert_same_outputs(regraft.run(compiled, {"image": image}), run_oracle(TFLITE, [image]))


def test_inputs_and_outputs_go_by_name_or_position():
    model = subtraction()
    a, b = np.random.default_rng(0).normal(size=(2, 4, 3)).astype(np.float32)
    expected = run_onnx_runtime(model.SerializeToString(), [b, a])
    assert_same_outputs(regraft.run(model, [b, a]), expected)
    outputs = regraft.run(model, {"a": a, "b": b})
    assert outputs.names == ("less", "above")
    assert "less" in outputs and "more" not in outputs
    assert_same_outputs([outputs["less"], outputs["above"]], expected)
    assert_same_outputs(regraft.run(model, [a], constants={"b": b.tolist()}), expected)


@pytest.mark.parametrize(
    ("declared", "value", "expected"),
    [
        ("float[2]", np.array([0.1, np.inf]), np.float32([0.1, np.inf])),
        ("float[2,2]", np.arange(8.0).reshape(2, 4).T[::-2], np.float32([[3, 7], [1, 5]])),
        ("float[2]", np.array([1, 2], ">f4"), np.float32([1, 2])),
        ("float[N]", [], np.float32([])),
        ("float", np.float64(0.5), np.float32(0.5)),
        ("int8[2]", [-128, 127.0], np.int8([-128, 127])),
        ("int64", 2**53 + 1, np.int64(2**53 + 1)),
        ("bool[2]", [0, 1], np.array([False, True])),
    ],
)
def test_an_input_is_converted(declared, value, expected):
    (output,) = regraft.run(identity(declared), [value])
    np.testing.assert_array_equal(output, expected, strict=True)


@pytest.mark.parametrize(
    ("dtype", "value"),
    [("float", 1e39), ("int8", 128), ("uint8", -1), ("int32", 0.5), ("int64", np.nan), ("bool", 2)],
)
def test_a_conversion_that_would_change_a_value_is_refused(dtype, value):
    with pytest.raises(regraft.UsageError, match=re.escape(f"cannot hold {value}")):
        regraft.run(identity(dtype), [value])


@pytest.mark.parametrize(
    ("inputs", "message"),
    [
        (np.zeros((1, 8, 8, 1)), r"scales \[0.00392\d*\] and zero points \[-128\]"),
        ({"picture": 0}, r"\['image'\], but got \['picture'\]"),
        ([], "but got a list of 0"),
        (["5.npy"], "but got an array of <U5"),
    ],
)
def test_wrong_inputs_are_wrong_usage(inputs, message):
    with pytest.raises(regraft.UsageError, match=message):
        regraft.run(TFLITE, inputs)


def test_messages_name_no_temporary_file():
    with pytest.raises(regraft.Error, match=r"^the ModelProto: .* the array holds float32\[3\]"):
        regraft.run(identity("float[2]"), np.zeros(3))


def test_compile_writes_what_the_command_does():
    options = ["--target", "hls", "--name", "digits", "--cycles-per-frame", 5000]
    call(REGRAFT, "compile", TFLITE, *options, "-o", "expected")
    flags = {"cycles-per-frame": np.int64(5000)}
    report = regraft.compile(TFLITE, target="hls", output="out", name="digits", flags=flags)
    assert folder_contents(Path("out")) == folder_contents(Path("expected"))
    assert report.json == json.loads(Path("expected/report.json").read_text())
    assert {node.placed_on for node in report.nodes} == {"hls"}


def test_a_list_repeats_a_flag():
    Path("a.ini").write_text("[System_Config.A]\ncore_clock=1e6\n")
    Path("b.ini").write_text("[System_Config.B]\ninherit=System_Config.A\n")
    flags = {"config": ["a.ini", Path("b.ini")], "system_config": "B", "output_format": "raw"}
    report = regraft.compile(TFLITE, target="ethos-u55-128", output="out", flags=flags)
    assert report.json["estimated_npu_microseconds"] == report.json["estimated_npu_cycles"]
    assert Path("out/net.npz").exists()


def test_the_common_options_reach_the_program():
    shapes = {"a": np.array([5, 3]), "b": (5, 3)}
    forecast = regraft.dry_run(subtraction(), target="c", shapes=shapes, grids={"a": "uint8"})
    assert forecast.ram_bytes >= 2 * 5 * 3 * 4
    tuned = regraft.dry_run(TFLITE, target="cortex-m4", optimize="ram", allow_inexact=True)
    plain = regraft.dry_run(TFLITE, target="cortex-m4", disable="m4-.*", ram_limit=None)
    assert any(str(node.kernel).startswith("m4-") for node in tuned.nodes)
    assert not any(str(node.kernel).startswith("m4-") for node in plain.nodes)


@pytest.mark.parametrize("limit", ["ram_limit", "flash_limit"])
def test_a_model_that_does_not_fit_raises(limit):
    with pytest.raises(regraft.Error, match=limit.replace("_", "-")) as raised:
        regraft.compile(TFLITE, target="cortex-m4", output="out", **{limit: "1K"})
    assert not isinstance(raised.value, regraft.UsageError)
    assert not Path("out").exists()
    forecast = regraft.dry_run(TFLITE, target="cortex-m4", **{limit: 1024})
    assert str(forecast.error) == str(raised.value)


@pytest.mark.parametrize("name", ["-x", "--help", "lint", "[a, b]", "it's é=1"])
def test_any_name_serves_as_a_path(name):
    onnx.save(squaring(), name)
    Path(f"{name}.yaml").write_text(SQUARE)
    regraft.compile(name, target="c", output=f"{name} out", rules=f"{name}.yaml")
    assert Path(f"{name} out/net.c").exists()
    assert regraft.lint(f"{name}.yaml") == []


def test_rewrite_returns_a_model_or_writes_it():
    model = model_of(
        "(float[2,3] x) => (float[2,3] y)"
        "{ t = Transpose<perm=[1,0]>(x) u = Transpose<perm=[1,0]>(t) y = Relu(u) }"
    )
    rewritten = regraft.rewrite(model)
    assert [node.op_type for node in rewritten.graph.node] == ["Relu"]
    regraft.rewrite(model, output=Path("new.onnx"))
    assert onnx.load("new.onnx") == rewritten


def test_external_data():
    onnx.save(onnx.load(ONNX), "split.onnx", save_as_external_data=True, size_threshold=0)
    image = doubtful_image("float32")
    expected = run_oracle(ONNX, [image])
    assert_same_outputs(regraft.run("split.onnx", image), expected)
    rewritten = regraft.rewrite(onnx.load("split.onnx"))
    assert_same_outputs(run_onnx_runtime(rewritten.SerializeToString(), [image]), expected)
    with pytest.raises(regraft.UsageError, match="Pass the model's path"):
        regraft.run(onnx.load("split.onnx", load_external_data=False), image)


def test_dry_run_gives_the_error_that_compile_raises():
    forecast = regraft.dry_run(squaring(), target="c")
    assert [(node.op, node.placed_on) for node in forecast.nodes] == [("Square", None)]
    assert forecast.ram_bytes is None
    with pytest.raises(regraft.Error) as raised:
        regraft.compile(squaring(), target="c", output="out")
    assert str(forecast.error) == str(raised.value)


def test_a_mistake_in_a_rule_file_has_its_place():
    file = Path("a:1.yaml").absolute()
    file.write_text(SQUARE.replace("* x[i...]", "* z[i...]"))
    place = (file, 6, 30)
    (finding,) = regraft.lint([file])
    assert (finding.file, finding.line, finding.column) == place
    assert finding.code == "unknown-variable"
    with pytest.raises(regraft.RuleError) as raised:
        regraft.dry_run(squaring(), target="c", rules=[file])
    error = pickle.loads(pickle.dumps(raised.value))
    assert (error.file, error.line, error.column) == place
    assert str(error).startswith(f"{file}:6:30: {finding.message}")


@pytest.mark.parametrize(
    ("arguments", "exception", "message"),
    [
        ({"model": "absent.onnx"}, FileNotFoundError, "absent.onnx"),
        ({"rules": ["absent.yaml"]}, FileNotFoundError, "absent.yaml"),
        ({"model": DIGITS / "demo.py"}, regraft.Error, "demo.py"),
        ({"model": b"bytes"}, TypeError, "not bytes"),
        ({"target": "cortexm4"}, regraft.UsageError, "cortex-m4"),
        ({"target": ""}, regraft.UsageError, "empty"),
        ({"optimize": "size"}, regraft.UsageError, "size"),
        ({"flags": {"clock": 5}}, regraft.UsageError, "--clock"),
        ({"flags": {"clock_mhz": 5}}, regraft.UsageError, "c has no option --clock-mhz"),
        ({"grids": {"image": ("int8", 0)}}, regraft.UsageError, "'image=int8,0'"),
        ({"clock_mhz": 5}, TypeError, "go in flags"),
    ],
)
def test_wrong_arguments(arguments, exception, message):
    with pytest.raises(exception, match=message):
        regraft.compile(**{"model": TFLITE, "target": "c", "output": "out"} | arguments)


@pytest.mark.usefixtures("interruptible")
def test_an_interrupt_ends_the_program_and_leaves_no_files(monkeypatch, tmp_path):
    """The C compiler here says that it has started, and then never ends by itself."""
    for folder in ("bin", "scratch"):
        Path(folder).mkdir()
    os.mkfifo("started")
    Path("bin/cc").write_text(f"#!/bin/sh\necho $$ $PPID >'{tmp_path}/started'\nexec sleep 200\n")
    Path("bin/cc").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=":")
    monkeypatch.setenv("TMPDIR", str(tmp_path / "scratch"))
    monkeypatch.setattr("tempfile.tempdir", None)
    processes = []

    def interrupt():
        processes.extend(map(int, Path("started").read_text().split()))
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)

    threading.Thread(target=interrupt, daemon=True).start()
    with pytest.raises(KeyboardInterrupt):
        regraft.run(identity("float"), [1], target="c")
    assert not any(Path(f"/proc/{process}").exists() for process in processes)
    assert list(Path("scratch").iterdir()) == []


def test_the_examples_in_the_docs(capsys):
    Path("examples").symlink_to(ROOT / "examples")
    page = (ROOT / "docs/guide/python.md").read_text()
    exec("".join(re.findall(r"^```python\n(.*?)^```$", page, re.M | re.S)), {})
    printed = capsys.readouterr().out
    assert all(words in printed for words in ("bytes of RAM", "cortex-m4 m4-", "--ram-limit"))


def test_a_signature_is_chosen(tmp_path):
    x, y = Tensor([2], name="x"), Tensor([2], name="y")
    networks = {name: Model([Operator(name, [x], [y])], [x], [y]) for name in ["ABS", "NEG"]}
    (tmp_path / "two.tflite").write_bytes(serialize_signatures(networks))
    outputs = regraft.run(tmp_path / "two.tflite", {"x": [1, -2]}, signature="NEG")
    assert outputs["y"].tolist() == [-1, 2]


def test_run_takes_states_and_steps():
    model = model_of(
        "(float[1] total, float[1] x) => (float[1] next, float[1] y)"
        "{ next = Add(total, x) y = Neg(next) }"
    )
    outputs = regraft.run(model, {"x": [[1], [2], [3]]}, states={"total": "next"}, steps=True)
    assert list(outputs.names) == ["y"]
    assert outputs["y"].tolist() == [[-1], [-3], [-6]]


def test_a_library_with_a_self_test():
    options = {"layout": "arduino", "self_test": True, "inputs": {"x": [7, 9]}}
    regraft.compile(identity("int8[2]"), target="c", output="out", **options)
    assert "{7, 9}" in Path("out/src/net.self_test.c").read_text()
    assert Path("out/examples/self_test/self_test.ino").exists()


def test_run_takes_the_inputs_that_io_makes():
    model = model_of(
        "(float[2] x) => (float[2] y) <float step = {0.5}>"
        "{ a = QuantizeLinear(x, step) y = DequantizeLinear(a, step) }"
    )
    assert_same_outputs([regraft.run(model, [[1, 200]], io="integer")["y"]], [np.uint8([1, 200])])
