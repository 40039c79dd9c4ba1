#!/usr/bin/env python3
"""Holds --explain to its targets, on the corpus in this folder.

bench_explain --json-file plain.json
bench_explain --explain --filter 'mended=false|^tuned' --json-file explained.json
score.py plain.json explained.json
"""

import json
import statistics
import sys
from pathlib import Path
from typing import Any

Record = dict[str, Any]
# A twin that is no faster than this shows that the planted cause costs nothing on this card.
LEAST_GAIN = 1.15


def metric(record: Record, name: str) -> float:
    return float(record["metrics"][name]["value"])


def causes_of(record: Record) -> str:
    return ", ".join(f"{cause['code']} {cause['gain']:.3g}x" for cause in record.get("causes", []))


def score_planted(name: str, records: list[Record], twins: dict[str, Record]) -> bool:
    right = close = cases = 0
    for record in records:
        code, kernel = record["params"]["kernel"].split("/")
        gain = metric(record, "time") / metric(twins[record["params"]["kernel"]], "time")
        first = (record.get("causes") or [{"code": ""}])[0]
        is_right = first["code"] == code
        is_close = is_right and 0.5 <= gain / first["gain"] <= 2
        verdict = "no cost"
        if gain >= LEAST_GAIN:
            cases, right, close = cases + 1, right + is_right, close + is_close
            verdict = ("WRONG", "far", "ok")[is_right + is_close]
        print(f"{kernel:28}{verdict:8}{gain:7.3g}x  {causes_of(record)}")
    print(f"{name}: of {cases}, the first cause is right in {right}, and its gain within 2x in {close}\n")
    return right >= 0.9 * cases and close >= 0.8 * cases


def score_tuned(records: list[Record]) -> bool:
    false = 0
    for record in records:
        is_false = any(cause["code"] != "at_limit" for cause in record.get("causes", []))
        false += is_false
        print(f"{record['params']['kernel']:28}{'FALSE' if is_false else 'ok':18}{causes_of(record)}")
    print(f"tuned: {false} of {len(records)} have a false cause\n")
    return false == 0


def score_cost(explained: list[Record], plain: dict[str, Record]) -> bool:
    """The first case pays for loading CUPTI's profiler, and is the only one timed before any counting."""
    pairs = [(record, plain[record["params"]["kernel"]]) for record in explained[1:]]
    costs = [metric(record, "wall") - metric(other, "wall") for record, other in pairs]
    changes = [100 * (metric(record, "time") / metric(other, "time") - 1) for record, other in pairs]
    print(f"a case costs {statistics.median(costs):.2f} s in the median, and at most {max(costs):.2f} s")
    print(
        f"times move by {statistics.median(changes):+.2f}%, from {min(changes):+.1f}% to {max(changes):+.1f}%"
    )
    return max(costs) <= 0.5


def main(plain_path: str, *explained_paths: str) -> int:
    def records_in(path: str) -> list[Record]:
        return list(json.loads(Path(path).read_text(encoding="utf-8"))["records"])

    plain: dict[bool, dict[str, Record]] = {False: {}, True: {}}
    for record in records_in(plain_path):
        plain[record["params"].get("mended", False)][record["params"]["kernel"]] = record
    runs = [[r for r in records_in(path) if not r["params"].get("mended")] for path in explained_paths]
    met = []
    for name in ("planted", "held_out", "tuned"):
        if records := [record for run in runs for record in run if record["name"] == name]:
            met.append(score_tuned(records) if name == "tuned" else score_planted(name, records, plain[True]))
    met += [score_cost(run, plain[False]) for run in runs]
    return 0 if met and all(met) else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
