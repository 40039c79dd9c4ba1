"""The user's callable and check, as the engine calls them."""

import copy
import functools
import inspect
import numbers
import threading
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, is_dataclass
from types import SimpleNamespace
from typing import Any

from assay import _arguments, _devices, _gpu_arrays, _names
from assay._bindings import Bindings
from assay._errors import Error
from assay._gpu_arrays import Span

Check = Callable[[], object] | Callable[[Any], object]


class _Turns:
    """A process has one trace, so threads take turns to measure."""

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self.inside_timed_call: int | None = None  # a thread

    @contextmanager
    def taken(self) -> Iterator[None]:
        if self.inside_timed_call == threading.get_ident():
            raise Error("fn itself measures each time that it is called, so it cannot be timed")
        with self._lock:
            yield

    @contextmanager
    def given_up(self) -> Iterator[None]:
        self._lock.release()
        try:
            yield
        finally:
            self._lock.acquire()


turns = _Turns()
# What a measured call has left under a name is no input to the next: its address, and whether it was freed.
_bound_results: dict[str, tuple[int, Callable[[], bool]]] = {}


def _is_earlier_result(name: str, span: Span) -> bool:
    if name not in _bound_results:
        return False
    address, is_released = _bound_results[name]
    return address == span.address and not is_released()


class Averaged(functools.partial[object]):
    """A callable whose mean time is reported, which a few delayed calls disturb."""


@dataclass(frozen=True)
class NamedArray:
    name: str
    span: Span
    is_declared_input: bool = False
    is_read_by_check: bool = False


class Workload:
    """The binding reads its attributes and calls its methods, which the engine's UserCall describes."""

    def __init__(
        self, fn: Callable[[], object], check: Check | None, inputs: list[Span] | None, device: int | None
    ) -> None:
        self._fn = fn
        self._check: Any = check
        self._device = device
        self._called = False
        self._result: object = None
        self._arrays: list[Span] | None = None  # of that result, once they have been looked for
        self._watchers: list[Callable[[], bool]] = []  # of the first result's arrays that were not freed
        self._binds_names: bool | None = None  # known after the first call
        self._were_freed: list[bool] = []
        self._kept: list[Span] = []
        self.bindings = Bindings()
        self.reports_the_mean = isinstance(fn, Averaged)
        self.has_check = check is not None
        self.check_takes_result = check is not None and _needs_argument(check)
        self.declares_inputs = inputs is not None
        # What the check raised when it last ran. On a spoiled output that is a rejection, and no bug.
        self.check_error: BaseException | None = None
        self.named = [NamedArray(f"inputs[{i}]", span, True) for i, span in enumerate(inputs or [])]
        self._named_by_check = self._named_by(check, whole_objects=False)
        declared = {span.address for span in inputs or []}
        self._input_names = {
            name: span
            for name, span in self._named_by_check.items()
            if span.address in declared
            or (inputs is None and not name.endswith(".grad") and not _is_earlier_result(name, span))
        }
        # A gradient is always an answer, and never an input.
        self.named += [
            NamedArray(name, span, False, not name.endswith(".grad"))
            for name, span in self._named_by_check.items()
        ]
        if check is not None:
            self.named += [
                NamedArray(name, span) for name, span in self._named_by(fn, whole_objects=True).items()
            ]

    @staticmethod
    def share_bindings(variants: "Collection[Workload]") -> None:
        """An array that only one variant names is its own, and it may replace that as it likes."""
        counts = Counter(
            address for own in variants for address in {array.span.address for array in own.named}
        )
        functions = {id(fn): fn for own in variants for fn in (own._fn, own._check)}
        bindings = Bindings(functions.values(), {address for address, count in counts.items() if count > 1})
        for workload in variants:
            workload.bindings = bindings

    def call(self) -> None:
        self._result = self._arrays = None  # first, so that an allocator can give each call the same block
        if self._called:
            turns.inside_timed_call = threading.get_ident()
            try:
                self._result = self._fn()
            finally:
                turns.inside_timed_call = None
            return
        earlier = self._named_by(self._check, whole_objects=False)  # another variant may have rebound some
        # The first call is not timed. It may autotune with do_bench, even on autograd's thread.
        with turns.given_up(), _gpu_arrays.poisoning_cupys_allocations() if self.has_check else nullcontext():
            self._result = self._fn()
        self._called = True
        if not self._bound(earlier):
            self._binds_names = False
        if span := _gpu_arrays.span_of(self._result):
            _devices.require_on(self._device, span.device, "fn's result")

    def complaint(self) -> str:
        self.check_error = None
        try:
            return _complaint_in(self._check(self._result) if self.check_takes_result else self._check())
        except AssertionError as failure:
            return _arguments.text_of(failure).strip() or "an assertion in the check failed"
        except KeyboardInterrupt:
            raise
        except BaseException as error:  # pytest.fail raises no Exception
            self.check_error = error
            return _arguments.text_of(f"the check raised {error!r}")

    def result(self) -> list[Span]:
        if self._arrays is None:
            returned = _names.arrays_in(self._result) if self.check_takes_result else []
            self._arrays = [span for span in returned if self._is_here(span)]
            if self._called and self._binds_names is not False:
                addresses = {span.address for span in self._arrays}
                bound = [span for span in self._bound().values() if span.address not in addresses]
                self._arrays += bound
                self._binds_names = self._binds_names or bool(bound)
        return self._arrays

    def rebindings(self) -> list[tuple[str, Span, Span]]:
        if not self.declares_inputs and not (self.check_takes_result and self._result is not None):
            return []
        returned = {span.address for span in _names.arrays_in(self._result)}
        return [
            (name, self._input_names[name], span)
            for name, span in self._bound().items()
            if name in self._input_names and (self.declares_inputs or span.address not in returned)
        ]

    def finish(self, *, is_ok: bool) -> None:
        for name, span in self._bound().items():
            if is_ok or name not in self._input_names:  # an input that a wrong call replaced is still one
                _bound_results[name] = span.address, _gpu_arrays.watch_for_release(span)

    def drop_result(self) -> list[bool]:
        watchers = [_gpu_arrays.watch_for_release(span) for span in self.result()]
        self._result = self._arrays = None
        self._watchers = [is_released for is_released in watchers if not is_released()]
        self._were_freed = [is_released() for is_released in watchers]
        return self._were_freed

    def keep_lasting_result(self) -> bool:
        # A new array at the address of one that has been freed is not the same array.
        if not self._watchers or any(is_released() for is_released in self._watchers):
            return False
        self._kept += [
            span for span, is_fresh in zip(self.result(), self._were_freed, strict=True) if not is_fresh
        ]
        return True

    def host_result_is_zero(self) -> bool | None:
        found: list[Any] = []
        _map_host_numbers(self._result, found.append)
        is_nonzero = ((value != 0).any() if hasattr(value, "any") else value != 0 for value in found)
        return not any(is_nonzero) if found else None

    def spoil_host_result(self, byte: int) -> None:
        self._result = _map_host_numbers(self._result, lambda value: _filled_like(value, byte & 0x7F))

    def poison_free_memory(self) -> None:
        if self.has_check:
            _gpu_arrays.poison_free_memory(self._device)

    def borrow(self, size: int) -> int:
        """Returns the address, or 0."""
        if span := _gpu_arrays.borrow(size, self._device):
            self._kept.append(span)
        return span.address if span else 0

    def _named_by(self, fn: object, *, whole_objects: bool) -> dict[str, Span]:
        found = _names.arrays_named_by(fn, whole_objects=whole_objects).items()
        return {name: span for name, span in found if self._is_here(span)}

    def _bound(self, since: dict[str, Span] | None = None) -> dict[str, Span]:
        """The names of the check's that calls have given a new array, by default since the start."""
        earlier = {
            name: span.address for name, span in (self._named_by_check if since is None else since).items()
        }
        return {
            name: span
            for name, span in self._named_by(self._check, whole_objects=False).items()
            if earlier.get(name) != span.address or name.endswith(".grad")
        }

    def _is_here(self, span: Span) -> bool:
        return self._device in (None, span.device)


def _complaint_in(verdict: Any) -> str:
    if isinstance(verdict, str):
        return _arguments.text_of(verdict)
    # An error norm or a tuple would be true whenever the result is wrong.
    is_boolean_array = "bool" in str(getattr(verdict, "dtype", "")) and all(
        size == 1 for size in verdict.shape
    )
    if not (verdict is None or isinstance(verdict, bool) or is_boolean_array):
        raise TypeError(
            "check must return a bool, a string that says what is wrong, or None, "
            f"not {_arguments.type_name(verdict)}"
        )
    return "" if verdict is None or verdict else "the check returned false"


def _needs_argument(check: Check) -> bool:
    try:
        inspect.signature(check).bind()
    except TypeError:
        return True
    except ValueError:  # a built-in that has no signature
        pass
    return False


def _map_host_numbers(value: Any, change: Callable[[Any], object]) -> object:
    """Returns a copy of the containers, with each number and each array in host memory changed."""
    if (is_dataclass(value) and not isinstance(value, type)) or isinstance(value, SimpleNamespace):
        value = copy.copy(value)
        for name in [*getattr(value, "__dict__", ()), *getattr(type(value), "__slots__", ())]:
            object.__setattr__(value, name, _map_host_numbers(getattr(value, name), change))
        return value
    if type(value) is dict:
        return {key: _map_host_numbers(item, change) for key, item in value.items()}
    if type(value) in (list, tuple) or (isinstance(value, tuple) and hasattr(value, "_make")):
        return getattr(value, "_make", type(value))(_map_host_numbers(item, change) for item in value)
    is_host_array = (
        type(value).__module__ in ("numpy", "torch") and str(getattr(value, "device", "cpu")) == "cpu"
    )
    return (
        change(value)
        if isinstance(value, numbers.Number) or (is_host_array and hasattr(value, "any"))
        else value
    )


def _filled_like(value: Any, number: int) -> object:
    if not hasattr(value, "__setitem__"):
        return type(value)(number)
    filled = value.detach().clone() if hasattr(value, "detach") else copy.copy(value)
    filled[...] = number
    return filled
