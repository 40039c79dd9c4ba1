// Measures a matrix of transfers between cards. One call takes the routes in turn on the host's clock, since
// no one card's timer sees them all. Every transfer lands in a buffer of its own, which is checked whole.
#pragma once

#include <cstddef>
#include <functional>

#include "assay/case.hpp"
#include "suite/interconnect/topology.hpp"

namespace assay::suite {

struct Transfer {
  int from;
  int to;
  const void* source;
  void* landing;
  std::size_t bytes;  // a multiple of 16
  Stream stream;      // of the sending card, which is the current one
};

// Sends `most_bytes` along each route, or less where many cards would fill one's memory. Adds the matrix as
// series, and names its slowest pair. Skips the case if the plan has no routes.
Matrix measure_exchange(Case& c, const RoutePlan& plan, std::size_t most_bytes,
                        const std::function<void(const Transfer&)>& send);

}  // namespace assay::suite
