#!/usr/bin/env bash
# Runs every GPU test from a folder of built programs: build/bin, or a copy of it on a GPU host.
# The build puts this script in that folder. With no usable GPU it fails, rather than pass by skipping.
set -uo pipefail
cd "${1:-$(dirname "$0")}" || exit 2
timeout 300 ./assay devices || exit 3

failed=()
for program in gpu_*_tests; do
  echo "== $program"
  timeout 600 "./$program" --gtest_brief=1 || failed+=("$program")
done
if [[ -e gpu_torch_test.py ]]; then
  echo "== gpu_torch_test.py"
  timeout 600 python3 gpu_torch_test.py || (($? == 77)) || failed+=(gpu_torch_test.py)
fi

if ((${#failed[@]})); then
  echo "Failed: ${failed[*]}"
  exit 1
fi
echo "No GPU test failed."
