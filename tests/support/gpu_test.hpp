#pragma once

#include <gtest/gtest.h>

#include "gpu/platform.hpp"

namespace assay::test {

// For tests that need a real GPU. Without one they show as skipped, with the reason.
class GpuTest : public ::testing::Test {
 protected:
  void SetUp() override {
    const gpu::Survey found = gpu::survey();
    if (found.devices.empty()) GTEST_SKIP() << "no usable GPU: " << found.problem;
  }
};

}  // namespace assay::test
