"""Float TFLite models become integer ones, which TensorFlow Lite Micro and LiteRT run."""

import json
import math
from dataclasses import replace

import numpy as np
import pytest
from tflite import ActivationFunctionType, Padding, TensorType

from support.ethos_u.vela_peer import compile_with_vela
from support.oracles import assert_same_outputs, run_litert, run_tflite_micro
from support.program import regraft, run_model
from support.quantizing import quantize, smooth_samples, snr
from support.tflite.draws import Draw, indices
from support.tflite.elementwise import OPERATORS
from support.tflite.file import File, listed
from support.tflite.layers import LAYERS
from support.tflite.shapes import MOVEMENTS
from support.tflite.typed_layers import STATEFUL_LAYERS, TYPED_LAYERS
from tflite_builder import Model, Operator, Options, Tensor, constant, serialize_signatures

IMAGE = [1, 8, 8, 3]
SAMPLES = smooth_samples(IMAGE, 64)
HELD_OUT = SAMPLES[::8]
CONVERSIONS = ("QUANTIZE", "DEQUANTIZE")
RELU = {"fused_activation_function": ActivationFunctionType.RELU}
WINDOW = {"padding": Padding.SAME, "stride_h": 1, "stride_w": 1}


class Network:
    def __init__(self):
        self.rng = np.random.default_rng(0)
        self.x = Tensor(IMAGE, name="image", open_axes=[0])
        self.operators = []

    def op(self, name, inputs, shape=None, table=None, dtype=np.float32, **fields):
        y = Tensor(shape or inputs[0].shape, dtype, name=f"{name.lower()}_{len(self.operators)}")
        options = Options(f"{table}Options", **fields) if table else None
        self.operators.append(Operator(name, inputs, [y], options))
        return y

    def weights(self, *shape, depth=None, gains=1):
        spread = 1 / math.sqrt(depth or math.prod(shape[1:]))
        return constant(np.float32(self.rng.normal(0, spread, shape) * gains))

    def conv(self, x, w, **fields):
        return self.op("CONV_2D", [x, w], [*x.shape[:3], w.shape[0]], "Conv2D", **WINDOW, **fields)

    def dense(self, x, units, **fields):
        operands = [x, self.weights(units, math.prod(x.shape)), self.weights(units, depth=100)]
        return self.op("FULLY_CONNECTED", operands, [1, units], "FullyConnected", **fields)

    def pool(self, name, x, size):
        window = {"filter_height": size, "filter_width": size, "stride_h": size, "stride_w": size}
        shape = [1, x.shape[1] // size, x.shape[2] // size, x.shape[3]]
        return self.op(name, [x], shape, "Pool2D", padding=Padding.VALID, **window)

    def save(self, folder, *outputs):
        return save(folder, Model(self.operators, [self.x], outputs))


def save(folder, model):
    path = folder / "model.tflite"
    path.write_bytes(serialize_signatures({"serving_default": model}))
    return path


def classifier(folder, spread=1, between=None):
    """The channels between its first layers differ in size by `spread`, but count equally."""
    net, sizes = Network(), np.geomspace(1, spread, 16)
    x = net.conv(net.x, net.weights(16, 1, 1, 3, gains=sizes[:, None, None, None]), **RELU)
    x = between(net, x) if between else x
    w = net.weights(1, 3, 3, 16, depth=9, gains=1 / sizes)
    x = net.op("DEPTHWISE_CONV_2D", [x, w], None, "DepthwiseConv2D", depth_multiplier=1, **WINDOW)
    x = net.op("ADD", [x, net.conv(x, net.weights(16, 3, 3, 16))], None, "Add", **RELU)
    x = net.dense(net.pool("MAX_POOL_2D", x, 2), 33, **RELU)
    return net.save(folder, net.dense(x, 10))


def fragile_classifier(folder):
    """No rule says that SUB of a constant passes a channel's factor, so nothing is equalised."""
    return classifier(folder, 400, lambda net, x: net.op("SUB", [x, net.weights(16, depth=100)]))


def outputs_of(model, samples, run=run_tflite_micro):
    contents = model.read_bytes()
    return np.concatenate([run(contents, [sample[None]])[0] for sample in samples])


def types_in(model):
    """For each operator but the conversions: its name, and the types of its tensors."""
    file = File(model)
    found = []
    for name, op in zip(file.operator_names(), file.operators, strict=True):
        numbers = [k for k in listed(op, "Inputs") + listed(op, "Outputs") if k != -1]
        if name not in CONVERSIONS:
            found.append((name, {file.graph.Tensors(k).Type() for k in numbers}))
    return found


def float_operators(model):
    return [name for name, types in types_in(model) if TensorType.FLOAT32 in types]


def check(model, *options, least=20):
    """The report, both runtimes and regraft must agree on the result, which is returned."""
    result, report = quantize(model, SAMPLES, *options)
    got, want = outputs_of(result, HELD_OUT), outputs_of(model, HELD_OUT)
    assert report["snr_db"] == pytest.approx(snr(got, want), abs=0.011)
    assert report["snr_db"] > least
    assert snr(outputs_of(result, HELD_OUT, run_litert), want) > least
    assert_same_outputs(run_model(result, [HELD_OUT[:1]], "reference"), [got[:1]])
    return result, report


def test_the_result_has_the_same_ends_and_operators_and_only_integers_inside(tmp_path):
    model = classifier(tmp_path, spread=30)
    result, report = check(model, "--target", "ethos-u55-128", least=28)
    old, new = File(model), File(result)
    assert new.operator_names() == ["QUANTIZE", *old.operator_names(), "DEQUANTIZE"]
    assert (new.ports(), new.signatures()) == (old.ports(), old.signatures())
    assert (float_operators(result), report["notes"]) == ([], [])
    versions = [new.model.OperatorCodes(op.OpcodeIndex()).Version() for op in new.operators]
    assert versions == [1, 3, 3, 3, 2, 2, 4, 4, 2]
    # The float model's convolutions have no biases.
    assert [op.InputsLength() for op in new.operators[1:4]] == [3, 3, 3]
    compiled = File(compile_with_vela(result, tmp_path, "ethos-u55-128"))
    assert compiled.operator_names() == ["QUANTIZE", "ethos-u", "DEQUANTIZE"]


def test_an_aim_widens_some_operators(tmp_path):
    model = fragile_classifier(tmp_path)
    result, report = check(model, "--snr-aim", 25, "--target", "cortex-m4", least=25)
    wide = [name for name, types in types_in(result) if TensorType.INT16 in types]
    assert wide == ["CONV_2D", "SUB", "DEPTHWISE_CONV_2D"]
    assert (float_operators(result), report["notes"]) == ([], [])


@pytest.mark.slow
def test_a_flash_limit_packs_the_weights_of_the_layers_that_have_8_bits(tmp_path):
    model, options = fragile_classifier(tmp_path), ["--snr-aim", 19, "--target", "cortex-m4"]
    result, _ = quantize(model, SAMPLES, *options)
    regraft("compile", result, "--target", "cortex-m4", "--flash-limit", "1M", "-o", tmp_path)
    limit = json.loads((tmp_path / "report.json").read_text())["flash_bytes"] - 2000
    size = result.stat().st_size
    result, _ = check(model, *options, "--flash-limit", limit, least=12)
    narrow = [types for _, types in types_in(result) if TensorType.INT4 in types]
    assert narrow
    assert not any(TensorType.INT16 in types for types in narrow)
    assert result.stat().st_size < size - 2000


def test_weights_of_float16_and_arithmetic_on_shapes_are_folded(tmp_path):
    net = Network()
    halves = constant(np.float16(net.weights(4, 3, 3, 3).data))
    operands = [net.x, net.op("DEQUANTIZE", [halves]), net.weights(4, depth=100)]
    x = net.op("CONV_2D", operands, [1, 8, 8, 4], "Conv2D", **WINDOW)
    sizes = net.op("SHAPE", [x], [4], "Shape", np.int32, out_type=TensorType.INT32)
    shape = net.op("MUL", [sizes, indices([1, 8, 1, 1])], dtype=np.int32)
    shape = net.op("SUB", [shape, indices([0, 0, 7, 0])], dtype=np.int32)
    model = net.save(tmp_path, net.op("RESHAPE", [x, shape], [1, 64, 1, 4]))
    result, _ = quantize(model, SAMPLES)
    assert File(result).operator_names() == ["QUANTIZE", "CONV_2D", "RESHAPE", "DEQUANTIZE"]
    assert snr(outputs_of(result, HELD_OUT), outputs_of(model, HELD_OUT, run_litert)) > 30


def test_the_average_of_a_whole_image_gets_steps_of_its_own(tmp_path):
    net = Network()
    x = net.pool("AVERAGE_POOL_2D", net.conv(net.x, net.weights(16, 1, 1, 3)), 8)
    result, _ = check(net.save(tmp_path, net.conv(x, net.weights(10, 1, 1, 16))), least=32)
    assert [name for name, _ in types_in(result)] == ["CONV_2D", "MEAN", "CONV_2D"]


def test_a_fixed_scale_is_converted_to_that_of_its_neighbours(tmp_path):
    net = Network()
    parts = [net.op("LOGISTIC", [net.x]), net.op("TANH", [net.x]), net.x]
    y = net.op("CONCATENATION", parts, [1, 8, 8, 9], "Concatenation", axis=3)
    result, _ = check(net.save(tmp_path, y), least=30)
    assert not float_operators(result)


def test_masks_and_borders_of_huge_numbers_take_no_steps(tmp_path):
    net = Network()
    border = [indices([[0, 0], [1, 1], [1, 1], [0, 0]]), constant(np.float32([-3.4e38]))]
    x = net.op("PADV2", [net.conv(net.x, net.weights(3, 3, 3, 3)), *border], [1, 10, 10, 3])
    x = net.op("ADD", [net.pool("MAX_POOL_2D", x, 2), constant(np.float32([0, -1e9, 0]))])
    result, report = check(net.save(tmp_path, net.op("SOFTMAX", [x], None, "Softmax", beta=1.0)))
    assert float_operators(result) == ["ADD"]
    assert report["notes"] == ["node 'add_3' (tfl.Add): It computes in floats."]


def test_an_operator_stays_float_if_its_kernel_refuses_its_scales(tmp_path):
    """With 10 fraction bits, the last of so many rows would lie past the input."""
    net = Network()
    x = net.conv(net.x, net.weights(2, 3, 3, 3))
    x = net.op("RESIZE_BILINEAR", [x, indices([3000, 1])], [1, 3000, 1, 2], "ResizeBilinear")
    result, _ = check(net.save(tmp_path, x))
    assert float_operators(result) == ["RESIZE_BILINEAR"]


def test_a_table_of_embeddings_is_stored_as_integers(tmp_path):
    net = Network()
    rows = net.op("EMBEDDING_LOOKUP", [Tensor([3], np.int32), net.weights(20, 8)], [3, 8])
    net.x, tokens = net.operators[0].inputs[0], np.int32(net.rng.integers(20, size=[32, 3]))
    model = net.save(tmp_path, net.dense(rows, 5))
    result, _ = quantize(model, tokens)
    assert not float_operators(result)
    got, want = (run_tflite_micro(m.read_bytes(), [tokens[1]])[0] for m in (result, model))
    assert snr(got, want) > 25


def with_target(folder, text):
    (folder / "board.yaml").write_text(f"format: 1\ntarget: board\ndoc: A.\nextends: c\n{text}")
    return ["--rules", folder / "board.yaml", "--target", "board"]


def test_each_kind_of_layer_takes_weights_of_4_bits(tmp_path):
    options = with_target(tmp_path, "sets: {quantized_weights: [int4]}")
    result, _ = check(classifier(tmp_path), *options, least=12)
    narrow = {name for name, types in types_in(result) if TensorType.INT4 in types}
    assert narrow == {"CONV_2D", "DEPTHWISE_CONV_2D", "FULLY_CONNECTED"}


@pytest.mark.parametrize("dtype", ["int8", "int16"])
def test_operators_that_only_litert_has(tmp_path, dtype):
    net = Network()
    x = net.op("RELU_N1_TO_1", [net.op("GELU", [net.x])])
    model = net.save(tmp_path, net.op("TILE", [x, indices([1, 2, 1, 1])], [1, 16, 8, 3]))
    options = with_target(tmp_path, f"sets: {{quantized_tensors: [{dtype}]}}")
    result, _ = quantize(model, SAMPLES, *options)
    assert float_operators(result) == ([] if dtype == "int8" else ["RELU_N1_TO_1", "TILE"])
    assert snr(*(outputs_of(each, HELD_OUT, run_litert) for each in (result, model))) > 30


@pytest.mark.parametrize(("takes", "floats"), [("float", []), ("float32", ["Halve"])])
def test_a_custom_operator_gets_integers_if_it_takes_them(tmp_path, takes, floats):
    net = Network()
    model = net.save(tmp_path, net.op("Halve", [net.conv(net.x, net.weights(4, 3, 3, 3))]))
    operator = f"""---
op: Halve
doc: Halves each element.
tags: [elementwise, unary]
inputs: {{x: {takes}}}
outputs: {{y: like x}}
compute: y[i...] = x[i...] / 2"""
    result, report = quantize(model, SAMPLES, *with_target(tmp_path, operator))
    assert float_operators(result) == floats
    assert report["snr_db"] > 30


def test_a_model_that_is_quantised_already_is_refused(tmp_path):
    result, _ = quantize(classifier(tmp_path), SAMPLES[:8])
    assert "already quantised" in quantize(result.replace(tmp_path / "a.tflite"), SAMPLES, status=1)


# These have no integer kernel, or one that takes too few scales.
FLOAT_ONLY = """ADD_N CEIL COS CUMSUM DIV EXP FLOOR FLOOR_DIV FLOOR_MOD L2_POOL_2D LOG NEG ROUND
    SELECT_V2 SIN SQRT SQUARE"""
INT8_ONLY = """ARG_MAX ARG_MIN BATCH_TO_SPACE_ND DEPTH_TO_SPACE ELU
    FILL GATHER GATHER_ND HARD_SWISH L2_NORMALIZATION LOG_SOFTMAX MIRROR_PAD PRELU REDUCE_MAX
    REDUCE_MIN RESIZE_BILINEAR SPACE_TO_BATCH_ND SPACE_TO_DEPTH SQUARED_DIFFERENCE"""
AWAY_FROM_ZERO = ["DIV", "FLOOR_DIV", "FLOOR_MOD", "LOG", "RSQRT", "SQRT"]
# A small error in their inputs can make their results jump.
UNSTEADY = ["ARG_MAX", "ARG_MIN", "CEIL", "FLOOR", "FLOOR_DIV", "FLOOR_MOD", "ROUND"]


def random_operators(seed):
    """Each float operator of TensorFlow Lite Micro that keeps no state, with its inputs' values."""
    rng = np.random.default_rng(seed)
    for make in LAYERS.values():
        op = make(rng)
        yield (
            op,
            {x: np.float32(rng.uniform(-2, 3, x.shape)) for x in op.inputs if x and x.data is None},
        )
    for name, (make, dtypes) in OPERATORS.items():
        if "float32" in dtypes and name not in ("QUANTIZE", "CAST"):
            op, values = make(rng, name, "float32")
            values = [np.abs(v) + 0.5 for v in values] if name in AWAY_FROM_ZERO else values
            yield op, dict(zip([x for x in op.inputs if x.data is None], values, strict=True))
    for name, (make, dtypes) in (MOVEMENTS | TYPED_LAYERS).items():
        if "float32" in dtypes and name not in (
            *STATEFUL_LAYERS,
            "embedding_lookup",
            "shape",
            "zeros_like",
        ):
            draw = Draw(name, "float32", seed)
            yield make(draw), draw.inputs


def side_by_side(cases):
    """Each float operand comes from a MUL, so that an operator that only moves it gets integers."""
    operators, inputs = [], {}
    for op, values in cases:
        operands = []
        for x in op.inputs:
            if x in values and values[x].dtype == np.float32:
                source = replace(x, name=f"input_{len(inputs)}")
                inputs[source] = values[x]
                operators.append(Operator("MUL", [source, constant(np.float32(0.75))], [x]))
            is_plain = x in values and values[x].dtype != np.float32
            operands.append(replace(x, data=values[x]) if is_plain else x)
        operators.append(replace(op, inputs=operands))
    outputs = [y for op, _ in cases for y in op.outputs]
    return Model(operators, list(inputs), outputs), list(inputs.values())


WIDTHS = {
    "int8": "sets: {quantized_tensors: [int8]}",
    "int16": "sets: {quantized_tensors: [int16]}",
    "mixed": """---
rule: widen-inputs
doc: Only the model's inputs have 16 bits.
phase: quantize
match: tfl.Mul(x, const k)
where: [{require: k.rank == 0 and x.op == none, because: It must scale an input.}]
quantize: {tensors: [x], dtypes: [int16]}""",
}


@pytest.mark.parametrize(("draw", "width"), list(enumerate(WIDTHS)))
def test_every_operator(tmp_path, width, draw):
    # LiteRT refuses the version of BROADCAST_TO that the float model has.
    skipped = "BROADCAST_TO" if width == "int16" else None
    cases = [(op, values) for op, values in random_operators(draw) if op.name != skipped]
    model, inputs = side_by_side(cases)
    path, result, rng = save(tmp_path, model), tmp_path / "result.tflite", np.random.default_rng(0)
    (tmp_path / "data").mkdir()
    for k, values in enumerate(inputs):
        # The first of the 16 is held out, and the second shows it to calibration.
        stack = [values, values, *(values * np.float32(rng.uniform(0.5, 1)) for _ in range(14))]
        np.save(tmp_path / f"data/input_{k}.npy", np.stack(stack))
    options = [*with_target(tmp_path, WIDTHS[width]), "--accept-snr=-200"]
    regraft("quantize", path, "--calibrate", tmp_path / "data", "-o", result, *options)

    compares = {op.name for op, _ in cases if np.dtype(op.outputs[0].dtype) == np.bool_}
    expected = {*FLOAT_ONLY.split(), *compares, *(INT8_ONLY.split() if width == "int16" else [])}
    assert set(float_operators(result)) == expected
    count = len(model.outputs)
    got = run_tflite_micro(result.read_bytes(), inputs, count)
    assert_same_outputs(run_model(result, inputs, "reference"), got)
    want = run_tflite_micro(path.read_bytes(), inputs, count)
    names = [op.name for op, _ in cases for _ in op.outputs]
    for outputs in got, run_litert(result.read_bytes(), inputs):
        for name, own, real in zip(names, outputs, want, strict=True):
            if name not in (*UNSTEADY, *compares):
                assert np.abs(own - real).max() <= 0.1 * np.abs(real).max(), name
