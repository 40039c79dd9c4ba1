#!/usr/bin/env bash
# Stops if CMake cannot even start, and gives the command that mends it. CMake checks everything else.
# The arguments are CMake's, which may name a compiler.
set -euo pipefail

stop() {
  printf '%s Run this, and build again:\n  %s\n' "$1" "$2" >&2
  exit 1
}

has() { command -v "$1" >/dev/null; }

missing=() apt=() conda=()
lacks() { missing+=("$1") apt+=("$2") conda+=("$3"); }

has cmake || lacks CMake cmake cmake
has ninja || has ninja-build || lacks Ninja ninja-build ninja
if [[ -n ${CXX:-} ]]; then
  has "$CXX" || has "${CXX%% *}" || case $CXX in
    *hipcc) stop "$CXX was not found." "sudo apt-get install hipcc libamdhip64-dev rocm-device-libs" ;;
    *) stop "CXX is $CXX, which was not found." "unset CXX" ;;
  esac
elif [[ $* != *CMAKE_CXX_COMPILER[=:]* && ${*,,} != *toolchain* ]]; then
  has c++ || has g++ || has clang++ || lacks g++ g++ gxx
fi

if ((${#missing[@]})); then
  has apt-get && mend="sudo apt-get install ${apt[*]}" || mend="conda install -c conda-forge ${conda[*]}"
  stop "Not found: ${missing[*]}." "$mend"
fi

[[ $(cmake --version) =~ ([0-9]+)\.([0-9]+) ]] || stop "cmake does not run." "conda install -c conda-forge cmake"
if ((BASH_REMATCH[1] * 100 + BASH_REMATCH[2] < 322)); then
  stop "CMake ${BASH_REMATCH[0]} is too old: Assay needs 3.22 or later." \
    "conda install -c conda-forge cmake    # or: python3 -m pip install --user cmake"
fi
