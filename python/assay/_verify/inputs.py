"""The arrays that an operator is given, and the new values that are drawn for them."""

import importlib
import inspect
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from assay import _engine
from assay._arguments import type_name
from assay._verify import trees
from assay._verify.library import FLOATS, Array, Layout, Library, number_type, shape_of_parts, size_of
from assay._verify.request import Function, Kept, Request
from assay._verify.with_jax import Jax
from assay._verify.with_numpy import NumPy

if TYPE_CHECKING:
    from assay._verify.parameters import Parameter


def library_of(inputs: object) -> Library:
    values = trees.leaves(inputs).values()
    found: list[Library] = [NumPy(module) for name in ("cupy", "numpy") if (module := sys.modules.get(name))]
    if jax := sys.modules.get("jax"):
        found.insert(0, Jax(jax))
    if torch := sys.modules.get("torch"):
        found.insert(0, importlib.import_module("assay._verify.with_torch").Torch(torch))
    for library in found:
        if any(library.owns(value) for value in values):
            return library
    kinds = ", ".join(sorted({type_name(value) for value in values})) or "nothing"
    raise TypeError(f"inputs must hold an array of PyTorch, NumPy, CuPy or JAX, but they hold {kinds}")


@dataclass
class Input:
    name: str
    given: Array
    is_drawn: bool = False
    is_exact: bool = True
    is_constant: bool = False
    is_pinned: bool = False
    parameter: "Parameter | None" = None
    is_cotangent: bool = False


class Inputs(list[Input]):
    """The arrays among the arguments, then a module's parameters, then any cotangents.

    An input's place is its index here, and in every list of values.
    """

    def __init__(self, request: Request, library: Library, arguments: object) -> None:
        self.draws = _engine.Inputs()
        self._request = request
        self._library = library
        self._places: dict[int, int] = {}  # an array that is passed twice stays one array
        self._arguments: Any = arguments if isinstance(arguments, Mapping | list | tuple) else (arguments,)
        self._add_arguments()
        for parameter in request.parameters.all if request.parameters else ():
            self._add_parameter(parameter)

    def _add_parameter(self, parameter: "Parameter") -> None:
        request = self._request
        is_pinned = not parameter.is_drawn or bool({"parameters", parameter.name} & set(request.pin))
        role = _engine.Role.pinned if is_pinned else _engine.Role.parameter
        usual = (2.0**-4, 4.0) if parameter.name.endswith("running_var") else None
        added = self.add(parameter.name, parameter.given, role, request.ranges.get(parameter.name, usual))
        added.parameter = parameter
        added.is_exact |= not parameter.is_drawn

    def _add_arguments(self) -> None:
        request, named = self._request, isinstance(self._arguments, Mapping)
        names = (
            [*self._arguments]
            if isinstance(self._arguments, Mapping)
            else _argument_names(request.reference, len(self._arguments))
        )
        known = {*names, *range(len(names))}
        known |= (
            {"parameters", *(parameter.name for parameter in request.parameters.all)}
            if request.parameters
            else set()
        )
        for option, keys in (("pin", request.pin), ("ranges", request.ranges)):
            for key in set(keys) - known:
                raise ValueError(
                    f"{option} names {key!r}, which is no input: give a position, or one of "
                    + ", ".join(names)
                )
        for place, name in enumerate(names):
            role = _engine.Role.pinned if {place, name} & set(request.pin) else _engine.Role.data
            for path, value in trees.leaves(self._arguments[name if named else place]).items():
                if self._library.owns(value) and id(value) not in self._places:
                    self._places[id(value)] = len(self)
                    self.add(name + path, value, role, request.ranges.get(name, request.ranges.get(place)))

    def add(self, name: str, given: Array, role: _engine.Role, bounds: tuple[float, float] | None) -> Input:
        library, place = self._library, len(self)
        if "sparse" in str(getattr(given, "layout", "")):
            raise TypeError(f"{name} is sparse: pass its indices and values as arrays")
        host = library.on_host(library.bytes_of(given))
        kind = number_type(given.dtype)
        self.draws.add(host, kind or "u8", shape_of_parts(given) if kind else [size_of(host)], role, bounds)
        is_exact = self.draws.is_exact(place)
        if bounds and kind not in FLOATS:
            raise ValueError(f"ranges names {name}, but only floating-point inputs are drawn")
        is_pinned = role == _engine.Role.pinned
        is_drawn = not (is_exact or is_pinned)
        self.append(Input(name, given, is_drawn, is_exact, self.draws.is_constant(place), is_pinned))
        return self[-1]

    def keeps(self, entry: Input) -> bool:
        is_in_doubt = entry.is_constant and entry.parameter is not None and entry.parameter.copy is not None
        return entry.parameter is not None and self._request.kept >= (Kept.all if is_in_doubt else Kept.most)

    def drawn(self, draw: _engine.Draw) -> list[Array]:
        values = []
        for place, entry in enumerate(self):
            if not entry.is_drawn or self.keeps(entry):
                values.append(entry.given)
                continue
            flat = self._library.copy(self._library.bytes_of(entry.given))
            self.draws.fill(place, draw, flat, self._request.devices)
            values.append(self.array_of(entry, flat))
        return values

    def array_of(self, entry: Input, flat: Array) -> Array:
        """Makes an array like the given one from bytes."""
        array = self._library.from_bytes(flat, entry.given)
        # Elements that share memory, as in an expanded array, can hold only one value.
        overlaps = self._library.has_own_layout(entry.given)
        return self._library.holding(entry.given, array, Layout.given).array if overlaps else array

    def has_drawn(self) -> bool:
        return any(entry.is_drawn for entry in self)

    def bound(self, arrays: list[Array]) -> tuple[Sequence[object], dict[str, object]]:
        """The positional and keyword arguments, with these arrays in place of the given ones."""
        bound = trees.mapped(
            self._arguments,
            lambda _, value: arrays[self._places[id(value)]] if id(value) in self._places else value,
        )
        return ((), bound) if isinstance(bound, dict) else (bound, {})

    def arguments(self) -> list[int]:
        """The places of the inputs that are passed to the call."""
        return list(self._places.values())

    def changed_name(self, place: int) -> str:
        return f"{self[place].name} after the call"


@dataclass
class Batch:
    """The inputs along whose first axis the reference treats each row by itself."""

    places: Sequence[int]
    rows: int
    sample: int  # how many of them the reference is run on

    def rows_of(self, library: Library, values: list[Array], rows: list[int]) -> list[Array]:
        return [
            library.take_rows(array, rows) if place in self.places else array
            for place, array in enumerate(values)
        ]


def _argument_names(reference: Function, count: int) -> list[str]:
    names: list[str] = []
    with suppress(TypeError, ValueError):  # a built-in can have no signature
        parameters = inspect.signature(getattr(reference, "forward", reference)).parameters.values()
        names = [found.name for found in parameters if found.kind <= found.POSITIONAL_OR_KEYWORD]
    return [*names, *(f"inputs[{place}]" for place in range(len(names), count))][:count]
