"""Whole networks on the Ethos-U, cut into stripes and slices in every way that memory forces.

The static checker sees each stream as it is compiled, and the simulator starts from noise.
"""

import json
import re

import pytest

from support.ethos_u.models import Net
from support.ethos_u.vela_peer import CHIPS, U85_CHIPS, disassemble
from support.oracles import assert_same_outputs, run_oracle
from support.program import regraft, run_model
from support.random.networks import write_network
from tflite_builder import Options, serialize

CHIP = "ethos-u55-128"

pytestmark = pytest.mark.slow


def report_of(model, folder, *options, chip=CHIP):
    regraft("compile", model, "--target", chip, "-o", folder, *options)
    return json.loads((folder / "report.json").read_text())


def refusal_of(model, folder, limit, *options, chip=CHIP):
    """Returns the least RAM that the message names, and the message."""
    arguments = ["compile", model, "--target", chip, "-o", folder, "--ram-limit", limit, *options]
    message = regraft(*arguments, status=1).stderr
    return int(re.search(r"needs (\d+) bytes", message)[1]), message


@pytest.mark.parametrize("chip", CHIPS)
def test_random_network_within_a_limit(tmp_path, chip, seed):
    model = tmp_path / "model.tflite"
    image = write_network(model, [seed, CHIPS.index(chip)], is_quantized=True)
    least, _ = refusal_of(model, tmp_path, 1, chip=chip)
    most = report_of(model, tmp_path, chip=chip)["ram_bytes"]
    limit = least + (most - least) * (seed % 4) // 4
    assert report_of(model, tmp_path, "--ram-limit", limit, chip=chip)["ram_bytes"] <= limit
    outputs = run_model(model, [image], chip, "--ram-limit", limit)
    assert_same_outputs(outputs, run_oracle(model, [image]))


@pytest.mark.parametrize("kind", ["sequence", "segmenter"])
@pytest.mark.parametrize("chips", [CHIPS, U85_CHIPS], ids=["u55", "u85"])
def test_random_network_in_the_least_memory(tmp_path, kind, chips, seed):
    model, chip = tmp_path / "model.tflite", chips[seed % len(chips)]
    image = write_network(model, [seed, len(chips)], is_quantized=True, kind=kind)
    least, _ = refusal_of(model, tmp_path, 1, chip=chip)
    report_of(model, tmp_path, "--ram-limit", least, chip=chip)
    outputs = run_model(tmp_path / "net.tflite", [image], "reference")
    assert_same_outputs(outputs, run_oracle(model, [image]))


def checked_listing(folder, net, result, *options, chip=CHIP):
    """Compiles the network, runs that in the simulator, and returns what `disassemble` says."""
    model, inputs = folder / "model.tflite", net.random_inputs()
    model.write_bytes(serialize(net.model(result)))
    report_of(model, folder, *options, chip=chip)
    outputs = run_model(folder / "net.tflite", inputs, "reference")
    assert_same_outputs(outputs, run_oracle(model, inputs))
    return disassemble(folder / "net.tflite")


@pytest.mark.parametrize("chip", [CHIP, "ethos-u85-256"])
def test_a_sequence_is_never_whole_between_layers(tmp_path, chip):
    net = Net()
    result = net.conv(net.conv(net.conv(net.input(1, 1, 400, 4), 32), 32), 2)
    listing = checked_listing(tmp_path, net, result, "--ram-limit", 400 * 32 // 2, chip=chip)
    assert any(op["ifm"]["bases"][1] for op in listing["streams"][0]["operations"] if "ifm" in op)


def test_a_skip_connection_does_not_keep_its_join_alive(tmp_path):
    net = Net()
    x = early = net.conv(net.input(1, 32, 32, 1), 4)
    for channels in [*[2] * 7, 28]:
        x = net.conv(x, channels)
    options = Options("ConcatenationOptions", axis=3)
    joined = net.apply("CONCATENATION", [x, early], (1, 32, 32, 32), options)
    listing = checked_listing(tmp_path, net, net.conv(joined, 2), "--ram-limit", 16_000)
    assert listing["ram_bytes"] <= 16_000


def test_a_wide_result_waits_until_it_is_needed(tmp_path):
    net = Net()
    x = net.input(1, 12, 12, 2)
    total, *terms = [net.conv(x, 64, size=1) for _ in range(6)]
    for term in terms:
        total = net.add(total, term)
    assert (
        checked_listing(tmp_path, net, net.conv(total, 1, size=1))["ram_bytes"] < 3 * 12 * 12 * 64
    )


def test_weights_arrive_while_earlier_layers_work(tmp_path):
    """The last layers would wait for flash for far longer than the layer before them runs."""
    net = Net()
    x = net.max_pool(net.conv(net.input(1, 48, 48, 3), 32), 3)
    for _ in range(4):
        x = net.conv(x, 16)
    x = net.max_pool(net.max_pool(x, 3), 3)
    listing = checked_listing(tmp_path, net, net.conv(net.conv(x, 48), 48))
    loads = [op for op in listing["streams"][0]["operations"] if op["op"] == "DMA"]
    assert sum(load["bytes"] for load in loads) > 48 * 48 * 9 * 0.9
    assert sum(load["estimate"]["added_cycles"] for load in loads) < 48 * 48 * 9 * 0.1


@pytest.mark.parametrize(
    "options",
    [
        ["--memory-mode", "Sram_Only", "--optimize", "ram"],
        ["--memory-mode", "Dedicated_Sram"],
        ["--memory-mode", "Dedicated_Sram", "--fast-ram-limit", "2000"],
    ],
    ids=" ".join,
)
def test_random_network_in_another_memory_mode(tmp_path, options, seed):
    model = tmp_path / "model.tflite"
    image = write_network(model, [seed, 6], is_quantized=True)
    chip = CHIPS[-1 - seed % (2 if "Dedicated_Sram" in options else 3)]
    assert_same_outputs(run_model(model, [image], chip, *options), run_oracle(model, [image]))


def test_a_u55_refuses_an_arena_outside_sram(tmp_path):
    write_network(tmp_path / "model.tflite", 0, is_quantized=True)
    options = ["--target", "ethos-u55-128", "--memory-mode", "Dedicated_Sram", "-o", tmp_path]
    message = regraft("compile", tmp_path / "model.tflite", *options, status=2).stderr
    assert "no memory mode Dedicated_Sram. Give --memory-mode one of: Shared_Sram," in message


def test_a_limit_that_cannot_be_met_names_the_least_and_its_layer(tmp_path):
    model = tmp_path / "model.tflite"
    write_network(model, 0, is_quantized=True)
    least, message = refusal_of(model, tmp_path / "out", 100)
    assert re.search(r"alive at node '.+' \(npu\.", message)
    assert not (tmp_path / "out").exists()
    assert refusal_of(model, tmp_path, least - 1)[0] == least
    assert report_of(model, tmp_path, "--ram-limit", least)["ram_bytes"] == least
    lean = report_of(model, tmp_path, "--optimize", "ram")["ram_bytes"]
    assert least <= lean < report_of(model, tmp_path)["ram_bytes"]
