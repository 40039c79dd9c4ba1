// The host's half of a sweep on the GPU, which is the same for every function.
#pragma once

#include <memory>

#include "accuracy/judge/reference.hpp"
#include "accuracy/judge/subject.hpp"
#include "gpu/device.hpp"

namespace assay::accuracy {

// `type` is that of the inputs. `call_and_judge`, if given, does both in one kernel wherever the inputs come
// in runs. Throws gpu::Unavailable.
std::unique_ptr<Subject> make_gpu_subject(gpu::Device& device, const Reference& reference, Element type,
                                          GpuCall tested, GpuJudge call_and_judge = nullptr);

}  // namespace assay::accuracy
