#pragma once

#include <functional>
#include <list>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "assay/case.hpp"
#include "assay/options.hpp"
#include "assay/record.hpp"
#include "harness/buffers.hpp"
#include "harness/tally.hpp"
#include "harness/tuning.hpp"
#include "harness/verification.hpp"
#include "measure/checking/checker.hpp"

namespace assay::harness {

struct Observer {
  // Gets the records that come before the case's last: its tuning points, or all variants but one.
  std::function<void(const Record&)> on_record = [](const Record&) {};
  // Runs between a checked call and its checks. Spoiling an output here shows whether they would notice.
  std::function<void(const measure::Checks&)> before_verifying = [](const measure::Checks&) {};
  std::function<void()> before_timing = [] {};
  bool reports_the_mean = false;
  measure::UserArrays* user_arrays = nullptr;
  std::optional<double> seconds_checking_a_point;  // for the checked calls of a point that is not the best
  std::optional<double> seconds_timing_a_point;    // likewise its samples, before the leaders are paired
};

// A variant that has its own checks. Its benchmark declares them, and calls Case::variant with its name.
struct Variant {
  std::string name;
  std::function<void(Case&)> benchmark;
  Observer observer;
};

// Runs a benchmark for the name and params of `subject`. Only an interrupt is thrown: any other failure is
// the record's status.
Record run_case(measure::Session& session, Record subject, const std::function<void(Case&)>& benchmark,
                const Options& options, const Observer& observer = {});

// Returns a record for each variant, or one for the whole case if that failed.
std::vector<Record> run_variants(measure::Session& session, Record subject,
                                 const std::vector<Variant>& variants, const Options& options);

}  // namespace assay::harness

namespace assay::detail {

// What all runs of one case's benchmark share.
struct CaseContext {
  measure::Session& session;
  const Record& subject;
  const Options& options;
  harness::SharedMemory memory;
  // The time of each point so far. A later run gets the same answers, in case they steer it.
  std::map<std::string, double> microseconds_at;
  Params unfinished_point;  // the tuning point that is being measured, for error messages
};

// The state of a Case during one run of its benchmark.
struct CaseRun {
  // Thrown by Case::skip. No std::exception, so that a benchmark's own handlers let it pass.
  struct Skipped {
    std::string reason;
  };
  using PauseHandler = std::function<void(measure::CheckedWorkload)>;

  CaseRun(CaseContext& context, const harness::Observer& observer);

  // Makes this run measure nothing, and hand the workload of one variant or point to `on_reached`.
  void pause_at(Measurement kind, const Params& point, PauseHandler on_reached);
  // A baseline is timed in turn with the call. Returns the call's time divided by the baseline's, or 0 if
  // there is no time. A variant's name is only noted.
  double measure(Measurement kind, const Params& point, const Callback<void>& call,
                 const Callback<void>* baseline);
  // Throws once measuring has begun, when a declaration could no longer take effect.
  void require_not_measured(const char* what) const;
  // Returns the case's own record, if anything has been measured yet.
  std::optional<Record> outcome() const;
  Record with_rates(Record record) const;

  gpu::Device& device;
  const Record& subject;
  Options options;
  Cache cache = Cache::cold;
  bool on_host_clock = false;
  double latest_microseconds = 0;
  measure::Checks checks;
  harness::Buffers buffers;
  harness::Tally tally;
  std::list<Callback<void>> resets;
  std::list<harness::Verification> verifications;
  std::uint64_t fills = 0;
  harness::Tuning tuning;
  std::vector<std::string> variant_names;

 private:
  struct Pause {
    Measurement kind;
    std::string point;
    PauseHandler on_reached;
  };

  void require_sound(Measurement kind, const Params& point) const;
  measure::CheckedWorkload checked_workload(const Callback<void>& call);
  double measure_once(const Callback<void>& call, const Callback<void>* baseline);
  void measure_point(const Params& point, const Callback<void>& call);
  void pass_or_pause(const Params& point, const Callback<void>& call);

  CaseContext& context_;
  const harness::Observer& observer_;
  std::optional<Measurement> kind_;  // of the first measurement
  std::set<std::string> points_seen_;
  std::optional<Record> measured_;
  std::optional<Pause> pause_;
  std::optional<harness::Tally> tally_at_pause_;
};

}  // namespace assay::detail
