// How fast the tensor cores can issue, by type: the ceiling over any GEMM. The operands are random, since
// easier ones would draw less power, and hide a fault in the low bits.
#include "assay/assay.hpp"
#include "suite/common/drift.hpp"
#include "suite/ml/matrix_load.hpp"
#include "suite/ml/rest.cuh"
#include "suite/ml/tensor_headline.hpp"

namespace assay::suite {
namespace {

void tensor_cores(Case& c) {
  const Element type = matrix_type_named(c.get<std::string>("type"));
  const MatrixLoad load = matrix_load(c, type);
  c.expect(load.sums, load.expected);
  c.flops(load.flops, matrix_type_name(type));
  c.bytes(0);
  tensor_drift.declare(c);
  c.metric("instruction", load.instruction);
  rest_before_each_call(c);
  c.measure(load.launch);
}

ASSAY_BENCH(tensor_cores)
    .name("TensorCores")
    .order(42)
    .weight(0.2)
    .choices("type", matrix_type_names())
    .headline(tensor_headline(70, "BF16 tensor"), {{"type", "bf16"}})
    .headline(tensor_headline(75, "FP8 tensor"), {{"type", "fp8"}});

}  // namespace
}  // namespace assay::suite
