"""Holds the output of --prometheus to Prometheus's own parser and linter. Argument: the program."""

import json
import os
import shutil
import stat
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path


class Prometheus(unittest.TestCase):
    program = ""

    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def metrics_of(self, *arguments: str, **settings: str) -> str:
        environment = {**os.environ, "ASSAY_FAKE_SUITE": "1", "ASSAY_FAKE_MACHINE": "two", **settings}
        command = [self.program, *arguments, "--prometheus", "assay.prom"]
        subprocess.run(
            command, cwd=self.folder, env=environment, capture_output=True, timeout=120, umask=0o022
        )
        path = self.folder / "assay.prom"
        self.assertTrue(path.stat().st_mode & stat.S_IROTH, "the exporter is another user")
        linted = subprocess.run(
            ["promtool", "check", "metrics"], input=path.read_bytes(), capture_output=True
        )
        self.assertEqual(linted.returncode, 0, linted.stderr.decode())
        return path.read_text(encoding="utf-8")

    def test_a_node_has_its_verdicts_readings_and_rates(self) -> None:
        text = self.metrics_of("check", "--inject", "fp32:2", ASSAY_FAKE_HEALTH="remapped_rows=7")
        for pattern in (
            r'assay_card_action\{.*gpu="0".*\} 3\n',
            r'assay_card_healthy\{.*gpu="0".*\} 0\n',
            r'assay_card_healthy\{.*gpu="1".*\} 1\n',
            r"assay_remapped_rows_total\{.*\} 7\n",
            r"assay_multiprocessors_checked\{.*\} 8\n",
            r'assay_bandwidth_bytes_per_second\{.*figure="DRAM read"\} 9[45]\d{10}',
        ):
            self.assertRegex(text, pattern)

    def test_a_node_that_has_lost_its_cards_replaces_its_file(self) -> None:
        self.assertRegex(self.metrics_of("check"), r"assay_node_action\{.*\} 0\n")
        text = self.metrics_of("check", ASSAY_FAKE_MACHINE="no_device")
        self.assertRegex(text, r"assay_node_action\{.*\} 3\n")
        self.assertNotIn("assay_card_healthy", text)

    def test_a_name_stays_a_label(self) -> None:
        self.metrics_of("check", "--json-file", "node.json")
        run = json.loads((self.folder / "node.json").read_text())
        run["context"]["host"] = 'a"} 1\nb\\ ü'
        (self.folder / "odd.json").write_text(json.dumps(run))
        text = self.metrics_of("merge", "node.json", "odd.json", "-o", "fleet.json")
        self.assertEqual(text.count("\nassay_card_healthy{"), 4)
        self.assertIn(r'host="a\"} 1 b\\ ü"', text)


if __name__ == "__main__":
    if not shutil.which("promtool"):
        print("Skipped: promtool is not installed; `scripts/install-deps.sh test` installs it.")
        sys.exit(77)
    Prometheus.program = os.path.abspath(sys.argv.pop(1))
    unittest.main()
