#!/usr/bin/env python3
"""Assay and torch.profiler share one process's CUPTI, in either order. Exits 77 without PyTorch on a GPU."""

import ctypes
import json
import subprocess
import sys
from pathlib import Path

try:
    import torch
except ImportError:
    print("skipped: PyTorch is not installed")
    sys.exit(77)


def assay_record():
    probe = ctypes.CDLL(str(Path(__file__).with_name("libtorch_probe.so")))
    probe.time_a_spin.restype = ctypes.c_char_p
    record = json.loads(probe.time_a_spin())
    assert record["status"] == "ok", record
    assert 99 < record["metrics"]["time"]["value"] < 120, record
    return record


def by_assay():
    record = assay_record()
    assert record["timer"] == "trace", record


def by_torch(meanwhile=lambda: None):
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]) as profile:
        meanwhile()
        torch.cuda._sleep(2_000_000)  # cycles: about a millisecond
        torch.cuda.synchronize()
    times = [event.device_time for event in profile.events() if "spin_kernel" in event.name]
    assert len(times) == 1, [event.name for event in profile.events()][:20]
    assert 600 < times[0] < 2500, times


def inside_torch():
    records = []
    by_torch(lambda: records.append(assay_record()))
    assert records[0]["timer"] == "events", records
    assert "profiler" in records[0]["warnings"][0], records


STEPS = {"assay": by_assay, "torch": by_torch, "inside": inside_torch}

if len(sys.argv) > 1:
    for step in sys.argv[1:]:
        print(step, flush=True)
        STEPS[step]()
elif torch.cuda.is_available():
    orders = [["assay", "torch", "assay", "torch"], ["torch", "assay", "torch", "inside", "assay"]]
    codes = [
        subprocess.run([sys.executable, __file__, *order], check=False, timeout=120).returncode
        for order in orders
    ]
    sys.exit(1 if any(codes) else 0)
else:
    print("skipped: PyTorch finds no GPU")
    sys.exit(77)
