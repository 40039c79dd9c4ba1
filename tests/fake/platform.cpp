#include "gpu/platform.hpp"

#include <cmath>
#include <cstdlib>

#include "base/errors.hpp"
#include "base/os/host.hpp"
#include "fake/parts.hpp"
#include "fake/simulator.hpp"

namespace assay::gpu {
namespace {

using fake::machine;
using fake::simulator;

DeviceInfo describe_device(int index) {
  DeviceInfo device;
  device.index = index;
  device.name = "Fake GPU";
  device.uuid = "GPU-fake-" + std::to_string(index);
  device.pci_bus_id = "0000:0" + std::to_string(index + 1) + ":00.0";
  device.backend = "cuda";
  device.architecture = "sm_90";
  device.driver = "580.0";
  device.runtime = "13.0";
  device.multiprocessors = 8;
  device.warp_size = 32;
  device.max_threads_per_block = os::environment("ASSAY_FAKE_SMALL_BLOCKS").empty() ? 1024 : 256;
  device.max_threads_per_multiprocessor = 2048;
  device.memory_bytes = machine().memory_bytes;
  device.l2_bytes = std::size_t{1} << 20U;
  device.clock_mhz = fake::full_clock_mhz;
  device.memory_clock_mhz = 1000;
  device.peaks = {fake::peak_gb_per_second, 8, 8, 4, 2, 2};
  device.peaks.matrix_f16 = device.peaks.matrix_bf16 = 64;
  device.peaks.matrix_fp8 = 128;
  device.peaks.ceiling = 256;
  if (os::environment("ASSAY_FAKE_VENDOR") == "amd") {
    device.name = "Fake AMD GPU";
    device.uuid += "-amd";
    device.backend = "hip";
    device.architecture = "gfx90a";
    device.warp_size = 64;
  }
  return device;
}

class FakeSensors final : public Sensors {
 public:
  Description describe() override { return {"nvml", "13.580.0", "gpu", "580.0", fake::full_clock_mhz}; }

  Reading read() override {
    constexpr double reading_microseconds = 50;
    simulator().spend(reading_microseconds);
    if (!machine().sensors_answer) return {};
    const double clock = simulator().card.clock(simulator().now());
    Reading reading{clock * fake::full_clock_mhz, std::round(simulator().card.celsius(simulator().now())),
                    300 * clock};
    if (machine().clock_limit(fake::seconds()) < 1) reading.throttle_reasons = machine().throttle_reasons;
    return reading;
  }
};

}  // namespace

Survey survey() {
  if (machine().driver == fake::Driver::absent) return {{}, "no driver: NVIDIA's is not installed", false};
  if (machine().driver == fake::Driver::too_old)
    return {{}, "driver too old: it supports runtimes up to 11.4", true};
  Survey found{{},
               machine().devices == 0 ? "no device: no CUDA-capable device is detected" : "",
               true,
               "13.1",
               "13.0"};
  for (int index = 0; index < machine().devices; ++index) found.devices.push_back(describe_device(index));
  return found;
}

void release_lost_device(int /*index*/) {}

std::unique_ptr<Device> open_device(std::optional<int> index, std::optional<Stream> stream) {
  const Survey found = survey();
  require_device(found, index.value_or(0));
  if (simulator().lost())
    throw Fatal(ExitCode::no_device, "the GPU cannot be used: an illegal memory access was encountered");
  // With ASSAY_FAKE_CLOSED the last card does not open. If that is "taken", the driver shows another's job on
  // it. AMD's runtime aborts.
  if (!os::environment("ASSAY_FAKE_CLOSED").empty() && index == machine().devices - 1) {
    if (found.devices.back().backend == "hip") std::abort();
    throw Fatal(ExitCode::no_device, "the GPU cannot be used: it is busy or unavailable");
  }
  return fake::make_device(found.devices.at(index.value_or(0)), stream);
}

std::unique_ptr<Sensors> open_sensors(const DeviceInfo& /*device*/) {
  if (!machine().has_sensors) throw Unavailable("libnvidia-ml.so.1 was not found");
  return std::make_unique<FakeSensors>();
}

}  // namespace assay::gpu
