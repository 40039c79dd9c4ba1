#include "suite/endurance/sustain.hpp"

#include "assay/run.hpp"
#include "gpu/runtime.hpp"
#include "support/gpu_test.hpp"

namespace assay::suite {
namespace {

class Sustain : public test::GpuTest {
 protected:
  // A copy with no sensors, in which one launch does nothing.
  Record run_without_launch(int missing, double seconds) {
    return run("copy", [&](Case& c) {
      const auto in = c.input<std::uint32_t>(1000);
      const auto out = c.output<std::uint32_t>(in.size());
      c.expect(out, in);
      int launches = 0;
      const auto launch = [&] {
        if (++launches != missing)
          GPU_CALL(MemcpyAsync, out.data(), in.data(), in.bytes(), GPU(MemcpyDeviceToDevice), c.stream());
      };
      lasted_ = sustain(c, {launch, 1, out.data(), in.data(), in.size()}, nullptr, seconds).seconds();
      c.measure(launch);
    });
  }

  double lasted_ = 0;
};

TEST_F(Sustain, RunsWithoutSensors) {
  const Record record = run_without_launch(0, 0.2);
  EXPECT_EQ(record.status, Status::ok) << record.message;
}

TEST_F(Sustain, OneBadLaunchAmongManyMakesItWrongAndEndsIt) {
  const Record record = run_without_launch(500, 60);
  EXPECT_EQ(record.status, Status::wrong);
  EXPECT_NE(record.message.find("1000 results were wrong"), std::string::npos) << record.message;
  EXPECT_LT(lasted_, 30);
}

}  // namespace
}  // namespace assay::suite
