"""Seeded image networks with branches, in which rows flow from layer to layer."""

import math
from collections import defaultdict

import numpy as np
from tflite import ActivationFunctionType, Padding

from support.tflite.layers import pair, pick, weights_and_bias
from tflite_builder import Model, Operator, Options, Tensor, constant, serialize
from tflite_quantizer import Scheme, quantize, stored_values

# Every tensor has this range, so that any two can be joined.
RANGE = (-3.0, 4.0)
MOST_ELEMENTS = 20_000


class Network:
    """Each method adds layers after `x`, and returns their result."""

    def __init__(self, rng):
        self.rng = rng
        self.operators = []

    def emit(self, name, inputs, shape, options=None):
        y = Tensor([int(size) for size in shape])
        self.operators.append(Operator(name, inputs, [y], options))
        return y

    def window(self, x, kernel, strides, dilations=(1, 1)):
        """The output's first three sizes, and the options."""
        size, reach = np.array(x.shape[1:3]), (np.array(kernel) - 1) * dilations + 1
        is_valid = strides is None and all(size > 2 * reach) and self.rng.random() < 0.4
        strides = strides or pick(
            self.rng, [(1, 1)] * 4 + [(2, 2), (2, 1), (3, 2)] * (x.shape[1] > 8)
        )
        counts = (size - (reach if is_valid else 1)) // strides + 1
        padding = Padding.VALID if is_valid else Padding.SAME
        return [1, *counts], {"padding": padding, "stride_h": strides[0], "stride_w": strides[1]}

    def filtered(self, name, table, x, shape, axis, strides, **more):
        dilations = pick(self.rng, [(1, 1), (1, 1), (1, 1), (2, 1)])
        result, options = self.window(x, shape[1:3], strides, dilations)
        weights, bias = weights_and_bias(self.rng, shape, axis)
        activation = pick(self.rng, [ActivationFunctionType.NONE, ActivationFunctionType.RELU6])
        options |= {"dilation_h_factor": dilations[0], "fused_activation_function": activation}
        inputs = [x, weights, bias] if bias else [x, weights]
        return self.emit(name, inputs, [*result, shape[axis]], Options(table, **options, **more))

    def conv(self, x, strides=None, channels=None):
        kernel = pick(self.rng, [(1, 1), (3, 3), pair(self.rng, 1, 4)])
        shape = [channels or pick(self.rng, [3, 4, 7, 8, 12]), *kernel, x.shape[3]]
        return self.filtered("CONV_2D", "Conv2DOptions", x, shape, 0, strides)

    def depthwise(self, x, strides=None):
        shape = [1, *pick(self.rng, [(3, 3), (3, 3), (5, 2)]), x.shape[3]]
        table = "DepthwiseConv2DOptions"
        return self.filtered("DEPTHWISE_CONV_2D", table, x, shape, 3, strides, depth_multiplier=1)

    def pool(self, x):
        kernel = pair(self.rng, 2, 3)
        result, options = self.window(x, kernel, None)
        options = Options(
            "Pool2DOptions", filter_height=kernel[0], filter_width=kernel[1], **options
        )
        name = pick(self.rng, ["MAX_POOL_2D", "AVERAGE_POOL_2D"])
        return self.emit(name, [x], [*result, x.shape[3]], options)

    def residual(self, x):
        strides = pick(self.rng, [(1, 1), (1, 1), (2, 2)])
        main = self.conv(self.depthwise(self.conv(x, strides), (1, 1)), (1, 1), x.shape[3])
        shortcut = x if strides == (1, 1) else self.conv(x, strides, x.shape[3])
        name, table = pick(self.rng, [("ADD", "AddOptions"), ("SUB", "SubOptions")])
        return self.emit(name, [shortcut, main], main.shape, Options(table))

    def concatenate(self, parts, axis):
        shape = list(parts[0].shape)
        shape[axis] = sum(part.shape[axis] for part in parts)
        return self.emit("CONCATENATION", parts, shape, Options("ConcatenationOptions", axis=axis))

    def branches(self, x):
        return self.concatenate([self.conv(x, (1, 1)), x, self.depthwise(x, (1, 1))], 3)

    def rows(self, x, first, end):
        begin, shape = [0, first, 0, 0], [1, end - first, *x.shape[2:]]
        return self.emit("SLICE", [x, constant(np.int32(begin)), constant(np.int32(shape))], shape)

    def swap_halves(self, x):
        height = x.shape[1]
        top, bottom = self.rows(x, 0, (height + 1) // 2), self.rows(x, height // 2, height)
        return self.concatenate([self.depthwise(bottom, (1, 1)), top], 1)

    def pad(self, x):
        pads = np.int32([[0, 0], pair(self.rng, 0, 3), pair(self.rng, 0, 1), [0, 1]])
        return self.emit("PAD", [x, constant(pads)], x.shape + pads.sum(axis=1))

    def upsample(self, x):
        size = [2 * x.shape[1], x.shape[2]]
        options = Options("ResizeNearestNeighborOptions")
        inputs = [x, constant(np.int32(size))]
        return self.emit("RESIZE_NEAREST_NEIGHBOR", inputs, [1, *size, x.shape[3]], options)

    def thin_out(self, x):
        """Along a sequence."""
        return self.conv(x, (1, pick(self.rng, [1, 2, 3])), pick(self.rng, [8, 16, 24]))

    def skip(self, x):
        """Goes down to half the size and up again, as a U-Net does."""
        x = self.conv(x, (1, 1))
        small = self.conv(x, (2, 2))
        for _ in range(3):
            small = self.conv(self.depthwise(small, (1, 1)), (1, 1))
        shape = [1, 2 * small.shape[1], 2 * small.shape[2], small.shape[3]]
        options = Options("ResizeBilinearOptions", half_pixel_centers=self.rng.random() < 0.7)
        large = self.emit(
            "RESIZE_BILINEAR", [small, constant(np.int32(shape[1:3]))], shape, options
        )
        if shape[1:3] != x.shape[1:3]:
            pads = np.int32(
                [[0, 0], [shape[1] - x.shape[1], 0], [0, shape[2] - x.shape[2]], [0, 0]]
            )
            x = self.emit("PAD", [x, constant(pads)], x.shape + pads.sum(axis=1))
        return self.conv(self.concatenate([large, x], 3), (1, 1))

    def regroup(self, x):
        """A view that keeps the rows, or one that does not."""
        _, height, width, channels = x.shape
        shape = pick(self.rng, [[1, height, channels, width], [1, width, height, channels]])
        return self.emit("RESHAPE", [x, constant(np.int32(shape))], shape)

    def excite(self, x):
        options = Options("ReducerOptions", keep_dims=True)
        mean = self.emit("MEAN", [x, constant(np.int32([1, 2]))], [1, 1, 1, x.shape[3]], options)
        gate = self.emit("MUL", [x, mean], x.shape, Options("MulOptions"))
        return self.emit("ADD", [gate, x], x.shape, Options("AddOptions"))


BLOCKS = [
    *[Network.conv, Network.depthwise, Network.residual] * 3,
    *(Network.pool, Network.branches, Network.swap_halves, Network.pad),
    *(Network.upsample, Network.regroup, Network.excite),
]
# For each kind of network, its blocks and the ranges of its input's height and width.
KINDS = {
    "image": (BLOCKS, (9, 26), (9, 26)),
    "sequence": (
        [Network.thin_out, Network.depthwise, Network.residual, Network.pool, Network.branches],
        (1, 1),
        (60, 200),
    ),
    "segmenter": ([Network.skip, Network.branches, Network.pad, Network.conv], (12, 24), (12, 24)),
}


def random_network(rng, x, blocks=BLOCKS, most_elements=MOST_ELEMENTS):
    """Returns the network and its result."""
    network = Network(rng)
    y = network.conv(x)
    for _ in range(rng.integers(4, 8)):
        is_too_large = math.prod(y.shape) > most_elements
        y = network.conv(y, (2, 2)) if is_too_large else pick(rng, blocks)(network, y)
    return network, y


def write_network(path, seed, is_quantized, kind="image"):
    """Writes the model, and returns its input."""
    rng = np.random.default_rng(seed)
    blocks, *ranges = KINDS[kind]
    size = [int(rng.integers(least, most, endpoint=True)) for least, most in ranges]
    x = Tensor([1, *size, pick(rng, [1, 3])])
    network, y = random_network(rng, x, blocks)
    model = Model(network.operators, [x], [network.conv(y, channels=2)])
    image = np.float32(rng.uniform(-2, 2, x.shape))
    if is_quantized:
        model = quantize(model, defaultdict(lambda: RANGE), Scheme())
        image = stored_values(image, model.inputs[0])
    path.write_bytes(serialize(model))
    return image
