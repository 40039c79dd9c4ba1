"""bench and do_bench under the real libraries. These skip where there is no GPU."""

import ctypes
import subprocess
import sys
import time
from typing import Any

import pytest

import assay

SPIN = r"""
extern "C" __global__ void spin(long long length) {
  long long start, now;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(start));
  do asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now)); while (now - start < length);
}
"""


def assert_held(timing: assay.Timing, microseconds: float) -> None:
    """Two kernels with nothing between them, which they are only if their own stream was held."""
    assert timing.timer == "trace", timing
    assert not [warning for warning in timing.warnings if "host delays" in warning], timing
    assert microseconds <= timing.microseconds < microseconds + 8, timing


@pytest.mark.parametrize("on_side_stream", [False, True])
def test_tritons_stream_is_held(torch: Any, kernels: Any, on_side_stream: bool) -> None:
    with torch.cuda.stream(torch.cuda.Stream() if on_side_stream else None):
        assert_held(assay.bench(lambda: (kernels.spin(2), sum(range(5000)), kernels.spin(2))), 4)


@pytest.mark.parametrize("on_side_stream", [False, True])
def test_cupys_stream_is_held(cupy: Any, on_side_stream: bool) -> None:
    kernel = cupy.RawKernel(SPIN, "spin")

    def spin() -> None:
        kernel((1,), (1,), (cupy.int64(2000),))

    with cupy.cuda.Stream(non_blocking=True) if on_side_stream else cupy.cuda.Stream.null:
        assert_held(assay.bench(lambda: (spin(), sum(range(5000)), spin())), 4)  # type: ignore[func-returns-value]


def test_a_stream_of_the_calls_own_is_seen_and_can_be_named(torch: Any, kernels: Any) -> None:
    stream = torch.cuda.Stream()

    def call() -> None:
        with torch.cuda.stream(stream):
            kernels.spin(500)
            kernels.spin(500)

    unnamed = assay.bench(call)
    assert 1000 <= unnamed.microseconds < 1100
    assert "another stream" in unnamed.warnings[0]
    assert_held(assay.bench(call, stream=stream), 1000)


def test_events_see_a_copy_on_another_stream_that_ends_before_the_call_returns(
    torch: Any, kernels: Any
) -> None:
    stream = torch.cuda.Stream()
    source = torch.ones(1 << 22, pin_memory=True)
    x = source.cuda()

    def call(copies: bool) -> None:
        with torch.cuda.stream(stream):
            if copies:
                x.copy_(source, non_blocking=True)
        time.sleep(0.002)
        kernels.spin(10)

    assert assay.bench(lambda: call(True), timer="events").microseconds > 200
    assert assay.bench(lambda: call(False), timer="events").microseconds < 20


def test_checks_see_real_tensors(torch: Any) -> None:
    x = torch.ones(1 << 20, device="cuda")
    y = -x
    assert assay.bench(lambda: -x, check=lambda got: torch.testing.assert_close(got, y)).checked
    assert assay.bench(lambda: torch.neg(x, out=y), check=lambda: (y == -1).all(), outputs=[y]).ok
    assert not assay.bench(lambda: x + 1, check=lambda: (y == -1).all(), outputs=[y]).ok
    in_place = assay.bench(lambda: x.add_(1), reset=x.zero_, check=lambda: (x == 1).all())
    assert in_place.ok and in_place.checked


def test_a_call_that_synchronizes_is_timed(torch: Any, kernels: Any) -> None:
    timing = assay.bench(lambda: (kernels.spin(100), torch.cuda.synchronize()))
    assert 100 <= timing.microseconds < 105
    assert "synchronizes" in timing.warnings[0]


def test_a_backward_pass_and_a_graph_are_timed(torch: Any, kernels: Any) -> None:
    x = torch.ones(1 << 20, device="cuda", requires_grad=True)
    loss = (x * 3).sum()
    assert assay.do_bench(lambda: loss.backward(retain_graph=True), grad_to_none=[x]) > 0
    assert (x.grad == 3).all()

    kernels.spin(100)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        kernels.spin(100)
        kernels.spin(100)
    assert_held(assay.bench(graph.replay), 200)


def test_an_exception_under_the_hold_leaves_all_usable(torch: Any, kernels: Any) -> None:
    lengths = iter([10] * 8)
    with pytest.raises(StopIteration):
        assay.bench(lambda: kernels.spin(next(lengths)))
    assert_held(assay.bench(lambda: kernels.spin(10)), 10)
    assert torch.ones(4, device="cuda").sum().item() == 4


def test_triton_autotunes_with_do_bench_even_inside_bench(torch: Any, kernels: Any) -> None:
    counter = torch.zeros(1, device="cuda")
    tuned = kernels.autotuned_counter(40, 0, 10)  # 0 does not compile
    tuned[(1,)](counter)
    assert (tuned.best_config.kwargs, counter.item()) == ({"microseconds": 10}, 1)
    tuned = kernels.autotuned_counter(40, 10)
    assert_held(assay.bench(lambda: tuned[(1,)](counter)), 10)


def test_torchs_profiler_works_in_between(torch: Any, kernels: Any) -> None:
    assert_held(assay.bench(lambda: kernels.spin(10)), 10)
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]) as profile:
        kernels.spin(100)
        torch.cuda.synchronize()
    (length,) = [event.device_time for event in profile.events() if "spin_kernel" in event.name]
    assert 99 < length < 110
    assert "cudaDeviceSynchronize" in [event.name for event in profile.events()]
    assert_held(assay.bench(lambda: kernels.spin(10)), 10)


def test_a_busy_thread_neither_loses_nor_crashes_the_trace(torch: Any) -> None:
    """CUPTI can crash when a trace starts or stops in the middle of another thread's launch."""
    script = """
import assay, threading, time, torch
x, done = torch.randn(1_000_003, device="cuda"), threading.Event()
spin = lambda: torch.cuda._sleep(200_000)
alone = assay.bench(spin).microseconds

def launch_until_done(rest):
    while not done.is_set():
        x.sort()
        time.sleep(rest)

def timers_of(count):
    timings = [assay.bench(spin, max_seconds=0.02) for _ in range(count)]
    for timing in timings:
        assert not any("lost records" in warning for warning in timing.warnings), timing
        assert timing.disturbed or timing.microseconds < 1.1 * alone, (timing, timing.samples)
    return {timing.timer for timing in timings}

for count, rest in [(100, 0), (30, 0), (400, 0.005)]:
    done.clear()
    thread = threading.Thread(target=launch_until_done, args=[rest])
    thread.start()
    try:
        assert "trace" in timers_of(count)
    finally:
        done.set()
        thread.join()
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]):
        spin()
    assert timers_of(1) == {"trace"}
"""
    subprocess.run([sys.executable, "-c", script], check=True, timeout=120)


def test_a_prefetch_counts_after_torchs_profiler(torch: Any, cupy: Any, kernels: Any) -> None:
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]):
        kernels.spin(1)
    size = 32 << 20  # over 400 us on any link to the host
    managed, other = cupy.cuda.malloc_managed(size), cupy.cuda.Stream(non_blocking=True)

    def call() -> None:
        kernels.spin(10)
        managed.mem.prefetch(other)
        time.sleep(0.002)  # so that it has ended before the call returns

    assert assay.bench(call, reset=lambda: ctypes.memset(managed.ptr, 1, size), trials=5).microseconds > 200


def test_torch_may_be_imported_after_a_measurement(torch: Any, cupy: Any) -> None:
    script = """
import assay, cupy
x = cupy.ones(1000)
assert assay.bench(lambda: x + 1).timer == "trace"
import torch
y = torch.ones(1000, device="cuda")
assert assay.bench(lambda: y + 1).timer == "trace"
assert len({line.split()[-1] for line in open("/proc/self/maps") if "libcupti" in line}) == 1
"""
    subprocess.run([sys.executable, "-c", script], check=True, timeout=120)


def test_cold_is_still_cold_when_loads_ask_to_stay_in_l2(torch: Any, kernels: Any) -> None:
    links = ((torch.arange(8192, device="cuda") + 517) % 8192).int().repeat_interleave(32)
    end = torch.zeros_like(links[:1])

    def microseconds(policy: str) -> float:
        return assay.bench(lambda: kernels.chase[(1,)](links, end, 1000, policy, num_warps=1)).microseconds

    plain = microseconds("")
    assert microseconds("evict_last") > 0.85 * plain


def test_a_reversed_view_of_cupys_is_a_result(cupy: Any) -> None:
    x = cupy.arange(1000, dtype="float32")
    timing = assay.bench(lambda: (x * 2)[::-1], check=lambda y: (y.get()[::-1] == 2 * x.get()).all())
    assert timing and timing.checked
