#!/usr/bin/env bash
# Installs a build, then makes programs against the prefix as a user would. Arguments: the build folder and nvcc.
set -euo pipefail
build=$1
nvcc=$2
examples=$(realpath "$(dirname "$0")/../../examples")
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"

cmake --install "$build" --prefix "$folder/prefix" >/dev/null
prefix/bin/assay --version
diff -r "$examples/../results" prefix/share/assay/results

cp "$examples/first_benchmark.cu" my_bench.cu
CPATH=$folder/prefix/include LIBRARY_PATH=$folder/prefix/lib "$nvcc" my_bench.cu -lassay
diff <(./a.out --list --axis n=1KiB,7) - <<<$'scale n=1024\nscale n=7'

cat >CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.22)
project(user LANGUAGES CXX CUDA)
find_package(assay 0.1 REQUIRED)
add_executable(my_bench my_bench.cu)
target_link_libraries(my_bench PRIVATE assay::assay)
END
cmake -B build -G Ninja -DCMAKE_PREFIX_PATH="$folder/prefix" -DCMAKE_CUDA_COMPILER="$nvcc" >/dev/null
cmake --build build
diff <(build/my_bench --list --filter 1048576) - <<<'scale n=1048576'
