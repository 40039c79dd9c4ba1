#!/usr/bin/env bash
# Runs the suite, the health check, the timing engine and the sweeps at small sizes under compute-sanitizer:
# gpu-sanitizers.sh [TOOL...]
# The build puts this script in build/bin. Run it there, or in a copy of that folder on a GPU host.
set -uo pipefail
export logs=${LOGS:-$PWD/sanitizer-logs}
cd "$(dirname "$0")" && mkdir -p "$logs" || exit 2
tools=("$@")
((${#tools[@]})) || tools=(memcheck racecheck initcheck synccheck)
timeout 300 ./assay devices >/dev/null || exit 3

# A line is a name and a command. Each sweep takes another path through the judge's kernels.
jobs_to_run() {
  cat <<'JOBS'
runs ./assay math --range=1:1.001
halves ./assay math all --type f16,bf16 --range=1:1.25
floats ./assay math all --type f32 --samples 5001
doubles ./assay math all --type f64 --samples 5001
fast ./assay math all --provider cuda-fast --samples 5001
searches ./assay math exp pow j1 --type f64 --effort 0.00001
screened ./assay math log --type f64 --range=1.5:1.5001 --effort 0.002
casts ./assay math cast --samples 5001
formula ./assay math --expr 'x / (1 + exp(-x))' --against 'x / (1 + exp(-x))' --type f32,f64 --range=1:1.001 --samples 5001
timing ./example_first_benchmark --axis n=100003 --trials 2
explain ./example_first_benchmark --axis n=100003 --trials 2 --explain
verify ./gpu_timing_tests --gtest_filter=GpuVerify.*
matrix ./assay math --matrix --type f16,e4m3 --samples 1
fabric ./assay check --fabric --timeout 500
vote ./gpu_suite_tests --gtest_filter=Suite.OneRoundOfTheVoteAndOfTheBurnIsRight
JOBS
  # From the test's own list, since a filter that matches nothing would pass.
  for name in $(./gpu_suite_tests --gtest_list_tests --gtest_filter='EachBenchmark.*' | grep -oP '^ +\w+/\K\w+'); do
    echo "$name ./gpu_suite_tests --gtest_filter=EachBenchmark.*/$name"
  done
}

# Prints parts of the names of the kernels that this tool need not follow in this job: the vendor's products, and slow
# kernels that another job covers. initcheck must see every write.
left_out() {
  local tool=$1 name=$2
  [[ $tool == initcheck ]] && return
  [[ $tool == racecheck ]] || echo nvjet cutlass # racecheck crashes if these are left out
  [[ $name == MatrixOperations ]] || echo suite5plain8multiply
  [[ $tool == memcheck && $name == PowerEfficiency ]] || echo model_sums
  [[ $name == timing || $name == explain || $name == verify ]] || echo _ZN5assay3gpu
}

check() {
  local tool=$1 name=$2 log=$logs/$1-$2.log start=$SECONDS verdict=clean options=() kernel
  shift 2
  if [[ $name == DynamicParallelism && $tool != memcheck ]]; then
    echo "$tool $name: skipped, since the tool cannot follow launches from the device"
    return
  fi
  for kernel in $(left_out "$tool" "$name"); do options+=(--kernel-name-exclude "kns=$kernel"); done
  if [[ $name == fabric ]]; then
    rm -f "$log.json" && set -- "$@" --json-file "$log.json"
    # Other jobs cover the rest of the check's kernels.
    options=(--kernel-name kns=4draw --kernel-name kns=count_wrong_sums)
    # NCCL asks for kernels that this card lacks, and initcheck does not see what the other kernels wrote.
    [[ $tool == memcheck ]] && options+=(--report-api-errors no)
    [[ $tool == initcheck ]] && options+=(--check-api-memory-access no)
  fi
  timeout "${JOB_SECONDS:-600}" compute-sanitizer --tool "$tool" --target-processes all --error-exitcode 99 \
    "${options[@]}" "$@" >"$log" 2>&1 || verdict="FAILED with exit $?"
  # A sweep also exits 1 when it finds a library over its bound.
  [[ $verdict == *"exit 1" && $2 == math ]] && grep -qE '^[0-9]+ ok(, [0-9]+ (skipped|wrong|unchecked))+$' "$log" && verdict=clean
  # A card is slow under the tool, so only the all-reduce's verdict counts. It has a rate if its sums were right.
  if [[ $name == fabric && $verdict =~ clean|exit\ [15]$ ]]; then
    grep -q bus_bandwidth "$log.json" && verdict=clean || verdict="FAILED, since the all-reduce did not pass"
  fi
  grep -q '0 tests from 0 test suites' "$log" && verdict="FAILED, since no test ran"
  # The program's own exit code can hide the tool's.
  grep -qE 'SUMMARY: [1-9]' "$log" && verdict="FAILED with errors"
  echo "$tool $name: $verdict, $((SECONDS - start)) s"
  [[ $verdict == clean ]]
}
export -f check left_out

if for tool in "${tools[@]}"; do jobs_to_run | grep -E "^(${ONLY:-\S+}) " | sed "s/^/$tool /"; done |
  xargs -L 1 -P "$(nproc)" bash -c 'check "$@"' check; then
  echo "All clean."
else
  echo "Not clean. The logs are in $logs."
  exit 1
fi
