"""Blocks of a random network for what only an Ethos-U85 does in one operation."""

import numpy as np

from support.random.tflite import MORE_BLOCKS
from support.tflite.draws import indices
from support.tflite.layers import pick
from tflite_builder import Operator, Options, Tensor, constant


def emit_plain(network, name, inputs, shape, dtype, options=None):
    y = Tensor(shape, dtype)
    network.operators.append(Operator(name, inputs, [y], options))
    return y


def any_axis(network):
    return pick(network.rng, [1, 2, 3])


def resized(shape, axis, *sizes):
    return [*shape[:axis], *sizes, *shape[axis + 1 :]]


def reverse(network, x):
    return network.emit("REVERSE_V2", [x, indices([any_axis(network)])], x.shape)


def shift_and_scale(network, x):
    """As the end of a normalisation, with constants that are repeated along some axes."""
    for name in network.rng.choice(["ADD", "SUB", "MUL"], network.rng.integers(2, 6)):
        shape = [pick(network.rng, [1, size]) for size in x.shape]
        other = constant(np.float32(network.rng.uniform(-1.2, 1.2, shape)))
        operands = [x, other][:: pick(network.rng, [1, -1])]
        x = network.emit(name, operands, x.shape, Options(name.title() + "Options"))
    return x


def softmax(network, x):
    return network.conv(network.emit("SOFTMAX", [x], x.shape, Options("SoftmaxOptions", beta=1.0)))


def mirror(network, x):
    mode = pick(network.rng, [0, 1])
    pads = np.int32([network.rng.integers(0, min(size, 4), 2) for size in x.shape])
    options = Options("MirrorPadOptions", mode=mode)
    return network.emit("MIRROR_PAD", [x, constant(pads)], x.shape + pads.sum(axis=1), options)


def subtract_least(network, x):
    axis, options = any_axis(network), Options("ReducerOptions", keep_dims=True)
    least = network.emit("REDUCE_MIN", [x, indices([axis])], resized(x.shape, axis, 1), options)
    return network.emit("SUB", [x, least], x.shape, Options("SubOptions"))


def gather(network, x):
    """The indices are constants, or say where the extremes of one slice are."""
    axis, count = any_axis(network), int(network.rng.integers(1, 9))
    places = indices(network.rng.integers(0, x.shape[axis], count))
    if network.rng.random() < 0.7:
        shape = [1, *(size if k == axis else 1 for k, size in enumerate(x.shape) if k > 0)]
        other = axis % 3 + 1
        shape[other] = count = min(count, x.shape[other])
        part = network.emit("SLICE", [x, indices([0] * 4), indices(shape)], shape)
        name = pick(network.rng, ["ARG_MAX", "ARG_MIN"])
        options = Options(name.title().replace("_", "") + "Options", output_type=2)
        found = emit_plain(
            network, name, [part, indices(axis)], resized(shape, axis), np.int32, options
        )
        places = emit_plain(network, "RESHAPE", [found, indices([count])], [count], np.int32)
    options = Options("GatherOptions", axis=axis)
    return network.emit("GATHER", [x, places], resized(x.shape, axis, count), options)


def choose(network, x):
    def compared(a, b):
        name = pick(network.rng, ["EQUAL", "NOT_EQUAL", "LESS", "GREATER", "GREATER_EQUAL"])
        return emit_plain(network, name, [a, b], x.shape, bool)

    other = network.depthwise(x, (1, 1))
    limits = constant(np.float32(network.rng.uniform(-1, 1, pick(network.rng, [1, x.shape[3]]))))
    truth = compared(x, other)
    if network.rng.random() < 0.5:
        truth = emit_plain(network, "LOGICAL_NOT", [truth], x.shape, bool)
    if network.rng.random() < 0.5:
        name = pick(network.rng, ["LOGICAL_AND", "LOGICAL_OR"])
        truth = emit_plain(network, name, [truth, compared(other, limits)], x.shape, bool)
    return network.emit("SELECT_V2", [truth, x, other], x.shape)


# TensorFlow Lite Micro has the last four only for int8.
U85_BLOCKS = {
    "16x8": [*MORE_BLOCKS, *[reverse, shift_and_scale, softmax] * 3],
    "int8": [
        *MORE_BLOCKS,
        *[reverse, shift_and_scale, softmax, mirror, subtract_least, gather, choose] * 3,
    ],
}
