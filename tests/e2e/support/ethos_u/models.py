"""Small int8 models that share their work between the NPU and the processor."""

import json

import numpy as np
from tflite import Padding

from support.oracles import assert_same_outputs, run_tflite_micro
from support.program import compile_model, run_model
from tflite_builder import Model, Operator, Options, Quantization, Tensor, constant, serialize

SCALE = 1 / 128


class Net:
    """Each method adds an operator, and returns its result."""

    def __init__(self, seed=0):
        self.rng = np.random.default_rng(seed)
        self.operators = []
        self.inputs = []
        # Names need not differ in a TFLite file, so nothing may depend on them.
        self.call("result")

    def call(self, name, zero_point=0):
        """Sets those of the results from here on."""
        self.name, self.zero_point = name, zero_point
        return self

    def model(self, *outputs):
        return Model(self.operators, self.inputs, outputs)

    def random_inputs(self):
        return [self.rng.integers(-128, 128, x.shape, np.int8) for x in self.inputs]

    def input(self, *shape):
        self.inputs.append(activation(shape, f"input_{len(self.inputs)}"))
        return self.inputs[-1]

    def apply(self, name, inputs, shape, options=None):
        result = activation(shape, self.name, self.zero_point)
        self.operators.append(Operator(name, inputs, [result], options))
        return self.operators[-1].outputs[0]

    def conv(self, x, channels, size=3):
        shape = (channels, size, size, x.shape[-1])
        scale = float(np.float32(1 / 80 / np.sqrt(np.prod(shape[1:]))))
        values = self.rng.integers(-127, 128, shape, np.int8)
        weights = Tensor(shape, np.int8, Quantization([scale], [0]), values)
        offsets = self.rng.integers(-999, 999, channels, np.int32)
        bias = Tensor([channels], np.int32, Quantization([scale * SCALE], [0]), offsets)
        options = Options("Conv2DOptions", padding=Padding.SAME, stride_h=1, stride_w=1)
        return self.apply("CONV_2D", [x, weights, bias], (*x.shape[:3], channels), options)

    def add(self, a, b):
        return self.apply("ADD", [a, b], a.shape, Options("AddOptions"))

    def minimum(self, a, b):
        return self.apply("MINIMUM", [a, b], a.shape, Options("MaximumMinimumOptions"))

    def max_pool(self, x, stride):
        """Of single pixels. With strides of 7, the NPU takes an image of at most 2048."""
        sizes = {"filter_height": 1, "filter_width": 1, "stride_h": stride, "stride_w": stride}
        shape = (1, -(-x.shape[1] // stride), -(-x.shape[2] // stride), x.shape[3])
        options = Options("Pool2DOptions", padding=Padding.VALID, **sizes)
        return self.apply("MAX_POOL_2D", [x], shape, options)

    def reshape(self, x, *shape):
        return self.apply("RESHAPE", [x], shape, Options("ReshapeOptions", new_shape=shape))

    def reverse(self, x):
        """The width, by an operator that the NPU lacks. Working in place would spoil the result."""
        pixels = np.stack(np.indices(x.shape[:3], np.int32), axis=-1)[:, :, ::-1]
        return self.apply("GATHER_ND", [x, constant(pixels.copy())], x.shape)

    def normalize(self, x):
        """The NPU cannot, though generated C may do it in place."""
        return self.apply("L2_NORMALIZATION", [x], x.shape, Options("L2NormOptions"))


def activation(shape, name, zero_point=0):
    return Tensor(shape, np.int8, Quantization([SCALE], [zero_point]), name=name)


def write_model(folder, make):
    """Returns the file, inputs for it, and what TensorFlow Lite Micro makes of them."""
    net = Net()
    model, inputs = make(net), net.random_inputs()
    (folder / "model.tflite").write_bytes(serialize(model))
    expected = run_tflite_micro(serialize(model), inputs, len(model.outputs))
    return folder / "model.tflite", inputs, expected


def compile_and_compare(folder, make, *options, target="ethos-u55-128"):
    """Runs the compiled .tflite file, and returns the report."""
    model, inputs, expected = write_model(folder, make)
    compile_model(model, target, folder, *options)
    assert_same_outputs(run_model(folder / "net.tflite", inputs, "reference"), expected)
    return json.loads((folder / "report.json").read_text())


def npu_only(net):
    x = net.reshape(net.input(1, 12 * 10 * 3), 1, 12, 10, 3)
    return net.model(net.reshape(net.conv(net.conv(x, 24), 5), 1, 600))


def sandwich(net):
    return net.model(net.conv(net.normalize(net.conv(net.input(1, 9, 7, 3), 8)), 5))


def processor_at_both_ends(net):
    return net.model(net.reverse(net.conv(net.reverse(net.input(1, 5, 7, 3)), 6)))


def skip_connections(net):
    """Tensors of each side stay alive while the other side works."""
    x = net.input(1, 8, 8, 8)
    early = net.reverse(x)
    first = net.conv(net.conv(early, 32), 8)
    second = net.conv(net.conv(net.reverse(first), 32), 8)
    return net.model(net.add(net.add(second, first), x), net.normalize(early), first)


def merged_reshapes(net):
    """Rules merge the reshapes, but the file has no operator for the merged one."""
    x = net.reverse(net.conv(net.input(1, 6, 4, 4), 4))
    x = net.normalize(net.reshape(net.reshape(x, 1, 96), 1, 3, 4, 8))
    return net.model(net.conv(net.reshape(net.reshape(x, 96), 1, 4, 6, 4), 3))


def repeated_outputs(net):
    """The two sums become one node, and the input is an output too."""
    x = net.input(1, 4, 4, 8)
    y = net.conv(x, 8)
    return net.model(net.add(x, y), net.add(x, y), x)


def twin_operators(net):
    """The reversals become one node, whose input the NPU is then free to overwrite."""
    x = net.conv(net.input(1, 6, 6, 8), 8)
    first = net.conv(net.reverse(x), 8)
    return net.model(net.add(net.normalize(first), net.reverse(x)))


def twin_outputs(net):
    """Each twin is an output of the file, so both operators stay."""
    x = net.conv(net.input(1, 6, 6, 8), 8)
    first = net.reverse(x)
    return net.model(first, net.conv(net.conv(first, 16), 8), net.reverse(x))


def tower(net):
    """Each layer has a name, and each convolution a zero point that no other result has.

    The table is fused into the layer before it, and a U85 chains the sum to the layer before that.
    """

    stem = net.call("stem", 1).conv(net.input(1, 24, 20, 3), 8)
    wide = net.call("wide", 2).conv(stem, 48)
    curve = net.call("curve").apply("TANH", [wide], wide.shape)
    middle = net.call("middle", 3).conv(curve, 32, size=1)
    narrow = net.call("narrow", 4).conv(middle, 8)
    total = net.call("total", 5).add(narrow, stem)
    return net.model(net.call("head", 6).conv(total, 5))


# With the operators that the compiled file should have.
MODELS = {
    npu_only: ["ethos-u"],
    sandwich: ["ethos-u", "L2_NORMALIZATION", "ethos-u"],
    processor_at_both_ends: ["GATHER_ND", "ethos-u", "GATHER_ND"],
    skip_connections: ["GATHER_ND", "ethos-u", "GATHER_ND", "ethos-u", "L2_NORMALIZATION"],
    merged_reshapes: ["ethos-u", "GATHER_ND", "RESHAPE", "RESHAPE", "L2_NORMALIZATION", "ethos-u"],
    repeated_outputs: ["ethos-u"],
    twin_operators: ["ethos-u", "GATHER_ND", "ethos-u", "L2_NORMALIZATION", "ethos-u"],
    twin_outputs: ["ethos-u", "GATHER_ND", "GATHER_ND", "ethos-u"],
}
