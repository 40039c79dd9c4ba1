// cuBLASLt's product of two square matrices of random values, by type: what the tensor cores give a real
// program.
#include "assay/assay.hpp"
#include "suite/common/drift.hpp"
#include "suite/config.hpp"
#include "suite/ml/library_gemm.hpp"
#include "suite/ml/tensor_headline.hpp"

namespace assay::suite {
namespace {

void mixed_precision_gemm(Case& c) {
  const auto n = static_cast<int>(config().matrix_size);
  const LibraryGemm gemm = library_gemm(c, matrix_type_named(c.get<std::string>("type")), {n, n, n});
  tensor_drift.declare(c);
  c.metric("size", n);
  c.measure(gemm.launch);
}

ASSAY_BENCH(mixed_precision_gemm)
    .name("MixedPrecisionGEMM")
    .order(55)
    .weight(0.6)
    .choices("type", matrix_type_names())
    .headline(tensor_headline(80, "BF16 GEMM"), {{"type", "bf16"}})
    .headline(tensor_headline(85, "FP8 GEMM"), {{"type", "fp8"}});

}  // namespace
}  // namespace assay::suite
