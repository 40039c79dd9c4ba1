#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "base/os/process.hpp"
#include "harness/case_run.hpp"
#include "run/messages.hpp"

namespace assay::runner {

// Does all the GPU work that a supervisor asks for. A program derives from it to say what its tasks are.
class Worker {
 public:
  Worker() = default;
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  virtual ~Worker() = default;

  // Carries out one request. A failure comes back as the status of the reply's record.
  Reply answer(const Request& request, const UpdateHandler& on_update);
  // Answers requests until the supervisor closes the channel. Throws a Takeover if it is asked to.
  void serve(os::Channel& supervisor);

 protected:
  // The task's device is open, if it has one.
  virtual Record run(const Request& task) = 0;
  // Returns what `assay devices` says about the open device.
  virtual Params describe() { return {}; }

  measure::Session& session() { return *session_; }
  gpu::Device& device() { return session_->device(); }
  void report_progress(double fraction) const { on_update_({Reply::Type::progress, fraction}); }
  // Sends a record that comes before the task's own.
  void report_record(const Record& record) const { on_update_({Reply::Type::record, 0, record}); }
  // Runs a benchmark case, and reports its variants or its tuning points as they finish.
  Record run_case(const Record& subject, const std::function<void(Case&)>& benchmark, const Options& options,
                  harness::Observer observer = {});

 private:
  void open(std::optional<int> index);

  std::unique_ptr<measure::Session> session_;
  UpdateHandler on_update_;
};

}  // namespace assay::runner
