#include "measure/pipeline.hpp"

#include <algorithm>
#include <deque>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>

#include "base/os/host.hpp"
#include "measure/checking/snapshot.hpp"
#include "measure/passes.hpp"
#include "measure/timing/host_stopwatch.hpp"
#include "measure/timing/statistics.hpp"
#include "measure/work.hpp"

namespace assay::measure {
namespace {

// Workloads take turns this short, so that a change of clock or temperature meets them all alike.
constexpr std::size_t calls_a_turn = 4;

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

std::vector<Passes*> right_ones(std::deque<Passes>& subjects) {
  std::vector<Passes*> right;
  for (Passes& subject : subjects) {
    if (!subject.is_wrong()) right.push_back(&subject);
  }
  return right;
}

// Returns whether the samples are too quick for a cold cache. Lines that one workload pins serve the others
// too.
bool start_unpinning(std::deque<Sampler>& samplers, const std::vector<Timing>& timings) {
  for (std::size_t i = 0; i < samplers.size(); ++i) {
    const Samples& times = timings[i].microseconds;
    if (times.empty() || !samplers[i].gains_from_pinned_lines(median(times))) continue;
    for (Sampler& sampler : samplers) sampler.unpin_before_each_call();
    return true;
  }
  return false;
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

// Likewise, a variant's timed calls may have given a name that they all use another array.
bool stop_those_that_rebind(const std::vector<Passes*>& subjects, std::deque<Sampler>& samplers,
                            std::size_t calls) {
  const UserCall* shared = subjects.front()->user_call();
  if (shared == nullptr || !shared->names_have_changed()) return false;
  for (std::size_t i = 0; i < subjects.size(); ++i) {
    shared->restore_names();
    samplers[i].trial_times(calls);
    subjects[i]->check_names(samplers[i]);
  }
  shared->restore_names();
  return true;
}

// With a snapshot, this can return false. It has then timed none, and may have stopped some workloads.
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
  // Primbench's rule cannot start again, so one call must show whether it gains from pinned lines.
  if (Sampler& only = samplers.front();
      only.workload().is_judged_by_its_mean && only.may_gain_from_pinned_lines())
    start_unpinning(samplers, {{only.trial_times(1)}});
  std::vector<Timing> timings = sample();
  if (subjects.front()->is_thorough() && start_unpinning(samplers, timings)) timings = sample();
  const std::size_t calls_alone = 2 * timings.front().microseconds.size();
  if (snapshot != nullptr && has_company &&
      (stop_those_that_rebind(subjects, samplers, calls_alone) ||
       stop_those_that_do_damage(subjects, samplers, calls_alone, *snapshot)))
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
    if (const UserCall* call = wrong.user_call()) call->restore_names();
    if (has_company && wrong.guards().verify())
      throw std::runtime_error(wrong.record().message + "; there was no room for a copy to restore it from");
  };

  for (Passes& subject : subjects) {
    check_alone(session.device(), subject, options, if_refused);
    if (has_company && !options.profile) subject.check_another_call();
    if (subject.is_wrong()) {
      repair_after(subject);
      continue;
    }
    if (const UserCall* call = subject.user_call()) call->keep_names();
    // Otherwise the next would find a right answer there.
    if (&subject != &subjects.back()) snapshot.restore(subject.outputs());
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
