"""Trains the digit classifier, and writes its models and samples beside this file."""

from pathlib import Path

import numpy as np
import onnx
from numpy.typing import NDArray
from sklearn.datasets import load_digits

from export_onnx import channels_first, to_onnx
from export_tflite import to_tflite
from layers import (
    Array,
    Conv,
    Dense,
    Depthwise,
    Flatten,
    Layer,
    MaxPool,
    Softmax,
    WeightedLayer,
    activations,
)
from tflite_builder import serialize
from tflite_quantizer import stored_values

Labels = NDArray[np.int64]

FOLDER = Path(__file__).parent
SEED = 0
HELD_OUT = 360
SAMPLES = 5
EPOCHS = 30
BATCH = 32
LEARNING_RATE = 0.03
MOMENTUM = 0.9


def new_network(rng: np.random.Generator) -> list[Layer]:
    return [
        Conv(rng, size=3, depth=1, channels=16),
        Depthwise(rng, size=3, channels=16),
        Conv(rng, size=1, depth=16, channels=24),
        MaxPool(),
        Flatten(),
        Dense(rng, depth=4 * 4 * 24, units=10),
        Softmax(),
    ]


def backpropagate(network: list[Layer], images: Array, labels: Labels) -> None:
    """Leaves the gradients of the mean cross-entropy in the layers."""
    values = activations(network, images)
    truth = np.eye(10, dtype=np.float32)[labels]
    gradient = np.asarray(-truth / values[-1].clip(min=1e-20) / len(labels), np.float32)
    for index, layer in reversed(list(enumerate(network))):
        gradient = layer.backward(values[index], values[index + 1], gradient)


def train(network: list[Layer], images: Array, labels: Labels, rng: np.random.Generator) -> None:
    """Stochastic gradient descent with momentum, at a rate that falls to zero."""
    weighted = [layer for layer in network if isinstance(layer, WeightedLayer)]
    parameters = [array for layer in weighted for array in (layer.weights, layer.bias)]
    velocities = [np.zeros_like(array) for array in parameters]
    for epoch in range(EPOCHS):
        rate = LEARNING_RATE * (1 - epoch / EPOCHS)
        for batch in np.array_split(rng.permutation(len(images)), len(images) // BATCH):
            backpropagate(network, images[batch], labels[batch])
            gradients = [array for layer in weighted for array in layer.gradients]
            for array, velocity, gradient in zip(parameters, velocities, gradients, strict=True):
                velocity[:] = MOMENTUM * velocity + gradient
                array -= rate * velocity


def write_samples(kind: str, images: NDArray[np.generic], labels: Labels) -> None:
    """The first image of each of the first few digits, named after that digit."""
    folder = FOLDER / "samples" / kind
    folder.mkdir(parents=True, exist_ok=True)
    for digit in list(dict.fromkeys(labels))[:SAMPLES]:
        np.save(folder / f"{digit}.npy", images[labels == digit][:1])


def split_digits(rng: np.random.Generator) -> tuple[Array, Labels, Array, Labels]:
    """The images and labels to train on, and then those that are held out."""
    digits = load_digits()
    order = rng.permutation(len(digits.target))
    images = (digits.images[order, :, :, np.newaxis] / 16).astype(np.float32)
    labels = digits.target[order]
    return images[HELD_OUT:], labels[HELD_OUT:], images[:HELD_OUT], labels[:HELD_OUT]


def main() -> None:
    rng = np.random.default_rng(SEED)
    train_images, train_labels, test_images, test_labels = split_digits(rng)
    network = new_network(rng)
    train(network, train_images, train_labels, rng)
    right = np.sum(activations(network, test_images)[-1].argmax(1) == test_labels)
    print(f"The float model gets {right} of {HELD_OUT} held-out images right.")

    onnx.save(to_onnx(network, train_images), FOLDER / "digits.onnx")
    write_samples("float32", channels_first(test_images), test_labels)
    quantized = to_tflite(network, train_images)
    (FOLDER / "digits.tflite").write_bytes(serialize(quantized))
    write_samples("int8", stored_values(test_images, quantized.inputs[0]), test_labels)


if __name__ == "__main__":
    main()
