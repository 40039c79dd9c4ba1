"""deploy/slurm-prolog.sh under a real Slurm of one node, on the fake machine. Argument: the program."""

import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT / "tests/cli"))
import slurm_test  # noqa: E402


def output_of(*command: str) -> str:
    return subprocess.run(command, capture_output=True, text=True, timeout=120).stdout.strip()


class Prolog(unittest.TestCase):
    folder = Path()
    program = ""

    def run_job(self, settings: str, *options: str) -> str:
        """Starts a job, whose prolog has these variables, and returns what the job printed."""
        prolog = self.folder / "prolog"
        fake = f"ASSAY={self.program} ASSAY_FAKE_SUITE=1 ASSAY_FAKE_MACHINE=two"
        prolog.write_text(f"#!/bin/sh\n{fake} {settings} exec {ROOT}/deploy/slurm-prolog.sh\n")
        return output_of("srun", *options, "echo", "ran")

    def state(self) -> str:
        return output_of("sinfo", "--noheader", "--format=%T %E")

    def test_a_node_that_can_work_runs_the_job(self) -> None:
        metrics = self.folder / "assay.prom"
        monitored = f"ASSAY_FAKE_HEALTH=corrected_errors=2000000 ASSAY_OPTIONS='--prometheus {metrics}'"
        self.assertEqual(self.run_job(monitored, "--gres=gpu:2"), "ran")
        self.assertIn('kind="ecc_corrected",action="monitor"', metrics.read_text())
        self.assertEqual(self.run_job("ASSAY_OPTIONS='--expect /absent.toml'", "--gres=gpu:2"), "ran")
        self.assertEqual(self.run_job("ASSAY_FAKE_HEALTH=ecc_errors=1"), "ran")
        self.assertNotIn("drain", self.state())

    def test_faulty_node_is_drained_with_the_finding(self) -> None:
        self.assertEqual(self.run_job("ASSAY_OPTIONS='--inject fp32:5'", "--gres=gpu:2"), "")
        self.assertRegex(self.state(), r"^drain\w+ assay: serial 1000: isolate \(wrong\): multiprocessor 5 ")


def main() -> int:
    if not slurm_test.enter_namespaces():
        return slurm_test.SKIPPED
    Prolog.program = os.path.abspath(sys.argv.pop(1))
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        os.chmod(folder, 0o755)
        Prolog.folder = Path(folder)
        (Prolog.folder / "prolog").touch(0o755)
        (Prolog.folder / "gres.conf").write_text("Name=gpu File=/dev/null\nName=gpu File=/dev/zero\n")
        settings = slurm_test.CONFIGURATION.replace("CPUs=2", "CPUs=2 Gres=gpu:2")
        slurm_test.start_cluster(
            Prolog.folder, settings + "GresTypes=gpu\nSelectType=select/cons_tres\nProlog={folder}/prolog\n"
        )
        return 0 if unittest.main(exit=False).result.wasSuccessful() else 1


if __name__ == "__main__":
    sys.exit(main())
