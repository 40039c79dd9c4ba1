// With ASSAY_FAKE_SUITE set, there are also stand-ins for the benchmarks that declare headlines, plots and
// durations. ASSAY_FAKE_TROUBLE can be slow, no_peak or throttled, or for the thermal test:
//   real_time  it lasts its seconds
//   meet       it waits until it is running on two cards
#include <algorithm>
#include <chrono>
#include <filesystem>
#include <fstream>
#include <thread>

#include "assay/assay.hpp"
#include "assay/record.hpp"
#include "base/os/host.hpp"
#include "fake/gpu.hpp"
#include "suite/config.hpp"

namespace assay::fake {
namespace {

bool trouble_is(const char* trouble) { return os::environment("ASSAY_FAKE_TROUBLE") == trouble; }

// Each call takes a millisecond.
void measure(Case& c) {
  const auto value = c.output<int>(1);
  c.expect(value, 7);
  c.measure([&] { launch("work", 1000, [=] { *value.data() = 7; }); });
}

void measure_flops(Case& c, double tflops, double peak) {
  c.bytes(0);
  c.flops(tflops * 1e9, peak);
  measure(c);
}

void rasterisation(Case& c) {
  c.bytes(0);
  c.items(static_cast<double>(suite::config().triangles), "triangles");
  c.rate("frame_rate", 1, "frames");
  c.rate("fill_rate", 2e6, "pixels");
  measure(c);
}

void memory_bandwidth(Case& c) {
  const double read = trouble_is("slow") ? 690 : 950;
  c.bytes((c.get<std::string>("variant") == "read" ? read : 880) * 1e6,
          trouble_is("no_peak") ? 0 : c.device().peaks.bandwidth);
  measure(c);
}

void instr_throughput(Case& c) {
  const double peak = c.get<std::string>("type") == "f32" ? c.device().peaks.f32 : c.device().peaks.f64;
  measure_flops(c, 0.98 * peak, peak);
}

void tensor_cores(Case& c) {
  if (c.get<std::string>("type") == "fp4") c.skip("this card has no fp4");
  measure_flops(c, c.get<std::string>("type") == "fp8" ? 60 : 30, 0);
}

void memory_latency(Case& c) {
  c.bytes(0);
  c.metric("latency", 100.0 * c.get<int>("level"), "cycles");
  measure(c);
}

void sm_utilisation(Case& c) {
  const auto seconds = suite::config().thermal_seconds;
  if (trouble_is("real_time")) std::this_thread::sleep_for(std::chrono::seconds(seconds));
  if (trouble_is("meet")) {
    std::ofstream("loaded" + std::to_string(c.device().index)).put('\n');
    while (!std::filesystem::exists("loaded" + std::to_string(1 - c.device().index)))
      std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  if (trouble_is("throttled")) c.warn("throttled: thermal for 12% of the time", "throttled");
  c.metric("duration", seconds, "s");
  measure_flops(c, 3, 0);
}

bool register_all() {
  add_benchmark("Rasterisation", rasterisation).order(1);
  add_benchmark("MemoryBandwidth", memory_bandwidth)
      .order(2)
      .choices("variant", {"read", "copy"})
      .headline({10, "DRAM read", "bandwidth", Subsystem::memory, true}, {{"variant", "read"}})
      .headline({20, "DRAM copy", "bandwidth", Subsystem::memory}, {{"variant", "copy"}});
  add_benchmark("InstrThroughput", instr_throughput)
      .order(3)
      .choices("type", {"f32", "f64"})
      .headline({30, "FP32", "flops", Subsystem::cores, true}, {{"type", "f32"}})
      .headline({40, "FP64", "flops", Subsystem::cores}, {{"type", "f64"}});
  add_benchmark("MemoryLatency", memory_latency)
      .order(4)
      .axis("level", {1, 6, 3})
      .headline({100, "DRAM latency", "latency"});
  add_benchmark("SMUtilisation", sm_utilisation)
      .order(5)
      .weight(6.5)
      .keyword("thermal")
      .duration("thermal_seconds")
      .tests_condition();
  add_benchmark("TensorCores", tensor_cores)
      .order(6)
      .choices("type", {"f16", "fp8", "fp4"})
      .headline({70, "Tensor cores", "flops", Subsystem::tensor_cores, false, 0.85});
  add_benchmark("P2PComm", [](Case& c) { measure(c); })
      .order(7)
      .keyword("peers")
      .uses_other_cards()
      .tests_condition();
  if (trouble_is("addition")) add_benchmark("TensorAddition", [](Case& c) { measure(c); }).order(56);
  return true;
}

[[maybe_unused]] const bool is_registered = !os::environment("ASSAY_FAKE_SUITE").empty() && register_all();

}  // namespace
}  // namespace assay::fake
