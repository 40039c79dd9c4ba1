#include <cmath>

#include "accuracy/assessing.hpp"
#include "accuracy/gpu_kernels.cuh"
#include "accuracy/host_subject.hpp"
#include "accuracy/references.hpp"
#include "support/gpu_test.hpp"

namespace assay::accuracy {
namespace {

using test::assessed;
using test::example_of;

__constant__ std::uint32_t spoilt_input;
__constant__ float spoilt_result;

struct SpoiltExp {
  __device__ static float at(float x) {
    return gpu::bit_cast<std::uint32_t>(x) == spoilt_input ? spoilt_result : expf(x);
  }
};

// Poor in many ways, and the same on the host and the GPU.
struct Identity {
  __host__ __device__ static float at(float x) { return x; }
};

// Halfway between two floats, and wrong, for every input.
struct AlwaysInDoubt {
  __device__ static double at(double /*x*/) { return 1 + 0x1p-24; }
};

class GpuSweep : public test::GpuTest {
 protected:
  void SetUp() override {
    GpuTest::SetUp();
    if (!IsSkipped()) device_ = gpu::open_device(0);
  }

  Record with_one_result(std::uint32_t input, float result) {
    GPU_CALL(MemcpyToSymbol, spoilt_input, &input, sizeof input);
    GPU_CALL(MemcpyToSymbol, spoilt_result, &result, sizeof result);
    return assessed(*make_gpu_subject(*device_, gpu_kernels<SpoiltExp, references::expf_row>()), "expf", {});
  }

  std::unique_ptr<gpu::Device> device_;
};

TEST_F(GpuSweep, FindsOneWrongNumberAmongAllInputs) {
  EXPECT_EQ(with_one_result(0x3f800000, 0x1.5bf0a8p+1F).status, Status::ok);
  const Record record = with_one_result(0x3f800000, 0x1.5bf0b0p+1F);
  EXPECT_EQ(record.status, Status::wrong);
  EXPECT_EQ(record.value("max_distance"), 4);
  EXPECT_EQ(example_of(record, "max_error").input[0], "0x1p+0");
}

TEST_F(GpuSweep, FindsOneNanAmongAllInputs) {
  const Record record = with_one_result(0xc0490fdb, NAN);
  EXPECT_EQ(record.status, Status::wrong);
  EXPECT_EQ(record.value("wrong_nan"), 1);
  EXPECT_EQ(example_of(record, "wrong_nan").input[0], "-0x1.921fb6p+1");
}

TEST_F(GpuSweep, FindsOneInfinityAmongAllInputs) {
  const Record record = with_one_result(0x00000001, INFINITY);
  EXPECT_EQ(record.status, Status::wrong);
  EXPECT_EQ(record.value("wrong_inf"), 1);
  EXPECT_EQ(example_of(record, "wrong_inf").input[0], "0x1p-149");
}

TEST_F(GpuSweep, ReachesTheFirstAndTheLastInput) {
  EXPECT_EQ(with_one_result(0xffffffff, 1).value("wrong_nan"), 1);
  EXPECT_EQ(with_one_result(0x7fffffff, 1).value("wrong_nan"), 1);
}

TEST_F(GpuSweep, AgreesWithTheHostOnASampleAndOnARange) {
  const auto on_gpu = make_gpu_subject(*device_, gpu_kernels<Identity, references::asinf_row>());
  const auto on_host = make_host_subject(Identity::at, references::asinf_row::at);
  for (const Inputs& inputs :
       {Inputs{0, std::uint64_t{1} << 32U, 1'000'003, 5}, test::inputs_in("0.97:1.01")}) {
    Record ours = assessed(*on_gpu, "asinf", inputs);
    Record theirs = assessed(*on_host, "asinf", inputs);
    for (const char* name : {"inputs", "misrounded", "max_distance", "max_error", "wrong_nan"}) {
      EXPECT_GT(ours.value(name), 0) << name;
      EXPECT_EQ(ours.value(name), theirs.value(name)) << name;
    }
    // Which inputs go to MPFR, and errors too small for a double to rank, depend on the reference's last bit.
    for (Record* record : {&ours, &theirs}) {
      record->metrics.clear();
      record->by_binade.clear();
    }
    EXPECT_EQ(to_json(ours), to_json(theirs));
  }
}

TEST_F(GpuSweep, DropsNothingWhenTheDeferredListOverflows) {
  const Inputs inputs = test::inputs_in("1:1.1");
  ASSERT_GT(inputs.count, 3 * PieceFindings::most_deferred);
  const Function& function = test::function_named("logf");
  const Swept doubted = sweep(*make_gpu_subject(*device_, gpu_kernels<Identity, AlwaysInDoubt>()), function,
                              inputs, [](double) {});
  const Swept sure =
      sweep(*make_host_subject(Identity::at, function.reference), function, inputs, [](double) {});
  EXPECT_EQ(doubted.settled_by_mpfr, inputs.count);
  EXPECT_EQ(doubted.tally.digest, sure.tally.digest);
  EXPECT_EQ(doubted.tally.worst_distance, sure.tally.worst_distance);
}

}  // namespace
}  // namespace assay::accuracy
