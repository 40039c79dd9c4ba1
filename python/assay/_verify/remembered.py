"""Finds a remembered answer where no input can be drawn, as with integers.

Assay cannot know which other integers are valid. So it only moves the given ones about, and an operator is
blamed for nothing but an answer that never changes when it should.
"""

import math
from collections.abc import Callable, Iterator

from assay._verify.library import Array, Arrays, size_of
from assay._verify.problem import Problem
from assay._verify.trial import Fault, Trial


def require_fresh_answers(given: Trial, run: Callable[[Trial], Arrays]) -> None:
    """Raises Fault. `run` calls the operator, on the same arrays each time."""
    problem, library = given.problem, given.library
    # The smaller inputs may be lengths or offsets, which must fit the largest.
    place = max(problem.inputs.arguments(), key=lambda place: size_of(given.values[place]))
    if problem.inputs[place].is_pinned or size_of(given.values[place]) < 2:
        return
    earlier, is_wrong = run(given), False
    for moved in _moved_about(problem, place):
        trial = Trial(problem)
        try:
            trial.prepare(given.draw, [*given.values[:place], moved, *given.values[place + 1 :]])
        except Exception:
            break
        try:
            results = run(trial)
        except Exception:
            return
        if not library.are_same(results, earlier):
            return
        try:
            trial.accept(results)
            is_wrong |= bool(trial.judge().fault)
        except Fault:
            is_wrong = True
    if is_wrong:
        name = problem.inputs[place].name
        raise Fault(f"with other values in {name}, it gave the answer to an earlier call's inputs")


def _moved_about(problem: Problem, place: int) -> Iterator[Array]:
    """Along the longest axis. The first way keeps the order and both ends, and usually suffices."""
    library, entry = problem.library, problem.inputs[place]
    shape = [*entry.given.shape]
    length = max(shape)
    lines = library.bytes_of(entry.given).reshape(math.prod(shape[: shape.index(length)]), length, -1)
    at = library.module.arange(length)
    for sources in (at - at % 2 * (at < length - 1), at * 0 + length // 2, length - 1 - at):
        yield problem.inputs.array_of(entry, library.bytes_of(lines[:, sources]))
