#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>

#include "base/errors.hpp"
#include "base/os/host.hpp"
#include "base/os/process.hpp"
#include "gpu/health.hpp"
#include "run/messages.hpp"
#include "run/stage.hpp"

namespace assay::runner {

class Worker;

// Has a worker process do the work, and replaces it after a fault or a hang. It never touches the GPU itself,
// because a fault ruins the runtime for the whole process. Every call may throw os::Interrupted.
class Supervisor {
 public:
  enum class Isolation : bool { forked, in_process };

  // Each worker is a new start of this program, with `worker_argument`.
  Supervisor() = default;
  // For a user's program, whose state a new start would lose. In process, nothing is isolated or timed out.
  Supervisor(Worker& worker, Isolation isolation) : own_worker_(&worker), isolation_(isolation) {}

  gpu::Survey survey();
  // Returns why the device cannot be used, or nothing if it can.
  std::optional<std::string> try_to_open(int device);
  gpu::Health health_of(int device);
  // These three throw a Fatal if the device cannot do what is asked. With no index, it is the current one.
  DeviceInfo open(std::optional<int> device);
  Params capabilities_of(int device);
  void require_trace(int device);

  // Opens the task's device, so that this does not count against its time. Returns the final record of a task
  // that cannot begin.
  std::optional<Record> prepare(const Task& task);
  void begin(const Task& task);
  // Waits briefly for the task that has begun. A crash or a time-out comes back as the record's status.
  std::optional<Record> poll(const UpdateHandler& on_update);
  // These two do the same for any request, and leave the device to be opened by it.
  void send(const Request& request, double timeout_seconds);
  std::optional<Reply> listen(const UpdateHandler& on_update, int poll_ms = 50);
  // Tells the worker to exit, and does not wait for that.
  void dismiss();
  // Lets the worker process exit by itself.
  void stop_worker();
  // Has a forked worker throw a Takeover, and exits when that worker does. Returns only if there is none, or
  // it hangs.
  void hand_over(int exit_code);

 private:
  // As `try_to_open`, but it waits for a hung card only once, and not for every task.
  std::optional<std::string> why_lost(int device);
  Reply ask(Request::Type type, std::optional<int> device);
  Reply require(Request::Type type, std::optional<int> device, const std::string& preface = "");

  Worker* own_worker_ = nullptr;
  Isolation isolation_ = Isolation::forked;
  std::unique_ptr<os::Child> child_;
  // The first forked worker that lost its GPU. It waits to run the rest of the user's program, since only it
  // has the variables and buffered files of the earlier cases.
  std::unique_ptr<os::Child> faulted_child_;
  bool is_busy_ = false;
  std::map<int, std::string> lost_devices_;  // why each would not open again
  std::string faulty_case_;                  // the one that has ruined the GPU for this process
  Request request_;
  double timeout_seconds_ = 0;
  double grace_seconds_ = 0;  // added to the time-out until the worker's first message
  os::RunningTime silence_;
};

}  // namespace assay::runner
