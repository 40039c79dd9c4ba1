// RNG_Throughput's references against rocRAND's own code, which also runs on the host.
#include <gtest/gtest.h>

#include <array>

#define FQUALIFIERS inline
#include "suite/algorithms/vendor_generators.cuh"

namespace assay::suite {
namespace {

constexpr std::uint64_t seed = 0x123456789abcdef;
constexpr std::uint32_t streams = 5;
constexpr std::uint32_t batches = 20;

template <class State>
State stream_of(std::uint32_t stream) {
  State state;
  vendor::seed_stream(seed, stream, state);
  return state;
}

template <class State>
std::array<std::uint32_t, 4> next_four(State& state) {
  const uint4 four = vendor::draw_four(state);
  return {four.x, four.y, four.z, four.w};
}

TEST(Rocrand, XorwowsStreamsAreThePublishedSequenceAJumpApart) {
  const XorwowJump jump(vendor::xorwow_stream_exponent);
  Xorwow start = vendor::as_published(stream_of<vendor::XorwowState>(0));
  for (std::uint32_t stream = 0; stream < streams; ++stream, start = jump.from(start)) {
    auto state = stream_of<vendor::XorwowState>(stream);
    Xorwow reference = start;
    for (std::uint32_t i = 0; i < batches; ++i) {
      for (const std::uint32_t number : next_four(state)) ASSERT_EQ(number, reference.next());
    }
  }
}

TEST(Rocrand, PhiloxCountsBatchesAndStreamsAsTheReferenceDoes) {
  for (std::uint32_t stream = 0; stream < streams; ++stream) {
    auto state = stream_of<vendor::PhiloxState>(stream);
    for (std::uint32_t i = 0; i < batches; ++i) {
      const PhiloxBlock reference = philox({{i, 0, stream, 0}}, seed);
      const std::uint32_t* expected = reference.words;
      for (const std::uint32_t number : next_four(state)) ASSERT_EQ(number, *expected++);
    }
  }
}

}  // namespace
}  // namespace assay::suite
