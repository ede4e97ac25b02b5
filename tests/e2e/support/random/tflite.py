"""Seeded TFLite networks with sides up to 256, and with layers that move or flatten their rows."""

import math
from collections import defaultdict

import numpy as np

from support.batches import Case
from support.random.graphs import large_shape
from support.random.networks import BLOCKS, RANGE, random_network
from support.tflite.layers import pick, weights_and_bias
from tflite_builder import Model, Options, Tensor, constant
from tflite_quantizer import Scheme, quantize, stored_values

MOST_ELEMENTS = 8000
SCHEMES = {"int8": Scheme(), "16x8": Scheme(np.int16, np.int64)}


def widen(network, x):
    most = np.clip(MOST_ELEMENTS // max(math.prod(x.shape[1:3]), 4 * x.shape[3]), 2, 256)
    return network.conv(x, channels=int(network.rng.integers(1, most, endpoint=True)))


def transpose(network, x):
    order = np.int32([0, *network.rng.permutation([1, 2, 3])])
    return network.emit("TRANSPOSE", [x, constant(order)], np.take(x.shape, order))


def thin_out(network, x):
    strides = np.int32([1, *network.rng.integers(1, 4, 3)])
    bounds = map(constant, [np.zeros(4, np.int32), np.int32(x.shape), strides])
    shape = -(-np.array(x.shape) // strides)
    return network.emit("STRIDED_SLICE", [x, *bounds], shape, Options("StridedSliceOptions"))


def dense(network, x):
    units = pick(network.rng, [1, 3, 10, 17])
    inputs = [x, *weights_and_bias(network.rng, [units, x.shape[3]], 0)]
    options = Options("FullyConnectedOptions", keep_num_dims=True)
    return network.emit("FULLY_CONNECTED", inputs, [*x.shape[:3], units], options)


def activate(network, x):
    name = pick(network.rng, ["ABS", "LEAKY_RELU", "RELU"])
    options = Options("LeakyReluOptions", alpha=0.2) if name == "LEAKY_RELU" else None
    return network.emit(name, [x], x.shape, options)


MORE_BLOCKS = [*BLOCKS, *[widen, transpose, thin_out, dense, activate] * 2]


def tflite_graph(seed, precision, blocks=MORE_BLOCKS):
    rng = np.random.default_rng(seed)
    while True:
        x = Tensor([1, *large_shape(rng, 3, MOST_ELEMENTS // 2)])
        network, y = random_network(rng, x, blocks, MOST_ELEMENTS)
        inner = [op.outputs[0] for op in network.operators[:-1] if rng.random() < 0.1]
        model = Model(network.operators, [x], [*inner, y])
        if max(math.prod(tensor.shape) for tensor in model.tensors) <= 3 * MOST_ELEMENTS:
            break
    image = np.float32(rng.uniform(-2, 2, x.shape))
    if precision in SCHEMES:
        model = quantize(model, defaultdict(lambda: RANGE), SCHEMES[precision])
        image = stored_values(image, model.inputs[0])
    return Case(f"graph {seed}", model, [image])
