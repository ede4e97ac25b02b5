"""Random graphs against ONNX Runtime. Each seed is 20 graphs, so `--seeds 100` tries 2,000."""

import onnx
import pytest

from oracles import assert_same_outputs, run_oracle
from program import run_model
from random_graphs import RandomGraph, side_by_side
from random_steps import STEPS

GRAPHS_PER_MODEL = 20


def test_every_target_agrees_with_onnx_runtime(tmp_path, seed):
    first = seed * GRAPHS_PER_MODEL
    graphs = [RandomGraph(first + index, STEPS) for index in range(GRAPHS_PER_MODEL)]
    model = tmp_path / "model.onnx"
    onnx.save(side_by_side(graphs), model)
    inputs = [value.array for graph in graphs for value in graph.inputs]
    expected = run_oracle(model, inputs)
    owners = [graph for graph in graphs for _ in graph.outputs]

    for target in ["reference", "onnx", "c"]:
        outputs = run_model(model, inputs, target)
        for graph, got, want in zip(owners, outputs, expected, strict=True):
            try:
                assert_same_outputs([got], [want])
            except AssertionError as difference:
                text = onnx.printer.to_text(side_by_side([graph]))
                pytest.fail(f"graph {graph.seed} on {target}:{difference}\n{text}")
