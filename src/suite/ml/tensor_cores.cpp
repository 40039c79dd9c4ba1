// How fast the tensor cores can issue, by type: the ceiling over any GEMM. The operands are small integers,
// so the sums are exact. They also draw less power than real data, which can lower a GEMM's clock.
#include "assay/assay.hpp"
#include "suite/ml/matrix_load.hpp"

namespace assay::suite {
namespace {

void tensor_cores(Case& c) {
  const MatrixType type = matrix_type_named(c.get<std::string>("type"));
  const MatrixLoad load = matrix_load(c, type);
  c.expect(load.sums, load.expected);
  c.flops(load.flops, tensor_peak(c.device(), type));
  c.bytes(0);
  c.metric("instruction", load.instruction);
  c.measure(load.launch);
}

ASSAY_BENCH(tensor_cores).name("TensorCores").order(42).weight(0.2).choices("type", matrix_type_names());

}  // namespace
}  // namespace assay::suite
