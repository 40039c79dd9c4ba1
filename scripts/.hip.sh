#!/usr/bin/env bash
# Builds the library, the program and the examples with hipcc, and links a Primbench program against the installed
# library. It needs no AMD GPU, and runs nothing on one.
set -euo pipefail
cd "$(dirname "$0")/.."
build=$PWD/build-hip
architecture=${1:-gfx90a}
export HIP_PLATFORM=amd HCC_AMDGPU_TARGET=$architecture

CXX=hipcc cmake -S . -B "$build" -G Ninja -DASSAY_HIP_ARCHITECTURES="$architecture" -DASSAY_BUILD_EXAMPLES=ON
cmake --build "$build" -j 2 -- -k0
cmake --install "$build" --prefix "$build/prefix" >/dev/null
"$build/prefix/bin/assay" bench --list
"$build/bin/example_first_benchmark" --list

for flag in -UPRIMBENCH_NO_TEST -DPRIMBENCH_NO_TEST; do
  hipcc -std=c++17 --offload-arch="$architecture" -I"$build/prefix/include" -L"$build/prefix/lib" \
    -o "$build/primbench_hip" examples/primbench_hip.cpp "$flag" -lassay
  "$build/primbench_hip" --dry --json-out "$build/dry.json"
done
