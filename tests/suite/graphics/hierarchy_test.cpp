#include "suite/graphics/hierarchy.hpp"

#include <gtest/gtest.h>

namespace assay::suite {
namespace {

constexpr Ray along_z{{0, 0, 0}, {0, 0, 1}};

TEST(Spheres, ARayStopsWhereItEnters) {
  EXPECT_EQ(distance_to({{0, 0, 10}, 2}, along_z), 8);
  EXPECT_EQ(distance_to({{3, 0, 10}, 5}, along_z), 6);
}

TEST(Spheres, ARayMissesWhatIsBesideBehindOrAroundIt) {
  EXPECT_EQ(distance_to({{3, 0, 10}, 2}, along_z), out_of_reach);
  EXPECT_EQ(distance_to({{0, 0, -10}, 2}, along_z), out_of_reach);
  EXPECT_EQ(distance_to({{0, 0, 1}, 2}, along_z), out_of_reach);
}

TEST(Hierarchy, FindsWhatTryingEverySphereFinds) {
  for (const int count : {1, 2, 3, 37, 1000}) {
    const auto spheres = random_spheres(count, 7);
    const auto nodes = build_hierarchy(spheres);
    int hits = 0;
    for (int i = 0; i < 33 * 33; ++i) {
      // An odd size gives the middle row and column a direction with a zero in it.
      for (const Ray& ray : {camera_ray(i % 33, i / 33, 33, 33), random_ray(1, i)}) {
        const Hit expected = nearest_of_all(spheres.data(), count, ray);
        ASSERT_EQ(search_hierarchy(nodes.data(), spheres.data(), ray).hit.sphere, expected.sphere);
        hits += static_cast<int>(expected.sphere != no_sphere);
      }
    }
    EXPECT_GT(hits, 0) << count;
  }
}

TEST(Hierarchy, OfEqualSpheresTheFirstWins) {
  const std::vector<Sphere> spheres(9, {{0, 0, 1}, 0.5F});
  EXPECT_EQ(search_hierarchy(build_hierarchy(spheres).data(), spheres.data(), along_z).hit.sphere, 0);
}

TEST(Hierarchy, CountsOneVisitForEachLevelOnTheWayToALoneSphere) {
  std::vector<Sphere> row(8);
  for (int i = 0; i < 8; ++i) row[i] = {{static_cast<float>(i), 0, 1}, 0.25F};
  const auto nodes = build_hierarchy(row);
  EXPECT_EQ(nodes.size(), 7U);
  EXPECT_EQ(search_hierarchy(nodes.data(), row.data(), along_z).visits, 3);
  EXPECT_EQ(search_hierarchy(nodes.data(), row.data(), {{0, 0, 0}, {0, 0, -1}}).visits, 1);
}

}  // namespace
}  // namespace assay::suite
