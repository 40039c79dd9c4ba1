// cuBLASLt's product in the shapes that a language model meets. A has a row for each of m tokens, and B holds
// the weights. With few tokens, reading B from the DRAM is the limit, and with many the tensor cores are.
#include <string>
#include <vector>

#include "assay/assay.hpp"
#include "base/text.hpp"
#include "suite/common/drift.hpp"
#include "suite/ml/library_gemm.hpp"

namespace assay::suite {
namespace {

// Heavy products leave the clock low for a while, so they come last.
constexpr GemmShape shapes[] = {
    {1, 8192, 8192},      // decoding one sequence
    {16, 8192, 8192},     // decoding a batch
    {128, 8192, 8192},    // a large batch
    {1024, 1024, 1024},   // too small to fill a large card
    {256, 256, 32768},    // deep, as a gradient of weights is
    {8192, 8192, 128},    // shallow, as attention's scores are
    {2049, 2112, 2048},   // just past a whole number of tiles
    {512, 8192, 8192},    // past the roofline's ridge
    {4096, 14336, 4096},  // reading a prompt, in a feed-forward layer
};

constexpr int most_tokens_in_decoding = 128;
constexpr Drift short_product_drift{25, "a short kernel, whose clock earlier tensor work may have lowered"};

std::string name_of(GemmShape shape) { return formatted("{}x{}x{}", shape.m, shape.n, shape.k); }

std::vector<Value> shape_names() {
  std::vector<Value> names;
  for (const GemmShape shape : shapes) names.emplace_back(name_of(shape));
  return names;
}

void measure_shape(Case& c, GemmShape shape) {
  const LibraryGemm gemm = library_gemm(c, matrix_type_named(c.get<std::string>("type")), shape);
  c.bytes(static_cast<double>(gemm.operand_bytes + gemm.product_bytes));
  c.trials(9);
  (shape.m <= most_tokens_in_decoding ? tensor_drift : short_product_drift).declare(c);
  c.measure(gemm.launch);
}

void gemm_shapes(Case& c) {
  for (const GemmShape shape : shapes) {
    if (c.get<std::string>("mnk") == name_of(shape)) measure_shape(c, shape);
  }
}

ASSAY_BENCH(gemm_shapes)
    .name("GEMMShapes")
    .order(62)
    .weight(0.6)
    .choices("mnk", shape_names())
    .choices("type", {"bf16", "fp8"});

}  // namespace
}  // namespace assay::suite
