#!/usr/bin/env python3
"""Runs clang-tidy on a build's sources, or on those of them that are named.

The compiler's own flags are of no use for .cu files, which nvcc builds, so each command is made anew.
"""

import argparse
import json
import os
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

# The analyzer's default budget for a function makes the run several times longer.
ANALYZER_FLAGS = ["-Xclang", "-analyzer-config", "-Xclang", "max-nodes=10000"]
# GCC 12's std::stable_sort calls a function that its own header deprecates.
COMMON_FLAGS = ["-std=c++17", "-Wno-deprecated-declarations", *ANALYZER_FLAGS]
CUDA_FLAGS = ["-x", "cuda", "--cuda-host-only", "-nocudalib", "-Wno-unknown-cuda-version"]


def flags_of(command: str) -> list[str]:
    words = shlex.split(command.replace("-isystem ", "-isystem").replace("-isystem=", "-isystem"))
    flags = COMMON_FLAGS + [word for word in words if word.startswith(("-I", "-D", "-isystem"))]
    compiler = Path(words[0])
    if compiler.name == "nvcc":
        toolkit = compiler.resolve().parents[1]
        return [*flags, *CUDA_FLAGS, f"--cuda-path={toolkit}", f"-isystem{toolkit}/include/cccl"]
    return [*flags, "-x", "c++"]


def passes(file: str, command: str) -> bool:
    tidy = ["clang-tidy-22", "--quiet", file, "--", *flags_of(command)]
    result = subprocess.run(tidy, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        print(result.stdout + result.stderr, flush=True)
    return result.returncode == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("files", type=Path, nargs="*")
    arguments = parser.parse_args()
    entries = json.loads((arguments.build / "compile_commands.json").read_text())
    commands = {entry["file"]: entry["command"] for entry in entries}
    files = [str(file.resolve()) for file in arguments.files] or sorted(commands)
    if unknown := set(files) - set(commands):
        parser.error(f"not in this build: {', '.join(sorted(unknown))}")

    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        results = list(pool.map(lambda file: passes(file, commands[file]), files))
    print(f"clang-tidy: {results.count(False)} of {len(files)} files have findings")
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
