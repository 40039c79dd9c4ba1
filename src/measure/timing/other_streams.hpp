// Finds a call's work on other streams without the trace. Events around the call do not see it.
#pragma once

#include <functional>

#include "gpu/device.hpp"
#include "measure/timing/sampler.hpp"

namespace assay::measure {

// Makes the call on an idle device, and says whether the device stayed busy after the stream had finished.
bool outlasts_the_stream(gpu::Device& device, const std::function<void()>& call);
// Asks the same of up to three calls, each after a reset.
bool leaves_work_on_other_streams(gpu::Device& device, const Workload& workload);

// Says whether work on other streams makes the call longer, however early that work ends. It needs six calls
// or more. `call_waits` says that the call waits for its own stream.
bool is_longer_with_other_streams(gpu::Device& device, const Workload& workload, bool call_waits);

}  // namespace assay::measure
