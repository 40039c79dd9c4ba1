"""verify on NumPy and JAX, which need no GPU."""

import itertools
import json
import pickle
import subprocess
import sys
import textwrap

import ml_dtypes
import numpy as np
import pytest

import assay
from assay._verify import judge_outputs, rows

RANDOM = np.random.default_rng(0)
X = RANDOM.standard_normal((48, 200), np.float32)
W = np.ones(200, np.float32)


def rms_norm(x, w, eps=1e-6):
    wide = x.astype(np.float32)
    return (wide / np.sqrt((wide * wide).mean(-1, keepdims=True) + eps) * w.astype(np.float32)).astype(
        x.dtype
    )


def double(x):
    return x * 2


def spoiled(change):
    def fn(x):
        y = x * 2
        change(y)
        return y

    return fn


@pytest.mark.parametrize("dtype", [np.float16, ml_dtypes.bfloat16, np.float32])
def test_the_truth_is_not_lowered_by_the_references_casts(dtype):
    inputs = X.astype(dtype), W.astype(dtype)
    right = assay.verify(rms_norm, rms_norm, inputs)
    assert right.ok and right and not right.warnings
    assert (
        right.metrics["coverage"] == 100
        and right.metrics["same_bits"]
        and right.metrics["checked_calls"] > 14
    )
    wrong = assay.verify(lambda x, w: rms_norm(x, w, 0), rms_norm, inputs)
    assert not wrong.ok and wrong.error_ratio > 30
    assert str(wrong).startswith("wrong: on small inputs the error is ")


def test_a_truth_that_cannot_be_kept_in_f64_is_pointed_out():
    def lowering(x):
        return np.exp(np.asarray(x, np.float32))

    assert assay.verify(np.exp, lowering, X).warning_codes == ["truth_not_f64"]
    assert assay.verify(np.floor, np.floor, X).warning_codes == []


def test_f64_is_judged_too():
    x = X.astype(np.float64)
    assert assay.verify(lambda x: 1 / np.exp(-x), np.exp, x)
    assert 'precision="f32"' in assay.verify(lambda x: np.sin(x.astype("f4")).astype("f8"), np.sin, x).message


@pytest.mark.parametrize(
    ("change", "place"),
    [
        (lambda y: y[:, -3:].fill(0), "in the last 3 columns."),
        (lambda y: y[0].fill(0), "in the first row."),
        (lambda y: y[16:32, 64:128].fill(0), "in one tile: rows 16 to 31, columns 64 to 127."),
        (lambda y: y[17, 4:5].fill(0.5), "in one element. Worst at [17, 4]: 0.5, expected "),
        (lambda y: y[:, ::10].fill(0), "in every row (960 of 9,600 elements)."),
        (lambda y: np.multiply(y, 1.5, out=y), "everywhere."),
        (lambda y: y[-1].fill(np.nan), "NaNs and infinities are not the reference's, in the last row."),
    ],
)
def test_a_failure_names_its_place(change, place):
    result = assay.verify(spoiled(change), double, X)
    assert place in result.message
    assert [series["name"] for series in result.to_dict()["series"]] == ["row", "column", "error"]


@pytest.mark.parametrize(
    ("fn", "complaint"),
    [
        (lambda x: double(x).T, "has the shape (200, 48), and the reference's has (48, 200)"),
        (lambda x: double(x)[:1], "has the shape (1, 200)"),
        (lambda x: double(x).astype("f8"), "has the type float64, and the reference's has float32"),
        (lambda x: None, "it returned no array, and the reference one array"),
        (lambda x: (double(x), x), "it returned output[0], output[1], and the reference one array"),
        (lambda x: (double(x), x.fill(0))[0], "the call changed x, which the reference leaves alone"),
        (lambda x: double(x) if x.max() < 50 else 1 / 0, "on large inputs it raised ZeroDivisionError"),
    ],
)
def test_a_result_must_be_like_the_references(fn, complaint):
    result = assay.verify(fn, double, X)
    assert result.status == "wrong" and complaint in result.message


def test_stray_writes_and_reads_are_found():
    def beyond(x):
        return np.lib.stride_tricks.as_strided(x, (x.size + 2,), (4,))

    result = assay.verify(lambda x: (beyond(x)[-2:].fill(0), double(x))[1], double, X)
    assert result.message == "the call wrote 8 bytes past the end of x"
    assert "NaNs" in assay.verify(lambda x: double(x) + 0 * beyond(x)[-1], double, X).message


@pytest.mark.parametrize("key", [id, lambda x: x.ctypes.data, lambda x: x.shape])
def test_a_remembered_answer_is_wrong(key):
    answers = {}
    result = assay.verify(lambda x: answers.setdefault(key(x), double(x)), double, X)
    assert result.message.endswith("That is the answer to an earlier call's inputs")


def test_a_remembered_address_is_wrong_but_a_reused_output_is_not():
    first, out = [], np.empty_like(X)
    assert not assay.verify(lambda x: (first.append(x), double(first[0]))[1], double, X)
    assert assay.verify(lambda x: np.multiply(x, 2, out=out), double, X)


def test_an_operator_that_stops_working_is_wrong():
    calls, out = itertools.count(), np.empty_like(X)
    result = assay.verify(lambda x: np.multiply(x, 2, out=out) if next(calls) < 14 else out, double, X)
    assert result.message.startswith("it was right at first, but not in a later call")


def test_bits_that_vary_are_recorded_and_no_fault():
    result = assay.verify(lambda x: RANDOM.permuted(x, axis=1).sum(1), lambda x: x.sum(1), X)
    assert result.ok and not result.metrics["same_bits"]


def test_a_long_sum_in_sequence_passes_with_that_said():
    x = RANDOM.random((4, 50_000), np.float32)
    result = assay.verify(lambda x: x.cumsum(1)[:, -1], lambda x: x.sum(1), x)
    assert result.ok and result.warning_codes == ["less_accurate"] and result.error_ratio > 4
    assert not assay.verify(lambda x: x[:, :-1].sum(1), lambda x: x.sum(1), x)


def test_a_convolution_may_be_taken_by_fft():
    def by_fft(a, b, size=256):
        return np.fft.irfft(np.fft.rfft(a, size) * np.fft.rfft(b, size))[:224].astype("f4")

    assert assay.verify(by_fft, np.convolve, (X[0], X[1, :25]))
    assert not assay.verify(
        lambda a, b: by_fft(a, b.astype("f2").astype("f4")), np.convolve, (X[0], X[1, :25])
    )


def test_work_in_place_is_judged_and_leaves_the_given_arrays_alone():
    def add_to(y, x):
        y += x

    y = X.copy()
    assert assay.verify(lambda y, x: np.add(x, y, out=y), add_to, (y, X + 1))
    assert "of y after the call" in assay.verify(lambda y, x: y + x, add_to, (y, X + 1)).message
    assert assay.verify(lambda x: np.multiply(x, 2, out=x), double, y).warning_codes == ["in_place"]
    assert np.array_equal(y, X)


def test_several_outputs_and_named_inputs():
    def moments(x, scale=1):
        return {"mean": x.mean(1) * scale, "top": x.argmax(1), "total": x.sum()}

    assert assay.verify(moments, moments, {"x": X, "scale": 2})
    result = assay.verify(lambda x: moments(x) | {"top": abs(x).argmax(1)}, moments, {"x": X})
    assert "the values of output['top'] are not the reference's" in result.message


def test_all_64_bits_of_an_integer_count():
    keys = np.arange(100) + 2**60
    assert assay.verify(lambda k: 1 + k, lambda k: k + 1, keys)
    assert not assay.verify(lambda k: k + 2, lambda k: k + 1, keys)


KEYS = RANDOM.integers(0, 50, 4000)


@pytest.mark.parametrize(
    "reference, keys",
    [
        (np.sort, KEYS),
        (np.sum, KEYS),
        (np.max, KEYS),
        (np.unique, KEYS),
        (np.argmax, np.arange(9)),
        (np.diff, np.cumsum(KEYS)),
        (np.flatnonzero, KEYS > 20),
        (np.transpose, KEYS.astype(np.uint8).reshape(40, 100).T),
        (lambda pairs: X[pairs[:, 0], pairs[:, 1]], np.stack([KEYS % 48, KEYS * 4], 1)),
    ],
)
def test_an_answer_for_integers_cannot_be_remembered(reference, keys):
    answer, by_address = reference(keys), {}

    def remembering(keys):
        return by_address.setdefault(keys.ctypes.data, reference(keys).copy()).copy()

    given = keys.copy()
    assert assay.verify(reference, reference, keys)
    for fn in (lambda _: answer.copy(), remembering):
        assert "the answer to an earlier call's inputs" in assay.verify(fn, reference, keys).message
    assert np.array_equal(keys, given)


def test_an_operator_may_rely_on_what_its_integers_are_like():
    order, lengths = RANDOM.permutation(500), np.array([1000, 500, 2500])

    def inverse(order):
        result = np.empty_like(order)
        result[order] = np.arange(len(order))
        return result

    def refusing(order):
        assert len(np.unique(order)) == len(order)
        return np.argsort(order)

    def segment_sums(lengths, values):
        assert lengths.sum() == len(values)
        return np.add.reduceat(values, np.cumsum(lengths) - lengths)

    assert assay.verify(inverse, np.argsort, order)
    assert assay.verify(refusing, np.argsort, order)
    assert assay.verify(inverse, refusing, order)
    assert assay.verify(np.argmax, lambda keys: len(keys) - 1 - np.argmax(keys[::-1]), order)
    assert assay.verify(lambda keys: keys[-1], np.max, np.sort(KEYS))
    assert assay.verify(segment_sums, segment_sums, (lengths, KEYS))
    assert assay.verify(lambda _: np.argsort(order), np.argsort, order, pin=0)


@pytest.mark.parametrize("reference", [lambda x: x * 0, lambda x: (x - x.mean(1, keepdims=True)).mean(1)])
def test_an_answer_that_is_always_zero_is_unchecked(reference):
    result = assay.verify(reference, reference, X)
    assert not result.checked and not result.ok and not result
    assert str(result).startswith("unchecked\n")
    assert assay.verify(lambda x: reference(x) + 1, reference, X).status == "wrong"


def test_only_the_inputs_that_need_their_sign_keep_it():
    def reference(x, y):
        return np.maximum(x, 0) * np.log(y)

    positive = abs(X) + 0.1, abs(X[::-1]) + 0.1
    assert assay.verify(lambda x, y: np.maximum(x, 0) * np.log(abs(y)), reference, positive)
    assert not assay.verify(lambda x, y: x * np.log(y), reference, positive)


def test_a_reference_with_a_narrow_domain_still_gets_other_values():
    matrix = X @ X.T + np.eye(48, dtype=np.float32)
    assert assay.verify(np.linalg.cholesky, np.linalg.cholesky, matrix)
    assert not assay.verify(lambda _: np.linalg.cholesky(matrix), np.linalg.cholesky, matrix)
    assert assay.verify(lambda x: np.log(x + np.sqrt(x * x - 1)), np.arccosh, abs(X) + 1.5)


def test_given_nans_and_infinities_must_come_through():
    x = X.copy()
    x[0, :2] = np.nan, -np.inf
    assert assay.verify(lambda x: x + x, double, x)
    assert (
        "First at [0, 0]: 0, expected nan" in assay.verify(lambda x: np.nan_to_num(x + x), double, x).message
    )


def test_draws_that_overflow_f16_are_rescaled():
    x = X.astype(np.float16)
    result = assay.verify(lambda x: x * x * x, lambda x: x**3, x)
    assert result.ok and result.metrics["rescaled_draws"] > 0 and result.metrics["coverage"] == 100


def test_masks_integers_and_structure_are_kept():
    mask, order = (X > 0).astype(np.float32), np.arange(200)[::-1]
    assert assay.verify(
        lambda x, m, i: np.where(m > 0, x, 0)[:, i], lambda x, m, i: (x * m)[:, i], (X, mask, order)
    )
    square = X[:, :48]
    assert assay.verify(np.transpose, np.copy, square + square.T)
    assert assay.verify(np.triu, np.copy, np.triu(square))
    assert assay.verify(lambda x: np.tile(x[:, :200], 2), np.copy, np.tile(X, 2))
    assert assay.verify(lambda a, b: a * a, np.multiply, (X, X))
    assert assay.verify(lambda x: x[:1] + 0 * x, np.copy, np.broadcast_to(X[0], X.shape))
    assert not assay.verify(np.transpose, np.copy, square)


def test_an_input_can_be_pinned_or_given_a_range():
    def ignores_the_weight(x, w):
        return rms_norm(x, W)

    assert not assay.verify(ignores_the_weight, rms_norm, (X, W))
    assert assay.verify(ignores_the_weight, rms_norm, (X, W), pin="w")
    assert assay.verify(ignores_the_weight, rms_norm, (X, W), pin=[1])
    assert assay.verify(np.copy, np.abs, abs(X), ranges={0: (0, np.inf)})
    assert assay.verify(lambda x: x.clip(0.1, 0.3), np.copy, X * 0 + 0.2, ranges={0: (0.1, 0.3)})
    assert not assay.verify(np.copy, np.abs, abs(X), ranges={0: (-0.01, 5)})


def test_fp8_inputs_are_exact_and_quantizing_is_meant():
    def product(a, b):
        return a.astype(np.float32) @ b.astype(np.float32).T

    def quantized(x):
        return x.clip(-448, 448).astype(ml_dtypes.float8_e4m3fn)

    a, b = quantized(X), X[:40].astype(ml_dtypes.float8_e5m2)
    assert assay.verify(lambda a, b: product(b, a).T, product, (a, b))
    assert not assay.verify(lambda a, b: product(a.astype(b.dtype), b), product, (a, b))
    assert assay.verify(quantized, quantized, X)
    assert not assay.verify(lambda x: quantized(x * 0.97), quantized, X)


def test_a_seed_repeats_a_failure():
    messages = [assay.verify(np.abs, np.copy, abs(X), seed=seed).message for seed in (1, 1, 2)]
    assert messages[0] == messages[1] != messages[2]


def make(rows, columns=64):
    return np.random.standard_normal((rows, columns)).astype(np.float32)


def test_a_failure_is_shrunk_to_the_smallest_size():
    def whole_tiles(x):
        return x[:, : max(x.shape[1] // 32 * 32, min(x.shape[1], 32))].sum(1)

    assert assay.verify(lambda x: x[:, ::-1].sum(1), lambda x: x.sum(1), make)
    assert assay.verify(whole_tiles, lambda x: x.sum(1), make).message.startswith(
        "at rows=1, columns=33, on "
    )
    result = assay.verify(spoiled(lambda y: y[99:].fill(0)), double, make, sizes={"rows": 128})
    assert result.message.startswith("at rows=100, on ")


def test_a_size_or_a_view_may_be_refused_but_not_got_wrong():
    def picky(x):
        assert x.shape[1] % 16 == 0 and x.flags.c_contiguous, "not supported"
        return double(x)

    assert assay.verify(picky, double, make).warning_codes == ["refused_sizes", "refused_views"]
    ignores_strides = assay.verify(
        lambda x: double(np.lib.stride_tricks.as_strided(x, x.shape, (4 * x.shape[1], 4))), double, make
    )
    assert ignores_strides.message.startswith("with padded rows, ")
    misaligned = assay.verify(lambda x: double(x) * (x.ctypes.data % 16 == 0), double, make)
    assert misaligned.message.startswith("with views that start one element past")


def test_batch_invariance_on_request():
    def by_batch(x):
        return x.cumsum(1)[:, -1] if len(x) < 8 else x.sum(1)

    def total(x):
        return x.sum(1)

    assert assay.verify(by_batch, total, X) and assay.verify(total, total, X, batch_invariance=True)
    assert "depend on its batch" in assay.verify(by_batch, total, X, batch_invariance=True).message
    assert str(assay.verify(np.sum, np.sum, X, batch_invariance=True)).startswith("undecided\n")


def test_large_offsets_on_request(monkeypatch):
    def by_short_index(x):
        return double(x.ravel()[np.arange(x.size).astype(np.int16)]).reshape(x.shape)

    monkeypatch.setattr(rows, "LARGE_OFFSET", 1 << 15)
    assert assay.verify(by_short_index, double, X) and assay.verify(double, double, X, large_offsets=True)
    assert "past offset" in assay.verify(by_short_index, double, X, large_offsets=True).message


def test_a_large_problem_is_judged_on_a_sample_of_rows(monkeypatch):
    monkeypatch.setattr(rows, "MOST_ELEMENTS", 400)
    a, b = X[:, :48], X[:, 48:96]
    result = assay.verify(np.dot, np.matmul, (a, b))
    assert result.ok and "judged on 8 of its 48 rows" in result.warnings[0]
    assert not assay.verify(lambda a, b: np.vstack([a[:-1] @ b, b[:1]]), np.matmul, (a, b))
    assert assay.verify(lambda x: x - x.mean(0), lambda x: x - x.mean(0), X).warnings == []


def test_a_reference_that_runs_out_of_memory_gets_fewer_rows():
    def hungry(x):
        if x.nbytes > X.nbytes:
            raise MemoryError
        return double(x)

    assert assay.verify(double, hungry, X).warning_codes == ["sampled"]
    with pytest.raises(assay.Error, match="runs out of memory"):
        assay.verify(np.sum, lambda x: hungry(x).sum(), X)


def test_a_reference_that_cannot_run_in_f64_gets_a_way_forward():
    def only_f32(x):
        assert x.dtype == np.float32
        return double(x)

    with pytest.raises(assay.Error, match=r"(?s)cannot run in float64.*truth="):
        assay.verify(double, only_f32, X)
    assert assay.verify(double, only_f32, X, truth=double)


@pytest.mark.parametrize(
    ("options", "error", "words"),
    [
        ({"fn": X}, TypeError, "fn must be callable"),
        ({"reference": X}, TypeError, "reference must be callable"),
        ({"inputs": (1, 2)}, TypeError, "inputs must hold an array"),
        ({"pin": "y"}, ValueError, "pin names 'y', which is no input: give a position, or one of x"),
        ({"ranges": {3: (0, 1)}}, ValueError, "ranges names 3"),
        ({"ranges": {0: (1, 0)}}, ValueError, r"ranges\[0\] must be two numbers"),
        ({"precision": "half"}, ValueError, "precision must be one of"),
        ({"sizes": {"n": 3}}, ValueError, "sizes needs inputs to be a function"),
        ({"inputs": make, "sizes": {"n": 3}}, TypeError, "sizes does not fit"),
        ({"seed": -1}, ValueError, "seed must be"),
        ({"backward": True}, ValueError, "needs PyTorch or JAX"),
        ({"reference": lambda x: None}, ValueError, "returns no array"),
        ({"reference": lambda x: 1 / 0}, ZeroDivisionError, "division"),
        ({"fn": lambda x: 1 / 0}, ZeroDivisionError, "division"),
    ],
)
def test_bad_arguments_are_named(options, error, words):
    with pytest.raises(error, match=words):
        assay.verify(**{"fn": double, "reference": double, "inputs": X} | options)


def test_the_assertion_the_record_and_progress(tmp_path):
    seen = []
    result = assay.testing.assert_verified(
        double, double, X, name="twice", params={"n": 3}, progress=seen.append
    )
    assert seen == sorted(seen) and len(seen) > 5 and seen[-1] == 1
    assert pickle.loads(pickle.dumps(result)).error_ratio == result.error_ratio
    result.save(tmp_path / "v.json")
    (record,) = json.loads((tmp_path / "v.json").read_text())["records"]
    assert (record["kind"], record["name"], record["platform"]) == ("verification", "twice", "numpy on cpu")
    with pytest.raises(AssertionError, match="is wrong: on the given inputs"):
        assay.testing.assert_verified(np.abs, double, X)
    with pytest.raises(AssertionError, match="is unchecked"):
        assay.testing.assert_verified(np.zeros_like, np.zeros_like, X)


def test_results_that_exist_can_be_judged():
    assert judge_outputs([X + X], double, [X])
    assert not judge_outputs([X * 2.001], double, [X])


@pytest.mark.parametrize("dtype", ["bfloat16", "float32"])
def test_jax_with_casts_loops_and_gradients(dtype):
    jax = pytest.importorskip("jax")
    jnp = jax.numpy

    @jax.jit
    def reference(x, eps=1e-6):
        wide = x.astype("float32")
        _, sums = jax.lax.scan(lambda total, row: (total / 2 + row,) * 2, jnp.zeros(200), wide)
        return jax.nn.silu(sums * jax.lax.rsqrt((wide**2).mean(-1, keepdims=True) + eps)).astype(x.dtype)

    x = jnp.asarray(X[:8], dtype)
    assert assay.verify(jax.jit(reference, donate_argnums=0), reference, x).warnings == []
    assert "on small inputs" in assay.verify(lambda x: reference(x, 0), reference, x).message
    assert assay.verify(lambda x: x * x, jnp.square, x, backward=True)
    result = assay.verify(lambda x: x * jax.lax.stop_gradient(x), jnp.square, x, backward=True)
    assert "of the gradient of x" in result.message
    assert not jax.config.jax_enable_x64


def test_compare_gates_the_error_and_the_report_maps_it(tmp_path):
    def saved(name, fn):
        assay.verify(fn, lambda x: x.sum(1), abs(X), name="<total>").save(tmp_path / name)
        return tmp_path / name

    def run(*arguments):
        return subprocess.run(
            [sys.executable, "-m", "assay", *arguments], capture_output=True, text=True, check=False
        )

    good, rough = saved("good.json", lambda x: x.sum(1)), saved("rough.json", lambda x: x.cumsum(1)[:, -1])
    wrong = saved("wrong.json", lambda x: x[:, 1:].sum(1))
    assert [run("compare", good, new).returncode for new in (good, rough, wrong)] == [0, 1, 1]
    assert "error_ratio" in run("compare", good, rough).stdout and run("compare", rough, good).returncode == 0
    assert run("report", wrong, "-o", tmp_path / "r.html").stderr.count("error") == 0
    page = (tmp_path / "r.html").read_text()
    assert page.count('title="from row 0, column') == 24 and "<total>" not in page
    assert "times the reference's own" in assay.table(assay.verify(np.abs, double, X))


def test_ab_allows_an_error_its_drift_as_compare_does(tmp_path):
    script = textwrap.dedent("""
        import assay, numpy as np
        x = np.linspace(-1, 1, 500, dtype="f4")
        assay.verify(lambda x: (x.astype("f8") * (1 + {})).astype("f4"), np.copy, x, name="copy")""")
    operators = {"old": 5e-7, "alike": 5.5e-7, "rough": 8e-7}
    for name, operator in operators.items():
        (tmp_path / f"{name}.py").write_text(script.format(operator))
    command = [sys.executable, "-m", "assay", "ab", "--max-rounds", "6", "old.py"]
    codes = [
        subprocess.run([*command, new], cwd=tmp_path, check=False).returncode
        for new in ("alike.py", "rough.py")
    ]
    assert codes == [0, 1]
