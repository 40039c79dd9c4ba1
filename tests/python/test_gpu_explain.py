"""explain=True on a real GPU."""

from typing import Any

import pytest

import assay


def counted(result: assay.Timing) -> assay.Timing:
    for note in result.profile.get("unseen", []):
        if note["code"] == "no_counters":
            pytest.skip(note["text"])
    return result


def test_a_strided_copy_is_uncoalesced_and_a_plain_one_is_not(torch: Any) -> None:
    x = torch.randn(8192, 8192, device="cuda")
    y = torch.empty_like(x)
    results = assay.bench(
        {"strided": lambda: torch.neg(x.t(), out=y), "plain": lambda: torch.neg(x, out=y)}, explain=True
    )
    assert counted(results["strided"]).causes[0].code == "uncoalesced"
    assert {cause.code for cause in results["plain"].causes} <= {"at_limit"}


def test_a_products_operations_are_counted(torch: Any) -> None:
    a = torch.randn(4096, 4096, device="cuda", dtype=torch.float16)
    result = counted(assay.bench(lambda: a @ a, flops=2 * 4096**3, math="f16", explain=True))
    assert result.profile["flops"] == pytest.approx(result.profile["declared_flops"], rel=0.01)
