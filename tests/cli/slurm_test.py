"""Ranks under a real Slurm, on the fake machine with two cards. Argument: the program.

The test starts a cluster of one node. It does so in namespaces of its own, where there is only the loopback
interface and no daemon outlives the test.
"""

import json
import os
import pty
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
import unittest
from pathlib import Path

SKIPPED = 77
UNSHARE = ("unshare", "--net", "--uts", "--pid", "--mount-proc", "--kill-child")
CONFIGURATION = """\
ClusterName=assay
SlurmctldHost=localhost
AuthInfo=socket={folder}/munge.socket
StateSaveLocation={folder}
SlurmdSpoolDir={folder}
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
ProctrackType=proctrack/linuxproc
SlurmdParameters=config_overrides
NodeName=localhost CPUs=2
PartitionName=all Nodes=localhost Default=YES
"""


def wait_for(*command: str) -> None:
    """Runs the command until it prints something."""
    deadline = time.monotonic() + 60
    while not subprocess.run(command, capture_output=True, timeout=60).stdout:
        if time.monotonic() > deadline:
            raise TimeoutError(shlex.join(command))
        time.sleep(0.1)


def start_cluster(folder: Path, configuration: str = CONFIGURATION) -> None:
    # With no address but 127.0.0.1, the resolver takes IPv4 to be absent.
    for line in ("hostname localhost", "ip link set lo up", "ip address add 127.0.0.2/8 dev lo"):
        subprocess.run(line.split(), check=True)
    for name in [name for name in os.environ if name.startswith("SLURM_")]:
        del os.environ[name]
    os.environ["SLURM_CONF"] = str(folder / "slurm.conf")
    (folder / "slurm.conf").write_text(configuration.format(folder=folder))
    subprocess.run(["mungekey", f"--keyfile={folder}/munge.key"], check=True)
    files = [f"--{kind}-file={folder}/munge.{kind}" for kind in ("key", "log", "pid", "seed")]
    subprocess.run(["munged", f"--socket={folder}/munge.socket", *files], check=True)
    subprocess.run(["slurmctld"], check=True)
    subprocess.run(["slurmd"], check=True)
    wait_for("sinfo", "--noheader", "--states=idle", "--responding", "--format=%N")


class Slurm(unittest.TestCase):
    bench = ""

    def results_of(self, *command: str) -> dict[str, int]:
        """Runs the command at a terminal, and returns the device in each result file."""
        settings = ["ASSAY_FAKE_SUITE=1", "ASSAY_FAKE_MACHINE=two", "CUBENCH_TIMINGS_FILE=timings.tsv"]
        with tempfile.TemporaryDirectory() as folder:
            self.assertEqual(pty.spawn(["env", f"--chdir={folder}", *settings, *command]), 0)
            files = {path.name: json.loads(path.read_text()) for path in Path(folder).glob("*.json")}
        return {name: file["context"]["devices"][0]["index"] for name, file in files.items()}

    def assert_each_rank_has_its_own(self, *command: str) -> None:
        self.assertEqual(self.results_of(*command), {"run.rank0.json": 0, "run.rank1.json": 1})

    def test_srun(self) -> None:
        self.assert_each_rank_has_its_own("srun", "-n2", "sh", "-c", self.bench)

    def test_srun_with_a_terminal(self) -> None:
        self.assert_each_rank_has_its_own("srun", "-n2", "--pty", *shlex.split(self.bench))

    def test_srun_from_an_interactive_shell(self) -> None:
        for options in ("", "--unbuffered"):
            step = f"srun --overlap -n2 {options} sh -c {shlex.quote(self.bench)}"
            self.assert_each_rank_has_its_own("srun", "-n2", "--pty", "sh", "-c", only_at_the_terminal(step))

    def test_srun_from_salloc(self) -> None:
        self.assert_each_rank_has_its_own("salloc", "-n2", "srun", "sh", "-c", self.bench)

    def test_an_interactive_shell_is_no_launch(self) -> None:
        line = only_at_the_terminal(f"{self.bench} </dev/null >log 2>&1")
        self.assertEqual(self.results_of("srun", "-n2", "--pty", "sh", "-c", line), {"run.json": 0})

    def test_a_batch_script_is_no_launch(self) -> None:
        self.assertEqual(self.results_of("sbatch", "-n2", "--wait", "--wrap", self.bench), {"run.json": 0})


def only_at_the_terminal(line: str) -> str:
    """What a user types reaches only the first of the shells that `srun --pty` starts."""
    return f"if [ -t 0 ]; then {line}; fi"


def enter_namespaces() -> bool:
    """Starts this program anew in them. Returns False if Slurm cannot be tested here."""
    os.environ["PATH"] += ":/usr/sbin:/sbin"
    if not all(shutil.which(name) for name in ("ip", "munged", "slurmctld", "slurmd", "srun")):
        print("Skipped: Slurm is not installed; `scripts/install-deps.sh slurm` installs it.")
        return False
    if os.getpid() != 1:
        if subprocess.run([*UNSHARE, "true"]).returncode != 0:
            print("Skipped: the cluster needs namespaces, which only root can make.")
            return False
        os.execvp(UNSHARE[0], [*UNSHARE, sys.executable, *sys.argv])
    return True


def main() -> int:
    if not enter_namespaces():
        return SKIPPED
    program = os.path.abspath(sys.argv.pop(1))
    Slurm.bench = shlex.join([program, "bench", "--only", "bandwidth", "--json-file", "run.json"])
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        os.chmod(folder, 0o755)  # munged insists that every user can reach its socket
        start_cluster(Path(folder))
        return 0 if unittest.main(exit=False).result.wasSuccessful() else 1


if __name__ == "__main__":
    sys.exit(main())
