"""Where the functions come from: a source tree, or bitcode that LLVM's own build made."""

import json
import re
from pathlib import Path
from typing import Protocol

from .steps import BuildError, Steps, ToolError, on_all_cores, run
from .toolchain import NVPTX, Toolchain

# What libc's CMake files give a GPU build, less the warnings.
LIBC_FLAGS = (
    "-DLIBC_FULL_BUILD -DLIBC_COPT_PUBLIC_PACKAGING -DLIBC_NAMESPACE=__llvm_libc -flto "
    "-fconvergent-functions -fno-exceptions -fno-rtti -ftrivial-auto-var-init=pattern -fvisibility=hidden"
)
# The settings of config.json that reach the math sources, and their macros.
CONFIG_MACROS = {"LIBC_CONF_MATH_OPTIMIZATIONS": "LIBC_MATH", "LIBC_CONF_ERRNO_MODE": "LIBC_ERRNO_MODE"}
VENDOR_CALL = re.compile(r"\b__(nv|ocml)_\w+\(")
STAND_INS = Path(__file__).resolve().parent / "include"


class Library(Protocol):
    version: str  # "LLVM 21.1.8"
    options: list[str]
    left_out: list[str]  # the compiler's messages about shared files

    def has(self, symbol: str) -> bool: ...

    def forwards(self, symbol: str) -> bool:
        """Whether it only calls the GPU vendor's function."""

    def bitcode_of(self, symbol: str) -> list[Path]:
        """What to link for that function, each file before those that it calls. Throws a ToolError."""


def _version_of(root: Path) -> str:
    version_file = root / "cmake/Modules/LLVMVersion.cmake"
    text = version_file.read_text() if version_file.is_file() else ""
    numbers = re.findall(r"set\(LLVM_VERSION_(?:MAJOR|MINOR|PATCH) (\d+)\)", text)
    version = "LLVM " + (".".join(numbers) or "of unknown version")
    try:
        if (root / ".git").exists():
            version += "+" + run(["git", "-C", root, "rev-parse", "--short", "HEAD"]).strip()
    except BuildError:
        pass
    return version


def _configured_options(config_folders: list[Path]) -> list[str]:
    values: dict[str, str] = {}
    for path in (folder / "config.json" for folder in config_folders):
        try:
            for group in json.loads(path.read_bytes()).values() if path.is_file() else []:
                values |= {key: group[key]["value"] for key in CONFIG_MACROS if key in group}
        except (ValueError, AttributeError, KeyError, TypeError) as error:
            raise BuildError(f"{path} is not as libc writes its settings: {error}") from error
    return [f"-D{CONFIG_MACROS[key]}={value}" for key, value in values.items() if value]


def _entry_points_in(folder: Path) -> set[str]:
    """A GPU's folder has files that its CMakeLists.txt leaves out, and so does the real build."""
    listing = folder / "CMakeLists.txt"
    text = re.sub("#.*", "", listing.read_text()) if listing.is_file() else ""
    return set(re.findall(r"add_entrypoint_object\(\s*(\w+)", text))


class SourceTree:
    def __init__(self, path: Path, extra_flags: list[str], toolchain: Toolchain, steps: Steps) -> None:
        libc = next(
            (folder for folder in (path / "libc", path) if (folder / "src/math/generic").is_dir()), None
        )
        if libc is None:
            raise BuildError(f"{path} is no tree of llvm-project: it has no libc/src/math/generic")
        gpu = "nvptx" if toolchain.target == NVPTX else "amdgpu"
        self.version = _version_of(libc.parent)
        config = libc / "config"
        self.options = _configured_options([config, config / "gpu", config / "gpu" / gpu]) + extra_flags
        self.left_out: list[str] = []
        self._steps = steps
        self._compiler = [*toolchain.compiler(), *LIBC_FLAGS.split(), *self.options, f"-I{libc}"]
        self._compiler += [f"-idirafter{STAND_INS}", f"-idirafter{libc / 'include'}"]
        if toolchain.target != NVPTX:
            self._compiler += ["-Xclang", "-mcode-object-version=none"]

        generic = sorted((libc / "src/math/generic").glob("*.cpp"))
        self._sources = {source.stem: source for source in generic}
        own = libc / "src/math" / gpu
        self._sources |= {name: own / f"{name}.cpp" for name in _entry_points_in(own)}
        helpers = [source for source in generic if b"LLVM_LIBC_FUNCTION" not in source.read_bytes()]
        helpers += (libc / "src/errno").glob("libc_errno.cpp")
        self._helpers = self._link_helpers(helpers, toolchain)

    def _compile(self, source: Path) -> Path:
        command = [*self._compiler, "-c", str(source)]
        return self._steps.make(f"{source.stem}.bc", command, [source], finds_headers=True)

    def _compile_helper(self, source: Path) -> Path | None:
        try:
            return self._compile(source)
        except ToolError as error:
            # Trees keep files that nothing uses any more. If a function does need this one, it fails to link.
            self.left_out.append(str(error))
            return None

    def _link_helpers(self, sources: list[Path], toolchain: Toolchain) -> list[Path]:
        """The tables and routines that several functions share, as one file."""
        parts = [part for part in on_all_cores(self._compile_helper, sources) if part]
        return [self._steps.make("shared.bc", [toolchain.tool("llvm-link"), *parts], parts)] if parts else []

    def has(self, symbol: str) -> bool:
        return symbol in self._sources

    def forwards(self, symbol: str) -> bool:
        return VENDOR_CALL.search(self._sources[symbol].read_text(errors="replace")) is not None

    def bitcode_of(self, symbol: str) -> list[Path]:
        return [self._compile(self._sources[symbol]), *self._helpers]


class Bitcode:
    def __init__(self, path: Path, toolchain: Toolchain, steps: Steps) -> None:
        if not path.is_file():
            raise BuildError(f"{path} is not a file")
        try:
            # This makes one module of an archive too.
            self._module = steps.make("libm.bc", [toolchain.tool("llvm-link"), path], [path])
        except ToolError as error:
            reason = error.summary()
            raise BuildError(f"{path} is no bitcode that LLVM {toolchain.version} reads: {reason}") from error
        text = run([toolchain.tool("llvm-dis"), self._module, "-o", "-"])
        triple = re.search(r'^target triple = "(.*)"', text, re.MULTILINE)
        if not triple or triple[1].split("-")[0] != toolchain.target.split("-")[0]:
            found = triple[1] if triple else "no target"
            raise BuildError(f"{path} is for {found}, and LLVM_ARCH needs {toolchain.target}")
        # Bitcode names only its compiler, which in LLVM's own build is of the same tree.
        producer = re.search(r"clang version (\d[\d.]*\w*)", text)
        self.version = "LLVM bitcode" + (f" from clang {producer[1]}" if producer else "")
        self.options: list[str] = []
        self.left_out: list[str] = []
        definition = r"^define (?!internal|private)[^@\n]*@(\w+)\((.*?)^}"
        self._bodies = dict(re.findall(definition, text, re.MULTILINE | re.DOTALL))

    def has(self, symbol: str) -> bool:
        return symbol in self._bodies

    def forwards(self, symbol: str) -> bool:
        return VENDOR_CALL.search(self._bodies[symbol]) is not None

    def bitcode_of(self, symbol: str) -> list[Path]:
        return [self._module]
