"""The functions that a build tries to hold."""

from dataclasses import dataclass

ONE_ARGUMENT = (
    "acos acosh acospi asin asinh atan atanh cbrt cos cosh cospi erf erfc exp exp10 exp2 expm1 lgamma "
    "log log10 log1p log2 rsqrt sin sinh sinpi sqrt tan tanh tanpi tgamma"
)
TWO_ARGUMENTS = "atan2 fmod hypot pow"
SUFFIXES = {"f16": "f16", "bf16": "bf16", "f32": "f", "f64": ""}
# In C, logbf16 is the logb of an f16.
IRREGULAR_SYMBOLS = {("log", "bf16"): "log_bf16"}


@dataclass(frozen=True)
class Row:
    function: str  # "exp", "sincos.sin"
    type: str
    shape: str  # as kernel.cpp names it

    @property
    def symbol(self) -> str:
        base = self.function.partition(".")[0]
        return IRREGULAR_SYMBOLS.get((base, self.type), base + SUFFIXES[self.type])


def all_rows() -> list[Row]:
    shapes = dict.fromkeys(ONE_ARGUMENT.split(), "one_argument")
    shapes |= dict.fromkeys(TWO_ARGUMENTS.split(), "two_arguments")
    shapes |= {"sincos.sin": "first_result", "sincos.cos": "second_result"}
    return [Row(function, type_, shape) for type_ in SUFFIXES for function, shape in shapes.items()]
