"""Resource variables and other states, through `run --steps`, beside TensorFlow Lite Micro."""

from dataclasses import replace

import numpy as np
import pytest

from support.oracles import assert_same_outputs, run_tflite_micro_steps
from support.program import regraft, run_model
from support.tflite.variables import assign, handle, read, write_with_variables
from tflite_builder import (
    Model,
    Operator,
    Options,
    Quantization,
    Tensor,
    constant,
    serialize,
)

STEPS = 8
QUANTIZATION = Quantization([0.5], [-7])


def int8(*shape, **fields):
    return Tensor(shape, np.int8, QUANTIZATION, **fields)


def add(a, b, y):
    return Operator("ADD", [a, b], [y], Options("AddOptions"))


def write(folder, main, **first_values):
    def stored(values):
        return int8(*values.shape, data=values) if values.dtype == np.int8 else constant(values)

    return write_with_variables(folder, main, **{k: stored(v) for k, v in first_values.items()})


def compiled_for_npu(path):
    regraft(
        "compile", path, "--target", "ethos-u55-128", "--name", "net", "-o", path.parent / "out"
    )
    return path.parent / "out/net.tflite"


def assert_steps_agree(path, model, target):
    """The target "file" is the .tflite file that is compiled for an NPU."""
    rng = np.random.default_rng(0)
    steps = rng.integers(-128, 128, [STEPS, *model.inputs[0].shape], dtype=np.int8)
    expected = run_tflite_micro_steps(path.read_bytes(), [steps], len(model.outputs))
    if target == "file":
        path, target = compiled_for_npu(path), "reference"
    assert_same_outputs(run_model(path, [steps], target, "--steps"), expected)


def delays(tensor=int8):
    """The input passes through two variables. A third is never assigned, and a fourth adds up."""
    newer, older, fixed, total = variables = [*map(handle, ["newer", "older", "fixed", "total"])]
    x, a, b, c, y, before, after, again = (tensor(1, 4) for _ in range(8))
    operators = [
        *variables,
        read(newer, a),
        assign(newer, x),
        read(older, b),
        assign(older, a),
        read(fixed, c),
        add(b, c, y),
        read(total, before),
        add(before, x, after),
        assign(total, after),
        read(total, again),
    ]
    return Model(operators, [x], [y, again, before])


FIRST = {"newer": np.int8([[1, 2, 3, 4]]), "fixed": np.int8([[-9, 0, 9, 20]])}


@pytest.mark.parametrize("target", ["reference", "c", "ethos-u55-128", "file"])
def test_variables(tmp_path, target):
    model = delays()
    assert_steps_agree(write(tmp_path, model, **FIRST), model, target)


@pytest.mark.parametrize("target", ["c", "ethos-u55-128"])
def test_variables_go_through_a_loop(tmp_path, target):
    """As in a stateful recurrent layer. The two values change places in each turn."""

    def carried():
        return [Tensor([], np.int32), int8(1, 4), int8(1, 4), int8(1, 4)]

    tested, goes_on = carried(), Tensor([], bool)
    less = Operator("LESS", [tested[0], constant(np.array(3, np.int32))], [goes_on])
    (turn, a, b, frame), (following, difference, total, _) = carried(), carried()
    body = [
        add(turn, constant(np.array(1, np.int32)), following),
        add(a, frame, total),
        Operator("SUB", [b, a], [difference], Options("SubOptions")),
    ]
    options = Options(
        "WhileOptions",
        cond_subgraph_index=Model([less], tested, [goes_on]),
        body_subgraph_index=Model(body, [turn, a, b, frame], [following, difference, total, frame]),
    )
    first, second = handle("first"), handle("second")
    (_, h, c, x), last, y = carried(), carried(), int8(1, 4)
    operators = [
        first,
        second,
        read(first, h),
        read(second, c),
        Operator("WHILE", [constant(np.array(0, np.int32)), h, c, x], last, options),
        assign(first, last[2]),
        assign(second, last[1]),
        add(last[1], h, y),
    ]
    model = Model(operators, [x], [y])
    path = write(tmp_path, model, first=FIRST["newer"], second=FIRST["fixed"])
    assert_steps_agree(path, model, target)


def test_tensorflow_lite_micro_keeps_the_variables_of_a_compiled_file(tmp_path):
    """The NPU takes no floats, so this file has nothing that the runtime lacks on a PC."""
    model = delays(lambda *shape: Tensor(shape))
    path = write(tmp_path, model, **{name: np.float32(values) for name, values in FIRST.items()})
    steps = [np.random.default_rng(0).normal(size=[STEPS, 1, 4]).astype(np.float32)]
    got, expected = (
        run_tflite_micro_steps(each.read_bytes(), steps, 3)
        for each in (compiled_for_npu(path), path)
    )
    assert_same_outputs(got, expected)


@pytest.mark.parametrize(
    ("first", "reason"),
    [
        ({"newer": FIRST["newer"]}, "'fixed' is read, but nothing gives it a value"),
        (FIRST | {"older": np.int8([[1, 2]])}, "'older' is both int8[1,2]"),
    ],
)
def test_a_faulty_variable_is_refused(tmp_path, first, reason):
    path = write(tmp_path, delays(), **first)
    assert reason in regraft("dry-run", path, "--target", "c", status=1).stderr


@pytest.mark.parametrize(("zero_point", "target"), [(-50, "reference"), (37, "c"), (5, "file")])
def test_an_svdf_whose_state_has_a_zero_point_and_overflows(tmp_path, zero_point, target):
    rng = np.random.default_rng(0)

    def weights(*shape):
        values = rng.integers(-127, 128, shape, dtype=np.int8)
        return Tensor(shape, np.int8, Quantization([1 / 128], [0]), values)

    x, y = int8(2, 6), Tensor([2, 4], np.int8, Quantization([3], [5]))
    past = Tensor([2, 24], np.int8, Quantization([0.5], [zero_point]), keeps_state=True)
    bias = Tensor([4], np.int32, Quantization([0.5 / 128], [0]), np.int32([900, -900, 0, 50]))
    operands = [x, weights(8, 6), weights(8, 3), bias, past]
    svdf, twice = Operator("SVDF", operands, [y], Options("SVDFOptions", rank=2)), replace(y)
    model = Model([svdf, add(y, y, twice)], [x], [y, twice])
    path = tmp_path / "model.tflite"
    path.write_bytes(serialize(model))
    assert_steps_agree(path, model, target)


def test_a_quantised_pair_starts_at_its_zero_point(tmp_path):
    x, total, after, y = (int8(1, 2, name=name) for name in ["x", "total", "after", "y"])
    path = tmp_path / "model.tflite"
    path.write_bytes(
        serialize(Model([add(x, total, after), add(x, after, y)], [x, total], [after, y]))
    )
    real = np.int8([[[1, 2]], [[3, 4]]])
    (got,) = run_model(path, [real - 7], "reference", "--steps", "--state", "total=after")
    np.testing.assert_array_equal(got, real.cumsum(0) + real - 7)
