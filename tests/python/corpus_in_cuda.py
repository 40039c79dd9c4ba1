"""The part of the corpus that needs an NVIDIA GPU: kernels in CUDA C++, which CuPy compiles, and cuBLAS."""

import enum
import functools
import importlib

import torch
import torch.nn.functional as F

from corpus import BF16, F16, F32, HALVES, Operator

# A kernel's variants are chosen by an argument, so that each type is compiled once.
Variant = enum.IntEnum(
    "Variant",
    """plain whole_tiles no_barrier narrow_sum fast_exp from_zero no_maximum one_warp one_pass unbiased
    not_atomic no_tail no_bound tanh_approx""",
)
SOURCE = r"""
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#define KERNEL extern "C" __global__ void

template <class Combine>
__device__ float over_block(float value, Combine combine, int warps = 4) {
  __shared__ float parts[4];
  for (int step = 16; step > 0; step /= 2) value = combine(value, __shfl_xor_sync(~0U, value, step));
  __syncthreads();
  if (threadIdx.x % 32 == 0) parts[threadIdx.x / 32] = value;
  __syncthreads();
  value = parts[0];
  for (int warp = 1; warp < warps; ++warp) value = combine(value, parts[warp]);
  return value;
}
struct Add { __device__ float operator()(float a, float b) const { return a + b; } };
struct Max { __device__ float operator()(float a, float b) const { return fmaxf(a, b); } };

KERNEL matmul(const T* a, const T* b, T* c, long m, long n, long k, long variant) {
  __shared__ float left[32][32], right[32][32];
  const int x = threadIdx.x, y = threadIdx.y, row = blockIdx.y * 32 + y, column = blockIdx.x * 32 + x;
  float sum = 0;
  for (int first = 0; first < (variant == whole_tiles ? k / 32 * 32 : k); first += 32) {
    left[y][x] = row < m && first + x < k ? float(a[row * k + first + x]) : 0;
    right[y][x] = column < n && first + y < k ? float(b[(first + y) * n + column]) : 0;
    if (variant != no_barrier) __syncthreads();
    for (int i = 0; i < 32; ++i) {
      sum += left[y][i] * right[i][x];
      if (variant == narrow_sum) sum = float(T(sum));
    }
    __syncthreads();
  }
  if (row < m && column < n) c[row * n + column] = T(sum);
}

KERNEL softmax(const T* x, T* y, long n, long variant) {
  x += blockIdx.x * n;
  y += blockIdx.x * n;
  float top = variant == from_zero ? 0 : -3.4e38F, sum = 0;
  for (int i = threadIdx.x; i < n; i += blockDim.x) top = fmaxf(top, float(x[i]));
  top = variant == no_maximum ? 0 : over_block(top, Max());
  const auto power = [&](int i) {
    return variant == fast_exp ? __expf(float(x[i]) - top) : expf(float(x[i]) - top);
  };
  for (int i = threadIdx.x; i < n; i += blockDim.x) sum += power(i);
  sum = over_block(sum, Add(), variant == one_warp ? 1 : 4);
  for (int i = threadIdx.x; i < n; i += blockDim.x) y[i] = T(power(i) * (1 / sum));
}

KERNEL layer_norm(const T* x, const T* w, const T* b, T* y, long n, long variant) {
  x += blockIdx.x * n;
  y += blockIdx.x * n;
  float sum = 0, squares = 0;
  for (int i = threadIdx.x; i < n; i += blockDim.x) sum += float(x[i]);
  const float mean = over_block(sum, Add()) / n, centre = variant == one_pass ? 0 : mean;
  for (int i = threadIdx.x; i < n; i += blockDim.x)
    squares += (float(x[i]) - centre) * (float(x[i]) - centre);
  float variance = over_block(squares, Add()) / (variant == unbiased ? n - 1 : n);
  if (variant == one_pass) variance -= mean * mean;
  for (int i = threadIdx.x; i < n; i += blockDim.x)
    y[i] = T((float(x[i]) - mean) * rsqrtf(variance + 1e-5F) * float(w[i]) + float(b[i]));
}

KERNEL column_sums(const T* x, float* sums, long n, long variant) {
  const float value = float(x[blockIdx.x * n + threadIdx.x]);
  if (variant == not_atomic) sums[threadIdx.x] += value;
  else atomicAdd(sums + threadIdx.x, value);
}

KERNEL gelu(const T* x, T* y, long n, long variant) {
  const long first = (blockIdx.x * blockDim.x + threadIdx.x) * 4;
  if (first + (variant == no_tail ? 3 : 0) >= n) return;
  for (long i = first; i < first + 4 && (i < n || variant == no_bound); ++i) {
    const float value = i < n ? float(x[i]) : 0;
    const float u = 0.7978845608F * (value + 0.044715F * value * value * value);
    float gate = variant == fast_exp ? 1 - __fdividef(2, __expf(fminf(2 * u, 80)) + 1) : tanhf(u);
    if (variant == tanh_approx) asm("tanh.approx.f32 %0, %1;" : "=f"(gate) : "f"(u));
    y[i] = T(0.5F * value * (1 + gate));
  }
}
"""


@functools.cache
def module_for(dtype):
    name = {F32: "float", F16: "__half", BF16: "__nv_bfloat16"}[dtype]
    variants = ", ".join(f"{variant.name} = {variant.value}" for variant in Variant)
    code = f"#define T {name}\nenum {{ {variants} }};\n{SOURCE}"
    return importlib.import_module("cupy").RawModule(code=code, options=("--std=c++17",))


def launch(name, grid, block, *arguments):
    words = [value.data_ptr() if torch.is_tensor(value) else int(value) for value in arguments]
    module_for(arguments[0].dtype).get_function(name)(grid, block, tuple(words))


def matmul(variant):
    def run(a, b):
        (m, k), n = a.shape, b.shape[1]
        c = a.new_empty(m, n)
        launch("matmul", (-(-n // 32), -(-m // 32)), (32, 32), a, b, c, m, n, k, variant)
        return c

    return run


def by_rows(name, variant):
    def run(x, *weights):
        y = torch.empty_like(x)
        launch(name, (len(x),), (128,), x, *weights, y, x.shape[1], variant)
        return y

    return run


def column_sums(variant=Variant.plain, make=torch.zeros):
    def run(x):
        sums = make(x.shape[1], device=x.device)
        launch("column_sums", (len(x),), (x.shape[1],), x, sums, x.shape[1], variant)
        return sums.to(x.dtype)

    return run


def gelu(variant):
    def run(x):
        y = torch.empty_like(x)
        launch("gelu", (-(-len(x) // 512),), (128,), x, y, len(x), variant)
        return y

    return run


def cublas_with(flag):
    def run(a, b):
        earlier = getattr(torch.backends.cuda.matmul, flag)
        setattr(torch.backends.cuda.matmul, flag, True)
        try:
            return a @ b
        finally:
            setattr(torch.backends.cuda.matmul, flag, earlier)

    return run


OPERATORS = {
    "cuda_matmul": Operator(
        torch.matmul,
        lambda randn: (randn(70, 1000), randn(1000, 50)),
        right={"tiled": matmul(Variant.plain)},
        wrong={
            "whole_tiles_only": matmul(Variant.whole_tiles),
            "no_barrier": matmul(Variant.no_barrier),
            "narrow_accumulator": (matmul(Variant.narrow_sum), HALVES),
        },
    ),
    "cuda_softmax": Operator(
        lambda x: x.softmax(-1),
        lambda randn: (randn(16, 1000),),
        right={
            "by_warps": by_rows("softmax", Variant.plain),
            "fast_exp": by_rows("softmax", Variant.fast_exp),
        },
        wrong={
            "maximum_from_zero": by_rows("softmax", Variant.from_zero),
            "no_maximum": by_rows("softmax", Variant.no_maximum),
            "sums_one_warp": by_rows("softmax", Variant.one_warp),
        },
    ),
    "cuda_layer_norm": Operator(
        lambda x, w, b: F.layer_norm(x, [768], w, b),
        lambda randn: (randn(16, 768), randn(768), randn(768)),
        right={"two_passes": by_rows("layer_norm", Variant.plain)},
        wrong={
            "one_pass": (by_rows("layer_norm", Variant.one_pass), [F32]),
            "unbiased": (by_rows("layer_norm", Variant.unbiased), [F32]),
        },
    ),
    "cuda_column_sums": Operator(
        lambda x: x.sum(0),
        lambda randn: (randn(2000, 96),),
        right={"atomic": column_sums()},
        wrong={"not_atomic": column_sums(Variant.not_atomic), "adds_to_empty": column_sums(make=torch.empty)},
    ),
    "cuda_gelu": Operator(
        lambda x: F.gelu(x, approximate="tanh"),
        lambda randn: (randn(5001),),
        right={"by_fours": gelu(Variant.plain), "fast_exp": gelu(Variant.fast_exp)},
        wrong={
            "leaves_the_tail": gelu(Variant.no_tail),
            "writes_past_the_end": gelu(Variant.no_bound),
            "tanh_approx": (gelu(Variant.tanh_approx), [F32]),
        },
    ),
    "cublas": Operator(
        lambda a, b: (a.float()[:, :, None] * b.float()).sum(1).to(a.dtype),
        lambda randn: (randn(32, 4096), randn(4096, 32)),
        right={
            "gemm": torch.mm,
            "batched": lambda a, b: torch.bmm(a.view(2, 16, -1), b.expand(2, -1, -1)).view(32, 32),
        },
        wrong={"tf32": (cublas_with("allow_tf32"), [F32])},
    ),
}
