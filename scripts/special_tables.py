#!/usr/bin/env python3
"""Prints src/accuracy/reference/special_tables.hpp. It needs mpmath. Pass the output through clang-format."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import count
from typing import Any

from mpmath import mp

Real = Any
Function = Callable[[Real], Real]

mp.dps = 70
NODES = 40
COSINES = [[mp.cospi(k * (j + mp.mpf(0.5)) / NODES) for j in range(NODES)] for k in range(NODES)]


@dataclass
class Piece:
    """A function's Chebyshev series on an interval, and the error that it is allowed there."""

    centre: Real
    reach: Real
    series: list[Real]
    tolerance: Real

    def terms_needed(self) -> int:
        terms = next(n for n in count(1) if mp.fsum(self.series[n:], absolute=True) < self.tolerance)
        if terms > NODES - 4:
            raise ValueError(f"the series around {self.centre} converges too slowly")
        return terms

    def powers(self, terms: int) -> list[Real]:
        """The start of the series, in powers of the distance from the centre."""
        total = [mp.zero] * terms
        before, current = [0, 1] + [0] * terms, [1] + [0] * (terms + 1)
        for weight in self.series[:terms]:
            total = [t + weight * c for t, c in zip(total, current, strict=False)]
            before, current = current, [2 * c - b for c, b in zip([0, *current], before, strict=False)]
        return [t / self.reach**k for k, t in enumerate(total)]

    def pairs_needed(self, terms: int) -> int:
        """How many leading coefficients are too large to be worked in double."""
        sizes = [abs(c) * self.reach**k for k, c in enumerate(self.powers(terms))]
        return next(n for n in count() if mp.fsum(sizes[n:]) * 2.0**-52 < self.tolerance)


def piece(function: Function, low: Real, high: Real, bits: int, absolute: bool) -> Piece:
    centre, reach = mp.mpf(high + low) / 2, mp.mpf(high - low) / 2
    values = [function(centre + reach * node) for node in COSINES[1]]
    series = [mp.fdot(values, row) * 2 / NODES for row in COSINES]
    series[0] /= 2
    return Piece(centre, reach, series, 2.0**-bits * (1 if absolute else min(map(abs, values))))


def pair(value: Real) -> str:
    return f"{{{float(value).hex()}, {float(value - float(value)).hex()}}}"


def initializer(part: Piece, terms: int, pairs: int) -> str:
    powers = part.powers(terms)
    plain = f"{{{float(part.centre)}, {{{', '.join(float(c).hex() for c in powers[pairs:])}}}}}"
    return f"{{{{{', '.join(map(pair, powers[:pairs]))}}}, {plain}}}" if pairs else plain


def fit(
    name: str, what: str, function: Function, ends: tuple[float, float], bits: int, *,
    pieces: int = 1, absolute: bool = False,
) -> str:  # fmt: skip
    low, width = ends[0], (ends[1] - ends[0]) / pieces
    parts = [piece(function, low + i * width, low + (i + 1) * width, bits, absolute) for i in range(pieces)]
    terms = max(part.terms_needed() for part in parts)
    pairs = max(part.pairs_needed(terms) for part in parts) if bits > 53 else 0
    kind = f"Fit<{pairs}, {terms - pairs}>" if pairs else f"PlainFit<{terms}>"
    entries = ", ".join(initializer(part, terms, pairs) for part in parts)
    comment = f"// {what} from {low} to {ends[1]}, to 2^-{bits}{'' if absolute else ' of itself'}."
    if pieces == 1:
        body = f"{name}() {{\nstatic const {kind} fit = {entries};\nreturn fit;"
    else:
        body = (
            f"{name}(double near) {{\nstatic const {kind} pieces[] = {{{entries}}};\n"
            f"return piece_at(pieces, near, {low}, {ends[1]});"
        )
    return f"\n{comment}\nASSAY_HOST_DEVICE inline const {kind}& {body}\n}}"


def constant(name: str, value: Real) -> str:
    return f"ASSAY_HOST_DEVICE constexpr Dd {name}() {{ return {pair(value)}; }}"


def erfcx(x: Real) -> Real:
    return mp.erfc(x) * mp.exp(x * x)


def erfcinv_over_root(log_depth: Real) -> Real:
    depth = mp.exp(log_depth)
    return mp.findroot(lambda x: mp.log(mp.erfc(x)) + depth, mp.sqrt(depth)) / mp.sqrt(depth)


def of_square(function: Function) -> Function:
    return lambda square: function(mp.sqrt(square))


def of_inverse_square(function: Function) -> Function:
    return lambda inverse_square: function(1 / mp.sqrt(inverse_square))


def error_fits() -> list[str]:
    return [
        fit("erf", "erf(x)/x, for x^2", of_square(lambda x: mp.erf(x) / x), (0, 0.25), 84),
        fit("erfcx", "erfcx(x)/t, for t = 4/(4 + x)", lambda t: erfcx(4 / t - 4) / t, (0, 1), 84, pieces=8),
        fit("erfinv", "erfinv(y)/y, for y^2", of_square(lambda y: mp.erfinv(y) / y), (0, 0.25), 51),
        fit(
            "erfcinv",
            "erfcinv(exp(-w))/sqrt(w), for log(w)",
            erfcinv_over_root,
            (-0.375, 6.625),
            51,
            pieces=7,
        ),
    ]


def gamma_fits() -> list[str]:
    def stirling(x: Real) -> Real:
        return x * (mp.loggamma(x) - (x - 0.5) * mp.log(x) + x - mp.log(2 * mp.pi) / 2)

    def digamma(x: Real) -> Real:
        return x * x * (mp.log(x) - 1 / (2 * x) - mp.digamma(x))

    return [
        fit("gamma", "(1/gamma(1 + r) - 1)/r, for r", lambda r: (mp.rgamma(1 + r) - 1) / r, (-0.5, 0.5), 99),
        fit(
            "stirling",
            "x times the sum of Stirling's series, for 1/x^2",
            of_inverse_square(stirling),
            (0, 2**-9),
            80,
        ),
        fit(
            "digamma",
            "x^2 (log(x) - 1/(2 x) - digamma(x)), for 1/x^2",
            of_inverse_square(digamma),
            (0, 2**-9),
            86,
        ),
    ]


def bessel_fits(n: int) -> list[str]:
    def first_kind(x: Real) -> Real:
        return mp.besselj(n, x) / x**n

    def second_kind(x: Real) -> Real:
        return (mp.bessely(n, x) - 2 / mp.pi * (mp.log(x) * mp.besselj(n, x) - n / x)) / x**n

    def envelope(x: Real) -> Real:
        return mp.hankel1(n, x) * mp.sqrt(x) * mp.expj((2 * n + 1) * mp.pi / 4 - x)

    near, far, bits, over = (0, 256), (0, 2**-8), 98 + 3 * n, "/x" * n
    regular = f"Y{n}(x){over} less its singular part, for x^2"
    modulus = of_inverse_square(lambda x: abs(envelope(x)))
    phase = of_inverse_square(lambda x: x * mp.arg(envelope(x)))
    return [
        fit(f"j{n}", f"J{n}(x){over}, for x^2", of_square(first_kind), near, bits, absolute=True),
        fit(f"y{n}", regular, of_square(second_kind), near, bits, absolute=True),
        fit(f"modulus{n}", f"sqrt(x) |H{n}(x)|, for 1/x^2", modulus, far, 84),
        fit(f"phase{n}", f"x (arg H{n}(x) - x + {2 * n + 1} pi/4), for 1/x^2", phase, far, 91),
    ]


def modified_bessel_fits(n: int) -> list[str]:
    def far(inverse: Real) -> Real:
        return mp.besseli(n, 1 / inverse) * mp.exp(-1 / inverse) / mp.sqrt(inverse)

    near = of_square(lambda x: mp.besseli(n, x) / x**n)
    return [
        fit(f"i{n}", f"I{n}(x){'/x' * n}, for x^2", near, (0, 64), 86, pieces=4),
        fit(f"far_i{n}", f"sqrt(x) exp(-x) I{n}(x), for 1/x", far, (0, 0.125), 86, pieces=8),
    ]


def main() -> None:
    lines = [
        "// Made by scripts/special_tables.py.\n#pragma once\n",
        '#include "accuracy/reference/double_double.hpp"\n#include "accuracy/reference/fit.hpp"',
        '#include "base/portable.hpp"\n',
        "namespace assay::accuracy::fits {\n",
        constant("root_two", mp.sqrt(2)),
        constant("half_root_pi", mp.sqrt(mp.pi) / 2),
        constant("log_root_two_pi", mp.log(2 * mp.pi) / 2),
        constant("euler", +mp.euler),
        *error_fits(),
        *gamma_fits(),
        *bessel_fits(0),
        *bessel_fits(1),
        *modified_bessel_fits(0),
        *modified_bessel_fits(1),
        "\n}  // namespace assay::accuracy::fits",
    ]
    print("\n".join(lines))


if __name__ == "__main__":
    main()
