#pragma once

#include <set>

#include "fake/gpu.hpp"

namespace assay::fake {

// The state that work leaves in the hardware: clock, heat and cache. Times are in microseconds.
class Card {
 public:
  explicit Card(const Machine& machine) : machine_(machine), celsius_(machine.idle_celsius) {}

  void work(double from, double to);
  // As a share of the full clock. It falls in an idle spell, and climbs back in steps under load.
  double clock(double at) const;
  double celsius(double at) const;

  void touch(const void* address) { cached_.insert(address); }
  bool caches(const void* address) const { return cached_.count(address) > 0; }
  void flush();
  void pin(const void* address) { pinned_.insert(address); }
  bool has_pins() const { return !pinned_.empty(); }
  // The policy stays, so the lines persist again once they are read again.
  void evict_pinned();

 private:
  double busy_time(double at) const;

  const Machine& machine_;
  double worked_until_ = 0;
  double busy_time_ = 0;
  double celsius_;
  std::set<const void*> cached_;
  std::set<const void*> pinned_;
};

}  // namespace assay::fake
