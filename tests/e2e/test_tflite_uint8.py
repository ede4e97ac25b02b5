"""The oracle runs no uint8 layers, so each is compared with its int8 twin, which is 128 lower."""

from dataclasses import replace

import numpy as np
import pytest

from oracles import assert_same_outputs, run_tflite_micro
from program import run_model
from tflite_builder import Model, serialize
from tflite_cases import random_case
from tflite_layers import LAYERS


def raised(values):
    return np.uint8(np.int16(values) + 128)


def with_zero_points_moved(tensor, steps):
    zero_points = np.add(tensor.quantization.zero_points, steps)
    return replace(tensor, quantization=replace(tensor.quantization, zero_points=zero_points))


def unsigned_tensor(tensor):
    if tensor.dtype != np.int8:
        return tensor
    data = None if tensor.data is None else raised(tensor.data)
    return replace(with_zero_points_moved(tensor, 128), dtype=np.uint8, data=data)


def with_tensors(model, change):
    (operator,) = model.operators
    twin = {tensor: tensor and change(tensor) for tensor in [None, *model.tensors]}
    outputs = [twin[y] for y in operator.outputs]
    operator = replace(operator, inputs=[twin[x] for x in operator.inputs], outputs=outputs)
    return Model([operator], [twin[x] for x in model.inputs], outputs)


def unsigned_model(model):
    return with_tensors(model, unsigned_tensor)


@pytest.mark.parametrize("layer", ["add", "conv", "depthwise", "fully_connected", "max_pool"])
def test_against_the_int8_twin(tmp_path, layer, seed):
    rng = np.random.default_rng(seed)
    model, inputs = random_case(rng, LAYERS[layer](rng), "int8")
    operands = model.operators[0].inputs
    if layer == "fully_connected" and len(operands[1].quantization.scales) == 1:
        # The one layer in which the oracle heeds the weights' zero point.
        operands[1] = with_zero_points_moved(operands[1], 9)
    path = tmp_path / "model.tflite"
    path.write_bytes(serialize(unsigned_model(model)))
    expected = [raised(y) for y in run_tflite_micro(serialize(model), inputs)]
    assert_same_outputs(run_model(path, [raised(x) for x in inputs], "reference"), expected)
