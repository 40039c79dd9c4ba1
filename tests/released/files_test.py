#!/usr/bin/env python3
"""Opens the files that earlier releases wrote. The argument is the assay program."""

import csv
import json
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import tomllib

ASSAY = sys.argv.pop(1)
RESULTS = sorted(Path(__file__).parent.glob("*/*.json"))
CONFIGS = sorted(Path(__file__).parent.glob("*/*.toml"))


def assay(*arguments):
    return subprocess.run([ASSAY, *arguments], capture_output=True, text=True, check=True, timeout=60).stdout


def records_of(path):
    document = json.loads(path.read_bytes())
    return document.get("assay", document)["records"]


def title_of(record):
    return record["name"], sorted(record["params"].items()), record.get("sweep_point", False)


class Released(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.assertTrue(RESULTS and CONFIGS)

    def assert_holds(self, new, old, place):
        """A later release may add keys, and nothing else."""
        if isinstance(old, dict):
            for key, value in old.items():
                self.assertIn(key, new, place)
                self.assert_holds(new[key], value, f"{place}.{key}")
        elif isinstance(old, list):
            self.assertEqual(len(new), len(old), place)
            for new_item, old_item in zip(new, old, strict=True):
                self.assert_holds(new_item, old_item, place)
        else:
            self.assertEqual(new, old, place)

    def test_a_merge_keeps_every_value(self):
        for path in RESULTS:
            assay("merge", path, "-o", self.folder / "merged.json")
            merged = records_of(self.folder / "merged.json")
            self.assertEqual(len(merged), len(records_of(path)), path)
            for old in records_of(path):
                (new,) = (record for record in merged if title_of(record) == title_of(old))
                self.assert_holds(new, old, f"{path.name}: {old['name']}")

    def test_a_report_has_every_record(self):
        for path in RESULTS:
            assay("report", path, "-o", self.folder / "report.csv")
            with (self.folder / "report.csv").open(encoding="utf-8-sig", newline="") as table:
                names = [row["name"] for row in csv.DictReader(table)]
            self.assertEqual(names, [record["name"] for record in records_of(path)])

    def test_each_compares_with_itself(self):
        for path in RESULTS:
            self.assertIn("No regression", assay("compare", path, path))

    def test_a_config_keeps_its_meaning(self):
        for path in CONFIGS:
            effective = tomllib.loads(assay("bench", "--config", path, "--print-config"))
            self.assert_holds(effective, tomllib.loads(path.read_text()), path.name)


if __name__ == "__main__":
    unittest.main()
