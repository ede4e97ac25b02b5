"""Turns the arguments of a function into a command line, and the files that it needs."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any, Literal, TypeAlias, TypedDict

from . import _program
from ._errors import UsageError

if TYPE_CHECKING:
    from numpy.typing import ArrayLike
    from onnx import ModelProto

    from ._arrays import Port

AnyPath: TypeAlias = str | os.PathLike[str]
Paths: TypeAlias = AnyPath | Iterable[AnyPath]
Model: TypeAlias = "AnyPath | ModelProto"
Samples: TypeAlias = "AnyPath | Mapping[str, AnyPath | ArrayLike] | Iterable[Any]"
IoForm: TypeAlias = Literal["integer", "channels-last"]


class Options(TypedDict, total=False):
    """The keyword arguments of each function that takes a model. None is the same as absent."""

    host: str | None
    rules: Paths | None
    disable: str | Iterable[str] | None
    allow_inexact: bool | None
    signature: str | None
    shapes: Mapping[str, Sequence[int]] | None
    constants: Mapping[str, ArrayLike] | None
    states: Mapping[str, str] | None
    grids: Mapping[str, str | tuple[str, float]] | None
    io: IoForm | Iterable[IoForm] | None
    optimize: Literal["speed", "ram"] | None
    ram_limit: int | str | None
    flags: Mapping[str, Paths | float | bool | None] | None


def absolute(path: AnyPath) -> str:
    """The program cannot mistake such a path for an option."""
    return str(Path(path).absolute())


def existing(paths: Paths | None) -> list[str]:
    """Raises FileNotFoundError, or another OSError, as opening the files would."""
    if paths is None:
        return []
    if isinstance(paths, str | os.PathLike):
        Path(paths).stat()
        return [absolute(paths)]
    return [each for path in paths for each in existing(Path(path))]


def flag(name: str, value: object) -> list[str]:
    if value is None or value is False:
        return []
    if value is True:
        return [f"--{name}"]
    if isinstance(value, Iterable) and not isinstance(value, str | bytes):
        return repeated(name, value)
    text = absolute(value) if isinstance(value, os.PathLike) else str(value)
    if not text:
        # The program would take the next word for the value.
        raise UsageError(f"--{name} has an empty value.")
    return [f"--{name}={text}"]


def repeated(name: str, values: Iterable[object]) -> list[str]:
    return [word for value in values for word in flag(name, value)]


def _listed(parts: str | Iterable[object]) -> str:
    return parts if isinstance(parts, str) else ",".join(map(str, parts))


def _option_name(key: str) -> str:
    return key.removeprefix("--").replace("_", "-")


def _interface_flags(options: Options) -> list[str]:
    grids = options.get("grids") or {}
    forms = options.get("io") or []
    return [
        *repeated("grid", (f"{name}={_listed(grid)}" for name, grid in grids.items())),
        *repeated("io", [forms] if isinstance(forms, str) else forms),
    ]


def _plain_flags(options: Options) -> list[str]:
    disable = options.get("disable") or []
    shapes = options.get("shapes") or {}
    states = options.get("states") or {}
    single = [
        ("allow-inexact", bool(options.get("allow_inexact"))),
        ("host", options.get("host")),
        ("optimize", options.get("optimize")),
        ("ram-limit", options.get("ram_limit")),
        *(options.get("flags") or {}).items(),
    ]
    return [
        *repeated("disable", [disable] if isinstance(disable, str) else disable),
        *repeated("shape", (f"{name}={_listed(shape)}" for name, shape in shapes.items())),
        *repeated("state", (f"{name}={output}" for name, output in states.items())),
        *(word for name, value in single for word in flag(_option_name(name), value)),
    ]


class Request:
    """A model and its options. What is only in memory is saved in `folder`."""

    def __init__(self, model: Model, options: Options, folder: Path) -> None:
        if unknown := options.keys() - Options.__annotations__.keys():
            raise TypeError(
                f"There is no keyword argument {min(unknown)!r}. The common ones are "
                f"{', '.join(Options.__annotations__)}. A back end's own options go in flags, as "
                "in flags={'cycles-per-frame': 1000}."
            )
        self.folder = folder
        # What messages call each saved file.
        self._aliases: dict[str, str] = {}
        self._source = [
            self._model_file(model),
            *repeated("rules", existing(options.get("rules"))),
            *flag("signature", options.get("signature")),
        ]
        self._ends = _interface_flags(options)
        self._flags = _plain_flags(options)
        self._constants = options.get("constants") or {}
        self._states = options.get("states") or {}

    @cached_property
    def interface(self) -> dict[str, Any]:
        return self._inspect(self._ends)

    @cached_property
    def _declared_inputs(self) -> list[Port]:
        """As the model's file has them, whatever `io` makes of them."""
        return list((self._inspect([]) if self._ends else self.interface)["inputs"])

    def call(self, command: str, *words: str) -> _program.Reply:
        constants = [self._constant(name, value) for name, value in self._constants.items()]
        arguments = [*self._source, *self._ends, *self._flags, *repeated("const", constants)]
        return _program.call([command, *arguments, *words], self._aliases)

    def input_flags(self, inputs: object, *, converts: bool = True) -> list[str]:
        """A model that is yet to be quantised has no known dtypes to convert to."""
        from . import _arrays

        gone = {*self._constants, *self._states}
        listed = self.interface["inputs"] if converts else self._declared_inputs
        ports = [port for port in listed if port["name"] not in gone]
        values = zip(_arrays.in_order(inputs, ports), ports, strict=True)
        files = (self._array_file(value, port if converts else None) for value, port in values)
        return repeated("input", files)

    def quantizing_flags(
        self, samples: Samples | None, aim: float | None, accepted: float | None
    ) -> list[str]:
        words = [*flag("snr-aim", aim), *flag("accept-snr", accepted)]
        if samples is None:
            return words
        from ._samples import sample_paths

        def inputs() -> list[Port]:
            return [port for port in self._declared_inputs if port["name"] not in self._constants]

        def new_path(port: Port) -> Path:
            return self._new_file(f"{len(self._aliases)}.samples", f"calibrate[{port['name']!r}]")

        return words + repeated("calibrate", existing(sample_paths(samples, inputs, new_path)))

    def output_names(self) -> list[str]:
        names = (port["name"] for port in self.interface["outputs"])
        return [name for name in names if name not in self._states.values()]

    def _inspect(self, words: Sequence[str]) -> dict[str, Any]:
        reply = _program.call(["inspect", *self._source, *words, "--json"], self._aliases)
        return dict(json.loads(reply.require_success()))

    def _constant(self, name: str, value: ArrayLike) -> str:
        # An input that has an initializer is not listed, but can be made another constant.
        port = next((port for port in self._declared_inputs if port["name"] == name), None)
        return f"{name}={self._array_file(value, port)}"

    def _new_file(self, name: str, alias: str) -> Path:
        self._aliases[str(self.folder / name)] = alias
        return self.folder / name

    def _array_file(self, value: ArrayLike, port: Port | None) -> str:
        from . import _arrays

        path = self._new_file(f"array_{len(self._aliases)}.npy", "the array")
        _arrays.save(path, value, port)
        return str(path)

    def _model_file(self, model: Model) -> str:
        if isinstance(model, str | os.PathLike):
            return existing(model)[0]
        if type(model).__name__ != "ModelProto":
            raise TypeError(f"A model is a path or an onnx.ModelProto, not {type(model).__name__}.")
        for tensor in model.graph.initializer:
            if tensor.data_location == tensor.EXTERNAL:
                raise UsageError(
                    f"The data of {tensor.name!r} is in another file, and a ModelProto does not "
                    "say in which folder. Pass the model's path, or load it with its external data."
                )
        path = self._new_file("model.onnx", "the ModelProto")
        path.write_bytes(model.SerializeToString())
        return str(path)


@contextmanager
def request_for(model: Model, options: Options) -> Iterator[Request]:
    with TemporaryDirectory(prefix="regraft-") as folder:
        yield Request(model, options, Path(folder).absolute())
