// Each rule here finds one kind of needless work in the counters, and takes it off the units that did it.
#include <algorithm>

#include "base/numbers.hpp"
#include "base/text.hpp"
#include "measure/explain/rules.hpp"

namespace assay::measure {
namespace {

constexpr double sector_bytes = 32;
constexpr double wavefront_bytes = 128;  // what L1 and shared memory serve in a cycle
constexpr double warp_lanes = 32;
// Ragged edges and rows that start in the middle of a sector cost less than this.
constexpr double least_excess = 1.4;
// Lanes that pick banks at random meet three or four deep.
constexpr double ways_by_chance = 4.5;

// What moves between L1, L2 and DRAM, in sectors or wavefronts. A rule lowers some, and the load follows.
struct Traffic {
  explicit Traffic(const Readings& r)
      : dram_reads(r.dram_read_bytes() / sector_bytes),
        dram_writes(r.dram_write_bytes() / sector_bytes),
        from_l2(r[counter::sectors_from_l2]),
        to_l2(r[counter::sectors_to_l2]),
        shared_wavefronts(r[counter::shared_wavefronts]),
        cache_wavefronts(std::max(0.0, r[counter::l1_wavefronts] - shared_wavefronts)) {}

  double dram_reads;
  double dram_writes;
  double from_l2;
  double to_l2;
  double shared_wavefronts;
  double cache_wavefronts;
};

void lower(double& amount, double most) { amount = std::max(0.0, std::min(amount, most)); }

Load with_traffic(const Subject& kernel, const Traffic& after) {
  const Traffic before{Readings(kernel.profile.counters)};
  Load load = kernel.load;
  const auto scale = [&](Unit unit, double part, double whole) {
    load[unit] *= whole > 0 ? part / whole : 1;
  };
  scale(Unit::dram, after.dram_reads + after.dram_writes, before.dram_reads + before.dram_writes);
  scale(Unit::l2, after.from_l2 + after.to_l2, before.from_l2 + before.to_l2);
  scale(Unit::l1, after.shared_wavefronts + after.cache_wavefronts,
        before.shared_wavefronts + before.cache_wavefronts);
  return load;
}

void scale_instructions(Load& load, double factor) {
  for (const Unit unit : {Unit::issue, Unit::integer, Unit::fp32, Unit::fp64, Unit::special})
    load[unit] *= factor;
}

// Global loads or stores. The bytes leave out what several lanes ask for at once.
struct Accesses {
  double requests;
  double sectors;
  double bytes;

  double needed() const { return std::min(sectors, std::max(requests, bytes / sector_bytes)); }
  double excess() const { return sectors - needed(); }
  bool is_scattered() const { return bytes > 0 && sectors > least_excess * needed(); }
  double needed_wavefronts() const { return std::max(requests, bytes / wavefront_bytes); }
  std::string text(const char* name) const {
    return formatted("{} touch {:.3g} sectors a request where {:.2g} would do", name,
                     ratio(sectors, requests), ratio(needed(), requests));
  }
};

Accesses loads_of(const Readings& r) {
  return {r[counter::loads], r[counter::load_sectors], r[counter::load_bytes] + r[counter::async_load_bytes]};
}

Accesses stores_of(const Readings& r) {
  return {r[counter::stores], r[counter::store_sectors], r[counter::store_bytes]};
}

double local_sectors_of(const Readings& r) {
  return r[counter::local_load_sectors] + r[counter::local_store_sectors];
}

std::optional<Waste> uncoalesced(const Subject& kernel, const Readings& r) {
  const Accesses loads = loads_of(r);
  const Accesses stores = stores_of(r);
  const double others = local_sectors_of(r) + r.atomic_sectors();
  Traffic traffic(r);
  // DRAM is read two sectors at a time, so it can deliver far more than the multiprocessors take.
  const double overfetch = ratio(traffic.dram_reads, traffic.from_l2 + others);
  if (!loads.is_scattered() && !stores.is_scattered() && overfetch < 1.25 * least_excess) return std::nullopt;

  lower(traffic.from_l2, std::max(traffic.from_l2 - loads.excess(), loads.needed()));
  lower(traffic.to_l2, std::max(traffic.to_l2 - stores.excess(), stores.needed()));
  lower(traffic.dram_reads, traffic.from_l2 + others);
  lower(traffic.dram_writes, traffic.to_l2);
  lower(traffic.cache_wavefronts, loads.needed_wavefronts() + stores.needed_wavefronts() + others / 4);

  Cause cause{"uncoalesced"};
  cause.advice =
      "Let neighbouring threads use neighbouring addresses: swap the indices, keep each field in its own "
      "array, "
      "or pass a tile through shared memory.";
  if (stores.is_scattered() && (!loads.is_scattered() || stores.excess() >= loads.excess())) {
    cause.finding =
        stores.text("Stores") + (loads.is_scattered() ? ", and " + loads.text("loads") : "") + ".";
    cause.evidence = r.pick({counter::store_sectors, counter::stores, counter::store_bytes});
  } else if (loads.is_scattered()) {
    cause.finding =
        loads.text("Loads") + (stores.is_scattered() ? ", and " + stores.text("stores") : "") + ".";
    cause.evidence = r.pick({counter::load_sectors, counter::loads, counter::load_bytes});
  } else {
    cause.finding = formatted("DRAM delivers {:.1f} times the bytes that the loads ask for.", overfetch);
    cause.evidence =
        r.pick({counter::dram_read_bytes, counter::later_dram_read_bytes, counter::sectors_from_l2});
  }
  return Waste{cause, with_traffic(kernel, traffic)};
}

std::optional<Waste> bank_conflicts(const Subject& kernel, const Readings& r) {
  // The counter also has the conflicts of atomics, and up to one for each sector that an asynchronous copy
  // writes.
  const double of_atomics = r[counter::shared_atomic_wavefronts] - r[counter::shared_atomics];

  double conflicts =
      r[counter::bank_conflicts] - std::max(0.0, of_atomics) - r[counter::async_load_bytes] / sector_bytes;
  Traffic traffic(r);
  lower(conflicts, traffic.shared_wavefronts - r[counter::shared_bytes] / wavefront_bytes);
  const double ways = ratio(traffic.shared_wavefronts, traffic.shared_wavefronts - conflicts);
  if (r[counter::shared_bytes] <= 0 || ways < least_excess) return std::nullopt;
  traffic.shared_wavefronts -= conflicts;
  return Waste{
      {"bank_conflicts", "",
       formatted("Shared memory takes {:.3g} times the cycles that it would if no two lanes met in a bank.",
                 ways),
       "Pad each row by one element, or swizzle the index, so that a warp's addresses fall in different "
       "banks.",
       std::nullopt, r.pick({counter::bank_conflicts, counter::shared_wavefronts})},
      with_traffic(kernel, traffic)};
}

double lanes_of(const Readings& r) { return ratio(r[counter::lane_instructions], r[counter::instructions]); }

// A float's atomicAdd in shared memory is a loop of load, add and swap, which only one lane an address leaves
// in each round.
constexpr double instructions_a_swap = 5;

bool retries_swaps(const Readings& r) {
  return 3 * instructions_a_swap * r[counter::shared_swaps] > r[counter::instructions] &&
         lanes_of(r) < 0.85 * warp_lanes;
}

std::optional<Waste> divergence(const Subject& kernel, const Readings& r) {
  const double lanes = lanes_of(r);
  if (lanes <= 0 || lanes > 0.85 * warp_lanes || retries_swaps(r)) return std::nullopt;
  Load mended = kernel.load;
  scale_instructions(mended, lanes / warp_lanes);
  const bool has_small_blocks = threads_a_block(kernel.profile.kernel) < warp_lanes;
  return Waste{{"divergence", "",
                formatted("On average {:.1f} of a warp's 32 lanes take part in an instruction.", lanes),
                has_small_blocks
                    ? "Give each block a multiple of 32 threads."
                    : "Group the work so that a warp's threads take the same branch and loop equally often.",
                std::nullopt, r.pick({counter::instructions, counter::lane_instructions})},
               mended};
}

std::optional<Waste> local_memory(const Subject& kernel, const Readings& r) {
  const double sectors = local_sectors_of(r);
  if (sectors <= 0) return std::nullopt;
  const Accesses loads = loads_of(r);
  const Accesses stores = stores_of(r);
  const double global = loads.sectors + stores.sectors + r.atomic_sectors();
  Traffic traffic(r);
  lower(traffic.to_l2, std::max(traffic.to_l2 - r[counter::local_store_sectors], stores.sectors));
  lower(traffic.from_l2, std::max(traffic.from_l2 - r[counter::local_load_sectors], loads.sectors));
  lower(traffic.dram_reads, traffic.from_l2);
  lower(traffic.dram_writes, traffic.to_l2);
  traffic.cache_wavefronts *= global / (global + sectors);
  Load mended = with_traffic(kernel, traffic);
  mended[Unit::issue] *= 1 - ratio(r[counter::local_instructions], r[counter::instructions]);
  const bool mostly_stores = r[counter::local_store_sectors] > r[counter::local_load_sectors];
  return Waste{
      {"local_memory", "",
       formatted("Local memory moves {}B, which is {:.0f}% of the kernel's traffic through L1.",
                 with_si_prefix(sectors * sector_bytes), 100 * sectors / (global + sectors)),
       "Keep those values in registers: index arrays only with constants, unroll their loops, and allow "
       "more registers if they spill.",
       std::nullopt,
       mostly_stores ? r.pick({counter::local_store_sectors, counter::local_load_sectors})
                     : r.pick({counter::local_load_sectors, counter::local_store_sectors})},
      mended};
}

// Once each block combines its own values, L2 sees next to none of the atomics.
std::optional<Waste> global_atomics(const Subject& kernel, const Readings& r) {
  if (!has_hot_addresses(kernel.profile.counters)) return std::nullopt;
  Traffic traffic(r);
  lower(traffic.to_l2, traffic.to_l2 - r.atomic_sectors());
  lower(traffic.from_l2, traffic.from_l2 - r[counter::atomic_sectors]);
  Load mended = with_traffic(kernel, traffic);
  mended[Unit::atomics] = 0;
  const bool mostly_returns = r[counter::atomic_sectors] > r[counter::reduction_sectors];
  return Waste{
      {"atomic_contention", "",
       formatted(
           "{}atomic requests queue for a few addresses, and hold the kernel up for {:.0f}% of the time.",
           with_si_prefix(r.atomic_sectors()) + (r.atomic_sectors() < 1000 ? "" : " "),
           100 * std::min(1.0, kernel.use_of(Unit::atomics))),
       "Combine the values within each warp or block first, and make one atomic for each result.",
       std::nullopt,
       r.pick({mostly_returns ? counter::atomic_sectors : counter::reduction_sectors,
               counter::hottest_atomics_busy, counter::atomics_busy})},
      mended};
}

std::optional<Waste> shared_atomics(const Subject& kernel, const Readings& r) {
  const double wavefronts = r[counter::shared_atomic_wavefronts];
  const double ways = ratio(wavefronts, r[counter::shared_atomics]);
  const bool retries = retries_swaps(r);
  if (!retries && ways < ways_by_chance) return std::nullopt;
  // With n lanes on an address the loop goes round n times, and its lanes dwindle to about half.
  const double swaps = r[counter::shared_swaps];
  const double needless = retries ? wavefronts + swaps : wavefronts - r[counter::shared_atomics];
  Traffic traffic(r);
  lower(traffic.shared_wavefronts, traffic.shared_wavefronts - needless);
  Load mended = with_traffic(kernel, traffic);
  if (retries)
    scale_instructions(
        mended, std::max(1 / warp_lanes, 1 - ratio(instructions_a_swap * swaps, r[counter::instructions])));
  return Waste{
      {"atomic_contention", "",
       retries
           ? formatted("Atomics in shared memory collide and retry: {:.0f}% of all instructions are in their "
                       "loops.",
                       100 * std::min(1.0, ratio(instructions_a_swap * swaps, r[counter::instructions])))
           : formatted(
                 "An atomic in shared memory takes {:.3g} turns, because lanes share its address or bank.",
                 ways),
       "Combine the values within each warp first, or give threads their own copies to add to.", std::nullopt,
       r.pick({counter::shared_atomic_wavefronts, counter::shared_atomics, counter::shared_swaps})},
      mended};
}

// Each instruction of the slow pipes is taken to become one of the FP32 pipe, so the issue slots stay.
std::optional<Waste> slow_pipe(const Subject& kernel, const Readings& r) {
  const Unit pipe = kernel.load[Unit::fp64] > kernel.load[Unit::special] ? Unit::fp64 : Unit::special;
  const double conversions = r[counter::conversions];
  const double doubles = r[counter::f64_adds] + r[counter::f64_multiplies] + r[counter::f64_multiply_adds];
  // A kernel that converts nothing has doubles for its data.
  const bool wants_doubles = kernel.needs_doubles || (r.find(counter::conversions) && conversions <= 0);
  if (kernel.use_of(pipe) < 0.4 || (pipe == Unit::fp64 && wants_doubles)) return std::nullopt;
  if (!r.find(counter::issue_busy)) {
    // The driver's figures do not show what would be the limit next, so the peaks stand in.
    Load mended = kernel.load;
    mended[pipe] *= kernel.device.peaks.f32 > 0 ? kernel.device.peaks.f64 / kernel.device.peaks.f32 : 1;
    return Waste{{"slow_pipe",
                  "",
                  formatted("FP64 arithmetic keeps its pipe {:.0f}% busy.", 100 * kernel.use_of(pipe)),
                  "If floats are precise enough, use them, and write constants as 0.5f.",
                  std::nullopt,
                  {{"fp64", kernel.use_of(pipe)}}},
                 mended};
  }
  Load mended = kernel.load;
  mended[Unit::special] = 0;
  if (!wants_doubles) mended[Unit::fp64] = 0;
  // Doubles among many other instructions are math functions, whose float versions need half the terms.
  if (pipe == Unit::fp64 && kernel.load[Unit::issue] > kernel.load[Unit::fp64])
    scale_instructions(mended, 0.5);
  // That pipe takes 16 lanes a cycle on each multiprocessor.
  const double special_lanes =
      r[counter::special_busy] / 100 * r[counter::cycles] * 16 * kernel.device.multiprocessors;
  const char* what = "Special functions, such as sin, exp and the reciprocal in a division, keep";
  const char* advice =
      "Compute fewer of them: move them out of loops, and multiply by a reciprocal or use a recurrence.";
  if (pipe == Unit::fp64 ||
      (2 * conversions > special_lanes && 4 * doubles > conversions && !wants_doubles)) {
    what = pipe == Unit::fp64 ? "FP64 arithmetic keeps" : "Conversions between float and double keep";
    advice =
        "If floats are precise enough, write constants as 0.5f, and call expf and its like in place of exp.";
  } else if (2 * conversions > special_lanes) {
    what = "Conversions between types keep";
    advice =
        "Keep the values in one type. An integer / or % by a variable converts too: use a constant or a "
        "shift.";
  }
  return Waste{
      {"slow_pipe", "",
       formatted("{} a slow pipe {:.0f}% busy, while {:.0f}% of the issue slots are used.", what,
                 100 * std::min(1.0, kernel.use_of(pipe)), 100 * kernel.use_of(Unit::issue)),
       advice, std::nullopt, r.pick({info_of(pipe).counter, counter::issue_busy, counter::conversions})},
      mended};
}

// Such blocks end faster than the GPU can start new ones, so few warps are ever resident.
std::optional<Waste> small_blocks(const Subject& kernel, const Readings& r) {
  constexpr double usual_threads = 256;
  const double threads = threads_a_block(kernel.profile.kernel);
  if (threads > usual_threads / 2 || kernel.load.busiest() != Unit::block_launch) return std::nullopt;
  Load mended = kernel.load;
  mended[Unit::block_launch] *= threads / usual_threads;
  const double warps = ratio(r[counter::warp_cycles], r[counter::cycles] * kernel.device.multiprocessors);
  return Waste{{"low_occupancy", "",
                formatted("Blocks of {} threads end faster than new ones can start, so a multiprocessor "
                          "holds only {:.2g} warps.",
                          threads, warps),
                "Use larger blocks, or give each thread several elements.", std::nullopt,
                r.pick({counter::blocks, counter::warp_cycles})},
               mended};
}

}  // namespace

std::vector<Waste> wastes_of(const Subject& kernel) {
  const Readings readings(kernel.profile.counters);
  std::vector<Waste> wastes;
  for (const auto rule : {uncoalesced, bank_conflicts, divergence, local_memory, global_atomics,
                          shared_atomics, slow_pipe, small_blocks}) {
    if (auto waste = rule(kernel, readings)) wastes.push_back(std::move(*waste));
  }
  return wastes;
}

}  // namespace assay::measure
