#pragma once

namespace assay::suite {

// A has m rows and k columns, and B has k rows and n columns.
struct GemmShape {
  int m;
  int n;
  int k;

  double flops() const { return 2.0 * m * n * k; }
};

}  // namespace assay::suite
