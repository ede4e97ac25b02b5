"""Operators that take the NPU several operations. Each function draws a list of nodes."""

from dataclasses import replace
from functools import partial

import numpy as np
from tflite import Padding, TensorType

from support.tflite import litert_cases, shapes
from support.tflite.draws import indices
from support.tflite.layers import sliding_window
from support.tflite.typed_layers import batch_matmul
from tflite_builder import Operator, Options, Quantization, Tensor


def alone(make):
    return lambda draw: [make(draw)]


def options_of(name, **fields):
    return Options(name.title().replace("_", "") + "Options", **fields)


def wide_input(draw, shape):
    """With a scale of its own, and for int8 any zero point."""
    x = draw.input(shape, draw.rng.uniform(0.5, 4))
    if draw.dtype != np.int8:
        return x
    zero_point = draw.pick(-128, 127, draw.between(-128, 127))
    moved = replace(x, quantization=Quantization(x.quantization.scales, [zero_point]))
    draw.inputs[moved] = draw.inputs.pop(x)
    return moved


def attention(draw):
    heads, rows, depth, columns = draw.between(1, [3, 20, 70, 20])
    a, b = wide_input(draw, [heads, rows, depth]), wide_input(draw, [heads, depth, columns])
    y = draw.tensor([heads, rows, columns], 6 * depth)
    return [Operator("BATCH_MATMUL", [a, b], [y], Options("BatchMatMulOptions"))]


def computed_weights(draw):
    rows, depth, units = draw.between(1, [9, 40, 9])
    x, w = draw.input([rows, depth]), Tensor([units, depth], np.int8, Quantization([0.01], [0]))
    draw.inputs[w] = draw.values(w.shape)
    y = draw.tensor([rows, units], 9)
    return [Operator("FULLY_CONNECTED", [x, w, None], [y], Options("FullyConnectedOptions"))]


def broadcast(draw, name):
    """Either operand may be repeated along any axis."""
    whole = [*draw.shape(0, 3 + (name == "SUB")), draw.pick(1, 3, 16, 21)]
    parts = [[draw.pick(1, size, size) for size in whole] for _ in range(2)]
    a = wide_input(draw, parts[0])
    b = draw.pick(draw.input, partial(wide_input, draw), partial(draw.constant, peak=2))(parts[1])
    y = draw.tensor(np.broadcast_shapes(*parts), 20)
    return [Operator(name, [a, b], [y], options_of(name))]


def position(draw, name, dtype=np.int32):
    shape = draw.shape(1, 3)
    axis = draw.axis(len(shape))
    shape[axis] = draw.pick(1, 2, 21, 128, 129, 300)
    x = draw.input(shape)
    if draw.flag():  # Ties, at both ends of the type.
        limits = np.iinfo(draw.dtype)
        choices = draw.pick([limits.min], [limits.min, limits.max], [limits.max - 1, limits.max])
        draw.inputs[x] = draw.rng.choice(choices, shape).astype(draw.dtype)
    output_type = TensorType.INT32 if dtype == np.int32 else TensorType.INT64
    options = options_of(name, output_type=output_type)
    y = Tensor(np.delete(shape, axis).tolist(), dtype)
    return [Operator(name, [x, indices([axis])], [y], options)]


def reduction(draw, name):
    shape = draw.between(2, 6, 4)
    axes = draw.pick([0, 2], [3, 1], [0, 3], [0, 1, 3], [1, 2], [3])
    y = draw.tensor(np.delete(shape, axes), {"SUM": 30, "MEAN": 1}.get(name))
    return [Operator(name, [draw.input(shape), indices(axes)], [y], Options("ReducerOptions"))]


def long_mean(draw):
    x = draw.input([2, draw.between(4097, 9000), draw.pick(1, 3)])
    y = draw.tensor([2, x.shape[2]], 1)
    return [Operator("MEAN", [x, indices([1])], [y], Options("ReducerOptions"))]


def tile(draw):
    x = draw.input([*draw.shape(0, 3), draw.pick(1, 3, 16)])
    repeats = [draw.pick(1, 1, 2, 3, 7) for _ in x.shape]
    return [Operator("TILE", [x, indices(repeats)], [draw.tensor(np.multiply(x.shape, repeats))])]


def mirrored_layer(draw):
    """The border is read from, and the result goes to, maps that could be in NHCWB16."""
    x, pads = (
        draw.input([1, 7, 6, 16]),
        [[0, 0], draw.between(2, 4, 2), draw.between(2, 4, 2), [0, 0]],
    )
    shape = np.add(x.shape, np.sum(pads, axis=1))
    first, padded, y = draw.tensor(x.shape), draw.tensor(shape), draw.tensor(shape, 5)
    options = Options("MirrorPadOptions", mode=draw.pick(0, 1))
    return [
        Operator("ABS", [x], [first]),
        Operator("MIRROR_PAD", [first, indices(pads)], [padded], options),
        Operator("ABS", [padded], [y]),
    ]


def fixed_gather(draw):
    shape = draw.shape()
    axis = draw.between(0, len(shape) - 1)
    picks = draw.between(0, shape[axis] - 1, draw.between(1, 7))
    y = draw.tensor([*shape[:axis], len(picks), *shape[axis + 1 :]])
    options = Options("GatherOptions", axis=axis)
    return [Operator("GATHER", [draw.input(shape), indices(picks)], [y], options)]


def dilated_by_batches(draw):
    block, cells = np.array(draw.between(1, 4, 2)), np.array(draw.between(3, 5, 2))
    count, margins = int(block.prod()), indices(np.zeros([2, 2]))
    x, spread = draw.input([1, *(block * cells), 5]), draw.tensor([count, *cells, 5])
    w, sums = draw.weights([4, 3, 2, 5], 0.3), draw.tensor([count, *(cells - [2, 1]), 4], 5)
    y = replace(sums, shape=[1, *(block * (cells - [2, 1])).tolist(), 4])
    window = Options("Conv2DOptions", padding=Padding.VALID, stride_h=1, stride_w=1)
    return [
        Operator("SPACE_TO_BATCH_ND", [x, indices(block), margins], [spread]),
        Operator("CONV_2D", [spread, w, draw.bias(4, x, w)], [sums], window),
        Operator("BATCH_TO_SPACE_ND", [sums, indices(block), margins], [y]),
    ]


def word_arithmetic(draw):
    x = litert_cases.given(draw, draw.values([40]))
    words, product, y = (Tensor(x.shape, np.int32) for _ in range(3))
    return [
        Operator("CAST", [x], [words]),
        Operator("MUL", [words, indices([256])], [product], Options("MulOptions")),
        Operator("ADD", [product, indices([333])], [y], Options("AddOptions")),
    ]


def long_strides(draw, name):
    kernel, strides = draw.between(2, 8, 2), [draw.pick(2, 5, 7), draw.pick(4, 7, 8)]
    source, result, options = sliding_window(draw.rng, kernel, strides, (1, 1))
    x = draw.input([*source, 5])
    if name != "CONV_2D":
        options |= {"filter_height": kernel[0], "filter_width": kernel[1]}
        y = draw.tensor([*result, 5])
        return [Operator(name, [x], [y], Options("Pool2DOptions", **options))]
    w, y = draw.weights([3, *kernel, 5], 0.3), draw.tensor([*result, 3], 9)
    return [Operator(name, [x, w, draw.bias(3, x, w)], [y], Options("Conv2DOptions", **options))]


def resized_line(draw, name):
    geometry = draw.pick({}, {"align_corners": True}, {"half_pixel_centers": True})
    pixels, trim, order = draw.between(2, 9), "align_corners" in geometry, draw.pick(1, -1)
    size = [1, draw.pick(2, 4, 8) * (pixels - trim) + trim][::order]
    x, y = draw.input([1, *[1, pixels][::order], 5]), draw.tensor([1, *size, 5])
    return [Operator(name, [x, indices(size)], [y], options_of(name, **geometry))]


def dense_with_narrow_bias(draw):
    """The channels' scales are far apart, and the sums small enough for ties."""
    x = draw.input([30, 4])
    draw.inputs[x] >>= 9
    w = draw.weights([8, 4], 1, axis=0)
    w = replace(w, quantization=Quantization(0.007 / draw.rng.uniform(1, 30, 8), [0] * 8))
    bias, y = draw.bias(8, x, w, np.int32), draw.tensor([30, 8], 0.1)
    bias = replace(bias, data=np.int32(draw.between(-99, 99, 8)))
    return [Operator("FULLY_CONNECTED", [x, w, bias], [y], Options("FullyConnectedOptions"))]


# Each with the types that it is tried in. TensorFlow Lite Micro is the oracle for these.
MICRO_CASES = {
    "arg_max": (partial(position, name="ARG_MAX"), "int8"),
    "arg_min": (partial(position, name="ARG_MIN"), "int8"),
    "attention": (attention, "int8"),
    "batch_matmul": (alone(batch_matmul), "int8"),
    "batch_to_space": (alone(partial(shapes.space_and_batch, name="BATCH_TO_SPACE_ND")), "int8"),
    "broadcast_to": (alone(shapes.broadcast_to), "int8 int16 int32"),
    "computed_weights": (computed_weights, "int8"),
    "dilated_by_batches": (dilated_by_batches, "int8"),
    "fixed_gather": (fixed_gather, "int8"),
    "long_mean": (long_mean, "int8"),
    "mirror_pad": (alone(shapes.mirror_pad), "int8"),
    "mirrored_layer": (mirrored_layer, "int8"),
    "reverse": (alone(shapes.reverse), "int8 int16 int32"),
    "space_to_batch": (alone(partial(shapes.space_and_batch, name="SPACE_TO_BATCH_ND")), "int8"),
    "word_arithmetic": (word_arithmetic, "int8 int16"),
    "dense_with_narrow_bias": (dense_with_narrow_bias, "int16"),
    **{
        name: (partial(long_strides, name=name), "int8")
        for name in ("AVERAGE_POOL_2D", "CONV_2D", "MAX_POOL_2D")
    },
    **{
        name: (partial(resized_line, name=name), "int8")
        for name in ("RESIZE_BILINEAR", "RESIZE_NEAREST_NEIGHBOR")
    },
    **{
        name: (partial(broadcast, name=name), "int8 int16")
        for name in ("MUL", "SQUARED_DIFFERENCE", "SUB")
    },
    **{name: (partial(reduction, name=name), "int8 int16") for name in ("MEAN", "SUM")},
    **{name: (partial(reduction, name=name), "int8") for name in ("REDUCE_MAX", "REDUCE_MIN")},
}
# And LiteRT for those that only it runs.
LITERT_CASES = {
    "arg_max_to_int64": (partial(position, name="ARG_MAX", dtype=np.int64), "int8 uint8"),
    "arg_min": (partial(position, name="ARG_MIN"), "uint8"),
    "mirror_pad": (alone(shapes.mirror_pad), "uint8 int16"),
    "reduce_min": (partial(reduction, name="REDUCE_MIN"), "int16"),
    "tile": (tile, "int8 uint8 int32"),
    "NEG": (partial(litert_cases.negation, name="NEG"), "int8 int16"),
    **{
        name: (partial(litert_cases.curve, name=name), dtypes)
        for names, dtypes in [("EXP LOG", "int8 int16"), ("GELU RELU_0_TO_1 RELU_N1_TO_1", "int8")]
        for name in names.split()
    },
}
