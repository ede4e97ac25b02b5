"""The layers of the network, with their gradients. Images and weights are in TFLite's layouts."""

from abc import ABC, abstractmethod

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

Array = NDArray[np.float32]


class Layer(ABC):
    @abstractmethod
    def forward(self, x: Array) -> Array: ...

    @abstractmethod
    def backward(self, x: Array, y: Array, dy: Array) -> Array:
        """Turns the loss's gradient at the output `y` into its gradient at the input `x`."""


class WeightedLayer(Layer):
    """`backward` also leaves the gradients of the weights and the bias in `gradients`."""

    def __init__(self, rng: np.random.Generator, shape: tuple[int, ...], channels: int) -> None:
        fan_in = np.prod(shape) / channels
        self.weights: Array = rng.normal(0, np.sqrt(2 / fan_in), shape).astype(np.float32)
        self.bias: Array = np.zeros(channels, np.float32)
        self.gradients: tuple[Array, ...] = ()


class Conv(WeightedLayer):
    """A convolution that keeps the image's size, then ReLU."""

    def __init__(self, rng: np.random.Generator, size: int, depth: int, channels: int) -> None:
        super().__init__(rng, (channels, size, size, depth), channels)
        self.size = size

    def forward(self, x: Array) -> Array:
        total = _einsum("nhwcij,mijc->nhwm", _windows(x, self.size), self.weights)
        return (total + self.bias).clip(min=0)

    def backward(self, x: Array, y: Array, dy: Array) -> Array:
        dy = dy * (y > 0)
        self.gradients = _einsum("nhwcij,nhwm->mijc", _windows(x, self.size), dy), dy.sum((0, 1, 2))
        return _einsum("nhwmij,mijc->nhwc", _windows(dy, self.size), self.weights[:, ::-1, ::-1])


class Depthwise(WeightedLayer):
    """The same, with each channel on its own."""

    def __init__(self, rng: np.random.Generator, size: int, channels: int) -> None:
        super().__init__(rng, (1, size, size, channels), channels)
        self.size = size

    def forward(self, x: Array) -> Array:
        total = _einsum("nhwcij,ijc->nhwc", _windows(x, self.size), self.weights[0])
        return (total + self.bias).clip(min=0)

    def backward(self, x: Array, y: Array, dy: Array) -> Array:
        dy = dy * (y > 0)
        weights_gradient = _einsum("nhwcij,nhwc->ijc", _windows(x, self.size), dy)
        self.gradients = weights_gradient[np.newaxis], dy.sum((0, 1, 2))
        return _einsum("nhwcij,ijc->nhwc", _windows(dy, self.size), self.weights[0, ::-1, ::-1])


class MaxPool(Layer):
    """Halves the height and the width."""

    def forward(self, x: Array) -> Array:
        batch, height, width, channels = x.shape
        return np.asarray(x.reshape(batch, height // 2, 2, width // 2, 2, channels).max((2, 4)))

    def backward(self, x: Array, y: Array, dy: Array) -> Array:
        return np.where(x == y.repeat(2, 1).repeat(2, 2), dy.repeat(2, 1).repeat(2, 2), 0)


class Flatten(Layer):
    def forward(self, x: Array) -> Array:
        return x.reshape(len(x), -1)

    def backward(self, x: Array, y: Array, dy: Array) -> Array:
        return dy.reshape(x.shape)


class Dense(WeightedLayer):
    def __init__(self, rng: np.random.Generator, depth: int, units: int) -> None:
        super().__init__(rng, (units, depth), units)

    def forward(self, x: Array) -> Array:
        return x @ self.weights.T + self.bias

    def backward(self, x: Array, y: Array, dy: Array) -> Array:
        self.gradients = dy.T @ x, dy.sum(0)
        return dy @ self.weights


class Softmax(Layer):
    def forward(self, x: Array) -> Array:
        powers = np.exp(x - x.max(1, keepdims=True))
        return np.asarray(powers / powers.sum(1, keepdims=True))

    def backward(self, x: Array, y: Array, dy: Array) -> Array:
        return np.asarray(y * (dy - (dy * y).sum(1, keepdims=True)))


def activations(network: list[Layer], images: Array) -> list[Array]:
    """The input, then the output of each layer."""
    values = [images]
    for layer in network:
        values.append(layer.forward(values[-1]))
    return values


def _windows(x: Array, size: int) -> Array:
    """The neighbourhood of each pixel, as [batch, height, width, channel, size, size]."""
    margin = (size // 2, size // 2)
    return sliding_window_view(np.pad(x, [(0, 0), margin, margin, (0, 0)]), (size, size), (1, 2))


def _einsum(subscripts: str, a: Array, b: Array) -> Array:
    return np.asarray(np.einsum(subscripts, a, b, optimize=True))
