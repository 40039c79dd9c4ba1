#pragma once

#include <functional>
#include <string>
#include <vector>

#include "measure/checking/checker.hpp"
#include "measure/pipeline.hpp"
#include "measure/timing/sampler.hpp"

namespace assay::measure {

// The host's clock is far noisier than the GPU's.
inline bool is_grossly_longer(double time, double than, bool on_host_clock) {
  return on_host_clock ? time > 2 * than + 50 : time > 1.2 * than + 1;
}

inline void add_warnings(Record& record, const std::vector<Warning>& warnings) {
  for (const Warning& warning : warnings) record.warn(warning.code, warning.text);
}

// One workload's way through the passes. Once it has been found wrong or stopped, it takes no more steps.
class Passes {
 public:
  Passes(Session& session, CheckedWorkload subject, Record blank);

  const Workload& workload() const { return subject_.workload; }
  bool is_wrong() const { return if_wrong_.status != Status::ok; }
  const Record& record() const { return is_wrong() ? if_wrong_ : record_; }
  Measured measured() {
    return is_wrong() ? Measured{if_wrong_, {}, {}} : Measured{record_, rounds_, outputs()};
  }
  Guards& guards() { return subject_.checks.guards; }
  std::vector<gpu::Region> outputs() { return checker_.outputs(); }
  // Returns null where the call's arrays are Assay's own buffers.
  const UserCall* user_call() const {
    return subject_.user_arrays != nullptr ? &subject_.user_arrays->call() : nullptr;
  }
  // Only such a workload is ever timed a second time. Primbench's rule cannot start again.
  bool is_thorough() const { return subject_.checking == Checking::thorough; }
  bool skips_work() const { return skips_work_; }

  // Returns the memory that the next call or check relies on, and that a wrong call may have spoiled.
  std::vector<gpu::Region> lasting_memory() const;
  void stop(Status status, const std::string& message);

  void check_before_timing(const Options& options);

  // Work in place on an input shows only in a later call, and must show before other workloads meet it.
  void check_another_call();
  void check_guards(Sampler& sampler) { verify(sampler, &Checker::verify_guards); }
  // Checks what the sampler's calls left, and that they have not replaced an input.
  void check_names(Sampler& sampler);

  // Checks what the timed calls left. If checked calls seem slower than those, this returns true, and the
  // sampler poisons the outputs before each call from now on.
  bool needs_timing_with_poison(Sampler& sampler, const Timing& timing, bool has_company);

  // Returns the timing that counts: the one with poison, if that shows work which the first one skipped.
  Timing with_skipped_work(Sampler& sampler, const Timing& first, Timing poisoned, bool has_company);
  void note_timing(const Sampler& sampler, const Timing& timing);

  void note_rounds(const Samples& rounds) { rounds_ = rounds; }

  void check_after_timing(const Options& options, bool is_variant = false);

 private:
  std::function<void()> poisoning();
  void step(const std::function<void()>& action);

  // Another workload may have written the same outputs since this one's last call.
  void verify(Sampler& sampler, void (Checker::*check)(), bool calls_first = false);

  // Times one checked call, and only if that is slow does it make more.
  bool works_harder_when_checked(Sampler& sampler, double time);

  // The loop poisons nothing, so a call that skips work on finding an earlier answer cannot be timed in it.
  void time_sustained(double seconds);

  // Many races show only when loads return quickly, so a cold case is checked from a warm cache too.
  void repeat_checked_calls();

  Session& session_;
  gpu::Device& device_;
  CheckedWorkload subject_;
  Checker checker_;
  Record record_;
  Record if_wrong_;  // has nothing that the timing added
  Samples rounds_;
  std::function<void()> uncaptured_;
  bool poisons_timed_calls_ = false;
  bool met_rebound_names_ = false;  // an earlier variant had given an input's name another array
  bool skips_work_ = false;
  bool is_pruned_ = false;
  bool queues_calls_ = false;
};

}  // namespace assay::measure
