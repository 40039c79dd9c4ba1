// The way in to a back end. A program links exactly one: CUDA or HIP, none, or the tests' fake.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "assay/device_info.hpp"
#include "assay/stream.hpp"
#include "gpu/device.hpp"

namespace assay::gpu {

struct Survey {
  std::vector<DeviceInfo> devices;
  std::string problem;  // why there are none
  bool driver_installed = false;
};

// Starts the runtime, so a supervisor must not call it.
Survey survey();

// Makes the device current until the result is destroyed. With no index, it is the one that is current now.
// Throws a Fatal with ExitCode::no_device.
std::unique_ptr<Device> open_device(std::optional<int> index, std::optional<Stream> stream = std::nullopt);

// Throws the same Fatal unless the survey has this device.
void require_device(const Survey& survey, int index);

}  // namespace assay::gpu
