"""Three narrow layers that read one tensor become one, where that gains."""

import numpy as np
import pytest
from onnx.helper import make_node

from support.onnx.builder import write_onnx
from support.oracles import run_oracle
from support.program import run_and_measure


@pytest.mark.slow
@pytest.mark.parametrize("target", ["cortex-m4", "cortex-m55"])
def test_queries_keys_and_values_take_fewer_instructions(tmp_path, target):
    random = np.random.default_rng(0)
    nodes, constants = [], {}
    for part in "qkv":
        constants |= {
            f"w{part}": random.normal(0, 0.2, [33, 2]),
            f"b{part}": random.normal(0, 1, 2),
        }
        nodes.append(make_node("MatMul", ["x", f"w{part}"], [f"p{part}"]))
        nodes.append(make_node("Add", [f"p{part}", f"b{part}"], [part]))
    nodes.append(make_node("Transpose", ["k"], ["kt"]))
    nodes.append(make_node("MatMul", ["kt", "v"], ["kv"]))
    nodes.append(make_node("MatMul", ["q", "kv"], ["y"]))
    model = write_onnx(tmp_path / "model.onnx", nodes, {"x": [19, 33]}, {"y": [19, 2]}, constants)
    inputs = [np.float32(random.normal(0, 1, [19, 33]))]

    (got,), merged = run_and_measure(model, inputs, target)
    _, apart = run_and_measure(model, inputs, target, "--disable", "merge-sibling-layers")
    (want,) = run_oracle(model, inputs)
    np.testing.assert_allclose(got, want, rtol=0, atol=1e-5 * np.abs(want).max())
    assert merged["instructions"] < 0.95 * apart["instructions"]
    # Apart, one of the three results need not be stored.
    assert merged["ram_bytes"] <= apart["ram_bytes"] + want.nbytes
