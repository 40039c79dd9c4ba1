"""Timing a callable on the GPU, or several against each other."""

import json
import sys
from collections.abc import Callable, Iterable, Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field
from typing import Any, Concatenate, Literal, ParamSpec, Protocol, cast, overload

from assay import _arguments, _devices, _engine, _gpu_arrays
from assay._results import Timing, raise_unless_measured
from assay._variants import Variant, Variants
from assay._verify.timed import Verified
from assay._workload import Check, Workload, turns


@dataclass(kw_only=True)
class Job:
    """What the binding reads, besides the workload."""

    subject: str
    reset: Callable[[], object] | None = None
    file: str = ""
    line: int = 0
    outputs: list[object] = field(default_factory=list)
    device: int | None
    stream: int
    timer: str = "auto"
    cache: str = "cold"
    trials: int = 0
    precision: float = 0.005
    max_seconds: float = 0.5
    warm_up_seconds: float = 0
    sustained: float = 0
    explain: bool = False
    bytes: float = 0
    flops: float = 0
    math: str | None = None
    items: float = 0
    drift: float | None = None


def _listed(arrays: Iterable[object]) -> list[object]:
    return [arrays] if hasattr(arrays, "__dlpack__") else list(arrays)


def _spans_of(role: str, arrays: list[object], device: int | None) -> list[_gpu_arrays.Span]:
    spans = []
    for number, array in enumerate(arrays):
        if (found := _devices.gpu_of(array)) is None:
            raise TypeError(f"{role}[{number}] ({_arguments.type_name(array)}) is not an array on a GPU")
        _devices.require_on(device, found, f"{role}[{number}]")
        if span := _gpu_arrays.span_of(array):
            spans.append(span)
    return spans


def _caller() -> tuple[str, int]:
    frame = sys._getframe()
    while frame.f_back is not None and frame.f_globals.get("__package__") == __package__:
        frame = frame.f_back
    return _arguments.text_of(frame.f_code.co_filename), frame.f_lineno or 0


def _require_variants(variants: Mapping[str, object], params: Mapping[str, object] | None) -> None:
    if not variants:
        raise ValueError("there are no variants to time")
    for name, fn in variants.items():
        if not isinstance(name, str) or not name:
            raise ValueError(f"a variant's name must be a string that is not empty, not {name!r}")
        _arguments.require_callable(f"variant {name!r}", fn)
    if "variant" in _arguments.params_of(params):
        raise ValueError("params cannot have 'variant', which holds each variant's name")


def _time_alone(job: Job, workload: Workload) -> Timing:
    with turns.taken():
        timing = Timing(_engine.bench(job, workload))
    workload.finish(is_ok=timing.ok)
    if timing.status == "wrong" and workload.check_error is not None:
        raise workload.check_error
    raise_unless_measured(timing)
    return timing


def _time_variants(job: Job, workloads: Mapping[str, Workload]) -> Variants:
    Workload.share_bindings(workloads.values())
    with turns.taken():
        records = _engine.variants(job, list(workloads.values()), list(map(_arguments.text_of, workloads)))
    results = [Variant(record) for record in records]
    for workload, result in zip(workloads.values(), results, strict=False):
        workload.finish(is_ok=result.ok)
    # A check may raise on one wrong result, as on another shape. If it raises on all, that is its own bug.
    errors = [workload.check_error for workload in workloads.values()]
    if all(result.status == "wrong" for result in results) and None not in errors and errors[0] is not None:
        raise errors[0]
    if "variant" not in results[0].params:  # the record is the whole case's
        raise_unless_measured(results[0])
    return Variants(dict(zip(workloads, results, strict=True)))


def _time_verified(job: Job, fn: Any, verified: Callable[[Any], Verified]) -> Timing | Variants:
    operators: dict[str, Verified] = {}
    for key, call in (fn if isinstance(fn, Mapping) else {"": fn}).items():
        operators[key] = verified(call)
        operators[key].share_truth_of(next(iter(operators.values())))  # it takes 20 bytes an element
    resets: list[Callable[[], object]] = [
        operator.reset for operator in operators.values() if operator.needs_reset
    ]
    if resets:
        resets += [job.reset] if job.reset else []
        job.reset = lambda: [reset() for reset in resets]
    workloads = {
        key: Workload(
            operator.call,
            operator.check,
            list(filter(None, map(_gpu_arrays.span_of, [] if resets else operator.inputs))),
            job.device,
        )
        for key, operator in operators.items()
    }
    if not isinstance(fn, Mapping):
        return operators[""].concluded(_time_alone(job, workloads[""]))
    return Variants(
        {key: operators[key].concluded(timing) for key, timing in _time_variants(job, workloads).items()}
    )


_Options = ParamSpec("_Options")


class _Bench(Protocol[_Options]):
    @overload
    def __call__(
        self, fn: Callable[..., object], *args: _Options.args, **options: _Options.kwargs
    ) -> Timing: ...

    @overload
    def __call__(
        self, fn: Mapping[str, Callable[..., object]], *args: _Options.args, **options: _Options.kwargs
    ) -> Variants: ...


def _overloaded(function: Callable[Concatenate[Any, _Options], object]) -> _Bench[_Options]:
    """Tells a type checker which result goes with which `fn`, with no second list of the options."""
    return cast("_Bench[_Options]", function)


@_overloaded
def bench(
    fn: Callable[..., object] | Mapping[str, Callable[..., object]],
    *,
    args: object = None,
    reference: Callable[..., object] | None = None,
    verify: Mapping[str, Any] | None = None,
    check: Check | None = None,
    reset: Callable[[], object] | None = None,
    inputs: Iterable[object] | None = None,
    outputs: Iterable[object] = (),
    name: str | None = None,
    params: Mapping[str, object] | None = None,
    bytes: float = 0,
    flops: float = 0,
    math: str | None = None,
    items: float = 0,
    drift: float | None = None,
    cache: Literal["cold", "hot"] = "cold",
    timer: Literal["auto", "trace", "events"] = "auto",
    trials: int | None = None,
    precision: float = 0.005,
    max_seconds: float = 0.5,
    warm_up_seconds: float = 0,
    sustained: float = 0,
    explain: bool = False,
    device: object = None,
    stream: object = None,
) -> Timing | Variants:
    """Checks, times and checks again a callable that launches work on a GPU.

    Args:
        fn: The call to time. Its first call is not timed, so it may compile or autotune. To compare
            variants of one computation, give a mapping from names to callables. Each is then checked by
            itself, all are timed in turns, and each gets its speed-up over the first. The other options
            apply to all.
        args: The arguments that `fn` and `reference` are called with: a tuple, or a dictionary of keywords.
            Without a reference, `fn` is called with none.
        reference: Takes the place of `check`. `fn` is judged against it as by `assay.verify`, with no
            tolerance to choose, and the record gets an `error_ratio`.
        verify: Further options of `assay.verify`, such as {"precision": "tf32"}.
        check: Says whether a call was right. If it needs an argument, it gets what `fn` returned. It fails
            by returning False or a message, or by raising AssertionError. It also runs on results that were
            spoiled on purpose, and the record is unchecked unless it rejects them.
        reset: Runs untimed before every call. Use it to restore what `fn` updates in place.
        inputs: GPU arrays that `fn` must not change. If `check` takes the result, the default is the arrays
            that its code names, except the result, `outputs` and what `reset` restores. An empty list
            watches nothing.
        outputs: Dense GPU arrays that `fn` overwrites. They are filled with NaNs or large numbers
            before each checked call, so that an earlier answer cannot pass.
        name: The record's name, by which `assay compare` pairs it with an older one. The default is the
            function's name.
        params: Further values that tell this record from others of its name, such as {"n": 4096}.
        bytes: How many bytes one call reads and writes. This gives the metric `bandwidth`.
        flops: How many floating-point operations one call does. This gives the metric `flops`. A rate that
            no unit of the card can reach makes the record unchecked.
        math: The type of those operations, which chooses the peak that their rate is compared with: "f64",
            "f32", "tf32", "f16", "bf16", "fp8", "fp4", "i32" or "i8".
        items: How many items one call handles. This gives the metric `throughput`.
        drift: The percentage by which the time may move between runs. `assay compare` passes a smaller
            change.
        cache: "cold" clears the L2 cache before each call. "hot" leaves it as the last call left it.
        timer: "trace" reads each kernel's start and end from CUPTI. "events" puts an event before and after
            the call, which adds about 3 us. "auto" takes the trace, unless there is none, it misses some of
            the work, or it slows the call more than events do.
        trials: Takes exactly this many samples, whatever `precision` and `max_seconds` say.
        precision: Sampling stops once the median time is known to this fraction of itself.
        max_seconds: Sampling stops after this long in any case. Variants get this long for each but the
            first.
        warm_up_seconds: Calls `fn` for this long before the timing. The GPU's clock is warmed up in any
            case.
        sustained: Also calls `fn` in an unbroken loop for this many seconds, and records the time and
            energy of a call there, where the power limit and the host's pace count.
        explain: Also finds out why `fn` takes as long as it does. The result then has `causes` and a
            `profile`.
        device: The GPU that `fn` uses, such as 1 or "cuda:1". The default is PyTorch's or CuPy's current
            one.
        stream: The stream that `fn` launches on, as a PyTorch or CuPy stream or a handle. The default is
            the current one. It is held while calls are queued, so that Python's time between kernels does
            not count. Work on other streams is timed too.

    Returns:
        The record, or a mapping from each variant's name to its record. If the check failed, the status is
            "wrong" and there is no time.

    Raises:
        NoDeviceError: There is no usable GPU.
        Error: `fn` launches nothing, a kernel faults, or the like. What `fn`, `check` or `reset` raises
            arrives as itself.
    """
    if isinstance(fn, Mapping):
        _require_variants(fn, params)
        name = "variants" if name is None else name
    else:
        _arguments.require_callable("fn", fn)
    for role, given in (("check", check), ("reset", reset)):
        if given is not None:
            _arguments.require_callable(role, given)
    if (reference is None) != (args is None) or (verify is not None and reference is None):
        raise ValueError("reference and args go together, and verify needs both")
    if reference is not None and (check is not None or inputs is not None or _listed(outputs)):
        raise ValueError("a reference takes the place of check, inputs and outputs")
    _arguments.require_choice("cache", cache, ("cold", "hot"))
    _arguments.require_choice("timer", timer, ("auto", "trace", "events"))
    if not isinstance(explain, bool):
        raise TypeError(f"explain must be True or False, not {_arguments.type_name(explain)}")
    if math is not None:
        _arguments.require_choice("math", math, _engine.math_types)
    file, line = _caller()
    job = Job(
        subject=json.dumps(_arguments.blank_record("speed", fn, name, params)),
        reset=reset,
        file=file,
        line=line,
        outputs=[_gpu_arrays.flattened(array) for array in _listed(outputs)],
        device=_devices.parse_device(device),
        stream=0 if stream is None else _devices.parse_stream(stream),
        timer=timer,
        cache=cache,
        trials=0 if trials is None else _arguments.whole("trials", trials, 1, 1_000_000),
        precision=_arguments.amount("precision", precision),
        max_seconds=_arguments.amount("max_seconds", max_seconds),
        warm_up_seconds=_arguments.amount("warm_up_seconds", warm_up_seconds),
        sustained=_arguments.amount("sustained", sustained),
        explain=explain,
        bytes=_arguments.amount("bytes", bytes),
        flops=_arguments.amount("flops", flops),
        math=math,
        items=_arguments.amount("items", items),
        drift=None if drift is None else _arguments.amount("drift", drift),
    )
    if job.outputs and check is None:
        raise ValueError("outputs are poisoned for a check, and there is none")

    job.device = _devices.choose_device(job.device)
    if stream is None:
        job.stream = _devices.current_stream(job.device)
    _spans_of("outputs", job.outputs, job.device)
    watched = None if inputs is None else _spans_of("inputs", _listed(inputs), job.device)
    _devices.load_tracer()
    if reference is not None:
        with ExitStack() as stack:
            return _time_verified(job, fn, lambda call: Verified(call, reference, args, verify or {}, stack))
    if isinstance(fn, Mapping):
        return _time_variants(
            job, {key: Workload(call, check, watched, job.device) for key, call in fn.items()}
        )
    return _time_alone(job, Workload(fn, check, watched, job.device))
