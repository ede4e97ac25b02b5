"""What only an Ethos-U85 can do: gathers, logic, casts, and its own pools and reversals."""

import numpy as np
import pytest

from support.ethos_u.vela_cases import side_by_side
from support.ethos_u.vela_peer import compile_with_vela, disassemble, operations_of
from support.oracles import assert_same_outputs, run_litert
from support.program import compile_model, regraft, run_model
from support.tflite.draws import Draw, indices
from tflite_builder import Model, Operator, Options, Tensor, serialize

CHIP = "ethos-u85-256"
SHAPE = [2, 5, 7, 19]


def check(folder, layers, dtype, chip=CHIP):
    """All must be on the NPU, in the C and in the .tflite file. Returns the operations' names."""
    model, inputs = side_by_side(layers, dtype, 0)
    (folder / "model.tflite").write_bytes(serialize(model))
    compile_model(folder / "model.tflite", chip, folder / "out")
    listing = disassemble(folder / "out" / "net.tflite")
    assert listing["cpu_operators"] == 0
    expected = run_litert(serialize(model), inputs)
    assert_same_outputs(run_model(folder / "out" / "net.tflite", inputs, "reference"), expected)
    return {operation["op"] for operation in operations_of(listing)}


def plain(draw, dtype, shape=SHAPE):
    """An input without a scale. Half of its numbers are small, so that some are equal."""
    values = Draw("plain", dtype, draw.between(0, 999)).values(shape)
    return draw.index_input(np.where(draw.rng.random(shape) < 0.5, values, values % 2), dtype)


def gather(shape, axis, batch, count, index_type=np.int32, is_constant=False):
    def layer(draw):
        x = draw.constant(shape) if is_constant else draw.input(shape)
        places = draw.index_input(
            draw.between(0, shape[axis] - 1, shape[:batch] + count), index_type
        )
        y = draw.tensor(shape[:axis] + count + shape[axis + 1 :])
        options = Options("GatherOptions", axis=axis, batch_dims=batch)
        return [Operator("GATHER", [x, places], [y], options)]

    return layer


def look_up(draw):
    rows = draw.index_input([3, 299, 0])
    return [Operator("EMBEDDING_LOOKUP", [rows, draw.constant([300, 24])], [draw.tensor([3, 24])])]


@pytest.mark.parametrize(
    ("dtype", "chip"), [("int8", CHIP), ("int16", "ethos-u85-2048"), ("int32", "ethos-u85-128")]
)
def test_gathers(tmp_path, dtype, chip):
    layers = {
        "embedding": gather([70000, 3], 0, 0, [2, 9], is_constant=True),
        "one": gather([9, 5], 0, 0, [1]),
        "long": gather([11, 16], 0, 0, [3, 4], np.int64),
        "batch": gather([3, 7, 5], 1, 1, [4]),
        "batch of one each": gather([3, 7, 32], 1, 1, [1]),
        "inner": gather([2, 3, 6, 5], 2, 1, [7]),
        "channels": gather([1, 4, 5, 9], 3, 0, [2]),
    }
    assert "DMA" in check(tmp_path, layers, dtype, chip)


@pytest.mark.parametrize("index_type", [np.int32, np.int64])
def test_an_index_out_of_range(tmp_path, index_type):
    """The C fails as on every target. The .tflite file cannot, and takes the nearest row."""
    draw = Draw("range", "int8", 0)
    table, places = draw.constant([6, 4]), Tensor([2, 3], index_type)
    y = draw.tensor([2, 3, 4])
    operators = [Operator("GATHER", [table, places], [y], Options("GatherOptions"))]
    if index_type == np.int32:
        # The NPU computes these, so they are checked after it.
        operators.insert(
            0, Operator("REVERSE_V2", [Tensor([2, 3], np.int32), indices([0])], [places])
        )
    order = -1 if index_type == np.int32 else 1
    path = tmp_path / "model.tflite"
    path.write_bytes(serialize(Model(operators, [operators[0].inputs[order > 0]], [y])))
    good = index_type([[0, 5, 2], [3, 3, 1]])
    assert_same_outputs(run_model(path, [good], CHIP), [table.data[good[::order]]])
    bad = good.copy()
    bad[1, 2] = np.iinfo(index_type).min if index_type == np.int64 else 6
    np.save(tmp_path / "bad.npy", bad)
    arguments = ["--target", CHIP, "--input", tmp_path / "bad.npy", "-o", tmp_path / "o"]
    assert "refused these inputs" in regraft("run", path, *arguments, status=1).stderr
    compile_model(path, CHIP, tmp_path / "out")
    wild = index_type([[-1, 6, 2], [2**31 - 1, -(2**31), 5]])
    outputs = run_model(tmp_path / "out" / "net.tflite", [wild], "reference")
    assert_same_outputs(outputs, [table.data[wild[::order].clip(0, 5)]])


def binary(name, dtype, result, options=None):
    def layer(draw):
        operands = [plain(draw, dtype), plain(draw, dtype, draw.pick(SHAPE, [7, 1], [19]))]
        return [Operator(name, operands[:: draw.pick(1, -1)], [Tensor(SHAPE, result)], options)]

    return layer


def compare(name, peaks):
    def layer(draw):
        operands = [draw.input(SHAPE, peak) for peak in peaks]
        return [Operator(name, operands, [Tensor(SHAPE, bool)])]

    return layer


def unary(name, dtype, result):
    return lambda draw: [Operator(name, [plain(draw, dtype)], [Tensor(SHAPE, result)])]


def reduce_truths(name):
    def layer(draw):
        inputs = [plain(draw, bool, [1, 3, 4, 19]), indices([1])]
        return [Operator(name, inputs, [Tensor([1, 4, 19], bool)], Options("ReducerOptions"))]

    return layer


def divide(draw):
    inputs = [plain(draw, np.int32), indices(draw.rng.choice([-70000, -2, 1, 3, 255], 19))]
    return [Operator("DIV", inputs, [Tensor(SHAPE, np.int32)], Options("DivOptions"))]


def test_logic_and_casts(tmp_path):
    relations = ["EQUAL", "NOT_EQUAL", "LESS", "LESS_EQUAL", "GREATER", "GREATER_EQUAL"]
    types = [bool, np.uint8, np.int8, np.int16, np.int32]
    layers = {
        **{name: binary(name, np.int32, bool) for name in relations},
        **{
            f"{name} {peaks}": compare(name, peaks)
            for name in relations[::2]
            for peaks in ([None] * 2, [0.3, 0.2])
        },
        **{name: binary(name, bool, bool) for name in ("LOGICAL_AND", "LOGICAL_OR")},
        **{name: reduce_truths(name) for name in ("REDUCE_ANY", "REDUCE_ALL")},
        **{f"{a} {b}": unary("CAST", a, b) for a in types for b in types if a != b},
        "long": unary("CAST", np.int64, np.int32),
        "to long": unary("CAST", np.int32, np.int64),
        "not": unary("LOGICAL_NOT", bool, bool),
        "xor": binary("BITWISE_XOR", np.int16, np.int16),
        "divide": divide,
    }
    assert {"CMP_EQ", "CMP_NE", "CMP_GT", "CMP_GE", "XOR", "DIV"} <= check(tmp_path, layers, "int8")


def select(name, condition, other):
    def layer(draw):
        inputs = [plain(draw, bool, condition), draw.input(SHAPE), draw.constant(other)]
        return [Operator(name, inputs, [draw.tensor(SHAPE)])]

    return layer


def reverse(axes):
    return lambda draw: [
        Operator("REVERSE_V2", [draw.input(SHAPE), indices(axes)], [draw.tensor(SHAPE)])
    ]


def mirror(draw):
    pads = np.int32([[0, 0], [2, 4], [0, 3], [17, 1]])
    y = draw.tensor(SHAPE + pads.sum(axis=1))
    return [
        Operator("MIRROR_PAD", [draw.input(SHAPE), indices(pads)], [y], Options("MirrorPadOptions"))
    ]


def position(name, axis, dtype):
    def layer(draw):
        options = Options(
            name.title().replace("_", "") + "Options", output_type=2 if dtype == np.int32 else 4
        )
        y = Tensor(np.delete(SHAPE, axis).tolist(), dtype)
        return [Operator(name, [draw.input(SHAPE), indices(axis)], [y], options)]

    return layer


def least(draw):
    inputs = [draw.input(SHAPE), indices([1, 2])]
    return [Operator("REDUCE_MIN", inputs, [draw.tensor([2, 19])], Options("ReducerOptions"))]


def scatter(draw):
    x = plain(draw, np.int32, [3, 19])
    inputs = [indices([[1, 4], [0, 0], [1, 2]]), x, indices([2, 5, 19])]
    return [Operator("SCATTER_ND", inputs, [Tensor([2, 5, 19], np.int32)])]


@pytest.mark.parametrize("dtype", ["int8", "int16", "int32"])
def test_choices_and_reversals(tmp_path, dtype):
    layers = {
        "masked": select("SELECT_V2", [2, 5, 1, 19], []),
        "by image": select("SELECT", [2], SHAPE),
        **{str(axes): reverse(axes) for axes in ([0], [1, 2], [3])},
        "mirror": mirror,
    }
    wanted = {"AND_NOT"}
    if dtype == "int8":
        layers |= {
            "largest": position("ARG_MAX", 3, np.int64),
            "smallest": position("ARG_MIN", 1, np.int32),
            "least": least,
            "look up": look_up,
            "scatter": scatter,
        }
        wanted |= {"ARGMAX_X", "MIN_POOL"}
    assert wanted <= check(tmp_path, layers, dtype)


def test_the_simulator_runs_these_modes_in_velas_streams(tmp_path):
    layers = {
        "batch": gather([3, 7, 5], 1, 1, [4]),
        "one": gather([9, 5], 0, 0, [1]),
        **{name: binary(name, np.int32, bool) for name in ("NOT_EQUAL", "LESS", "GREATER_EQUAL")},
        "or": binary("LOGICAL_OR", bool, bool),
        "any": reduce_truths("REDUCE_ANY"),
        "cast": unary("CAST", bool, np.int32),
        "divide": divide,
        "largest": position("ARG_MAX", 2, np.int64),
    }
    model, inputs = side_by_side(layers, "int8", 0)
    (tmp_path / "model.tflite").write_bytes(serialize(model))
    compiled = compile_with_vela(tmp_path / "model.tflite", tmp_path, CHIP, "Size", "Shared_Sram")
    listing = disassemble(compiled)
    assert listing["cpu_operators"] == 0
    assert {"DMA", "MIN_POOL", "DIV", "ARGMAX_X"} <= {each["op"] for each in operations_of(listing)}
    expected = run_litert(serialize(model), inputs)
    assert_same_outputs(run_model(compiled, inputs, "reference"), expected)
