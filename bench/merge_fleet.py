"""The time and peak memory of merging 100 and 1,000 copies of a run: merge_fleet.py ./assay RUN.json

Each copy is another rank on another card. They take a thousand times the run's size in the temporary folder.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

CARDS_A_HOST = 8


def write_fleet(run: Path, size: int, folder: Path) -> list[str]:
    document = json.loads(run.read_bytes())
    context = document.pop("context")
    rest = json.dumps(document, separators=(",", ":"))[1:]
    paths = []
    for rank in range(size):
        context["host"] = f"node{rank // CARDS_A_HOST}"
        context["devices"][0]["uuid"] = f"GPU-{rank}"
        context["launch"] = {"rank": rank, "size": size, "local_rank": rank % CARDS_A_HOST}
        path = folder / f"{rank}.json"
        path.write_text(f'{{"context":{json.dumps(context)},{rest}')
        paths.append(str(path))
    return paths


def measure(program: str, run: Path, size: int) -> str:
    with tempfile.TemporaryDirectory() as name:
        output = Path(name) / "fleet.json"
        command = [program, "merge", *write_fleet(run, size, Path(name)), "-o", str(output)]
        start = time.perf_counter()
        merge = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(merge.pid, 0)
        seconds = time.perf_counter() - start
        if status != 0:
            sys.exit("the merge failed")
        return (
            f"{size} files: {seconds:.1f} s ({usage.ru_utime + usage.ru_stime:.1f} s of processor time), "
            f"{usage.ru_maxrss >> 10} MiB of memory, {output.stat().st_size >> 20} MiB written"
        )


def main() -> None:
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    for size in (100, 1000):
        print(measure(sys.argv[1], Path(sys.argv[2]), size), flush=True)


if __name__ == "__main__":
    main()
