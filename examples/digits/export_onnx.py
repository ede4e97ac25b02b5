"""Writes the trained network as a float ONNX model, with channels first."""

import onnx
from onnx import helper, numpy_helper

from layers import Array, Conv, Dense, Depthwise, Flatten, Layer, MaxPool, Softmax, activations


class _Chain:
    """A graph in which each node reads the one before."""

    def __init__(self, first: str) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[onnx.TensorProto] = []
        self.last = first

    def append(self, op: str, *constants: Array, **attributes: int | list[int]) -> None:
        name = f"{op.lower()}_{len(self.nodes)}"
        names = [f"{name}_{role}" for role in ("weights", "bias")[: len(constants)]]
        self.constants += map(numpy_helper.from_array, constants, names)
        node = helper.make_node(op, [self.last, *names], [name], name)
        node.attribute.extend(helper.make_attribute(*item) for item in attributes.items())
        self.nodes.append(node)
        self.last = name


def to_onnx(network: list[Layer], images: Array) -> onnx.ModelProto:
    values = activations(network, images[:1])
    chain = _Chain("image")
    for index, layer in enumerate(network):
        match layer:
            case Conv():
                weights = layer.weights.transpose(0, 3, 1, 2)
                chain.append("Conv", weights, layer.bias, pads=[layer.size // 2] * 4)
                chain.append("Relu")
            case Depthwise():
                weights, pads = layer.weights.transpose(3, 0, 1, 2), [layer.size // 2] * 4
                chain.append("Conv", weights, layer.bias, pads=pads, group=len(weights))
                chain.append("Relu")
            case MaxPool():
                chain.append("MaxPool", kernel_shape=[2, 2], strides=[2, 2])
            case Flatten():
                chain.append("Flatten")
            case Dense():
                # The Flatten before it now reads channels first.
                as_images = layer.weights.reshape(-1, *values[index - 1].shape[1:])
                weights = channels_first(as_images).reshape(layer.weights.shape)
                chain.append("Gemm", weights, layer.bias, transB=1)
            case Softmax():
                chain.append("Softmax")
    chain.nodes[-1].output[0] = "probabilities"
    graph = helper.make_graph(
        chain.nodes,
        "digits",
        [_declare("image", channels_first(values[0]))],
        [_declare("probabilities", values[-1])],
        chain.constants,
    )
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)


def channels_first(images: Array) -> Array:
    return images.transpose(0, 3, 1, 2)


def _declare(name: str, like: Array) -> onnx.ValueInfoProto:
    return helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, like.shape)
