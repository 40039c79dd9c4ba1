#pragma once

#include <memory>

#include "assay/case.hpp"
#include "assay/element.hpp"
#include "suite/common/gemm_shape.hpp"

namespace assay::suite {

// cuBLASLt's choice of kernel for one product, on a case's stream. The library is loaded
// on first use.
class CublasLtGemm {
 public:
  // Skips the case where there is no library, or it has no kernel for this type on this card.
  CublasLtGemm(Case& c, Element type, GemmShape shape);
  CublasLtGemm(Case& c, Element type, int n) : CublasLtGemm(c, type, GemmShape{n, n, n}) {}
  CublasLtGemm(const CublasLtGemm&) = delete;
  CublasLtGemm& operator=(const CublasLtGemm&) = delete;
  ~CublasLtGemm();

  // A and the product are stored by rows, and B by columns. The product has the operands' type, except that
  // fp8 gives bf16 and i8 gives i32.
  void multiply(const void* a, const void* b, void* product) const;

 private:
  struct Plan;
  std::unique_ptr<Plan> plan_;
};

}  // namespace assay::suite
