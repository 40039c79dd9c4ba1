// The activity trace, from CUPTI.
#include <algorithm>
#include <functional>
#include <map>
#include <utility>

#include "gpu/cuda/cupti_recorder.hpp"
#include "gpu/cuda/occupancy.hpp"
#include "gpu/device.hpp"
#include "gpu/runtime/kernels.hpp"

namespace assay::gpu {
namespace {

class CuptiTrace final : public Trace {
 public:
  CuptiTrace(const DeviceInfo& device, Stream stream, const PauseThreads& pause)
      : recorder_(pause),
        stream_(stream),
        occupancy_(model_of(device.index)),
        resident_threads_(device.multiprocessors * device.max_threads_per_multiprocessor) {
    // Where tracing is not permitted, everything above can succeed and no record arrive.
    mark();
    GPU_CALL(StreamSynchronize, stream_);
    const std::vector<Operation> probe = take();
    if (std::none_of(probe.begin(), probe.end(), std::mem_fn(&Operation::has_times)))
      throw Unavailable("the trace delivers no records here");
  }

  void mark() override {
    launch_mark(stream_);
    ++marks_;
  }

  std::vector<Operation> take() override {
    std::vector<Recorded> recorded = recorder_.take(std::exchange(marks_, 0));
    std::vector<Operation> operations;
    operations.reserve(recorded.size());
    for (auto& [operation, local_memory] : recorded) {
      if (operation.is_mark) {
        least_local_memory_ = local_memory;
        latest_mark_ = operation;
      } else if (operation.prefetch_microseconds > 0) {
        operation.device = latest_mark_.device;
        operation.stream = latest_mark_.stream;
      } else if (operation.kernel) {
        operation.kernel->occupancy = occupancy_.of(*operation.kernel);
        // CUPTI's own figure for a thread is always 0, and its total includes what even an empty kernel gets.
        operation.kernel->local_bytes = static_cast<int>(
            (std::max(local_memory, least_local_memory_) - least_local_memory_) / resident_threads_);
      }
      operations.push_back(std::move(operation));
    }
    return operations;
  }

 private:
  // Asking for a device's properties takes milliseconds.
  static const OccupancyModel& model_of(int device) {
    static std::map<int, OccupancyModel> models;
    return models.try_emplace(device, device).first->second;
  }

  CuptiRecorder recorder_;
  Stream stream_;
  const OccupancyModel& occupancy_;
  std::uint64_t resident_threads_;
  std::uint64_t least_local_memory_ = 0;
  std::size_t marks_ = 0;  // since the last `take`
  Operation latest_mark_;
};

}  // namespace

std::unique_ptr<Trace> start_trace(const DeviceInfo& device, Stream stream, const PauseThreads& pause) {
  // On a full card CUPTI would take the driver's reserve, and the user's next new kernel could not load.
  // It needs up to 18 MiB on Hopper, and the flush may yet take twice the cache.
  const std::size_t least_free_bytes = (32 << 20) + 2 * device.l2_bytes;
  if (make_memory(device, stream)->free_bytes() < least_free_bytes)
    throw Unavailable("the card has too little free memory for the trace");
  return std::make_unique<CuptiTrace>(device, stream, pause);
}

}  // namespace assay::gpu
