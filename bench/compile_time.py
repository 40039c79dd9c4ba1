"""How long the first example takes to compile, beside a CUDA file with no includes."""

import statistics
import subprocess
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
BARE = """
__global__ void scale(const float* x, float* y) { y[threadIdx.x] = 2 * x[threadIdx.x]; }
int main() { scale<<<1, 1>>>(nullptr, nullptr); }
"""


def seconds_to_compile(source: Path, folder: Path) -> float:
    start = time.perf_counter()
    subprocess.run(["nvcc", f"-I{ROOT / 'include'}", "-c", source], cwd=folder, check=True, timeout=300)
    return time.perf_counter() - start


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "bare.cu").write_text(BARE)
        sources = [folder / "bare.cu", ROOT / "examples" / "first_benchmark.cu"]
        rounds = [[seconds_to_compile(source, folder) for source in sources] for _ in range(5)]
    bare, example = (statistics.median(column) for column in zip(*rounds, strict=True))
    print(f"no includes {bare:.2f} s, the first example {example:.2f} s: {example / bare:.2f} times as long")


if __name__ == "__main__":
    main()
