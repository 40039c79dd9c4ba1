// A bounding volume hierarchy over spheres, and the search of it for a ray's nearest hit.
#pragma once

#include <cmath>
#include <vector>

#include "suite/graphics/spheres.hpp"

namespace assay::suite {

struct Bounds {
  Vector low;
  Vector high;
};

// A child is a node's index, or the complement of a sphere's. Node 0 is the root.
struct alignas(16) Node {
  Bounds bounds[2];
  int children[2];
};

// Halves the spheres, at least one, across their longest extent until each is alone.
std::vector<Node> build_hierarchy(const std::vector<Sphere>& spheres);

struct Search {
  Hit hit;
  int visits = 0;  // of inner nodes, each of which tests two boxes
};

// Where a ray enters a box, if it does so within `limit`.
ASSAY_HOST_DEVICE inline float entry_to(const Bounds& box, Vector origin, Vector per_direction, float limit) {
  float entry = 0;
  const auto clip = [&](float to_low, float to_high, float per_step) {
    entry = fmaxf(entry, fminf(to_low * per_step, to_high * per_step));
    limit = fminf(limit, fmaxf(to_low * per_step, to_high * per_step));
  };
  const Vector to_low = box.low - origin;
  const Vector to_high = box.high - origin;
  clip(to_low.x, to_high.x, per_direction.x);
  clip(to_low.y, to_high.y, per_direction.y);
  clip(to_low.z, to_high.z, per_direction.z);
  return entry <= limit ? entry : float{out_of_reach};
}

// Gives the same hit as `nearest_of_all`. It goes into the nearer child first, and skips boxes beyond its
// best hit.
ASSAY_HOST_DEVICE inline Search search_hierarchy(const Node* nodes, const Sphere* spheres, const Ray& ray) {
  constexpr int most_levels = 32;
  const Vector per_direction{1 / ray.direction.x, 1 / ray.direction.y, 1 / ray.direction.z};
  int postponed[most_levels];
  int waiting = 0;
  Search search;
  for (int next = 0;;) {
    if (next >= 0) {
      ++search.visits;
      const Node node = nodes[next];
      const float first = entry_to(node.bounds[0], ray.origin, per_direction, search.hit.distance);
      const float second = entry_to(node.bounds[1], ray.origin, per_direction, search.hit.distance);
      if (fmaxf(first, second) < out_of_reach)
        postponed[waiting++] = first <= second ? node.children[1] : node.children[0];
      next = first <= second ? node.children[0] : node.children[1];
      if (fminf(first, second) < out_of_reach) continue;
    } else {
      const Hit hit{distance_to(spheres[~next], ray), ~next};
      if (hit.distance < search.hit.distance ||
          (hit.distance == search.hit.distance && hit.sphere < search.hit.sphere)) {
        search.hit = hit;
      }
    }
    if (waiting == 0) return search;
    next = postponed[--waiting];
  }
}

}  // namespace assay::suite
