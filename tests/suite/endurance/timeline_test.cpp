#include "suite/endurance/timeline.hpp"

#include <gtest/gtest.h>

namespace assay::suite {
namespace {

using Values = std::vector<double>;

TEST(Timeline, AWeekFitsInAFewPointsAndKeepsItsMeans) {
  constexpr int week = 604'800;
  Timeline timeline(week);
  for (int second = 1; second <= week + 10; ++second) timeline.add(second, 7, {1980, 60, 400});
  EXPECT_EQ(timeline.ends().size(), Timeline::most_points);
  EXPECT_EQ(timeline.values(Timeline::power), Values(Timeline::most_points, 400));
  EXPECT_EQ(timeline.mean(Timeline::rate), 7);
  EXPECT_EQ(timeline.seconds(), week + 10);
  EXPECT_FALSE(timeline.throttling());
}

TEST(Timeline, MeansAreWeightedByTime) {
  Timeline timeline(4);
  timeline.add(1, 10, {1980, 60, 100});
  timeline.add(4, 6, {1980, 60, 500});
  EXPECT_EQ(timeline.values(Timeline::rate), (Values{10, 2}));
  EXPECT_EQ(timeline.mean(Timeline::power), 400);
  EXPECT_EQ(timeline.mean(Timeline::power, 2), 500);
}

TEST(Timeline, ThrottlingNamesEveryReasonOnce) {
  Timeline timeline(4);
  timeline.add(2, 1, {1980, 60, 400});
  timeline.add(3, 1, {1700, 85, 700, {"thermal"}});
  timeline.add(4, 1, {1500, 88, 700, {"power_cap", "thermal"}});
  EXPECT_EQ(timeline.throttling(), "throttled: power_cap, thermal for 50% of the time");
  EXPECT_EQ(timeline.values(Timeline::throttled), (Values{0, 100, 100}));
}

TEST(Timeline, BriefThrottlingIsNotLost) {
  Timeline timeline(1000);
  timeline.add(1, 1, {1500, 60, 400, {"power_brake"}});
  timeline.add(1000, 1, {1980, 60, 400});
  EXPECT_EQ(timeline.throttling(), "throttled: power_brake for under 1% of the time");
}

TEST(Timeline, ThePowerLimitAloneIsNoTrouble) {
  Timeline timeline(2);
  timeline.add(1, 1, {1700, 60, 700, {"clock_setting", "power_cap"}});
  EXPECT_FALSE(timeline.met_trouble());
  timeline.add(2, 1, {900, 60, 300, {"power_brake"}});
  EXPECT_TRUE(timeline.met_trouble());
}

TEST(Timeline, SensorsMayMissReadingsOrBeAbsent) {
  Timeline timeline(3);
  timeline.add(1, 1, {});
  timeline.add(2, 1, {std::nullopt, 60});
  timeline.add(3, 1, {});
  EXPECT_EQ(timeline.values(Timeline::temperature), (Values{60, 60, 60}));
  EXPECT_TRUE(timeline.values(Timeline::clock).empty());
  EXPECT_TRUE(timeline.values(Timeline::throttled).empty());
  EXPECT_FALSE(timeline.mean(Timeline::power));
}

}  // namespace
}  // namespace assay::suite
