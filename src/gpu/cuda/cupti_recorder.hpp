#pragma once

#include <cupti.h>

#include <cstddef>
#include <cstdint>
#include <memory>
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
  explicit CuptiRecorder(PauseThreads pause);
  CuptiRecorder(const CuptiRecorder&) = delete;
  CuptiRecorder& operator=(const CuptiRecorder&) = delete;
  ~CuptiRecorder();

  // Returns what has come since the last call, which should include this many marks. It lacks some if records
  // were lost.
  std::vector<Recorded> take(std::size_t marks);

 private:
  struct Unsubscribe {
    void operator()(CUpti_SubscriberHandle subscriber) const;
  };

  std::shared_ptr<void> pause_unless_subscribed();
  void start();
  void stop() noexcept;

  PauseThreads pause_;
  std::unique_ptr<CUpti_Subscriber_st, Unsubscribe> subscriber_;  // null if another client is the subscriber
};

}  // namespace assay::gpu
