"""Turns what a caller passes into the arrays that a model takes.

A `Port` is an input as `regraft inspect --json` describes it.
"""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._errors import UsageError

Port = dict[str, Any]


def _wrong_inputs(ports: Sequence[Port], given: object) -> UsageError:
    return UsageError(f"The model takes the inputs {[p['name'] for p in ports]}, but got {given}.")


def in_order(inputs: object, ports: Sequence[Port]) -> list[ArrayLike]:
    if isinstance(inputs, Mapping):
        if set(inputs) != {port["name"] for port in ports}:
            raise _wrong_inputs(ports, list(inputs))
        return [inputs[port["name"]] for port in ports]
    # An array is one input, and never a list of its rows.
    if isinstance(inputs, np.ndarray | np.generic):
        inputs = [inputs]
    if not isinstance(inputs, Sequence) or isinstance(inputs, str | bytes):
        raise TypeError(f"inputs must be a list or a dict of arrays, not {type(inputs).__name__}.")
    if len(inputs) != len(ports):
        raise _wrong_inputs(ports, f"a list of {len(inputs)}")
    return list(inputs)


def converted(value: ArrayLike, port: Port) -> NDArray[Any]:
    """A float input gets the nearest values. For any other, no value may change."""
    given = np.asarray(value)
    dtype = np.dtype(port["dtype"])
    subject = f"The input {port['name']!r} is {dtype}"
    if given.dtype.kind not in "biuf":
        raise UsageError(f"{subject}, but got an array of {given.dtype}.")
    if given.dtype.kind == "f" and (quant := port["quant"]):
        # Whole floats could be real values or stored ones.
        raise UsageError(
            f"{subject} with the scales {quant['scales']} and zero points {quant['zero_points']}, "
            f"but got {given.dtype}. Pass round(x / scale) + zero_point, clipped, as {dtype}."
        )
    with np.errstate(all="ignore"):
        array = given.astype(dtype, order="C", copy=False)
        is_lost = np.isinf(array) & ~np.isinf(given) if dtype.kind == "f" else array != given
    if is_lost.any():
        raise UsageError(f"{subject}, which cannot hold {given[is_lost][0]}.")
    return array


def save(path: Path, value: ArrayLike, port: Port | None) -> None:
    np.save(path, value if port is None else converted(value, port), allow_pickle=False)
