"""Measures `regraft quantize` beside ONNX Runtime's quantiser and the TFLite converter."""

import argparse
import os
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
from skimage import data, transform

import models
from main import record
from quantizers import Usage, logits, snr, wide_tensors, with_onnx_runtime, with_regraft
from section import ROOT, Array, Section, table

# quantization_models.py has filled this.
MODELS = ROOT / "build/quantization/models"
RESULTS = ROOT / "build/quantization/results"

CLASSIFIERS = ["mobilenetv3", "mobilenetv2", "resnet18"]
# The side of each one's images, and its least and greatest pixel.
SMALL_MODELS = {"resnet8_onnx_f32": (32, 9, 206), "vww_onnx_f32": (96, 0, 254 / 255)}
PEERS = {"ONNX Runtime, least and greatest": "MinMax", "ONNX Runtime, percentiles": "Percentile"}
MORE_PEERS = {"mobilenetv3": {"ONNX Runtime, 16 bits": "MinMax16"}}
SNR_AIMS = {"mobilenetv3": [19, 20, 21]}
SURE = 0.5

PAGE = """\
## Quantising

These tables compare [`regraft quantize`](../guide/quantizing.md) with the quantiser of ONNX Runtime
{runtime} and the converter of TensorFlow 2.22. Every tool gives weights a scale for each channel,
and gets the same calibration samples. ONNX Runtime or LiteRT then runs each result on other
samples. The SNR is that of the logits against the float model's, in dB. Agreement is the share of
samples whose top class is the float model's.

`./dev quantization --models FOLDER` measures this section, which `./dev bench` leaves out. It needs
`micromamba`, and downloads three models from Hugging Face. It keeps the models and ONNX Runtime's
results in `build/quantization`, so delete that folder to measure the peers again.

### ImageNet classifiers

The models are timm's `mobilenetv3_small_100.lamb_in1k`, `mobilenetv2_100.ra_in1k` and
`resnet18.a1_in1k`. **The pictures are not ImageNet's.** They are Tux Paint's stamps of animals and
things, which are mostly cut out of photographs, each before a detail of one of MATE's nature
photographs. Calibration has 100 of them. The test has 300 pictures of the other stamps, so most of
those appear twice. Many show something for which ImageNet has no class, and a little noise then
changes the answer. The column "where sure" counts only the pictures to which the float model gives
a probability of at least a half.

{classifiers}

### Fashion-MNIST

The model has four depthwise-separable blocks with batch normalisation. It is trained in PyTorch,
and its weights are copied to Keras for the TFLite file. Calibration has 200 training images, and
the test is all 10,000 test images. Two results that disagree on 1% of them can differ by 0.1 points
of accuracy by chance.

{fashion}

### MLPerf Tiny's float models

Their last softmax is removed. Calibration has 200 crops of four of scikit-image's photographs, and
the test has 400 others.

{small}

### Time and memory

Each cell has ONNX Runtime's figure with percentiles, and then regraft's with no options, from one
run. ONNX Runtime's time leaves out the start of Python. It gets the ImageNet classifiers' samples
25 at a time, since it would otherwise hold all their activations at once. The machine had
{cores} cores and a load of {load:.0f}. Under a load, processor seconds are the fairer measure.

{costs}

regraft takes longer with few samples. It builds the float model and the integer one with a C
compiler, and takes each sample through three models where ONNX Runtime has one. Only one of those
passes grows beyond 256 samples. This is `vww_onnx_f32` with more of them:

{growth}"""


@dataclass(frozen=True)
class Result:
    model: Path
    logits: Array
    usage: Usage | None = None


@dataclass(frozen=True)
class Trial:
    """The float model's logits, and what each tool made of that model."""

    exact: Array
    results: dict[str, Result]

    def scores(self, tool: str) -> list[str]:
        rounded = self.results[tool].logits
        return [f"{snr(self.exact, rounded):.1f}", agreement(self.exact, rounded)]


def agreement(exact: Array, rounded: Array) -> str:
    return f"{np.mean(exact.argmax(1) == rounded.argmax(1)):.1%}"


def calibration(name: str) -> Path:
    return MODELS / f"{name}_cal.npy"


def kept_logits(model: Path, test: Array) -> Array:
    """For a model that no change to regraft alters."""
    path = RESULTS / f"{model.stem}_logits.npy"
    if not path.exists():
        np.save(path, logits(model, test))
    return np.asarray(np.load(path))


def measure(name: str) -> Trial:
    model, test = MODELS / f"{name}.onnx", np.load(MODELS / f"{name}_test.npy")
    results = {}
    for tool, method in (PEERS | MORE_PEERS.get(name, {})).items():
        path = RESULTS / f"{name}_{method}.onnx"
        usage = with_onnx_runtime(model, calibration(name), path, method)
        results[tool] = Result(path, kept_logits(path, test), usage)
    for options in [[], *(["--snr-aim", str(aim)] for aim in SNR_AIMS.get(name, []))]:
        path = RESULTS / f"{name}_regraft{''.join(options)}.onnx"
        usage = with_regraft(model, calibration(name), path, *options)
        tool = f"regraft `{' '.join(options)}`" if options else "regraft"
        results[tool] = Result(path, logits(path, test), usage)
    trial = Trial(kept_logits(model, test), results)
    for tool, result in results.items():
        print(name, tool, *trial.scores(tool), result.usage, sep="; ", flush=True)
    return trial


def classifier_table(trials: dict[str, Trial]) -> str:
    rows = []
    for name in CLASSIFIERS:
        trial = trials[name]
        odds = np.exp(trial.exact - trial.exact.max(1, keepdims=True))
        sure = 1 / odds.sum(1) >= SURE
        for tool, result in trial.results.items():
            when_sure = f"{agreement(trial.exact[sure], result.logits[sure])} of {sure.sum()}"
            wide = "{} of {}".format(*wide_tensors(result.model))
            rows.append([f"`{name}`", tool, *trial.scores(tool), when_sure, wide])
    return table(["model", "tool", "SNR", "agreement", "where sure", "tensors at 16 bits"], rows)


def fashion_table(trial: Trial) -> str:
    # With one channel, a reshape puts it last.
    test = np.load(MODELS / "fashion_test.npy").reshape(-1, 28, 28, 1)
    samples, ours = RESULTS / "fashion_channels_last.npy", RESULTS / "fashion_regraft.tflite"
    np.save(samples, np.load(calibration("fashion")).reshape(-1, 28, 28, 1))
    with_regraft(MODELS / "fashion.tflite", samples, ours)
    files = {"TFLite converter": MODELS / "fashion_converter.tflite", "regraft, on TFLite": ours}
    tflite = {tool: Result(path, logits(path, test)) for tool, path in files.items()}
    trial = Trial(trial.exact, trial.results | tflite)
    labels = np.load(MODELS / "fashion_labels.npy")

    def accuracy(outputs: Array) -> str:
        return f"{np.mean(outputs.argmax(1) == labels):.2%}"

    rows = [[tool, accuracy(r.logits), *trial.scores(tool)] for tool, r in trial.results.items()]
    heading = ["tool", "accuracy", "SNR", "agreement"]
    return table(heading, [["None: the float model", accuracy(trial.exact), "", ""], *rows])


def crops(name: str, count: int, seed: int) -> Array:
    side, least, greatest = SMALL_MODELS[name]
    photographs = [data.astronaut(), data.coffee(), data.chelsea(), data.rocket()]
    random = np.random.default_rng(seed)
    images = []
    for index in range(count):
        photograph = photographs[index % len(photographs)]
        size = random.integers(96, 300)
        top, left = (random.integers(0, extent - size) for extent in photograph.shape[:2])
        crop = photograph[top : top + size, left : left + size, random.permutation(3)]
        images.append(transform.resize(crop, (side, side)))
    return np.asarray(np.stack(images) * (greatest - least) + least, np.float32)


def save_small_model(name: str, source: Path) -> None:
    model = onnx.load(source)
    if (last := model.graph.node[-1]).op_type == "Softmax":
        model.graph.output[0].name = last.input[0]
        model.graph.node.remove(last)
    onnx.save(model, MODELS / f"{name}.onnx")
    np.save(calibration(name), crops(name, 200, seed=1))
    np.save(MODELS / f"{name}_test.npy", crops(name, 400, seed=2))


def small_table(trials: dict[str, Trial]) -> str:
    rows = [
        [f"`{name}`", tool, *trials[name].scores(tool)]
        for name in SMALL_MODELS
        for tool in trials[name].results
    ]
    return table(["model", "tool", "SNR", "agreement"], rows)


def cost_table(subject: str, costs: dict[str, list[Usage | None]]) -> str:
    rows = []
    for name, (theirs, ours) in costs.items():
        assert theirs and ours
        rows.append(
            [
                name,
                f"{theirs.seconds:.1f} / {ours.seconds:.1f}",
                f"{theirs.processor_seconds:.1f} / {ours.processor_seconds:.1f}",
                f"{theirs.megabytes:,} / {ours.megabytes:,}",
            ]
        )
    return table([subject, "seconds by the clock", "processor seconds", "peak memory, MB"], rows)


def costs_with(name: str, count: int) -> list[Usage | None]:
    model, samples = MODELS / f"{name}.onnx", RESULTS / "samples.npy"
    np.save(samples, np.resize(stack := np.load(calibration(name)), (count, *stack.shape[1:])))
    return [
        with_onnx_runtime(model, samples, RESULTS / f"{name}_{count}.onnx", "Percentile"),
        with_regraft(model, samples, RESULTS / "growth.onnx"),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev quantization", description=__doc__)
    models.add_option(parser)
    found = models.find(parser.parse_args().models, list(SMALL_MODELS))
    if missing := [name for name in SMALL_MODELS if name not in found]:
        parser.error(f"no folder has {', '.join(missing)}; see docs/targets/benchmarks.md")
    RESULTS.mkdir(exist_ok=True)
    for name, source in found.items():
        save_small_model(name, source)

    trials = {name: measure(name) for name in [*CLASSIFIERS, "fashion", *SMALL_MODELS]}
    costs = {
        f"`{name}`": [trial.results[t].usage for t in ("ONNX Runtime, percentiles", "regraft")]
        for name, trial in trials.items()
    }
    growth = {f"{count:,}": costs_with("vww_onnx_f32", count) for count in (500, 2000)}
    text = PAGE.format(
        runtime=onnxruntime.__version__,
        classifiers=classifier_table(trials),
        fashion=fashion_table(trials["fashion"]),
        small=small_table(trials),
        cores=os.cpu_count(),
        load=os.getloadavg()[2],
        costs=cost_table("model", costs),
        growth=cost_table("samples", growth),
    )
    print(text)
    record("quantization", Section(text, {}))


if __name__ == "__main__":
    main()
