"""Judges the corpus of right and wrong operators by assay.verify and by three usual rules.

With a GPU it also times the verdict on a large matmul, and exits 1 if that takes over a second.
"""

import argparse
import functools
import importlib
import multiprocessing
import sys
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import torch

import assay

sys.path.insert(0, str(Path(__file__).parents[1] / "tests/python"))
truth = importlib.import_module("assay._verify.torch_truth")
rounding = importlib.import_module("assay._verify.rounding")
DEVICE = "cuda" if torch.cuda.is_available() else "cpu"


@functools.cache
def cases() -> list[Any]:
    corpus, kernels = map(importlib.import_module, ("corpus", "corpus_of_kernels"))
    return list(corpus.cases_of(corpus.OPERATORS | kernels.OPERATORS))


def usual_verdicts(fn: Any, reference: Any, inputs: Any) -> dict[str, bool]:
    """These look at the forward result on the given inputs."""

    def result_of(operator: Any) -> Any:
        torch.manual_seed(0)  # for dropout
        return operator(*inputs)

    got, expected = result_of(fn), result_of(reference)
    exact = truth.evaluate(
        lambda arrays: {"": reference(*arrays)},
        list(inputs),
        [False] * len(inputs),
        rounding.Rounding(0, 0, None),
    )[""]
    try:
        torch.testing.assert_close(got, expected)
        is_close = True
    except AssertionError:
        is_close = False
    return {
        "`allclose` at 1e-2": torch.allclose(got.double(), expected.double(), 1e-2, 1e-2),
        "`torch.testing.assert_close`": is_close,
        "At most twice the baseline's worst error": bool(
            (got.double() - exact).abs().max() <= 2 * (expected.double() - exact).abs().max()
        ),
    }


def verdicts_on(place: int) -> dict[str, bool]:
    case = cases()[place]
    fn, reference, inputs = case.build(DEVICE)
    result = assay.verify(fn, reference, inputs, **case.operator.options)
    if result.ok != case.is_right:
        print(f"{case.name}: {result}", flush=True)
    for module in [*fn.modules(), *reference.modules()] if case.operator.is_module else []:
        module.training &= not isinstance(module, torch.nn.Dropout)
    with torch.no_grad():
        return usual_verdicts(fn, reference, inputs) | {"`assay.verify`": result.ok}


def print_table(jobs: int) -> None:
    mistakes: dict[str, Counter[bool]] = {}
    # The last cases compile kernels, so they start first.
    places = range(len(cases()))[::-1]
    with ProcessPoolExecutor(jobs, multiprocessing.get_context("spawn")) as pool:
        for place, verdicts in zip(places, pool.map(verdicts_on, places, chunksize=3), strict=True):
            is_right = cases()[place].is_right
            for rule, passes in verdicts.items():
                mistakes.setdefault(rule, Counter())[is_right] += passes != is_right
    labels = Counter(case.is_right for case in cases())
    kinds = Counter(dict((case.name.rpartition("-")[0], case.is_right) for case in cases()).values())
    print(f"{kinds[False]} wrong and {kinds[True]} right implementations\n")
    print(f"| Rule | Wrong ones passed, of {labels[False]} | Right ones refused, of {labels[True]} |")
    print("|---|--:|--:|")
    for rule, counts in mistakes.items():
        print(f"| {rule} | {counts[False]} | {counts[True]} |")


def matmul_is_quick() -> bool:
    """A process's first verdict also waits for PyTorch to load its kernels."""
    a, b = torch.randn(2, 4096, 4096, device=DEVICE, dtype=torch.bfloat16)
    torch.mm(a, b)
    torch.cuda.synchronize()
    print(f"A bf16 matmul of 4,096 cubed on {torch.cuda.get_device_name()}:")
    for verdict in ("first", "second"):
        torch.cuda.reset_peak_memory_stats()
        start = time.perf_counter()
        result = assay.verify(torch.mm, torch.matmul, (a, b))
        seconds = time.perf_counter() - start
        print(f"{verdict}: {seconds:.2f} s, {torch.cuda.max_memory_allocated() / 2**30:.1f} GiB, {result}")
    return result.ok and seconds <= 1


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int, default=1, help="processes that share the corpus")
    parser.add_argument("--only", choices=("corpus", "matmul"))
    options = parser.parse_args()
    if options.only == "matmul" and DEVICE == "cpu":
        parser.error("the matmul is timed on a GPU, and there is none")
    is_quick = DEVICE == "cpu" or options.only == "corpus" or matmul_is_quick()
    if options.only != "matmul":
        print_table(options.jobs)
    return 0 if is_quick else 1


if __name__ == "__main__":
    sys.exit(main())
