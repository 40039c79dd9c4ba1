"""How far a probe moves each value of the truth."""

from assay import _engine

PRECISIONS = {"f32": 24, "tf32": 11, "f16": 11, "bf16": 8}
_F16_ROUNDING = 2.0**-25  # of a subnormal
_F16_SIGMOID = 2.0**-17  # 1 / (1 + exp(-x)) drops from 2^-16 to 0 where exp overflows

# The sets have PyTorch's, NumPy's and JAX's names. These operations only move or choose values.
EXACT = frozenset(
    """abs absolute alias amax amin aminmax bernoulli broadcast_in_dim cat ceil clamp clamp_max clamp_min
    clip clone concatenate constant_pad_nd copy copysign cummax cummin detach diag_embed dynamic_slice
    dynamic_update_slice embedding fill flip floor fmax fmin gather hardshrink hardtanh im2col index
    index_put index_select kthvalue lift_fresh masked_fill masked_select max maximum median min
    minimum nan_to_num neg negative pad pixel_shuffle reduce_max reduce_min reduce_window_max relu
    repeat repeat_interleave reshape rev rint roll round scatter select_backward select_n sgn sign
    slice slice_backward sort squeeze stack stop_gradient threshold threshold_backward top_k topk
    transpose tril triu trunc where zero max_pool2d_with_indices max_pool3d_with_indices
    adaptive_max_pool2d adaptive_max_pool3d _to_copy _unsafe_index _unsafe_view""".split()  # noqa: SIM905
)
# Sound kernels get these as a difference from 1, or from a fast function whose error is absolute.
CANCELS = frozenset(
    """tanh sigmoid logistic erf erfc elu celu softplus log log2 log10 sin cos sinh log_sigmoid_forward
    _log_softmax elu_backward""".split()  # noqa: SIM905
)
# By FFT or Winograd's method, the largest result's error reaches the others too.
SPREADS = frozenset(("convolution", "convolution_backward", "conv_general_dilated", "convolve", "correlate"))
# Each is its argument times a gate, which multiplies the gate's absolute error.
GATED = frozenset(("silu", "gelu", "mish", "silu_backward", "gelu_backward", "mish_backward"))


class Rounding:
    """The standard deviations of one probe. With no roundings it is the truth itself."""

    def __init__(self, roundings: float, seed: int, precision: str | None) -> None:
        self.roundings = roundings
        self.seed = seed
        self.terms = 1.0  # of the reference's longest sum, for a library whose truth does not count them
        self.precision = precision
        # The truth's run leaves these.
        self.coarsest = 53  # the fewest binary digits of any value
        self.f16_peak = 0.0  # the largest finite value that the reference holds in f16
        self.has_dropout = False
        self.is_random = False

    def digits(self, number_type: str) -> int:
        # FP8 is exact as an input, and the arithmetic on it is in a wider type.
        own = max(_engine.digits_of(number_type), PRECISIONS["bf16"])
        return min(own, PRECISIONS.get(self.precision or "", own))

    def relative(self, number_type: str, terms: float = 1) -> float:
        self.coarsest = min(self.coarsest, self.digits(number_type))
        return self.roundings * 2.0 ** -self.digits(number_type) + self.of_sum(number_type, terms)

    def of_sum(self, number_type: str, terms: float) -> float:
        return _engine.roundings_of_sum(terms) * self.of_accumulator(number_type)

    def of_accumulator(self, number_type: str) -> float:
        """Sums are kept in f32 at least."""
        return self.roundings * 2.0 ** -max(self.digits(number_type), PRECISIONS["f32"])

    def bias_of_product(self, number_type: str) -> float:
        """Tensor cores cut both operands to tf32 without rounding, so those errors all go one way."""
        return 3 * self.relative(number_type) if (self.precision, number_type) == ("tf32", "f32") else 0

    def absolute(self, number_type: str, operation: str = "") -> float:
        subnormal = self.roundings * _F16_ROUNDING if "f16" in (number_type, self.precision) else 0
        if operation not in CANCELS:
            return subnormal
        if operation in ("sigmoid", "logistic") and number_type == "f16":
            subnormal = self.roundings * _F16_SIGMOID
        # The difference is taken in f32, unless arithmetic in a narrower type has been accepted.
        is_narrow = self.precision in ("f16", "bf16")
        return subnormal + (self.relative(number_type) if is_narrow else self.of_accumulator(number_type))
