"""Runs a PyTorch reference in f64, while it believes that it has the types that it asks for."""

import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any

import torch
from torch.overrides import TorchFunctionMode
from torch.utils._python_dispatch import TorchDispatchMode

from assay._verify import trees
from assay._verify.library import FLOATS, Array, Arrays, Operator, number_type
from assay._verify.rounding import CANCELS, EXACT, GATED, SPREADS, Rounding

_CASTS = {"float": torch.float32, "half": torch.float16, "bfloat16": torch.bfloat16, "double": torch.float64}
_DTYPES = {number_type(dtype): dtype for dtype in _CASTS.values()}
_PRODUCTS = frozenset(("mm", "bmm", "addmm", "baddbmm", "addbmm", "mv", "addmv", "dot", "vdot"))
_REDUCTIONS = frozenset(
    """sum nansum mean var std var_mean std_mean logsumexp avg_pool2d avg_pool3d _adaptive_avg_pool2d
    _adaptive_avg_pool3d convolution_backward embedding_dense_backward""".split()  # noqa: SIM905
)
# These sum terms of one sign, which they make themselves.
_LOSSES = frozenset(
    (
        "mse_loss",
        "smooth_l1_loss",
        "huber_loss",
        "binary_cross_entropy",
        "binary_cross_entropy_with_logits",
        "prod",
    )
)
_ALONG_AN_AXIS = frozenset(("_softmax", "_safe_softmax", "_log_softmax", "cumsum", "cumprod", "logcumsumexp"))
_CENTRING_NORMS = ("native_layer_norm", "native_group_norm", "native_batch_norm")
_SHIFTED = ("_softmax", "_safe_softmax", "_log_softmax")
_ATTENTIONS_DROPOUT = {"scaled_dot_product_attention": 4, "multi_head_attention_forward": 10}


class DispatchMode(TorchDispatchMode):
    @classmethod
    def _should_skip_dynamo(cls) -> bool:
        return False  # `eagerly` sees to that, without the seconds that importing Dynamo takes


def eagerly() -> AbstractContextManager[object]:
    """Compiled code would be recompiled for a mode, or else given up for good."""
    return torch.compiler.set_stance("force_eager") if "torch._dynamo" in sys.modules else nullcontext()


def widened(tensor: Array) -> Array:
    return tensor.to(torch.complex128 if tensor.is_complex() else torch.float64)


def without_dropout(name: str, args: Any, kwargs: dict[str, Any]) -> tuple[Any, dict[str, Any], bool]:
    """Returns the arguments with a probability of 0, and whether that changed anything."""
    place, key = (_ATTENTIONS_DROPOUT[name], "dropout_p") if name in _ATTENTIONS_DROPOUT else (1, "p")
    if key == "p" and "dropout" not in name:
        return args, kwargs, False
    is_on = bool(args[place] if len(args) > place else kwargs.get(key)) and kwargs.get("training", True)
    if len(args) > place:
        return (*args[:place], 0.0, *args[place + 1 :]), kwargs, is_on
    return args, kwargs | {key: 0.0}, is_on


def draws_numbers(func: Any) -> bool:
    """Recurrent layers and attention have the tag for their dropout, which is turned off."""
    name = func.overloadpacket.__name__
    return torch.Tag.nondeterministic_seeded in func.tags and not any(
        word in name for word in ("rnn", "lstm", "gru", "attention")
    )


def evaluate(reference: Operator, arrays: list[Array], moves: list[bool], rounding: Rounding) -> Arrays:
    perturbing = _Perturbing(rounding)
    lifting = _Lifting(
        perturbing, {id(array) for array, is_moved in zip(arrays, moves, strict=True) if is_moved}
    )
    with warnings.catch_warnings(), eagerly(), _in_steps(), _lifting_for_functions(lifting), perturbing:
        warnings.simplefilter("ignore")
        # vmap and autograd.Function take their arguments unseen by the mode.
        arrays = [lifting.lifted(array) for array in arrays]
        with lifting:
            results = reference(arrays)
        results = {name: lifting.lifted(result) for name, result in results.items()}
    rounding.f16_peak = max((float(peak) for peak in perturbing.f16_peaks), default=0.0)
    return results


@contextmanager
def _in_steps() -> Iterator[None]:
    """Fused attention and cuDNN's layers would hide intermediate values that a sound kernel may round."""
    uses_cudnn, torch.backends.cudnn.enabled = torch.backends.cudnn.enabled, False
    try:
        with torch.nn.attention.sdpa_kernel(torch.nn.attention.SDPBackend.MATH):
            yield
    finally:
        torch.backends.cudnn.enabled = uses_cudnn


@contextmanager
def _lifting_for_functions(lifting: "_Lifting") -> Iterator[None]:
    """autograd.Function.apply would record a module's own parameter, and not its copy in f64."""
    original = vars(torch.autograd.Function)["apply"]

    def apply(cls: Any, *args: Any, **kwargs: Any) -> Any:
        with torch._C.DisableTorchFunction():
            args = tuple(lifting.lifted(value) for value in args)
        return original.__func__(cls, *args, **kwargs)

    torch.autograd.Function.apply = classmethod(apply)
    try:
        yield
    finally:
        torch.autograd.Function.apply = original


def _is_float(value: object) -> bool:
    return isinstance(value, torch.Tensor) and number_type(value.dtype) in FLOATS


def _floats_in(value: object) -> list[Array]:
    return [leaf for leaf in trees.leaves(value).values() if _is_float(leaf) and leaf.numel() > 0]


def _nominal(tensor: Array) -> Any:
    """The real type that the tensor would have in the reference as given."""
    return getattr(tensor, "_assay_nominal", None) or tensor.dtype.to_real()


def _promoted(tensors: list[Array]) -> Any:
    types = [_nominal(tensor) for tensor in [tensor for tensor in tensors if tensor.dim() > 0] or tensors]
    return max(types, key=lambda dtype: FLOATS.index(number_type(dtype)), default=torch.get_default_dtype())


class _Lifting(TorchFunctionMode):
    """Gives each function f64 in place of any other floating-point type, and tracks the nominal types."""

    def __init__(self, perturbing: "_Perturbing", moved: set[int]) -> None:
        super().__init__()
        self._perturbing = perturbing
        self._moved = moved
        self._copies: dict[int, tuple[Array, Array]] = {}  # holding the original keeps its id in use

    def lifted(self, value: Any) -> Any:
        if not _is_float(value) or hasattr(value, "_assay_nominal"):
            return value
        if id(value) not in self._copies:
            source = value.detach()
            copy = self._cast(widened(source), _nominal(value), rounds=id(value) in self._moved)
            self._copies[id(value)] = value, copy.requires_grad_() if value.requires_grad else copy
        return self._copies[id(value)][1]

    def _cast(self, wide: Array, nominal: Any, *, rounds: bool) -> Array:
        self._perturbing.nominal = number_type(nominal)
        copy = wide * 1 if rounds else wide.clone()  # the product is perturbed, as any other is
        copy._assay_nominal = nominal
        return copy

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        name, kwargs = getattr(func, "__name__", ""), kwargs or {}
        if func == torch.Tensor.dtype.__get__ and _is_float(args[0]):
            return _nominal(args[0]).to_complex() if args[0].is_complex() else _nominal(args[0])
        asked = [value for value in (*args, *kwargs.values()) if isinstance(value, torch.dtype)]
        if name == "data_ptr" or (name == "view" and asked):
            if _is_float(args[0]):
                raise NotImplementedError("it reads the bits of an array, or launches a kernel of its own")
            return func(*args, **kwargs)

        args, kwargs, has_dropout = without_dropout(name, args, kwargs)
        self._perturbing.rounding.has_dropout |= has_dropout
        given = [value for value in trees.leaves((args, kwargs)).values() if _is_float(value)]
        nominal = next((dtype.to_real() for dtype in asked if number_type(dtype) in FLOATS), _CASTS.get(name))
        if name in ("to", "type_as") and len(args) > 1 and _is_float(args[1]):
            nominal = _nominal(args[1])
        nominal = nominal or _promoted(given)
        args, kwargs = trees.mapped((args, kwargs), lambda _, value: self._lifted_argument(value))
        if name == "rms_norm" and kwargs.get("eps", args[3] if len(args) > 3 else None) is None:
            args, kwargs = args[:3], kwargs | {"eps": _default_eps_of_rms_norm(nominal)}

        self._perturbing.nominal, self._perturbing.is_fused = number_type(nominal), "norm" in name
        result = widened(args[0]) if name in _CASTS else func(*args, **kwargs)
        if name in (*_CASTS, "to", "type", "type_as") and _is_float(result) and _is_float(args[0]):
            return self._converted(result, _nominal(args[0]), nominal)
        return _with_leaves(result, lambda value: self._tagged(value, nominal))

    def _lifted_argument(self, value: Any) -> Any:
        if isinstance(value, torch.dtype) and number_type(value) in FLOATS:
            return torch.complex128 if value.is_complex else torch.float64
        return self.lifted(value)

    def _converted(self, wide: Array, before: Any, after: Any) -> Array:
        if before == after:
            return self._tagged(wide, after)
        if after.itemsize == 1:  # quantizing is part of what the reference means
            return self._cast(widened(wide.to(after)), after, rounds=False)
        return self._cast(wide, after, rounds=after.itemsize <= before.itemsize)

    @staticmethod
    def _tagged(value: Any, nominal: Any) -> Any:
        if _is_float(value) and not hasattr(value, "_assay_nominal"):
            value = widened(value)
            value._assay_nominal = nominal
        return value


def _with_leaves(result: Any, change: Any) -> Any:
    """Keeps the type of a tuple, such as that of torch.max, whose fields have names."""
    if isinstance(result, tuple | list) and any(_is_float(item) for item in result):
        return type(result)([change(item) for item in result])
    return change(result)


def _default_eps_of_rms_norm(dtype: Any) -> float:
    """Some versions take it from the input's type, and others from f32."""
    with torch._C._DisableTorchDispatch():
        is_from_f32 = dtype.itemsize < 4 and torch.rms_norm(torch.full([1], 2.0**-8, dtype=dtype), [1]) > 0.9
    return float(torch.finfo(torch.float32 if is_from_f32 else dtype).eps)


class _Perturbing(DispatchMode):
    """Moves the result of each operation by the roundings of its nominal type."""

    def __init__(self, rounding: Rounding) -> None:
        super().__init__()
        self.rounding = rounding
        self.nominal = "f64"
        self.is_fused = False  # the operation is a step of a function that keeps its steps in f32
        self.f16_peaks: list[Array] = []
        self._generators: dict[object, Any] = {}

    def __torch_dispatch__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        name, args, kwargs = func.overloadpacket.__name__.removesuffix("_"), list(args), kwargs or {}
        if func.has_kernel_for_dispatch_key(torch._C.DispatchKey.CompositeImplicitAutograd):
            with self:  # under inference_mode these arrive whole
                return func.decompose(*args, **kwargs)
        name = "native_batch_norm" if name.startswith("_native_batch_norm_legit") else name
        if name == "binary_cross_entropy":
            args[:2] = [self._probabilities(values) for values in args[:2]]
        if draws_numbers(func):
            self.rounding.is_random = True
            return self._drawn(func, args, kwargs)
        tensors = [value for value in args if _is_float(value)]
        if (
            func.is_view
            or torch.Tag.inplace_view in func.tags
            or name in EXACT
            or name.endswith("_like")
            or name.startswith("new_")
            or not tensors
        ):
            return func(*args, **kwargs)
        if not self.rounding.roundings:
            return self._watched(func(*args, **kwargs))

        terms, summed = _terms_of(name, args, tensors, lambda: func(*args, **kwargs))
        spread = self.rounding.of_sum(self.nominal, terms)
        # Beside a 16-bit rounding, the accumulator's error is not worth a pass over the array.
        if summed is not None and spread > self.rounding.relative(self.nominal) / 4:
            args = [value * self._normal(value, 1, spread) if value is summed else value for value in args]
        # A norm that is taken in steps keeps its variance in the nominal type, where it can be subnormal.
        for place, argument in enumerate(func._schema.arguments[: len(args)]):
            if argument.name == "eps" and "norm" in name and args[place] is not None:
                args[place] += 2 * self.rounding.absolute(self.nominal)
        times = args[0].abs() if name in GATED else None
        results = func(*args, **kwargs)
        # Further results of a forward operation are statistics that it saves.
        for result in _floats_in(results)[: None if name.endswith(("_backward", "_mean")) else 1]:
            self._perturb(result, name, terms, times)
        if name in _SHIFTED and results.numel() > 0:
            self._round_the_shift(name, args, results)
        if name in _CENTRING_NORMS and results[1].numel() > 0:
            self._round_the_mean(name, args, *results[:3])
        if name == "native_batch_norm" and args[5] is True:  # in training it sums into its statistics
            for statistic in _floats_in(args[3:5]):
                self._perturb(statistic, name, terms, None)
        return results

    def _drawn(self, func: Any, args: list[Any], kwargs: dict[str, Any]) -> Any:
        """A seed gives other numbers in f64, so they are drawn in the nominal type."""
        nominal = _DTYPES.get(self.nominal, torch.float64)

        def narrowed(_: str, value: Any) -> Any:
            if _is_float(value) and not value.is_complex():
                return value.to(nominal)
            return nominal if value is torch.float64 else value

        narrow_args, narrow_kwargs = trees.mapped((args, kwargs), narrowed)
        result = func(*narrow_args, **narrow_kwargs)
        if not _is_float(result):
            return result
        # The numbers are scaled as they are drawn, which rounds.
        wide = widened(result)
        if self.rounding.roundings:
            wide = wide * self._normal(wide, 1, self.rounding.relative(self.nominal))
        target = args[0] if func.overloadpacket.__name__.endswith("_") else kwargs.get("out")
        return wide if target is None else target.copy_(wide)

    def _round_the_shift(self, name: str, args: list[Any], result: Array) -> None:
        """A softmax may subtract a rounded logsumexp, whose error is relative to the row's largest input."""
        top = args[0].amax(args[1], keepdim=True).nan_to_num(0, 0, 0)
        if name == "_log_softmax":
            result.add_(top * self._normal(top, 0, self.rounding.relative(self.nominal)))
        else:
            result.mul_(1 + top * self._normal(top, 0, self.rounding.of_accumulator(self.nominal)))

    def _round_the_mean(self, name: str, args: list[Any], result: Array, mean: Array, scale: Array) -> None:
        """A norm that is taken in steps rounds its mean, which moves all of a group's elements alike."""
        shift = self._normal(mean, 0, self.rounding.relative(self.nominal)) * mean * scale
        weight = args[2 if name == "native_layer_norm" else 1]
        if name == "native_group_norm":
            shift = shift.repeat_interleave(result.shape[1] // shift.shape[1], 1)
        shift = shift if weight is None else shift * weight
        result.add_(
            shift if name == "native_layer_norm" else shift.view(*shift.shape, *[1] * (result.dim() - 2))
        )

    def _watched(self, results: Any) -> Any:
        for result in _floats_in(results)[:1]:
            self.rounding.relative(self.nominal)
            if self.nominal == "f16" and not self.is_fused:
                self.f16_peaks.append(result.abs().nan_to_num(0, 0).max())
        return results

    def _perturb(self, result: Array, name: str, terms: float, times: Array | None) -> None:
        bias = self.rounding.bias_of_product(self.nominal) if name in (*_PRODUCTS, "convolution") else 0
        result.mul_(self._normal(result, 1 - bias, self.rounding.relative(self.nominal, terms)))
        absolute = self.rounding.absolute(self.nominal, name)
        if name in ("_log_softmax", "logsumexp", "logcumsumexp"):  # the logarithm of a sum
            absolute += self.rounding.of_sum(self.nominal, terms)
        if absolute:
            noise = self._normal(result, 0, absolute)
            result.add_(noise if name in CANCELS else noise * (result != 0))
        if name in SPREADS:
            peak = result.abs().nan_to_num(0, 0).max()
            result.add_(self._normal(result, 0, self.rounding.of_accumulator(self.nominal)) * peak)
        if times is not None:
            gate = "sigmoid" if name.startswith("silu") else "tanh"
            result.add_(self._normal(result, 0, self.rounding.absolute(self.nominal, gate)) * times)

    def _normal(self, like: Array, mean: float, deviation: float) -> Array:
        if like.device not in self._generators:
            self._generators[like.device] = torch.Generator(like.device).manual_seed(self.rounding.seed)
        # Drawing f32 is several times quicker on a CPU.
        unit = torch.randn(
            like.shape, generator=self._generators[like.device], dtype=torch.float32, device=like.device
        )
        centre = torch.full([1] * like.dim(), mean, dtype=torch.float64, device=like.device)
        return centre.add(unit, alpha=deviation)

    def _probabilities(self, values: Array) -> Array:
        """On a GPU, one that is out of range would trip an assertion that costs the process its device."""
        if not self.rounding.roundings and not bool(((values >= 0) & (values <= 1)).all()):
            raise ValueError("a probability is not between 0 and 1")
        return values.clamp(0, 1)


def _terms_of(
    name: str, args: list[Any], tensors: list[Array], run: Callable[[], Any]
) -> tuple[float, Array | None]:
    """How many terms each sum of an operation has, and the argument that they are proportional to, if any."""
    first = tensors[0]
    if name in _PRODUCTS:
        return tensors[-2].shape[-1], tensors[-2]
    if name == "convolution":
        return args[1].numel() / args[1].shape[1 if args[6] else 0], first
    if name in _ALONG_AN_AXIS and first.dim() > 0:
        return first.shape[args[1]], first if name == "cumsum" else None
    if name in _LOSSES:
        return first.numel(), None
    if name == "native_batch_norm":  # running it here would update its statistics twice
        return first.numel() / first.shape[1] if any(value is True for value in args) else 1, first
    if name in _REDUCTIONS or "norm" in name.split("_"):
        sizes = [result.numel() for result in _floats_in(run())]
        return first.numel() / min(sizes, default=1), None if name == "logsumexp" else first
    return 1, None
