"""WHILE, IF and STABLEHLO_COMPOSITE, against LiteRT."""

import json
from dataclasses import replace

import numpy as np
import pytest

from support.oracles import assert_same_outputs, run_litert, run_tflite_micro
from support.program import compile_model, regraft, run_and_measure, run_model
from tflite_builder import Model, Operator, Options, Quantization, Tensor, constant, serialize

STEP = Quantization([1 / 64], [3])
POISON = ("--poison", "165")


def ints(values):
    return constant(np.array(values, np.int32))


def like(tensor, shape=None):
    return Tensor(tensor.shape if shape is None else shape, tensor.dtype, tensor.quantization)


class Graph:
    """A subgraph that is being written."""

    def __init__(self, inputs):
        self.inputs, self.operators = inputs, []

    def add(self, name, inputs, result=None, options=None):
        result = result or like(inputs[0])
        self.operators.append(Operator(name, inputs, [result], options))
        return result

    def subgraph(self, arguments, write):
        graph = Graph([replace(each, data=None) for each in arguments])
        outputs = write(graph, *graph.inputs)
        return Model(graph.operators, graph.inputs, outputs)

    def less(self, a, b):
        return self.add("LESS", [a, b], Tensor((), bool))

    def loop(self, turns, values, body):
        """The body takes the turn and the values."""

        def counted(graph, turn, *current):
            return [graph.add("ADD", [turn, ints(1)]), *body(graph, turn, *current)]

        def goes_on(graph, turn, *_):
            return [graph.less(turn, ints(turns))]

        return self.repeat([ints(0), *values], goes_on, counted)[1:]

    def repeat(self, values, condition, body):
        options = Options(
            "WhileOptions",
            cond_subgraph_index=self.subgraph(values, condition),
            body_subgraph_index=self.subgraph(values, body),
        )
        results = [replace(each, data=None) for each in values]
        self.operators.append(Operator("WHILE", values, results, options))
        return results

    def choose(self, condition, x, if_true, if_false):
        options = Options(
            "IfOptions",
            then_subgraph_index=self.subgraph([x], if_true),
            else_subgraph_index=self.subgraph([x], if_false),
        )
        return self.add("IF", [condition, x], like(x), options)

    def join(self, parts, result):
        return self.add("CONCATENATION", parts, result, Options("ConcatenationOptions"))

    def vector(self, first, rest):
        head = self.add("RESHAPE", [first, ints([1])], like(first, [1]))
        return self.join([head, ints(rest)], like(first, [1 + len(rest)]))

    def set_item(self, items, turn, item):
        """As the converter writes it."""
        rest = len(items.shape) - 1
        following = self.add("ADD", [turn, ints(1)])
        before, after = (
            self.add("SLICE", [items, starts, sizes], replace(like(items), open_axes=[0]))
            for starts, sizes in [
                (ints([0] * (rest + 1)), self.vector(turn, [-1] * rest)),
                (self.vector(following, [0] * rest), ints([-1] * (rest + 1))),
            ]
        )
        shape = [1, *item.shape]
        row = self.add("RESHAPE", [item, ints(shape)], like(item, shape))
        return self.join([before, row, after], like(items))

    def update_slice(self, items, turn, item):
        shape = [1, *item.shape]
        row = self.add("RESHAPE", [item, ints(shape)], like(item, shape))
        corner = self.vector(turn, [0] * len(item.shape))
        return self.add("DYNAMIC_UPDATE_SLICE", [items, row, corner])

    def save(self, folder, outputs):
        path = folder / "model.tflite"
        path.write_bytes(serialize(Model(self.operators, self.inputs, outputs)))
        return path


def check(model, inputs, target, *options):
    outputs = run_model(model, inputs, target, *options)
    assert_same_outputs(outputs, run_litert(model.read_bytes(), inputs))


def recurrent(folder, steps, dtype=np.float32, store=Graph.set_item):
    """A layer as Keras writes it, with its weights handed through the loop. Also gives an input."""
    rng, units = np.random.default_rng(steps), 19
    is_float = dtype == np.float32

    def draw(*shape):
        return (rng.normal(0, 0.3, shape) * (1 if is_float else 64)).astype(dtype)

    def stored(data, quantization=STEP):
        return replace(constant(data), quantization=None if is_float else quantization)

    def body(graph, turn, items, state, x, w):
        row = graph.add("GATHER", [x, turn], like(state), Options("GatherOptions"))
        dense = Options("FullyConnectedOptions")
        product = graph.add("FULLY_CONNECTED", [state, w, None], options=dense)
        state = graph.add("ADD", [product, row], options=Options("AddOptions"))
        return [store(graph, items, turn, state), state, x, w]

    x = Tensor((steps, 1, units), dtype, None if is_float else STEP)
    w = stored((draw(units, units) / 2).astype(dtype), Quantization([1 / 64], [0]))
    graph = Graph([x])
    values = [stored(np.zeros(x.shape, dtype)), stored(draw(1, units)), x, w]
    return graph.save(folder, graph.loop(steps, values, body)[:2]), [draw(*x.shape)]


@pytest.mark.parametrize(
    ("dtype", "store", "target", "options"),
    [
        (np.float32, Graph.set_item, "reference", ()),
        (np.float32, Graph.set_item, "c", POISON),
        (np.float32, Graph.update_slice, "avx2", ()),
        (np.int8, Graph.set_item, "cortex-m55", ("--optimize", "ram", *POISON)),
        (np.int8, Graph.set_item, "ethos-u55-128", ()),
        (np.int8, Graph.set_item, "ethos-u55-128", ("--async", "--run-on=pc")),
    ],
)
def test_a_recurrent_layer(tmp_path, dtype, store, target, options):
    model, inputs = recurrent(tmp_path, 13, dtype, store)
    outputs = run_model(model, inputs, target, *options)
    if dtype == np.float32:
        expected = run_litert(model.read_bytes(), inputs)
    else:
        # TensorFlow Lite Micro decides how integers round, but has no slices that change size.
        twin = recurrent(tmp_path, 13, dtype, Graph.update_slice)[0]
        expected = run_tflite_micro(twin.read_bytes(), inputs, 2)
    assert_same_outputs(outputs, expected)


@pytest.mark.parametrize("store", [Graph.set_item, Graph.update_slice])
def test_a_turn_costs_the_same_in_a_long_sequence(tmp_path, store):
    short, long = (
        run_and_measure(*recurrent(tmp_path, steps, store=store), "cortex-m4")[1]
        for steps in (20, 400)
    )
    assert long["instructions"] < 1.05 * 20 * short["instructions"]
    assert long["flash_bytes"] < short["flash_bytes"] + 100


def test_the_body_runs_on_the_npu(tmp_path):
    compile_model(recurrent(tmp_path, 5, np.int8)[0], "ethos-u55-128", tmp_path / "out")
    report = json.loads((tmp_path / "out/report.json").read_text())
    on_npu = [node for node in report["nodes"] if node["placed_on"] == "ethos-u55-128"]
    assert len(on_npu) >= 2
    assert all(node["branch"].startswith("body of") for node in on_npu)
    assert not (tmp_path / "out/net.tflite").exists()


def test_profile_adds_up_the_turns(tmp_path):
    model, inputs = recurrent(tmp_path, 7)
    profile = json.loads(regraft("profile", model, "--target", "cortex-m4", "--json").stdout)
    assert profile["macs"] == 7 * 19 * 19
    assert {node["turns"] for node in profile["nodes"] if "turns" in node} == {7}
    whole = run_and_measure(model, inputs, "cortex-m4")[1]["instructions"]
    assert profile["instructions"] == pytest.approx(whole, rel=0.1)


def test_the_other_commands(tmp_path):
    model = recurrent(tmp_path, 4)[0]
    assert "agrees with the reference" in regraft("verify", model, "--target", "c").stdout
    assert "in body of" in regraft("dry-run", model, "--target", "c").stdout
    error = regraft("compile", model, "--target", "hls", "-o", tmp_path / "out", status=1).stderr
    assert "unroll=True" in error


@pytest.mark.parametrize("target", ["reference", "c"])
def test_loops_on_data_nest_and_hold_branches(tmp_path, target):
    def inner(graph, _, a, b):
        return [b, graph.add("SUB", [a, b])]

    def body(graph, turn, limit, a, b, rows):
        masks = Options("StridedSliceOptions", shrink_axis_mask=1, end_mask=2)
        following = graph.add("ADD", [turn, ints(1)])
        bounds = [graph.vector(turn, [1]), graph.vector(following, [0]), ints([1, 1])]
        row = graph.add("STRIDED_SLICE", [rows, *bounds], like(a), masks)
        a = graph.choose(
            graph.less(turn, ints(2)),
            graph.add("ADD", [a, row]),
            lambda branch, x: branch.loop(3, [x, branch.add("NEG", [x])], inner)[:1],
            lambda _, x: [x],
        )
        return [following, limit, b, a, rows]

    limit, a, b, rows = Tensor((), np.int32), Tensor([5]), Tensor([5]), Tensor([4, 6])
    graph = Graph([limit, a, b, rows])
    results = graph.repeat(
        [ints(0), limit, a, b, rows], lambda g, turn, limit, *_: [g.less(turn, limit)], body
    )
    model = graph.save(tmp_path, results[2:4])
    rng = np.random.default_rng(0)
    for turns in 0, 1, 4:
        floats = [rng.normal(size=each.shape).astype(np.float32) for each in (a, b, rows)]
        check(model, [np.array(turns, np.int32), *floats], target, *(POISON * (target == "c")))


def growing(folder, turns):
    def body(graph, _, x):
        return [graph.join([x, constant(np.float32([7]))], replace(x))]

    x = Tensor([2], open_axes=[0])
    graph = Graph([x])
    return graph.save(folder, graph.loop(turns, [x], body))


def test_a_short_loop_whose_value_grows_is_unrolled(tmp_path):
    outputs = run_model(growing(tmp_path, 3), [np.float32([1, 2])], "c")
    assert_same_outputs(outputs, [np.float32([1, 2, 7, 7, 7])])


def test_a_long_one_is_refused(tmp_path):
    error = regraft("dry-run", growing(tmp_path, 5000), "--target", "c", status=1)
    assert "its memory has no bound" in error.stdout + error.stderr


def test_a_composite_is_its_subgraph(tmp_path):
    x = Tensor([3])
    graph = Graph([x])
    square = graph.subgraph([x], lambda inner, x: [inner.add("MUL", [x, x])])
    options = Options(
        "StableHLOCompositeOptions", name="mine.square", decomposition_subgraph_index=square
    )
    twice = graph.add(
        "STABLEHLO_COMPOSITE", [graph.add("STABLEHLO_COMPOSITE", [x], None, options)], None, options
    )
    outputs = run_model(graph.save(tmp_path, [twice]), [np.float32([1, -2, 3])], "reference")
    assert_same_outputs(outputs, [np.float32([1, 16, 81])])


@pytest.mark.parametrize(
    ("branch", "reason"),
    [
        (0, "Does one call itself?"),
        (7, "refers to subgraph 7"),
        (Model([], [], []), "must have 1 input"),
    ],
)
def test_a_wrong_subgraph_is_refused(tmp_path, branch, reason):
    flag, x = Tensor((), bool), Tensor([3])
    graph = Graph([flag, x])
    options = Options("IfOptions", then_subgraph_index=branch, else_subgraph_index=branch)
    model = graph.save(tmp_path, [graph.add("IF", [flag, x], like(x), options)])
    assert reason in regraft("inspect", model, status=1).stderr


def test_a_moving_slice_whose_ends_count_from_its_starts(tmp_path):
    def body(graph, turn, total, rows):
        bounds = [graph.vector(turn, [1]), ints([2, 3]), ints([1, 1])]
        options = Options("StridedSliceOptions", offset=True)
        part = graph.add("STRIDED_SLICE", [rows, *bounds], like(total), options)
        return [graph.add("ADD", [total, part]), rows]

    graph = Graph([Tensor([2, 3]), Tensor([4, 6])])
    model = graph.save(tmp_path, graph.loop(3, graph.inputs, body)[:1])
    random = np.random.default_rng(0)
    check(model, [random.random(x.shape, np.float32) for x in graph.inputs], "reference")
