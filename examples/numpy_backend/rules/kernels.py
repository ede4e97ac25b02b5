import numpy as np
import numpy.typing as npt

Array = npt.NDArray[np.float32]


def windows(x: Array, size: tuple[int, ...], down: int, across: int) -> Array:
    """[batch, channels, rows, columns, *size]"""
    view = np.lib.stride_tricks.sliding_window_view(x, size, axis=(2, 3))
    return view[:, :, ::down, ::across]


def conv2d(x: Array, w: Array, b: Array | None, y: Array, groups: int, *geometry: int) -> None:
    down, across, top, left, bottom, right = geometry
    padded = np.pad(x, [(0, 0), (0, 0), (top, bottom), (left, right)])
    inputs = np.split(windows(padded, w.shape[2:], down, across), groups, axis=1)
    for part, filters, out in zip(inputs, np.split(w, groups), np.split(y, groups, 1), strict=True):
        out[...] = np.einsum("ncyxhw,mchw->nmyx", part, filters)
    if b is not None:
        y += b[:, None, None]


def max_pool2d(x: Array, y: Array, height: int, width: int, down: int, across: int) -> None:
    y[...] = windows(x, (height, width), down, across).max(axis=(4, 5))


def gemm(a: Array, b: Array, c: Array | None, y: Array, flip_a: int, flip_b: int) -> None:
    y[...] = (a.T if flip_a else a) @ (b.T if flip_b else b) + (0 if c is None else c)


def add(a: Array, b: Array, y: Array) -> None:
    y[...] = a + b


def relu(x: Array, y: Array) -> None:
    y[...] = np.maximum(x, 0)


def softmax(x: Array, y: Array, axis: int) -> None:
    powers = np.exp(x - x.max(axis, keepdims=True))
    y[...] = powers / powers.sum(axis, keepdims=True)


def reshape(x: Array, y: Array) -> None:
    y[...] = x.reshape(y.shape)
