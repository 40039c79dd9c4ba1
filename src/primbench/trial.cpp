#include "primbench/trial.hpp"

#include <utility>

#include "base/errors.hpp"
#include "base/os/signals.hpp"
#include "base/streams.hpp"
#include "base/text.hpp"
#include "measure/explain/diagnosis.hpp"
#include "measure/pipeline.hpp"
#include "measure/work.hpp"
#include "primbench/failure.hpp"

namespace primbench {
using namespace assay;
namespace detail {
namespace {

[[noreturn]] void throw_failure(const std::string& message) {
  note_failure(Status::error, message);
  throw Fatal(ExitCode::failed, message + Place::suffix());
}

}  // namespace

Trial::Trial(measure::Session& session, const Request& request, const Specialization& subject,
             Outputs& outputs, double& last_bytes_per_second)
    : session_(session),
      request_(request),
      outputs_(outputs),
      last_bytes_per_second_(last_bytes_per_second),
      row_{subject} {}

void Trial::run_benchmark() {
  const Place place(row_.subject.title());
  try {
    state handle(*this);
    row_.subject.benchmark->run(handle);
    // The next benchmark must not be blamed for what this one left behind. An error that it has dealt with,
    // such as an allocation that did not fit, is forgotten here. A fault is reported.
    if (!session_.device().usable()) session_.device().synchronize();
  } catch (const os::Interrupted&) {
    throw;
  } catch (const Fatal&) {
    throw;
  } catch (const std::exception& error) {
    throw_failure(error.what());
  } catch (...) {
    throw_failure("an exception that is no std::exception was thrown");
  }
}

void Trial::require_items(const char* caller) const {
  if (!has_items_) fail(formatted("state.set_items must be called before state.{}", caller));
}

void Trial::add_bytes(const char* caller, double bytes) {
  require_items(caller);
  // Primbench lets this pass, so it is no error.
  if (has_run_)
    tell(formatted("warning: state.{} after state.run is not counted{}", caller, Place::suffix()));
  row_.bytes += bytes;
}

void Trial::test_and_time(std::function<void()> call) {
  gpu::Device& device = session_.device();
  measure::Checks checks(device.memory());
  if (test_) checks.require([this] { return run_test(); }, {});
  // A failed assertion ends the program, so a test cannot be tried on spoiled outputs.
  measure::CheckedWorkload checked{
      {std::move(call)},
      checks,
      request_.recheck ? measure::Checking::before_and_after : measure::Checking::before};
  measure::Workload& workload = checked.workload;
  if (reset_) workload.reset = reset_;
  workload.reset_blocks = static_cast<bool>(reset_);
  workload.cache = request_.hot ? Cache::hot : Cache::cold;
  workload.call_synchronizes = request_.synchronizes;
  workload.is_judged_by_its_mean = true;
  Options options;
  options.timer = request_.timer;
  options.explain = request_.explain;

  device.synchronize();  // the set-up may use any stream
  row_.record =
      measure::measure(session_, {checked}, {}, options, in_batches(session_, request_, row_.batches))
          .front();
  const Peaks& peaks = device.info().peaks;
  measure::add_rates(row_.record,
                     {{"bandwidth", row_.bytes / 1e9, "GB/s", peaks.bandwidth, request_.hot ? "" : "DRAM"}},
                     peaks);
  measure::diagnose(row_.record, device.info());
  last_bytes_per_second_ = row_.bytes_per_second();
  outputs_.add(row_);
}

std::string Trial::run_test() {
  const Place place(row_.subject.title() +
                    (row_.checked_calls > 0 ? ", after timing; the first call was right" : ""));
  test_();
  session_.device().synchronize();
  ++row_.checked_calls;
  return "";
}

}  // namespace detail

state::state(detail::Trial& trial)
    : stream(trial.session_.device().stream()),
      size(trial.request_.size),
      seed(trial.request_.seed),
      trial_(trial) {}

void state::set_items(std::size_t items) {
  if (std::exchange(trial_.has_items_, true)) detail::fail("state.set_items may be called only once");
  trial_.row_.items = items;
}

void state::add_bytes_read(double bytes) {
  if (trial_.has_writes_) detail::fail("state.add_reads must be called before state.add_writes");
  trial_.add_bytes("add_reads", bytes);
}

void state::add_bytes_written(double bytes) {
  trial_.add_bytes("add_writes", bytes);
  trial_.has_writes_ = true;
}

void state::test(std::function<void()> check, detail::testing testing) {
  if (trial_.has_run_) detail::fail("state.test must be called before state.run");
  trial_.test_ = testing == detail::testing::on ? std::move(check) : nullptr;
}

void state::run_before_every_iteration(std::function<void()> reset) { trial_.reset_ = std::move(reset); }

void state::run(std::function<void()> call) {
  trial_.require_items("run");
  if (std::exchange(trial_.has_run_, true)) detail::fail("state.run may be called only once");
  if (!call) detail::fail("state.run was given an empty function");
  try {
    trial_.test_and_time(std::move(call));
  } catch (const gpu::Error& error) {
    // After a fault the benchmark's own clean-up fails too, and its message would hide the cause.
    detail::fail(error.what());
  }
}

double state::get_last_bytes_per_second() const { return trial_.last_bytes_per_second_; }

}  // namespace primbench
