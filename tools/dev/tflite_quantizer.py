"""Post-training quantisation of a float model, following TFLite's quantisation specification."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tflite_builder import Model, Operator, Quantization, Tensor

Range = tuple[float, float]

# Operators that take (input, weights, bias), and the weights' axis of output channels.
CHANNEL_AXIS = {"CONV_2D": 0, "DEPTHWISE_CONV_2D": 3, "FULLY_CONNECTED": 0}
KEEPS_QUANTIZATION = {"AVERAGE_POOL_2D", "MAX_POOL_2D", "RESHAPE"}
GIVES_PROBABILITIES = {"SOFTMAX"}


@dataclass(frozen=True)
class Scheme:
    activations: type[np.signedinteger[Any]] = np.int8
    biases: type[np.signedinteger[Any]] = np.int32
    per_channel: bool = True


def quantize(model: Model, ranges: Mapping[Tensor, Range], scheme: Scheme) -> Model:
    """`ranges` has the least and greatest value of each input and computed tensor."""
    quantized = {x: _spanning(x, ranges[x], scheme) for x in model.inputs}
    for op in model.operators:
        if op.name in CHANNEL_AXIS:
            quantized |= _weights_and_bias(op, quantized, scheme)
        for x in op.inputs:
            if x and x not in quantized and x.data is not None:
                is_float = x.data.dtype.kind == "f"
                quantized[x] = _spanning(x, (x.data.min(), x.data.max()), scheme) if is_float else x
        for y in op.outputs:
            quantized[y] = _output(op, y, ranges[y], quantized, scheme)
    operators = [
        replace(
            op,
            inputs=[x and quantized[x] for x in op.inputs],
            outputs=[quantized[y] for y in op.outputs],
        )
        for op in model.operators
    ]
    return Model(
        operators, [quantized[x] for x in model.inputs], [quantized[y] for y in model.outputs]
    )


def stored_values(real: NDArray[Any], tensor: Tensor) -> NDArray[Any]:
    """The integers that stand for `real` in a quantised tensor."""
    quantization = tensor.quantization
    assert quantization
    along_axis = [-1 if axis == quantization.axis else 1 for axis in range(real.ndim)]
    steps = np.round(real / np.reshape(quantization.scales, along_axis))
    steps += np.reshape(quantization.zero_points, along_axis)
    limits = np.iinfo(np.dtype(tensor.dtype).name)
    return np.asarray(steps.clip(limits.min, limits.max), tensor.dtype)


def _output(
    op: Operator, y: Tensor, span: Range, quantized: Mapping[Tensor, Tensor], scheme: Scheme
) -> Tensor:
    if np.dtype(y.dtype).kind != "f":
        return y
    if op.name in KEEPS_QUANTIZATION:
        assert op.inputs[0]
        return replace(quantized[op.inputs[0]], shape=y.shape, data=None, name=y.name)
    if op.name in GIVES_PROBABILITIES:
        steps = 256 if scheme.activations == np.int8 else 32768
        return _spanning(y, (0, 1 - 1 / steps), scheme)
    return _spanning(y, span, scheme)


def _spanning(tensor: Tensor, span: Range, scheme: Scheme) -> Tensor:
    """int8 covers the range and zero; int16 is symmetric about zero."""
    low, high = min(span[0], 0), max(span[1], 1e-3)
    if scheme.activations == np.int8:
        scale = (high - low) / 255
        quantization = Quantization([scale], [round(-128 - low / scale)])
    else:
        quantization = Quantization([max(-low, high) / 32767], [0])
    return _with(tensor, scheme.activations, quantization)


def _weights_and_bias(
    op: Operator, quantized: Mapping[Tensor, Tensor], scheme: Scheme
) -> dict[Tensor, Tensor]:
    x, weights, bias = (*op.inputs, None)[:3]
    assert x and weights and weights.data is not None
    axis = CHANNEL_AXIS[op.name]
    groups = weights.shape[axis] if scheme.per_channel else 1
    scales = np.abs(np.moveaxis(weights.data, axis, 0)).reshape(groups, -1).max(axis=1) / 127
    result = {weights: _with(weights, np.int8, Quantization(list(scales), [0] * groups, axis))}
    if bias:
        input_quantization = quantized[x].quantization
        assert input_quantization
        bias_scales = list(scales * input_quantization.scales[0])
        result[bias] = _with(bias, scheme.biases, Quantization(bias_scales, [0] * groups))
    return result


def _with(tensor: Tensor, dtype: type[np.generic], quantization: Quantization) -> Tensor:
    typed = replace(tensor, dtype=dtype, quantization=quantization)
    return typed if tensor.data is None else replace(typed, data=stored_values(tensor.data, typed))
