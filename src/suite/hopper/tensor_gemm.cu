// Assay's own product of two square bf16 matrices of random values, timed in turns with cuBLASLt's.
#include "assay/assay.hpp"
#include "suite/common/drift.hpp"
#include "suite/config.hpp"
#include "suite/hopper/requirements.cuh"
#include "suite/ml/library_gemm.hpp"

#if ASSAY_BUILDS_HOPPER_CODE
#include "suite/ml/hopper_gemm.cuh"
#endif

namespace assay::suite {
namespace {

void tensor_gemm(Case& c) {
#if ASSAY_BUILDS_HOPPER_CODE
  namespace gemm = hopper::gemm;
  if (!tensor::built_with_wgmma()) c.skip("it needs Hopper, and code built for sm_90a");
  const auto n = static_cast<int>(config().matrix_size);
  const LibraryGemm library = library_gemm(c, Element::bf16, {n, n, n});
  const CUtensorMap a = hopper::map_of(library.a, n, n, gemm::tile_rows);
  const CUtensorMap b = hopper::map_of(library.b, n, n, gemm::tile_rows);
  const CUtensorMap product = hopper::map_of(library.product, n, n, tensor::warp_rows);
  const hopper::PersistentKernel multiply(gemm::multiply, gemm::cluster_size, hopper::block_size,
                                          gemm::shared_bytes, c.stream());
  tensor_drift.declare(c);
  c.metric("size", n);
  if (const double ratio = c.measure_against(library.launch, [&] { multiply(a, b, product, n); }); ratio > 0)
    c.metric("of_cublaslt", 100 / ratio, "%");
#else
  skip_for_this_build(c);
#endif
}

ASSAY_BENCH(tensor_gemm).name("TensorGEMM").order(63).weight(0.1);

}  // namespace
}  // namespace assay::suite
