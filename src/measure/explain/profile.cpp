#include "measure/explain/profile.hpp"

#include <algorithm>
#include <iterator>
#include <map>
#include <tuple>
#include <utility>

#include "base/os/host.hpp"
#include "base/os/signals.hpp"
#include "base/text.hpp"
#include "gpu/counters.hpp"
#include "measure/explain/readings.hpp"

namespace assay::measure {
namespace {

using Operations = std::vector<gpu::Operation>;

constexpr double long_call_microseconds = 20'000;
// Each launch that is counted costs about 12 ms.
constexpr std::size_t launches_always_counted = 4;
constexpr std::size_t most_counted_launches = 256;
constexpr double share_worth_counting = 0.02;
constexpr double seconds_a_batch = 0.01;

double microseconds_between(std::uint64_t from_ns, std::uint64_t to_ns) {
  return static_cast<double>(std::max(from_ns, to_ns) - from_ns) / 1e3;
}

double length_of(const gpu::Operation& operation) {
  return microseconds_between(operation.start_ns, operation.end_ns);
}

struct TracedCall {
  Operations operations;  // in the order that they were issued
  double microseconds = 0;
  double gap_microseconds = 0;
  double empty_kernel_microseconds = 0;
  bool overlaps_streams = false;  // kernels of different streams ran at the same time
  bool has_graph = false;
};

void measure_span(TracedCall& call) {
  Operations by_start = call.operations;
  std::sort(by_start.begin(), by_start.end(),
            [](const auto& a, const auto& b) { return a.start_ns < b.start_ns; });
  const gpu::Operation* latest = &by_start.front();  // to end
  for (const gpu::Operation& next : by_start) {
    call.gap_microseconds += microseconds_between(latest->end_ns, next.start_ns);
    call.overlaps_streams |=
        next.start_ns < latest->end_ns && next.stream != latest->stream && next.kernel && latest->kernel;
    if (next.end_ns > latest->end_ns) latest = &next;
  }
  call.microseconds = microseconds_between(by_start.front().start_ns, latest->end_ns);
}

// Returns what was issued between the two marks.
TracedCall call_in(Operations operations) {
  std::sort(operations.begin(), operations.end(), [](const auto& a, const auto& b) {
    return std::tie(a.issue_order, a.start_ns) < std::tie(b.issue_order, b.start_ns);
  });
  const auto is_mark = std::mem_fn(&gpu::Operation::is_mark);
  if (std::count_if(operations.begin(), operations.end(), is_mark) != 2)
    throw gpu::Unavailable("the trace lost records");
  const auto opening = std::find_if(operations.begin(), operations.end(), is_mark);
  const auto closing = std::find_if(opening + 1, operations.end(), is_mark);
  TracedCall call;
  std::copy_if(opening + 1, closing, std::back_inserter(call.operations),
               [](const gpu::Operation& own) { return own.prefetch_microseconds == 0; });
  if (call.operations.empty() ||
      !std::all_of(call.operations.begin(), call.operations.end(), std::mem_fn(&gpu::Operation::has_times)))
    throw gpu::Unavailable("the trace does not list this call's work");
  call.empty_kernel_microseconds = std::min(length_of(*opening), length_of(*closing));
  call.has_graph = std::any_of(opening, closing, std::mem_fn(&gpu::Operation::is_in_graph));
  measure_span(call);
  return call;
}

Operations launches_in(const Operations& operations) {
  Operations launches;
  std::copy_if(operations.begin(), operations.end(), std::back_inserter(launches),
               [](const gpu::Operation& own) { return own.kernel.has_value(); });
  return launches;
}

// Launches count as one kernel if they have the same code and shape.
using Shape = std::tuple<std::string, std::array<int, 3>, std::array<int, 3>, int>;

Shape shape_of(const gpu::Operation& launch) {
  const Kernel kernel = launch.kernel.value_or(Kernel());
  return {kernel.name, kernel.grid, kernel.block, kernel.shared_bytes};
}

// Counting can stop early but not skip, so it goes on until it has met every kernel that matters.
std::size_t launches_to_count(const Operations& launches) {
  std::map<Shape, double> microseconds;
  double total = 0;
  for (const gpu::Operation& launch : launches) {
    microseconds[shape_of(launch)] += length_of(launch);
    total += length_of(launch);
  }
  std::size_t wanted = std::min(launches.size(), launches_always_counted);
  for (std::size_t i = 0; i < std::min(launches.size(), most_counted_launches); ++i) {
    if (std::exchange(microseconds[shape_of(launches[i])], 0) >= share_worth_counting * total)
      wanted = std::max(wanted, i + 1);
  }
  return wanted;
}

class Replay {
 public:
  Replay(Session& session, const Workload& workload, const std::function<void()>& preparation,
         const Record& timed)
      : session_(session),
        device_(session.device()),
        workload_(workload),
        preparation_(preparation),
        microseconds_(timed.value("time").value_or(0)),
        can_hold_(timed.metric("host_time") != nullptr),
        is_disturbed_(timed.disturbed) {}

  // Returns the median of a few calls.
  TracedCall trace(Cache cache) {
    const std::unique_ptr<gpu::Trace> trace = device_.start_trace();
    std::vector<TracedCall> calls(microseconds_ < long_call_microseconds ? 5 : 1);
    for (TracedCall& call : calls) call = trace_one(*trace, cache);
    std::sort(calls.begin(), calls.end(),
              [](const auto& a, const auto& b) { return a.microseconds < b.microseconds; });
    return calls[calls.size() / 2];
  }

  // Returns the counters of the call's first kernels.
  std::vector<Params> count(const TracedCall& traced) {
    const Operations launches = launches_in(traced.operations);
    if (launches.empty()) return {};
    if (!os::environment("ASSAY_NO_COUNTERS").empty()) throw gpu::Unavailable("ASSAY_NO_COUNTERS is set");
    require_the_whole_card();
    if (traced.has_graph)
      throw gpu::Unavailable("they cannot be read in a graph, so launch the kernels directly");
    if (traced.overlaps_streams) {
      throw gpu::Unavailable(
          "counting runs one kernel at a time, and these run side by side, so one might wait for another. "
          "Put "
          "them on one stream");
    }
    const auto prepare = [this] {
      reset();
      flush(workload_.cache);
      device_.synchronize();
    };
    const std::size_t wanted = launches_to_count(launches);
    std::vector<Params> counters = gpu::read_counters(device_.info(), wanted, prepare, [this] {
      workload_.call();
      device_.synchronize();
    });
    const auto is_same = [](const Params& own, const gpu::Operation& launch) {
      return Readings(own)[gpu::counter::blocks] == blocks_of(launch.kernel.value_or(Kernel()));
    };
    if (counters.size() != wanted || !std::equal(counters.begin(), counters.end(), launches.begin(), is_same))
      throw gpu::Unavailable("they need several calls that launch the same kernels, and these differed");
    return counters;
  }

  // The driver watches the whole card, so the loop can have nothing but calls in it.
  Params watch() {
    require_the_whole_card();
    if (resets_on_gpu_ || workload_.reset_blocks || preparation_)
      throw gpu::Unavailable("a loop of calls would have their resets in it too");
    const double batch = std::clamp(seconds_a_batch * 1e6 / std::max(microseconds_, 1.0), 1.0, 100.0);
    session_.warm_up();
    return gpu::read_activity(device_.info(), [&](double seconds) {
      for (const double start = device_.seconds(); device_.seconds() - start < seconds;) {
        os::throw_if_interrupted();
        for (int i = 0; i < static_cast<int>(batch); ++i) {
          workload_.reset();
          workload_.call();
        }
        device_.synchronize();
      }
    });
  }

 private:
  // The readings would have the other work in them, and each of the profiler's many steps would wait its
  // turn.
  void require_the_whole_card() const {
    if (is_disturbed_) throw gpu::Unavailable("other work is using the GPU");
  }

  void reset() {
    os::throw_if_interrupted();
    session_.warm_up();
    if (preparation_) {
      preparation_();
      device_.synchronize();
    }
    workload_.reset();
    device_.synchronize();
  }

  void flush(Cache cache) {
    if (cache == Cache::hot) return;
    device_.unpin_cache();
    device_.flush_cache();
  }

  TracedCall trace_one(gpu::Trace& trace, Cache cache) {
    reset();
    for (const gpu::Operation& own : trace.take()) resets_on_gpu_ |= !own.is_engines && !own.is_mark;
    flush(cache);
    {
      std::optional<Hold> hold;
      if (can_hold_) hold.emplace(device_);
      trace.mark();
      workload_.call();
      trace.mark();
    }
    device_.synchronize();
    session_.note_activity();
    return call_in(trace.take());
  }

  Session& session_;
  gpu::Device& device_;
  const Workload& workload_;
  const std::function<void()>& preparation_;
  double microseconds_;
  bool can_hold_;  // only a call that does not wait for the device has a time on the host
  bool is_disturbed_;
  bool resets_on_gpu_ = false;
};

// The launches that were not counted are taken to be like the others of their kernel.
std::vector<KernelProfile> kernels_of(const Operations& launches, const std::vector<Params>& counters) {
  std::map<Shape, KernelProfile> by_shape;
  std::map<Shape, int> counted_launches;
  for (std::size_t i = 0; i < launches.size(); ++i) {
    const Shape shape = shape_of(launches[i]);
    const auto [place, is_new] =
        by_shape.try_emplace(shape, KernelProfile{launches[i].kernel.value_or(Kernel())});
    KernelProfile& profile = place->second;
    profile.kernel.launches += is_new ? 0 : 1;
    profile.microseconds += length_of(launches[i]);
    if (i >= counters.size()) continue;
    profile.counters = combined(profile.counters, counters[i]);
    ++counted_launches[shape];
  }
  std::vector<KernelProfile> kernels;
  kernels.reserve(by_shape.size());
  for (auto& [shape, profile] : by_shape) {
    profile.counters =
        scaled(profile.counters, 1.0 * profile.kernel.launches / std::max(1, counted_launches[shape]));
    std::string& name = profile.kernel.name;
    if (name.rfind("_Z", 0) == 0) name = os::demangle(name.c_str());
    kernels.push_back(std::move(profile));
  }
  std::stable_sort(kernels.begin(), kernels.end(),
                   [](const auto& a, const auto& b) { return a.microseconds > b.microseconds; });
  return kernels;
}

// Runs a step, and returns whether it could. If not, the profile says why.
bool attempt(Profile& profile, const char* code, const char* loss, const std::function<void()>& step) {
  try {
    step();
    return true;
  } catch (const gpu::Unavailable& reason) {
    profile.unseen.push_back({code, formatted("{}: {}.", loss, reason.what())});
    return false;
  }
}

// The trace slows a kernel of many short blocks, and times no prefetches or kernels that the device launches.
void fit_to(double timed_microseconds, Profile& profile) {
  constexpr double slack_microseconds = 10;
  if (timed_microseconds > 1.25 * profile.microseconds + slack_microseconds) {
    profile.unseen.push_back({"untraced_time", formatted("The trace accounts for only {:.0f}% of the time.",
                                                         100 * profile.microseconds / timed_microseconds)});
    profile.microseconds = timed_microseconds;
  }
  const double factor = std::min(1.0, ratio(timed_microseconds, profile.microseconds));
  profile.microseconds *= factor;
  profile.gap_microseconds *= factor;
  profile.copy_microseconds *= factor;
  if (profile.hot_microseconds) *profile.hot_microseconds *= factor;
  for (KernelProfile& kernel : profile.kernels) kernel.microseconds *= factor;
}

}  // namespace

Profile profile_of(Session& session, const Workload& workload, const Replays& replays, const Record& timed) {
  Profile profile;
  if (workload.on_host_clock) {
    profile.unseen.push_back(
        {"host_clock", "It is timed on the host's clock, and only work on the GPU is explained."});
    return profile;
  }
  Replay replay(session, workload, replays.preparation, timed);
  TracedCall call;
  if (!attempt(profile, "no_trace", "Its kernels were not seen",
               [&] { call = replay.trace(workload.cache); }))
    return profile;
  profile.microseconds = call.microseconds;
  profile.gap_microseconds = call.gap_microseconds;
  profile.empty_kernel_microseconds = call.empty_kernel_microseconds;
  profile.operations = static_cast<int>(call.operations.size());
  for (const gpu::Operation& operation : call.operations)
    profile.copy_microseconds += operation.kernel ? 0 : length_of(operation);

  std::vector<Params> counters;
  const auto count = [&] {
    Workload direct = workload;
    if (replays.uncaptured) direct.call = replays.uncaptured;
    Replay counted(session, direct, replays.preparation, timed);
    if (replays.uncaptured) call = counted.trace(workload.cache);
    counters = counted.count(call);
  };
  if (!attempt(profile, "no_counters", "Coalescing, bank conflicts, divergence and atomics need counters",
               count)) {
    if (workload.cache == Cache::cold) {
      attempt(profile, "no_trace", "A call from a hot cache was not seen",
              [&] { profile.hot_microseconds = replay.trace(Cache::hot).microseconds; });
    }
    attempt(profile, "no_activity", "The use of each unit was not seen",
            [&] { profile.activity = replay.watch(); });
  }
  const Operations launches = launches_in(call.operations);
  profile.kernels = kernels_of(launches, counters);
  fit_to(timed.value("time").value_or(0), profile);
  if (!counters.empty() && counters.size() < launches.size()) {
    profile.unseen.push_back(
        {"uncounted_launches",
         formatted("The first {} of {} launches were counted, and stand for later ones of the same kernels.",
                   counters.size(), launches.size())});
  }
  return profile;
}

}  // namespace assay::measure
