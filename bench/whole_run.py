"""The time and peak memory of a whole command, such as: whole_run.py ./assay math

Device memory is the rise that nvidia-smi shows on device 0, so nothing else may be using it.
"""

import resource
import statistics
import subprocess
import sys
import time

RUNS = 5


def seconds_of(command: list[str]) -> float:
    start = time.perf_counter()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    return time.perf_counter() - start


def device_mebibytes(command: list[str]) -> int:
    query = [
        "nvidia-smi",
        "-i",
        "0",
        "--query-gpu=memory.used",
        "--format=csv,noheader,nounits",
        "-lms",
        "20",
    ]
    with subprocess.Popen(query, stdout=subprocess.PIPE, text=True) as watcher:
        time.sleep(1)
        try:
            seconds_of(command)
        finally:
            watcher.terminate()
        readings = [int(line) for line in watcher.communicate()[0].split()]
    return max(readings) - min(readings)


def main() -> None:
    command = sys.argv[1:]
    if not command:
        sys.exit(__doc__)
    times = [seconds_of(command) for _ in range(RUNS)]
    host = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss // 1024
    print(f"{statistics.median(times):.2f} s ({min(times):.2f} to {max(times):.2f} in {RUNS} runs)")
    print(f"{host} MiB in the largest process, {device_mebibytes(command)} MiB on the device")


if __name__ == "__main__":
    main()
