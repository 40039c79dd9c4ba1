"""verify on the arrays of CuPy and JAX, and on what only a GPU has. test_verify_torch.py has the rest."""

import os

import pytest

import assay
from conftest import library_on_gpu

os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")


def rms_norm(x, w, eps=1e-6):
    wide = x.astype("float32")
    return (wide * ((wide * wide).mean(-1, keepdims=True) + eps) ** -0.5 * w).astype(x.dtype)


@pytest.mark.parametrize("dtype", ["float16", "float32"])
def test_cupy(cupy, dtype):
    inputs = cupy.random.default_rng(0).standard_normal((48, 200)).astype(dtype), cupy.ones(200, dtype)
    right = assay.verify(rms_norm, rms_norm, inputs)
    assert right.ok and not right.warnings and right.to_dict()["platform"] == "cupy on cuda:0", right
    assert "on small inputs" in assay.verify(lambda x, w: rms_norm(x, w, 0), rms_norm, inputs).message


def test_cupys_products_views_and_new_memory(cupy):
    def make(rows=8):
        return tuple(cupy.random.default_rng(seed).standard_normal((rows, 40), "float32") for seed in (0, 1))

    assert assay.verify(lambda a, b: (b @ a.T).T, lambda a, b: a @ b.T, make)
    assert not assay.verify(lambda a, b: a + b + 0 * cupy.empty_like(a), cupy.add, make())
    assert assay.verify(
        lambda a, b: cupy.exp(a - b).sum(1), lambda a, b: cupy.sum(cupy.exp(a - b), 1), make()
    )


@pytest.mark.parametrize("dtype", ["bfloat16", "float32"])
def test_jax(dtype):
    jax = library_on_gpu("jax")
    if jax.default_backend() == "cpu":
        pytest.skip("this JAX has no GPU back end")
    x = jax.random.normal(jax.random.key(0), (48, 200), dtype)
    inputs = x, jax.numpy.ones(200, dtype)
    right = assay.verify(jax.jit(rms_norm), rms_norm, inputs, backward=True)
    assert right.ok and right.to_dict()["platform"] == "jax on cuda:0", right
    assert "on small inputs" in assay.verify(lambda x, w: rms_norm(x, w, 0), rms_norm, inputs).message


@pytest.mark.parametrize("name", ["cupy", "jax.numpy"])
def test_an_answer_for_integers_cannot_be_remembered(name):
    library = library_on_gpu(name)
    keys = library.arange(300, dtype="int32") * 7 % 101
    answer = library.cumsum(keys)
    assert assay.verify(library.cumsum, library.cumsum, keys)
    assert "an earlier call's inputs" in assay.verify(lambda _: answer.copy(), library.cumsum, keys).message


def test_a_result_on_another_device_is_wrong(torch):
    result = assay.verify(lambda x: x.cpu(), torch.clone, torch.randn(8, 8, device="cuda"))
    assert "has the device cpu, and the reference's has cuda:0" in result.message


def test_work_on_another_stream_is_waited_for(torch):
    stream = torch.cuda.Stream()

    def late(x):
        with torch.cuda.stream(stream):
            torch.cuda._sleep(1_000_000)
            return x * 2

    x = torch.randn(64, 64, device="cuda")
    assert assay.verify(late, lambda x: x + x, x)
    with torch.cuda.stream(stream):
        assert assay.verify(late, lambda x: x + x, x)


def test_an_offset_that_wraps_at_2_to_the_31(torch):
    def heads(x, period=2**62):
        starts = torch.arange(0, x.numel(), x.shape[1], device="cuda") % period
        return x.view(-1).view(torch.uint8)[starts].view(x.dtype)

    def reference(x):
        return x[:, 0].clone()

    if torch.cuda.mem_get_info()[0] < 6 << 30:
        pytest.skip("it needs 6 GiB")
    x = torch.randn(256, 1024, device="cuda").to(torch.float8_e5m2)
    assert assay.verify(heads, reference, x, large_offsets=True)
    assert (
        "past offset 2^31"
        in assay.verify(lambda x: heads(x, 2**31), reference, x, large_offsets=True).message
    )
