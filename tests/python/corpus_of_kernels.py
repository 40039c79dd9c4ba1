"""The part of the corpus that runs Triton's kernels, the attention back ends and torch.compile.

With no GPU, Triton's interpreter runs the kernels. It has no bfloat16 and no TF32.
"""

import importlib.util
import os

import torch
import torch.nn.functional as F
from torch.nn.attention import SDPBackend, sdpa_kernel

import corpus_in_cuda
from corpus import ALL, F16, F32, HALVES, Operator, layer_norm, rms_norm

ON_GPU = torch.cuda.is_available()
os.environ.setdefault("TRITON_INTERPRET", "0" if ON_GPU else "1")

import triton  # noqa: E402
import triton.language as tl  # noqa: E402

TYPES = ALL if ON_GPU else (F32, F16)


@triton.jit
def softmax_kernel(x, y, n, padding: tl.constexpr, block: tl.constexpr):
    at, row = tl.arange(0, block), tl.program_id(0) * n
    values = tl.load(x + row + at, at < n, other=padding).to(tl.float32)
    powers = tl.exp(values - tl.max(values, 0))
    tl.store(y + row + at, powers / tl.sum(powers, 0), at < n)


def softmax(padding=float("-inf")):
    def run(x):
        y = torch.empty_like(x)
        softmax_kernel[(len(x),)](x, y, x.shape[1], padding, triton.next_power_of_2(x.shape[1]))
        return y

    return run, TYPES


@triton.jit
def rms_norm_kernel(x, w, y, n, count, eps, loaded, block: tl.constexpr):
    at, row = tl.arange(0, block), tl.program_id(0) * n
    values = tl.load(x + row + at, at < loaded, other=0).to(tl.float32)
    scale = tl.rsqrt(tl.sum(values * values, 0) / count + eps)
    tl.store(y + row + at, values * scale * tl.load(w + at, at < n).to(tl.float32), at < n)


def norm(count=100, eps=1e-6, loaded=100):
    def run(x, w):
        y = torch.empty_like(x)
        rms_norm_kernel[(len(x),)](x, w, y, 100, count, eps, loaded, 128)
        return y

    return run, TYPES


@triton.jit
def matmul_kernel(a, b, c, n, k, last, precision: tl.constexpr, accumulates: tl.constexpr):
    rows, columns = tl.program_id(0) * 32 + tl.arange(0, 32), tl.program_id(1) * 32 + tl.arange(0, 32)
    total = tl.zeros((32, 32), tl.float32)
    for first in range(0, 128, 32):
        inner = first + tl.arange(0, 32)
        left = tl.load(a + rows[:, None] * k + inner[None, :], inner[None, :] < last, other=0)
        right = tl.load(b + inner[:, None] * n + columns[None, :], inner[:, None] < last, other=0)
        total += tl.dot(left, right, input_precision=precision)
    target = c + rows[:, None] * n + columns[None, :]
    tl.store(target, total + tl.load(target).to(tl.float32) if accumulates else total)


def matmul(last=100, precision="ieee", accumulates=False, make=torch.empty, types=TYPES):
    def run(a, b):
        c = make(64, 32, dtype=a.dtype, device=a.device)
        matmul_kernel[(2, 1)](a, b, c, 32, 100, last, precision, accumulates)
        return c

    return run, types


def attention(q, k, v):
    return F.scaled_dot_product_attention(q, k, v, is_causal=True)


def attention_by(backend, types, **options):
    def run(q, k, v):
        with sdpa_kernel(backend):
            return F.scaled_dot_product_attention(q, k, v, **{"is_causal": True} | options)

    return run, types


OPERATORS = {
    "triton_softmax": Operator(
        lambda x: x.softmax(-1),
        lambda randn: (randn(4, 100),),
        right={"masked": softmax()},
        wrong={"pads_with_zeros": softmax(0.0), "pads_with_minus_100": softmax(-100.0)},
    ),
    "triton_rms_norm": Operator(
        rms_norm,
        lambda randn: (randn(4, 100), randn(100)),
        right={"masked": norm()},
        wrong={
            "counts_the_block": norm(count=128),
            "no_eps": norm(eps=0.0),
            "loads_one_more": norm(loaded=101),
        },
    ),
    "triton_matmul": Operator(
        torch.matmul,
        lambda randn: (randn(64, 100), randn(100, 32)),
        right={"tiled": matmul(), "adds_to_zeros": matmul(accumulates=True, make=torch.zeros)},
        wrong={
            "whole_tiles_only": matmul(96),
            "adds_to_empty": matmul(accumulates=True),
            "tf32": matmul(precision="tf32", types=[F32] if ON_GPU else []),
        },
    ),
    "attention_back_end": Operator(
        attention,
        lambda randn: (randn(1, 2, 72, 64), randn(1, 2, 72, 64), randn(1, 2, 72, 64)),
        right={
            "math": attention_by(SDPBackend.MATH, ALL),
            "flash": attention_by(SDPBackend.FLASH_ATTENTION, HALVES if ON_GPU else ALL),
            "efficient": attention_by(SDPBackend.EFFICIENT_ATTENTION, ALL if ON_GPU else []),
            "cudnn": attention_by(SDPBackend.CUDNN_ATTENTION, HALVES if ON_GPU else []),
        },
        wrong={"not_causal": attention_by(SDPBackend.FLASH_ATTENTION, HALVES, is_causal=False)},
    ),
    "compiled": Operator(
        lambda x, w, b: F.gelu(F.layer_norm(x, [768], w, b)),
        lambda randn: (randn(32, 768), randn(768), randn(768)),
        right={"inductor": (torch.compile(lambda x, w, b: F.gelu(layer_norm(x, w, b))), [torch.bfloat16])},
        wrong={
            "other_eps": (
                torch.compile(lambda x, w, b: F.gelu(layer_norm(x, w, b, eps=1e-3))),
                [torch.bfloat16] * ON_GPU,
            )
        },
    ),
}
if ON_GPU and torch.version.cuda and importlib.util.find_spec("cupy"):
    OPERATORS |= corpus_in_cuda.OPERATORS
