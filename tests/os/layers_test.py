#!/usr/bin/env python3
"""Dependencies point one way, down the layout of docs/developing.md."""

import re
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
LAYERS = [
    "cli",
    "run",
    "suite",
    "accuracy",
    "primbench",
    "harness",
    "report",
    "measure",
    "gpu",
    "result",
    "os",
]


class Layers(unittest.TestCase):
    def test_every_folder_has_its_place(self):
        self.assertEqual({path.name for path in (ROOT / "src").iterdir() if path.is_dir()}, set(LAYERS))

    def test_no_file_includes_a_layer_above_its_own(self):
        upward = [
            f"{path.relative_to(ROOT)} includes {included}/"
            for place, layer in enumerate(LAYERS)
            for path in (ROOT / "src" / layer).rglob("*.[ch][pu]*")
            for included in re.findall(r'#include "(\w+)/', path.read_text(encoding="utf-8"))
            if included in LAYERS[:place]
        ]
        self.assertEqual(upward, [])


if __name__ == "__main__":
    unittest.main()
