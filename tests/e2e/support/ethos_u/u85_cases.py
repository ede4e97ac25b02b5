"""Random layers for what only an Ethos-U85 has. They have the form of those in vela_cases.py."""

from dataclasses import replace

import numpy as np
from tflite import Padding

from support.ethos_u.vela_cases import DEPTHS, convolve, image_shape, round_peak, window
from support.tflite.draws import indices
from tflite_builder import Operator, Options, Tensor


def product(draw):
    batch, (rows, depth, columns) = draw.between(1, 3), draw.between(1, [9, 150, 70])
    adj_x = draw.flag()
    a = draw.input([batch, *([depth, rows] if adj_x else [rows, depth])], round_peak(draw))
    b = draw.input([batch, depth, columns], round_peak(draw))
    y = draw.tensor([batch, rows, columns], 16 * round_peak(draw))
    options = Options("BatchMatMulOptions", adj_x=adj_x)
    return [Operator("BATCH_MATMUL", [a, b], [y], options)]


def permutation(draw, order):
    x = draw.input(image_shape(draw))
    return [Operator("TRANSPOSE", [x, indices(order)], [draw.tensor(np.take(x.shape, order))])]


def residual(draw):
    """Both compilers chain the subtraction to the convolution."""
    x = draw.input(image_shape(draw), round_peak(draw))
    options = {"padding": Padding.SAME, "stride_h": 1, "stride_w": 1}
    conv = convolve(draw, x, x.shape[:3], [3, 3], options, x.shape[3])
    conv = replace(conv, outputs=[draw.tensor(x.shape, round_peak(draw))])
    operands = [x, *conv.outputs][:: draw.pick(1, -1)]
    y = draw.tensor(x.shape, round_peak(draw))
    return [conv, Operator("SUB", operands, [y], Options("SubOptions"))]


def arithmetic(draw):
    """A long chain, with operands that are repeated along an axis or are one number."""
    x = draw.input([1, draw.between(8, 20), draw.between(8, 20), draw.pick(16, 19, 40)])
    options = {"padding": Padding.SAME, "stride_h": 1, "stride_w": 1}
    operators = [convolve(draw, x, x.shape[:3], [1, 1], options, x.shape[3])] * draw.flag()
    for name in draw.rng.choice(["ADD", "SUB", "MUL"], 5):
        shape = [size if draw.flag() else 1 for size in x.shape]
        other = draw.pick(draw.input, draw.constant)(shape, round_peak(draw))
        operands = [operators[-1].outputs[0] if operators else x, other][:: draw.pick(1, -1)]
        y = draw.tensor(x.shape, 2 * round_peak(draw))
        operators.append(Operator(name, operands, [y], Options(name.title() + "Options")))
    return operators


def permuted(draw, layer, order):
    *_, last = operators = layer(draw)
    [x] = last.outputs
    y = Tensor(np.take(x.shape, order).tolist(), x.dtype, x.quantization)
    return [*operators, Operator("TRANSPOSE", [x, indices(order)], [y])]


def pooled(draw):
    x = draw.input(image_shape(draw))
    sizes = {"stride_h": 1, "stride_w": 1, "filter_height": 3, "filter_width": 2}
    options = Options("Pool2DOptions", padding=Padding.SAME, **sizes)
    return [Operator("MAX_POOL_2D", [x], [draw.tensor(x.shape)], options)]


def widened(draw):
    x = draw.input([*image_shape(draw)[:3], 5])
    options = {"padding": Padding.SAME, "stride_h": 1, "stride_w": 1}
    return [convolve(draw, x, x.shape[:3], [3, 3], options, draw.pick(8, 40))]


def summed(draw):
    a, b = (draw.input([1, 5, 7, 19], round_peak(draw)) for _ in range(2))
    return [Operator("ADD", [a, b], [draw.tensor(a.shape, 4)], Options("AddOptions"))]


def patterned(draw, change, kernel):
    """A deep convolution, whose weights `change` makes from random ones."""
    source, result, options = window(draw, kernel)
    x = draw.input([*source, draw.pick(72, 256)])
    conv = convolve(draw, x, result, kernel, options, draw.pick(*DEPTHS, 130))
    w = conv.inputs[1]
    w = replace(w, data=np.int8(change(draw.rng.integers(-127, 128, w.shape))))
    return [replace(conv, inputs=[x, w, conv.inputs[2]])]


def long_strides(draw):
    """Vela makes it of several operations, which add to the same sums."""
    options = {"padding": Padding.SAME, "stride_h": 4, "stride_w": 5}
    x = draw.input([1, 9, 11, draw.pick(*DEPTHS)])
    return [convolve(draw, x, [1, 3, 3], [5, 6], options, draw.pick(*DEPTHS))]


def two_of_four(weights):
    return weights * np.resize([1, 0, 0, 1, 0, 1, 1, 0], weights.shape)


def reversal(draw):
    x = draw.input(image_shape(draw))
    return [Operator("REVERSE_V2", [x, indices([draw.between(1, 3)])], [draw.tensor(x.shape)])]


def gather(draw):
    x, count = draw.input(draw.between(2, 9, 2)), draw.between(1, 12)
    places = draw.index_input(draw.between(0, x.shape[0] - 1, count))
    y = draw.tensor([count, x.shape[1]])
    return [Operator("GATHER", [x, places], [y], Options("GatherOptions"))]


def arg_max(draw):
    x = draw.input([1, 3, 4, 300])
    options = Options("ArgMaxOptions", output_type=2)
    return [Operator("ARG_MAX", [x, indices(3)], [Tensor(x.shape[:3], np.int32)], options)]


def choice(draw):
    """Compares two tensors, and takes each element from one of two others."""
    shape = image_shape(draw)
    numbers = [draw.index_input(draw.between(-2, 2, shape)) for _ in range(2)]
    truth = Tensor(shape, bool)
    return [
        Operator(draw.pick("EQUAL", "NOT_EQUAL", "GREATER", "GREATER_EQUAL"), numbers, [truth]),
        Operator("SELECT_V2", [truth, draw.input(shape), draw.input(shape)], [draw.tensor(shape)]),
    ]


ORDERS = [[0, 1, 3, 2], [0, 2, 1, 3], [0, 2, 3, 1], [0, 3, 1, 2], [0, 3, 2, 1]]
# What both compilers put on the NPU.
U85_LAYERS = {
    "product": product,
    "residual": residual,
    "arithmetic": arithmetic,
    **{
        f"permuted {layer.__name__}": lambda draw, layer=layer: permuted(
            draw, layer, draw.pick(*ORDERS)
        )
        for layer in (pooled, widened, summed)
    },
    "sparse": lambda draw: patterned(draw, two_of_four, draw.pick([1, 1], [3, 2])),
    "dense": lambda draw: patterned(draw, lambda w: w, [1, 1]),
    "few_weights": lambda draw: patterned(draw, lambda w: w // 20 * 9, [1, 1]),
    "long_strides": long_strides,
    **{str(order): lambda draw, order=order: permutation(draw, order) for order in ORDERS},
}
# The tests of our own streams have more cases of these. The oracle has these for int8.
VELAS_U85_LAYERS = {"arg_max": arg_max, "choice": choice, "gather": gather, "reversal": reversal}
