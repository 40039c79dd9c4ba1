"""The compilers, and the GPUs to build for."""

import os
import re
import shutil
from dataclasses import dataclass
from pathlib import Path

from .steps import BuildError, run

NVPTX = "nvptx64-nvidia-cuda"
AMDGPU = "amdgcn-amd-amdhsa"
OLDEST_CLANG = 19
NEWEST_CLANG_TO_LOOK_FOR = 30
ROCM_BITCODE = ("/opt/rocm/amdgcn/bitcode", "/usr/lib/x86_64-linux-gnu/amdgcn/bitcode")


@dataclass(frozen=True)
class Toolchain:
    clang: str
    version: str
    target: str
    architectures: list[str]  # oldest first
    ptxas: Path | None

    def compiler(self) -> list[str]:
        return [self.clang, f"--target={self.target}", "-std=c++17", "-O3", "-nogpulib", "-nostdlibinc"]

    def tool(self, name: str) -> str:
        """One of LLVM's other programs, of clang's own version if that is installed."""
        found = shutil.which(run([self.clang, f"-print-prog-name={name}"]).strip())
        if found is None:
            raise BuildError(f"{name} was not found beside {self.clang}: install LLVM's tools and lld")
        return found

    def vendor_library(self) -> Path | None:
        """The vendor's bitcode, to which LLVM 19 forwards the functions that it lacks."""
        if self.target == AMDGPU:
            paths = [Path(folder) / "ocml.bc" for folder in ROCM_BITCODE]
        else:
            paths = [self.ptxas.parents[1] / "nvvm/libdevice/libdevice.10.bc"] if self.ptxas else []
            paths.append(Path("/usr/lib/nvidia-cuda-toolkit/libdevice/libdevice.10.bc"))
        return next((path for path in paths if path.is_file()), None)

    def identity(self) -> str:
        return self.version + (run([self.ptxas, "--version"]) if self.ptxas else "")


def _find_clang(wanted: str) -> tuple[str, str]:
    numbered = [f"clang++-{number}" for number in range(NEWEST_CLANG_TO_LOOK_FOR, OLDEST_CLANG - 1, -1)]
    for name in [wanted] if wanted else [*numbered, "clang++"]:
        if path := shutil.which(os.path.expanduser(name)):
            version = re.search(r"clang version ((\d+)\S*)", run([path, "--version"]))
            if version and int(version[2]) >= OLDEST_CLANG:
                return path, version[1]
    if wanted:
        raise BuildError(f"LLVM_CLANG={wanted} is no clang of version {OLDEST_CLANG} or later")
    raise BuildError(f"clang {OLDEST_CLANG} or later was not found: install it, or give LLVM_CLANG")


def _find_ptxas() -> Path | None:
    home = os.environ.get("CUDA_HOME")
    folders = [*([f"{home}/bin"] if home else []), os.environ.get("PATH", ""), "/usr/local/cuda/bin"]
    found = shutil.which("ptxas", path=os.pathsep.join(folders))
    return Path(found).resolve() if found else None


def _printed_by(*command: str) -> str:
    try:
        return run(command)
    except BuildError:
        return ""


def _this_machines_architectures() -> list[str]:
    nvidia = _printed_by("nvidia-smi", "--query-gpu=compute_cap", "--format=csv,noheader")
    found = [f"sm_{major}{minor}" for major, minor in re.findall(r"^(\d+)\.(\d)$", nvidia, re.MULTILINE)]
    if not found and Path("/dev/kfd").exists():
        found = re.findall(r"gfx[1-9]\w+", _printed_by("rocm_agent_enumerator"))
    return found or ["sm_75"]


def find_toolchain(clang: str, typed_architectures: str) -> Toolchain:
    names = re.findall(r"[^\s,;]+", typed_architectures.lower()) or _this_machines_architectures()
    # CMake's spellings are taken too. Nothing here needs the instructions of sm_90a.
    names = [re.sub(r"^(?:sm_?)?(\d{2,3})[af]?(?:-real)?$", r"sm_\1", name) for name in names]
    architectures = sorted(set(names), key=lambda name: (len(name), name))
    if all(re.fullmatch(r"sm_\d+", name) for name in architectures):
        return Toolchain(*_find_clang(clang), NVPTX, architectures, _find_ptxas())
    if all(re.fullmatch(r"gfx[0-9a-f]+", name) for name in architectures):
        return Toolchain(*_find_clang(clang), AMDGPU, architectures, None)
    raise BuildError(f"LLVM_ARCH={typed_architectures}: name one vendor's GPUs, as in sm_80,sm_90 or gfx90a")


if __name__ == "__main__":
    # The Makefile asks whether there is anything to install.
    try:
        find_toolchain(os.environ.get("LLVM_CLANG", ""), "sm_75").tool("llvm-link")
    except BuildError:
        raise SystemExit(not os.environ.get("LLVM_CLANG")) from None
