#include "suite/graphics/triangle_scene.hpp"

#include <gtest/gtest.h>

#include <algorithm>

namespace assay::suite {
namespace {

Vertex centre_of(int x, int y, float depth) {
  return {x * subpixels + subpixels / 2, y * subpixels + subpixels / 2, depth};
}

TEST(TriangleScene, TrianglesThatShareAnEdgeCoverEachPixelOnce) {
  const Picture picture =
      draw_on_host({8, 8}, {{{centre_of(1, 1, 0), centre_of(5, 1, 0), centre_of(5, 5, 1)}, 1},
                            {{centre_of(1, 1, 0), centre_of(5, 5, 1), centre_of(1, 5, 1)}, 2}});
  EXPECT_EQ(picture.fragments, 16U);
  EXPECT_EQ(std::count(picture.colours.begin(), picture.colours.end(), background), 64 - 16);
  EXPECT_EQ(picture.colours[1 * 8 + 1], 1U);
  EXPECT_EQ(picture.colours[4 * 8 + 1], 2U);
  EXPECT_EQ(picture.depths[4 * 8 + 1], 0.75F);
}

TEST(TriangleScene, TheNearestWinsAndThenTheEarliest) {
  const auto flat = [](float depth, std::uint32_t colour) {
    return Triangle{{centre_of(-1, -1, depth), centre_of(7, -1, depth), centre_of(-1, 7, depth)}, colour};
  };
  EXPECT_EQ(draw_on_host({1, 1}, {flat(0.5F, 1), flat(0.25F, 2), flat(0.25F, 3), flat(0.75F, 4)}).colours[0],
            2U);
}

TEST(TriangleScene, RandomTrianglesHaveTheAreaAskedFor) {
  const Screen screen{4000, 4000};
  EXPECT_NEAR(draw_on_host(screen, random_triangles(screen, 2000, 300, 1)).fragments / 2000.0, 300, 6);
}

}  // namespace
}  // namespace assay::suite
