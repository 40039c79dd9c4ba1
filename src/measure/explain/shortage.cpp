// A kernel that waits on latency gets work done in proportion to its resident warps, by Little's law.
#include <algorithm>
#include <cmath>

#include "base/numbers.hpp"
#include "base/text.hpp"
#include "measure/explain/rules.hpp"

namespace assay::measure {
namespace {

constexpr double registers_a_multiprocessor = 65536;
constexpr double nearly_all = 0.75;

double resident_blocks(const Kernel& kernel, const DeviceInfo& device) {
  const double threads = std::ceil(ratio(threads_a_block(kernel), device.warp_size)) * device.warp_size;
  return std::round(ratio(kernel.occupancy.value_or(0) * device.max_threads_per_multiprocessor, threads));
}

// A multiprocessor's registers are in four parts, and a warp takes its own from one of them, 256 at a time.
double blocks_by_registers(const Kernel& kernel, const DeviceInfo& device) {
  const double a_warp = std::ceil(std::max(kernel.registers * device.warp_size, 1) / 256.0) * 256;
  const double warps = 4 * std::floor(registers_a_multiprocessor / 4 / a_warp);
  return std::floor(ratio(warps, std::ceil(ratio(threads_a_block(kernel), device.warp_size))));
}

// Returns how many blocks a multiprocessor holds, however small they are.
double most_blocks(const DeviceInfo& device) {
  const std::string& name = device.architecture;
  if (name == "sm_75" || name == "sm_86" || name == "sm_87" || name == "sm_88") return 16;
  return name == "sm_89" || name == "sm_101" || name == "sm_110" || name.rfind("sm_12", 0) == 0 ? 24 : 32;
}

// Such a kernel overlaps its loads with its arithmetic by itself, and is built to run on few warps.
bool is_pipelined(const Subject& kernel) {
  const Readings r(kernel.profile.counters);
  return kernel.use_of(Unit::tensor) > 0.01 || r[counter::async_load_bytes] > r[counter::load_bytes];
}

bool waits_on_latency(const Subject& kernel) {
  if (!kernel.knows_units || is_pipelined(kernel)) return false;
  const double busiest = kernel.use_of(kernel.load.busiest());
  const Readings r(kernel.profile.counters);
  // The driver does not see L1 or L2, where a kernel with much local memory may be busy.
  if (!r.find(counter::warp_cycles)) return busiest < 0.2 && kernel.profile.kernel.local_bytes == 0;
  const double waiting =
      ratio(r[counter::memory_stalls] + r[counter::result_stalls], r[counter::warp_cycles]);
  return busiest < 0.1 || (busiest < 0.25 && waiting > 0.6) || (busiest < 0.6 && waiting > 0.75);
}

Params evidence_of(const Kernel& kernel, double waves, bool is_about_occupancy) {
  Params evidence = {
      {"blocks", blocks_of(kernel)}, {"occupancy", kernel.occupancy.value_or(0)}, {"waves", waves}};
  if (is_about_occupancy) std::swap(evidence[0], evidence[1]);
  return evidence;
}

Shortage small_grid(const Kernel& kernel, double waves, const std::string& finding, double factor) {
  return {{"small_grid", "", finding,
           waves > 1 ? "Split the work into smaller blocks, or launch just one wave that loops over it."
                     : "Split the work among more blocks, or give each launch more work.",
           std::nullopt, evidence_of(kernel, waves, false)},
          factor};
}

Shortage low_occupancy(const Kernel& kernel, const DeviceInfo& device, double waves) {
  const double blocks = resident_blocks(kernel, device);
  std::string limit = formatted("Blocks of {} threads leave", threads_a_block(kernel));
  const char* advice = "Use larger blocks.";
  if (blocks_by_registers(kernel, device) <= blocks) {
    limit = formatted("{} registers a thread leave", kernel.registers);
    advice =
        "Use fewer registers, as with __launch_bounds__, or keep more independent work in flight in each "
        "thread.";
  } else if (kernel.shared_bytes > 0 && blocks < most_blocks(device)) {  // no other limit is left
    limit = formatted("{} of shared memory a block leaves", binary_size(kernel.shared_bytes));
    advice = "Use less shared memory, or more threads in each block.";
  }
  const double occupancy = kernel.occupancy.value_or(1);
  const double most_warps = ratio(device.max_threads_per_multiprocessor, device.warp_size);
  return {
      {"low_occupancy", "",
       formatted("{} room for {:.0f} of a multiprocessor's {:.0f} warps, which is too few to hide latency.",
                 limit, occupancy * most_warps, most_warps),
       advice, std::nullopt, evidence_of(kernel, waves, true)},
      1 / occupancy};
}

}  // namespace

std::optional<double> waves_of(const Kernel& kernel, const DeviceInfo& device) {
  const double at_once = resident_blocks(kernel, device) * device.multiprocessors;
  return at_once > 0 ? std::optional(blocks_of(kernel) / at_once) : std::nullopt;
}

std::optional<Shortage> shortage_of(const Subject& kernel) {
  const Kernel& shape = kernel.profile.kernel;
  const double waves = kernel.profile.waves.value_or(0);
  if (waves <= 0) return std::nullopt;
  const double blocks = blocks_of(shape);
  const double multiprocessors = kernel.device.multiprocessors;
  const bool waits = waits_on_latency(kernel);
  // Smaller tiles cost a pipelined kernel much of what more blocks would gain.
  if (blocks < (is_pipelined(kernel) ? 0.3 : nearly_all) * multiprocessors) {
    // Without counters, those that have work may be full.
    const bool has_room = waits && !kernel.profile.counters.empty();
    return small_grid(shape, waves,
                      formatted("The grid has {} for {} multiprocessors.",
                                counted(static_cast<std::uint64_t>(blocks), "block"), multiprocessors),
                      has_room ? 1 / waves : multiprocessors / blocks);
  }
  const bool has_counters = !kernel.profile.counters.empty();
  if (waits && waves < (has_counters ? nearly_all : 0.25)) {
    return small_grid(shape, waves,
                      formatted("The grid fills {:.0f}% of the places for its blocks.", 100 * waves),
                      1 / waves);
  }
  if (waits && shape.occupancy <= (has_counters ? 0.5 : 0.25))
    return low_occupancy(shape, kernel.device, waves);
  const double whole_waves = std::ceil(waves);
  const Readings r(kernel.profile.counters);
  const double places = shape.occupancy.value_or(0) *
                        ratio(kernel.device.max_threads_per_multiprocessor, kernel.device.warp_size);
  const double fill = ratio(r[counter::warp_cycles], r[counter::cycles] * multiprocessors * places);
  // The last wave costs as much as a whole one if its warps wait on latency, or fill the units that they
  // have.
  const bool lasts = waits || kernel.use_of(kernel.load.busiest()) > nearly_all * fill;
  if (has_counters && !is_pipelined(kernel) && waves > 1 && waves < nearly_all * whole_waves &&
      fill < nearly_all && lasts && kernel.use_of(kernel.load.busiest()) < 0.6) {
    return small_grid(
        shape, waves,
        formatted("The grid is {:.3g} waves, so most of the card is idle during the last.", waves),
        whole_waves / waves);
  }
  return std::nullopt;
}

}  // namespace assay::measure
