"""assay.verify."""

import json
import numbers
from collections.abc import Callable, Iterable, Mapping
from contextlib import ExitStack, closing, suppress
from typing import Literal

from assay import _arguments
from assay._engine import Distribution
from assay._results import Result
from assay._verify import causes, remembered, rows, trees
from assay._verify.inputs import library_of
from assay._verify.library import Array
from assay._verify.problem import Problem
from assay._verify.request import Function, Key, Request
from assay._verify.rounding import PRECISIONS
from assay._verify.session import Progress, Session
from assay._verify.sizes import SizeSearch, base_sizes, seeded
from assay._verify.trial import Fault, Trial, prepared


class Verification(Result):
    """What `verify` returns."""

    @property
    def ok(self) -> bool:
        """A pass that proves nothing is not ok."""
        return bool(self.status == "ok" and not self._record.get("undecided"))

    @property
    def error_ratio(self) -> float:
        """The operator's error over the reference's own."""
        return self._metric("error_ratio")

    def __repr__(self) -> str:
        if self.status != "ok":
            return f"{self.status}: {self.message}"
        word = "ok" if self.ok else "undecided" if self.checked else "unchecked"
        figure = f": its error is {self.error_ratio:.2g} times the reference's own" if self.ok else ""
        if "speedup_low" in (found := self.metrics):
            figure += ", and its speed-up {speedup:.3g} ({speedup_low:.3g} to {speedup_high:.3g})".format(
                **found
            )
        return "\n".join((word + figure, *self.warnings))


def verify(
    fn: Function,
    reference: Function,
    inputs: object,
    *,
    sizes: Mapping[str, int] | None = None,
    pin: Key | Iterable[Key] = (),
    ranges: Mapping[Key, tuple[float, float]] | None = None,
    precision: Literal["f32", "tf32", "f16", "bf16"] | None = None,
    backward: bool = False,
    buffers: bool = True,
    large_offsets: bool = False,
    batch_invariance: bool = False,
    truth: Function | None = None,
    seed: int = 0,
    name: str | None = None,
    params: Mapping[str, object] | None = None,
    progress: Callable[[float], object] | None = None,
) -> Verification:
    """Judges whether an operator's results differ from a reference's by more than rounding explains.

    It takes arrays of PyTorch, CuPy, JAX or NumPy, on a GPU or a CPU, and leaves them and any modules as
    they were.

    Args:
        fn: The operator: a function or a PyTorch module. It is called many times, on copies of the inputs
            and on other values. It may return several arrays, or work in place if the reference does.
        reference: The same operator, written with the array library's plain operations. Assay also runs it
            in float64, to get the true values.
        inputs: The arguments: a tuple, a dictionary of keywords, or one array. Arrays may be nested in
            lists and dictionaries. Assay draws new values for the floating-point ones, and leaves integers
            and masks alone. Or give a function that makes the arguments from sizes, such as `lambda rows,
            columns: ...`, and awkward sizes and strided views are tried too.
        sizes: The usual value of each of that function's sizes, by name. One with no default is 128.
        pin: The inputs that must keep their given values, by position or name. "parameters" stands for all
            of a module's, which are otherwise drawn too.
        ranges: The lowest and highest value to draw for some inputs, by position or name, such as {"p": (0,
            1)}.
        precision: Accepts arithmetic in this type where the reference has a wider one. "f16" and "bf16"
            also accept a difference that cancels in that type, such as the 1 + erf of a GELU.
        backward: Also judges the gradients of the inputs and parameters, in PyTorch and JAX.
        buffers: Whether to judge the buffers that a module updates, such as a batch norm's running
            statistics.
        large_offsets: Also repeats the rows until an array has over 2^31 elements, and judges the last
            ones. This finds 32-bit indices that overflow.
        batch_invariance: Also requires a row's bits to be the same in batches of other sizes.
        truth: A function to run in float64 where the reference cannot, as when it launches a kernel of its
            own.
        seed: Chooses the values that are drawn. The same seed repeats a failure.
        name: The record's name, by which `assay compare` pairs it with an older one. The default is the
            function's name.
        params: Further values that tell this record from others of its name, such as {"n": 4096}.
        progress: Is called now and then with the fraction that is done. Without it, a terminal shows the
            progress after a second.

    Returns:
        The verdict, which is true only if the operator is right and the check could have failed. Print it
            to see what is wrong.

    Raises:
        Error: The reference cannot run in float64. What `fn` or `reference` raises on the given inputs
            arrives as itself.
    """
    for role, given in (("fn", fn), ("reference", reference), ("truth", truth), ("progress", progress)):
        if given is not None or role in ("fn", "reference"):
            _arguments.require_callable(role, given)
    if precision is not None:
        _arguments.require_choice("precision", precision, list(PRECISIONS))
    if sizes is not None and not callable(inputs):
        raise ValueError("sizes needs inputs to be a function that makes the inputs from them")
    request = Request(
        fn=fn,
        reference=reference,
        truth=reference if truth is None else truth,
        pin=listed_keys(pin),
        ranges=_checked_ranges(ranges),
        backward=backward,
        judges_buffers=buffers,
        precision=precision,
        seed=_arguments.whole("seed", seed, 0, 2**53),
    )
    record = _arguments.blank_record("verification", fn, name, params)
    run = _Run(request, inputs, sizes, Progress(str(record["name"]), progress))
    run.large_offsets, run.batch_invariance = large_offsets, batch_invariance
    with ExitStack() as stack:
        stack.callback(run.progress.clear)
        stack.callback(request.devices.close)
        run.notes = take_modules(request, run.inputs, stack)
        return run.verdict(record)


def listed_keys(keys: Key | Iterable[Key]) -> list[Key]:
    return [keys] if isinstance(keys, int | str) else list(keys)


def take_modules(request: Request, inputs: object, stack: ExitStack) -> dict[str, str]:
    """Readies PyTorch's GPU and modules until the stack is closed. Returns warnings by their codes."""
    library = library_of(inputs)
    if library.module.__name__ != "torch":
        return {}
    from assay._verify.parameters import Parameters

    if on_gpu := [value for value in trees.leaves(inputs).values() if library.owns(value) and value.is_cuda]:
        stack.enter_context(library.module.cuda.device(on_gpu[0].device))
    parameters = request.parameters = Parameters(request.fn, request.reference)
    stack.enter_context(parameters.restored())
    notes = {"dropout_off": _DROPOUT_OFF} if stack.enter_context(parameters.without_dropout()) else {}
    stack.enter_context(parameters.keeping_attributes())
    if parameters.differed:
        notes["parameters_copied"] = (
            f"it was given the reference's values of {', '.join(parameters.differed)}"
        )
    return notes


def _checked_ranges(ranges: Mapping[Key, tuple[float, float]] | None) -> dict[Key, tuple[float, float]]:
    if not isinstance(ranges, Mapping | None):
        raise TypeError(f"ranges must map inputs to (low, high), and is {_arguments.type_name(ranges)}")
    for key, bounds in (ranges or {}).items():
        is_pair = (
            isinstance(bounds, tuple | list)
            and [isinstance(end, numbers.Real) for end in bounds] == [True] * 2
        )
        if not is_pair or not bounds[0] <= bounds[1]:
            raise ValueError(f"ranges[{key!r}] must be two numbers, the lower first, not {bounds!r}")
    return {key: (float(low), float(high)) for key, (low, high) in (ranges or {}).items()}


class _Run:
    def __init__(
        self, request: Request, inputs: object, sizes: Mapping[str, int] | None, progress: Progress
    ) -> None:
        self.request = request
        self.progress = progress
        self.large_offsets = False
        self.batch_invariance = False
        self._make_inputs = inputs if callable(inputs) else None
        self._sizes = base_sizes(inputs, sizes) if callable(inputs) else {}
        self.inputs = seeded(inputs, self._sizes, request.seed) if callable(inputs) else inputs
        self.notes: dict[str, str] = {}

    def verdict(self, record: dict[str, object]) -> Verification:
        request = self.request
        while True:
            session, problem = Session(request, self.progress), Problem(request, self.inputs)
            given = rows.prepare_given(problem)
            search = SizeSearch(session, self._make_inputs, self._sizes) if self._make_inputs else None
            self.progress.steps = len(Distribution) + (search.steps if search else 0)
            self._look_at_reference(session, given)
            try:
                self._try_all(session, given, search)
            except _Excused:
                continue
            except _Undecided:
                session.give_up("random_reference", _OTHER_NUMBERS)
            except Fault as fault:
                return _concluded(session, given, record, fault)
            except RuntimeError as error:
                if request.turns_autograd_on(error):
                    continue
                raise
            self.progress.advance()
            return _concluded(session, given, record, None)

    def _look_at_reference(self, session: Session, given: Trial) -> None:
        problem = given.problem
        session.warnings |= self.notes
        if self.request.has_dropout:
            session.warnings["dropout_off"] = _DROPOUT_OFF
        buffers = [problem.inputs[place].parameter for place in sorted(problem.written)]
        if unseen := [buffer.name for buffer in buffers if buffer and not buffer.is_held]:
            session.warnings["buffers_not_judged"] = (
                f"the reference updates {', '.join(unseen[:3])}, and none of its own buffers could be "
                "matched with that, so only its results were judged"
            )
        if _has_lowered_truth(given):
            session.warnings["truth_not_f64"] = (
                "the reference leaves float64 by a way that Assay cannot undo, so the truth has that error "
                "too; take its types from its inputs, or pass truth="
            )
        if not (self._make_inputs or problem.inputs.has_drawn()):
            session.warnings["given_inputs_only"] = (
                "integers, masks and pinned inputs are not drawn, so it was judged on the given ones; to "
                "try more, pass a function that makes the inputs"
            )
        if problem.batch:
            session.warnings["sampled"] = (
                f"to save memory, each call was judged on {problem.batch.sample:,} of its "
                f"{problem.batch.rows:,} rows: the first, the last and others at random"
            )
        if self.request.kept and self.request.parameters:
            own = ", ".join(self.request.parameters.unmatched[:3])
            reason = f"it keeps weights in a form of its own ({own}), so the parameters were not redrawn"
            session.warnings["parameters_kept"] = reason
            if alike := [
                entry.name
                for entry in problem.inputs
                if entry.is_drawn and entry.is_constant and problem.inputs.keeps(entry)
            ]:
                session.give_up(
                    "parameters_kept", f"{reason}, and a pass cannot show that it uses {', '.join(alike)}"
                )

    def _try_all(self, session: Session, given: Trial, search: SizeSearch | None) -> None:
        try:
            session.try_draws(given)
        except Fault as fault:
            explained = self._explained(fault)
            raise (
                search.shrunk(explained, self._sizes) if search and explained is fault else explained
            ) from fault
        if not given.problem.inputs.has_drawn():
            if search and not self.request.pin:
                search.try_new_inputs()
            remembered.require_fresh_answers(given, Trial.run_on_last_arrays)
        if search:
            search.try_sizes()
        if not (search or self.batch_invariance or self.large_offsets):
            return
        centred = prepared(given.problem, Distribution.centred) or given
        if self.batch_invariance:
            rows.try_batch_invariance(session, centred)
        if self.large_offsets:
            rows.try_large_offsets(session, given, centred)
        if search:
            search.try_layouts(centred)

    def _explained(self, fault: Fault) -> Fault:
        """Raises _Excused after a change to the request under which the operator deserves another try."""
        trial = fault.trial
        if trial is None or fault.verdict is None:
            return fault
        # The operator is known to be faulty, so it may fail in another way here.
        with suppress(Fault, RuntimeError):
            if self.request.is_random and causes.draws_other_numbers(trial):
                raise _Undecided
            if causes.is_as_good_as_tf32_reference(fault, trial):
                self.request.precision = "tf32"
                self.notes["tf32"] = (
                    "it is only as accurate as TF32, which is right since the reference uses TF32 too"
                )
                raise _Excused
            kept = causes.parameters_to_keep(trial)
            if causes.caches_weights(trial, needs_given_weights=bool(kept)):
                self.notes["weights_cached"] = (
                    "it keeps what its first call makes of its weights, and would miss a change of them"
                )
                raise _Excused
            if kept and (parameters := self.request.parameters):
                # An operator may hold its weights in a form of its own, such as fused, which no draw reaches.
                parameters.unmatched += [] if self.request.backward else parameters.gained_tensors()
                if parameters.unmatched:
                    self.request.kept = kept
                    raise _Excused
                if causes.passes_with_given_parameters(trial):
                    cause = "It passes with the given parameters, so it may ignore one or keep an old copy"
                    return Fault(f"{fault}. {cause}", fault.verdict)
            if advice := causes.lower_precision(trial):
                return Fault(f"{fault}{advice}", fault.verdict)
        return fault


class _Excused(Exception):
    pass


class _Undecided(Exception):
    pass


_OTHER_NUMBERS = (
    "the reference draws random numbers, and it does not draw the same ones from PyTorch's generator: "
    "pass them to both as an input, and pin that"
)
_DROPOUT_OFF = "dropout was turned off, in the operator and in the reference"


def _has_lowered_truth(trial: Trial) -> bool:
    """A result in f64 answers to a change that any lower precision would round away."""
    if trial.digits > PRECISIONS["f32"] or trial.library.counts_terms:
        return False

    def changed(roundings: float) -> float:
        moved = trial.moved_truth(roundings)
        shares = [
            trial.library.share_of(moved[name] != truth)
            for name, truth in trial.truth.items()
            if moved[name].shape == truth.shape and truth.size
        ]
        return min(shares, default=0)

    return changed(2.0 ** (trial.digits - 36)) < 0.1 and changed(16) > 0.5


def _concluded(
    session: Session, given: Trial, record: dict[str, object], fault: Fault | None
) -> Verification:
    place = given.library.place_of(given.values[0])
    package = given.library.module.__name__.partition(".")[0]
    record = record | {
        "platform": f"{package} on {place}",
        "warnings": [_arguments.text_of(text) for text in session.warnings.values()],
        "warning_codes": list(session.warnings),
        "undecided": session.is_undecided and fault is None,
    }
    if place != "cpu":
        record["device"] = int(place.partition(":")[2])
    if fault is not None:
        record |= {"status": "wrong", "message": _arguments.text_of(fault)}
        if fault.verdict is not None:
            session.tally.add(fault.verdict)
    return Verification(session.tally.conclude(json.dumps(record), session.request.seed))


def judge_outputs(
    got: list[Array], reference: Function, args: Iterable[object], precision: str | None = None
) -> Verification:
    """Judges results that have been computed already, on these inputs alone."""
    request = Request(fn=reference, reference=reference, truth=reference, precision=precision)
    session = Session(request, Progress("", lambda _: None))
    record = _arguments.blank_record("verification", reference, None, None)
    with closing(request.devices):
        trial = rows.prepare_given(Problem(request, tuple(args)))
        try:
            if len(got) != len(trial.baseline):
                raise Fault(f"it has {len(got)} outputs, and the reference {len(trial.baseline)}")
            trial.accept(dict(zip(trial.baseline, got, strict=True)))
            session.require_right(trial)
        except Fault as fault:
            return _concluded(session, trial, record, fault)
        return _concluded(session, trial, record, None)
