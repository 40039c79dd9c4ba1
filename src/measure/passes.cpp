#include "measure/passes.hpp"

#include <algorithm>
#include <cmath>
#include <memory>
#include <optional>
#include <utility>

#include "base/numbers.hpp"
#include "base/text.hpp"
#include "measure/explain/profile.hpp"
#include "measure/timing/other_streams.hpp"
#include "measure/timing/statistics.hpp"
#include "measure/timing/sustained.hpp"
#include "measure/work.hpp"

namespace assay::measure {
namespace {

// A fault in one call of five then escapes less than once in a thousand runs.
constexpr std::size_t wanted_checked_calls = 32;

constexpr std::size_t calls_to_confirm = 3;

// A capture records only the streams that the call has joined to its own. Work on any other runs at once, and
// would be missing from every replay.
void capture_graph(gpu::Device& device, Workload& workload, Timer timer, Record& record) {
  // Libraries allocate and load on first use, which a capture forbids.
  workload.reset();
  workload.call();
  device.synchronize();
  bool leaves_work_out = leaves_work_on_other_streams(device, workload);
  std::unique_ptr<gpu::Trace> trace;
  try {
    if (timer != Timer::events) trace = device.start_trace();
  } catch (const gpu::Unavailable&) {  // NOLINT(bugprone-empty-catch): the sampler says why there is none
  }
  if (!trace && !leaves_work_out) leaves_work_out = is_longer_with_other_streams(device, workload, false);
  const std::function<void()> replay = device.capture(workload.call);
  device.synchronize();
  leaves_work_out = leaves_work_out || (trace && !trace->take().empty());
  if (!leaves_work_out) {
    workload.call = replay;
    return;
  }
  record.warn("no_graph",
              "the call uses a stream that it does not join to its own, so a graph would lack that work; it "
              "was timed without one");
}

}  // namespace

Passes::Passes(Session& session, CheckedWorkload subject, Record blank)
    : session_(session),
      device_(session.device()),
      subject_(std::move(subject)),
      checker_(device_, subject_),
      record_(std::move(blank)) {
  record_.cache = workload().cache == Cache::cold ? "cold" : "hot";
  if_wrong_ = record_;
}

std::vector<gpu::Region> Passes::lasting_memory() const {
  std::vector<gpu::Region> regions = subject_.checks.guards.inputs();
  regions.insert(regions.end(), subject_.checks.counters().begin(), subject_.checks.counters().end());
  if (subject_.user_arrays == nullptr) return regions;
  for (const NamedArray& array : subject_.user_arrays->call().named) regions.push_back(array.region);
  return regions;
}

void Passes::stop(Status status, const std::string& message) {
  if_wrong_.status = status;
  if_wrong_.checked = status == Status::wrong;
  if_wrong_.message = message;
}

void Passes::check_before_timing(const Options& options) {
  step([&] {
    met_rebound_names_ = user_call() != nullptr && !user_call()->rebindings().empty();
    if (is_thorough()) checker_.check_before_any_call();
    if (options.graph) uncaptured_ = workload().call;
    if (options.graph) capture_graph(device_, subject_.workload, options.timer, record_);
    if_wrong_ = record_;
    subject_.workload.may_use_other_streams = checker_.check_first_call(options.profile);
    add_warnings(record_, subject_.checks.warnings());
    if_wrong_ = record_;
    record_.checked = !subject_.checks.empty();
    if (!options.profile) subject_.before_timing();
  });
}

void Passes::check_another_call() {
  step([&] {
    checker_.check_call(Cache::hot);
    checker_.verify_guards();
    checker_.verify_input_names(met_rebound_names_);
  });
}

void Passes::check_names(Sampler& sampler) {
  verify(sampler, &Checker::verify_outputs);
  sampler.untimed([&] { step([&] { checker_.verify_input_names(met_rebound_names_); }); });
}

bool Passes::needs_timing_with_poison(Sampler& sampler, const Timing& timing, bool has_company) {
  if (subject_.checking == Checking::before) return false;
  verify(sampler, &Checker::verify_outputs, has_company);
  const bool is_suspect = is_thorough() && works_harder_when_checked(sampler, median(timing.microseconds));
  sampler.prepare_calls(is_suspect ? poisoning() : nullptr, workload().cache);
  poisons_timed_calls_ = is_suspect;
  return is_suspect;
}

Timing Passes::with_skipped_work(Sampler& sampler, const Timing& first, Timing poisoned, bool has_company) {
  if (!poisons_timed_calls_) return first;
  verify(sampler, &Checker::verify_call, has_company);
  const double time = median(first.microseconds);
  if (!is_grossly_longer(median(poisoned.microseconds), time, workload().on_host_clock)) return first;
  skips_work_ = true;
  record_.warn("skips_work",
               formatted("the call takes only {} us while its outputs hold an earlier answer, so they were "
                         "poisoned before each timed call",
                         four_digits(time)));
  return poisoned;
}

void Passes::note_timing(const Sampler& sampler, const Timing& timing) {
  queues_calls_ = sampler.queues_calls();
  subject_.workload.may_use_other_streams |= sampler.uses_other_streams();
  record_.timer = sampler.timer_name();
  record_.kernels = sampler.kernels();
  record_.throttle_reasons = sampler.conditions().throttle_reasons();
  record_.disturbed = sampler.disturbed();
  record_.undecided = sampler.misses_work();
  add_warnings(record_, sampler.warnings());
  add_warnings(record_, timing.warnings);
  add_timing(record_, timing.microseconds);
  if (const auto on_host = sampler.host_microseconds())
    add_metrics(record_, Metric::Role::statistic, {{"host_time", to_nanosecond(*on_host), "us"}});
  add_metrics(record_, Metric::Role::condition, sampler.conditions().metrics());
  is_pruned_ = timing.is_pruned;
}

void Passes::check_after_timing(const Options& options, bool is_variant) {
  const bool tries_the_checks = is_thorough() && !subject_.checks.empty();
  step([&] {
    if (options.sustained_seconds > 0 && !options.profile) time_sustained(options.sustained_seconds);
    if (tries_the_checks && !options.profile) repeat_checked_calls();
    if (!options.profile) checker_.verify_guards();
    if (tries_the_checks) checker_.verify_input_names(is_variant);
    const std::optional<std::string> doubt = tries_the_checks ? checker_.why_unproven() : std::nullopt;
    if (doubt) {
      record_.checked = false;
      record_.undecided = true;
      record_.warn("proves_nothing", "a pass proves nothing: " + *doubt);
    }
    if (tries_the_checks && !options.profile) subject_.try_other_inputs(workload(), record_);
    if (options.explain && !options.profile)
      record_.profile =
          profile_of(session_, workload(), {skips_work_ ? poisoning() : nullptr, uncaptured_}, record_);
  });
}

std::function<void()> Passes::poisoning() {
  return [this] { checker_.poison(); };
}

void Passes::step(const std::function<void()>& action) {
  try {
    if (!is_wrong()) action();
  } catch (const WrongResult& wrong) {
    stop(Status::wrong, wrong.message);
  }
}

void Passes::verify(Sampler& sampler, void (Checker::*check)(), bool calls_first) {
  if (calls_first && !is_wrong()) sampler.trial_times(1);
  sampler.untimed([&] { step([&] { (checker_.*check)(); }); });
}

bool Passes::works_harder_when_checked(Sampler& sampler, double time) {
  const bool on_host_clock = workload().on_host_clock;
  const auto time_checked_call = [&](Cache cache) {
    if (is_wrong()) return 0.0;
    sampler.prepare_calls(poisoning(), cache);
    const Samples taken = sampler.take(1);
    verify(sampler, &Checker::verify_call);
    return taken.empty() ? 0 : taken.front();
  };
  if (!is_grossly_longer(time_checked_call(workload().cache), time, on_host_clock)) return false;
  // Poisoning can cool a hot cache and the clock can fall, so both kinds of call are timed anew, and cold.
  double least_checked = HUGE_VAL;
  for (std::size_t i = 0; i < calls_to_confirm; ++i)
    least_checked = std::min(least_checked, time_checked_call(Cache::cold));
  sampler.prepare_calls(nullptr, Cache::cold);
  const Samples unchecked = sampler.take(calls_to_confirm);
  return !unchecked.empty() && is_grossly_longer(least_checked, median(unchecked), on_host_clock);
}

void Passes::time_sustained(double seconds) {
  if (workload().on_host_clock || skips_work_) return;
  add_metrics(record_, Metric::Role::result, sustain(session_, workload(), checker_.has_reset(), seconds));
  checker_.verify_outputs();
}

void Passes::repeat_checked_calls() {
  double seconds_a_call = record_.value("time").value_or(0) / 1e6;
  const double start = device_.seconds();
  const double allowed = is_pruned_ ? 0 : subject_.checking_seconds(seconds_a_call * 1e6);
  const double deadline = start + allowed - seconds_a_call * static_cast<double>(checker_.checked_calls());
  for (std::size_t i = 0;
       checker_.checked_calls() < wanted_checked_calls && device_.seconds() + seconds_a_call <= deadline;
       ++i) {
    const bool back_to_back = i % 8 == 6 && queues_calls_ && !checker_.has_reset();
    checker_.check_call(i % 2 == 0 ? Cache::hot : workload().cache, back_to_back);
    seconds_a_call = (device_.seconds() - start) / static_cast<double>(i + 1);
  }
  session_.note_activity();
  add_metrics(record_, Metric::Role::statistic, {{"checked_calls", checker_.checked_calls(), ""}});
  if (const auto same = checker_.same_bits())
    add_metrics(record_, Metric::Role::statistic, {{"same_bits", *same, ""}});
}

}  // namespace assay::measure
