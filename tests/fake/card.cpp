#include "fake/card.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>

namespace assay::fake {
namespace {

constexpr double idle_after = 200e3;
constexpr double clock_step_every = 10e3;
constexpr double degrees_a_microsecond = 10e-6;

}  // namespace

void Card::work(double from, double to) {
  from = std::max(from, worked_until_);
  if (to <= from) return;
  busy_time_ = busy_time(from) + (to - from);
  celsius_ = std::min(machine_.loaded_celsius, celsius(from) + (to - from) * degrees_a_microsecond);
  worked_until_ = to;
}

double Card::busy_time(double at) const { return at - worked_until_ > idle_after ? 0 : busy_time_; }

double Card::clock(double at) const {
  const double climbed = 0.25 * (1 + std::floor(busy_time(at) / clock_step_every));
  return std::min({1.0, climbed, machine_.clock_limit(at / 1e6)});
}

double Card::celsius(double at) const {
  return std::max(machine_.idle_celsius,
                  celsius_ - std::max(0.0, at - worked_until_) * degrees_a_microsecond);
}

void Card::flush() {
  for (auto line = cached_.begin(); line != cached_.end();)
    line = pinned_.count(*line) > 0 ? std::next(line) : cached_.erase(line);
}

void Card::evict_pinned() {
  for (const void* address : pinned_) cached_.erase(address);
}

}  // namespace assay::fake
