"""Stored shapes are hints. The oracle, which trusts them, gets a twin with the true ones."""

import json
from dataclasses import replace

import numpy as np
import pytest
import tflite
from tflite import Padding, TensorType

from support.oracles import assert_same_outputs, run_tflite_micro
from support.program import compile_model, regraft, run_model
from support.tflite.cases import random_case
from support.tflite.draws import Draw, indices
from support.tflite.layers import LAYERS
from support.tflite.shapes import MOVEMENTS
from support.tflite.typed_layers import TYPED_LAYERS
from tflite_builder import Model, Operator, Options, Tensor, serialize

NPU = "ethos-u55-128"


def all_open(tensor):
    return replace(tensor, open_axes=range(len(tensor.shape)))


def with_tensors(model, given, computed):
    """The model with its inputs, and the outputs of its operators, changed by these functions."""
    changed = {x: given(x) for x in model.inputs}
    changed |= {y: computed(y) for op in model.operators for y in op.outputs}

    def swap(tensors):
        return [changed.get(tensor, tensor) for tensor in tensors]

    operators = [
        replace(op, inputs=swap(op.inputs), outputs=swap(op.outputs)) for op in model.operators
    ]
    return Model(operators, swap(model.inputs), swap(model.outputs))


def write(folder, model):
    (folder / "model.tflite").write_bytes(serialize(model))
    return folder / "model.tflite"


def refusal(folder, model, *options):
    path = write(folder, model)
    return regraft(
        "compile", path, "--target", "c", "-o", folder / "out", *options, status=1
    ).stderr


def every_layer(seed):
    """One model with all of them side by side, its inputs, and the outputs to expect."""
    rng = np.random.default_rng(seed)
    cases = [random_case(rng, make(rng), "float32") for make in LAYERS.values()]
    for name, (make, dtypes) in (MOVEMENTS | TYPED_LAYERS).items():
        draw = Draw(name, dtypes.split()[0], seed)
        cases.append((draw.model(make(draw)), list(draw.inputs.values())))
    whole, inputs, expected = Model([], [], []), [], []
    for model, arrays in cases:
        whole.operators.extend(model.operators)
        whole.inputs.extend(model.inputs)
        whole.outputs.extend(model.outputs)
        inputs += arrays
        expected += run_tflite_micro(serialize(model), arrays, len(model.outputs))
    return whole, inputs, expected


HINTS = {
    "open": (all_open, all_open),
    "ones": (lambda x: x, lambda y: replace(y, shape=[1] * len(y.shape))),
    "no rank": (lambda x: replace(x, has_rank=True), lambda y: replace(y, shape=[])),
}


@pytest.mark.slow
@pytest.mark.parametrize("hints", HINTS)
def test_no_operator_needs_the_shape_of_its_output(tmp_path, hints, seed):
    model, inputs, expected = every_layer(seed)
    path = write(tmp_path, with_tensors(model, *HINTS[hints]))
    assert_same_outputs(run_model(path, inputs, "reference"), expected)


def upsampler(draw, batch, height, width, computes_shape):
    """As Keras writes it, the shape of the result comes from that of a layer's output."""
    x, a = (
        replace(draw.tensor([batch, height, width, 8]), name="x"),
        draw.tensor([batch, height, width, 8], 4),
    )
    up, y = (
        draw.tensor([batch, 2 * height, 2 * width, 8], 9),
        draw.tensor([batch, 2 * height + 1, 2 * width + 1, 8], 9),
    )
    y = replace(y, quantization=up.quantization)
    w, v = draw.weights([8, 1, 1, 8], 0.5), draw.weights([8, 2, 2, 8], 0.5)
    conv = Options("Conv2DOptions", stride_w=1, stride_h=1)
    operators = [Operator("CONV_2D", [x, w, draw.bias(8, x, w)], [a], conv)]
    wanted, pads = indices(up.shape), indices([[0, 0], [1, 0], [1, 0], [0, 0]])
    if computes_shape:
        sizes, wanted, pads = Tensor([4], np.int32), Tensor([4], np.int32), Tensor([4, 2], np.int32)
        one = Tensor([4], np.int32)
        operators += [
            Operator("SHAPE", [a], [sizes], Options("ShapeOptions", out_type=TensorType.INT32)),
            Operator("MUL", [sizes, indices([1, 2, 2, 1])], [wanted], Options("MulOptions")),
            Operator("MINIMUM", [sizes, indices([0, 1, 1, 0])], [one]),
            Operator(
                "PACK",
                [one, indices([0] * 4)],
                [pads],
                Options("PackOptions", values_count=2, axis=1),
            ),
        ]
    spread = Options("TransposeConvOptions", padding=Padding.VALID, stride_w=2, stride_h=2)
    operators += [
        Operator("TRANSPOSE_CONV", [wanted, v, a], [up], spread),
        Operator("MIRROR_PAD", [up, pads], [y], Options("MirrorPadOptions")),
    ]
    return Model(operators, [x], [y])


def open_upsampler(*sizes, open_axes=(0, 1, 2)):
    def image(tensor):
        return replace(tensor, open_axes=open_axes) if len(tensor.shape) == 4 else tensor

    draw = Draw("upsampler", "int8", 0)
    twin = upsampler(draw, *sizes, computes_shape=False)
    inputs = [draw.values(twin.inputs[0].shape)]
    model = upsampler(Draw("upsampler", "int8", 0), *sizes, computes_shape=True)
    return with_tensors(model, image, image), inputs, run_tflite_micro(serialize(twin), inputs)


def test_sizes_that_come_from_a_shape(tmp_path):
    model, inputs, expected = open_upsampler(2, 6, 5)
    assert_same_outputs(run_model(write(tmp_path, model), inputs, "c"), expected)


def test_only_the_batch_is_assumed(tmp_path):
    model, _, _ = open_upsampler(1, 6, 5)
    assert "its input 'x' is int8[1,?,?,8]" in refusal(tmp_path, model)
    assert "--shape gives [1, 6, 5, 9]" in refusal(tmp_path, model, "--shape", "x=1,6,5,9")
    ports = json.loads(regraft("inspect", write(tmp_path, model), "--json").stdout)
    assert [ports[side][0]["shape"] for side in ports] == [[None, None, None, 8]] * 2

    path = write(tmp_path, open_upsampler(1, 6, 5, open_axes=[0])[0])
    assert "is taken as 1" in regraft("compile", path, "--target", "c", "-o", tmp_path / "c").stdout


def test_the_file_for_an_npu_has_the_true_shapes(tmp_path):
    model, inputs, expected = open_upsampler(1, 6, 5)
    options = ["--shape", "x=1,6,5,8", "--disable", "npu-mirror-pad"]
    compile_model(write(tmp_path, model), NPU, tmp_path / "out", *options)
    compiled = tmp_path / "out/net.tflite"
    assert_same_outputs(run_model(compiled, inputs, "reference"), expected)
    graph = tflite.Model.GetRootAs(compiled.read_bytes()).Subgraphs(0)
    assert graph.OperatorsLength() == 2
    assert not any(graph.Tensors(k).ShapeSignatureLength() for k in range(graph.TensorsLength()))


def test_the_oracle_runs_a_file_that_the_npu_has_no_part_in(tmp_path):
    def model(y_shape, operators):
        x, y = Tensor([3, 1], name="x"), Tensor(y_shape)
        return Model(operators(x, y), [x], [y])

    sizes, wanted = Tensor([2], np.int32), Tensor([2], np.int32)
    source = model(
        [3, 4],
        lambda x, y: [
            Operator("SHAPE", [x], [sizes]),
            Operator("MUL", [sizes, indices([1, 4])], [wanted], Options("MulOptions")),
            Operator("BROADCAST_TO", [x, wanted], [y]),
        ],
    )
    path = write(tmp_path, with_tensors(source, all_open, all_open))
    compile_model(path, NPU, tmp_path / "out", "--shape", "x=3,1")
    x = np.float32([[1], [2], [3]])
    outputs = run_tflite_micro((tmp_path / "out/net.tflite").read_bytes(), [x])
    assert_same_outputs(outputs, [np.broadcast_to(x, [3, 4])])


def test_a_shape_on_which_the_runtimes_would_differ_is_refused(tmp_path):
    x, y = Tensor([6]), Tensor([3, 2])
    model = Model([Operator("RESHAPE", [x, indices([2, 3])], [y])], [x], [y])
    assert "it gives float32[3,2], but Reshape gives float32[2,3]" in refusal(tmp_path, model)


def test_an_open_size_that_is_stored_as_more_than_1_is_the_default(tmp_path):
    x, y = Tensor([7, 3], name="x", open_axes=[1]), Tensor([7, 3], open_axes=[1])
    contents = serialize(Model([Operator("NEG", [x], [y])], [x], [y]))
    placeholder, stored = (np.int32([2, 7, size]).tobytes() for size in (1, 3))
    path = tmp_path / "model.tflite"
    path.write_bytes(contents.replace(placeholder, stored))
    assert "float32[7,3]" in regraft("inspect", path).stdout
    wider = np.ones([7, 5], np.float32)
    assert_same_outputs(run_model(path, [wider], "reference"), [-wider])


def test_an_input_without_a_rank(tmp_path):
    x, y = Tensor([], name="x"), Tensor([])
    two = Tensor([], data=np.float32(2), has_rank=True)
    model = Model([Operator("MUL", [x, two], [y], Options("MulOptions"))], [x], [y])
    assert "--shape x=SIZE" in refusal(tmp_path, model)
    values = np.float32([[1, 2, 3]])
    assert_same_outputs(run_model(write(tmp_path, model), [values], "reference"), [2 * values])


@pytest.mark.parametrize("hints", HINTS)
def test_an_unknown_operator_is_the_only_complaint(tmp_path, hints):
    model, _, _ = open_upsampler(1, 6, 5, open_axes=[])
    x = Tensor([1], name="seed")
    mystery = Operator("Mystery", [x], model.inputs)
    model = Model([mystery, *model.operators], [x], model.outputs)
    message = refusal(tmp_path, with_tensors(model, lambda x: x, HINTS[hints][1]))
    assert "1 node is not supported:\n  Mystery at" in message


REPEAT = """
format: 1
op: Repeat
doc: Repeats a tensor until it has a shape.
inputs: {x: any}
attrs: {shape: ints}
outputs: {y: {dtype: x.dtype, shape: shape}}
compute: y[i...] = x[(i %% x.shape)...]
tflite: %s
"""
BY_OPERAND = "op: TILE, inputs: [x, by], options: {by: ints}, attrs: {shape: x.shape * by}"


def repeater(folder, mapping, name, multiples, open_axes):
    """Returns the model, and the options for the user's operator."""
    (folder / "repeat.yaml").write_text(REPEAT % mapping)
    x = Tensor([1, 3], name="x", open_axes=[0])
    y = Tensor(np.multiply([1, 3], multiples).tolist(), open_axes=open_axes)
    operands = [x, indices(multiples)] if name == "TILE" else [x]
    return Model([Operator(name, operands, [y])], [x], [y]), ["--rules", folder / "repeat.yaml"]


@pytest.mark.parametrize(
    ("mapping", "name", "multiples", "open_axes"),
    [
        ("{op: TILE, inputs: [x, _], attrs: {shape: y.shape}}", "TILE", [2, 2], []),
        (
            "{op: TILE, inputs: [x, _], attrs: {shape: '[x.shape[0], y.shape[1]]'}}",
            "TILE",
            [1, 2],
            [0],
        ),
        ("{custom: Repeat, attrs: {shape: y.shape}}", "Repeat", [1, 2], [0]),
        (
            f"{{{BY_OPERAND}}}",
            "TILE",
            [2, 2],
            [0, 1],
        ),
    ],
)
def test_a_mapping_sees_the_sizes_that_the_file_fixes(
    tmp_path, mapping, name, multiples, open_axes
):
    model, options = repeater(tmp_path, mapping, name, multiples, open_axes)
    x = np.float32([[1, 2, 3]])
    outputs = run_model(write(tmp_path, model), [x], "reference", *options)
    assert_same_outputs(outputs, [np.tile(x, multiples)])


@pytest.mark.parametrize(
    ("mapping", "name", "open_axes", "batch"),
    [
        ("{op: TILE, inputs: [x, _], attrs: {shape: y.shape}}", "TILE", [0], 1),
        ("{custom: Repeat, attrs: {shape: y.shape}}", "Repeat", [0, 1], 1),
        ("{custom: Repeat, attrs: {shape: y.shape}}", "Repeat", [0], 4),
    ],
)
def test_a_mapping_gets_no_placeholder(tmp_path, mapping, name, open_axes, batch):
    model, options = repeater(tmp_path, mapping, name, [2, 2], open_axes)
    message = refusal(tmp_path, model, *options, "--shape", f"x={batch},3")
    assert "leaves the shape of its output open" in message and "repeat.yaml:9" in message


def test_a_guard_sees_the_true_shape(tmp_path):
    guard = "where: [{require: 'y.shape[0] == 1', because: It must have one row.}]"
    mapping = f"{{{BY_OPERAND}, {guard}}}"
    model, options = repeater(tmp_path, mapping, "TILE", [2, 2], [0])
    assert "must have one row" in refusal(tmp_path, model, *options)
