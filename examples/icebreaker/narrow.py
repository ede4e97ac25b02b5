"""Trains a small digit classifier, and writes it beside this file as QONNX with 4-bit weights."""

from pathlib import Path

import numpy as np
import onnx
from onnx import helper, numpy_helper

from export_onnx import channels_first
from layers import Array, Conv, Dense, Flatten, MaxPool, Softmax, activations
from train import SEED, split_digits, train

CHANNELS = 8
BITS = 4
QONNX = "qonnx.custom_op.general"


class Graph:
    def __init__(self) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[onnx.TensorProto] = []

    def constant(self, values: Array | float) -> str:
        name = f"constant_{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(np.asarray(values, np.float32), name))
        return name

    def add(self, name: str, op: str, *inputs: str, **attributes: int | list[int]) -> str:
        node = helper.make_node(op, inputs, [name], name, domain=QONNX if op == "Quant" else "")
        node.attribute.extend(helper.make_attribute(*item) for item in attributes.items())
        self.nodes.append(node)
        return name

    def quant(self, name: str, x: str, scale: Array | float, bits: int, signed: bool) -> str:
        settings = map(self.constant, (scale, 0, bits))
        return self.add(name, "Quant", x, *settings, signed=int(signed), narrow=0)

    def weights(self, name: str, values: Array, scale: Array | float) -> str:
        return self.quant(name, self.constant(values), scale, BITS, signed=True)


def step_for(values: Array, levels: int) -> float:
    """The least power of two with which nearly all the values are within so many steps."""
    return float(2 ** np.ceil(np.log2(np.quantile(np.abs(values), 0.999) / levels)))


def to_qonnx(conv: Conv, dense: Dense, features: Array, scores: Array) -> onnx.ModelProto:
    graph = Graph()
    levels = 2 ** (BITS - 1)
    filters = channels_first(conv.weights)
    peaks = np.abs(filters).max((1, 2, 3), keepdims=True)
    x = graph.quant("pixels", "image", 1 / 16, 8, signed=False)
    weights = graph.weights("filters", filters, peaks / (levels - 1))
    x = graph.add("conv", "Conv", x, weights, graph.constant(conv.bias), pads=[1] * 4)
    x = graph.add("relu", "Relu", x)
    x = graph.quant("features", x, step_for(features, 2**BITS), BITS, signed=False)
    x = graph.add("pool", "MaxPool", x, kernel_shape=[2, 2], strides=[2, 2])
    x = graph.add("channels_last", "Transpose", x, perm=[0, 2, 3, 1])
    x = graph.add("flat", "Flatten", x)
    weights = graph.weights("matrix", dense.weights, step_for(dense.weights, levels))
    x = graph.add("dense", "Gemm", x, weights, graph.constant(dense.bias), transB=1)
    graph.quant("scores", x, step_for(scores, 128), 8, signed=True)
    inputs = [helper.make_tensor_value_info("image", onnx.TensorProto.FLOAT, [1, 1, 8, 8])]
    outputs = [helper.make_tensor_value_info("scores", onnx.TensorProto.FLOAT, [1, 10])]
    return helper.make_model(
        helper.make_graph(graph.nodes, "digits", inputs, outputs, graph.constants),
        opset_imports=[helper.make_opsetid("", 13), helper.make_opsetid(QONNX, 1)],
        ir_version=8,
    )


def main() -> None:
    rng = np.random.default_rng(SEED)
    images, labels, _, _ = split_digits(rng)
    conv = Conv(rng, size=3, depth=1, channels=CHANNELS)
    dense = Dense(rng, depth=4 * 4 * CHANNELS, units=10)
    network = [conv, MaxPool(), Flatten(), dense, Softmax()]
    train(network, images, labels, rng)
    values = activations(network, images)
    onnx.save(to_qonnx(conv, dense, values[1], values[4]), Path(__file__).with_name("digits.onnx"))


if __name__ == "__main__":
    main()
