#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>

#include "os/process.hpp"
#include "run/messages.hpp"

namespace assay::runner {

struct Task {
  Record subject;  // it is final already unless its status is `ok`
  Params settings;
  double patience_seconds = 0;  // how long the worker may say nothing
};

// Has a worker process do the work, and outlives its faults and hangs. It never touches the GPU itself: a
// fault ruins the runtime for the whole process. Every call may throw os::Interrupted.
class Supervisor {
 public:
  gpu::Survey survey();
  // Why the device cannot be used, if it cannot.
  std::optional<std::string> try_to_open(int device);
  // Throws a Fatal if the device cannot be used.
  Params capabilities_of(int device);

  // A crash or a time-out comes back as the record's status. `on_news` gets progress and the points of a
  // sweep.
  Record run(const Task& task, const std::function<void(const Reply&)>& on_news);
  // Lets the worker leave in good order.
  void dismiss();

 private:
  Reply ask(const Request& request, double patience_seconds,
            const std::function<void(const Reply&)>& on_news = {});

  std::optional<os::Child> worker_;
  std::map<int, std::string> lost_devices_;  // why each would not open again
};

}  // namespace assay::runner
