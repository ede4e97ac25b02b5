"""Stages of the rtl target: each folding of the blocks, operators' loops, and a user's block."""

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper

from support.manual import code_blocks
from support.program import ROOT, regraft, run_and_measure
from support.rtl.checks import assert_cycles_are_predicted, build, lint

pytestmark = pytest.mark.slow


def one_node(folder, kind, inputs, constants=(), output=TensorProto.INT32, **attributes):
    names = [f"x{k}" for k in range(len(inputs) + len(constants))]
    graph = helper.make_graph(
        [helper.make_node(kind, names, ["y"], **attributes)],
        "one",
        [
            helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(x.dtype), x.shape)
            for name, x in zip(names, inputs, strict=False)
        ],
        [helper.make_tensor_value_info("y", output, None)],
        list(map(onnx.numpy_helper.from_array, constants, names[len(inputs) :])),
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)])
    onnx.save(model, folder / "model.onnx")
    return folder / "model.onnx"


def integers(*shape, dtype=np.int32):
    limits = np.iinfo(dtype)
    values = np.random.default_rng(1).integers(limits.min, limits.max, shape, dtype, endpoint=True)
    values.flat[:3] = limits.min, limits.max, 0
    return values


def simulate(model, inputs, *options, **call_options):
    return run_and_measure(model, inputs, "rtl-icarus", *options, **call_options)


@pytest.mark.parametrize("divisor", [2, 7, 64, 125, 2**31 - 1, -3])
def test_division_by_a_constant_truncates(divisor, tmp_path):
    x = integers(40)
    x[3:7] = divisor, -divisor, divisor - 1, 1 - divisor
    constant = [np.array(divisor, np.int32)]
    (quotient,), _ = simulate(one_node(tmp_path, "Div", [x], constant), [x])
    (remainder,), _ = simulate(one_node(tmp_path, "Mod", [x], constant, fmod=1), [x])
    np.testing.assert_array_equal(remainder, np.fmod(x, divisor))
    np.testing.assert_array_equal(quotient, (x - remainder) // divisor)


@pytest.mark.parametrize("cycles", [60, 30, 15])
def test_a_pipeline_knows_where_each_element_is(cycles, tmp_path):
    x, offsets = integers(3, 5, 4), integers(5, 1)[::-1] // 3
    model = one_node(tmp_path, "Add", [x], [offsets])
    (y,), measured = simulate(model, [x], "--cycles-per-frame", cycles)
    np.testing.assert_array_equal(y, x + offsets)
    assert measured["cycles_per_frame"] == cycles


@pytest.mark.parametrize("cycles", [48, 16, 4])
def test_the_first_of_the_largest_labels_wins(cycles, tmp_path):
    x = integers(4, 12, dtype=np.int8) // 64
    model = one_node(tmp_path, "ArgMax", [x], output=TensorProto.INT64, axis=1, keepdims=0)
    (y,), _ = simulate(model, [x], "--cycles-per-frame", cycles)
    np.testing.assert_array_equal(y, x.argmax(axis=1))


def test_a_split_into_many_parts_streams(tmp_path):
    x, sizes = integers(3, 9), [2, 1, 3, 2, 1]
    model = onnx.load(one_node(tmp_path, "Split", [x], [np.array(sizes)], axis=1))
    for k in range(1, len(sizes)):
        model.graph.node[0].output.append(f"y{k}")
        model.graph.output.append(helper.make_tensor_value_info(f"y{k}", TensorProto.INT32, None))
    onnx.save(model, tmp_path / "model.onnx")
    parts, measured = simulate(tmp_path / "model.onnx", [x])
    for part, expected in zip(parts, np.split(x, np.cumsum(sizes)[:-1], axis=1), strict=True):
        np.testing.assert_array_equal(part, expected)
    assert measured["cycles_per_frame"] == x.size


def test_a_state_machine_refuses_an_index_that_is_outside(tmp_path):
    x, indices = integers(5, 2), np.array([4, -5, 2], np.int32)
    model = one_node(tmp_path, "Gather", [x, indices])
    np.testing.assert_array_equal(simulate(model, [x, indices])[0][0], x[indices])
    np.save(tmp_path / "x.npy", x)
    np.save(tmp_path / "i.npy", indices + 1)
    inputs = ["--input", tmp_path / "x.npy", "--input", tmp_path / "i.npy"]
    done = regraft("run", model, "--target", "rtl-icarus", *inputs, "-o", tmp_path, status=1)
    assert "refused these inputs" in done.stderr


def test_the_block_in_the_docs_replaces_the_state_machine(tmp_path):
    x = integers(3, 7) // 8
    model = one_node(tmp_path, "ReduceSum", [x], [np.array([1])], keepdims=0)
    blocks = dict(code_blocks(ROOT / "docs/targets/rtl.md"))
    (tmp_path / "row_sum.yaml").write_text(blocks["yaml"])
    (tmp_path / "row_sum.v").write_text(blocks["verilog"])
    (slow,), by_loops = simulate(model, [x])
    (fast,), by_block = simulate(model, [x], "--rules", tmp_path / "row_sum.yaml")
    np.testing.assert_array_equal([slow, fast], [x.sum(axis=1)] * 2)
    assert by_loops["cycles_per_frame"] > by_block["cycles_per_frame"] == x.size
    report = build(model, tmp_path / "out", "--rules", tmp_path / "row_sum.yaml")
    assert_cycles_are_predicted(by_block, report)
    lint(tmp_path / "out")


def test_integer_operators_pass_their_own_tests():
    """The last file also has tests with floats and open sizes, which are left out."""
    files = [
        "integer/layers.yaml",
        "hls/rescaling.yaml",
        "hls/plumbing.yaml",
        "tflite/selection.yaml",
    ]
    regraft("test", "--target", "rtl-icarus", *(ROOT / "rules/ops" / file for file in files))
