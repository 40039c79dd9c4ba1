#!/usr/bin/env python3
"""Opens the files that earlier releases wrote. The argument is the assay program."""

import csv
import json
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import tomllib

ASSAY = sys.argv.pop(1)
HERE = Path(__file__).parent
SHARDS = sorted(HERE.glob("*/*.shard*.json"))
PRIMBENCH = sorted(HERE.glob("*/*.primbench.json"))
RESULTS = sorted(set(HERE.glob("*/*.json")) - {*SHARDS, *PRIMBENCH})
CONFIGS = sorted(HERE.glob("*/*.toml"))
LLVM_BUILDS = sorted(HERE.glob("*/*.assay-libm"))


def assay(*arguments, env=None, exit_code=0):
    ran = subprocess.run([ASSAY, *arguments], capture_output=True, text=True, timeout=60, env=env)
    assert ran.returncode == exit_code, f"{arguments}: {ran.returncode}\n{ran.stdout}{ran.stderr}"
    return ran.stdout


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
        self.assertTrue(RESULTS and CONFIGS and SHARDS and PRIMBENCH and LLVM_BUILDS)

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
            lacks_other_ranks = ".rank" in path.name
            assay("merge", path, "-o", self.folder / "merged.json", exit_code=int(lacks_other_ranks))
            merged = records_of(self.folder / "merged.json")
            self.assertEqual(len(merged), len(records_of(path)), path)
            for old in records_of(path):
                (new,) = (record for record in merged if title_of(record) == title_of(old))
                if old["params"].get("type") in ("i8", "i32") and "flops" in old.get("metrics", {}):
                    rate = old["metrics"]["flops"]  # the one migration: an integer rate is in TOP/s
                    rate |= {key: rate[key].replace("TFLOP/s", "TOP/s") for key in ("raw", "unit")}
                self.assert_holds(new, old, f"{path.name}: {old['name']}")

    def test_a_report_has_every_record(self):
        for path in RESULTS:
            assay("report", path, "-o", self.folder / "report.csv")
            with (self.folder / "report.csv").open(encoding="utf-8-sig", newline="") as table:
                names = [row["name"] for row in csv.DictReader(table)]
            self.assertEqual(names, [record["name"] for record in records_of(path)])

    def test_each_compares_with_itself(self):
        for path in RESULTS + PRIMBENCH:
            self.assertIn("No regression", assay("compare", path, path))

    def test_shards_join_into_a_whole_sweep(self):
        assay("merge", *SHARDS, "-o", self.folder / "whole.json")
        (whole,) = (record for record in records_of(self.folder / "whole.json") if record["status"] == "ok")
        self.assertEqual(whole["metrics"]["inputs"]["value"], 2**32)
        self.assertNotIn("shard", whole)

    def test_a_primbench_file_keeps_its_rates(self):
        for path in PRIMBENCH:
            assay("merge", path, "-o", self.folder / "merged.json")
            rates = [r["metrics"]["throughput"]["value"] for r in records_of(self.folder / "merged.json")]
            rows = json.loads(path.read_bytes())["specializations"]
            self.assertEqual(rates, [row["items_per_second"] for row in rows])

    def test_an_llvm_build_lists_its_rows(self):
        for path in LLVM_BUILDS:
            listing = assay("math", "--list", env={**os.environ, "ASSAY_LLVM_LIBM": str(path.parent)})
            self.assertRegex(listing, r"llvm-libm:small +LLVM 21.0.0 +1 +compute_90, sm_90")

    def test_a_config_keeps_its_meaning(self):
        for path in CONFIGS:
            effective = tomllib.loads(assay("bench", "--config", path, "--print-config"))
            self.assert_holds(effective, tomllib.loads(path.read_text()), path.name)


if __name__ == "__main__":
    unittest.main()
