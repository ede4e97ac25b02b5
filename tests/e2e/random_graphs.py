"""Seeded random ONNX graphs. ONNX Runtime runs each node as it is added, which keeps them valid."""

from dataclasses import dataclass

import numpy as np
import onnxruntime
from onnx import helper, numpy_helper

from oracles import run_onnx_runtime

# Before this opset, ONNX's shape inference and ONNX Runtime disagree about ceil_mode.
OPSET = 22
LARGEST_VALUE = 40
MOST_ELEMENTS = 600

onnxruntime.set_default_logger_severity(4)


@dataclass
class Value:
    name: str
    array: np.ndarray
    # No rounding went into it, so an operator that jumps, such as Floor, is safe to apply.
    is_exact: bool = True


def declare(value):
    dtype = helper.np_dtype_to_tensor_dtype(value.array.dtype)
    return helper.make_tensor_value_info(value.name, dtype, value.array.shape)


def make_model(nodes, inputs, outputs, constants):
    tensors = [numpy_helper.from_array(value.array, value.name) for value in constants]
    graph = helper.make_graph(nodes, "random", list(map(declare, inputs)), outputs, tensors)
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", OPSET)], ir_version=10)


class UnsuitableError(Exception):
    """The step does not suit the value that was drawn for it."""


class RandomGraph:
    def __init__(self, seed, steps):
        self.seed = seed
        self.rng = np.random.default_rng(seed)
        self.nodes, self.constants = [], []
        self.inputs = [self.named(self.quarters(self.rng.integers(1, 6, self.pick([2, 3, 4, 4]))))]
        self.values = list(self.inputs)
        wanted = self.rng.integers(4, 12)
        while len(self.nodes) < wanted:
            # Mostly a chain, so that patterns of several nodes occur.
            source = self.values[-1] if self.chance(0.7) else self.pick(self.values)
            try:
                self.pick(steps)(self, source)
            except UnsuitableError:
                continue
        read = {name for node in self.nodes for name in node.input}
        self.outputs = [v for v in self.values[1:] if v.name not in read or self.chance(0.1)]

    def pick(self, choices):
        return choices[self.rng.integers(len(choices))]

    def chance(self, probability):
        return self.rng.random() < probability

    def ints(self, low, high, count):
        return self.rng.integers(low, high, count, endpoint=True).tolist()

    def axis(self, value):
        self.require(value.array.ndim > 0)
        return int(self.rng.integers(-value.array.ndim, value.array.ndim))

    def quarters(self, shape):
        return np.float32(self.rng.integers(-8, 9, shape) / 4)

    def named(self, array):
        return Value(f"g{self.seed}_{self.rng.integers(1 << 40):x}", np.asarray(array))

    def constant(self, array):
        self.constants.append(self.named(array))
        return self.constants[-1]

    def partner(self, value):
        """An operand that broadcasts with `value`: another value of the graph, or a constant."""
        alike = [
            other
            for other in self.values
            if (other.array.shape, other.array.dtype) == (value.array.shape, value.array.dtype)
        ]
        if self.chance(0.5):
            return self.pick(alike)
        shape = [size if self.chance(0.4) else 1 for size in value.array.shape]
        shape = shape[self.rng.integers(len(shape) + 1) :]
        neutral = np.full(shape, self.pick([0, 1]))
        elements = neutral if self.chance(0.2) else self.quarters(shape)
        return self.constant(elements.astype(value.array.dtype))

    @staticmethod
    def require(condition):
        if not condition:
            raise UnsuitableError

    def add(self, op, *operands, rounds=False, outputs=1, **attributes):
        """Adds a node, if ONNX Runtime takes it and its results are of a handy size."""
        names = [self.named(0).name for _ in range(outputs)]
        inputs = [operand.name if operand else "" for operand in operands]
        node = helper.make_node(op, inputs, names, **attributes)
        given = list({operand.name: operand for operand in operands if operand}.values())
        model = make_model(
            [node], given, [helper.make_empty_tensor_value_info(n) for n in names], []
        )
        try:
            arrays = run_onnx_runtime(model.SerializeToString(), [value.array for value in given])
        except Exception as refusal:
            raise UnsuitableError from refusal
        for array in arrays:
            self.require(0 < array.size <= MOST_ELEMENTS and array.ndim <= 5)
            self.require((np.abs(np.float64(array)) <= LARGEST_VALUE).all())
        self.nodes.append(node)
        for name, array in zip(names, arrays, strict=True):
            on_grid = (np.float64(array) * 256 % 1 == 0).all()
            is_exact = on_grid and not rounds and all(value.is_exact for value in given)
            self.values.append(Value(name, array, is_exact))
        return self.values[-1]


def side_by_side(graphs):
    """One model of several graphs, so that one run of the C compiler serves them all."""
    return make_model(
        [node for graph in graphs for node in graph.nodes],
        [value for graph in graphs for value in graph.inputs],
        [declare(value) for graph in graphs for value in graph.outputs],
        [value for graph in graphs for value in graph.constants],
    )
