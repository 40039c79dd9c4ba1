"""What bench does with the user's arrays, on the fake GPU. NumPy does each call's work."""

import dataclasses
import itertools
import weakref
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any
from unittest import mock

import numpy as np
import pytest

import assay
from assay import _devices, _gpu_arrays
from bench_on_fake import DeviceArray, fresh_gpu, launch  # noqa: F401

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")  # arithmetic on noise overflows
X = np.random.default_rng(0).standard_normal(4096).astype(np.float32)


def verdict(work: Callable[[], object], check: Any, **options: Any) -> str:
    timing = assay.bench(lambda: (launch(), work())[1], check=check, **options)  # type: ignore[func-returns-value]
    assert bool(timing) == (timing.ok and timing.checked)
    return timing.status if not timing.ok else "ok" if timing.checked else "unchecked"


@pytest.mark.parametrize("form", ["result", "no argument", "named", "beside a fresh array"])
@pytest.mark.parametrize(("written", "expected"), [(4, "unchecked"), (4096, "ok")])
def test_an_out_array_must_be_written_whole_though_a_part_rounds_otherwise(
    form: str, written: int, expected: str
) -> None:
    out = DeviceArray(X * 2)

    def call() -> object:
        out.host[:written] = X[:written] * 2.000001
        return (out, DeviceArray(X + 1)) if form == "beside a fresh array" else out

    checks = {
        "result": lambda y: np.allclose(y.host, X * 2),
        "no argument": lambda: np.allclose(out.host, X * 2),
        "named": lambda y: np.allclose(out.host, X * 2),
        "beside a fresh array": lambda y: np.allclose(y[0].host, X * 2),
    }
    assert verdict(call, checks[form]) == expected


def test_an_answer_that_is_computed_only_once_proves_nothing() -> None:
    out = DeviceArray(np.zeros_like(X))
    first = iter([True])

    def call() -> object:
        if next(first, False):
            out.host[:] = X * 2
        return out

    assert verdict(call, lambda y: np.array_equal(y.host, X * 2)) == "unchecked"


@pytest.mark.parametrize(
    ("start", "update"),
    [
        (np.zeros(1, np.float32), lambda a: np.fmax(a, 3, out=a)),
        (np.zeros(64, np.int32), lambda a: np.maximum(a, 3, out=a)),
        (np.arange(-50, 500), lambda a: a.clip(0, 255, out=a)),
        (X, lambda a: a.sort()),
        (np.zeros((64, 72), np.float32), lambda a: a[:, :64].fill(1)),
    ],
)
def test_work_in_place_needs_no_reset_and_keeps_its_answer(start: Any, update: Any) -> None:
    array, expected = DeviceArray(start.copy()), start.copy()
    update(expected)
    assert verdict(lambda: (update(array.host), array)[1], lambda y: np.array_equal(y.host, expected)) == "ok"
    assert np.array_equal(array.host, expected)


def test_free_memory_that_cannot_be_poisoned_is_an_error(monkeypatch: pytest.MonkeyPatch) -> None:
    torch = mock.Mock()
    torch.cuda.current_stream().cuda_stream = 0
    segment = {"device": 0, "stream": 0, "segment_pool_id": (0, 0), "segment_type": "large"}
    torch.cuda.memory_snapshot.return_value = [segment | {"blocks": [{"size": 2 << 20, "state": "inactive"}]}]
    torch.empty().fill_.side_effect = RuntimeError("CUDA error: out of memory")
    monkeypatch.setattr(_devices, "torch_on_gpu", lambda: torch)
    with pytest.raises(RuntimeError, match="out of memory"):
        _gpu_arrays.poison_free_memory(0)

    torch.cuda.memory_snapshot.side_effect = RuntimeError("this allocator lists no blocks")
    _gpu_arrays.poison_free_memory(0)


def test_the_gaps_of_a_strided_output_are_left_alone() -> None:
    whole = np.full((64, 72), 5, np.float32)
    out = DeviceArray(whole[:, :64])
    for _ in range(2):
        assert verdict(lambda: (out.host.fill(1), out)[1], lambda y: (y.host == 1).all()) == "ok"
    assert (whole[:, 64:] == 5).all()


def test_noise_does_not_reach_other_state() -> None:
    x, mean = DeviceArray(X.copy()), DeviceArray(np.zeros(1, np.float32))

    def call() -> object:
        np.maximum(x.host, 0, out=x.host)
        mean.host[:] = 0.9 * mean.host + 0.1 * x.host.mean()
        return x

    assert verdict(call, lambda y: np.array_equal(y.host, X.clip(0))) == "ok"
    assert mean.host[0] == pytest.approx(X.clip(0).mean(), rel=0.01)


def test_memory_that_a_kept_result_once_had_is_not_poisoned() -> None:
    blocks = [np.zeros(64, np.float32) for _ in range(2)]
    in_use: weakref.WeakValueDictionary[int, DeviceArray] = weakref.WeakValueDictionary()
    state = SimpleNamespace(result=None, other=None, calls=0)

    def allocate(value: float) -> DeviceArray:
        free = min({0, 1} - set(in_use))
        in_use[free] = array = DeviceArray(blocks[free])
        array.host.fill(value)
        return array

    def call() -> object:
        state.result, state.calls = None, state.calls + 1
        if state.calls == 9:
            state.other = allocate(5)
        state.result = allocate(2)
        return state.result

    assert verdict(call, lambda y: (y.host == 2).all()) == "ok"
    assert (state.other.host == 5).all()


def test_results_are_found_in_objects_and_in_what_the_call_binds() -> None:
    @dataclasses.dataclass(slots=True)
    class Output:
        y: DeviceArray

    bound: dict[str, DeviceArray] = {}

    def forgets_to_return() -> None:
        np.array_equal(bound["y"].host, X)

    assert verdict(lambda: bound.update(y=DeviceArray(X.copy())), forgets_to_return) == "unchecked"
    assert (
        verdict(lambda: bound.update(y=DeviceArray(X.copy())), lambda _: (bound["y"].host == X).all()) == "ok"
    )
    assert verdict(lambda: (0.5, DeviceArray(X.copy())), lambda y: (y[1].host == X).all()) == "ok"
    assert verdict(lambda: Output(DeviceArray(X.copy())), lambda y: (y.y.host == X).all()) == "ok"
    assert verdict(lambda: SimpleNamespace(loss=3.0), lambda y: y.loss == 3) == "ok"


def test_an_input_is_watched_through_a_helper_but_a_shared_workspace_is_not() -> None:
    problem = SimpleNamespace(x=DeviceArray(X.copy()), workspace=DeviceArray(np.zeros_like(X)))

    def doubled(p: Any) -> DeviceArray:
        p.workspace.host[:] = p.x.host * 2
        return DeviceArray(p.workspace.host.copy())

    def check(y: DeviceArray) -> bool:
        return bool(np.array_equal(y.host, doubled(problem).host))

    assert verdict(lambda: doubled(problem), check) == "ok"
    assert verdict(lambda: (problem.x.host.fill(0), doubled(problem))[1], check) == "wrong"


@pytest.mark.parametrize("honest_calls", [0, 3])
@pytest.mark.parametrize("is_declared", [False, True])
def test_a_call_must_not_give_an_inputs_name_another_array(honest_calls: int, is_declared: bool) -> None:
    data, calls = {"x": DeviceArray(X.copy())}, itertools.count()

    def call() -> DeviceArray:
        if next(calls) >= honest_calls:
            data["x"] = DeviceArray(np.zeros_like(X))
        return DeviceArray(data["x"].host * 2)

    def check(y: DeviceArray) -> bool:
        return bool(np.array_equal(y.host, data["x"].host * 2))

    timing = assay.bench(
        lambda: (launch(), call())[1], check=check, inputs=[data["x"]] if is_declared else None
    )  # type: ignore[func-returns-value]
    assert timing.status == "wrong"
    assert "gave data['x'], which its check reads, another array" in timing.message


def test_a_second_result_that_a_wrong_call_left_is_no_input_to_the_mended_one() -> None:
    saved = {}

    def call(error: float) -> DeviceArray:
        saved["sum"] = DeviceArray(X.sum(keepdims=True) + error)
        return DeviceArray(X * 2)

    def check(y: DeviceArray) -> bool:
        return bool(np.array_equal(y.host, X * 2) and saved["sum"].host[0] == X.sum())

    assert [verdict(lambda: call(1), check), verdict(lambda: call(0), check)] == ["wrong", "ok"]


def test_an_input_at_the_address_of_a_freed_result_is_watched() -> None:
    block, data = X.copy(), {}

    def check(y: DeviceArray) -> bool:
        return bool(np.array_equal(y.host, data["x"].host * 2))

    def binding(x: Any) -> DeviceArray:
        data["x"] = DeviceArray(x)
        return DeviceArray(x * 2)

    assert verdict(lambda: binding(np.add(X, 0, out=block)), lambda y: check(y) and y.host.all()) == "ok"
    data["x"] = DeviceArray(block)
    assert verdict(lambda: binding(X + 1), check) == "wrong"


def test_a_call_that_replaces_its_input_is_wrong_each_time_that_it_is_timed() -> None:
    data = {"x": DeviceArray(X.copy())}

    def call() -> DeviceArray:
        data["x"] = DeviceArray(data["x"].host + 1)
        return DeviceArray(data["x"].host * 2)

    def check(y: DeviceArray) -> bool:
        return bool(np.array_equal(y.host, data["x"].host * 2))

    assert [verdict(call, check) for _ in range(3)] == ["wrong"] * 3


def test_a_call_may_bind_a_second_result_or_state_that_the_reset_restores() -> None:
    saved = {}

    def call(x: Any) -> DeviceArray:
        saved["mean"] = DeviceArray(x.mean(keepdims=True))
        return DeviceArray(x * 2)

    def judged(x: Any, **options: Any) -> str:
        def check(y: DeviceArray) -> bool:
            return bool(np.array_equal(y.host, x * 2) and saved["mean"].host[0] == x.mean())

        return verdict(lambda: call(x), check, **options)

    call(X)
    assert [judged(X), judged(X + 1), judged(X[:64])] == ["ok"] * 3
    saved["mean"] = start = DeviceArray(np.ones(1, np.float32))
    assert judged(X, reset=lambda: saved.update(mean=start)) == "ok"


def test_a_check_may_index_with_the_result_or_fail_through_pytest() -> None:
    seen = []

    def check(order: DeviceArray) -> None:
        seen.append(order.host.max())
        if not np.array_equal(X[order.host], np.sort(X)):
            pytest.fail("not sorted")

    assert verdict(lambda: DeviceArray(X.argsort()), check, reset=lambda: None) == "ok"
    assert max(seen) < X.size
