"""Times nine kernels with Assay, a hand-written event loop and Triton's do_bench.

Run the copy in build/bin, beside bench_timers. It needs PyTorch and Triton.
"""

import argparse
import statistics
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import torch
import triton
import triton.language as tl


class Reading(NamedTuple):
    microseconds: float
    seconds_spent: float


@triton.jit
def spin(length: int) -> None:
    start = tl.extra.cuda.globaltimer()
    while tl.extra.cuda.globaltimer() - start < length:
        pass


@triton.jit
def copy(source: tl.tensor, target: tl.tensor, block: tl.constexpr) -> None:
    offsets = tl.program_id(0) * block + tl.arange(0, block)
    tl.store(target + offsets, tl.load(source + offsets))


def triton_call(case: str) -> Callable[[], object]:
    """The same kernel as in timers.cu: "spin MICROSECONDS" or "copy KIBIBYTES"."""
    kind, amount = case.split()
    if kind == "spin":
        return lambda: spin[(1,)](int(amount) * 1000, num_warps=1)
    source = torch.randint(2**31 - 1, (int(amount) * 256,), dtype=torch.int32, device="cuda")
    target = torch.empty_like(source)
    return lambda: copy[(int(amount) // 4,)](source, target, 1024, num_warps=8)


def by_triton(case: str) -> Reading:
    call = triton_call(case)
    call()  # compiling is start-up
    torch.cuda.synchronize()
    start = time.perf_counter()
    milliseconds = triton.testing.do_bench(call, return_mode="median")
    return Reading(milliseconds * 1e3, time.perf_counter() - start)


def run_process() -> dict[str, tuple[Reading, Reading]]:
    """Assay's reading and the event loop's, for each case."""
    program = Path(__file__).with_name("bench_timers")
    lines = subprocess.run([program], check=True, stdout=subprocess.PIPE, text=True, timeout=120).stdout
    readings = {}
    for line in lines.splitlines()[1:]:
        case, *fields = line.split(",")
        numbers = [float(field) for field in fields]
        readings[case] = (Reading(*numbers[:2]), Reading(*numbers[2:]))
    return readings


def typical(readings: list[Reading]) -> Reading:
    return Reading(*(statistics.median(column) for column in zip(*readings, strict=True)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--processes", type=int, default=10, help="how often to run bench_timers")
    runs = [run_process() for _ in range(parser.parse_args().processes)]

    print(f"{torch.cuda.get_device_name()}: us read (ms spent), the median of {len(runs)} processes\n")
    print(
        "| Case (us or KiB) | Assay | Assay's range | Event loop | Triton do_bench |\n|---|--:|--:|--:|--:|"
    )
    by_triton("spin 1")  # its first use allocates
    totals = [0.0, 0.0, 0.0]
    for case in runs[0]:
        times = [run[case][0].microseconds for run in runs]
        row = [
            typical([run[case][0] for run in runs]),
            typical([run[case][1] for run in runs]),
            by_triton(case),
        ]
        cells = [f"{reading.microseconds:.2f} ({reading.seconds_spent * 1e3:.0f})" for reading in row]
        cells.insert(1, f"{max(times) / min(times) - 1:.1%}")
        print(f"| {case} | {' | '.join(cells)} |")
        totals = [total + reading.seconds_spent for total, reading in zip(totals, row, strict=True)]
    slowest = max(sum(ours.seconds_spent for ours, _ in run.values()) for run in runs)
    print(f"| seconds in all | {totals[0]:.3f} | at most {slowest:.3f} | {totals[1]:.3f} | {totals[2]:.3f} |")


if __name__ == "__main__":
    main()
