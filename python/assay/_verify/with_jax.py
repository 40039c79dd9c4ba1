"""JAX. The truth is the reference's jaxpr, evaluated anew in f64."""

import importlib
import itertools
import math
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any

from assay._verify.library import (
    FLOATS,
    Array,
    Arrays,
    Guarded,
    Layout,
    Library,
    Operator,
    is_complex,
    number_type,
    size_of,
)
from assay._verify.rounding import CANCELS, EXACT, SPREADS, Rounding

_LOOPS_AND_BRANCHES = ("scan", "while", "cond")


class Jax(Library):
    def __init__(self, jax: Any) -> None:
        super().__init__(jax.numpy)
        self.jax = jax
        self.numpy = importlib.import_module("numpy")
        self._compiled: dict[object, tuple[Any, Rounding]] = {}

    def owns(self, value: object) -> bool:
        return isinstance(value, self.jax.Array)

    def is_same(self, a: Array, b: Array) -> bool:
        return bool(a.is_deleted() or super().is_same(a, b))  # an input may be donated

    def place_of(self, array: Array) -> str:
        device = next(iter(array.devices()))
        return "cpu" if device.platform == "cpu" else f"cuda:{device.local_hardware_id}"

    def bytes_of(self, array: Array) -> Array:
        # On the host, NumPy's view costs no compilation.
        if self.place_of(array) == "cpu":
            return self.numpy.ascontiguousarray(array).reshape(-1).view("uint8")
        with self.in_f64():
            return array.reshape(-1).view("uint8").block_until_ready()

    def on_host(self, array: Array) -> Array:
        return self.numpy.asarray(array)

    def from_bytes(self, flat: Array, like: Array) -> Array:
        return self.jax.device_put(super().from_bytes(flat, like), like.sharding)

    def copy(self, array: Array) -> Array:
        return self.jax.block_until_ready(array.copy())

    def guarded(self, like: Array, layout: Layout) -> Guarded:
        return Guarded(like)  # its arrays cannot be written, and have no strides

    def write(self, target: Guarded, values: Array) -> None:
        target.array = values.copy()

    def swing(self, earlier: Array | None, truth: Array, probe: Array, roundings: float) -> Array:
        change = abs(probe.reshape(-1).view("float64") - truth.reshape(-1).view("float64")) / roundings
        return change if earlier is None else self.module.maximum(earlier, change)

    @contextmanager
    def in_f64(self) -> Iterator[None]:
        earlier = self.jax.config.jax_enable_x64
        self.jax.config.update("jax_enable_x64", True)
        try:
            yield
        finally:
            self.jax.config.update("jax_enable_x64", earlier)

    def running(self, *, strictly: bool, without_dropout: bool) -> AbstractContextManager[object]:
        return self.jax.default_matmul_precision("highest") if strictly else nullcontext()

    def with_gradients(
        self, operator: Operator, arrays: list[Array], wanted: dict[str, int], cotangents: Arrays
    ) -> Arrays:
        def differentiable(*values: Array) -> tuple[Arrays, Arrays]:
            changed = dict(zip(wanted.values(), values, strict=True))
            results = operator([changed.get(place, array) for place, array in enumerate(arrays)])
            return {name: results[name] for name in cotangents}, results

        _, pull_back, results = self.jax.vjp(
            differentiable, *(arrays[place] for place in wanted.values()), has_aux=True
        )
        return {**results, **dict(zip(wanted, pull_back(cotangents), strict=True))}

    def truth(
        self, reference: Operator, arrays: list[Array], moves: list[bool], rounding: Rounding
    ) -> Arrays:
        jaxpr, shapes = self.jax.make_jaxpr(reference, return_shape=True)(arrays)
        unit = Rounding(1, 0, rounding.precision)

        def evaluate(
            constants: list[Array], given: list[Array], roundings: Array, seed: Array
        ) -> list[Array]:
            evaluation = _Evaluation(self, unit, roundings, seed)
            lifted = [
                evaluation.moved(evaluation.lifted(array), number_type(array.dtype)) if is_moved else array
                for array, is_moved in zip(given, moves, strict=True)
            ]
            return evaluation.run(jaxpr, lifted, constants)

        # One compilation serves every draw and probe.
        key = str(jaxpr), rounding.precision
        compiled, traced = self._compiled.setdefault(key, (self.jax.jit(evaluate), unit))
        arrays = [self.jax.device_put(array, array.sharding) for array in arrays]  # as drawn ones are
        with self.in_f64():
            flat = compiled(list(jaxpr.consts), arrays, float(rounding.roundings), rounding.seed)
        rounding.coarsest = traced.coarsest
        results: Arrays = self.jax.tree.unflatten(self.jax.tree.structure(shapes), flat)
        return results


class _Evaluation:
    def __init__(self, library: Jax, rounding: Rounding, roundings: Array, seed: Array) -> None:
        self._library = library
        self._jax = library.jax
        self._rounding = rounding
        self._roundings = roundings
        self._seed = None if seed is None else seed.astype("uint32")
        self._count = itertools.count()

    def lifted(self, value: Any) -> Array:
        is_float = isinstance(value, float) or number_type(getattr(value, "dtype", None)) in FLOATS
        return self._library.widened(self._library.module.asarray(value)) if is_float else value

    def _normal(self, shape: tuple[int, ...]) -> Array:
        """The sum of a hash's four bytes is normal enough, and compiles far quicker than jax.random."""
        word = self._library.numpy.uint32
        bits = self._jax.lax.iota(word, math.prod(shape)).reshape(shape) * word(0x9E3779B9)
        for key in (self._seed, word(next(self._count))):
            bits = (bits ^ bits >> 16) * word(0x7FEB352D) + key
        bits = (bits ^ bits >> 15) * word(0x846CA68B)
        bits = (bits ^ bits >> 16) * word(0x7FEB352D)
        total = sum(bits >> shift & 0xFF for shift in (0, 8, 16, 24))
        return (total.astype("float64") - 510) * (self._roundings / 147.8)

    def moved(self, array: Array, nominal: str, terms: float = 1, operation: str = "") -> Array:
        if self._seed is None:
            return array
        rounding = self._rounding
        moved = array * (1 + rounding.relative(nominal, terms) * self._normal(array.shape))
        if operation in ("dot_general", "conv_general_dilated"):
            moved *= 1 - self._roundings * rounding.bias_of_product(nominal)
        if operation in SPREADS:
            peak = self._library.module.nan_to_num(abs(array), posinf=0).max(initial=0)
            moved += rounding.of_accumulator(nominal) * peak * self._normal(array.shape)
        if absolute := rounding.absolute(nominal, operation):
            moved += absolute * self._normal(array.shape) * ((array != 0) | (operation in CANCELS))
        return moved

    def run(self, closed: Any, arguments: Sequence[Array], constants: Sequence[Array] = ()) -> list[Array]:
        jaxpr = getattr(closed, "jaxpr", closed)
        values = dict(zip(jaxpr.constvars, constants or getattr(closed, "consts", ()), strict=True))
        values.update(zip(jaxpr.invars, arguments, strict=True))

        def read(variable: Any) -> Array:
            return self.lifted(variable.val if hasattr(variable, "val") else values[variable])

        for equation in jaxpr.eqns:
            results = self._apply(equation, [read(variable) for variable in equation.invars])
            values.update(zip(equation.outvars, results, strict=True))
        return [read(variable) for variable in jaxpr.outvars]

    def _apply(self, equation: Any, arguments: list[Array]) -> list[Array]:
        primitive, name = equation.primitive, equation.primitive.name
        called = equation.params.get("call_jaxpr", equation.params.get("jaxpr"))
        if name == "pallas_call":
            raise NotImplementedError("it launches a kernel of its own")
        if called is not None and name not in _LOOPS_AND_BRANCHES:
            return self.run(called, arguments)
        params = {key: self._lifted_param(value, name) for key, value in equation.params.items()}
        nominal = number_type(equation.outvars[0].aval.dtype) if equation.outvars else ""
        if name == "convert_element_type":
            if nominal.startswith("e"):  # quantizing is part of what the reference means
                return [primitive.bind(*arguments, **equation.params)]
            before = number_type(equation.invars[0].aval.dtype)
            if before not in FLOATS or nominal not in FLOATS or FLOATS.index(nominal) >= FLOATS.index(before):
                return [primitive.bind(*arguments, **params)]
        if (
            nominal not in FLOATS
            or name in EXACT
            or name in _LOOPS_AND_BRANCHES
            or primitive.multiple_results
        ):
            results = primitive.bind(*arguments, **params)
            return list(results) if primitive.multiple_results else [results]
        terms = _terms_of(equation)
        if terms > 1:
            arguments[0] = self.moved(arguments[0], nominal, terms)
        return [self.moved(primitive.bind(*arguments, **params), nominal, terms, name)]

    def _lifted_param(self, value: Any, primitive: str) -> Any:
        if isinstance(value, self._library.numpy.dtype) and number_type(value) in FLOATS:
            return self._wide(value)
        if primitive not in _LOOPS_AND_BRANCHES:
            return value
        if type(value) is tuple:
            return tuple(self._lifted_param(item, primitive) for item in value)
        if not hasattr(value, "in_avals"):
            return value
        shapes = [self._jax.ShapeDtypeStruct(aval.shape, self._wide(aval.dtype)) for aval in value.in_avals]
        # A body can take no further arguments, so it is not perturbed. The baseline shows its roundings.
        body = _Evaluation(self._library, self._rounding, 0, None)
        return self._jax.make_jaxpr(lambda *arguments: body.run(value, arguments))(*shapes)

    def _wide(self, dtype: Any) -> Any:
        is_float = number_type(dtype) in FLOATS
        return (
            self._library.numpy.dtype("complex128" if is_complex(dtype) else "float64") if is_float else dtype
        )


def _terms_of(equation: Any) -> float:
    name = equation.primitive.name
    shapes = [variable.aval.shape for variable in equation.invars]
    if name == "dot_general":
        return int(math.prod(shapes[0][axis] for axis in equation.params["dimension_numbers"][0][0]))
    if name == "conv_general_dilated":
        return int(math.prod(shapes[1][axis] for axis in equation.params["dimension_numbers"].rhs_spec[1:]))
    if name == "cumsum":
        return int(shapes[0][equation.params["axis"]])
    return (
        size_of(equation.invars[0].aval) / max(size_of(equation.outvars[0].aval), 1)
        if name == "reduce_sum"
        else 1
    )
