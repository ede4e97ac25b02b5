"""Tiny random graphs that compute with integers alone between their first and last nodes.

Each function writes a model to a folder, and returns its path, its inputs and its options.
"""

import math
from collections import defaultdict

import numpy as np
import onnx

from support.qonnx.builder import Net, seeded_input
from support.random.networks import BLOCKS, RANGE, Network
from support.random.tflite import activate, dense, thin_out, transpose
from support.tflite.layers import pair, pick
from tflite_builder import Model, Options, Tensor, serialize
from tflite_quantizer import Scheme, quantize, stored_values

MOST_ELEMENTS = 150


class Image:
    """A QONNX tensor, to which each method adds a few layers."""

    def __init__(self, net, name, shape):
        self.net, self.rng, self.name, self.shape = net, net.random, name, list(shape)

    def then(self, name, shape=None):
        return Image(self.net, name, shape or self.shape)

    def quantize(self):
        """Scales are powers of two, since float32's roundings would decide the ties of others."""
        bits = pick(self.rng, [1, 2, 2, 3, 4, 5, 8])
        is_signed = pick(self.rng, [True, False])
        return self.then(
            self.net.quant(
                self.name if is_signed else self.net.op("Relu", self.name),
                pick(self.rng, [2.0, 4.0]) / 2**bits,
                bits,
                is_signed,
                pick(self.rng, [0, 0, 0, 1]),
                narrow=bits > 2 and self.rng.random() < 0.3,
                rounding=pick(self.rng, ["ROUND", "ROUND", "FLOOR", "HALF_UP"]),
            )
        )

    def convolve(self, keeps_shape=False):
        channels, size = self.shape[0], np.array(self.shape[1:])
        group = pick(self.rng, [1, 1, channels])
        outputs = channels if keeps_shape or group > 1 else pick(self.rng, [1, 2, 3, 4, 6])
        pad = pick(self.rng, [0, 1])
        kernel, strides = np.array([1 + 2 * pad] * 2), (1, 1)
        if not keeps_shape:
            kernel = np.minimum(pair(self.rng, 1, 3), size + 2 * pad)
            strides = pick(self.rng, [(1, 1), (1, 1), (2, 2), (1, 2)])
        bits = pick(self.rng, [1, 2, 3, 4, 8])
        y = self.net.conv(
            self.name, channels, outputs, kernel.tolist(), bits, pad, group, strides=strides
        )
        if self.rng.random() < 0.4 and outputs > 1:
            y = self.net.norm(y, outputs)
        return self.then(
            y, [outputs, *((size + 2 * pad - kernel) // strides + 1).tolist()]
        ).quantize()

    def pool(self):
        size = np.array(self.shape[1:])
        kernel, strides = np.minimum(pair(self.rng, 1, 2), size), pair(self.rng, 1, 2)
        kind = pick(self.rng, ["MaxPool", "AveragePool"])
        y = self.net.op(kind, self.name, kernel_shape=kernel.tolist(), strides=strides)
        pooled = self.then(y, [self.shape[0], *((size - kernel) // strides + 1).tolist()])
        return pooled if kind == "MaxPool" else pooled.quantize()

    def residual(self):
        main = self.convolve(keeps_shape=True)
        skip = self.convolve(keeps_shape=True) if self.rng.random() < 0.3 else self
        return self.then(
            self.net.op(pick(self.rng, ["Add", "Sub"]), main.name, skip.name)
        ).quantize()

    def join(self):
        names = self.rng.permutation([self.name, self.convolve(keeps_shape=True).name]).tolist()
        y = self.net.op("Concat", *names, axis=1)
        return self.then(y, [2 * self.shape[0], *self.shape[1:]]).quantize()

    def upsample(self):
        factors = [1, *pair(self.rng, 1, 2)]
        y = self.net.op("Resize", self.name, "", [1, *factors], mode="nearest")
        return self.then(y, np.multiply(self.shape, factors).tolist())

    def classify(self):
        x, units = self.net.op("Flatten", self.name), pick(self.rng, [3, 4, 6])
        y = self.net.dense(x, math.prod(self.shape), units, pick(self.rng, [1, 2, 4, 8]))
        if self.rng.random() < 0.5:
            return y
        return self.net.dense(self.then(y).quantize().name, units, 4, pick(self.rng, [2, 6]))


QONNX_STEPS = [*[Image.convolve, Image.residual] * 2, Image.pool, Image.join, Image.upsample]


def qonnx_graph(seed, folder):
    rng = np.random.default_rng(seed)
    shape = [pick(rng, [1, 2, 3, 4]), *pair(rng, 2, 5)]
    net = Net([1, *shape], seed)
    images = [Image(net, "x", shape).quantize().convolve()]
    for _ in range(rng.integers(1, 4)):
        is_large = math.prod(images[-1].shape) > MOST_ELEMENTS
        images.append((Image.pool if is_large else pick(rng, QONNX_STEPS))(images[-1]))
    outputs = [images[-1].classify() if rng.random() < 0.5 else images[-1].name]
    if rng.random() < 0.3:
        outputs.append(pick(rng, images[:-1]).name)
    model = net.model(*outputs)
    onnx.save(model, folder / "model.onnx")
    return folder / "model.onnx", [seeded_input(model, seed)], []


def softmax(network, x):
    return network.emit("SOFTMAX", [x], x.shape, Options("SoftmaxOptions", beta=1.0))


TFLITE_BLOCKS = [*BLOCKS, *[Network.pool, dense, activate] * 2, transpose, thin_out]


def tflite_graph(seed, folder):
    rng = np.random.default_rng(seed)
    while True:
        network = Network(rng)
        x = Tensor([1, *pair(rng, 2, 5), pick(rng, [1, 2, 3, 4])])
        y = network.conv(x, channels=pick(rng, [2, 3, 4]))
        for _ in range(rng.integers(1, 3)):
            y = pick(rng, TFLITE_BLOCKS)(network, y)
        if rng.random() < 0.15:
            y = softmax(network, y)
        model = Model(network.operators, [x], [y])
        if max(math.prod(op.outputs[0].shape) for op in network.operators) <= MOST_ELEMENTS:
            break
    model = quantize(model, defaultdict(lambda: RANGE), Scheme())
    (folder / "model.tflite").write_bytes(serialize(model))
    image = stored_values(np.float32(rng.uniform(-2, 2, x.shape)), model.inputs[0])
    return folder / "model.tflite", [image], []
