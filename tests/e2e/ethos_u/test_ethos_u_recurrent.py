"""Recurrent layers and streaming models on an Ethos-U, run for several steps in both outputs."""

import json
from dataclasses import replace

import numpy as np
import onnx
import pytest

from support.corpus import SHARED
from support.ethos_u.models import Net, activation
from support.ethos_u.vela_peer import CHIPS, U85_CHIPS, compile_with_vela, disassemble
from support.oracles import assert_same_outputs, run_oracle, run_tflite_micro_steps
from support.program import compile_model, run_model
from support.tflite.draws import Draw, indices
from support.tflite.file import File, listed
from support.tflite.typed_layers import lstm
from support.tflite.variables import assign, handle, read, write_with_variables
from tflite_builder import Model, Operator, Options, Quantization, Tensor, serialize

U55, U85 = "ethos-u55-128", "ethos-u85-256"
RUNS = 3


def saved(folder, model):
    (folder / "model.tflite").write_bytes(serialize(model))
    return folder / "model.tflite"


def check(path, model, target, *options, runs_c=False):
    """Compares the compiled file with TensorFlow Lite Micro, and returns it."""
    rng = np.random.default_rng(0)
    steps = [
        rng.integers(np.iinfo(x.dtype).min, np.iinfo(x.dtype).max, [RUNS, *x.shape], x.dtype, True)
        for x in model.inputs
    ]
    expected = run_tflite_micro_steps(path.read_bytes(), steps, len(model.outputs))
    compile_model(path, target, path.parent / "out", *options)
    compiled = path.parent / "out/net.tflite"
    assert_same_outputs(run_model(compiled, steps, "reference", "--steps"), expected)
    if runs_c:
        outputs = run_model(path, steps, target, "--steps", "--run-on", "pc", *options)
        assert_same_outputs(outputs, expected)
    return File(compiled)


@pytest.mark.parametrize("dtype", ["int8", "int16"])
def test_a_random_lstm(tmp_path, dtype, seed):
    draw = Draw("npu lstm", dtype, seed)
    model = draw.model(lstm(draw, draw.between([1, 1, 1, 1], [3, 14, 70, 40])))
    target, goal = draw.pick(*CHIPS, *U85_CHIPS), draw.pick("speed", "ram")
    file = check(saved(tmp_path, model), model, target, "--optimize", goal)
    assert file.operator_names() == ["ethos-u"]


@pytest.mark.parametrize(
    ("sizes", "time_major", "dtype", "target", "goal"),
    [
        # The gates together, in blocks of several steps.
        ([1, 19, 40, 17], False, "int8", U55, "speed"),
        ([2, 12, 21, 16], True, "int16", U85, "speed"),
        ([3, 9, 130, 3], False, "int8", "ethos-u65-512", "speed"),
        # The gates apart, in blocks that grow as the input is used up.
        ([1, 9, 90, 10], False, "int8", U55, "ram"),
        ([1, 1, 257, 128], False, "int8", U85, "speed"),
    ],
)
def test_each_form_of_an_lstm(tmp_path, sizes, time_major, dtype, target, goal):
    draw = Draw("npu lstm forms", dtype, 0)
    model = draw.model(lstm(draw, sizes, time_major))
    path = saved(tmp_path, model)
    file = check(path, model, target, "--optimize", goal, runs_c=target == U55)
    assert file.operator_names() == ["ethos-u"]


@pytest.mark.corpus
def test_a_public_lstm_costs_less_than_velas(tmp_path):
    path = SHARED / "bench/mnist_lstm_int8/model.tflite"

    def costs(file):
        listing = disassemble(file)
        flash = listing["constant_bytes"] + listing["command_bytes"]
        return np.array([listing["sram_bytes"], flash, listing["estimate"]["cycles"]])

    velas = costs(compile_with_vela(path, tmp_path, U55, "Performance", "Shared_Sram"))
    for goal, most in {"speed": [1.05, 0.65, 0.65], "ram": [0.65, 1, 1]}.items():
        compile_model(path, U55, tmp_path / goal, "--optimize", goal)
        np.testing.assert_array_less(costs(tmp_path / goal / "net.tflite") / velas, most)


def test_a_ram_limit_chooses_the_form_of_an_lstm(tmp_path):
    draw = Draw("npu lstm limits", "int8", 0)
    model = draw.model(lstm(draw, [1, 12, 48, 32], False))
    path = saved(tmp_path, model)

    def figures(*options):
        check(path, model, U55, *options)
        listing = disassemble(tmp_path / "out/net.tflite")
        return listing["sram_bytes"], listing["estimate"]["cycles"]

    ram, cycles = figures()
    # With room for the weights, and with too little for the gates together.
    assert figures("--ram-limit", "32K")[1] < cycles / 2
    assert figures("--ram-limit", ram * 7 // 8)[0] <= ram * 7 // 8


def test_a_layer_waits_until_its_result_is_needed(tmp_path):
    """The converter may put the input's share of an unrolled layer's last steps first."""
    net = Net()
    x = net.input(1, 4, 4, 2)
    shares = [net.conv(x, 32, 1) for _ in range(6)]
    hidden = net.conv(x, 2)
    for share in shares:
        for _ in range(8):
            hidden = net.conv(hidden, 2, 1)
        hidden = net.conv(net.add(net.conv(hidden, 32, 1), share), 2, 1)
    model = net.model(hidden)
    check(saved(tmp_path, model), model, U55, "--optimize", "ram")
    assert disassemble(tmp_path / "out/net.tflite")["sram_bytes"] < 3 * 4 * 4 * 32


def test_a_long_sequence_goes_to_the_processor(tmp_path):
    draw = Draw("npu lstm length", "int8", 0)
    compile_model(saved(tmp_path, draw.model(lstm(draw, [1, 513, 2, 2]))), U55, tmp_path)
    [node] = json.loads((tmp_path / "report.json").read_text())["nodes"]
    assert node["placed_on"] == "cortex-m55"
    assert "at most 512" in node["reason"]


def test_states_stay_in_use_until_the_last_operator(tmp_path):
    """Or TensorFlow Lite Micro could give their bytes to the processor's kernel as scratch."""
    draw = Draw("npu lstm then processor", "int8", 0)
    layer = lstm(draw, [1, 3, 5, 4])
    y = Tensor(layer.outputs[0].shape, np.int8, Quantization([1 / 128], [0]))
    after = Operator("L2_NORMALIZATION", layer.outputs, [y], Options("L2NormOptions"))
    model = Model([layer, after], list(draw.inputs), [y])
    file = check(saved(tmp_path, model), model, U55, runs_c=True)
    assert file.operator_names() == ["ethos-u", "L2_NORMALIZATION", "ethos-u"]
    states = {k for k, tensor in enumerate(listed(file.graph, "Tensors")) if tensor.IsVariable()}
    assert len(states) == 2
    assert all(file.plan()[3 + k] >= 0 for k in states)
    assert states <= set(listed(file.operators[-1], "Inputs"))
    # The runtime would take an output to be unused before its operator.
    assert not any(states & set(listed(op, "Outputs")) for op in file.operators)


def delay_line(net, name, frame, length, between=lambda x: x):
    """Returns the latest frames. The variable gets them without the oldest, after `between`."""
    _, rows, *rest = frame.shape
    variable, past = handle(name), activation([1, length, *rest], name)
    net.operators += [variable, read(variable, past)]
    options = Options("ConcatenationOptions", axis=1)
    line = net.apply("CONCATENATION", [past, frame], [1, length + rows, *rest], options)
    operands = [between(line), indices([0, rows, 0, 0]), indices(past.shape)]
    net.operators.append(assign(variable, net.apply("SLICE", operands, past.shape)))
    return line


def first_values(model, make):
    reads = [op.outputs[0] for op in model.operators if op.name == "READ_VARIABLE"]
    return {x.name: replace(x, data=make(x.shape).astype(np.int8)) for x in reads}


@pytest.mark.parametrize(
    ("target", "goal", "first"), [(U55, "ram", 0), (U85, "speed", 0), (U55, "speed", -77)]
)
def test_the_npu_keeps_delay_lines(tmp_path, target, goal, first):
    net = Net()
    x = net.conv(delay_line(net, "a", net.input(1, 2, 6, 3), 9), 16)
    model = net.model(net.conv(delay_line(net, "b", x, 4, lambda line: net.conv(line, 16)), 5))
    path = write_with_variables(
        tmp_path, model, **first_values(model, lambda shape: np.full(shape, first))
    )
    file = check(path, model, target, "--optimize", goal, runs_c=first != 0)
    assert file.operator_names() == ["ethos-u"]


@pytest.mark.parametrize(("target", "goal"), [(U85, "speed"), (U55, "ram")])
def test_a_state_is_read_whole_before_it_is_replaced(tmp_path, target, goal):
    """One is the convolution of itself, and two others swap by way of the processor."""
    net = Net()
    x = net.input(1, 24, 8, 8)
    a, b, c = (activation(x.shape, name) for name in "abc")
    variables = [*map(handle, "abc")]
    net.operators += [*variables, *map(read, variables, [a, b, c])]
    mixed = net.add(net.reverse(net.add(b, x)), x)
    nexts = [net.conv(a, 8), net.reshape(net.reshape(c, 1536), *x.shape), mixed]
    model = net.model(net.add(net.add(a, x), b))
    model.operators.extend(map(assign, variables, nexts))
    path = write_with_variables(
        tmp_path, model, **first_values(model, lambda shape: np.full(shape, 50))
    )
    check(path, model, target, "--optimize", goal)


def test_a_random_streaming_model(tmp_path, seed):
    """Variables are read and assigned anywhere, among operators of both sides."""
    net = Net(seed)
    rng, x = net.rng, net.input(1, 6, 4, 16)
    variables = {name: handle(name) for name in "abc"}
    pasts = [activation(x.shape, name) for name in variables]
    net.operators += [*variables.values(), *map(read, variables.values(), pasts)]

    def shifted(a, b):
        line = net.apply(
            "CONCATENATION", [a, b], [1, 12, 4, 16], Options("ConcatenationOptions", axis=1)
        )
        return net.apply("SLICE", [line, indices([0, 2, 0, 0]), indices(x.shape)], x.shape)

    layers = [
        net.add,
        net.minimum,
        shifted,
        lambda a, _: net.conv(a, 16),
        lambda a, _: net.normalize(a),
    ]
    tensors = [x, *pasts]
    for _ in range(7):
        a, b = (tensors[k] for k in rng.permutation(len(tensors))[:2])
        tensors.append(layers[rng.integers(len(layers))](a, b))
    net.operators += [
        assign(each, tensors[rng.integers(len(tensors))]) for each in variables.values()
    ]
    model = net.model(net.add(tensors[-1], x), tensors[rng.integers(4, len(tensors))])
    first = first_values(model, lambda shape: np.full(shape, rng.integers(-9, 9)))
    target = [U55, U85, "ethos-u65-256"][seed % 3]
    options = ["--memory-mode", "Dedicated_Sram"] if seed % 6 > 3 else []
    options += ["--optimize", ["speed", "ram"][seed % 2]]
    check(
        write_with_variables(tmp_path, model, **first),
        model,
        target,
        *options,
        runs_c=seed % 5 == 4,
    )


def test_a_variable_with_its_own_first_values_stays_with_the_runtime(tmp_path):
    net = Net()
    model = net.model(net.conv(delay_line(net, "a", net.input(1, 1, 2, 3), 4), 4))
    values = first_values(model, lambda shape: net.rng.integers(-99, 99, shape))
    assert (
        "READ_VARIABLE"
        in check(write_with_variables(tmp_path, model, **values), model, U55).operator_names()
    )


def test_a_state_from_the_command_line_is_in_the_file(tmp_path):
    net = Net()
    x, total = net.input(1, 2, 2, 4), net.input(1, 2, 2, 4)
    after = replace(net.add(x, total), name="after")
    net.operators[-1] = replace(net.operators[-1], outputs=[after])
    path = saved(tmp_path, net.model(net.add(after, x), after))
    compile_model(path, U55, tmp_path, "--state", "input_1=after")
    steps = net.rng.integers(-20, 20, [RUNS, *x.shape], np.int8)
    outputs = run_model(tmp_path / "net.tflite", [steps], "reference", "--steps")
    assert_same_outputs(outputs, [np.int8(steps.cumsum(0) + steps)])


QUANTIZED_BODY = """
    real = DequantizeLinear(state, scale, zero)
    product = MatMul(real, weights)
    stored = QuantizeLinear(product, scale, zero)
    again = DequantizeLinear(stored, scale, zero)
    given = DequantizeLinear(frame, scale, zero)
    total = Add(again, given)
    next = QuantizeLinear(total, scale, zero)
    copy = Identity(next)"""
ONNX_LOOPS = {
    "Scan": f"""last, y = Scan<num_scan_inputs = 1, body = b (int8[1, 8] state, int8[1, 8] frame)
                => (int8[1, 8] next, int8[1, 8] copy) {{ {QUANTIZED_BODY} }}>(h, x)""",
    "Loop": f"""last, y = Loop<body = b (int64 turn, bool goes_on, int8[1, 8] state)
                => (bool still, int8[1, 8] next, int8[1, 8] copy)
                {{ still = Identity(goes_on) frame = Gather(x, turn) {QUANTIZED_BODY} }}
                >(turns, always, h)""",
}


@pytest.mark.parametrize("loop", ONNX_LOOPS)
def test_the_layers_in_an_onnx_loop_are_on_the_npu(tmp_path, loop):
    rng = np.random.default_rng(0)
    # A permutation, so that nothing is rounded.
    weights = ", ".join(map(str, rng.permutation(5 * np.eye(8, dtype=int)).flat))
    text = f"""
        <ir_version: 8, opset_import: ["" : 17]>
        g (int8[5, 1, 8] x, int8[1, 8] h) => (int8[1, 8] last, int8[5, 1, 8] y)
        <float scale = {{0.1}}, float fifth = {{0.2}}, int8 zero = {{0}},
         int8[8, 8] w = {{{weights}}}, int64 turns = {{5}}, bool always = {{1}}>
        {{ weights = DequantizeLinear(w, fifth, zero) {ONNX_LOOPS[loop]} }}"""
    path = tmp_path / "model.onnx"
    onnx.save(onnx.parser.parse_model(text), path)
    compile_model(path, U55, tmp_path)
    nodes = json.loads((tmp_path / "report.json").read_text())["nodes"]
    on_npu = {n["op"] for n in nodes if n["placed_on"] == U55 and n["branch"].startswith("body of")}
    assert {"npu.Conv", "npu.Elementwise"} <= on_npu
    inputs = [rng.integers(-40, 40, shape, np.int8) for shape in [(5, 1, 8), (1, 8)]]
    assert_same_outputs(run_model(path, inputs, U55, "--run-on", "pc"), run_oracle(path, inputs))
