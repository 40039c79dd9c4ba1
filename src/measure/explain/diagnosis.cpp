// Turns what the rules find in each kernel into gains for the whole call, and keeps the causes that matter.
#include "measure/explain/diagnosis.hpp"

#include <algorithm>
#include <cmath>

#include "base/numbers.hpp"
#include "base/text.hpp"
#include "measure/explain/rules.hpp"
#include "measure/explain/work_done.hpp"

namespace assay::measure {
namespace {

constexpr double least_gain_of_a_kernel = 1.2;
constexpr double least_gain_of_a_call = 1.1;
constexpr std::size_t most_causes = 8;
constexpr double at_limit_from = 0.7;
constexpr double dominant_share = 0.9;
// Any real kernel waits for memory once, which takes about as long as an empty one does.
constexpr double empty_kernels_a_launch = 2;
// A launch of less than this many times the shortest is mostly overhead.
constexpr double short_launch = 2.5;

double least_microseconds(const Profile& profile) {
  return empty_kernels_a_launch * profile.empty_kernel_microseconds;
}

bool is_short(const Subject& kernel) { return kernel.microseconds() < short_launch * kernel.fixed; }

// The time that no unit accounts for is spent waiting, and stays. The rest shrinks with the busiest unit's
// load.
double time_with(const Subject& kernel, const Load& mended) {
  const double working =
      std::min(kernel.microseconds() - kernel.fixed, kernel.load.most() / (0.9 * attainable));
  return kernel.microseconds() - working * (1 - ratio(mended.most(), kernel.load.most()));
}

double time_with(const Subject& kernel, const Shortage& shortage) {
  return kernel.fixed +
         std::max((kernel.microseconds() - kernel.fixed) / shortage.factor, kernel.load.most() / attainable);
}

Load without_any(const Subject& kernel, const std::vector<Waste>& wastes) {
  Load least = kernel.load;
  for (const Waste& waste : wastes) {
    for (const UnitInfo& info : all_units())
      least[info.unit] = std::min(least[info.unit], waste.mended[info.unit]);
  }
  return least;
}

// Returns the unit whose peak a rate is held to.
Unit unit_of(const Metric& rate, const Peaks& peaks) {
  if (rate.name == "bandwidth") return Unit::dram;
  const std::string type = rate.peak.substr(0, rate.peak.find(' '));
  if (type == "f32") return Unit::fp32;
  if (type == "i32") return Unit::integer;
  if (type == "f64") return peaks.matrix_f64 > peaks.f64 ? Unit::tensor : Unit::fp64;
  return type == "f16" && peaks.matrix_f16 <= 0 ? Unit::fp16 : Unit::tensor;
}

class Diagnosis {
 public:
  Diagnosis(Record& record, Profile& profile, const DeviceInfo& device)
      : record_(record), profile_(profile), device_(device) {}

  void run() {
    record_.causes.clear();
    profile_.notes.clear();
    read_declared_load();
    read_activity();
    std::vector<Subject> kernels;
    kernels.reserve(profile_.kernels.size());
    for (KernelProfile& kernel : profile_.kernels) kernels.push_back(subject_of(kernel));
    profile_.utilization = (has_counters_ ? counted_ : seen_).utilization(profile_.microseconds);
    add_work_done(profile_, record_, device_);

    if (!kernels_overlap()) {
      for (const Subject& kernel : kernels) examine(kernel);
      examine_launches(kernels);
    }
    if (record_.causes.empty() && limits_.empty()) examine_declared_rates();
    note_cache();
    std::stable_sort(record_.causes.begin(), record_.causes.end(),
                     [](const Cause& a, const Cause& b) { return a.gain > b.gain; });
    record_.causes.insert(record_.causes.end(), limits_.begin(), limits_.end());
    record_.causes.resize(std::min(record_.causes.size(), most_causes));
    for (Cause& cause : record_.causes) cause.gain = std::round(100 * cause.gain.value_or(1)) / 100;
  }

 private:
  void read_declared_load() {
    for (const Metric& rate : record_.metrics) {
      const bool has_roof =
          (rate.name == "flops" && !rate.peak.empty()) || (rate.name == "bandwidth" && rate.peak == "DRAM");
      if (has_roof && rate.of_peak && *rate.of_peak <= 1)
        declared_[unit_of(rate, device_.peaks)] = *rate.of_peak * record_.value("time").value_or(0);
    }
  }

  // The loop leaves the GPU idle at times, and the driver's figures include those.
  void read_activity() {
    const Readings activity(profile_.activity);
    has_activity_ = activity["gpu"] > 0.5;
    for (const UnitInfo& info : all_units()) {
      if (has_activity_) seen_[info.unit] = activity[info.key] / activity["gpu"] * profile_.microseconds;
    }
  }

  Subject subject_of(KernelProfile& kernel) {
    kernel.share = std::min(1.0, ratio(kernel.microseconds, profile_.microseconds));
    kernel.waves = waves_of(kernel.kernel, device_);
    const Metric* flops = record_.metric("flops");
    Subject subject{kernel,
                    device_,
                    load_of(kernel.counters),
                    kernel.kernel.launches * least_microseconds(profile_),
                    !kernel.counters.empty(),
                    flops != nullptr && flops->peak == "f64"};
    has_counters_ |= subject.knows_units;
    kernel.utilization = subject.load.utilization(kernel.microseconds);
    for (const UnitInfo& info : all_units()) {
      counted_[info.unit] += subject.load[info.unit];
      // What is known of the whole call may all be this kernel's doing.
      if (kernel.counters.empty()) subject.load[info.unit] = std::max(seen_[info.unit], declared_[info.unit]);
    }
    subject.knows_units |= has_activity_ && kernel.share > dominant_share;
    return subject;
  }

  // Kernels that run side by side fill the card together, and the call does not gain what one of them does.
  bool kernels_overlap() const {
    double sum = 0;
    for (const KernelProfile& kernel : profile_.kernels) sum += kernel.microseconds;
    return sum > least_gain_of_a_call * profile_.microseconds && !has_counters_;
  }

  double gain_of(double saved) const {
    return ratio(profile_.microseconds,
                 std::max(profile_.microseconds - saved, profile_.empty_kernel_microseconds));
  }

  // Adds the cause if the kernel's time without it is worth the trouble. Returns whether the kernel gains.
  bool offer(Cause cause, const Subject& kernel, double mended_microseconds) {
    if (ratio(kernel.microseconds(), mended_microseconds) < least_gain_of_a_kernel) return false;
    cause.kernel = kernel.profile.kernel.name;
    cause.gain = gain_of(kernel.microseconds() - mended_microseconds);
    if (cause.gain >= least_gain_of_a_call) record_.causes.push_back(std::move(cause));
    return true;
  }

  void examine(const Subject& kernel) {
    if (is_short(kernel)) return;
    const std::vector<Waste> wastes = kernel.knows_units ? wastes_of(kernel) : std::vector<Waste>();
    bool is_explained = false;
    for (const Waste& waste : wastes)
      is_explained |= offer(waste.cause, kernel, time_with(kernel, waste.mended));
    const Load useful = without_any(kernel, wastes);
    if (!is_explained) is_explained = offer_together(kernel, wastes, useful);
    if (const auto shortage = shortage_of(kernel))
      is_explained |= offer(shortage->cause, kernel, time_with(kernel, *shortage));
    if (is_explained || kernel.profile.share < 0.2) return;
    if (kernel.profile.counters.empty()) {
      note_resources(kernel);
    } else if (!add_limit(kernel, useful)) {
      note_waiting(kernel);
    }
  }

  // Two causes that each fill a unit of their own hide each other.
  bool offer_together(const Subject& kernel, const std::vector<Waste>& wastes, const Load& useful) {
    bool gains = false;
    for (const Waste& waste : wastes) {
      const auto needs_it = [&](const UnitInfo& info) {
        return kernel.load[info.unit] >
               least_gain_of_a_kernel * std::max(useful.most(), waste.mended[info.unit]);
      };
      if (std::none_of(all_units().begin(), all_units().end(), needs_it)) continue;
      Cause cause = waste.cause;
      cause.finding += " The gain needs this kernel's other causes mended too.";
      gains |= offer(cause, kernel, time_with(kernel, useful));
    }
    return gains;
  }

  Cause limit_of(Unit unit, double use, double microseconds, const std::string& work) const {
    const bool is_memory = unit <= Unit::atomics;
    return {"at_limit",
            "",
            formatted("{} {:.0f}% of the peak of {}.", work, 100 * use, info_of(unit).name),
            is_memory
                ? "Only moving fewer bytes would help much: fuse kernels, reuse data, or use a narrower type."
                : "Only fewer or cheaper operations would help much.",
            gain_of((1 - use) * microseconds),
            {{info_of(unit).key, use}}};
  }

  bool add_limit(const Subject& kernel, Load useful) {
    useful[Unit::block_launch] = useful[Unit::atomics] = 0;
    // The figure for L2 is that of its busiest part, which reads high well before it holds a kernel back.
    if (useful[Unit::l2] < attainable * kernel.microseconds()) useful[Unit::l2] = 0;
    Unit unit = useful.busiest();
    // Where several are full, these say more about the work.
    for (const Unit roof : {Unit::fp32, Unit::tensor, Unit::dram}) {
      if (useful[roof] >= at_limit_from * kernel.microseconds()) unit = roof;
    }
    const double use = std::min(1.0, ratio(useful[unit], kernel.microseconds()));
    if (use < at_limit_from) return false;
    Cause& limit = limits_.emplace_back(limit_of(unit, use, kernel.microseconds(), "Useful work reaches"));
    limit.kernel = kernel.profile.kernel.name;
    return true;
  }

  // Without counters, a busy unit may be doing useless work. Only tensor cores have no idle lanes.
  void examine_declared_rates() {
    const double microseconds = record_.value("time").value_or(0);
    const double use = ratio(declared_.most(), microseconds);
    const double of_tensor_cores = std::min(1.0, ratio(seen_[Unit::tensor], profile_.microseconds));
    const bool is_refuted = std::any_of(profile_.notes.begin(), profile_.notes.end(), [](const Note& note) {
      return note.code == "fewer_bytes" || note.code == "fewer_flops";
    });
    if (use >= at_limit_from && !is_refuted) {
      limits_.push_back(
          limit_of(declared_.busiest(), use, profile_.microseconds, "The declared work reaches"));
      limits_.back().gain = 1 / use;
    } else if (of_tensor_cores >= at_limit_from) {
      limits_.push_back(limit_of(Unit::tensor, of_tensor_cores, profile_.microseconds, "The call reaches"));
    }
  }

  // One launch for all the short kernels would have no gaps, and would pay a launch's overhead only once.
  void examine_launches(const std::vector<Subject>& kernels) {
    double overhead = profile_.gap_microseconds;
    bool has_long_one = profile_.copy_microseconds > 0;
    for (const Subject& kernel : kernels) {
      const double work = kernel.profile.counters.empty() ? kernel.microseconds() - kernel.fixed
                                                          : kernel.load.most() / attainable;
      if (is_short(kernel)) overhead += kernel.microseconds() - std::clamp(work, 0.0, kernel.microseconds());
      has_long_one |= !is_short(kernel);
    }
    const double time = profile_.microseconds;
    const bool is_one = profile_.operations == 1;
    if (!is_one && !has_long_one) overhead -= least_microseconds(profile_);
    const double saved = is_one ? std::min(overhead, 0.9 * time) : overhead;
    if (saved <= time / 3) return;
    Cause cause{"launch_bound",
                "",
                "",
                "",
                gain_of(saved),
                {{"launches", profile_.operations}, {"gap_time", profile_.gap_microseconds}}};
    if (is_one) {
      cause.finding = formatted("The kernel takes {:.2g} us, and an empty one takes {:.2g}.", time,
                                profile_.empty_kernel_microseconds);
      cause.advice = "Give each launch more work, or fuse it with the kernel before or after it.";
    } else {
      cause.finding = formatted(
          "{} launches take {:.3g} us each, and the GPU is idle between them for {:.0f}% of the time.",
          profile_.operations, (time - profile_.gap_microseconds) / profile_.operations,
          100 * ratio(profile_.gap_microseconds, time));
      cause.advice = record_.metric("host_time") != nullptr
                         ? "Fuse or batch them into fewer launches. A graph would shorten only the gaps."
                         : "Fuse or batch the launches, and do not wait for the GPU between them.";
    }
    record_.causes.push_back(cause);
  }

  // What the trace shows may be the cause or may cost nothing, and only counters could tell.
  void note_resources(const Subject& kernel) {
    const Kernel& shape = kernel.profile.kernel;
    const char* whose = profile_.kernels.size() > 1 ? "A long kernel" : "The kernel";
    if (shape.local_bytes > 0) {
      profile_.notes.push_back(
          {"local_memory",
           formatted("{} has {} of local memory a thread. Its cost is unknown without counters.", whose,
                     binary_size(shape.local_bytes))});
    }
    if (shape.occupancy && *shape.occupancy <= 0.25 && kernel.use_of(kernel.load.busiest()) < at_limit_from) {
      profile_.notes.push_back(
          {"occupancy",
           formatted("{} can reach only {:.0f}% occupancy. Its cost is unknown without counters.", whose,
                     100 * *shape.occupancy)});
    }
  }

  void note_waiting(const Subject& kernel) {
    const Readings r(kernel.profile.counters);
    const double waiting = ratio(r[counter::memory_stalls], r[counter::warp_cycles]);
    if (waiting < 0.7 || kernel.profile.share < 0.5 || kernel.use_of(kernel.load.busiest()) >= at_limit_from)
      return;
    profile_.notes.push_back(
        {"memory_latency",
         formatted("Warps wait for loads {:.0f}% of the time, though no unit is full. Wider "
                   "loads, or several before their first use, may help.",
                   100 * waiting)});
  }

  void note_cache() {
    const double speedup = ratio(profile_.microseconds, profile_.hot_microseconds.value_or(0));
    if (speedup >= least_gain_of_a_kernel) {
      profile_.notes.push_back(
          {"hot_cache",
           formatted("It is {:.1f} times as fast from a hot cache, so it waits for DRAM.", speedup)});
    } else if (speedup > 0 && speedup < least_gain_of_a_call && profile_.declared_bytes &&
               *profile_.declared_bytes < static_cast<double>(device_.l2_bytes) / 4) {
      profile_.notes.push_back(
          {"hot_cache",
           "It is no faster from a hot cache, which holds all its bytes, so DRAM is not the limit."});
    }
  }

  Record& record_;
  Profile& profile_;
  const DeviceInfo& device_;
  Load declared_;
  Load seen_;     // by the driver
  Load counted_;  // of all the kernels
  bool has_activity_ = false;
  bool has_counters_ = false;
  std::vector<Cause> limits_;
};

}  // namespace

void diagnose(Record& record, const DeviceInfo& device) {
  if (record.profile) Diagnosis(record, *record.profile, device).run();
}

}  // namespace assay::measure
