// A GPU's OpenCL, judged by its CUDA. A square root has one right answer, so both must give the same bits.
#include "support/gpu_test.hpp"

#include "cli/running.hpp"

namespace assay::test {
namespace {

class OpenClOnGpu : public GpuTest {};

TEST_F(OpenClOnGpu, GivesTheSameBitsAsCudaThroughEveryPartOfABatch) {
  const Words nvidia = {"OCL_ICD_FILENAMES=libnvidia-opencl.so.1"};
  const Ran devices("assay", {"devices"}, nvidia);
  if (devices.out.find("NVIDIA CUDA") == std::string::npos)
    GTEST_SKIP() << "NVIDIA's OpenCL is not installed";
  const std::vector<Words> sweeps = {{"sqrt", "--type", "f64", "--exhaustive", "--range", "1:1.00000002"},
                                     {"x/y", "--type", "f64", "--samples", "3e7"}};
  for (Words arguments : sweeps) {
    arguments.insert(arguments.begin(),
                     {"math", "--json-file", "out.json", "--provider", "opencl:nvidia,cuda-math"});
    const Ran ran("assay", arguments, nvidia);
    ASSERT_EQ(ran.exit_code, 0) << ran.out << ran.err;
    EXPECT_NE(ran.record(0).at("metrics").at("judged_on").at("value"), "host");
    EXPECT_EQ(ran.record(0).at("digest"), ran.record(1).at("digest"));
  }
}

}  // namespace
}  // namespace assay::test
