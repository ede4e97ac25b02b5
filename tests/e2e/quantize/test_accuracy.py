"""What `quantize` writes, as ONNX Runtime runs it, and beside that runtime's own quantiser."""

import numpy as np
import onnx
import pytest
from onnxruntime.quantization import quantize_static

from support.corpus import SHARED, arrays, read_case
from support.onnx.architectures import ARCHITECTURES, Network, transformer
from support.onnx.quantizer import Samples
from support.program import run_model
from support.quantizing import (
    outputs_of,
    quantize,
    quantizers_in,
    smooth_samples,
    snr,
    snr_between,
    uneven_network,
)


def snr_of_the_peer(model, samples, unseen):
    result = model.with_stem("peer")
    quantize_static(model, result, Samples("x", samples[:, None]), per_channel=True)
    return snr_between(model, result, unseen)


@pytest.mark.parametrize("architecture", ARCHITECTURES, ids=lambda each: each.__name__)
def test_it_loses_less_than_onnx_runtime_and_says_how_much(tmp_path, architecture):
    net, y = architecture(0)
    model = net.save(y, tmp_path / "model.onnx")
    samples, unseen = np.split(smooth_samples(net.shape, 256), [192])
    result, report = quantize(model, samples, "--target", "cortex-m4")
    onnx.checker.check_model(result, full_check=True)
    assert {zero.dtype for _, zero in quantizers_in(result).values()} == {np.dtype(np.int8)}
    assert report["tensors"] == len(quantizers_in(result))
    assert not report["notes"] or architecture is transformer
    assert snr_between(model, result, unseen) > snr_of_the_peer(model, samples, unseen)
    assert report["snr_db"] == pytest.approx(snr_between(model, result, samples[::8]), abs=0.5)
    shares = [layer["result_share"] + layer["weight_share"] for layer in report["layers"]]
    assert sum(shares) == pytest.approx(1, abs=1e-3)


def test_the_report_is_of_the_compiled_integers(tmp_path):
    model = uneven_network(tmp_path / "model.onnx", "Relu", spread=3)
    samples = smooth_samples([1, 3, 8, 8], 64)
    result, report = quantize(model, samples)
    held_out = samples[::8, None]
    [got] = run_model(result, [held_out], "c", "--steps")
    want = outputs_of(model, held_out[:, 0])
    assert (report["calibration_samples"], report["held_out_samples"]) == (56, 8)
    assert report["snr_db"] == pytest.approx(snr(got[:, 0], want), abs=0.01)
    assert report["outputs"][0]["agreement"] == np.mean(got[:, 0].argmax(1) == want.argmax(1))


def test_uneven_channels_are_equalised(tmp_path):
    samples, unseen = np.split(smooth_samples([1, 3, 8, 8], 128), 2)

    def reached(spread, *options):
        model = uneven_network(tmp_path / "model.onnx", "Relu", spread)
        return snr_between(model, quantize(model, samples, *options)[0], unseen)

    # All three compute the same function.
    even = reached(1)
    assert reached(50) > even - 1
    assert reached(50, "--disable", "equalize-.*") < even - 4


def test_a_layer_makes_up_for_the_rounding_of_tensors_further_back(tmp_path):
    # One wide channel makes the steps coarse, and the others hardly leave their biases.
    net = Network(0, [1, 4, 32])
    spreads = np.array([30] + [1e-3] * 15)
    x = net.op(
        "Conv", "x", net.weights(16, 4, 1, depth=4) * spreads[:, None, None], np.linspace(0, 2, 16)
    )
    w = net.weights(4, 16, 1, depth=16) * np.array([0.01] + [1] * 15)[:, None]
    model = net.save(net.op("Conv", net.op("HardSwish", x), w), tmp_path / "model.onnx")
    samples, unseen = np.split(smooth_samples(net.shape, 128), 2)
    assert snr_between(model, quantize(model, samples)[0], unseen) > 40


def test_a_mask_takes_no_steps_from_the_scores(tmp_path):
    net = Network(0, [1, 6, 6])
    for hidden in (-1e9, -np.inf):
        mask = np.triu(np.full([6, 6], hidden), 1)
        y = net.op("Softmax", net.op("Add", net.linear("x", 6, 6), mask))
        model = net.save(y, tmp_path / "model.onnx")
        samples = smooth_samples(net.shape, 32)
        assert snr_between(model, quantize(model, samples)[0], samples) > 25


def test_shared_weights_are_stored_once(tmp_path):
    net = Network(0, [1, 24])
    x, w = "x", net.constant(net.weights(24, 24, depth=48))
    for _ in range(3):
        x = net.op("Tanh", net.op("Gemm", x, w, net.vector(24)))
    model = net.save(x, tmp_path / "model.onnx")
    samples = smooth_samples(net.shape, 64)
    result, _ = quantize(model, samples)
    assert [tensor.dims for tensor in onnx.load(result).graph.initializer].count([24, 24]) == 1
    assert snr_between(model, result, samples) > 30


def test_dead_channels_and_a_large_bias_stay_integers(tmp_path):
    net = Network(0, [1, 4, 9])
    w = net.weights(4, 4, 3, depth=12) * np.array([1, 0, 1e-12, 1])[:, None, None]
    x = net.op("Relu", net.op("Conv", "x", w, np.array([0, 2, 3, -1e3])))
    model = net.save(net.conv(x, 4, 2), tmp_path / "model.onnx")
    samples = smooth_samples(net.shape, 32)
    result, report = quantize(model, samples, "--target", "cortex-m4")
    assert not report["notes"]
    assert snr_between(model, result, samples) > 35


def test_a_huge_weight_on_a_dead_channel_costs_the_others_nothing(tmp_path):
    samples = smooth_samples([1, 4, 9], 32)

    def reached(weight):
        net = Network(0, [1, 4, 9])
        x = net.op("Conv", "x", net.weights(4, 4, 1, depth=4), np.array([0, 0, 0, -1e3]))
        w = net.weights(4, 1, 3, depth=3) * np.array([1, 1, 1, weight])[:, None, None]
        y = net.op("Conv", net.op("Relu", x), w, group=4)
        model = net.save(y, tmp_path / "model.onnx")
        result, report = quantize(model, samples, "--target", "cortex-m4")
        assert not report["notes"]
        return snr_between(model, result, samples)

    assert reached(1e4) > reached(1) - 1


@pytest.mark.corpus
@pytest.mark.parametrize("name", ["mnist", "espcn_f32", "resnet8_onnx_f32"])
def test_a_float_model_of_the_corpus_is_wholly_on_the_npu(tmp_path, name):
    case = read_case(SHARED / "corpus" / name)
    [image] = arrays(case.data_sets[0], "input")
    model = tmp_path / "model.onnx"
    model.write_bytes(case.model.read_bytes())
    samples = np.concatenate([np.roll(image, (k % 4, k // 4), (-2, 2)) for k in range(32)])
    _, report = quantize(model, samples, "--target", "ethos-u55-128")
    assert not report["notes"]
    assert report["snr_db"] > 20
