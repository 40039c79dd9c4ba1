// A simulated GPU, in place of a back end. Its memory is the host's and its time is virtual.
//
// A process starts with the machine that ASSAY_FAKE_MACHINE names: no_driver, old_driver, no_device, one (the
// default) or two, followed by any of ",no_trace", ",no_sensors" and ",little_memory". CUDA_LAUNCH_BLOCKING=1
// is honoured.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace assay::fake {

// What fake benchmarks call.

struct Launch {
  std::string name;
  double microseconds = 1;  // at the full clock, from a cold cache
  // Runs when the kernel ends, which can be long after `launch` returns: capture locals by value.
  std::function<void()> effect = nullptr;
  int stream = 0;  // 0 is the device's own; any other runs beside it
  const void* reads = nullptr;
  double cached_microseconds = 0;  // if what it reads is in L2
  int grid = 8;
  int block = 256;
  double trace_slowdown = 1;  // while a trace is open
  bool is_hidden = false;     // from the trace, as a kernel that the device launches is
  std::function<double()> length_at_start = nullptr;  // in place of `microseconds`, where the data decide
  int device = 0;                                     // as the trace lists it
};

void launch(Launch kernel);
inline void launch(const std::string& name, double microseconds, std::function<void()> effect = nullptr) {
  launch(Launch{name, microseconds, std::move(effect)});
}
// As the runtime's call does when nobody looks at its result, this leaves an error for later.
void synchronize();
void synchronize_stream(int stream);
// Makes one stream wait for all that another has been given so far.
void order_after(int waiting_stream, int awaited_stream);
// The host is busy for this long.
void spend(double seconds);
// A prefetch that is done by the time that it returns, as on an idle stream.
void prefetch(double microseconds);
// A launch that the runtime refuses. The device stays usable.
void launch_badly();
// A kernel that touches an illegal address. The device is lost once it has run.
void fault();
// From now on these lines stay in L2 through a flush, until it is unpinned.
void pin_in_cache(const void* address);

// What tests set up and look at.

enum class Driver : std::uint8_t { absent, too_old, working };

inline constexpr double empty_kernel_microseconds = 0.6;

// Work that comes again and again. There is none if `every` is 0.
struct Periodic {
  double every_microseconds = 0;
  double microseconds = 0;
  int stream = 0;
};

struct Machine {
  Driver driver = Driver::working;
  int devices = 1;
  std::size_t memory_bytes = std::size_t{1} << 30U;
  std::string why_no_trace;  // empty if it works
  bool trace_loses_records = false;
  std::optional<std::string> kernel_without_times;  // in the trace
  bool launches_block = false;
  double empty_kernel_length = empty_kernel_microseconds;
  double launch_microseconds = 4;  // of the host's time
  double noise = 0;                // each kernel takes up to this fraction more or less
  std::uint64_t noise_seed = 1;
  double traced_gap_microseconds = 0;  // a trace adds this before each operation
  Periodic other_process;              // takes the GPU away after it has worked for this long
  Periodic other_thread;               // launches a kernel after this much of the host's time
  double shared_part_of_the_time = 0;  // for which another process runs beside this one, as under MPS

  bool has_sensors = true;
  bool sensors_answer = true;
  // The share of the full clock that the card may use at a time on the host's clock.
  std::function<double(double seconds)> clock_limit = [](double /*seconds*/) { return 1.0; };
  std::vector<std::string> throttle_reasons;  // reported while the limit is below 1
  double idle_celsius = 40;
  double loaded_celsius = 70;

  bool keeps_log = false;
};

inline constexpr double full_clock_mhz = 2000;
inline constexpr double peak_gb_per_second = 1000;
inline constexpr double event_pair_microseconds = 3;  // on top of the work between the two

struct Counters {
  std::size_t launches = 0;  // of benchmarks' kernels, as they run
  std::size_t flushes = 0;
  std::size_t holds = 0;
  std::size_t expired_holds = 0;
  std::size_t clock_loads = 0;
  std::size_t graph_replays = 0;
  std::size_t profiled_launches = 0;
  std::size_t allocated_bytes = 0;
  std::size_t cache_bytes = 0;  // as last set; 0 if it never was
  int open_traces = 0;
  std::optional<int> opened_device;
  // With `keeps_log`, what ran, in order: kernels by name, and "fill", "copy", "flush", "hold", "mark" ...
  std::vector<std::string> log;
};

// Replaces the machine, and starts its time and counters anew. No device may be open.
void install(Machine replacement = {});
// It can be changed while a device is open.
Machine& machine();
const Counters& counters();
// The host's clock.
double seconds();

}  // namespace assay::fake
