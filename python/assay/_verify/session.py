"""The calls by which an operator is judged."""

import itertools
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from assay import _engine
from assay._engine import Distribution
from assay._verify.library import Arrays, Layout
from assay._verify.request import Request
from assay._verify.trial import Fault, Trial, prepared

# A fault in one call of five then escapes less than once in a thousand runs.
_MOST_REPEATS = 32
_FEWEST_REPEATS = 2
_SECONDS_OF_REPEATS = 0.25


class Progress:
    """Reports to the user's callable, or else to the terminal once a second has passed."""

    def __init__(self, name: str, report: Callable[[float], object] | None) -> None:
        self.steps = 1
        self._name = name
        self._report = report
        self._done = 0
        self._start = time.monotonic()
        self._is_shown = False

    def advance(self) -> None:
        self._done += 1
        fraction = min(self._done / self.steps, 1)
        if self._report is not None:
            self._report(fraction)
        elif time.monotonic() - self._start > 1 and sys.stderr.isatty():
            self._is_shown = True
            print(f"\r\x1b[Kverifying {self._name}: {fraction:.0%}", end="", file=sys.stderr, flush=True)

    def clear(self) -> None:
        if self._is_shown:
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)


class Session:
    """Its methods raise Fault."""

    def __init__(self, request: Request, progress: Progress) -> None:
        self.request = request
        self.progress = progress
        self.tally = _engine.Tally()
        self.warnings: dict[str, str] = {}
        self.is_undecided = False
        self._earlier: Arrays = {}  # the latest call's results

    def give_up(self, code: str, reason: str) -> None:
        self.warnings[code] = reason
        self.is_undecided = True

    def try_draws(self, given: Trial) -> None:
        self.tally.add_draw(given.draw)
        self.try_call(given, raises=True)
        latest = None
        for distribution in list(Distribution)[1:] if given.problem.inputs.has_drawn() else ():
            self.progress.advance()
            trial = prepared(given.problem, distribution)
            self.tally.add_draw(trial.draw if trial else None)
            if trial:
                self.try_call(trial)
                latest = trial
        self._repeat([given, latest] if latest else [given])
        self._try_on_poison(given)

    def try_call(self, trial: Trial, layout: Layout = Layout.given, *, raises: bool = False) -> None:
        """With `raises`, an exception from the operator arrives as itself."""
        with self.blaming(trial, raises=raises):
            trial.call(layout)
            self.require_right(trial)
        if trial.overwritten:
            self.warnings["in_place"] = (
                f"it writes its result over {', '.join(trial.overwritten)}, and the reference does not"
            )

    @contextmanager
    def blaming(self, trial: Trial, *, raises: bool = False) -> Iterator[None]:
        try:
            yield
        except Fault as fault:
            fault.trial = trial
            raise
        except Exception as error:
            if raises or trial.library.is_out_of_memory(error):
                raise
            raised = Fault(f"on {trial.draw} it raised {type(error).__name__}: {error}")
            raised.trial = trial
            raise raised from error

    def require_right(self, trial: Trial) -> None:
        verdict = trial.judge()
        if not verdict.fault:
            self.tally.add(verdict)
            self._earlier = trial.got
            return
        is_stale = trial.library.are_same(trial.got, self._earlier) and any(
            len(got) and got.max() for got in map(trial.library.bytes_of, trial.got.values())
        )
        raise Fault(
            verdict.fault + (". That is the answer to an earlier call's inputs" if is_stale else ""), verdict
        )

    def _repeat(self, trials: list[Trial]) -> None:
        """Two sets of inputs take turns, so that no answer can be kept from the last call."""
        seconds = 0.0
        for count, trial in zip(range(_MOST_REPEATS), itertools.cycle(trials), strict=False):
            if count >= _FEWEST_REPEATS and seconds > _SECONDS_OF_REPEATS:
                return
            right = trial.got
            with self._in_context("a later call on the same inputs"), self.blaming(trial):
                trial.call()
                self.tally.add_repeat(trial.library.are_same(trial.got, right))
                if not trial.library.are_same(trial.got, right):
                    self.require_right(trial)
            self._earlier = trial.got
            seconds += trial.seconds

    def _try_on_poison(self, trial: Trial) -> None:
        """Memory that the operator allocates is poisoned, and gets guard bands."""
        try:
            with trial.library.guarding_allocations() as allocations:
                trial.call()
        except Fault:
            raise
        except Exception as error:  # such memory cannot be resized, for one
            self.warnings["no_guards"] = (
                f"its own arrays could not be given guard bands ({type(error).__name__}: {error})"
            )
            return
        for guarded in allocations:
            if damage := guarded.damage():
                raise Fault(f"the call wrote {damage} of its own array of shape {tuple(guarded.array.shape)}")
        with self._in_context("a call whose new memory held NaNs"), self.blaming(trial):
            self.require_right(trial)

    @staticmethod
    @contextmanager
    def _in_context(call: str) -> Iterator[None]:
        try:
            yield
        except Fault as fault:
            raise Fault(f"it was right at first, but not in {call}: {fault}", fault.verdict) from fault
