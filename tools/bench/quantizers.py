"""Runs each quantiser as a process of its own, and scores what it wrote.

As a program, this is ONNX Runtime's quantiser, and prints the seconds that it took.
"""

import json
import logging
import sys
import time
from contextlib import redirect_stdout
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
from ai_edge_litert.interpreter import Interpreter, OpResolverType
from onnxruntime import quantization

from section import REGRAFT, Array, call

# For percentiles, ONNX Runtime holds every activation of all the samples that it is given at once.
# So it gets a large stack in parts.
LARGE_STACK_BYTES, PART = 32_000_000, 25


@dataclass(frozen=True)
class Usage:
    seconds: float
    processor_seconds: float
    megabytes: int


def under_time(record: Path, *command: str | Path) -> tuple[Usage, str]:
    printed = call("time", "--format=%e %U %S %M", "--output", record, *command)
    clock, user, system, kibibytes = map(float, record.read_text().split())
    return Usage(clock, user + system, int(kibibytes * 1024 / 10**6)), printed


def with_regraft(model: Path, samples: Path, result: Path, *options: str) -> Usage:
    """The benchmark wants a figure even for a result that regraft would refuse."""
    command = (REGRAFT, "quantize", model, "--calibrate", samples, "--accept-snr=-100")
    return under_time(result.with_suffix(".time"), *command, "-o", result, *options)[0]


def with_onnx_runtime(model: Path, samples: Path, result: Path, method: str) -> Usage:
    """An earlier result is used again. The time leaves out the start of Python."""
    record = result.with_suffix(".json")
    if not record.exists():
        command = (sys.executable, __file__, model, samples, result, method)
        usage, printed = under_time(result.with_suffix(".time"), *command)
        record.write_text(json.dumps([*json.loads(printed), usage.megabytes]))
    return Usage(*json.loads(record.read_text()))


def run_onnx(model: Path, samples: Array) -> Array:
    """Unoptimised, since ONNX Runtime's fused int8 kernels can saturate on x86."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    session = onnxruntime.InferenceSession(model, options)
    name = session.get_inputs()[0].name
    return np.concatenate([session.run(None, {name: sample[None]})[0] for sample in samples])


def run_tflite(model: Path, samples: Array) -> Array:
    """Takes and gives real values, whatever the model's ends hold."""
    kernels = OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES
    interpreter = Interpreter(model_path=str(model), experimental_op_resolver_type=kernels)
    interpreter.allocate_tensors()
    (first,), (last,) = interpreter.get_input_details(), interpreter.get_output_details()
    scale, zero_point = first["quantization"]
    if scale:
        samples = (np.round(samples / scale) + zero_point).clip(-128, 127).astype(np.int8)

    def run(sample: Array) -> Array:
        interpreter.set_tensor(first["index"], sample[None])
        interpreter.invoke()
        return np.asarray(interpreter.get_tensor(last["index"]), np.float32)

    outputs = np.concatenate([run(sample) for sample in samples])
    scale, zero_point = last["quantization"]
    return np.asarray((outputs - zero_point) * (scale or 1))


def logits(model: Path, samples: Array) -> Array:
    return (run_onnx if model.suffix == ".onnx" else run_tflite)(model, samples).astype(np.float64)


def snr(exact: Array, rounded: Array) -> float:
    return float(10 * np.log10(np.sum(exact**2) / np.sum((rounded - exact) ** 2)))


def wide_tensors(model: Path) -> tuple[int, int]:
    """How many activations of a QDQ model have 16 bits, and how many are quantised."""
    graph = onnx.load(model).graph
    sizes = {each.name: onnx.numpy_helper.to_array(each).itemsize for each in graph.initializer}
    widths = [sizes[node.input[2]] for node in graph.node if node.op_type == "QuantizeLinear"]
    return widths.count(2), len(widths)


class Feed(quantization.CalibrationDataReader):  # type: ignore[misc]
    def __init__(self, name: str, samples: Array) -> None:
        self.name, self.samples = name, samples
        self.set_range(0, len(samples))

    def __len__(self) -> int:
        return len(self.samples)

    def set_range(self, start_index: int, end_index: int) -> None:
        self.feeds = ({self.name: sample[None]} for sample in self.samples[start_index:end_index])

    def get_next(self) -> dict[str, Array] | None:
        return next(self.feeds, None)


def main() -> None:
    model, stack, result, method = sys.argv[1:]
    logging.disable(logging.WARNING)
    name = onnx.load(model).graph.input[0].name
    activations = quantization.QuantType["QInt16" if method.endswith("16") else "QInt8"]
    start, processor_start = time.monotonic(), time.process_time()
    samples = np.load(stack)
    part = PART if samples.nbytes > LARGE_STACK_BYTES else None
    with redirect_stdout(sys.stderr):
        quantization.quantize_static(
            model,
            result,
            Feed(name, samples),
            per_channel=True,
            activation_type=activations,
            weight_type=quantization.QuantType.QInt8,
            calibrate_method=quantization.CalibrationMethod[method.removesuffix("16")],
            extra_options={"CalibStridedMinMax": part},
        )
    print(json.dumps([time.monotonic() - start, time.process_time() - processor_start]))


if __name__ == "__main__":
    main()
