// One row of the accuracy table for one provider, in a form that can be sent to a worker.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "accuracy/providers.hpp"
#include "accuracy/range.hpp"
#include "accuracy/sweep.hpp"
#include "assay/record.hpp"

namespace assay::accuracy {

inline constexpr std::uint64_t every_input = std::uint64_t{1} << 32U;
inline constexpr std::uint64_t default_host_samples = std::uint64_t{1} << 21U;

struct SweepSettings {
  std::optional<InputRange> range;
  std::optional<std::uint64_t> samples;  // if empty, every input on a GPU and a sample on the host
  std::string bounds = "opencl";
  std::uint64_t seed = 42;
};

// The record that the job will fill in, and the settings that go with it.
Record subject_for(const Function& function, const Provider& provider, const SweepSettings& settings);
Params params_for(const Provider& provider, const SweepSettings& settings);

// The device is null for the host. A function that the provider lacks gives `skipped`; other failures are
// thrown.
Record run_job(Record subject, const Params& settings, gpu::Device* device, const Progress& progress);

}  // namespace assay::accuracy
