"""Measures how far the addresses of its buffers alone move a call's time. It needs PyTorch.

The last line is the figure behind the allowance in src/measure/timing/paired.cpp.
"""

import functools
import itertools
import math
import statistics
from collections.abc import Callable

import torch

import assay

Call = Callable[[], object]
PLACEMENTS = 20
SIZES = (4, 16, 40, 100, 200)


def floats(*shape: int) -> torch.Tensor:
    return torch.randn(shape, device="cuda")


def gemm(size: int) -> Call:
    a, b = floats(4096, 64 * size).bfloat16(), floats(4096, 64 * size).bfloat16()
    return functools.partial(torch.mm, a, b.T, out=a.new_empty(4096, 4096))


def copy(size: int) -> Call:
    return functools.partial(floats(size << 20).copy_, floats(size << 20))


def total(size: int) -> Call:
    return functools.partial(torch.sum, floats(size << 21))


def softmax(size: int) -> Call:
    return functools.partial(torch.softmax, floats(size << 8, 4096), 1, out=floats(size << 8, 4096))


def gather(size: int) -> Call:
    places = torch.randint(1 << 22, (size << 18,), device="cuda")
    return functools.partial(torch.index_select, floats(1 << 22), 0, places, out=floats(size << 18))


def atomics(size: int, bins: int) -> Call:
    places = torch.randint(bins, (size << 16,), device="cuda")
    return functools.partial(floats(bins).index_add_, 0, places, floats(size << 16))


def times_at_other_addresses(make: Callable[[int], Call], size: int) -> list[float]:
    calls = {}
    for placement in range(PLACEMENTS):
        torch.manual_seed(1)  # only the addresses may differ
        calls[str(placement)] = make(size)
    return [result.microseconds for result in assay.bench(calls, trials=24).values()]


if __name__ == "__main__":
    print(torch.cuda.get_device_name())
    makers: dict[str, Callable[[int], Call]] = {f.__name__: f for f in (gemm, copy, total, softmax, gather)}
    makers |= {
        f"atomics, {1 << bits} bins": functools.partial(atomics, bins=1 << bits)
        for bits in (10, 12, 14, 16, 20)
    }
    effects = []
    for (name, make), size in itertools.product(makers.items(), SIZES):
        times = times_at_other_addresses(make, size)
        usual = statistics.median(times)
        print(f"{name:22} {usual:7.1f} us, slowest over quickest {max(times) / min(times) - 1:.2%}")
        effects += [abs(math.log(a / b)) * math.sqrt(usual) for a, b in itertools.combinations(times, 2)]
        torch.cuda.empty_cache()
    bound = statistics.quantiles(effects, n=100)[-1]
    print(f"99 pairs in 100 differ by less than {bound:.1%}, divided by the root of the microseconds")
