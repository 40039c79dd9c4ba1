"""Sweeps of NumPy functions on the host."""

import ctypes
import functools
import math
import os
import platform
import signal
import threading
from collections.abc import Callable
from typing import Any

import numpy as np
import pytest

import assay
from assay.testing import assert_accurate, assert_ok

FEW = 1 << 12


def spoiled_at_four(x: Any) -> Any:
    """Three steps too high there, and right elsewhere."""
    return np.where(x == 4, 2 + 6 * np.finfo(x.dtype).eps, np.sqrt(x)).astype(x.dtype)


@pytest.mark.parametrize("dtype", [np.float16, np.dtype("float32"), "f64", float])
def test_a_correctly_rounded_function_passes(dtype: object) -> None:
    result = assert_accurate(np.sqrt, "sqrt", bounds="cr", dtype=dtype, samples=FEW)
    assert (result.max_distance, result.metrics["misrounded"], result.params["provider"]) == (0, 0, "numpy")
    assert 0.49 < result.max_error <= 0.5
    assert "device" not in result.to_dict()


@pytest.mark.parametrize("dtype", ["f16", "bf16"])
def test_a_16_bit_type_is_swept_whole(dtype: str) -> None:
    if dtype == "bf16":
        pytest.importorskip("ml_dtypes")
    seen = set()

    def sqrt(x: Any) -> Any:
        seen.update(x.view(np.uint16).tolist())
        return np.sqrt(x)

    result = assay.accuracy(sqrt, "sqrt", dtype=dtype)
    assert (result.coverage, result.metrics["inputs"], len(seen)) == ("exhaustive", 65536, 65536)
    assert result.max_distance == 0


def test_one_bad_input_is_found_and_shown() -> None:
    result = assay.accuracy(spoiled_at_four, "sqrt", range=(3.99, 4.01), bounds=2)
    assert (result.status, result.coverage, result.metrics["misrounded"]) == ("wrong", "exhaustive", 1)
    assert (result.max_distance, result.max_error) == (3, 3)
    assert result.worst["max_error"] == assay.Example((4,), 2 + 3 * 2**-22, 2)
    with pytest.raises(AssertionError, match=r"f\(4\) = 2\.00000072, expected 2 \(input 0x1p\+2\)"):
        assert_ok(result)
    with pytest.raises(AssertionError, match=r"f\(4\) = 2\.0059, expected 2 "):
        assert_accurate(spoiled_at_four, "sqrt", bounds=2.5, dtype=np.float16)
    assert_accurate(spoiled_at_four, "sqrt", bounds=3, range="3.99:4.01")


def test_a_nan_from_overflow_is_found_without_a_warning(recwarn: pytest.WarningsRecorder) -> None:
    result = assay.accuracy(lambda x: (np.exp(2 * x) - 1) / (np.exp(2 * x) + 1), "tanh", samples=FEW)
    example = result.worst["wrong_nan"]
    assert (result.ok, math.isnan(example.got), example.expected) == (False, True, 1)
    assert example.input[0] > 44
    assert not recwarn


def test_two_arguments_come_in_order() -> None:
    def atan2(x: Any, y: Any) -> Any:
        return np.arctan2(x.astype(float), y.astype(float)).astype(x.dtype)

    assert_accurate(atan2, "atan2", bounds=0.51, samples=FEW)
    swapped = assay.accuracy(lambda x, y: atan2(y, x), "atan2", samples=FEW)
    assert (swapped.ok, len(swapped.worst["max_error"].input)) == (False, 2)


def test_failures_are_listed_and_one_input_is_shown() -> None:
    result = assay.accuracy(spoiled_at_four, "sqrt", dtype="f16", bounds=1, failures=5, params={"version": 2})
    assert [example.input for example in result.failures] == [(4,)]
    assert result.params == {"provider": "numpy", "type": "f16", "against": "sqrt", "version": 2}
    assert assay.accuracy(np.hypot, "hypot", at=(3, -4)).worst["at"] == assay.Example((3, -4), 5, 5)


def test_a_declared_flush_to_zero_passes() -> None:
    def flushes(x: Any) -> Any:
        return np.where(x < -14, 0, np.exp2(x.astype(float))).astype(x.dtype)

    assert "flushed" in assay.accuracy(flushes, "exp2", dtype="f16").worst
    assert not assay.accuracy(flushes, "exp2", dtype="f16", bounds=1)
    assert_accurate(flushes, "exp2", dtype="f16", bounds=1, flush_to_zero=True)


@pytest.mark.skipif(platform.machine() != "x86_64", reason="it sets MXCSR")
def test_a_process_that_flushes_does_so_in_the_function_alone() -> None:
    libm = ctypes.CDLL("libm.so.6")
    mode = (ctypes.c_uint32 * 8)()
    libm.fegetenv(mode)
    usual = bytes(mode)
    mode[7] |= 0x8040
    libm.fesetenv(mode)
    try:
        result = assay.accuracy(np.sqrt, "sqrt", range="0x1p-140:0x1p-139")
        assert np.sqrt(np.array([1], np.uint32).view(np.float32)) == 0
    finally:
        libm.fesetenv(usual)
    assert (result.status, result.metrics["misrounded"]) == ("wrong", 513)


def test_a_formula_is_a_reference() -> None:
    assert_accurate(lambda x: x * x, "x^2", bounds="cr", dtype="f16")
    assert not assay.accuracy(lambda x: x * x - 1, "x^2 - 1", bounds=2, dtype="f16", range=(0.5, 2))


def test_an_assertion_fails_on_undecided_inputs() -> None:
    with pytest.raises(AssertionError, match="could not be settled for 168 inputs"):
        assert_accurate(lambda x: x, "sin(x) - sin(x)", bounds=1, dtype="f16", range=(0, 1e-5))


def test_an_assertion_needs_a_bound() -> None:
    with pytest.raises(ValueError, match="give bounds=ULPS"):
        assert_accurate(lambda x: np.maximum(x, 0), "relu", dtype="f16", range=(1, 2))


def test_a_sweep_with_no_bound_is_unchecked() -> None:
    unbounded = assay.accuracy(lambda x: 0 * x, "gelu", range=(1, 2), samples=FEW)
    assert (unbounded.ok, unbounded.checked) == (True, False)
    with pytest.raises(AssertionError, match=r"is unchecked(?s:.*)there is no bound"):
        assert_ok(unbounded)
    assert_ok(assay.accuracy(lambda x: x, "relu", range=(1, 2), samples=FEW, bounds=0.5))


def test_a_bound_that_excused_every_input_fails_an_assertion() -> None:
    options: dict[str, Any] = {"bounds": 1, "flush_to_zero": True}
    with pytest.raises(AssertionError, match="every input was excused"):
        assert_accurate(lambda x: 0 * x, "x", range=(1e-42, 1e-41), **options)
    assert_accurate(lambda x: x, "x", range=(1e-42, 1e-41), **options)


def test_the_cpu_passes_for_pytorch_only_if_it_is_asked_for(monkeypatch: pytest.MonkeyPatch) -> None:
    torch = pytest.importorskip("torch")
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    options: dict[str, Any] = {"bounds": 1, "dtype": torch.float32, "samples": FEW}
    with pytest.raises(assay.NoDeviceError, match="give device='cpu'"):
        assert_accurate(torch.sqrt, "sqrt", **options)
    stand_in = assay.accuracy(torch.sqrt, "sqrt", **options)
    assert "no usable GPU" in str(stand_in)
    with pytest.raises(assay.NoDeviceError):
        assert_ok(stand_in)
    assert assert_accurate(torch.sqrt, "sqrt", device="cpu", **options).warnings == []


def test_the_seed_chooses_the_sample() -> None:
    digests = [
        assay.accuracy(np.sqrt, "sqrt", samples=FEW, seed=seed).to_dict()["digest"] for seed in (1, 1, 2)
    ]
    assert digests[0] == digests[1] != digests[2]


@pytest.mark.parametrize(
    "fn",
    [
        lambda x: np.sqrt(x, out=x),
        lambda x: (np.sqrt(x), x.fill(1))[0],
        lambda x: np.sqrt(x[::-1])[::-1],
        lambda x: np.broadcast_to(np.sqrt(x), x.shape),
    ],
    ids=["in place", "spoils its input", "strided", "read-only"],
)
def test_how_a_function_treats_its_arrays_does_not_matter(fn: Callable[[Any], Any]) -> None:
    plain, other = (assay.accuracy(each, "sqrt", samples=FEW) for each in (np.sqrt, fn))
    assert (other.ok, other.to_dict()["digest"]) == (True, plain.to_dict()["digest"])


def test_every_call_gets_one_length_inputs_in_range_and_arrays_that_it_may_keep() -> None:
    kept = []

    def sqrt(x: Any) -> Any:
        kept.append(x)
        return np.sqrt(x)

    result = assay.accuracy(sqrt, "sqrt", dtype="f16", range=(1, 8), batch_size=1000)
    assert (result.metrics["inputs"], result.max_distance) == (3 * 1024 + 1, 0)
    assert {x.shape for x in kept} == {(1000,)}
    assert len(np.unique(kept)) == 3 * 1024 + 1


@pytest.mark.parametrize(
    ("fn", "error", "message"),
    [
        (lambda x: x[1:], ValueError, r"shape \(99,\) for inputs of shape \(100,\)"),
        (lambda x: x[:, None], ValueError, r"shape \(100, 1\)"),
        (lambda x: x.astype(float), TypeError, "dtype float64, not float32"),
        (lambda x: x.view(np.int32), TypeError, "dtype int32"),
        (lambda x: x.astype(x.dtype.newbyteorder()), TypeError, "dtype >f4"),
        (lambda x: x.tolist(), TypeError, "returned list, but .* numpy.ndarray on cpu"),
        (lambda x: x.sum(), TypeError, "returned numpy.float32"),
        (lambda x: None, TypeError, "if it works in place"),
    ],
)
def test_a_result_unlike_the_input_is_refused(
    fn: Callable[[Any], Any], error: type[Exception], message: str
) -> None:
    with pytest.raises(error, match=message):
        assay.accuracy(fn, "exp", batch_size=100)


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"against": "sqtr"}, ValueError, "sqrt"),
        ({"against": "x + (1"}, ValueError, r"\)"),
        ({"against": 3}, TypeError, "against must be a name or a formula"),
        ({"dtype": np.int32}, ValueError, "dtype must be float16"),
        ({"range": (2, 1)}, ValueError, "is reversed"),
        ({"range_y": (1, 2)}, ValueError, "range_y is for a function of two arguments"),
        ({"at": (1, 2)}, ValueError, "^at needs one number"),
        ({"at": 1, "range": (1, 2)}, ValueError, "not both"),
        ({"params": {"type": 1}}, ValueError, "params cannot name 'type'"),
        ({"range": (0, math.nan)}, ValueError, "nan"),
        ({"range": 3}, TypeError, "range must be"),
        ({"samples": 0}, ValueError, "samples must be"),
        ({"samples": 5, "exhaustive": True}, ValueError, "not both"),
        ({"dtype": "f64", "exhaustive": True}, ValueError, "^exhaustive: f64 has"),
        ({"bounds": "tight"}, ValueError, "tight"),
        ({"bounds": -1}, ValueError, "bounds must be"),
        ({"seed": -1}, ValueError, "seed must be"),
        ({"batch_size": 0}, ValueError, "batch_size must be"),
        ({"library": "mlx"}, ValueError, "library must be one of"),
        ({"library": "numpy", "device": 0}, ValueError, "numpy has no arrays on device 0"),
    ],
)
def test_bad_arguments_are_named(options: dict[str, Any], error: type[Exception], message: str) -> None:
    with pytest.raises(error, match=message):
        assay.accuracy(**{"fn": np.sqrt, "against": "sqrt"} | options)


def test_an_error_that_depends_on_the_position_cannot_pass() -> None:
    def forgets_its_last_element(x: Any) -> Any:
        return np.append(np.sqrt(x[:-1]), x.dtype.type(0))

    with pytest.raises(assay.Error, match="did not repeat"):
        assay.accuracy(forgets_its_last_element, "sqrt", dtype="f16", range=(1, 8), batch_size=1000)


def test_a_function_that_names_cupy_gets_no_numpy_arrays() -> None:
    exp = type("ufunc", (), {"__module__": "cupy._core", "__call__": staticmethod(np.exp)})()

    def helper(x: Any) -> Any:
        return exp(x)

    for fn in (exp, lambda x: helper(x), functools.partial(helper)):
        assert assay._arrays._guess_library(fn, np.float32, None, on_host=False) == "cupy"
    assert assay.accuracy(helper, "exp", samples=FEW, device="cpu").params["provider"] == "numpy"


@pytest.mark.parametrize("calls_before", [0, 3])
def test_an_exception_arrives_as_itself_and_the_engine_goes_on(calls_before: int) -> None:
    error = LookupError("mine")
    calls = iter(range(100))

    def fails(x: Any) -> Any:
        if next(calls) == calls_before:
            raise error
        return np.sqrt(x)

    with pytest.raises(LookupError) as caught:
        assay.accuracy(fails, "sqrt", samples=FEW, batch_size=1000)
    assert caught.value is error
    assert caught.traceback[-1].name == "fails"
    assert assay.accuracy(np.sqrt, "sqrt", samples=FEW).ok


def test_progress_goes_on_while_mpfr_works() -> None:
    fractions: list[float] = []

    def note(done: float) -> None:
        fractions.append(done)
        raise InterruptedError

    with pytest.raises(InterruptedError):
        assay.accuracy(np.zeros_like, "sin(x) - sin(x)", range=(1, 2), samples=1 << 19, progress=note)
    assert fractions == [0]


def test_ctrl_c_stops_a_sweep() -> None:
    fractions: list[float] = []
    timer = threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT))
    with pytest.raises(KeyboardInterrupt):
        timer.start()
        assay.accuracy(np.sqrt, "sqrt", exhaustive=True, progress=fractions.append)
    assert max(fractions, default=0) < 0.5
