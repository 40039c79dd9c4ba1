"""explain=True, on the fake GPU, which forbids counters."""

import pickle

import pytest

import assay
from bench_on_fake import fresh_gpu, launch  # noqa: F401


def many_launches() -> None:
    for _ in range(20):
        launch(1)


def test_a_result_has_its_causes_and_says_what_was_unseen() -> None:
    result = assay.bench(many_launches, explain=True)
    (cause,) = result.causes
    assert (cause.code, cause.evidence["launches"]) == ("launch_bound", 20)
    assert cause.gain is not None
    assert cause.gain > 5
    assert cause.advice in repr(result)
    assert result.profile["unseen"][0]["code"] == "no_counters"
    assert pickle.loads(pickle.dumps(result)).causes == [cause]


def test_variants_say_why_they_differ() -> None:
    results = assay.bench({"eager": many_launches, "fused": lambda: launch(8)}, explain=True)
    assert results["fused"].causes == []
    assert "from eager: launch_bound: launches 20 -> 1" in repr(results)


def test_a_result_that_was_not_explained_does_not_claim_to_have_no_cause() -> None:
    with pytest.raises(assay.Error, match="give explain=True"):
        _ = assay.bench(many_launches).causes
    with pytest.raises(TypeError, match="explain must be True or False"):
        assay.bench(many_launches, explain="no")  # type: ignore[call-overload]
