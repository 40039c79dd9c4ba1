"""With a reference, `assay.bench` verifies the operator, and holds the timed calls to that reference too."""

import functools
import json
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from typing import Any, TypeVar

from assay import _arguments, _engine
from assay._results import Result
from assay._verify import api, remembered, rows
from assay._verify.library import Arrays, Guarded
from assay._verify.problem import Problem
from assay._verify.request import Function, Kept, Request
from assay._verify.trial import Fault, Trial

Timed = TypeVar("Timed", bound=Result)


class Verified:
    """One operator on the user's own arrays. Modules are restored when the stack is closed."""

    def __init__(
        self, fn: Function, reference: Function, args: object, options: Mapping[str, Any], stack: ExitStack
    ) -> None:
        if options.get("backward") or callable(args):
            raise ValueError("bench times a forward call on given arrays: call assay.verify for more")
        self.verification = api.verify(fn, reference, args, **options)
        request = Request(
            fn=fn,
            reference=reference,
            truth=options.get("truth") or reference,
            pin=api.listed_keys(options.get("pin", ())),
            ranges=options.get("ranges") or {},
            precision=options.get("precision"),
            kept=Kept.all,
        )
        stack.callback(request.devices.close)
        api.take_modules(request, args, stack)
        problem = self._problem = Problem(request, args)
        self._arrays = [entry.given for entry in problem.inputs]
        self._given = rows.prepare_given(problem)
        works_in_place = "in_place" in self.verification.warning_codes or self.verification.status != "ok"
        self._written = set(problem.inputs.arguments()) if works_in_place else set(problem.changed)
        for place in self._written:
            problem.inputs[place].given = self._given.values[place] = problem.library.copy(
                self._arrays[place]
            )
        stack.callback(self.reset)
        self.inputs = [
            self._arrays[place] for place in problem.inputs.arguments() if place not in self._written
        ]
        self.needs_reset = (
            problem.rewind() or bool(problem.changed) or "in_place" in self.verification.warning_codes
        )
        problem.load_operator(self._given.values)
        self.call = self._bound_call()
        # The timed calls run under the user's settings, which may allow TF32.
        self._uses_tf32 = self.verification.status == "ok" and bool(self._complaint(self._given, self.call()))
        if self._uses_tf32:
            request.precision = "tf32"
            self._given = rows.prepare_given(problem)
        self.reset()

    def share_truth_of(self, other: "Verified") -> None:
        self._given.share_truth_of(other._given)

    def _bound_call(self) -> Callable[[], object]:
        problem = self._problem
        args, options = problem.inputs.bound(self._arrays)
        call = functools.partial(problem.request.fn, *args, **options)
        # The context costs the host time.
        needs_context = problem.request.has_dropout or problem.request.is_random
        return problem.running(strictly=False)(call) if needs_context else call

    def reset(self) -> None:
        self._problem.rewind()
        for place in self._written:
            self._problem.library.write(Guarded(self._arrays[place]), self._given.values[place])

    def check(self, returned: object) -> str:
        return self.verification.message or self._complaint(self._given, returned)

    def _complaint(self, trial: Trial, returned: object) -> str:
        if "random_reference" in self.verification.warning_codes:
            return ""  # the result is undecided already
        try:
            trial.accept(trial.with_changed_inputs(self._problem.results_in(returned), self._arrays))
            return trial.judge().fault
        except Fault as fault:
            return str(fault)
        finally:
            trial.got = {}  # the engine must see the result being freed

    def _fault_on_new_values(self) -> str:
        """An operator could start to remember its answer only once it has been called many times."""
        problem, trial = self._problem, Trial(self._problem)
        draw = _engine.Draw(_engine.Distribution.centred, problem.request.seed + 1)
        try:
            if "random_reference" in self.verification.warning_codes:
                return ""
            if not problem.inputs.has_drawn():
                remembered.require_fresh_answers(self._given, self._results_on)
            elif problem.inputs.draws.prepare(trial, draw):
                trial.accept(self._results_on(trial))
                return trial.judge().fault
        except Fault as fault:
            return str(fault)
        return ""

    def _results_on(self, trial: Trial) -> Arrays:
        """Calls the operator on the user's own arrays, which hold the trial's values meanwhile."""
        problem, library = self._problem, self._problem.library
        targets = {place: Guarded(self._arrays[place]) for place in problem.inputs.arguments()}
        earlier = {place: library.copy(target.array) for place, target in targets.items()}
        try:
            for place, target in targets.items():
                library.write(target, trial.values[place])
                self._arrays[place] = target.array
            problem.rewind()
            results = trial.with_changed_inputs(problem.results_in(self._bound_call()()), self._arrays)
            return {name: library.copy(result) for name, result in results.items()}
        finally:
            for place, target in targets.items():
                library.write(target, earlier[place])

    def concluded(self, timing: Timed) -> Timed:
        """Returns the timing with the verification's error and warnings, or else wrong after all."""
        fault = self._fault_on_new_values() if timing.status == "ok" else ""
        verdict = self.verification.to_dict()
        if self._uses_tf32:
            verdict["warning_codes"] = [*self.verification.warning_codes, "timed_in_tf32"]
            verdict["warnings"].append(
                "it was timed under settings that allow TF32, where its error is greater"
            )
        if fault:
            verdict |= {"status": "wrong", "message": _arguments.text_of(f"after it had been timed, {fault}")}
        return type(timing)(_engine.add_verdict(timing._json, json.dumps(verdict)))
