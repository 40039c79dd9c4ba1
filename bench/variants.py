"""Holds variants and tuning to their targets on a card. It needs PyTorch and Triton, and exits 1 on a miss.

A slowdown of 1% must be caught 19 times in 20, in 0.5 s. Equal code may be called different once in 50.
Tuning 100 configurations must be 5 times quicker than Triton's, and pick one within 1% of the best.
"""

import collections
import functools
import itertools
import statistics
import sys
import time
from collections.abc import Callable
from typing import Any

import torch
import triton
import triton.language as tl

import assay

Call = Callable[[], object]


def gemm(percent: int) -> Call:
    a, b = (torch.randn(4096, 64 * percent, device="cuda", dtype=torch.bfloat16) for _ in range(2))
    out = torch.empty(4096, 4096, device="cuda", dtype=torch.bfloat16)
    return lambda: torch.mm(a, b.T, out=out)


def copy(percent: int) -> Call:
    source = torch.randn(percent << 21, device="cuda")
    target = torch.empty_like(source)
    return lambda: target.copy_(source)


def atomics(percent: int) -> Call:
    places = torch.randint(
        4096, (percent << 15,), device="cuda", generator=torch.Generator("cuda").manual_seed(1)
    )
    values, bins = torch.randn(places.shape, device="cuda"), torch.zeros(4096, device="cuda")
    return lambda: bins.index_add_(0, places, values)


def report(is_met: bool, text: str) -> bool:
    print(f"{'met   ' if is_met else 'MISSED'} {text}", flush=True)
    return is_met


def pairs_of(make: Callable[[int], Call], percent: int, tries: int) -> tuple[list[assay.Variant], float]:
    """Returns the second variant of each try, and the median seconds. Each try has buffers of its own."""
    kept = collections.deque[tuple[Call, Call]](
        maxlen=11 if make is copy else None
    )  # so that the allocator gives other addresses
    results, seconds = [], []
    for _ in range(tries):
        old, new = make(100), make(percent)
        kept.append((old, new))
        old(), new(), torch.cuda.synchronize()
        start = time.perf_counter()
        results.append(assay.bench({"old": old, "new": new})["new"])
        seconds.append(time.perf_counter() - start)
    return results, statistics.median(seconds)


def spread_of(results: list[assay.Variant]) -> str:
    return f"speed-ups {min(r.speedup for r in results):.4f} to {max(r.speedup for r in results):.4f}"


def catches_one_percent(make: Callable[[int], Call]) -> bool:
    results, seconds = pairs_of(make, 101, 20)
    caught = sum(result.speedup_high < 1 for result in results)
    text = (
        f"{make.__name__}, 1% more work: caught in {caught} of 20, {seconds:.2f} s each, {spread_of(results)}"
    )
    return report(caught >= 19 and seconds <= 0.5, text)


def passes_equal_code(make: Callable[[int], Call]) -> bool:
    results, seconds = pairs_of(make, 100, 50)
    different = sum(not result.speedup_low <= 1 <= result.speedup_high for result in results)
    text = (
        f"{make.__name__}, equal: different in {different} of 50, {seconds:.2f} s each, {spread_of(results)}"
    )
    return report(different <= 1, text)


@triton.jit
def matmul(
    a: tl.tensor, b: tl.tensor, c: tl.tensor, size: int, m: tl.constexpr, n: tl.constexpr, k: tl.constexpr
) -> None:
    rows = tl.program_id(0) * m + tl.arange(0, m)[:, None]
    columns = tl.program_id(1) * n + tl.arange(0, n)[None, :]
    total = tl.zeros((m, n), tl.float32)
    for start in range(0, size, k):
        inner = start + tl.arange(0, k)
        total += tl.dot(
            tl.load(a + rows * size + inner[None, :]), tl.load(b + inner[:, None] * size + columns)
        )
    tl.store(c + rows * size + columns, total.to(tl.float16))


def tunes_quickly_and_well(size: int = 2048) -> bool:
    tiles = itertools.product((32, 64, 128), (32, 64, 128), (32, 64), (4, 8), (2, 3, 4))
    configs = [triton.Config({"m": m, "n": n, "k": k}, warps, stages) for m, n, k, warps, stages in tiles][
        -100:
    ]
    a, b, c = (torch.randn(size, size, device="cuda", dtype=torch.float16) for _ in range(3))

    def launch(kernel: Any, **options: object) -> None:
        kernel[lambda meta: (size // meta["m"], size // meta["n"])](a, b, c, size, **options)

    def tune(decorator: Any) -> tuple[Any, float]:
        kernel = decorator(configs, key=["size"])(matmul)
        start = time.perf_counter()
        launch(kernel)
        torch.cuda.synchronize()
        return kernel.best_config, time.perf_counter() - start

    tune(assay.autotune)  # compiles them all
    (_, by_triton), (chosen, by_assay) = tune(triton.autotune), tune(assay.autotune)
    calls = {
        str(config): functools.partial(launch, matmul, **config.all_kwargs()) for config in [chosen, *configs]
    }
    loss = max(result.speedup for result in assay.bench(calls, trials=60).values()) - 1
    text = f"tuning: {by_assay:.2f} s against Triton's {by_triton:.2f} s, and {loss:.2%} slower than the best"
    return report(5 * by_assay <= by_triton and loss <= 0.01, text)


if __name__ == "__main__":
    print(torch.cuda.get_device_name())
    met = [catches_one_percent(make) for make in (gemm, copy)]
    met += [passes_equal_code(make) for make in (gemm, copy, atomics)]
    print(assay.bench(gemm(100), name="gemm", sustained=3))
    met.append(tunes_quickly_and_well())
    sys.exit(0 if all(met) else 1)
