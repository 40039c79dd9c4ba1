#!/usr/bin/env python3
"""Only src/base/os may know the operating system, so that a port has one folder to change."""

import re
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
# Any other header that ends in .h is taken for the system's.
PORTABLE_HEADERS = r"""(cu|nv|hip|roc|gmp|mpfr)[\w/]* (amd_smi|cooperative_groups|fmt|nanobind|toml\+\+)[\w/]*
CL/\w+ float math stdint string"""
# Standard headers bring in many of these unasked, so the want of an #include proves nothing.
CALLS = """_exit chdir clock_gettime dladdr dlclose dlopen dlsym dup2 exec[lv]p?e? fcntl fdopen fileno fsync
getcwd getenv gethostname getpid getuid gettimeofday ioctl isatty madvise mkdtemp mkstemp mlock mmap
nanosleep newlocale popen posix_[a-z_]+ pthread_[a-z_]+ readlink realpath sched_[a-z_]+ setenv sigaction
strcasecmp strsignal strto[a-z]+_l syscall sysconf uname unlink unsetenv usleep waitpid [a-z]+time_r"""
# Our own functions may have these names, so only `::` or `std::` marks the system's.
COMMON_NAMES = "access close fork kill open pipe poll read select signal sleep socket stat system write"
# Primbench's header gives this to its programs. Assay uses nothing of it.
FOR_USERS = ("primbench.hpp", "#include <unistd.h>")


def one_of(words: str) -> str:
    return f"({'|'.join(words.split())})"


SIGNS = {
    "a system header": rf'#\s*include\s*(<(?!{one_of(PORTABLE_HEADERS)}\.h>)[^>]*\.h>|".*/descriptor\.hpp")',
    "a system call": rf"(?<![\w.>]){one_of(CALLS)}\(|(?<![\w>])(std)?::{one_of(COMMON_NAMES)}\(",
    "a system path": r'"/(dev|etc|opt|proc|sys|tmp|usr|var)\b|"(HOME|TMPDIR|XDG_\w+)"',
    "a library's file name": r'"[^" ]*\blib[^" ]*\.so\b',
}


def signs_in(line: str) -> list[str]:
    code = re.sub(r"(^|\s)//.*", "", line)
    return [sign for sign, pattern in SIGNS.items() if re.search(pattern, code)]


class Boundary(unittest.TestCase):
    def test_no_other_folder_knows_the_system(self) -> None:
        folders = (ROOT / "src", ROOT / "include", ROOT / "python/binding")
        files = [path for folder in folders for path in folder.rglob("*.[ch][pu]*")]
        self.assertGreater(len(files), 100)
        strays = [
            f"{path.relative_to(ROOT)}:{number}: {sign} belongs in src/base/os: {line.strip()}"
            for path in files
            if not path.is_relative_to(ROOT / "src/base/os")
            for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1)
            if (path.name, line) != FOR_USERS
            for sign in signs_in(line)
        ]
        if strays:
            self.fail("\n" + "\n".join(strays))

    def test_strays_are_recognised(self) -> None:
        headers = ("#include <unistd.h>", "#include <sys/mman.h>", '#include "base/os/descriptor.hpp"')
        calls = ("pid = getpid();", 'std::getenv("A")', "::write(1, text, 2)")
        for line in (*headers, *calls, 'exists("/dev/kfd")', 'formatted("libcufft.so.{}", 12)'):
            self.assertTrue(signs_in(line), line)


if __name__ == "__main__":
    unittest.main()
