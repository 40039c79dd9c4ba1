"""One draw of a problem's inputs, with its truth, baseline and noise. The engine's Trial describes it."""

import random
import time
from dataclasses import dataclass

from assay import _engine
from assay._arguments import type_name
from assay._errors import Error
from assay._verify.library import (
    FLOATS,
    Array,
    Arrays,
    Layout,
    name_of_dtype,
    number_type,
    shape_of_parts,
    size_of,
)
from assay._verify.problem import Problem
from assay._verify.rounding import Rounding

# A sound kernel may hold 8 times what the reference does, as when it scales attention's scores last.
_F16_HEADROOM = 65504 / 8


@dataclass
class Output:
    """The binding reads it. The arrays are bytes."""

    name: str
    shape: list[int]
    number_type: str
    digits: int
    got: Array
    baseline: Array
    truth: Array
    swing: Array | None


class Fault(Exception):
    """The operator is wrong."""

    def __init__(self, message: str, verdict: _engine.Verdict | None = None) -> None:
        super().__init__(message)
        self.verdict = verdict
        self.trial: Trial | None = None


class Trial:
    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.library = problem.library
        self.devices = problem.request.devices
        self.precision = problem.request.precision
        self.draw = _engine.Draw(_engine.Distribution.given, problem.request.seed)
        self.values: list[Array] = []
        self.rows: list[int] | None = None  # those that the reference is run on, if not all
        self.truth: Arrays = {}
        self.baseline: Arrays = {}
        self.got: Arrays = {}
        self.probes = 0
        self.digits = 53
        self.seconds = 0.0  # that the operator's latest call took
        self.overwritten: list[str] = []  # inputs that hold the operator's result, and not the reference's
        self._swing: Arrays = {}

    def prepare(self, draw: _engine.Draw, values: list[Array] | None = None) -> bool:
        problem, is_given = self.problem, draw.distribution == _engine.Distribution.given
        self.draw, self.probes = draw, 0
        # The earlier draw's memory is freed first.
        self.values, self.truth, self.baseline, self.got, self._swing = [], {}, {}, {}, {}
        self.values = values or problem.inputs.drawn(draw)
        if batch := problem.batch:
            ends = {0, batch.rows - 1}
            others = random.Random(f"{draw.seed} {draw}").sample(
                range(1, batch.rows - 1), batch.sample - len(ends)
            )
            self.rows = sorted((*ends, *others))
        rounding = self.rounding(0)
        try:
            self._evaluate(rounding, is_given)
        except Exception as error:
            if is_given or self.library.is_out_of_memory(error):
                raise
            return False
        self.digits = min(rounding.coarsest, *(self._digits_of(result) for result in self.baseline.values()))
        if problem.f16_peak is None:
            problem.f16_peak = rounding.f16_peak
        return is_given or rounding.f16_peak <= max(_F16_HEADROOM, 1.25 * problem.f16_peak)

    def rounding(self, roundings: float) -> Rounding:
        return Rounding(roundings, (self.draw.seed * 64 + self.probes) % 2**31, self.precision)

    def sampled_values(self) -> list[Array]:
        batch = self.problem.batch
        return batch.rows_of(self.library, self.values, self.rows) if batch and self.rows else self.values

    def _evaluate(self, rounding: Rounding, is_given: bool) -> None:
        problem, values = self.problem, self.sampled_values()
        if is_given:
            self.run_reference()  # its own bug then arrives as itself, and what it caches has its own types
        try:
            # The truth goes first, since it refuses some inputs that would cost the baseline its GPU.
            truth = problem.truth(values, rounding, problem.inputs.arguments())
        except Exception as error:
            if not is_given or self.library.is_out_of_memory(error):
                raise
            raise Error(
                f"the reference cannot run in float64 ({type(error).__name__}: {error}). Write it with the "
                "library's plain operations, or pass a function that is written so as truth="
            ) from error
        problem.request.has_dropout |= rounding.has_dropout
        if rounding.is_random and not problem.request.is_random:
            problem.request.is_random = True  # from now on every call has the same seed
            truth = problem.truth(values, rounding, problem.inputs.arguments())
        written = set(problem.written)
        self.baseline = self.run_reference()
        if problem.written != written:
            truth = problem.truth(values, rounding, problem.inputs.arguments())
        for name, result in self.baseline.items():
            if not self.library.owns(result) or not number_type(result.dtype):
                kind = name_of_dtype(result.dtype) if self.library.owns(result) else type_name(result)
                raise TypeError(
                    f"the reference returned {kind}, which is no array of numbers like its inputs"
                )
            if name not in truth or truth[name].shape != result.shape:
                raise ValueError(f"{name or 'the result'} has another shape in float64, or is missing")
        if not self.baseline:
            raise ValueError("the reference returns no array, and changes none of its inputs")
        self.truth = {name: truth[name] for name in self.baseline}

    def run_reference(self, *, strictly: bool = True) -> Arrays:
        problem, values = self.problem, self.sampled_values()
        arrays = problem.copies_of(values)
        with problem.running(strictly=strictly):
            results = problem.operator(problem.request.reference)(arrays)
        problem.changed |= {
            place
            for place in problem.inputs.arguments()
            if not self.library.is_unchanged(arrays[place], values[place])
        }
        results |= {problem.inputs.changed_name(place): arrays[place] for place in sorted(problem.changed)}
        problem.note_written_buffers(values)
        results |= problem.buffers(of_operator=False)
        # It may have returned a parameter, or a buffer that it writes again.
        return {
            name: self.library.copy(result) if self.library.owns(result) else result
            for name, result in results.items()
        }

    def probe(self, roundings: float) -> None:
        problem = self.problem
        if problem.terms is None and not self.library.counts_terms:
            problem.terms = self._count_terms()
        self.probes += 1
        moved = self.moved_truth(roundings)
        with self.library.in_f64():
            for name, truth in self.truth.items():
                # A selection by value, such as x[x > 0], can change its length.
                probe = moved[name] if moved[name].shape == truth.shape else truth
                self._swing[name] = self.library.swing(self._swing.get(name), truth, probe, roundings)

    def moved_truth(self, roundings: float) -> Arrays:
        try:
            return self.problem.truth(
                self.sampled_values(), self.rounding(roundings), sorted(self.problem.changed)
            )
        except Exception as error:
            if self.library.is_out_of_memory(error):
                raise
            # The probe has left the reference's domain, which is no fault of the operator's.
            return self.truth

    def _count_terms(self) -> float:
        """If each input element reaches so many outputs, each output has so many terms."""
        most = 1.0
        for place in self.problem.inputs.arguments():
            values = list(self.sampled_values())
            size = size_of(values[place])
            if self.problem.inputs[place].is_exact:
                continue
            values[place] = self.library.copy(values[place])
            values[place].flat[size * 5 // 13] = values[place].flat[size * 5 // 13] / 2 + 1
            moved = self.problem.truth(values, self.rounding(0), sorted(self.problem.changed))
            for name, truth in self.truth.items():
                if moved[name].shape == truth.shape and size_of(truth) > 0:
                    most = max(most, self.library.share_of((moved[name] != truth) & (truth == truth)) * size)
        return most

    def share_truth_of(self, other: "Trial") -> None:
        """Frees its own, if the other's is the same. Both must have the same reference and values."""
        if (self.precision, self.rows, [*self.truth]) == (other.precision, other.rows, [*other.truth]):
            self.truth, self.baseline = other.truth, other.baseline
            self._swing, self.probes = other._swing, other.probes

    def outputs(self) -> list[Output]:
        as_bytes = self.library.bytes_of
        return [
            Output(
                name,
                shape_of_parts(baseline),
                number_type(baseline.dtype),
                self._digits_of(baseline),
                as_bytes(self.got.get(name, baseline)),
                as_bytes(baseline),
                as_bytes(self.truth[name]),
                as_bytes(self._swing[name]) if self._swing else None,
            )
            for name, baseline in self.baseline.items()
        ]

    def _digits_of(self, result: Array) -> int:
        kind = number_type(result.dtype)
        return self.rounding(0).digits(kind) if kind in FLOATS else 53

    def run(self, values: list[Array], layout: Layout = Layout.given, *, strictly: bool = True) -> Arrays:
        """Calls the operator, and holds it to its inputs' bounds. Returns copies of its results."""
        problem, library = self.problem, self.library
        arrays = problem.guarded_copies_of(values, layout)
        library.synchronize()
        start = time.perf_counter()
        with problem.running(strictly=strictly):
            results = problem.operator(problem.request.fn)(arrays)
        library.synchronize()
        self.seconds = time.perf_counter() - start
        results = self.with_changed_inputs(results, arrays)
        for name, result in results.items():
            # A subclass could put its work off until it is read.
            if not library.is_plain(result):
                raise Fault(f"{name or 'the result'} is a {type_name(result)}, and not a plain array")
        copies = {name: library.copy(result) for name, result in results.items()}

        for place, guarded in problem.guarded.items():
            name = problem.inputs[place].name
            if damage := guarded.damage():
                raise Fault(f"the call wrote {damage} of {name}")
            if place in problem.changed or library.is_unchanged(guarded.array, values[place]):
                continue
            if not any(library.shares_memory(result, guarded.array) for result in results.values()):
                raise Fault(f"on {self.draw} the call changed {name}, which the reference leaves alone")
            self.overwritten = sorted({*self.overwritten, name})
        return copies

    def run_on_last_arrays(self) -> Arrays:
        self.problem.calls = 0
        return self.run(self.values)

    def with_changed_inputs(self, results: Arrays, arrays: list[Array]) -> Arrays:
        """Where the reference returns nothing, only the work in place counts."""
        changed = {
            self.problem.inputs.changed_name(place): arrays[place] for place in sorted(self.problem.changed)
        }
        changed |= self.problem.buffers(of_operator=True)
        # A later draw may have been the first to show that the reference writes an input.
        changed = {name: array for name, array in changed.items() if name in self.baseline}
        if not any(map(_is_returned, self.baseline)):
            results = {name: result for name, result in results.items() if not _is_returned(name)}
        return results | changed

    def call(self, layout: Layout = Layout.given, *, strictly: bool = True) -> None:
        self.got = {}
        self.accept(self.run(self.values, layout, strictly=strictly))

    def accept(self, results: Arrays) -> None:
        """Takes results for all the rows, which must be like the reference's."""
        if set(results) != set(self.baseline):
            raise Fault(f"it returned {_listed(results)}, and the reference {_listed(self.baseline)}")
        for name, expected in self.baseline.items():
            got, subject = results[name], name or "the result"
            shape = (
                (self.problem.batch.rows, *expected.shape[1:])
                if self.problem.batch
                else tuple(expected.shape)
            )
            for what, own, wanted in (
                ("shape", tuple(got.shape), shape),
                ("type", name_of_dtype(got.dtype), name_of_dtype(expected.dtype)),
                ("device", self.library.place_of(got), self.library.place_of(expected)),
            ):
                if own != wanted:
                    raise Fault(f"{subject} has the {what} {own}, and the reference's has {wanted}")
        self.got = {
            name: self.library.take_rows(got, self.rows) if self.rows else got
            for name, got in results.items()
        }

    def judge(self) -> _engine.Verdict:
        return _engine.judge(self, self.draw)


def prepared(problem: Problem, distribution: _engine.Distribution) -> Trial | None:
    """Returns None if the reference takes no such inputs."""
    trial = Trial(problem)
    return (
        trial
        if problem.inputs.draws.prepare(trial, _engine.Draw(distribution, problem.request.seed))
        else None
    )


def _is_returned(name: str) -> bool:
    return name == "" or name.startswith(("output[", "output."))


def _listed(results: Arrays) -> str:
    return ", ".join(name or "one array" for name in results) or "no array"
