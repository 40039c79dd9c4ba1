"""What a sweep found."""

import os
from dataclasses import dataclass
from typing import Any

from assay._results import Result, markup_of, save, table

# Enough to tell any two numbers of the type apart.
_DIGITS = {"f16": 5, "bf16": 4, "f32": 9, "f64": 17, "e4m3": 7, "e5m2": 7, "e2m1": 2, "e8m0": 7}


@dataclass(frozen=True)
class Example:
    """An input that shows one class of error. A float holds each of these numbers exactly."""

    input: tuple[float, ...]
    got: float
    expected: float


def _example(entry: dict[str, Any]) -> Example:
    arguments = tuple(map(float.fromhex, entry["input"]))
    return Example(arguments, float.fromhex(entry["got"]), float.fromhex(entry["expected"]))


class Accuracy(Result):
    """What `accuracy` returns. Unless its coverage is exhaustive, the maxima are lower bounds."""

    @property
    def max_error(self) -> float:
        """In ulps, from the exact value. Correct rounding gives at most 0.5."""
        return self._metric("max_error")

    @property
    def max_distance(self) -> int:
        """In steps, from the correctly rounded value."""
        return int(self._metric("max_distance"))

    @property
    def max_absolute_error(self) -> float:
        return self._metric("max_absolute_error")

    @property
    def max_relative_error(self) -> float:
        """As a fraction of the exact value, or of the smallest normal number if that is greater."""
        return self._metric("max_relative_error")

    @property
    def coverage(self) -> str:
        """One of "exhaustive", "sampled" and "searched"."""
        return str(self._record["coverage"])

    @property
    def worst(self) -> dict[str, Example]:
        """By class: each of the four maxima, and each fault that occurred, such as "wrong_nan"."""
        return {entry["class"]: _example(entry) for entry in self._record.get("worst", [])}

    @property
    def failures(self) -> list[Example]:
        """The first inputs that break the bound, as many as were asked for."""
        return [_example(entry) for entry in self._record.get("failures", [])]

    def __repr__(self) -> str:
        digits = _DIGITS[str(self.params["type"])]
        result_digits = _DIGITS[str(self.params.get("result_type", self.params["type"]))]
        lines = [table([self])]
        for entry in self._record.get("worst", []):
            name, example = entry["class"], _example(entry)
            arguments = ", ".join(f"{value:.{digits}g}" for value in example.input)
            lines.append(
                f"  {name}{self._extent(name)}: f({arguments}) = {example.got:.{result_digits}g}, "
                f"expected {example.expected:.{result_digits}g} (input {', '.join(entry['input'])})"
            )
        return "\n".join(lines)

    def _extent(self, name: str) -> str:
        value = self.metrics.get(name)
        if not value:
            return ""
        if name in ("max_absolute_error", "max_relative_error"):
            return f" of {value:.4g}"
        if name.startswith("max_"):
            return f" of {value:.6g} ulp" if name == "max_error" else f" of {value:,} ulp"
        return f" at {value:,} input{'' if value == 1 else 's'}"


class Accuracies(dict[str, Accuracy]):
    """What `accuracy` returns for several functions: each one's result by its name, in their order."""

    def save(self, path: str | os.PathLike[str]) -> None:
        save(self, path)

    def __bool__(self) -> bool:
        """So that `assert results` cannot pass if one is wrong or undecided."""
        return len(self) > 0 and all(self.values())

    def __repr__(self) -> str:
        return str(table(self))

    def _repr_html_(self) -> str:
        return markup_of(self)
