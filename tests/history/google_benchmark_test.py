#!/usr/bin/env python3
"""Google Benchmark's JSON, written and read. The arguments are assay, our benchmark program and theirs."""

import csv
import json
import os
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

ASSAY, OURS, THEIRS = (str(Path(word).resolve()) for word in sys.argv[1:4])
COMPARE = Path("/usr/share/benchmark/compare.py")
# It needs Debian's SciPy, which another Python on PATH would not find.
SYSTEM_PYTHON = "/usr/bin/python3"


def run(*command):
    return subprocess.run(command, capture_output=True, text=True, check=False, timeout=120)


def load(path):
    return json.loads(Path(path).read_text())


class Case(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(folder.name)

    def assay(self, *words, code=0):
        result = run(ASSAY, *words)
        self.assertEqual(result.returncode, code, result.stdout + result.stderr)
        return result.stdout + result.stderr


class Reading(Case):
    def write(self, name, *flags):
        shutil.copy(THEIRS, name)
        self.assertEqual(run(f"./{name}", f"--benchmark_out={name}.json", *flags).returncode, 0)
        return f"{name}.json"

    def rows(self, path):
        self.assay("report", path, "-o", "out.csv")
        return list(csv.DictReader(Path("out.csv").read_text().splitlines()))

    def test_each_way_to_write_a_run_gives_the_same_records(self):
        repeated = "--benchmark_repetitions=3"
        for flags in ([], [repeated], [repeated, "--benchmark_enable_random_interleaving=true"]):
            rows = self.rows(self.write("usual", *flags))
            by_case = {(row["name"], row["params.n"], row["params.arg0"]): row for row in rows}
            self.assertEqual(len(rows), 4, flags)
            for case, time in {
                ("copy", "8", ""): 0.008,
                ("copy", "4000", ""): 4,
                ("dir/copy", "", "2000"): 2,
            }.items():
                self.assertAlmostEqual(float(by_case[case]["time [us]"]), time)
                self.assertAlmostEqual(float(by_case[case]["bandwidth [GB/s]"]), 4)
            broken = by_case["broken", "", ""]
            self.assertEqual((broken["status"], broken["message"]), ("error", 'no "NaN" here'))

    def test_aggregates_alone_are_read_despite_their_bare_nans(self):
        path = self.write("usual", "--benchmark_repetitions=3", "--benchmark_report_aggregates_only=true")
        self.assertIn(": NaN", Path(path).read_text().replace("-NaN", "NaN"))
        times = [round(float(row["time [us]"]), 6) for row in self.rows(path) if row["status"] == "ok"]
        self.assertEqual(times, [0.008, 4, 2])

    def test_nothing_is_called_checked(self):
        path = self.write("usual", "--benchmark_filter=copy")
        self.assertIn("no card was measured", self.assay("merge", path, "-o", "fleet.json"))
        for name in (path, "fleet.json"):
            self.assertEqual({row["checked"] for row in self.rows(name)}, {"false"})
            self.assay("report", name, "-o", "out.md")
            self.assertIn("**Unchecked**", Path("out.md").read_text())

    def test_compare_sees_a_slowdown_of_less_than_a_gpu_timers_tick(self):
        old, new = self.write("usual"), self.write("slower")
        self.assertIn("Regression: 3 slower, 1 still failing", self.assay("compare", old, new, code=1))
        self.assertIn("3 unchanged", self.assay("compare", old, old))

    def test_ab_runs_their_programs(self):
        for name in ("usual", "slower"):
            shutil.copy(THEIRS, name)
        self.assertIn("3 slower", self.assay("ab", "usual", "slower", code=1))
        self.assertIn("3 unchanged", self.assay("ab", "usual", "usual"))

    def test_a_bad_file_is_refused_with_the_cause(self):
        good = load(self.write("usual", "--benchmark_filter=copy/n:8"))
        faults = {
            "'time_unit' is not": {"time_unit": "min"},
            "'real_time' is not a number": {"real_time": "8"},
        }
        for cause, change in faults.items():
            Path("bad.json").write_text(json.dumps(good | {"benchmarks": [good["benchmarks"][0] | change]}))
            self.assertIn(cause, self.assay("compare", "bad.json", "bad.json", code=2))

    def test_an_export_does_not_replace_a_run(self):
        first, second = self.write("usual"), Path(self.write("slower")).rename("run.gbench.json")
        before = second.read_text()
        self.assertIn("holds the results of a run", self.assay("report", first, "-o", second, code=2))
        self.assertEqual(second.read_text(), before)


class Writing(Case):
    def measure(self, name):
        os.symlink(OURS, name)
        run(f"./{name}", "--json-file", f"{name}.json")
        return f"{name}.json"

    def export(self, name, *runs):
        self.assay("report", *runs, "-o", f"{name}.gbench.json")
        return f"{name}.gbench.json"

    def their_comparison(self, old, new):
        result = run(SYSTEM_PYTHON, COMPARE, "--dump_to_json", "diff.json", "benchmarks", old, new)
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr)
        return {entry["name"]: entry for entry in load("diff.json")}

    @unittest.skipUnless(COMPARE.exists(), "libbenchmark-tools is not installed")
    def test_their_compare_py_finds_the_change_and_takes_files_as_repetitions(self):
        old = self.export("old", *[self.measure("usual")] * 9)
        new = self.export("new", *[self.measure("slow")] * 9)
        entries = self.their_comparison(old, new)
        self.assertEqual(list(entries), ["work/n:1", "work/n:2", "OVERALL_GEOMEAN"])
        for entry in entries.values():
            self.assertAlmostEqual(entry["measurements"][0]["time"], 0.02, delta=0.001)
        self.assertAlmostEqual(entries["work/n:1"]["measurements"][0]["real_time"], 100_000, delta=1000)
        self.assertEqual(entries["work/n:1"]["utest"]["nr_of_repetitions"], 9)
        self.assertLess(entries["work/n:1"]["utest"]["time_pvalue"], 0.01)

    def test_an_export_is_read_back_unchecked_and_pairs_with_its_source(self):
        source = self.measure("usual")
        self.export("old", source)
        exported = self.export("old", source)
        self.assertEqual({entry["label"] for entry in load(exported)["benchmarks"]}, {"ok"})
        self.assertIn("2 unchanged", self.assay("compare", exported, source))
        self.assertIn("2 no longer checked", self.assay("compare", source, exported, code=1))

    def test_a_wrong_result_has_no_place_in_a_history(self):
        wrong = self.measure("wrong")
        self.assertIn("no record has a time", self.assay("report", wrong, "-o", "a.gbench.json", code=2))
        told = self.assay("report", wrong, self.measure("unchecked"), "-o", "a.gbench.json")
        self.assertIn("work n=1 is left out: wrong", told)
        self.assertEqual([entry["label"] for entry in load("a.gbench.json")["benchmarks"]], ["unchecked"] * 2)

    def test_a_disturbed_time_is_left_out(self):
        results = load(self.measure("usual"))
        results["records"][0]["disturbed"] = True
        Path("busy.json").write_text(json.dumps(results))
        self.assertIn(
            "work n=1 is left out: disturbed", self.assay("report", "busy.json", "-o", "a.gbench.json")
        )
        self.assertEqual(len(load("a.gbench.json")["benchmarks"]), 1)

    def test_cards_are_not_taken_for_repetitions(self):
        first = self.measure("usual")
        other = load(first)
        other["context"]["host"] = "node7"
        other["context"]["devices"][0] |= {"name": "Another model", "uuid": "GPU-7"}
        Path("other.json").write_text(json.dumps(other))
        self.assay("merge", first, "other.json", "-o", "fleet.json")
        for runs, suffix in (([first, "other.json"], "Another model"), (["fleet.json"], "node7 device 0")):
            names = [entry["name"] for entry in load(self.export("all", *runs))["benchmarks"]]
            self.assertEqual(len(set(names)), 4)
            self.assertIn(f"work/n:1/card:{suffix}", names)


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
