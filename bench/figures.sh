#!/usr/bin/env bash
# Measures again every figure of docs/figures.md, on an idle card: bench/figures.sh [STEP...]
#
# It needs the programs of `make test` and the target bench_explain, in BIN (build/bin); the Python package, with
# PyTorch, Triton and CuPy; and tests/python/corpus*.py. Each step's output is also kept in OUT (figures).
# shellcheck disable=SC2317 # the steps are called by name
set -uo pipefail
bench=$(dirname "$(realpath "$0")")
bin=$(realpath -m "${BIN:-$bench/../build/bin}")
out=${OUT:-figures}
export bench bin

# Each step's time-out in seconds.
declare -A limit=([timing]=60 [suite]=90 [check]=40 [math]=90 [search]=60 [gate]=30 [variants]=240 [explain]=150 [verify]=240)
steps=(timing suite check math search gate variants explain verify)

timing() { python3 "$bin/bench_timers.py" --processes 3; }

suite() {
  time "$bin/assay" --json-file assay-results.json
  python3 "$bench/attention_peer.py"
}

check() { python3 "$bench/whole_run.py" "$bin/assay" check; }

math() {
  python3 "$bench/whole_run.py" "$bin/assay" math --provider cuda-math
  python3 "$bench/whole_run.py" "$bin/assay" math --expr 'tanhf(x)' --against tanh
  "$bin/bench_host_check" expf logf sinf tanhf
  python3 "$bench/python_sweep.py"
  "$bin/assay" math --matrix --type bf16,e4m3
}

search() { time "$bin/assay" math acos cos erf exp log tan tgamma --type f64 --provider cuda-math; }

gate() {
  "$bin/bench_slowed_kernel" --json-file gate-old.json >/dev/null
  SLOWER_PERCENT=5 "$bin/bench_slowed_kernel" --json-file gate-new.json >/dev/null
  "$bin/assay" compare gate-old.json gate-new.json && return 1
  return 0
}

variants() {
  python3 "$bench/addresses.py"
  python3 "$bench/variants.py"
}

explain() {
  "$bin/bench_explain" --json-file plain.json >/dev/null
  "$bin/bench_explain" --explain --filter 'mended=false|^tuned' --json-file explained.json >/dev/null
  python3 "$bench/explain/score.py" plain.json explained.json
}

verify() { OMP_NUM_THREADS=1 python3 "$bench/verify_corpus.py" --jobs "$(nproc)"; }

export -f "${steps[@]}"
for step in "$@"; do
  [[ -v limit[$step] ]] || { echo "There is no step '$step'. Choose from: ${steps[*]}" >&2; exit 2; }
done
mkdir -p "$out" && cd "$out" || exit 4
status=0
for step in "${@:-${steps[@]}}"; do
  echo "== $step"
  start=$SECONDS
  # A step goes on after a command fails, and then fails as a whole.
  timeout -k 5 "${limit[$step]}" bash -Ec "trap 'failed=1' ERR; $step; exit \${failed:-0}" 2>&1 | tee "$step.txt"
  code=$?
  echo "== $step: exit $code after $((SECONDS - start)) s"
  ((code == 0)) || status=1
done
exit $status
