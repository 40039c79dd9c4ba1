"""The arrays that a function under test takes and returns, in its own library."""

import copy
import functools
import importlib
import inspect
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

from assay import _devices
from assay._arguments import require_choice, type_name

_LONG_NAMES = {"f16": "float16", "bf16": "bfloat16", "f32": "float32", "f64": "float64"}
_SMALL_NAMES = {
    "e4m3": "float8_e4m3fn",
    "e5m2": "float8_e5m2",
    "e2m1": "float4_e2m1fn",
    "e8m0": "float8_e8m0fnu",
}
_LONG_NAMES |= _SMALL_NAMES
_TYPES = {name: short for short, long in _LONG_NAMES.items() for name in (short, long)}
_TYPES |= {"half": "f16", "single": "f32", "double": "f64", "float4_e2m1fn_x2": "e2m1"}
_JAX = {"jax", "jaxlib"}


class Arrays(ABC):
    """Makes and converts the arrays of one library, type and device.

    Where a library lacks a small type, its numbers are bit patterns in an array of uint8.
    """

    stand_in = False  # they are on the host only because the library found no GPU

    def __init__(self, library: str, number_type: str, gpu: int | None) -> None:
        self.library = library
        self.number_type = number_type
        self.gpu = gpu  # None for the host
        self.module = importlib.import_module(library)
        self.place = "cpu" if gpu is None else f"cuda:{gpu}"

    def of_type(self, number_type: str) -> "Arrays":
        other = copy.copy(self)
        other.number_type = number_type
        return other

    @property
    @abstractmethod
    def kind(self) -> Any: ...

    @property
    @abstractmethod
    def dtype(self) -> Any: ...

    @abstractmethod
    def empty(self, length: int) -> Any: ...

    @abstractmethod
    def bytes_of(self, array: Any) -> Any:
        """As contiguous bytes, since not every library exports every type. It copies only if it must."""

    @abstractmethod
    def place_of(self, array: Any) -> str: ...

    def call(self, fn: Callable[..., object], inputs: Sequence[object]) -> object:
        return fn(*inputs)

    def result_of(self, result: Any, length: int, caller: str) -> Any:
        """Returns the bytes of what a function returned, which must be such an array."""
        if not isinstance(result, self.kind):
            hint = ": if it works in place, return its argument" if result is None else ""
            raise TypeError(
                f"{caller} returned {type_name(result)}, but must return what it was given, "
                f"a {self.library}.{self.kind.__name__} on {self.place}{hint}"
            )
        if self.place_of(result) != self.place:
            raise ValueError(
                f"{caller} returned an array on device {self.place_of(result)} for one on {self.place}"
            )
        has_patterns = self.number_type in _SMALL_NAMES and str(result.dtype).endswith("uint8")
        if not has_patterns and result.dtype != self.dtype:
            hint = "cast it back, or give result_dtype" if caller == "fn" else "compute in that type"
            raise TypeError(f"{caller} returned dtype {result.dtype}, not {self.dtype}: {hint}")
        if tuple(result.shape) != (length,):
            raise ValueError(
                f"{caller} returned shape {tuple(result.shape)} for inputs of shape {(length,)}: "
                "it must be elementwise"
            )
        return self.bytes_of(result)


class _Torch(Arrays):
    @property
    def kind(self) -> Any:
        return self.module.Tensor

    @property
    def dtype(self) -> Any:
        return getattr(self.module, _LONG_NAMES[self.number_type], self.module.uint8)

    def empty(self, length: int) -> Any:
        return self.module.empty(length, dtype=self.dtype, device=self.place)

    def bytes_of(self, array: Any) -> Any:
        return array.detach().resolve_neg().contiguous().view(self.module.uint8)

    def place_of(self, array: Any) -> str:
        return str(array.device)

    def result_of(self, result: Any, length: int, caller: str) -> Any:
        if self.number_type == "e2m1" and str(getattr(result, "dtype", "")) == "torch.float4_e2m1fn_x2":
            pairs = self.bytes_of(result)
            result = self.module.stack((pairs & 15, pairs >> 4), dim=-1).flatten()
        return super().result_of(result, length, caller)


class _NumPy(Arrays):
    """NumPy's arrays, and CuPy's, which have the same interface."""

    @property
    def kind(self) -> Any:
        return self.module.ndarray

    @property
    def dtype(self) -> Any:
        name = _LONG_NAMES[self.number_type]
        if self.number_type in ("f16", "f32", "f64"):
            return self.module.dtype(name)
        if self.library == "cupy" and self.number_type in _SMALL_NAMES:
            return self.module.dtype("uint8")
        try:
            return self.module.dtype(getattr(importlib.import_module("ml_dtypes"), name))
        except (ImportError, AttributeError):
            raise ValueError(f"{self.library} has no {name} without the package ml_dtypes") from None

    def empty(self, length: int) -> Any:
        return self.module.empty(length, self.dtype)

    def bytes_of(self, array: Any) -> Any:
        return self.module.ascontiguousarray(array).view("uint8")

    def place_of(self, array: Any) -> str:
        return "cpu" if self.gpu is None else f"cuda:{array.device.id}"

    def call(self, fn: Callable[..., object], inputs: Sequence[object]) -> object:
        # A sweep overflows on purpose.
        with importlib.import_module("numpy").errstate(all="ignore"):
            return fn(*inputs)


class _Jax(Arrays):
    """JAX's arrays cannot be changed, so the engine fills new bytes, which are then given their type."""

    @property
    def kind(self) -> Any:
        return self.module.Array

    @property
    def dtype(self) -> Any:
        return self.module.numpy.dtype(getattr(self.module.numpy, _LONG_NAMES[self.number_type]))

    @property
    def _device(self) -> Any:
        return self.module.devices("cpu" if self.gpu is None else "gpu")[self.gpu or 0]

    def empty(self, length: int) -> Any:
        size = length * self.dtype.itemsize
        if self.gpu is None:
            return importlib.import_module("numpy").empty(size, "uint8")
        return self.module.numpy.zeros(size, "uint8", device=self._device).block_until_ready()

    def bytes_of(self, array: Any) -> Any:
        if self.gpu is None:
            return importlib.import_module("numpy").asarray(array).view("uint8")
        with self._with_doubles():
            is_packed = array.dtype.name == "float4_e2m1fn"
            return (
                array.view("uint4").astype("uint8") if is_packed else array.view("uint8")
            ).block_until_ready()

    def place_of(self, array: Any) -> str:
        device = array.device
        return "cpu" if device.platform == "cpu" else f"cuda:{device.local_hardware_id}"

    def call(self, fn: Callable[..., object], inputs: Sequence[object]) -> object:
        with self._with_doubles():
            return fn(*map(self._typed, inputs))

    def _typed(self, raw: Any) -> Any:
        if self.gpu is None:
            return self.module.device_put(raw.view(self.dtype), self._device)
        return (raw.astype("uint4") if self.number_type == "e2m1" else raw).view(self.dtype)

    @contextmanager
    def _with_doubles(self) -> Iterator[None]:
        earlier = self.module.config.jax_enable_x64
        self.module.config.update("jax_enable_x64", earlier or self.number_type == "f64")
        try:
            yield
        finally:
            self.module.config.update("jax_enable_x64", earlier)


def type_of(dtype: object, argument: str = "dtype") -> str:
    name = "f64" if dtype is float else getattr(dtype, "__name__", str(dtype)).removeprefix("torch.")
    if name.lower() not in _TYPES:
        raise ValueError(
            f"{argument} must be float16, bfloat16, float32 or float64, or e4m3, e5m2, e2m1 or e8m0, "
            f"not {dtype!r}"
        )
    return _TYPES[name.lower()]


def arrays_for(fn: object, dtype: object, device: object, library: str | None) -> Arrays:
    short_name = type_of(dtype)
    on_host = str(device).partition(":")[0] == "cpu" or getattr(device, "platform", "") == "cpu"
    index = None if on_host else _devices.parse_device(device)
    if library is None:
        library = _guess_library(fn, dtype, device, on_host)
    require_choice("library", library, ("torch", "cupy", "numpy", "jax"))
    stand_in = False
    if device is None:
        stand_in = library in ("torch", "jax") and not _finds_gpu(library)
        on_host = library == "numpy" or stand_in
    elif library == ("cupy" if on_host else "numpy"):
        raise ValueError(f"{library} has no arrays on device {device!r}")

    if on_host:
        kinds: dict[str, type[_Torch | _Jax | _NumPy]] = {"torch": _Torch, "jax": _Jax}
        arrays = kinds.get(library, _NumPy)(library, short_name, None)
        arrays.stand_in = stand_in
        return arrays
    _devices.choose_device(index)
    module = importlib.import_module(library)
    if library == "torch":
        return _Torch(library, short_name, module.cuda.current_device() if index is None else index)
    if library == "jax":
        return _Jax(library, short_name, index or 0)
    return _NumPy(library, short_name, module.cuda.runtime.getDevice() if index is None else index)


def _finds_gpu(library: str) -> bool:
    module = importlib.import_module(library)
    return bool(module.cuda.is_available() if library == "torch" else module.default_backend() == "gpu")


def _guess_library(fn: object, dtype: object, device: object, on_host: bool) -> str:
    """CuPy's dtypes are NumPy's own, so for those two the function has to tell."""
    if "torch" in _packages_of(dtype) | _packages_of(device):
        return "torch"
    used = _packages_used_by(fn, depth=3)
    # A function that also uses NumPy may only be converting to JAX and back.
    if _JAX & (_packages_of(dtype) | _packages_of(device)) or (
        used & _JAX and not used & {"numpy", "torch", "cupy"}
    ):
        return "jax"
    if isinstance(dtype, str) and used & {"torch", "triton"} and not used & {"cupy", "cupyx"}:
        return "torch"
    return "cupy" if not on_host and (device is not None or used & {"cupy", "cupyx"}) else "numpy"


def _packages_of(value: object) -> set[str]:
    names = [kind.__module__ for kind in type(value).__mro__]
    names.append(value.__name__ if inspect.ismodule(value) else getattr(value, "__module__", ""))
    return {str(name).partition(".")[0] for name in names}


def _packages_used_by(value: object, depth: int) -> set[str]:
    """The libraries of the function itself, and of the globals and closure that its code names."""
    packages = _packages_of(value)
    named: list[object] = []
    if isinstance(value, functools.partial):
        named = [value.func, *value.args, *value.keywords.values()]
    elif inspect.isfunction(value) or inspect.ismethod(value):
        with suppress(TypeError, ValueError):  # a cell can be empty
            found = inspect.getclosurevars(value)
            named = [*found.nonlocals.values(), *found.globals.values()]
    elif callable(value) and inspect.isfunction(type(value).__call__):
        named = [type(value).__call__]
    if depth > 0 and not packages & {"torch", "cupy", "numpy", "scipy", *_JAX}:
        packages = packages.union(*(_packages_used_by(item, depth - 1) for item in named))
    return packages
