#!/usr/bin/env bash
# Lints all code, tests too. The argument is a build folder that was configured with the tests.
set -euo pipefail
cd "$(dirname "$0")/.."
build=${1:-build}

git ls-files -z '*.cpp' '*.hpp' '*.cu' '*.cuh' | xargs -0 clang-format-22 --dry-run --Werror
git ls-files -z '*.sh' '*.bash' .ci/run | xargs -0 shellcheck
.deps/venv/bin/ruff check
.deps/venv/bin/ruff format --check
.deps/venv/bin/mypy
cmake --build "$build" --target assay_version
scripts/tidy.py "$build"
