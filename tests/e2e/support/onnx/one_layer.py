"""One operator between a DequantizeLinear and a QuantizeLinear."""

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper


def write_qdq_layer(path, op, shape, *operands, scale=0.11, **attributes):
    """The node is called `layer`. An int8 operand is dequantised, and `None` is an absent one."""
    constants = {"s": np.float32(0.11), "t": np.float32(scale), "z": np.int8(3)}
    constants |= {"ws": np.float32(0.013), "wz": np.int8(0)}
    nodes = [helper.make_node("DequantizeLinear", ["x", "s", "z"], ["real"], "dequantize")]
    inputs = ["real"]
    for k, operand in enumerate(operands):
        inputs.append("" if operand is None else f"c{k}")
        if operand is not None and operand.dtype == np.int8:
            constants[f"w{k}"] = operand
            nodes.append(helper.make_node("DequantizeLinear", [f"w{k}", "ws", "wz"], [f"c{k}"]))
        elif operand is not None:
            constants[f"c{k}"] = operand
    nodes.append(helper.make_node(op, inputs, ["result"], "layer", **attributes))
    nodes.append(helper.make_node("QuantizeLinear", ["result", "t", "z"], ["y"], "quantize"))
    graph = helper.make_graph(
        nodes,
        "layer",
        [helper.make_tensor_value_info("x", TensorProto.INT8, shape)],
        [helper.make_tensor_value_info("y", TensorProto.INT8, None)],
        [numpy_helper.from_array(np.asarray(value), name) for name, value in constants.items()],
    )
    opsets = [helper.make_opsetid("", 19)]
    onnx.save(helper.make_model(graph, opset_imports=opsets, ir_version=9), path)
    return path
