#!/usr/bin/env python3
"""Cuts runs of the corpus down to what the rules read, for the tests.

keep_readings.py plain.json explained.json > tests/explain/recorded.json

A case in a later file replaces the same one in an earlier file.
"""

import json
import sys
from pathlib import Path
from typing import Any

RECORD_KEYS = ("kind", "name", "params", "device", "status", "timer", "cache", "metrics", "profile")
DERIVED_KEYS = ("share", "waves", "bytes", "flops", "math", "of_roof", "utilization", "notes")


def rounded(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: rounded(part) for key, part in value.items() if key not in DERIVED_KEYS}
    if isinstance(value, list):
        return [rounded(part) for part in value]
    if isinstance(value, float):
        return round(value) if value >= 1000 else round(value, 3)
    return value


def readings_of(record: dict[str, Any]) -> dict[str, Any]:
    kept = {key: record[key] for key in RECORD_KEYS if key in record}
    kept["metrics"] = {
        name: {"value": record["metrics"][name]["value"], "unit": "us"}
        for name in ("time", "host_time")
        if name in record["metrics"]
    }
    for kernel in kept.get("profile", {}).get("kernels", []):
        # An absent counter reads as 0, except that no conversions is a finding.
        counters = kernel.get("counters", {}).items()
        kernel["counters"] = {name: value for name, value in counters if value or "conversion" in name}
        kernel["name"] = kernel["name"][:120]
    return dict(rounded(kept))


def main(paths: list[str]) -> None:
    files = [json.loads(Path(path).read_text(encoding="utf-8")) for path in paths]
    records = {
        json.dumps(r["params"], sort_keys=True): readings_of(r) for file in files for r in file["records"]
    }
    device = {
        key: value
        for key, value in files[-1]["context"]["devices"][0].items()
        if key not in ("uuid", "pci_bus_id")
    }
    head = json.dumps(
        {"format": "assay", "format_version": 1, "complete": True, "context": {"devices": [device]}}
    )
    lines = ",\n".join(json.dumps(record, separators=(",", ":")) for record in records.values())
    print(f'{head[:-1]}, "records": [\n{lines}\n]}}')


if __name__ == "__main__":
    main(sys.argv[1:])
