"""NumPy, and CuPy, which has the same interface."""

import functools
import importlib
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any

from assay import _gpu_arrays
from assay._verify import trees
from assay._verify.library import (
    BAND_BYTES,
    FLOATS,
    POISON,
    Array,
    Arrays,
    Guarded,
    Layout,
    Library,
    Operator,
    is_complex,
    number_type,
    size_of,
    strides_for,
)
from assay._verify.rounding import EXACT, SPREADS, Rounding


class NumPy(Library):
    counts_terms = False

    @functools.cached_property
    def _numpy(self) -> Any:
        return importlib.import_module("numpy")

    def owns(self, value: object) -> bool:
        return isinstance(value, self.module.ndarray)

    def has_own_layout(self, array: Array) -> bool:
        return not array.flags.c_contiguous

    def place_of(self, array: Array) -> str:
        return "cpu" if self.module is self._numpy else f"cuda:{array.device.id}"

    def bytes_of(self, array: Array) -> Array:
        return self.module.ascontiguousarray(array).reshape(-1).view("uint8")

    def on_host(self, array: Array) -> Array:
        return array if self.module is self._numpy else array.get()

    def guarded(self, like: Array, layout: Layout) -> Guarded:
        width = like.itemsize
        strides = strides_for(like.shape, [step // width for step in like.strides], layout)
        reach = 1 + sum(max(length - 1, 0) * step for length, step in zip(like.shape, strides, strict=True))
        start = BAND_BYTES + (width if layout is Layout.misaligned else 0)
        whole = self.module.full(start + reach * width + BAND_BYTES, POISON, "uint8")
        # as_strided does not know the types of ml_dtypes.
        inside = whole[start:-BAND_BYTES].view(like.dtype if width > 8 else f"uint{8 * width}")
        array = self.module.lib.stride_tricks.as_strided(
            inside, like.shape, [step * width for step in strides]
        )
        return Guarded(array.view(like.dtype), (whole[:start], whole[-BAND_BYTES:]))

    def write(self, target: Guarded, values: Array) -> None:
        target.array[...] = values

    def shares_memory(self, a: Array, b: Array) -> bool:
        return bool(self.module.may_share_memory(a, b))

    def synchronize(self) -> None:
        if self.module is not self._numpy:
            self.module.cuda.runtime.deviceSynchronize()

    def in_f64(self) -> AbstractContextManager[object]:
        return self.running(strictly=True, without_dropout=False)

    def running(self, *, strictly: bool, without_dropout: bool) -> AbstractContextManager[object]:
        # Draws overflow on purpose.
        ignoring: AbstractContextManager[object] = self._numpy.errstate(all="ignore")
        return ignoring

    @contextmanager
    def guarding_allocations(self) -> Iterator[list[Guarded]]:
        with _gpu_arrays.poisoning_cupys_allocations():
            yield []

    def truth(
        self, reference: Operator, arrays: list[Array], moves: list[bool], rounding: Rounding
    ) -> Arrays:
        wide = _wide_arrays(self, rounding)
        lifted = [
            wide.of(self.widened(array), number_type(array.dtype), is_moved, rounding.terms)
            if number_type(array.dtype) in FLOATS
            else array.copy()
            for array, is_moved in zip(arrays, moves, strict=True)
        ]
        results = {}
        for name, result in reference(lifted).items():
            if isinstance(result, wide):
                result = wide.of(wide.plain(result).copy(), result.nominal, True, rounding.terms).view(
                    self.module.ndarray
                )
            results[name] = result
        return results


def _wide_arrays(library: NumPy, rounding: Rounding) -> Any:
    """Returns a type of f64 array that stays f64 when cast, and rounds as its nominal type would."""
    xp = library.module
    # CuPy's default generator takes long to seed.
    generator = xp.random.Generator(
        (getattr(xp.random, "Philox4x3210", None) or xp.random.PCG64)(rounding.seed)
    )

    class Wide(xp.ndarray):  # type: ignore[name-defined]
        nominal = "f64"

        def __array_finalize__(self, source: object) -> None:
            self.nominal = getattr(source, "nominal", "f64")

        @staticmethod
        def of(array: Array, nominal: str, moves: bool, terms: float = 1, operation: str = "") -> Array:
            array = xp.asarray(array)
            if number_type(array.dtype) != "f64":  # such as the result of argmax
                return array
            relative = rounding.relative(nominal, terms) if moves else 0
            if relative:
                array *= 1 + relative * generator.standard_normal(array.shape)
                if absolute := rounding.absolute(nominal, operation):
                    array += absolute * generator.standard_normal(array.shape) * (array != 0)
                if operation in SPREADS:
                    peak = xp.nan_to_num(abs(array), posinf=0).max()
                    array += rounding.of_accumulator(nominal) * peak * generator.standard_normal(array.shape)
            array = array.view(type=Wide)
            array.nominal = nominal
            return array

        @staticmethod
        def plain(value: Any) -> Any:
            return value.view(type=xp.ndarray) if isinstance(value, Wide) else value

        def astype(self, dtype: Any, *args: Any, **options: Any) -> Array:
            wanted, plain = number_type(xp.dtype(dtype)), Wide.plain(self)
            # Quantizing is part of what the reference means.
            if wanted not in FLOATS or is_complex(xp.dtype(dtype)) != is_complex(self.dtype):
                return plain.astype(dtype, *args, **options)
            if wanted.startswith("e"):
                return Wide.of(library.widened(plain.astype(dtype)), "f32", False)
            narrows = rounding.digits(wanted) < rounding.digits(self.nominal)
            return Wide.of(plain.copy(), wanted if wanted != "f64" else self.nominal, narrows)

        def __array_ufunc__(self, ufunc: Any, method: str, *args: Any, **options: Any) -> Any:
            return self._apply(
                getattr(ufunc, method), ufunc.__name__, ufunc.__name__ not in EXACT, args, options
            )

        def __array_function__(self, function: Any, types: Any, args: Any, options: Any) -> Any:
            return self._apply(function, function.__name__, function.__name__ in SPREADS, args, options)

        def _apply(self, function: Any, name: str, rounds: bool, args: Any, options: dict[str, Any]) -> Any:
            given = [value for value in trees.leaves((args, options)).values() if isinstance(value, Wide)]
            nominal = max((value.nominal for value in given), key=FLOATS.index, default=self.nominal)
            if options.get("dtype") is not None and number_type(xp.dtype(options["dtype"])) in FLOATS[2:-1]:
                nominal, options = number_type(xp.dtype(options["dtype"])), options | {"dtype": None}
            args, options = trees.mapped((args, options), lambda _, value: Wide.plain(value))
            result = function(*args, **options)
            is_wide = number_type(getattr(result, "dtype", None)) == "f64" and size_of(result) > 0
            return Wide.of(result, nominal, rounds, 1, name) if is_wide else result

    return Wide
