#include "gpu/device.hpp"

#include <algorithm>
#include <chrono>
#include <thread>
#include <utility>

#include "base/errors.hpp"
#include "base/os/host.hpp"
#include "gpu/allocation.hpp"
#include "gpu/platform.hpp"
#include "gpu/runtime.hpp"
#include "gpu/runtime/current_device.hpp"
#include "gpu/runtime/events.hpp"
#include "gpu/runtime/handle.hpp"
#include "gpu/runtime/kernels.hpp"

#if !ASSAY_HIP
#include <cuda_profiler_api.h>

#include "gpu/runtime/driver.hpp"
#endif

namespace assay::gpu {
namespace {

// A blocking stream, so that work on the legacy default stream is ordered with it, and held with it.
Stream new_stream() {
  Stream stream = nullptr;
  GPU_CALL(StreamCreate, &stream);
  return stream;
}

Mailbox* new_mailbox() {
  void* state = nullptr;
  check(GPU_EITHER(cudaHostAlloc(&state, sizeof(Mailbox), cudaHostAllocMapped),
                   hipHostMalloc(&state, sizeof(Mailbox), hipHostMallocMapped | hipHostMallocCoherent)),
        "allocating pinned memory");
  return static_cast<Mailbox*>(state);
}

class RuntimeDevice final : public Device {
 public:
  RuntimeDevice(DeviceInfo info, std::optional<Stream> stream)
      : info_(std::move(info)),
        current_(info_.index),
        own_stream_(stream ? nullptr : new_stream()),
        stream_(stream.value_or(own_stream_.get())),
        memory_(make_memory(info_, stream_)),
        mailbox_(new_mailbox()),
        clock_events_(stream_) {}

  const DeviceInfo& info() const override { return info_; }
  Stream stream() const override { return stream_; }
  Memory& memory() override { return *memory_; }

  Sensors* sensors() override {
    try {
      if (!sensors_) sensors_ = open_sensors(info_);
    } catch (const Unavailable&) {
      sensors_ = nullptr;
    }
    return sensors_->get();
  }

  void ignore_sensors() override { sensors_ = nullptr; }

  double seconds() override { return os::steady_seconds(); }
  void sleep(double seconds) override { std::this_thread::sleep_for(std::chrono::duration<double>(seconds)); }

  void synchronize() override {
    check_launch();
    check(GPU(DeviceSynchronize)(), "a kernel");
  }

  void synchronize_stream() override {
    check_launch();
    check(GPU(StreamSynchronize)(stream_), "a kernel");
  }

  bool usable() noexcept override {
    const auto status = GPU(DeviceSynchronize)();
    static_cast<void>(GPU(GetLastError)());
    return status == GPU(Success);
  }

  void hold(double patience_seconds, Streams streams) override {
    mailbox().heartbeat = 1;
    mailbox().expired = 0;
    // With every thread of the GPU taken, no other kernel can start.
    const int threads = streams == Streams::all ? resident_threads() : 1;
    launch_hold(stream_, threads, mailbox_.get(),
                static_cast<long long>(patience_seconds * info_.clock_mhz * 1e6));
    if (streams == Streams::all) make_other_streams_wait();
  }

  bool keep_holding() override {
    mailbox().heartbeat = mailbox().heartbeat + 1;
    return mailbox().expired == 0;
  }

  void release() noexcept override { mailbox().heartbeat = 0; }

  void set_cache_size(std::size_t bytes) override {
    cache_bytes_ = bytes;
    flush_zeros_.reset();
  }

  void flush_cache() override {
    const std::size_t bytes = 2 * cache_bytes_;
    if (!flush_zeros_) {
      flush_zeros_ = allocate(*memory_, bytes);
      memory_->fill(flush_zeros_.get(), 0, bytes);
    }
    launch_flush(stream_, info_.multiprocessors * 8, flush_zeros_.get(), bytes);
  }

#if ASSAY_HIP
  bool cache_is_pinned() override { return false; }
  void unpin_cache() override {}
  void set_profiled(bool /*on*/) override {}
#else
  // The driver sets 3/16 of the cache aside unasked, and that alone pins nothing.
  bool cache_is_pinned() override {
    const std::optional<std::size_t> set_aside = cache_set_aside();
    if (!set_aside) return false;
    cudaStreamAttrValue policy{};
    GPU_CALL(StreamGetAttribute, stream_, cudaStreamAttributeAccessPolicyWindow, &policy);
    const bool asked_for = set_aside != set_aside_at_start_ || *set_aside > info_.l2_bytes / 4;
    return policy.accessPolicyWindow.num_bytes > 0 || (asked_for && *set_aside > 0);
  }

  void unpin_cache() override {
    if (cache_set_aside().value_or(0) > 0) GPU_CALL(CtxResetPersistingL2Cache);
  }

  void set_profiled(bool on) override {
    check(on ? cudaProfilerStart() : cudaProfilerStop(), "the profiler");
  }
#endif

  void launch_empty_kernel() override { launch_mark(stream_); }

  double load_and_read_clock() override {
    constexpr long long cycles = 2'000'000;
    // A short launch first keeps the host's launch latency, and loading the kernel, out of the timed one.
    launch_load(stream_, info_.multiprocessors, cycles / 20);
    clock_events_.mark();
    launch_load(stream_, info_.multiprocessors, cycles);
    clock_events_.mark();
    synchronize_stream();
    return cycles / clock_events_.take().front();
  }

  Preemptions watch_preemptions(double microseconds) override {
    launch_watch_preemptions(stream_, microseconds, info_.clock_mhz, &mailbox_->preemptions);
    synchronize_stream();
    return mailbox_->preemptions;
  }

  bool is_shared() override {
    // A neighbour with under 2% of the threads is left room, since it can hardly delay anything.
    const int threads = resident_threads() * 98 / 100;
    // On Hopper the probe takes 15 us alone, and from 24 us beside another MPS client's short kernels.
    const double longest_alone_microseconds = GPU_EITHER(is_mps_client_on_hopper() ? 23 : 60, 200);
    const auto patience_cycles = static_cast<long long>(longest_alone_microseconds * info_.clock_mhz);
    // A kernel's first launch can wait for the device, which a hold would keep busy.
    if (!std::exchange(has_loaded_barriers_, true)) launch_grid_barriers(stream_, threads, 0);
    launch_clear_arrivals(stream_);
    hold(0.01, Streams::own);
    clock_events_.mark();
    launch_grid_barriers(stream_, threads, patience_cycles);
    clock_events_.mark();
    const bool was_held = keep_holding();
    release();
    synchronize_stream();
    return clock_events_.take().front() > longest_alone_microseconds && was_held;
  }

  std::unique_ptr<Trace> start_trace() override { return gpu::start_trace(info_, stream_, pause_threads); }
  std::unique_ptr<Events> start_events() override { return std::make_unique<RuntimeEvents>(stream_); }

  std::function<void()> capture(const std::function<void()>& call) override {
    GPU(Graph_t) graph = nullptr;
    GPU_CALL(StreamBeginCapture, stream_, GPU(StreamCaptureModeThreadLocal));
    try {
      call();
      check_launch();
    } catch (...) {
      ignore(GPU(StreamEndCapture)(stream_, &graph));
      if (graph != nullptr) ignore(GPU(GraphDestroy)(graph));
      throw;
    }
    GPU_CALL(StreamEndCapture, stream_, &graph);
    const Handle<GPU(Graph_t), GPU(GraphDestroy)> owned_graph(graph);
    const std::shared_ptr<std::remove_pointer_t<GPU(GraphExec_t)>> shared(
        instance_of(graph), DestroyWith<GPU(GraphExecDestroy)>());
    return [shared, stream = stream_] { GPU_CALL(GraphLaunch, shared.get(), stream); };
  }

 private:
  volatile Mailbox& mailbox() { return *mailbox_; }
  int resident_threads() const { return info_.multiprocessors * info_.max_threads_per_multiprocessor; }

#if ASSAY_HIP
  static void make_other_streams_wait() {}
#else
  void make_other_streams_wait() {
    // Older toolkits do not declare it, and older drivers lack it.
    auto* const wait = driver().find<CUresult(CUcontext, CUevent)>("cuCtxWaitEvent");
    if (wait == nullptr) return;
    cudaEvent_t event = nullptr;
    GPU_CALL(EventCreateWithFlags, &event, cudaEventDisableTiming);
    const Handle<cudaEvent_t, cudaEventDestroy> owned_event(event);
    GPU_CALL(EventRecord, event, stream_);
    CUcontext context = nullptr;
    DRIVER_CALL(cuCtxGetCurrent, &context);
    if (const CUresult status = wait(context, event); status != CUDA_ERROR_NOT_SUPPORTED)
      check_driver(status, "cuCtxWaitEvent");
  }

  bool is_mps_client_on_hopper() const {
#if CUDART_VERSION >= 12030
    return major_capability(info_) == 9 && attribute(cudaDevAttrMpsEnabled, info_) != 0;
#else
    return false;
#endif
  }

  // Empty where the runtime refuses the question, as it may before Ampere, on a MIG slice and under MPS.
  static std::optional<std::size_t> cache_set_aside() {
    std::size_t bytes = 0;
    const cudaError_t status = cudaDeviceGetLimit(&bytes, cudaLimitPersistingL2CacheSize);
    ignore(status);
    return status == cudaSuccess ? std::optional(bytes) : std::nullopt;
  }
#endif

  DeviceInfo info_;
  CurrentDevice current_;
  Handle<Stream, GPU(StreamDestroy)> own_stream_;
  Stream stream_;
  std::unique_ptr<Memory> memory_;
  Handle<Mailbox*, GPU_EITHER(cudaFreeHost, hipHostFree)> mailbox_;
  RuntimeEvents clock_events_;
  bool has_loaded_barriers_ = false;
  // HIP does not report the last-level cache behind L2, which is up to 256 MiB.
  std::size_t cache_bytes_ = std::max<std::size_t>(info_.l2_bytes, ASSAY_HIP ? 256U << 20U : 0);
  Owned<> flush_zeros_;
  std::optional<std::unique_ptr<Sensors>> sensors_;
#if !ASSAY_HIP
  std::optional<std::size_t> set_aside_at_start_ = cache_set_aside();
#endif
};

}  // namespace

void release_lost_device(int index) {
  ignore(GPU(SetDevice)(index));  // it can report the fault again
  ignore(GPU(DeviceReset)());
}

std::unique_ptr<Device> open_device(std::optional<int> index, std::optional<Stream> stream) {
  const Survey found = survey();
  require_device(found, index.value_or(0));
  try {
    auto device =
        std::make_unique<RuntimeDevice>(found.devices.at(index ? *index : current_device()), stream);
    device->launch_empty_kernel();  // fails if the build has no code for this card
    return device;
  } catch (const Error& error) {
    throw Fatal(ExitCode::no_device, std::string("the GPU cannot be used: ") + error.what());
  }
}

}  // namespace assay::gpu
