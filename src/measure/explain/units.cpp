#include "measure/explain/units.hpp"

#include <algorithm>

#include "measure/explain/readings.hpp"

namespace assay::measure {
namespace {

// An atomic reads, changes and writes, and the next on that address waits for all three.
constexpr double cycles_an_atomic = 3;
constexpr double hot_above_the_mean = 4;

double atomic_bytes_of(const Readings& r) { return r[counter::reduction_bytes] + r[counter::atomic_bytes]; }

// Lanes that share an address get a sector each, though together they ask for only its four or eight bytes.
bool lanes_share_addresses(const Readings& r) {
  return atomic_bytes_of(r) > 0 && r.atomic_sectors() > atomic_bytes_of(r);
}

// Returns the microseconds for which atomics wait for each other.
double queueing_of(const Readings& r, const Load& load) {
  const double microseconds = r[counter::nanoseconds] / 1e3;
  // A sector with many words in it is a row of counters, whose atomics overlap.
  if (atomic_bytes_of(r) > 8 * r.atomic_sectors()) return load[Unit::atomics];
  // A hot address that moves from slice to slice shows in none of them, and leaves every other unit idle.
  if (lanes_share_addresses(r) && load.most() < microseconds / 4)
    return ratio(cycles_an_atomic * r.atomic_sectors(), r[counter::cycles]) * microseconds;
  return cycles_an_atomic * load[Unit::atomics];
}

}  // namespace

const std::array<UnitInfo, unit_count>& all_units() {
  static constexpr std::array<UnitInfo, unit_count> units = {{
      {Unit::dram, "dram", "DRAM", counter::dram_busy},
      {Unit::l2, "l2", "L2", counter::l2_busy},
      {Unit::l1, "l1", "L1 and shared memory", counter::l1_busy},
      {Unit::texture, "texture", "texture", counter::texture_busy},
      {Unit::atomics, "atomics", "atomics", counter::hottest_atomics_busy},
      {Unit::issue, "issue", "instruction issue", counter::issue_busy},
      {Unit::integer, "integer", "integer and logic", counter::integer_busy},
      {Unit::fp32, "fp32", "FP32", counter::fp32_busy},
      {Unit::fp16, "fp16", "FP16", nullptr},
      {Unit::fp64, "fp64", "FP64", counter::fp64_busy},
      {Unit::special, "special", "special functions", counter::special_busy},
      {Unit::tensor, "tensor", "tensor cores", counter::tensor_busy},
      {Unit::block_launch, "block_launch", "block launch", nullptr},
  }};
  return units;
}

const UnitInfo& info_of(Unit unit) { return all_units().at(static_cast<std::size_t>(unit)); }

Unit Load::busiest() const {
  return static_cast<Unit>(std::max_element(busy_.begin(), busy_.end()) - busy_.begin());
}

Params Load::utilization(double microseconds) const {
  Params shares;
  for (const UnitInfo& info : all_units()) {
    const double share = std::min(1.0, ratio((*this)[info.unit], microseconds));
    if (share > 0) shares.push_back({info.key, share});
  }
  return shares;
}

bool has_hot_addresses(const Params& counters) {
  const Readings r(counters);
  return lanes_share_addresses(r) ||
         (r.atomic_sectors() > 0 &&
          r[counter::hottest_atomics_busy] > hot_above_the_mean * r[counter::atomics_busy]);
}

Load load_of(const Params& counters) {
  const Readings r(counters);
  const double microseconds = r[counter::nanoseconds] / 1e3;
  Load load;
  for (const UnitInfo& info : all_units()) {
    if (info.counter != nullptr) load[info.unit] = r[info.counter] / 100 * microseconds;
  }
  if (has_hot_addresses(counters)) load[Unit::atomics] = std::min(microseconds, queueing_of(r, load));
  // The whole GPU starts at most about one block in a cycle.
  load[Unit::block_launch] = ratio(r[counter::blocks], r[counter::cycles]) * microseconds;
  return load;
}

std::vector<std::pair<std::string, double>> units_by_use(const Params& utilization) {
  std::vector<std::pair<std::string, double>> units;
  for (const UnitInfo& info : all_units()) {
    if (const auto share = Readings(utilization).find(info.key)) units.emplace_back(info.name, *share);
  }
  std::stable_sort(units.begin(), units.end(),
                   [](const auto& a, const auto& b) { return a.second > b.second; });
  return units;
}

}  // namespace assay::measure
