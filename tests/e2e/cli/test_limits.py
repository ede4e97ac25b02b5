"""Small files that ask for much are compiled or refused in little memory, as the docs promise."""

import json
import os
import resource

import numpy as np
import onnx
import pytest

from support.program import REGRAFT, call, regraft
from tflite_builder import Model, Operator, Options, Quantization, Tensor, serialize

GIB = 1 << 30
IS_SANITIZED = b"__asan_init" in REGRAFT.read_bytes()


def cap_memory():
    # The address sanitiser reserves terabytes.
    if not IS_SANITIZED:
        resource.setrlimit(resource.RLIMIT_AS, (2 * GIB, 2 * GIB))


@pytest.fixture
def capped(tmp_path):
    """Runs a command on a model with 2 GiB of memory, and gives what it says of a failure."""

    def run(model, command="compile --target c", status=1):
        if isinstance(model, onnx.ModelProto):
            model = model.SerializeToString()
        if model is not None:
            (tmp_path / "model").write_bytes(model)
        arguments = [*command.split(), "model", "-o", "out"]
        return regraft(*arguments, status=status, cwd=tmp_path, preexec_fn=cap_memory).stderr

    return run


def parse(signature, nodes, functions="", **constants):
    heading = '<ir_version: 9, opset_import: ["": 19, "f": 1]>'
    model = onnx.parser.parse_model(f"{heading} g {signature} {{ {nodes} }} {functions}")
    for name, values in constants.items():
        model.graph.initializer.append(onnx.numpy_helper.from_array(np.asarray(values), name))
    return model


def on_two_floats(nodes, functions="", **constants):
    return parse("(float[2] x) => (float[] y)", nodes, functions, **constants)


def test_a_file_past_the_limit(tmp_path, capped):
    with (tmp_path / "model").open("wb") as file:
        file.truncate(2 * GIB)
    assert "limit of 2 GiB for a file" in capped(None)


@pytest.mark.parametrize("make", [os.mkfifo, lambda path: path.symlink_to("/dev/zero")])
def test_a_pipe_or_a_device_is_not_read(tmp_path, capped, make):
    make(tmp_path / "model")
    assert "a device or a pipe" in capped(None)


def test_running_out_of_memory_is_an_error(tmp_path, capped):
    if IS_SANITIZED:
        pytest.skip("There is no cap.")
    with (tmp_path / "model").open("wb") as file:
        file.truncate(2 * GIB - 1)
    assert "out of memory" in capped(None)


def test_too_many_nodes(capped):
    # Protobuf joins the graphs of models that follow each other.
    empty_nodes = onnx.ModelProto(graph=onnx.GraphProto(node=[onnx.NodeProto()] * 1024))
    model = on_two_floats("y = Relu(x)").SerializeToString()
    assert "limit of 4194304 nodes" in capped(model + empty_nodes.SerializeToString() * 20000)


def test_too_many_operands(capped):
    assert "limit of 8192 inputs" in capped(on_two_floats(f"y = Sum({', '.join('x' * 60000)})"))


def functions(count, body, last="y = Relu(x)"):
    heading = '<domain: "f", opset_import: ["": 19, "f": 1]>'
    bodies = [body.replace("NEXT", f"f.F{k + 1}") for k in range(count)] + [last]
    return "".join(f"{heading} F{k} (x) => (y) {{ {text} }}" for k, text in enumerate(bodies))


DOUBLING = "t = NEXT(x) y = NEXT(t)"
WEIGHTS = f"c = Constant<value_floats=[{', '.join(['1.0'] * 20000)}]>() y = Add(x, c)"


@pytest.mark.parametrize("command", ["compile --target c", "rewrite"])
@pytest.mark.parametrize(
    ("text", "limit"),
    [
        (functions(60, DOUBLING), "limit of 4194304 nodes"),
        (functions(17, DOUBLING, WEIGHTS), "limit of 2 GiB"),
        (functions(1000, "y = NEXT(x)"), "limit of 64"),
        (functions(0, "", "y = f.F0(x)"), "limit of 64"),
    ],
    ids=["doubling", "weights", "deep", "recursive"],
)
def test_functions_that_unfold_too_far(capped, command, text, limit):
    assert limit in capped(on_two_floats("y = f.F0(x)", text), command)


def test_a_default_attribute_counts_for_each_use(capped):
    uses = " ".join(f"c{k} = Constant<value: tensor = @w>()" for k in range(4000))
    model = on_two_floats("y = f.F0(x)", functions(0, "", f"{uses} y = Relu(x)"))
    weights = onnx.numpy_helper.from_array(np.ones(1 << 18, np.float32))
    model.functions[0].attribute_proto.append(onnx.helper.make_attribute("w", weights))
    assert "limit of 2 GiB" in capped(model)


def test_external_data_adds_to_the_budget(tmp_path, capped):
    nodes = "a = Abs(w) m = ReduceMax(a) s = Cast<to = 7>(m) y = Reshape(x, s)"
    model = on_two_floats(nodes, w=np.full(4_500_000, -2.0))
    onnx.save(model, tmp_path / "model", save_as_external_data=True, location="weights")
    capped(None, status=0)


@pytest.mark.parametrize("mebibytes", [80, 110])
def test_running_out_of_memory_in_small_pieces(tmp_path, mebibytes):
    if IS_SANITIZED:
        pytest.skip("There is no cap.")
    onnx.save(on_two_floats("y = f.F0(x)", functions(19, DOUBLING)), tmp_path / "m.onnx")
    cap = ["prlimit", f"--as={mebibytes << 20}", REGRAFT]
    done = call(*cap, "rewrite", "m.onnx", "-o", "out.onnx", status=1, cwd=tmp_path)
    assert "out of memory" in done.stderr


def test_external_data_that_is_used_too_often(tmp_path, capped):
    (tmp_path / "data").write_bytes(bytes(1 << 20))
    model = on_two_floats("y = Relu(x)")
    for k in range(3000):
        tensor = model.graph.initializer.add(name=f"w{k}", dims=[1 << 18], data_type=1)
        tensor.data_location = onnx.TensorProto.EXTERNAL
        tensor.external_data.add(key="location", value="data")
    assert "limit of 2 GiB" in capped(model)


def test_tflite_states_that_are_too_large_together(capped):
    x, y = Tensor([1]), Tensor([1])
    states = [Tensor([GIB // 4], keeps_state=True) for _ in range(3)]
    add = Operator("ADD", [x, x], [y], Options("AddOptions"))
    assert "limit of 2 GiB" in capped(serialize(Model([add], [x], [y, *states])))


@pytest.mark.parametrize(
    "nodes",
    [
        "y = ConstantOfShape(sizes)",
        "y = Expand(one, sizes)",
        "y = Tile(one, sizes)",
        "y = Range(zero, many, step)",
    ],
)
def test_a_tensor_past_the_limit(capped, nodes):
    numbers = {"zero": 0, "many": 1 << 40, "step": 1, "one": np.float32([[1]])}
    model = on_two_floats(nodes, sizes=[1 << 32, 1 << 32], **numbers)
    assert "limit of 1 GiB for a tensor" in capped(model)


def test_a_shape_option_past_the_limit(capped):
    model = parse("(float[N, M] x) => (float[] y)", "y = Relu(x)")
    assert "limit of 1 GiB" in capped(model, f"compile --target c --shape x={1 << 62},4")


def test_a_shape_that_takes_too_much_to_work_out(capped):
    nodes = "c = ConstantOfShape(size) s = ReduceSum(c) n = Cast<to=7>(s) y = Expand(x, n)"
    assert "Working out constants takes more than" in capped(on_two_floats(nodes, size=[GIB // 4]))


def test_folding_stops_when_the_budget_is_spent(tmp_path, capped):
    count = 3000
    fills = [f"c{k} = ConstantOfShape<value=int64[1] {{{k}}}>(size)" for k in range(count)]
    outputs = ", ".join(f"int64[] c{k}" for k in range(count))
    capped(parse(f"() => ({outputs})", " ".join(fills), size=[1 << 17]), "rewrite", status=0)
    graph = onnx.load(tmp_path / "out", format="protobuf").graph
    assert count * 0.9 < len(graph.node) < count


def test_a_product_that_is_too_long_to_fold_is_left_to_run(tmp_path, capped):
    nodes = "c = ConstantOfShape(size) y = Conv<pads=[250, 250, 250, 250]>(c, c)"
    capped(on_two_floats(nodes, size=[1, 1, 500, 500]), status=0)
    report = json.loads((tmp_path / "out/report.json").read_text())
    assert any("y" in node["source_nodes"] for node in report["nodes"])


@pytest.mark.parametrize(
    "command",
    ["compile --target cortex-m4 --optimize ram", "compile --target ethos-u55-128", "run"],
)
def test_tensors_that_are_too_large_together(tmp_path, capped, command):
    np.save(tmp_path / "x.npy", np.float32([1]))
    nodes = "t = Expand(x, size) a = Sin(t) b = Cos(t) c = Exp(t)"
    model = parse("(float[1] x) => (float[] a, float[] b, float[] c)", nodes, size=[GIB // 4])
    assert "limit of 2 GiB" in capped(model, command.replace("run", "run --input x.npy"))


def test_an_arena_that_the_npu_cannot_address(capped):
    x, *ys = (Tensor([1, 30000, 30000, 1], np.int8, Quantization([0.5], [k])) for k in range(7))
    adds = [Operator("ADD", [x, x], [y], Options("AddOptions")) for y in ys]
    model = serialize(Model(adds, [x], ys))
    assert "limit of 2 GiB" in capped(model, "compile --target ethos-u55-128")


def test_a_node_that_would_take_the_interpreter_hours(capped):
    nodes = "c = ConstantOfShape(size) y = Conv<pads=[500, 500, 500, 500]>(c, c)"
    model = parse("() => (float[] y)", nodes, size=[1, 1, 1000, 1000])
    assert "loop iterations in the interpreter" in capped(model, "run")


def test_very_many_rows(capped):
    nodes = "t = Conv(x, w) y = Conv(t, w)"
    weights = np.ones([1, 1, 3, 1], np.float32)
    model = parse("(float[1, 1, 100000000, 1] x) => (float[] y)", nodes, w=weights)
    capped(model, "compile --target cortex-m4 --optimize ram", status=0)
    limits = "--bram-limit 1000000 --lut-limit 1000000"
    assert "words in a frame" in capped(model, f"compile --target hls {limits}")


def test_a_window_that_a_kernel_could_not_index(capped):
    far = 1 << 32
    nodes = f"y = Conv<dilations=[{far}, 1], pads=[{far}, 0, {far}, 0]>(x, w)"
    model = parse("(float[1, 1, 4, 4] x) => (float[] y)", nodes, w=np.ones([1, 1, 3, 3], "f"))
    assert "limit of 1048576" in capped(model)


def test_a_long_graph_needs_no_deep_stack(tmp_path):
    def cap_stack():
        resource.setrlimit(resource.RLIMIT_STACK, (1 << 20, 1 << 20))

    count = 20000
    nodes = [f"t{k + 1} = {'Sin' if k % 2 else 'Cos'}(t{k})" for k in reversed(range(count))]
    onnx.save(parse(f"(float[1] t0) => (float[1] t{count})", " ".join(nodes)), tmp_path / "m.onnx")
    regraft("rewrite", "m.onnx", "-o", "out.onnx", cwd=tmp_path, preexec_fn=cap_stack)
    assert len(onnx.load(tmp_path / "out.onnx").graph.node) == count
