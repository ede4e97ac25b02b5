"""Random one-operator models that the Ethos-U must take whole. Each maker gives (model, inputs)."""

from dataclasses import replace
from functools import partial

import numpy as np

from support.tflite.cases import random_case
from support.tflite.draws import indices
from support.tflite.elementwise import OPERATORS
from support.tflite.layers import LAYERS, conv, depthwise, pool, sliding_window
from support.tflite.shapes import MOVEMENTS
from support.tflite.typed_layers import transpose_conv
from tflite_builder import Model, Operator, Options


def calibrated(make, draw):
    return random_case(draw.rng, make(draw.rng), "int8" if draw.dtype == np.int8 else "16x8")


def drawn(make, draw):
    model = draw.model(make(draw))
    return model, list(draw.inputs.values())


def elementwise(name, draw):
    operator, inputs = OPERATORS[name][0](draw.rng, name, draw.dtype.name)
    variables = [x for x in operator.inputs if x.data is None]
    return Model([operator], variables, operator.outputs), inputs


def resize(draw, name, table):
    geometry = draw.pick({}, {"align_corners": True}, {"half_pixel_centers": True})
    pixels, factor = np.array(draw.between(2, 6, 2)), draw.pick(2, 2, 2, 4, 8, 1)
    trim = "align_corners" in geometry
    size = factor * (pixels - trim) + trim
    if draw.rng.random() < 0.15:
        pixels = [1, 1]
    depth = draw.pick(1, 3, 16, 19)
    x, y = draw.input([1, *pixels, depth]), draw.tensor([1, *size, depth])
    return Operator(name, [x, indices(size)], [y], Options(table, **geometry))


def large_mean(draw):
    x = draw.input([1, *draw.between(65, 80, 2), 3])
    y = draw.tensor([1, 3], peak=0.2)
    return Operator("MEAN", [x, indices([1, 2])], [y], Options("ReducerOptions"))


def long_strided_pool(rng):
    operator = pool(rng, "MAX_POOL_2D")
    (x,), (y,) = operator.inputs, operator.outputs
    source, result, options = sliding_window(rng, [3, 4], [4, 5], (1, 1))
    return Operator(
        operator.name,
        [replace(x, shape=[*source, x.shape[3]])],
        [replace(y, shape=[*result, x.shape[3]])],
        Options("Pool2DOptions", filter_height=3, filter_width=4, **options),
    )


def is_simple_transposed(operator):
    fields = operator.options.fields
    return operator.outputs[0].shape[0] == 1 or fields["stride_h"] == fields["stride_w"] < 3


def has_constant_slope(operator):
    x, slope = operator.inputs
    return x.dtype == slope.dtype or slope.data is not None


def is_unclamped_if_int32(operator):
    return (
        operator.outputs[0].quantization or not operator.options.fields["fused_activation_function"]
    )


# The generators that other tests share also draw what the NPU does not have. Those are drawn again.
CONDITIONS = {
    "ADD": is_unclamped_if_int32,
    "MUL": is_unclamped_if_int32,
    "PADV2": lambda operator: operator.inputs[2].data is not None,
    "PRELU": has_constant_slope,
    "QUANTIZE": lambda operator: operator.outputs[0].dtype != "int32",
    "SUB": is_unclamped_if_int32,
    "TRANSPOSE_CONV": is_simple_transposed,
}
WIDE_LAYERS = LAYERS | {
    "conv_long_strides": lambda rng: conv(rng, (3, 4), (4, 6)),
    "conv_patches": lambda rng: conv(rng, (4, 4), (4, 4)),
    "depthwise_dilated": lambda rng: depthwise(rng, (2, 3), (1, 1), (4, 3)),
    "max_pool_long_strides": long_strided_pool,
}
DRAWN = {
    "mean_large": (large_mean, "int8"),
    "resize_bilinear": (
        partial(resize, name="RESIZE_BILINEAR", table="ResizeBilinearOptions"),
        "int8",
    ),
    "resize_nearest": (
        partial(resize, name="RESIZE_NEAREST_NEIGHBOR", table="ResizeNearestNeighborOptions"),
        "int8 int16",
    ),
    "transpose_conv": (transpose_conv, "int8 int16"),
    **{
        name: (MOVEMENTS[name][0], "int8")
        for name in ("depth_to_space", "pack", "space_to_depth", "split", "squeeze", "unpack")
    },
    **{name: (MOVEMENTS[name][0], "int16") for name in ("pad_with_value", "slice", "split_v")},
    **{
        name: (MOVEMENTS[name][0], "int8 int32")
        for name in ("concatenation", "pad", "strided_slice")
    },
    "transpose": (MOVEMENTS["transpose"][0], "int8 int16"),
}
ELEMENTWISE = {
    "ELU HARD_SWISH MAXIMUM REDUCE_MAX RSQRT": "int8",
    "ABS LEAKY_RELU LOGISTIC MEAN PRELU RELU RELU6 SUM TANH": "int8 int16",
    "MINIMUM": "int16",
    "QUANTIZE": "int8 uint8 int16",
    "MUL SUB": "int8 int16 int32",
    "ADD": "int32",
}
# By name, the maker and the dtypes.
CASES = {
    **{name: (partial(calibrated, make), "int8 int16") for name, make in WIDE_LAYERS.items()},
    **{name: (partial(drawn, make), dtypes) for name, (make, dtypes) in DRAWN.items()},
    **{
        name: (partial(elementwise, name), dtypes)
        for names, dtypes in ELEMENTWISE.items()
        for name in names.split()
    },
}


def draw_case(name, draw):
    for _ in range(100):
        draw.inputs.clear()
        model, inputs = CASES[name][0](draw)
        (operator,) = model.operators
        if CONDITIONS.get(operator.name, bool)(operator):
            return model, inputs
    raise AssertionError(f"{name} never meets its condition")
