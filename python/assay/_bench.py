"""Timing a callable on the GPU."""

import inspect
import json
import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Literal

from assay import _arguments, _devices, _engine
from assay._errors import Error
from assay._results import Timing, raise_unless_measured

Check = Callable[[], object] | Callable[[Any], object]


@dataclass(kw_only=True)
class Job:
    """What the binding reads."""

    subject: str
    call: Callable[[], object]
    reset: Callable[[], object] | None
    complaint: Callable[[], str] | None
    file: str
    line: int
    outputs: list[object]
    device: int | None
    stream: int
    timer: str
    cache: str
    trials: int
    precision: float
    max_seconds: float
    warm_up_seconds: float
    bytes: float
    flops: float
    items: float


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


_turns = _Turns()


class _Workload:
    """The user's callable and check, as the engine calls them."""

    def __init__(
        self, fn: Callable[[], object], check: Check | None, device: int | None, poisons: bool
    ) -> None:
        self._fn = fn
        self._check: Any = check
        self._check_takes_result = check is not None and _needs_argument(check)
        self._device = device
        self._called = False
        self._is_first_question = not poisons
        self._result: object = None

    def call(self) -> None:
        self._result = None  # first, so that an allocator can give each call the same block
        if self._called:
            _turns.inside_timed_call = threading.get_ident()
            try:
                self._result = self._fn()
            finally:
                _turns.inside_timed_call = None
            return
        # The first call is not timed. It may autotune with do_bench, even on autograd's thread.
        with _turns.given_up():
            self._result = self._fn()
        self._called = True
        _require_on(self._device, _devices.gpu_of(self._result), "fn's result")

    def complaint(self) -> str:
        if not self._is_first_question:
            return self._run_check()
        self._is_first_question = False
        # With nothing poisoned, the engine asks before its own first call, to notice a check that would
        # pass anything. A warm-up's result is not the answer to that.
        try:
            return "there is no result yet" if self._check_takes_result else self._run_check()
        except Exception:
            return "the check needs the call"

    def _run_check(self) -> str:
        try:
            verdict = self._check(self._result) if self._check_takes_result else self._check()
        except AssertionError as failure:
            return _arguments.text_of(failure).strip() or "an assertion in the check failed"
        if isinstance(verdict, str):
            return _arguments.text_of(verdict)
        if verdict is not None and not _is_truth_value(verdict):
            raise TypeError(
                "check must return a bool, a string that says what is wrong, or None, "
                f"not {_arguments.type_name(verdict)}"
            )
        return "" if verdict is None or verdict else "the check returned false"


def _is_truth_value(verdict: Any) -> bool:
    """An error norm or a tuple is true whenever the result is wrong."""
    is_boolean_array = "bool" in str(getattr(verdict, "dtype", ""))
    return isinstance(verdict, bool) or (is_boolean_array and all(size == 1 for size in verdict.shape))


def _needs_argument(check: Check) -> bool:
    try:
        inspect.signature(check).bind()
    except TypeError:
        return True
    except ValueError:  # a built-in that has no signature
        pass
    return False


def _require_on(device: int | None, found: int | None, what: str) -> None:
    if device is not None and found is not None and found != device:
        raise ValueError(f"{what} is on GPU {found}, but GPU {device} is being timed: pass device={found}")


def _caller() -> tuple[str, int]:
    frame = sys._getframe()
    while frame.f_back is not None and frame.f_globals.get("__package__") == __package__:
        frame = frame.f_back
    return _arguments.text_of(frame.f_code.co_filename), frame.f_lineno or 0


def bench(
    fn: Callable[[], object],
    *,
    check: Check | None = None,
    reset: Callable[[], object] | None = None,
    outputs: Iterable[object] = (),
    name: str | None = None,
    params: Mapping[str, object] | None = None,
    bytes: float = 0,
    flops: float = 0,
    items: float = 0,
    cache: Literal["cold", "hot"] = "cold",
    timer: Literal["auto", "trace", "events"] = "auto",
    trials: int | None = None,
    precision: float = 0.005,
    max_seconds: float = 0.5,
    warm_up_seconds: float = 0,
    device: object = None,
    stream: object = None,
) -> Timing:
    """Checks, times and checks again a callable that launches work on a GPU.

    Args:
        fn: Its first call is not timed, so it may compile or autotune.
        check: Runs after a call, before the timing and after it. If it needs an argument, it gets what
            `fn` returned. It fails by returning False or a message, or by raising AssertionError.
        reset: Runs untimed before every call.
        outputs: Contiguous GPU arrays that `fn` overwrites. They are poisoned before each checked call,
            so that a stale answer cannot pass.
        name, params: These identify the record.
        bytes, flops, items: What one call does, for rates.
        cache: "cold" flushes L2 before each call.
        timer: "auto" is the trace, unless it is unavailable or costs more than events do.
        trials: Takes exactly this many samples. Otherwise sampling stops when the median is known to
            `precision`, or after `max_seconds`.
        warm_up_seconds: Calls `fn` for this long first. The GPU's clock is warmed up in any case.
        device, stream: Where `fn` launches, if not on PyTorch's or CuPy's current ones.

    Returns:
        The record. If the check failed, its status is "wrong" and it has no time.

    Raises:
        NoDeviceError: There is no usable GPU.
        Error: `fn` launches nothing, a kernel faults, or the like. What `fn`, `check` or `reset`
            raises arrives as itself.
    """
    _arguments.require_callable("fn", fn)
    for role, given in (("check", check), ("reset", reset)):
        if given is not None:
            _arguments.require_callable(role, given)
    _arguments.require_choice("cache", cache, ("cold", "hot"))
    _arguments.require_choice("timer", timer, ("auto", "trace", "events"))
    file, line = _caller()
    job = Job(
        subject=json.dumps(_arguments.blank_record("speed", fn, name, params)),
        call=fn,
        reset=reset,
        complaint=None,
        file=file,
        line=line,
        outputs=[outputs] if hasattr(outputs, "__dlpack__") else list(outputs),
        device=_devices.parse_device(device),
        stream=0 if stream is None else _devices.parse_stream(stream),
        timer=timer,
        cache=cache,
        trials=0 if trials is None else _arguments.whole("trials", trials, 1, 1_000_000),
        precision=_arguments.amount("precision", precision),
        max_seconds=_arguments.amount("max_seconds", max_seconds),
        warm_up_seconds=_arguments.amount("warm_up_seconds", warm_up_seconds),
        bytes=_arguments.amount("bytes", bytes),
        flops=_arguments.amount("flops", flops),
        items=_arguments.amount("items", items),
    )
    if job.outputs and check is None:
        raise ValueError("outputs are poisoned for a check, and there is none")

    job.device = _devices.choose_device(job.device)
    if stream is None:
        job.stream = _devices.current_stream(job.device)
    for number, output in enumerate(job.outputs):
        if (found := _devices.gpu_of(output)) is None:
            raise TypeError(f"outputs[{number}] ({_arguments.type_name(output)}) is not an array on a GPU")
        _require_on(job.device, found, f"outputs[{number}]")
    workload = _Workload(fn, check, job.device, poisons=bool(job.outputs))
    job.call = workload.call
    job.complaint = None if check is None else workload.complaint

    _devices.load_tracer()
    with _turns.taken():
        timing = Timing(_engine.bench(job))
    raise_unless_measured(timing)
    return timing
