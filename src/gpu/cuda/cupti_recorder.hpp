#pragma once

#include <cupti.h>

#include <cstddef>
#include <cstdint>
#include <vector>

#include "gpu/device.hpp"

namespace assay::gpu {

struct Recorded {
  Operation operation;
  std::uint64_t local_memory = 0;  // set aside for all the threads that the device can hold
};

// Holds CUPTI, and records every thread's operations, for as long as it exists. It shares the process with
// other clients of CUPTI, and with threads that launch work at any moment.
class CuptiRecorder {
 public:
  // Throws Unavailable.
  CuptiRecorder();
  CuptiRecorder(const CuptiRecorder&) = delete;
  CuptiRecorder& operator=(const CuptiRecorder&) = delete;
  ~CuptiRecorder();

  // Returns what has come since the last call, which should include this many marks. It lacks some if records
  // were lost.
  std::vector<Recorded> take(std::size_t marks);

 private:
  void start();
  void stop() noexcept;

  CUpti_SubscriberHandle subscriber_ = nullptr;  // null if another client is the subscriber
};

}  // namespace assay::gpu
