#include "harness/case_run.hpp"

#include <stdexcept>
#include <utility>

#include "base/os/signals.hpp"
#include "base/text.hpp"
#include "base/words.hpp"
#include "measure/explain/diagnosis.hpp"
#include "measure/pipeline.hpp"

namespace assay::detail {

CaseRun::CaseRun(CaseContext& context, const harness::Observer& observer)
    : device(context.session.device()),
      subject(context.subject),
      options(context.options),
      checks(device.memory()),
      buffers(device, checks, context.memory),
      tally(device.info().peaks),
      tuning(subject.params, options.every_point),
      context_(context),
      observer_(observer) {}

void CaseRun::pause_at(Measurement kind, const Params& point, PauseHandler on_reached) {
  pause_ = {kind, to_string(point), std::move(on_reached)};
}

void CaseRun::require_not_measured(const char* what) const {
  if (kind_) throw std::logic_error(formatted("{} must come before measure(), variant() or sweep()", what));
}

void CaseRun::require_sound(Measurement kind, const Params& point) const {
  if (kind_ && (kind != kind_ || kind == Measurement::single)) {
    throw std::logic_error(
        "measure() is called once in a case: use an axis, or variant() or sweep() alone, for more");
  }
  const bool is_repeated = points_seen_.count(to_string(point)) > 0;
  if (kind == Measurement::variant) {
    const std::string name = point.front().value.to_string();
    if (name.empty()) throw std::invalid_argument("a variant needs a name");
    if (is_repeated) throw std::invalid_argument("two variants are named " + in_quotes(name));
    if (find(subject.params, "variant") != nullptr)
      throw std::invalid_argument("a case with variants cannot have a parameter named 'variant'");
  } else if (kind == Measurement::tuning_point) {
    if (point.empty()) throw std::invalid_argument("a tuning point needs a parameter");
    for (const auto& param : point) {
      if (find(subject.params, param.name) != nullptr || find(point, param.name) != &param.value)
        throw std::invalid_argument("sweep() repeats the name '" + param.name + "'");
    }
    if (is_repeated) throw std::invalid_argument("sweep() repeats " + to_string(point));
  }
}

measure::CheckedWorkload CaseRun::checked_workload(const Callback<void>& call) {
  measure::CheckedWorkload checked{{}, checks};
  measure::Workload& workload = checked.workload;
  workload.call = [&] { call(); };
  workload.reset = [this] {
    buffers.note_call();
    buffers.restore_inouts();
    for (const auto& reset : resets) reset();
  };
  workload.cache = options.cache.value_or(cache);
  // A user's reset may write from the host or on another stream, and would then overtake queued calls unseen.
  workload.reset_blocks = !resets.empty();
  workload.on_host_clock = on_host_clock;
  workload.is_judged_by_its_mean = observer_.reports_the_mean;
  checked.user_arrays = observer_.user_arrays;
  checked.before_verifying = [this] {
    buffers.note_call();
    observer_.before_verifying(checks);
  };
  checked.before_timing = observer_.before_timing;
  checked.try_other_inputs = [this](const measure::Workload& timed, Record& record) {
    for (harness::Verification& verification : verifications) verification.try_draws(timed, checks, record);
  };
  return checked;
}

double CaseRun::measure(Measurement kind, const Params& point, const Callback<void>& call,
                        const Callback<void>* baseline) {
  os::throw_if_interrupted();
  require_sound(kind, point);
  points_seen_.insert(to_string(point));
  if (!std::exchange(kind_, kind)) buffers.settle();
  if (pause_) {
    pass_or_pause(point, call);
  } else if (kind == Measurement::variant) {
    variant_names.push_back(point.front().value.to_string());
  } else if (kind == Measurement::tuning_point) {
    measure_point(point, call);
  } else {
    return measure_once(call, baseline);
  }
  return 0;
}

double CaseRun::measure_once(const Callback<void>& call, const Callback<void>* baseline) {
  std::vector<measure::CheckedWorkload> workloads = {checked_workload(call)};
  if (baseline != nullptr)
    workloads.emplace_back(checked_workload(*baseline)).checking = measure::Checking::before_and_after;
  const std::vector<Record> records = measure::measure(context_.session, std::move(workloads), subject,
                                                       options, measure::until_known(options));
  Record record = records.front();
  record.disturbed |= records.back().disturbed;
  if (!record.failed() && records.back().failed()) {
    record = records.back();
    record.message = "in the baseline: " + record.message;
  }
  latest_microseconds = record.value("time").value_or(0);
  measured_ = record;  // its rates wait for the end, since counts may follow the call
  return latest_microseconds > 0 ? latest_microseconds / records.back().value("time").value_or(0) : 0;
}

void CaseRun::measure_point(const Params& point, const Callback<void>& call) {
  Record record = subject;
  record.params.insert(record.params.end(), point.begin(), point.end());
  record.sweep_point = true;
  measure::CheckedWorkload workload = checked_workload(call);
  if (observer_.seconds_checking_a_point) {
    workload.checking_seconds = [best = tuning.best_microseconds(), full = workload.checking_seconds,
                                 brief = *observer_.seconds_checking_a_point](double time) {
      return time > best ? brief : full(time);
    };
  }

  context_.unfinished_point = point;
  if (options.every_point) {
    record = measure::measure(context_.session, {workload}, record, options, measure::until_known(options))
                 .front();
  } else {
    Options screening = options;
    screening.max_seconds = observer_.seconds_timing_a_point.value_or(options.max_seconds);
    screening.sustained_seconds = 0;  // only the best point gets these two
    screening.explain = false;
    measure::StoppingRule rule = measure::until_known(screening);
    if (options.trials == 0) rule = measure::pruning_above(tuning.clearly_slow_microseconds(), rule);
    record = measure::measure_variants(context_.session, {workload}, record, screening, rule, Status::skipped)
                 .front()
                 .record;
  }
  context_.unfinished_point.clear();

  latest_microseconds = record.value("time").value_or(0);
  context_.microseconds_at[to_string(point)] = latest_microseconds;
  record = with_rates(record);
  tuning.add(record);
  observer_.on_record(record);
}

// A variant keeps the counts that came before it, and gets those that follow the last variant.
void CaseRun::pass_or_pause(const Params& point, const Callback<void>& call) {
  if (pause_ && pause_->kind == kind_ && pause_->point == to_string(point)) {
    tally_at_pause_ = tally;
    pause_->on_reached(checked_workload(call));
  } else if (tally_at_pause_) {
    tally = *tally_at_pause_;
  }
  if (kind_ == Measurement::tuning_point) latest_microseconds = context_.microseconds_at[to_string(point)];
}

Record CaseRun::with_rates(Record record) const {
  const harness::Tally& counts =
      tally_at_pause_ && kind_ == Measurement::tuning_point ? *tally_at_pause_ : tally;
  counts.add_to(record, buffers.counted_bytes());
  measure::diagnose(record, device.info());
  return record;
}

std::optional<Record> CaseRun::outcome() const {
  return measured_ ? with_rates(*measured_) : tuning.summary();
}

}  // namespace assay::detail
