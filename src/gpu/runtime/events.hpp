#pragma once

#include <vector>

#include "gpu/runtime/handle.hpp"

namespace assay::gpu {

class RuntimeEvents final : public Events {
 public:
  explicit RuntimeEvents(Stream stream) : stream_(stream) {}

  void mark() override {
    check_launch();
    if (used_ == events_.size()) {
      GPU(Event_t) event = nullptr;
      GPU_CALL(EventCreate, &event);
      events_.emplace_back(event);
    }
    GPU_CALL(EventRecord, events_[used_++].get(), stream_);
  }

  std::vector<double> take() override {
    std::vector<double> times;
    for (std::size_t i = 0; i + 1 < used_; i += 2) {
      float milliseconds = 0;
      GPU_CALL(EventElapsedTime, &milliseconds, events_[i].get(), events_[i + 1].get());
      times.push_back(milliseconds * 1e3);
    }
    used_ = 0;
    return times;
  }

 private:
  Stream stream_;
  std::vector<Handle<GPU(Event_t), GPU(EventDestroy)>> events_;
  std::size_t used_ = 0;
};

}  // namespace assay::gpu
