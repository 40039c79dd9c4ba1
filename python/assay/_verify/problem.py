"""An operator, its reference and one set of their inputs."""

import dataclasses
import enum
import importlib
import inspect
import numbers
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from assay import _engine
from assay._arguments import type_name
from assay._verify import trees
from assay._verify.library import (
    FLOATS,
    Array,
    Arrays,
    Guarded,
    Layout,
    Library,
    Operator,
    number_type,
    shape_of_parts,
    size_of,
)
from assay._verify.rounding import Rounding
from assay._verify.with_jax import Jax
from assay._verify.with_numpy import NumPy

if TYPE_CHECKING:
    from assay._verify.parameters import Parameter, Parameters

Key = int | str
Function = Callable[..., object]


class Kept(enum.IntEnum):
    """Which of a module's parameters keep their given values."""

    none = 0
    most = 1  # all but the constant ones that the operator has a copy of, such as a new norm's
    all = 2


@dataclass(kw_only=True)
class Request:
    """What all the problems of one verification share."""

    fn: Function
    reference: Function
    truth: Function
    pin: Sequence[Key] = ()
    ranges: Mapping[Key, tuple[float, float]] = dataclasses.field(default_factory=dict)
    backward: bool = False
    precision: str | None = None
    seed: int = 0
    parameters: "Parameters | None" = None
    kept: Kept = Kept.none
    judges_buffers: bool = False
    # These are found out on the way.
    has_dropout: bool = False
    is_random: bool = False
    caches_weights: bool = False
    devices: _engine.Devices = dataclasses.field(default_factory=_engine.Devices)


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
    parameter: "Parameter | None" = None
    is_cotangent: bool = False


class Problem:
    def __init__(self, request: Request, inputs: object) -> None:
        self.request = request
        self.library = library_of(inputs)
        self.draws = _engine.Inputs()
        self.inputs: list[Input] = []
        self.changed: set[int] = set()  # the inputs that the reference writes
        self.written: set[int] = set()  # the buffers that it writes
        self.batch: Batch | None = None  # set if the reference is run on a sample of the rows
        self.f16_peak: float | None = None  # on the given inputs
        self.terms: float | None = None
        self.guarded: dict[int, Guarded] = {}  # the operator's latest inputs
        self.calls = 0
        self._places: dict[int, int] = {}  # an array that is passed twice stays one array
        self._arguments: Any = inputs if isinstance(inputs, Mapping | list | tuple) else (inputs,)
        self._add_arguments()
        for parameter in request.parameters.all if request.parameters else ():
            is_pinned = not parameter.is_drawn or bool({"parameters", parameter.name} & set(request.pin))
            role = _engine.Role.pinned if is_pinned else _engine.Role.parameter
            usual = (2.0**-4, 4.0) if parameter.name.endswith("running_var") else None
            added = self._add(
                parameter.name, parameter.given, role, request.ranges.get(parameter.name, usual)
            )
            added.parameter = parameter
            added.is_exact |= not parameter.is_drawn
        self._cotangents: dict[str, int] = {}
        if request.backward:
            self._add_cotangents()

    def _add_arguments(self) -> None:
        request, named = self.request, isinstance(self._arguments, Mapping)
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
                if self.library.owns(value) and id(value) not in self._places:
                    self._places[id(value)] = len(self.inputs)
                    self._add(name + path, value, role, request.ranges.get(name, request.ranges.get(place)))

    def _add(self, name: str, given: Array, role: _engine.Role, bounds: tuple[float, float] | None) -> Input:
        library, place = self.library, len(self.inputs)
        if "sparse" in str(getattr(given, "layout", "")):
            raise TypeError(f"{name} is sparse: pass its indices and values as arrays")
        host = library.on_host(library.bytes_of(given))
        kind = number_type(given.dtype)
        self.draws.add(host, kind or "u8", shape_of_parts(given) if kind else [size_of(host)], role, bounds)
        is_exact = self.draws.is_exact(place)
        if bounds and kind not in FLOATS:
            raise ValueError(f"ranges names {name}, but only floating-point inputs are drawn")
        is_drawn = not is_exact and role != _engine.Role.pinned
        self.inputs.append(Input(name, given, is_drawn, is_exact, self.draws.is_constant(place)))
        return self.inputs[-1]

    def _add_cotangents(self) -> None:
        given = [entry.given for entry in self.inputs]
        arrays = self.copies_of(given)
        with self.running():
            results = self._forward(self.request.reference)(arrays)
        # Gradients flow back from an input that is changed in place, even if it is not returned.
        results |= {
            self.changed_name(place): arrays[place]
            for place in self.arguments()
            if not self.library.is_same(arrays[place], given[place])
            and not any(self.library.shares_memory(result, arrays[place]) for result in results.values())
        }
        for name, result in results.items():
            if number_type(result.dtype) in FLOATS and size_of(result) > 0:
                self._cotangents[name] = len(self.inputs)
                like = self.library.copy(result)
                self._add(
                    f"the cotangent of {name or 'the result'}", like, _engine.Role.cotangent, None
                ).is_cotangent = True
        if not self._cotangents or not self._differentiated():
            raise ValueError(
                "backward=True needs a floating-point result, and a floating-point input or parameter"
            )

    def _differentiated(self) -> dict[str, int]:
        """A parameter is left out if the operator has it in another form."""
        parameters = self.request.parameters

        def has_gradient(parameter: "Parameter") -> bool:
            if (own := parameter.copy) is None:
                return bool(parameter.tensor.requires_grad and parameters and not parameters.unmatched)
            return bool(
                parameter.tensor.requires_grad and own.requires_grad and own.shape == parameter.given.shape
            )

        return {
            f"the gradient of {entry.name}": place
            for place, entry in enumerate(self.inputs)
            if (
                has_gradient(entry.parameter)
                if entry.parameter
                else entry.is_drawn and not entry.is_cotangent
            )
        }

    def keeps(self, entry: Input) -> bool:
        is_in_doubt = entry.is_constant and entry.parameter is not None and entry.parameter.copy is not None
        return entry.parameter is not None and self.request.kept >= (Kept.all if is_in_doubt else Kept.most)

    def drawn(self, draw: _engine.Draw) -> list[Array]:
        values = []
        for place, entry in enumerate(self.inputs):
            if not entry.is_drawn or self.keeps(entry):
                values.append(entry.given)
                continue
            flat = self.library.copy(self.library.bytes_of(entry.given))
            self.draws.fill(place, draw, flat, self.request.devices)
            array = self.library.from_bytes(flat, entry.given)
            # Elements that share memory, as in an expanded array, can hold only one value.
            overlaps = self.library.has_own_layout(entry.given)
            values.append(self.library.holding(entry.given, array, Layout.given).array if overlaps else array)
        return values

    def rewind(self) -> bool:
        return self.request.parameters is not None and self.request.parameters.rewind()

    def copies_of(self, values: list[Array]) -> list[Array]:
        """What the reference is called with."""
        self.rewind()
        copies = []
        for entry, array in zip(self.inputs, values, strict=True):
            if entry.parameter:
                entry.parameter.tensor.data.copy_(array)
                copies.append(entry.parameter.tensor)
            elif array.shape == entry.given.shape and self.library.has_own_layout(entry.given):
                copies.append(self.library.holding(entry.given, array, Layout.given).array)
            else:
                copies.append(self.library.copy(array))
        return copies

    def guarded_copies_of(self, values: list[Array], layout: Layout) -> list[Array]:
        """What the operator is called with. Two calls in three get the last one's arrays, with new values."""
        self.calls += 1
        self.load_operator(values)
        copies = []
        for place, (entry, array) in enumerate(zip(self.inputs, values, strict=True)):
            if parameter := entry.parameter:
                copies.append(parameter.tensor if parameter.copy is None else parameter.copy)
                continue
            like = entry.given if array.shape == entry.given.shape else array
            earlier = self.guarded.get(place)
            if earlier and self.calls % 3 and (earlier.layout, earlier.array.shape) == (layout, array.shape):
                self.library.write(earlier, array)
            else:
                self.guarded[place] = self.library.holding(like, array, layout)
            copies.append(self.guarded[place].array)
        return copies

    def load_operator(self, values: list[Array]) -> None:
        """Gives it these weights. One that caches them is renewed, and called once on the given inputs."""
        request = self.request
        if request.parameters is None:
            return

        def load(*, only_state: bool = False) -> None:
            self.rewind()
            for entry, array in zip(self.inputs, values, strict=True):
                if entry.parameter and (entry.parameter.is_state or not only_state):
                    entry.parameter.tensor.data.copy_(array)
                    entry.parameter.load_copy(array)

        if request.caches_weights:
            request.parameters.renew_operator()
        load()
        if request.caches_weights:
            with self.running():
                self._forward(request.fn)([self.library.copy(entry.given) for entry in self.inputs])
            load(only_state=True)

    @contextmanager
    def running(self, *, strictly: bool = True, is_truth: bool = False) -> Iterator[None]:
        request = self.request
        with (
            self.library.running(strictly=strictly, without_dropout=request.has_dropout and not is_truth),
            self.library.seeded(request.seed) if request.is_random else nullcontext(),
        ):
            yield

    def operator(self, fn: Function) -> Operator:
        if not self.request.backward:
            return self._forward(fn)

        def forward(arrays: list[Array]) -> Arrays:
            changed = {self.changed_name(place): arrays[place] for place in self.arguments()}
            return self._forward(fn)(arrays) | {
                name: array for name, array in changed.items() if name in self._cotangents
            }

        return lambda arrays: self.library.with_gradients(
            forward,
            arrays,
            self._differentiated(),
            {name: arrays[place] for name, place in self._cotangents.items()},
        )

    def _forward(self, fn: Function) -> Operator:
        def run(arrays: list[Array]) -> Arrays:
            args, options = self.bound(arrays)
            return self.results_in(fn(*args, **options))

        return run

    def bound(self, arrays: list[Array]) -> tuple[Sequence[object], dict[str, object]]:
        """The positional and keyword arguments, with these arrays in place of the given ones."""
        bound = trees.mapped(
            self._arguments,
            lambda _, value: arrays[self._places[id(value)]] if id(value) in self._places else value,
        )
        return ((), bound) if isinstance(bound, dict) else (bound, {})

    def results_in(self, returned: object) -> Arrays:
        results = {
            f"output{path}": self.library.array_of(value) if _is_scalar(value) else value
            for path, value in trees.leaves(returned).items()
            if value is not None and not isinstance(value, str)
        }
        return {"": next(iter(results.values()))} if len(results) == 1 else results

    def truth(self, values: list[Array], rounding: Rounding, watched: Sequence[int]) -> Arrays:
        """The reference's results in f64, with the watched inputs as it leaves them."""
        operator = self.operator(self.request.truth)

        def run(arrays: list[Array]) -> Arrays:
            results = operator(arrays) | {self.changed_name(place): arrays[place] for place in watched}
            return results | self.buffers(of_operator=False)

        rounding.terms = self.terms or 1
        with self.running(is_truth=True):
            results = self.library.truth(
                run, self.copies_of(values), [not entry.is_exact for entry in self.inputs], rounding
            )
        with self.library.in_f64():
            return {
                name: self.library.widened(result)
                for name, result in results.items()
                if self.library.owns(result)
            }

    def note_written_buffers(self, values: list[Array]) -> None:
        """Called after the reference has run on these values."""
        parameters = self.request.parameters
        for place, entry in enumerate(self.inputs):
            if parameters and entry.parameter and entry.parameter.is_state and self.request.judges_buffers:
                now = parameters.current(entry.parameter.tensor)
                # One that has changed its shape is a cache.
                if getattr(now, "shape", None) == entry.given.shape and not self.library.is_same(
                    now, values[place]
                ):
                    self.written.add(place)

    def buffers(self, *, of_operator: bool) -> Arrays:
        """Returns those that the reference writes and the operator has too, as the latest call left them."""
        parameters = self.request.parameters
        return {
            self.changed_name(place): parameters.state_of_operator(parameter)
            if of_operator
            else parameters.current(parameter.tensor)
            for place in sorted(self.written)
            if parameters and (parameter := self.inputs[place].parameter) and parameter.is_held
        }

    def changed_name(self, place: int) -> str:
        return f"{self.inputs[place].name} after the call"

    def arguments(self) -> list[int]:
        """The places of the inputs that are passed to the call."""
        return list(self._places.values())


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


def _is_scalar(value: object) -> bool:
    numpy = sys.modules.get("numpy")
    return isinstance(value, numbers.Number) or (numpy is not None and isinstance(value, numpy.generic))


def _argument_names(reference: Function, count: int) -> list[str]:
    names: list[str] = []
    with suppress(TypeError, ValueError):  # a built-in can have no signature
        parameters = inspect.signature(getattr(reference, "forward", reference)).parameters.values()
        names = [found.name for found in parameters if found.kind <= found.POSITIONAL_OR_KEYWORD]
    return [*names, *(f"inputs[{place}]" for place in range(len(names), count))][:count]
