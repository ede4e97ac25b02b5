"""Writes the trained network as an int8 TFLite model, with a scale for each channel of weights."""

import numpy as np
from tflite import ActivationFunctionType, Padding

from layers import (
    Array,
    Conv,
    Dense,
    Depthwise,
    Flatten,
    Layer,
    MaxPool,
    Softmax,
    WeightedLayer,
    activations,
)
from tflite_builder import Model, Operator, Options, Tensor, constant
from tflite_quantizer import Scheme, quantize

SAME_SIZE_WITH_RELU = {
    "padding": Padding.SAME,
    "stride_h": 1,
    "stride_w": 1,
    "fused_activation_function": ActivationFunctionType.RELU,
}
HALVING = {
    "padding": Padding.VALID,
    "stride_h": 2,
    "stride_w": 2,
    "filter_height": 2,
    "filter_width": 2,
}
OPERATORS: dict[type[Layer], tuple[str, Options | None]] = {
    Conv: ("CONV_2D", Options("Conv2DOptions", **SAME_SIZE_WITH_RELU)),
    Depthwise: (
        "DEPTHWISE_CONV_2D",
        Options("DepthwiseConv2DOptions", depth_multiplier=1, **SAME_SIZE_WITH_RELU),
    ),
    MaxPool: ("MAX_POOL_2D", Options("Pool2DOptions", **HALVING)),
    Flatten: ("RESHAPE", None),
    Dense: ("FULLY_CONNECTED", Options("FullyConnectedOptions")),
    Softmax: ("SOFTMAX", Options("SoftmaxOptions", beta=1.0)),
}


def to_tflite(network: list[Layer], images: Array) -> Model:
    """Each tensor's range is the one that it has over `images`."""
    values = activations(network, images)
    names = ["image", *(f"{type(layer).__name__.lower()}_{k}" for k, layer in enumerate(network))]
    tensors = [Tensor((1, *v.shape[1:]), name=name) for v, name in zip(values, names, strict=True)]
    operators = list(map(_operator, network, tensors, tensors[1:]))
    ranges = {t: (float(v.min()), float(v.max())) for t, v in zip(tensors, values, strict=True)}
    return quantize(Model(operators, tensors[:1], tensors[-1:]), ranges, Scheme())


def _operator(layer: Layer, x: Tensor, y: Tensor) -> Operator:
    name, options = OPERATORS[type(layer)]
    inputs = [x]
    if isinstance(layer, WeightedLayer):
        inputs.append(constant(layer.weights, f"{y.name}_weights"))
        inputs.append(constant(layer.bias, f"{y.name}_bias"))
    if isinstance(layer, Flatten):
        inputs.append(constant(np.array(y.shape, np.int32), f"{y.name}_shape"))
    return Operator(name, inputs, [y], options)
