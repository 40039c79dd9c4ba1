"""Assertions for pytest and unittest. A failure shows the whole result, with its worst inputs."""

from collections.abc import Callable
from typing import Any

from assay._accuracy import accuracy
from assay._accuracy_result import Accuracy
from assay._results import Result

__all__ = ["assert_accurate", "assert_ok"]


def assert_ok(result: Result) -> None:
    """Fails on a wrong result, and on one that a check backs only in part or not at all."""
    __tracebackhide__ = True
    if not result.ok:
        raise AssertionError(f"{result.name}: {result.message}\n\n{result}")
    if not result.checked:
        raise AssertionError(f"{result.name} is unchecked\n\n{result}")
    if undecided := result.metrics.get("undecided"):
        raise AssertionError(
            f"{result.name}: the formula could not be settled for {undecided:,} inputs: "
            f"simplify it, or narrow the range\n\n{result}"
        )


def assert_accurate(
    fn: Callable[..., object], against: str, *, bounds: float | str | None = None, **options: Any
) -> Accuracy:
    """Sweeps as `assay.accuracy` does, and fails unless every result is within `bounds`.

    That is a number of ulps, "cr", "opencl" or "cuda". Only a function that OpenCL bounds may leave it out.
    """
    __tracebackhide__ = True
    result = accuracy(fn, against, bounds=bounds, **options)
    assert_ok(result)
    if "bound" not in result.to_dict():
        raise ValueError(f"{against} has no standard bound, so any error would pass: give bounds=ULPS")
    return result
