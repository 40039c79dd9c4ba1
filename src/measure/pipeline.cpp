#include "measure/pipeline.hpp"

#include <algorithm>
#include <cmath>
#include <deque>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>

#include "base/numbers.hpp"
#include "base/os/host.hpp"
#include "base/text.hpp"
#include "measure/checking/snapshot.hpp"
#include "measure/explain/profile.hpp"
#include "measure/timing/host_stopwatch.hpp"
#include "measure/timing/sustained.hpp"
#include "measure/work.hpp"

namespace assay::measure {
namespace {

// A fault in one call of five then escapes less than once in a thousand runs.
constexpr std::size_t wanted_checked_calls = 32;

constexpr std::size_t calls_to_confirm = 3;
// Workloads take turns this short, so that a change of clock or temperature meets them all alike.
constexpr std::size_t calls_a_turn = 4;

void add_warnings(Record& record, const std::vector<Warning>& warnings) {
  for (const Warning& warning : warnings) record.warn(warning.code, warning.text);
}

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

// The host's clock is far noisier than the GPU's.
bool is_grossly_longer(double time, double than, bool on_host_clock) {
  return on_host_clock ? time > 2 * than + 50 : time > 1.2 * than + 1;
}

// The host can stall for longer than a whole measurement takes. A few quick samples among slow ones show it.
std::vector<Timing> sample_past_stalls(const StoppingRule& rule, const SampleSource& source) {
  const auto has_stalled = [](const std::vector<Timing>& timings) {
    return std::any_of(timings.begin(), timings.end(), [](const Timing& timing) {
      const Summary summary = summarize(timing.microseconds);
      return is_grossly_longer(summary.median, summary.minimum, true);
    });
  };
  const std::vector<Timing> first = rule(source);
  return has_stalled(first) ? rule(source) : first;
}

Samples take_turn(Sampler& sampler, std::size_t calls) {
  if (sampler.workload().cache == Cache::hot) sampler.trial_times(1);  // brings its data back
  return sampler.take(calls);
}

// Returns the times of this many calls from each sampler. Each round starts with another sampler.
std::vector<Samples> take_in_rounds(std::deque<Sampler>& samplers, std::size_t calls, std::size_t& round) {
  if (samplers.size() == 1) return {samplers.front().take(calls)};
  std::vector<Samples> samples(samplers.size());
  for (std::size_t done = 0; done < calls; done += calls_a_turn, ++round) {
    for (std::size_t turn = 0; turn < samplers.size(); ++turn) {
      const std::size_t i = (round + turn) % samplers.size();
      const Samples taken = take_turn(samplers[i], std::min(calls_a_turn, calls - done));
      samples[i].insert(samples[i].end(), taken.begin(), taken.end());
    }
  }
  return samples;
}

// One workload's way through the passes. Once it has been found wrong or stopped, it takes no more steps.
class Passes {
 public:
  Passes(Session& session, CheckedWorkload subject, Record blank)
      : session_(session),
        device_(session.device()),
        subject_(std::move(subject)),
        checker_(device_, subject_),
        record_(std::move(blank)) {
    record_.cache = workload().cache == Cache::cold ? "cold" : "hot";
    if_wrong_ = record_;
  }

  const Workload& workload() const { return subject_.workload; }
  bool is_wrong() const { return if_wrong_.status != Status::ok; }
  const Record& record() const { return is_wrong() ? if_wrong_ : record_; }
  Measured measured() const { return {record(), is_wrong() ? Samples() : rounds_}; }
  Guards& guards() { return subject_.checks.guards; }
  std::vector<gpu::Region> outputs() { return checker_.outputs(); }
  bool skips_work() const { return skips_work_; }

  // Returns the memory that the next call or check relies on, and that a wrong call may have spoiled.
  std::vector<gpu::Region> lasting_memory() const {
    std::vector<gpu::Region> regions = subject_.checks.guards.inputs();
    regions.insert(regions.end(), subject_.checks.counters().begin(), subject_.checks.counters().end());
    if (subject_.user_arrays == nullptr) return regions;
    for (const NamedArray& array : subject_.user_arrays->call().named) regions.push_back(array.region);
    return regions;
  }

  void stop(Status status, const std::string& message) {
    if_wrong_.status = status;
    if_wrong_.checked = status == Status::wrong;
    if_wrong_.message = message;
  }

  void check_before_timing(const Options& options) {
    step([&] {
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

  // Work in place on an input shows only in a later call, and must show before other workloads meet it.
  void check_another_call() {
    step([&] {
      checker_.check_call(Cache::hot);
      checker_.verify_guards();
    });
  }

  void check_guards(Sampler& sampler) { verify(sampler, &Checker::verify_guards); }

  // Checks what the timed calls left. If checked calls seem slower than those, this returns true, and the
  // sampler poisons the outputs before each call from now on.
  bool needs_timing_with_poison(Sampler& sampler, const Timing& timing, bool has_company) {
    if (subject_.checking == Checking::before) return false;
    verify(sampler, &Checker::verify_outputs, has_company);
    const bool is_suspect = is_thorough() && works_harder_when_checked(sampler, median(timing.microseconds));
    sampler.prepare_calls(is_suspect ? poisoning() : nullptr, workload().cache);
    poisons_timed_calls_ = is_suspect;
    return is_suspect;
  }

  // Returns the timing that counts: the one with poison, if that shows work which the first one skipped.
  Timing with_skipped_work(Sampler& sampler, const Timing& first, Timing poisoned, bool has_company) {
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

  void note_timing(const Sampler& sampler, const Timing& timing) {
    queues_calls_ = sampler.queues_calls();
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

  void note_rounds(const Samples& rounds) { rounds_ = rounds; }

  void check_after_timing(const Options& options, bool is_variant = false) {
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

 private:
  bool is_thorough() const { return subject_.checking == Checking::thorough; }

  std::function<void()> poisoning() {
    return [this] { checker_.poison(); };
  }

  void step(const std::function<void()>& action) {
    try {
      if (!is_wrong()) action();
    } catch (const WrongResult& wrong) {
      stop(Status::wrong, wrong.message);
    }
  }

  // Another workload may have written the same outputs since this one's last call.
  void verify(Sampler& sampler, void (Checker::*check)(), bool calls_first = false) {
    if (calls_first && !is_wrong()) sampler.trial_times(1);
    sampler.untimed([&] { step([&] { (checker_.*check)(); }); });
  }

  // Times one checked call, and only if that is slow does it make more.
  bool works_harder_when_checked(Sampler& sampler, double time) {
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

  // The loop poisons nothing, so a call that skips work on finding an earlier answer cannot be timed in it.
  void time_sustained(double seconds) {
    if (workload().on_host_clock || skips_work_) return;
    add_metrics(record_, Metric::Role::result, sustain(session_, workload(), checker_.has_reset(), seconds));
    checker_.verify_outputs();
  }

  // Many races show only when loads return quickly, so a cold case is checked from a warm cache too.
  void repeat_checked_calls() {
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

  Session& session_;
  gpu::Device& device_;
  CheckedWorkload subject_;
  Checker checker_;
  Record record_;
  Record if_wrong_;  // has nothing that the timing added
  Samples rounds_;
  std::function<void()> uncaptured_;
  bool poisons_timed_calls_ = false;
  bool skips_work_ = false;
  bool is_pruned_ = false;
  bool queues_calls_ = false;
};

std::vector<Passes*> right_ones(std::deque<Passes>& subjects) {
  std::vector<Passes*> right;
  for (Passes& subject : subjects) {
    if (!subject.is_wrong()) right.push_back(&subject);
  }
  return right;
}

// Variants share their inputs and guard bands, so damage from one's timed calls would make them all look
// wrong. If there is any, each repeats its calls alone. Returns whether there was.
bool stop_those_that_do_damage(const std::vector<Passes*>& subjects, std::deque<Sampler>& samplers,
                               std::size_t calls, const Snapshot& snapshot) {
  std::optional<std::string> damage;
  samplers.front().untimed([&] {
    for (std::size_t i = 0; i < subjects.size() && !damage; ++i) damage = subjects[i]->guards().verify();
  });
  if (!damage) return false;
  const auto repair = [&] {
    for (Passes* subject : subjects) {
      subject->guards().paint_bands(Poison::large);
      snapshot.restore(subject->guards().inputs());
    }
  };
  for (std::size_t i = 0; i < subjects.size(); ++i) {
    samplers[i].untimed(repair);
    samplers[i].trial_times(calls);
    subjects[i]->check_guards(samplers[i]);
  }
  samplers.front().untimed(repair);
  if (std::any_of(subjects.begin(), subjects.end(), std::mem_fn(&Passes::is_wrong))) return true;
  for (Passes* subject : subjects)
    subject->stop(Status::wrong, "one of the variants is wrong, but none was when it ran alone: " + *damage);
  return true;
}

// With a snapshot, this can return false. It has then stopped some workloads, and has timed none.
bool time_together(Session& session, const std::vector<Passes*>& subjects, Timer asked,
                   const StoppingRule& rule, const Snapshot* snapshot = nullptr) {
  const bool on_host_clock = subjects.front()->workload().on_host_clock;
  const bool has_company = subjects.size() > 1;
  SharedTimer timer(session, asked);
  std::deque<Sampler> samplers;
  for (const Passes* subject : subjects) samplers.emplace_back(session, subject->workload(), timer);
  timer.start(on_host_clock);

  std::size_t round = 0;
  SampleSource source{[&](std::size_t calls) { return take_in_rounds(samplers, calls, round); },
                      [&] { return session.device().seconds(); }, samplers.size()};
  source.take_turn = [&](std::size_t i, std::size_t calls) { return take_turn(samplers[i], calls); };
  for (Sampler& sampler : samplers) {
    sampler.make_first_call();
    source.rough_microseconds += sampler.rough_microseconds();
  }
  for (Sampler& sampler : samplers) {
    if (asked == Timer::automatic && !on_host_clock) sampler.leave_trace_if_unfit();
  }

  const auto sample = [&] { return on_host_clock ? sample_past_stalls(rule, source) : rule(source); };
  const std::vector<Timing> timings = sample();
  if (snapshot != nullptr && has_company &&
      stop_those_that_do_damage(subjects, samplers, 2 * timings.front().microseconds.size(), *snapshot))
    return false;
  bool needs_poison = false;
  for (std::size_t i = 0; i < subjects.size(); ++i)
    needs_poison |= subjects[i]->needs_timing_with_poison(samplers[i], timings[i], has_company);
  const std::vector<Timing> poisoned = needs_poison ? sample() : timings;
  for (std::size_t i = 0; i < subjects.size(); ++i) {
    subjects[i]->note_timing(
        samplers[i], subjects[i]->with_skipped_work(samplers[i], timings[i], poisoned[i], has_company));
  }
  // Only times from the same rounds can be paired.
  const bool any_skips_work = std::any_of(subjects.begin(), subjects.end(), std::mem_fn(&Passes::skips_work));
  for (std::size_t i = 0; i < subjects.size(); ++i)
    subjects[i]->note_rounds((any_skips_work ? poisoned : timings)[i].rounds);
  return true;
}

// An exception that leaves the device usable costs only this workload.
void check_alone(gpu::Device& device, Passes& subject, const Options& options, Status if_refused) {
  try {
    subject.check_before_timing(options);
  } catch (const std::exception& error) {
    if (!device.usable()) throw;
    const bool is_refused = dynamic_cast<const gpu::Error*>(&error) != nullptr;
    subject.stop(is_refused ? if_refused : Status::error, error.what());
  }
}

}  // namespace

std::vector<Record> measure(Session& session, std::vector<CheckedWorkload> workloads, const Record& blank,
                            const Options& options, const StoppingRule& rule) {
  std::deque<Passes> subjects;
  for (CheckedWorkload& workload : workloads)
    subjects.emplace_back(session, std::move(workload), blank).check_before_timing(options);
  const std::vector<Passes*> right = right_ones(subjects);
  if (!options.profile && !right.empty()) time_together(session, right, options.timer, rule);
  std::vector<Record> records;
  for (Passes& subject : subjects) {
    subject.check_after_timing(options);
    records.push_back(subject.record());
  }
  return records;
}

std::vector<Measured> measure_variants(Session& session, std::vector<CheckedWorkload> workloads,
                                       const Record& blank, const Options& options, const StoppingRule& rule,
                                       Status if_refused) {
  std::deque<Passes> subjects;
  std::vector<gpu::Region> lasting;
  for (CheckedWorkload& workload : workloads) {
    const auto regions = subjects.emplace_back(session, std::move(workload), blank).lasting_memory();
    lasting.insert(lasting.end(), regions.begin(), regions.end());
  }
  const bool has_company = subjects.size() > 1;
  const Snapshot snapshot(session.device(), lasting);
  const auto repair_after = [&](Passes& wrong) {
    wrong.guards().paint_bands(Poison::large);
    snapshot.restore(wrong.lasting_memory());
    if (has_company && wrong.guards().verify())
      throw std::runtime_error(wrong.record().message + "; there was no room for a copy to restore it from");
  };

  for (Passes& subject : subjects) {
    check_alone(session.device(), subject, options, if_refused);
    if (has_company && !options.profile) subject.check_another_call();
    if (subject.is_wrong()) {
      repair_after(subject);
    } else if (&subject != &subjects.back()) {
      snapshot.restore(subject.outputs());  // or the next would find a right answer there
    }
  }
  for (bool is_timed = options.profile; !is_timed;) {
    const std::vector<Passes*> right = right_ones(subjects);
    is_timed = right.empty() || time_together(session, right, options.timer, rule, &snapshot);
  }
  std::vector<Measured> all;
  for (Passes& subject : subjects) {
    const bool was_wrong = subject.is_wrong();
    subject.check_after_timing(options, has_company);
    if (subject.is_wrong() && (!was_wrong || subject.guards().verify())) repair_after(subject);
    all.push_back(subject.measured());
  }
  return all;
}

Record time_on_host(const std::function<void()>& call, const StoppingRule& rule) {
  const auto take = [&](std::size_t calls) {
    HostStopwatch watch;
    for (std::size_t i = 0; i < calls; ++i) watch.time(call);
    return std::vector<Samples>{watch.samples()};
  };
  const Timing timing = sample_past_stalls(rule, {take, os::steady_seconds}).front();
  Record record;
  record.timer = "host";
  add_warnings(record, timing.warnings);
  add_timing(record, timing.microseconds);
  return record;
}

}  // namespace assay::measure
