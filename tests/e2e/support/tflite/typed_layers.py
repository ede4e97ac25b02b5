"""Random layers whose operands need types and quantisations of their own."""

import math
from dataclasses import replace

import numpy as np
from tflite import ActivationFunctionType

from support.tflite.draws import Draw, indices
from support.tflite.layers import ACTIVATIONS, pool, sliding_window
from support.tflite.shapes import MOVEMENTS, stretchable
from tflite_builder import Operator, Options, Quantization, Tensor


def resize(draw, name, table):
    source, size = [draw.between(1, 2), *draw.between(1, 9, 3)], draw.between(1, 20, 2)
    geometry = draw.pick({}, {"align_corners": True}, {"half_pixel_centers": True})
    y = draw.tensor([source[0], *size, source[3]])
    return Operator(name, [draw.input(source), indices(size)], [y], Options(table, **geometry))


def l2_pool(draw):
    operator = pool(draw.rng, "L2_POOL_2D")
    return replace(operator, inputs=[draw.input(operator.inputs[0].shape)])


def transpose_conv(draw):
    kernel, (depth, channels) = draw.between(1, 4, 2), draw.between(1, 6, 2)
    result, source, options = sliding_window(draw.rng, kernel, draw.between(1, 3, 2), (1, 1))
    x = draw.input([*source, depth])
    w = draw.weights([channels, *kernel, depth], 1 / math.sqrt(depth), axis=draw.pick(0, None))
    bias_type = draw.pick(np.int64, np.int16) if draw.dtype == np.int16 else None
    bias = draw.pick([], [draw.bias(channels, x, w, bias_type)])
    y = draw.tensor([*result, channels], peak=draw.rng.uniform(2, 7))
    options = Options("TransposeConvOptions", **options)
    return Operator("TRANSPOSE_CONV", [indices(y.shape), w, x, *bias], [y], options)


def batch_matmul(draw):
    (rows, depth, columns), adj_x, adj_y = draw.between(1, 9, 3), draw.flag(), draw.flag()
    batch = draw.shape(1, 3)
    left, right = (draw.pick([], batch, stretchable(draw, batch)) for _ in range(2))
    a = draw.input([*left, *([depth, rows] if adj_x else [rows, depth])])
    b = draw.pick(draw.input, draw.constant)(
        [*right, *([columns, depth] if adj_y else [depth, columns])], peak=draw.rng.uniform(0.5, 1)
    )
    y = draw.tensor([*np.broadcast_shapes(left, right), rows, columns], draw.rng.uniform(2, 5))
    options = Options("BatchMatMulOptions", adj_x=adj_x, adj_y=adj_y)
    return Operator("BATCH_MATMUL", [a, b], [y], options)


def state(draw, shape, dtype, quantization):
    tensor = Tensor(shape, dtype, quantization) if draw.quantization else Tensor(shape)
    return replace(tensor, keeps_state=True)


def lstm(draw, sizes=None, time_major=None):
    batch, steps, depth, units = sizes or draw.between([1, 1, 1, 2], [3, 6, 9, 9])
    time_major = draw.flag() if time_major is None else time_major
    outer = [steps, batch] if time_major else [batch, steps]
    x, y = draw.input([*outer, depth]), draw.tensor([*outer, units], draw.rng.uniform(0.6, 1.2))
    hidden = state(draw, [batch, units], y.dtype, y.quantization)
    cell = state(draw, [batch, units], np.int16, Quantization([2.0 ** draw.between(-15, -9)], [0]))
    from_x = [draw.weights([units, depth], draw.rng.uniform(0.3, 2)) for _ in range(4)]
    from_hidden = [draw.weights([units, units], draw.rng.uniform(0.3, 2)) for _ in range(4)]
    biases = [draw.bias(units, x, w) for w in from_x]
    options = Options(
        "UnidirectionalSequenceLSTMOptions",
        fused_activation_function=ActivationFunctionType.TANH,
        cell_clip=draw.pick(0.0, 0.7, 10.0),
        time_major=time_major,
    )
    operands = [x, *from_x, *from_hidden, *[None] * 3, *biases, None, None, hidden, cell]
    return Operator("UNIDIRECTIONAL_SEQUENCE_LSTM", [*operands, *[None] * 4], [y], options)


def svdf(draw):
    batch, depth, units, rank, memory = draw.between([1, 1, 2, 1, 1], [3, 9, 9, 3, 5])
    filters, state_type = units * rank, draw.pick(np.int8, np.int16)
    x, y = draw.input([batch, depth]), draw.tensor([batch, units], draw.rng.uniform(2, 5))
    quantization = Quantization([draw.rng.uniform(2, 5) / np.iinfo(state_type).max], [0])
    past = state(draw, [batch, filters * memory], state_type, quantization)
    over_features = draw.weights([filters, depth], 1)
    over_time = draw.weights([filters, memory], 0.5, state_type)
    operands = [x, over_features, over_time, draw.bias(units, past, over_time), past]
    options = Options("SVDFOptions", rank=rank, fused_activation_function=draw.pick(*ACTIVATIONS))
    return Operator("SVDF", operands, [y], options)


# Each with the types that the oracle runs it in.
STATEFUL_LAYERS = {
    "lstm": (lstm, "float32 int8 int16"),
    "svdf": (svdf, "float32 int8"),
}
TYPED_LAYERS = {
    "batch_matmul": (batch_matmul, "float32 int8 int16"),
    "l2_pool": (l2_pool, "float32"),
    "resize_bilinear": (
        lambda draw: resize(draw, "RESIZE_BILINEAR", "ResizeBilinearOptions"),
        "float32 int8",
    ),
    "resize_nearest": (
        lambda draw: resize(draw, "RESIZE_NEAREST_NEIGHBOR", "ResizeNearestNeighborOptions"),
        "float32 int8 int16",
    ),
    "transpose_conv": (transpose_conv, "float32 int8 int16"),
    **STATEFUL_LAYERS,
}


def operator_names():
    layers = (MOVEMENTS | TYPED_LAYERS).items()
    return {make(Draw(layer, dtypes.split()[0], 0)).name for layer, (make, dtypes) in layers}
