"""Times the nine kernels of timers.cu from C++, with assay.bench and with Triton's do_bench.

It needs the package, CuPy, PyTorch and Triton.
"""

import argparse
import statistics
import subprocess
import time
from collections.abc import Callable
from pathlib import Path

import cupy
import torch
import triton

import assay

KERNELS = r"""
__device__ unsigned long long nanoseconds() {
  unsigned long long now = 0;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
  return now;
}

extern "C" __global__ void spin(unsigned long long length) {
  const unsigned long long start = nanoseconds();
  while (nanoseconds() - start < length) {
  }
}

extern "C" __global__ void copy(const uint4* source, uint4* target) {
  const size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  target[i] = source[i];
}
"""

Call = Callable[[], object]


def call_for(case: str) -> Call:
    """For "spin MICROSECONDS" or "copy KIBIBYTES"."""
    name, amount = case.split()
    kernel = cupy.RawKernel(KERNELS, name)
    if name == "spin":
        return lambda: kernel((1,), (1,), (cupy.uint64(int(amount) * 1000),))
    source = cupy.from_dlpack(
        torch.randint(2**31 - 1, (int(amount) * 256,), dtype=torch.int32, device="cuda")
    )
    target = cupy.empty_like(source)
    return lambda: kernel((int(amount) // 4,), (256,), (source, target))


def by_assay(call: Call) -> float:
    return assay.bench(call).microseconds


def by_triton(call: Call) -> float:
    return 1e3 * float(triton.testing.do_bench(call, return_mode="median"))


def measure(timer: Callable[[Call], float], call: Call, repeats: int) -> tuple[float, float]:
    """The microseconds that it reads and the milliseconds that it spends, as medians."""
    read, spent = [], []
    for _ in range(repeats):
        start = time.perf_counter()
        read.append(timer(call))
        spent.append(1e3 * (time.perf_counter() - start))
    return statistics.median(read), statistics.median(spent)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="build/bin/bench_timers")
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    in_cpp: dict[str, list[float]] = {}
    for _ in range(arguments.repeats):
        lines = subprocess.check_output([arguments.program.resolve()], text=True, timeout=120).splitlines()
        for case, microseconds, *_ in (line.split(",") for line in lines[1:]):
            in_cpp.setdefault(case, []).append(float(microseconds))

    print(f"{torch.cuda.get_device_name()}: us read (ms spent), the median of {arguments.repeats}\n")
    print("| Case (us or KiB) | C++ | `assay.bench` | Triton `do_bench` |\n|---|--:|--:|--:|")
    for timer in (by_assay, by_triton):
        timer(call_for("spin 1"))  # the first use loads libraries
    for case, times in in_cpp.items():
        call = call_for(case)
        readings = [measure(timer, call, arguments.repeats) for timer in (by_assay, by_triton)]
        cells = " | ".join(f"{read:.2f} ({spent:.0f})" for read, spent in readings)
        print(f"| {case} | {statistics.median(times):.2f} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
