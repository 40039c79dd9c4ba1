"""What verification needs of an array library."""

import enum
import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from typing import Any

from assay._verify.rounding import Rounding

Array = Any
Arrays = dict[str, Array]
# An operator with its other arguments bound. It gives its results by name.
Operator = Callable[[list[Array]], Arrays]

BAND_BYTES = 1 << 16
POISON = 0xFF  # a NaN in every floating-point format

_TYPES = {"float16": "f16", "bfloat16": "bf16", "float32": "f32", "float64": "f64", "bool": "u8"}
_TYPES |= {"float8_e4m3fn": "e4m3", "float8_e5m2": "e5m2", "complex64": "f32", "complex128": "f64"}
_TYPES |= {f"{sign}int{bits}": f"{sign or 'i'}{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)}
FLOATS = ("e4m3", "e5m2", "bf16", "f16", "f32", "f64")  # the coarsest first


def name_of_dtype(dtype: object) -> str:
    return str(dtype).removeprefix("torch.")


def number_type(dtype: object) -> str:
    """Assay's name for the type, or for the parts of a complex one. It is empty for any other type."""
    return _TYPES.get(name_of_dtype(dtype), "")


def is_complex(dtype: object) -> bool:
    return "complex" in str(dtype)


def shape_of_parts(array: Array) -> list[int]:
    return [*array.shape, 2] if is_complex(array.dtype) else [*array.shape]


def size_of(array: Array) -> int:
    return int(math.prod(array.shape))


class Layout(enum.Enum):
    """How an operator's inputs lie in memory."""

    given = ""
    padded = "padded rows"
    transposed = "transposed views"
    strided = "views of every second element"
    misaligned = "views that start one element past an aligned address"


def strides_for(shape: Sequence[int], given: Sequence[int], layout: Layout) -> list[int]:
    """In elements."""
    if layout is Layout.given and all(step >= 0 for step in given):
        return list(given)
    axes = list(reversed(range(len(shape))))
    if layout is Layout.transposed:
        axes[:2] = axes[1::-1]
    strides, step = [0] * len(shape), 2 if layout is Layout.strided else 1
    for axis in axes:
        strides[axis] = step
        step = step * shape[axis] + (16 if layout is Layout.padded and axis == axes[0] else 0)
    return strides


@dataclass
class Guarded:
    """An array between two bands of poison."""

    array: Array
    bands: tuple[Array, ...] = ()
    layout: Layout = Layout.given

    def damage(self) -> str:
        sides = ("before the start", "past the end")
        counts = [0 if band.min() == POISON else int((band != POISON).sum()) for band in self.bands]
        return " and ".join(
            f"{count:,} bytes {side}" for count, side in zip(counts, sides, strict=False) if count
        )


class Library(ABC):
    counts_terms = True  # its truth knows how many terms each sum has

    def __init__(self, module: Any) -> None:
        self.module = module

    @abstractmethod
    def owns(self, value: object) -> bool: ...

    @abstractmethod
    def place_of(self, array: Array) -> str: ...

    @abstractmethod
    def bytes_of(self, array: Array) -> Array:
        """Flat and contiguous. It copies only if it must."""

    @abstractmethod
    def on_host(self, array: Array) -> Array: ...

    @abstractmethod
    def guarded(self, like: Array, layout: Layout) -> Guarded: ...

    @abstractmethod
    def write(self, target: Guarded, values: Array) -> None: ...

    @abstractmethod
    def truth(
        self, reference: Operator, arrays: list[Array], moves: list[bool], rounding: Rounding
    ) -> Arrays:
        """Runs the reference in f64, whatever casts it makes. The arrays with `moves` set are perturbed."""

    def from_bytes(self, flat: Array, like: Array) -> Array:
        return flat.view(like.dtype).reshape(like.shape)

    def is_plain(self, value: object) -> bool:
        return self.owns(value)

    def array_of(self, number: object) -> Array:
        return self.module.asarray(number)

    def has_own_layout(self, array: Array) -> bool:
        """Whether it is anything but contiguous in row-major order."""
        return False

    def holding(self, like: Array, values: Array, layout: Layout) -> Guarded:
        guarded = self.guarded(like, layout)
        guarded.layout = layout
        self.write(guarded, values)
        return guarded

    def copy(self, array: Array) -> Array:
        return array.copy()

    def widened(self, array: Array) -> Array:
        return array.astype("complex128" if is_complex(array.dtype) else "float64")

    def swing(self, earlier: Array | None, truth: Array, probe: Array, roundings: float) -> Array:
        """The greatest change of the truth so far, for each rounding."""
        change = abs(self.bytes_of(probe - truth).view(self.module.float64)) / roundings
        return change if earlier is None else self.module.maximum(earlier, change)

    def is_same(self, a: Array, b: Array) -> bool:
        # CuPy comes with `max` and `sum` for these types, and takes seconds to compile any other reduction.
        return size_of(a) == 0 or not (self.bytes_of(a) ^ self.bytes_of(b)).max()

    def is_unchanged(self, array: Array, earlier: Array) -> bool:
        return tuple(array.shape) == tuple(earlier.shape) and self.is_same(array, earlier)

    def are_same(self, arrays: Arrays, others: Arrays) -> bool:
        return set(arrays) == set(others) and all(
            self.is_unchanged(arrays[name], others[name]) for name in arrays
        )

    def share_of(self, mask: Array) -> float:
        return float(mask.astype("float64").sum()) / size_of(mask)

    def shares_memory(self, a: Array, b: Array) -> bool:
        return a is b

    def take_rows(self, array: Array, rows: list[int]) -> Array:
        return array[self.module.asarray(rows)]

    def with_gradients(
        self, operator: Operator, arrays: list[Array], wanted: dict[str, int], cotangents: Arrays
    ) -> Arrays:
        """Adds the gradients with respect to the arrays at these places."""
        raise ValueError(f"backward=True needs PyTorch or JAX, and the inputs are {self.module.__name__}'s")

    def with_autograd(self) -> AbstractContextManager[object]:
        """Within `running`, this lets the operator take gradients itself."""
        return nullcontext()

    def tracked_like(self, given: Array, array: Array) -> Array:
        """Returns the array as one that gradients can be taken for, if the given one is."""
        return array

    def synchronize(self) -> None:  # noqa: B027
        """Waits for work on every stream."""

    def in_f64(self) -> AbstractContextManager[object]:
        """Arithmetic on f64 arrays is done within this."""
        return nullcontext()

    def running(self, *, strictly: bool, without_dropout: bool) -> AbstractContextManager[object]:
        """An operator is called within this. `strictly` turns TF32 off."""
        return nullcontext()

    def seeded(self, seed: int) -> AbstractContextManager[object]:
        """The library's generators start from the seed within this, and are then put back."""
        return nullcontext()

    @contextmanager
    def recording_random_numbers(self) -> Iterator[list[Array]]:
        yield []

    @contextmanager
    def guarding_allocations(self) -> Iterator[list[Guarded]]:
        """New arrays are poisoned within this. Those that get bands too are listed."""
        yield []

    def is_out_of_memory(self, error: BaseException) -> bool:
        return isinstance(error, MemoryError) or type(error).__name__ == "OutOfMemoryError"
