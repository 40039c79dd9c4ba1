#include <algorithm>
#include <utility>

#include "fake/parts.hpp"
#include "fake/simulator.hpp"

namespace assay::fake {
namespace {

void launch_own(Task task, Launch kernel) {
  simulator().issue({task, std::move(kernel)});
  simulator().check();
}

void launch_mark() { launch_own(Task::mark, {"mark", machine().empty_kernel_length}); }

class FakeTrace final : public gpu::Trace {
 public:
  FakeTrace() {
    if (!machine().why_no_trace.empty()) throw gpu::Unavailable(machine().why_no_trace);
    if (counters().open_traces > 0) throw gpu::Unavailable("a profiler is using the trace");
    simulator().wait(0);
    simulator().traced.clear();
    ++simulator().counters.open_traces;
  }
  FakeTrace(const FakeTrace&) = delete;
  FakeTrace& operator=(const FakeTrace&) = delete;
  ~FakeTrace() override { --simulator().counters.open_traces; }

  void mark() override { launch_mark(); }

  std::vector<gpu::Operation> take() override {
    std::vector<gpu::Operation> operations = std::exchange(simulator().traced, {});
    if (machine().trace_loses_records && !operations.empty()) operations.pop_back();
    for (auto& operation : operations) {
      if (operation.kernel && operation.kernel->name == machine().kernel_without_times)
        operation.start_ns = operation.end_ns = 0;
    }
    std::reverse(operations.begin(), operations.end());  // a trace promises no order
    return operations;
  }
};

class FakeEvents final : public gpu::Events {
 public:
  void mark() override {
    simulator().check();
    stamps_.push_back(std::make_shared<std::optional<double>>());
    simulator().issue({Task::event, {"event"}, stamps_.back()});
  }

  std::vector<double> take() override {
    const auto stamps = std::exchange(stamps_, {});
    std::vector<double> times;
    for (std::size_t i = 0; i + 1 < stamps.size(); i += 2) {
      const std::optional<double> start = *stamps[i];
      const std::optional<double> end = *stamps[i + 1];
      if (!start || !end) throw gpu::Error("reading an event failed: device not ready");
      times.push_back(*end - *start);
    }
    return times;
  }

 private:
  std::vector<std::shared_ptr<std::optional<double>>> stamps_;
};

class FakeDevice final : public gpu::Device {
 public:
  FakeDevice(DeviceInfo info, std::optional<Stream> stream)
      : info_(std::move(info)), stream_(stream.value_or(reinterpret_cast<Stream>(this))) {
    if (machine().has_sensors) sensors_ = gpu::open_sensors(info_);
    simulator().counters.opened_device = info_.index;
  }

  const DeviceInfo& info() const override { return info_; }
  Stream stream() const override { return stream_; }
  gpu::Memory& memory() override { return *memory_; }
  gpu::Sensors* sensors() override { return sensors_.get(); }
  void ignore_sensors() override { sensors_ = nullptr; }

  double seconds() override { return fake::seconds(); }
  void sleep(double seconds) override { spend(seconds); }

  void synchronize() override { wait(std::nullopt); }
  void synchronize_stream() override { wait(0); }

  bool usable() noexcept override {
    simulator().wait();
    simulator().forget_error();
    return !simulator().lost();
  }

  void hold(double patience_seconds, gpu::Streams streams) override {
    simulator().hold(patience_seconds * 1e6, streams);
    simulator().check();
  }
  bool keep_holding() override { return simulator().keep_holding(); }
  void release() noexcept override { simulator().release(); }

  void flush_cache() override {
    launch_own(Task::own_kernel, {"flush", 30, [] {
                                    simulator().card.flush();
                                    ++simulator().counters.flushes;
                                  }});
  }
  void set_cache_size(std::size_t bytes) override { simulator().counters.cache_bytes = bytes; }
  bool cache_is_pinned() override { return simulator().card.has_pins(); }
  void unpin_cache() override { simulator().card.evict_pinned(); }

  void launch_empty_kernel() override { launch_mark(); }

  double load_and_read_clock() override {
    const double clock = simulator().card.clock(simulator().now()) * full_clock_mhz;
    launch_own(Task::own_kernel, {"load", 1000});
    synchronize_stream();
    ++simulator().counters.clock_loads;
    return clock;
  }

  gpu::Preemptions watch_preemptions(double microseconds) override {
    const double count = simulator().preemptions_during(microseconds);
    const double lost = count * machine().other_process.microseconds;
    simulator().spend(microseconds + lost);
    return {microseconds, lost, count};
  }

  bool is_shared() override {
    if (machine().other_thread.every_microseconds > 0) {
      launch_own(Task::own_kernel, {"grid_barriers", 20});
      synchronize_stream();
    }
    return gpu::random_fraction(machine().noise_seed, probes_++) < machine().shared_part_of_the_time;
  }

  std::unique_ptr<gpu::Trace> start_trace() override {
    const auto paused = pause_threads();
    return std::make_unique<FakeTrace>();
  }
  std::unique_ptr<gpu::Events> start_events() override { return std::make_unique<FakeEvents>(); }

  std::function<void()> capture(const std::function<void()>& call) override {
    simulator().begin_capture();
    try {
      call();
      simulator().check();
    } catch (...) {
      simulator().end_capture();
      throw;
    }
    return [graph = simulator().end_capture()] { simulator().replay(graph); };
  }

  void set_profiled(bool on) override { simulator().profiled = on; }

 private:
  static void wait(std::optional<int> stream) {
    simulator().check();
    simulator().wait(stream);
    simulator().check();
  }

  DeviceInfo info_;
  Stream stream_;
  std::unique_ptr<gpu::Memory> memory_ = make_memory();
  std::unique_ptr<gpu::Sensors> sensors_;
  std::uint64_t probes_ = 0;
};

}  // namespace

std::unique_ptr<gpu::Device> make_device(DeviceInfo info, std::optional<Stream> stream) {
  return std::make_unique<FakeDevice>(std::move(info), stream);
}

}  // namespace assay::fake
