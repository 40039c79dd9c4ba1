#!/usr/bin/env bash
# The programs work where NVIDIA's driver and libraries are absent.
# Arguments: the programs' folder, and the module that hides those libraries.
set -euo pipefail
PATH=$1:$PATH
hider=$2
results=$(realpath "$(dirname "$0")/../../results")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
export XDG_CACHE_HOME=$scratch

fail() {
  echo "$1" >&2
  exit 1
}

needed=$(LC_ALL=C readelf --dynamic "$1/assay" | sed -n 's/.*(NEEDED).*\[\(.*\)\]/\1/p')
grep -q '^libmpfr' <<<"$needed" || fail "readelf's list is not understood: $needed"
if grep -Ev '^(lib(c|m|dl|rt|pthread|gcc_s|stdc\+\+|c\+\+|c\+\+abi|unwind|mpfr|gmp)\.so|ld-linux)' <<<"$needed"; then
  fail "assay cannot start without the above."
fi

cp "$hider" libcuda.so.1
complaint=$(LD_AUDIT=$hider LD_PRELOAD=$PWD/libcuda.so.1 assay --version 2>&1)
[[ $complaint == *"cannot be preloaded"* ]] || fail "The module hides nothing: $complaint"

expect() {
  local code=$1 text=$2 output status=0
  shift 2
  output=$(LD_AUDIT=$hider "$@" 2>&1) || status=$?
  [[ $status == "$code" && $output == *"$text"* ]] || fail "$*: exit $status, not $code with '$text': $output"
}

expect 0 compare assay --help
expect 0 --headless cubench --help
expect 0 host-libm assay math --list
expect 0 expf assay math expf --provider host-libm --samples 1000 --json-file host.json
expect 0 host.json assay compare host.json host.json
expect 0 "" assay report host.json "$results/nvidia-h200.json" -o report.html
grep -q H200 report.html
expect 3 "no driver" assay math expf --provider cuda-math
