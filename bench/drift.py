"""Compares every two runs of one program on one card, both ways: drift.py ./assay RUN.json RUN.json...

It prints how far times moved, by the chief cause that `assay compare` allows for, and its false verdicts.
"""

import itertools
import json
import subprocess
import sys
from collections import defaultdict
from typing import Any


def changes_between(program: str, old: str, new: str) -> list[dict[str, Any]]:
    command = [program, "compare", old, new, "--json-file", "/dev/stdout"]
    changes = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=False).stdout)["changes"]
    return [change for change in changes if "change_percent" in change]


def main() -> None:
    if len(sys.argv) < 4:
        sys.exit(__doc__)
    program, *runs = sys.argv[1:]
    pairs = list(itertools.permutations(runs, 2))
    moves: dict[str, list[float]] = defaultdict(list)
    false_verdicts = 0
    nearest = (float("-inf"), "")
    catchable = []
    for old, new in pairs:
        changes = changes_between(program, old, new)
        for change in changes:
            cause = "sweep points" if "sweep_point" in change else change["chief_doubt"]
            moves[cause].append(abs(change["change_percent"]))
        changes = [change for change in changes if "sweep_point" not in change]
        false_verdicts += sum(change["outcome"] in ("slower", "faster") for change in changes)
        nearest = max(nearest, *((c["interval_percent"][0], f"{c['name']} {c['params']}") for c in changes))
        catchable.append(sum(1.05 * (100 + c["interval_percent"][0]) > 103 for c in changes) / len(changes))

    for cause, sizes in sorted(moves.items()):
        sizes.sort()
        median, most = sizes[len(sizes) // 2], sizes[-1]
        print(f"{cause:36} {len(sizes) / len(pairs):5.1f} records, median {median:5.2f}%, most {most:5.1f}%")
    print(f"{false_verdicts} false verdicts in {len(pairs)} comparisons")
    print(f"The nearest was {nearest[1]}, at least {nearest[0]:+.1f}%")
    print(f"5% more time would be caught in {100 * sum(catchable) / len(catchable):.0f}% of the records")


if __name__ == "__main__":
    main()
