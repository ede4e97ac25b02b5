"""What the Ethos-U's constants and commands take in flash."""

import pytest

from support.ethos_u.models import Net
from support.ethos_u.vela_peer import disassemble
from support.oracles import assert_same_outputs, run_oracle
from support.program import compile_model, run_model
from tflite_builder import serialize


def listing_of(net, result, folder, chip):
    """Checks the results too."""
    model = folder / "model.tflite"
    model.write_bytes(serialize(net.model(result)))
    compile_model(model, chip, folder)
    inputs = net.random_inputs()
    outputs = run_model(folder / "net.tflite", inputs, "reference")
    assert_same_outputs(outputs, run_oracle(model, inputs))
    return disassemble(folder / "net.tflite")


@pytest.mark.parametrize("chip", ["ethos-u55-128", "ethos-u65-512", "ethos-u85-1024"])
def test_layers_with_their_own_biases_and_sizes_store_their_weights_once(tmp_path, chip):
    net = Net()
    x = net.input(1, 18, 18, 72)
    for _ in range(3):
        x = net.max_pool(net.conv(x, 72), 3)
    first, *others = [op.inputs[1].data for op in net.operators if op.name == "CONV_2D"]
    for weights in others:
        weights[...] = first
    assert first.size < listing_of(net, x, tmp_path, chip)["constant_bytes"] < 1.5 * first.size


def test_a_model_without_constants_has_none(tmp_path):
    net = Net()
    result = net.max_pool(net.input(1, 4, 4, 3), 2)
    assert listing_of(net, result, tmp_path, "ethos-u55-128")["constant_bytes"] == 0
