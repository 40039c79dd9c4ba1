// A sweep of a function that runs on an OpenCL device. The reference never does: a CUDA card judges a GPU's
// results if there is one, and otherwise the host does.
#pragma once

#include "accuracy/providers/opencl/program.hpp"
#include "accuracy/providers/opencl/runtime.hpp"
#include "accuracy/sweep/sweep.hpp"

namespace assay::accuracy::opencl {

struct Request {
  Program program;
  Candidate candidate;  // the device decides its `on_gpu` and `flushes`
  Settings settings;
};

// Throws gpu::Unavailable if the device lacks the type.
Plan plan_on(const Device& device, const Reference& reference, const Request& request, bool judged_on_a_card);

// Fills in a record from `subject_for`. Throws gpu::Unavailable if the device lacks the type.
void sweep_on(const Device& device, const std::shared_ptr<const Reference>& reference, const Request& request,
              const Progress& progress, Record& record);

// Returns the settings with which the provider sweeps a user's program against a name or a formula.
Params settings_for(const Program& program, const Settings& settings);

}  // namespace assay::accuracy::opencl
