#!/usr/bin/env python3
"""Compares the counters of a program with Nsight Compute's. Each of its cases must launch one kernel.

against_ncu.py build/bin/example_explain
"""

import csv
import json
import subprocess
import sys

# Smaller readings are mostly chance, such as the bank conflicts of a kernel that has next to none.
LEAST_COUNT = 1e6
LEAST_PERCENT = 5


def output_of(command: list[str]) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def main(program: list[str]) -> int:
    records = json.loads(output_of([*program, "--explain", "--trials", "5", "--json-file", "/dev/stdout"]))[
        "records"
    ]
    ours = [record["profile"]["kernels"][0]["counters"] for record in records]
    ncu = ["ncu", "--clock-control", "none", "--profile-from-start", "off", "--csv", "--page", "raw"]
    text = output_of([*ncu, "--print-units", "base", "--metrics", ",".join(ours[0]), *program, "--profile"])
    # The first row under the headings has the units.
    theirs = list(csv.DictReader(line for line in text.splitlines() if line.startswith('"')))[1:]
    differences = []
    for record, counters, row in zip(records, ours, theirs, strict=True):
        for name, value in counters.items():
            other = float(row[name].replace(",", ""))
            if max(value, other) >= (LEAST_PERCENT if ".pct_" in name else LEAST_COUNT):
                differences.append(
                    (abs(value - other) / max(value, other), record["params"], name, value, other)
                )
    far = [difference for difference in differences if difference[0] > 0.02]
    for share, params, name, value, other in far:
        print(f"{params} {name}: {value:.5g} and {other:.5g}, {100 * share:.1f}% apart")
    print(f"{len(differences) - len(far)} of {len(differences)} readings agree within 2%")
    return 1 if far else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
