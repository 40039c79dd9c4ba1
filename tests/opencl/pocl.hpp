#pragma once

#include <gtest/gtest.h>

#include <cstdlib>

#include "accuracy/providers/opencl/devices.hpp"
#include "gpu/device.hpp"
#include "support/command.hpp"

namespace assay::test {

// Hides every other driver from this process and its children. Without PoCL the test shows as skipped.
class PoclTest : public ::testing::Test {
 protected:
  void SetUp() override {
    ::unsetenv("OCL_ICD_FILENAMES");
    ::setenv("OCL_ICD_VENDORS", "pocl.icd", 1);
    ::setenv("POCL_CACHE_DIR", sibling_program("../pocl-cache").c_str(), 1);
    ::setenv("LSAN_OPTIONS", "detect_leaks=0", 1);  // PoCL's compiler frees little
    const Param first = accuracy::opencl::device_facts().front();
    if (first.value.to_string().find("Portable") == std::string::npos)
      GTEST_SKIP() << "no PoCL: " << first.value.to_string();
  }
};

}  // namespace assay::test
