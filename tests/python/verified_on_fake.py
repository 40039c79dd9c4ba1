"""bench with a reference. The arrays are on the host, and the fake GPU keeps the time."""

import itertools
import tracemalloc

import numpy as np
import pytest

import assay
from assay._verify.kernelbench import with_speedup
from bench_on_fake import fresh_gpu, launch  # noqa: F401

X = np.random.default_rng(0).random((16, 64), np.float32)


def taking(microseconds, work):
    return lambda *args: (launch(microseconds), work(*args))[1]


def relu(x):
    return np.maximum(x, 0)


def test_each_variant_is_verified_and_its_error_stands_beside_its_speed():
    variants = {
        "plain": taking(40, np.exp),
        "squared": taking(20, lambda x: np.exp(x / 2) ** 2),
        "clipped": taking(10, lambda x: np.exp(relu(x))),
    }
    x = X.copy()
    results = assay.bench(variants, args=(x,), reference=np.exp)
    assert results["plain"] and results["squared"] and np.array_equal(x, X)
    assert results["squared"].speedup == pytest.approx(2, rel=0.01)
    assert results["squared"].metrics["error_ratio"] > results["plain"].metrics["error_ratio"] > 0
    assert (
        results["clipped"].message.startswith("on centred inputs")
        and "time" not in results["clipped"].metrics
    )
    assert "error" in repr(results)

    verdict = assay.verify(np.exp, np.exp, x)
    assert "and its speed-up 2 (" in str(with_speedup(verdict, results["squared"]))
    assert str(with_speedup(verdict, results["clipped"])).startswith("wrong: while it was timed, ")


def test_a_further_variant_takes_little_more_memory_than_its_result():
    x = np.ones((128, 256), np.float32)

    def peak(count):
        tracemalloc.start()
        variants = {str(number): taking(10, relu) for number in range(count)}
        assert assay.bench(variants, args=(x,), reference=relu, trials=2)
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    with_two = peak(2)
    assert (peak(5) - with_two) / 3 < 2 * x.nbytes


@pytest.mark.parametrize("x", [X, (X * 100).astype(int)])
def test_an_answer_that_is_remembered_only_after_many_calls_is_wrong(x):
    calls, answers = itertools.count(), {}

    def late(x):
        return answers.setdefault(id(x), relu(x)).copy() if next(calls) > 50 else relu(x)

    timing = assay.bench(taking(10, late), args=(x.copy(),), reference=relu)
    assert timing.status == "wrong" and timing.message.startswith("after it had been timed, ")
    given = x.copy()
    assert assay.bench(taking(10, relu), args=(given,), reference=relu)
    assert np.array_equal(given, x)


@pytest.mark.parametrize("reference", [lambda x: x * 2, lambda x: np.multiply(x, 2, out=x)])
def test_work_in_place_is_reset(reference):
    x = X.copy()
    assert assay.bench(taking(10, lambda x: np.add(x, x, out=x)), args=(x,), reference=reference)
    assert np.array_equal(x, X)


def test_options_reach_the_verification_and_bad_ones_are_named():
    assert assay.bench(taking(10, np.copy), args=(X.copy(),), reference=relu, verify={"ranges": {0: (0, 1)}})
    assert not assay.bench(taking(10, np.zeros_like), args=(X.copy(),), reference=np.zeros_like).checked
    with pytest.raises(ValueError, match="go together"):
        assay.bench(relu, reference=relu)
    with pytest.raises(ValueError, match="takes the place of check"):
        assay.bench(relu, args=(X,), reference=relu, check=lambda: True)


def test_a_module_is_timed_without_dropout_and_left_as_it_was():
    torch = pytest.importorskip("torch")
    module = torch.nn.Sequential(torch.nn.Linear(64, 8), torch.nn.Dropout())
    weight = module[0].weight.detach().clone()
    assert assay.bench(taking(10, module), args=(torch.from_numpy(X.copy()),), reference=module)
    assert module.training and torch.equal(module[0].weight, weight)


def test_a_module_with_state_and_dropout_of_its_own_is_right():
    torch = pytest.importorskip("torch")

    class Recurrent(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.hidden = torch.ones(64)

        def forward(self, x):
            launch(10)
            self.hidden = torch.tanh(x[0] - self.hidden)
            return torch.nn.functional.dropout(self.hidden)

    assert assay.bench(Recurrent(), args=(torch.from_numpy(X.copy()),), reference=Recurrent())


def test_a_time_in_tf32_is_pointed_out():
    torch, corpus = pytest.importorskip("torch"), pytest.importorskip("corpus")

    def obeying(x):
        return corpus.tf32(x) @ corpus.tf32(x.T) if torch.backends.cudnn.allow_tf32 else x @ x.T

    timing = assay.bench(taking(10, obeying), args=(torch.from_numpy(X.copy()),), reference=lambda x: x @ x.T)
    assert timing and "timed_in_tf32" in timing.warning_codes


def test_an_input_may_have_been_made_in_inference_mode():
    torch = pytest.importorskip("torch")
    with torch.inference_mode():
        x = torch.from_numpy(X).clone()
    assert assay.bench(taking(10, lambda x: x * 2), args=(x,), reference=lambda x: x + x)
    assert np.array_equal(x, X)
