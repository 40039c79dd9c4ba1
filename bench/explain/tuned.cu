// Code that experts have tuned. It must get no cause but `at_limit`.
#include <cub/device/device_histogram.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cublas_v2.h>

#include <stdexcept>

#include "corpus.cuh"

namespace corpus {
namespace {

__global__ void copy_vectors(Arrays a) {
  reinterpret_cast<float4*>(a.y)[thread_index()] = reinterpret_cast<const float4*>(a.x)[thread_index()];
}

template <class Status>
void require(Status status) {
  if (status != Status{}) throw std::runtime_error("a library's call failed with " + std::to_string(status));
}

cublasHandle_t blas(const Arrays& a) {
  static cublasHandle_t handle = nullptr;
  if (handle == nullptr) require(cublasCreate(&handle));
  require(cublasSetStream(handle, a.stream));
  return handle;
}

constexpr float one = 1;
constexpr float zero = 0;

Call gemm(int n, cudaDataType type, cublasComputeType_t compute) {
  return [=](const Arrays& a) {
    const double wide[] = {1, 0};
    const bool is_wide = type == CUDA_R_64F;
    require(cublasGemmEx(blas(a), CUBLAS_OP_T, CUBLAS_OP_N, n, n, n,
                         is_wide ? static_cast<const void*>(wide) : &one, a.x, type, n, a.x + count / 2, type,
                         n, is_wide ? static_cast<const void*>(wide + 1) : &zero, a.y, type, n, compute,
                         CUBLAS_GEMM_DEFAULT));
  };
}

Call gemv(cublasOperation_t operation) {
  return [=](const Arrays& a) {
    require(cublasSgemv(blas(a), operation, side, side, &one, a.x, side, a.x, 1, &zero, a.y, 1));
  };
}

void transpose(const Arrays& a) {
  require(cublasSgeam(blas(a), CUBLAS_OP_T, CUBLAS_OP_N, side, side, &one, a.x, side, &zero, a.y, side, a.y,
                      side));
}

void scale(const Arrays& a) { require(cublasSscal(blas(a), count, &one, a.y, 1)); }
void axpy(const Arrays& a) { require(cublasSaxpy(blas(a), count, &one, a.x, 1, a.y, 1)); }

// CUB's workspace is the second half of `y`.
template <class Algorithm>
Call with_workspace(Algorithm algorithm) {
  return [=](const Arrays& a) {
    std::size_t bytes = count / 2 * sizeof(float);
    require(algorithm(a.y + count / 2, bytes, a));
  };
}

Call reduce(int n) {
  return with_workspace([n](void* space, std::size_t& bytes, const Arrays& a) {
    return cub::DeviceReduce::Sum(space, bytes, a.x, a.y, n, a.stream);
  });
}

Call scan(int n) {
  return with_workspace([n](void* space, std::size_t& bytes, const Arrays& a) {
    return cub::DeviceScan::InclusiveSum(space, bytes, a.x, a.y, n, a.stream);
  });
}

Call sort(int n) {
  return with_workspace([n](void* space, std::size_t& bytes, const Arrays& a) {
    return cub::DeviceRadixSort::SortKeys(space, bytes, a.keys, reinterpret_cast<unsigned*>(a.y), n, 0, 32,
                                          a.stream);
  });
}

Call histogram(int n) {
  return with_workspace([n](void* space, std::size_t& bytes, const Arrays& a) {
    return cub::DeviceHistogram::HistogramEven(space, bytes, a.x, reinterpret_cast<int*>(a.y), 257, 0.F, 1.F,
                                               n, a.stream);
  });
}

}  // namespace

std::vector<Entry> tuned() {
  return {
      {"copy", "", launch(copy_vectors, count / 4 / threads), {}},
      {"sgemm", "", gemm(4096, CUDA_R_32F, CUBLAS_COMPUTE_32F), {}},
      {"sgemm_1024", "", gemm(1024, CUDA_R_32F, CUBLAS_COMPUTE_32F), {}},
      {"dgemm", "", gemm(2048, CUDA_R_64F, CUBLAS_COMPUTE_64F), {}},
      {"tf32_gemm", "", gemm(4096, CUDA_R_32F, CUBLAS_COMPUTE_32F_FAST_TF32), {}},
      {"bf16_gemm", "", gemm(4096, CUDA_R_16BF, CUBLAS_COMPUTE_32F), {}},
      {"f16_gemm_1024", "", gemm(1024, CUDA_R_16F, CUBLAS_COMPUTE_32F), {}},
      {"gemv", "", gemv(CUBLAS_OP_N), {}},
      {"gemv_transposed", "", gemv(CUBLAS_OP_T), {}},
      {"geam_transposed", "", transpose, {}},
      {"scal", "", scale, {}},
      {"cub_reduce", "", reduce(count), {}},
      {"cub_scan", "", scan(count / 2), {}},
      {"cub_sort", "", sort(count / 4), {}},
      {"cub_histogram", "", histogram(count), {}},
      // These were first run after the rules had been written.
      {"axpy", "", axpy, {}},
      {"sgemm_512", "", gemm(512, CUDA_R_32F, CUBLAS_COMPUTE_32F), {}},
      {"sgemm_odd", "", gemm(1531, CUDA_R_32F, CUBLAS_COMPUTE_32F), {}},
      {"f16_gemm_odd", "", gemm(2050, CUDA_R_16F, CUBLAS_COMPUTE_32F), {}},
      {"cub_reduce_8m", "", reduce(count / 8), {}},
      {"cub_scan_4m", "", scan(count / 16), {}},
      {"cub_sort_2m", "", sort(count / 32), {}},
      {"cub_histogram_8m", "", histogram(count / 8), {}},
  };
}  // NOLINT(clang-analyzer-cplusplus.NewDeleteLeaks): the vector owns the functions

}  // namespace corpus
