"""Wrong calls that must not pass, and the sound ones nearest to them. These skip where there is no GPU."""

import subprocess
import sys
import threading
import time
from types import SimpleNamespace
from typing import Any

import pytest

import assay


def verdict(timing: assay.Timing) -> str:
    return timing.status if not timing.ok else "ok" if timing.checked else "unchecked"


@pytest.fixture
def x(torch: Any) -> Any:
    return torch.randn(1_000_003, device="cuda")


@pytest.mark.parametrize("through_a_temporary", [False, True])
def test_a_stale_result_is_wrong(torch: Any, x: Any, through_a_temporary: bool) -> None:
    def barely() -> Any:
        y = torch.empty_like(x)
        torch.mul(x[:1024], 2, out=y[:1024])
        return y.clone() if through_a_temporary else y

    assert verdict(assay.bench(lambda: x * 2, check=lambda y: torch.equal(y, x + x))) == "ok"
    assert verdict(assay.bench(barely, check=lambda y: torch.equal(y, x + x))) == "wrong"


def test_a_stale_result_of_cupys_is_wrong(cupy: Any) -> None:
    x = cupy.arange(1 << 20, dtype="float32")

    def barely() -> Any:
        y = cupy.empty_like(x)
        cupy.multiply(x[:1024], 2, out=y[:1024])
        return y

    assert verdict(assay.bench(lambda: x * 2, check=lambda y: (y == x + x).all())) == "ok"
    assert verdict(assay.bench(barely, check=lambda y: (y == x + x).all())) == "wrong"


def test_a_stale_out_array_proves_nothing(torch: Any, x: Any) -> None:
    out = torch.empty_like(x)

    def barely() -> Any:
        torch.mul(x[:1024], 2, out=out[:1024])
        return out

    for _ in range(2):
        assert (
            verdict(assay.bench(lambda: torch.mul(x, 2, out=out), check=lambda y: torch.equal(y, x + x)))
            == "ok"
        )
    assert verdict(assay.bench(barely, check=lambda y: torch.equal(y, x + x))) == "unchecked"
    assert torch.equal(out, x + x)


def test_sound_calls_of_every_form_pass_and_leave_their_inputs_whole(torch: Any, x: Any) -> None:
    original = x.clone()
    work, positive, cache = x.clone(), x.clone(), torch.zeros_like(x)
    index = torch.randint(0, 1000, (1 << 20,), device="cuda")
    layer = torch.nn.Linear(64, 64, device="cuda")
    rows = torch.randn(8, 64, device="cuda")
    sums = torch.zeros(1000, device="cuda").index_add_(0, index, torch.ones(1 << 20, device="cuda") / 3)

    def append() -> Any:
        cache[:100] = 1
        return cache

    weights = x.clone().requires_grad_()

    def step() -> Any:
        weights.grad = None
        loss = (weights * x).sum()
        loss.backward()
        return loss

    cases: dict[str, Any] = {
        "a gradient": (step, lambda loss: torch.equal(weights.grad, x)),
        "a view of an input": (
            lambda: (work.copy_(x), x[:100])[1],
            lambda y: torch.equal(y, x[:100]) and y[0] != 0,
        ),
        "a view of work in place": (lambda: x.mul_(1)[::2], lambda y: torch.equal(y, original[::2])),
        "in place with no reset": (positive.relu_, lambda y: torch.equal(y, original.relu())),
        "in place again": (lambda: positive.relu_(), lambda y: torch.equal(y, original.relu())),
        "a part in place": (append, lambda y: y.sum().item() == 100),
        "a gather": (lambda: x[index], lambda y: torch.equal(y, x.index_select(0, index))),
        "atomics": (
            lambda: torch.zeros(1000, device="cuda").index_add_(
                0, index, torch.ones(1 << 20, device="cuda") / 3
            ),
            lambda y: torch.allclose(y, sums, rtol=1e-3),
        ),
        "zeros": (lambda: x * 0, lambda y: not y.any().item()),
        "several results": (
            lambda: (x.sort(), {"x": x}),
            lambda y: torch.equal(y[0].values, x[y[0].indices]),
        ),
        "a number": (lambda: x.max().item(), lambda y: y == original.max().item()),
        "a host array": (lambda: (x * 2).cpu(), lambda y: torch.equal(y, (x + x).cpu())),
        "with gradients": (lambda: layer(rows), lambda y: torch.testing.assert_close(y, layer(rows))),
        "a check that uses up its argument": (lambda: x * 2, lambda y: y.sub_(x + x).abs_().max() == 0),
        "no result": (lambda: (work.copy_(x * 3), None)[1], lambda _: torch.equal(work, x * 3)),
    }
    verdicts = {name: assay.bench(fn, check=check) for name, (fn, check) in cases.items()}
    verdicts["in place"] = assay.bench(
        lambda: work.mul_(2), reset=lambda: work.copy_(x), check=lambda y: torch.equal(y, x + x)
    )
    assert {name: repr(timing) for name, timing in verdicts.items() if verdict(timing) != "ok"} == {}
    assert torch.equal(x, original)
    assert torch.equal(positive, original.relu())


def test_a_call_that_changes_what_its_check_reads_is_wrong(torch: Any, x: Any) -> None:
    data = SimpleNamespace(inputs={"x": x.clone()}, spare=x.clone())

    def check(y: Any) -> bool:
        return bool(torch.equal(y, data.inputs["x"] * 2))

    assert verdict(assay.bench(lambda: data.spare.add_(1) * 0 + x * 2, check=check)) == "ok"
    assert "changed inputs[0]" in assay.bench(lambda: data.spare.add_(1), inputs=[data.spare]).message
    wiping = assay.bench(lambda: data.inputs["x"].zero_() * 2, check=check)
    assert "the call changed data.inputs['x']" in wiping.message


def test_a_check_that_cannot_fail_is_none(torch: Any, x: Any) -> None:
    def forgets_to_return(y: Any) -> None:
        torch.equal(y, x + x)

    assert verdict(assay.bench(lambda: x * 2, check=forgets_to_return)) == "unchecked"
    assert (
        verdict(assay.bench(lambda: x * 1e-4, check=lambda y: torch.allclose(y, x * 1e-4, atol=1e-2)))
        == "unchecked"
    )


def test_work_inside_the_check_does_not_pass(torch: Any, x: Any) -> None:
    class Lazy(torch.Tensor):  # type: ignore[misc]
        @classmethod
        def __torch_function__(cls, function: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
            with torch._C.DisableTorchFunctionSubclass():
                for argument in args:
                    if isinstance(argument, cls) and not argument.__dict__.setdefault("done", False):
                        argument.__dict__["done"] = True
                        torch.mul(x, 2, out=argument)
                return function(*args, **(kwargs or {}))

    def lazily() -> Any:
        y = torch.empty_like(x)
        y[:1].zero_()
        return y.as_subclass(Lazy)

    assert "changed after the call" in assay.bench(lazily, check=lambda y: torch.equal(y, x + x)).message


def test_work_on_another_thread_does_not_pass(torch: Any, x: Any) -> None:
    threads: list[threading.Thread] = []

    def later() -> Any:
        y = torch.empty_like(x)
        y[:1].zero_()
        threads.append(threading.Timer(0.005, lambda: torch.mul(x, 2, out=y)))
        threads[-1].start()
        return y

    def check(y: Any) -> bool:
        threads[-1].join()
        return bool(torch.equal(y, x + x))

    assert "changed after the call" in assay.bench(later, check=check).message


def test_a_matmul_is_held_to_its_own_peak(torch: Any) -> None:
    a = torch.randn(4096, 4096, device="cuda", dtype=torch.bfloat16)
    timing = assay.bench(lambda: a @ a, flops=2 * 4096**3, bytes=3 * a.nbytes, math="bf16")
    assert "% bf16" in repr(timing)
    assert "power" not in timing.metrics


def test_a_busy_thread_or_process_marks_the_time(torch: Any, kernels: Any, x: Any) -> None:
    assert not assay.bench(lambda: kernels.spin(5000)).disturbed
    done = threading.Event()

    def launch_until_done() -> None:
        while not done.is_set():
            x.sort()
            time.sleep(0)

    thread = threading.Thread(target=launch_until_done)
    thread.start()
    try:
        timing = assay.bench(lambda: kernels.spin(100))
    finally:
        done.set()
        thread.join()
    assert timing.disturbed or timing.microseconds < 105, (timing.timer, timing.warnings)

    script = "import cupy\nx = cupy.ones(1 << 28)\nx += 1\nprint(flush=True)\nwhile True: x += 1"
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as other:
        try:
            assert other.stdout and other.stdout.readline()
            assert assay.bench(lambda: kernels.spin(5000)).disturbed
            assert not assay.bench(lambda: kernels.spin(10)).disturbed
        finally:
            other.kill()


def test_do_bench_works_when_pytorch_holds_all_free_memory(torch: Any) -> None:
    script = """
import assay, torch
small = torch.ones(1, device="cuda").mul(2)
assert torch.equal(small + small, small * 2)
held, size = [], torch.cuda.mem_get_info()[0] >> 21 << 21
while size >= 1 << 21:
    try:
        held.append(torch.empty(size, dtype=torch.uint8, device="cuda"))
    except torch.cuda.OutOfMemoryError:
        size = size - (1 << 21) if not held else size // 2
del held
x = torch.ones(1 << 22, device="cuda")
assert torch.cuda.mem_get_info()[0] < 32 << 20
assert 0.001 < assay.do_bench(lambda: x * 2) < 1
timing = assay.bench(lambda: x * 2, check=lambda y: torch.equal(y, x + x))
assert timing.checked and "too little free memory" in timing.warnings[0]
"""
    torch.cuda.empty_cache()
    subprocess.run([sys.executable, "-c", script], check=True, timeout=120)
