// How often a speed-up's interval is right, by seeded simulation.
#include "measure/timing/paired.hpp"

#include <cmath>
#include <cstdint>
#include <functional>
#include <ostream>
#include <string>
#include <vector>

#include "base/portable.hpp"
#include "fake/fake_test.hpp"

namespace assay::test {
namespace {

using measure::Buffers;
using measure::Samples;

TEST(Speedup, NeedsElevenRoundsForAnInterval) {
  const auto of = [](std::size_t rounds) {
    return measure::speedup_of(Samples(rounds, 100), Samples(rounds, 200), Buffers::may_differ)
        .value_or(measure::Speedup{});
  };
  EXPECT_DOUBLE_EQ(of(10).median, 2);
  EXPECT_FALSE(of(10).interval.has_value());
  const auto interval = of(11).interval.value_or(measure::Speedup::Interval{});
  EXPECT_NEAR(interval.low, 2 / 1.005, 1e-9);
  EXPECT_NEAR(interval.high, 2 * 1.005, 1e-9);
  EXPECT_FALSE(measure::speedup_of({NAN}, {1}, Buffers::shared).has_value());
}

TEST(Speedup, OneTickOfTheTimerIsNoDifference) {
  const auto speedup = measure::speedup_of(Samples(99, 1.601), Samples(99, 1.632), Buffers::shared)
                           .value_or(measure::Speedup{});
  EXPECT_GT(speedup.median, 1.019);
  EXPECT_LE(speedup.interval.value_or(measure::Speedup::Interval{2, 2}).low, 1);
}

// The worst stopping rule looks after every round, and stops as soon as the interval misses. The noise is so
// large that the allowance for addresses is no help.
TEST(Speedup, TheIntervalHoldsHoweverOftenItIsLookedAt) {
  constexpr int runs = 300;
  int misses = 0;
  for (int run = 0; run < runs; ++run) {
    Samples rounds;
    Samples baseline;
    bool has_missed = false;
    for (std::uint64_t round = 0; round < 80 && !has_missed; ++round) {
      rounds.push_back(1000 * std::exp(20 * gpu::random_fraction(run, 2 * round)));
      baseline.push_back(1000 * std::exp(20 * gpu::random_fraction(run, 2 * round + 1)));
      const auto interval =
          measure::speedup_of(rounds, baseline, Buffers::shared).value_or(measure::Speedup{}).interval;
      has_missed = interval && (interval->low > 1 || interval->high < 1);
    }
    misses += has_missed ? 1 : 0;
  }
  EXPECT_LE(misses, runs / 100);
}

// The cases that must not be called slower were seen on an H200, between equal sums by atomics.
TEST(Speedup, OnOtherBuffersMustExceedWhatTheirAddressesCause) {
  const auto is_called_slower = [](double microseconds, double ratio, double scatter, Buffers buffers) {
    Samples rounds;
    for (int round = 0; round < 2000; ++round)
      rounds.push_back(microseconds * ratio * (1 + scatter * (2 * gpu::random_fraction(1, round) - 1)));
    const auto interval = measure::speedup_of(rounds, Samples(2000, microseconds), buffers)
                              .value_or(measure::Speedup{})
                              .interval;
    return interval && interval->high < 1;
  };
  EXPECT_FALSE(is_called_slower(99, 1.011, 0.002, Buffers::may_differ));
  EXPECT_FALSE(is_called_slower(43, 1.017, 0.007, Buffers::may_differ));
  EXPECT_TRUE(is_called_slower(43, 1.02, 0.007, Buffers::may_differ));
  EXPECT_TRUE(is_called_slower(260, 1.009, 0.003, Buffers::may_differ));
  EXPECT_TRUE(is_called_slower(43, 1.007, 0.0002, Buffers::may_differ));
  EXPECT_TRUE(is_called_slower(43, 1.007, 0.007, Buffers::shared));
}

struct Scenario {
  double microseconds;  // of a call
  double seconds;       // that the sampling may take
};

std::ostream& operator<<(std::ostream& out, const Scenario& scenario) { return out << scenario.microseconds; }

// Each call is up to 2% off. The clock swings by a tenth in 0.3 s, and steps by up to 3% every 20 ms.
class Simulation : public FakeTest, public ::testing::WithParamInterface<Scenario> {
 protected:
  Record second_of_two(std::uint64_t seed, double factor, bool shares_an_output) {
    fake::Machine machine;
    machine.noise = 0.02;
    machine.noise_seed = options.seed = seed;
    machine.clock_limit = [seed](double seconds) {
      const double step = gpu::random_fraction(seed + 1000, static_cast<std::uint64_t>(seconds / 0.02));
      return 0.95 + 0.05 * std::sin(21 * seconds + static_cast<double>(seed)) - 0.03 * step;
    };
    fake::install(machine);
    options.max_seconds = GetParam().seconds;
    double first_call = 0;
    double last_call = 0;
    std::function<void()> write;
    const auto launch = [&](double microseconds) {
      last_call = fake::seconds();
      fake::launch("kernel", microseconds, write);
    };
    int calls = 0;
    const auto benchmark = [&](Case& c) {
      if (shares_an_output) {
        const Buffer<int> output = c.output<int>(1);
        c.expect(output, std::vector{1});
        write = [output] { *output.data() = 1; };
      }
      c.variant("old", [&] { launch(GetParam().microseconds); });
      c.variant("new", [&] {
        launch(GetParam().microseconds * factor);
        if (++calls == 4) first_call = last_call;  // the checks and the warm-up are over
      });
    };
    const Record record = run_all("test", benchmark, {}, options).at(1);
    // With an output, up to 50 ms of checked calls follow the timed ones.
    EXPECT_LT(last_call - first_call, 1.02 * GetParam().seconds + (shares_an_output ? 0.05 : 0));
    return record;
  }
};

TEST_P(Simulation, OnePercentIsCaughtNineteenTimesInTwenty) {
  const bool needs_shared_buffers = GetParam().microseconds < 200;
  int caught = 0;
  for (std::uint64_t seed = 1; seed <= 20; ++seed)
    caught += second_of_two(seed, 1.01, needs_shared_buffers).value("speedup_high").value_or(2) < 1 ? 1 : 0;
  RecordProperty("caught", caught);
  EXPECT_GE(caught, 19);
}

// The two lie at different addresses, which alone moves the time by up to 0.5%, or 1.5% if it is short.
TEST_P(Simulation, EqualCodeIsCalledDifferentAtMostOnceInFifty) {
  int different = 0;
  for (std::uint64_t seed = 101; seed <= 150; ++seed) {
    const double effect = GetParam().microseconds < 200 ? 0.015 : 0.005;
    const Record record = second_of_two(seed, 1 + effect * (2 * gpu::random_fraction(seed, 0) - 1), false);
    different += record.value("speedup_low").value_or(2) > 1 || record.value("speedup_high") < 1 ? 1 : 0;
  }
  RecordProperty("different", different);
  EXPECT_LE(different, 1);
}

// Too few long calls fit into the usual 0.5 s to see 1% through this much noise.
INSTANTIATE_TEST_SUITE_P(Calls, Simulation,
                         ::testing::Values(Scenario{60, 0.5}, Scenario{300, 0.5}, Scenario{1400, 2.5}),
                         [](const auto& info) {
                           return formatted("Of{}Microseconds", info.param.microseconds);
                         });

}  // namespace
}  // namespace assay::test
