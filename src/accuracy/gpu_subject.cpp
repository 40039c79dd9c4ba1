#include "accuracy/gpu_subject.hpp"

#include <algorithm>
#include <cstddef>

#include "gpu/allocation.hpp"

namespace assay::accuracy {
namespace {

class GpuSubject final : public Subject {
 public:
  GpuSubject(gpu::Device& device, const GpuKernels& kernels)
      : device_(device),
        memory_(device.memory()),
        kernels_(kernels),
        findings_(gpu::allocate<PieceFindings>(memory_, 1)) {}

  // About a tenth of a second for the slowest function, which is well within a display's watchdog.
  std::uint64_t piece_size() const override {
    constexpr double inputs_per_tflops = 2e8;
    return static_cast<std::uint64_t>(
        std::clamp(device_.info().peaks.f64 * inputs_per_tflops, 0x1p25, 0x1p31));
  }

  std::optional<Findings> sweep(const Inputs& inputs, std::uint64_t first, std::uint64_t count) override {
    PieceFindings* on_device = findings_.get();
    memory_.fill(on_device, 0, offsetof(PieceFindings, deferred));
    kernels_.sweep(device_.stream(), inputs, static_cast<std::uint32_t>(first),
                   static_cast<std::uint32_t>(count), on_device);
    device_.synchronize_stream();

    unsigned deferred = 0;
    memory_.download(&deferred, &on_device->deferred_count, sizeof deferred);
    if (deferred > PieceFindings::most_deferred) return std::nullopt;
    Findings findings;
    findings.deferred.resize(deferred);
    memory_.download(&findings.tally, &on_device->tally, sizeof(Tally));
    memory_.download(findings.deferred.data(), on_device->deferred, deferred * sizeof(Deferred));
    return findings;
  }

  std::vector<Probe> probe(const std::vector<std::uint32_t>& inputs) override {
    // The deferred list is idle between sweeps, and allocating would cost more than the kernel.
    constexpr std::size_t most =
        sizeof(PieceFindings::deferred) / (sizeof(Probe) + sizeof(std::uint32_t)) - 1;
    auto* results = reinterpret_cast<Probe*>(findings_.get());
    auto* arguments = reinterpret_cast<std::uint32_t*>(results + most);
    std::vector<Probe> probes(inputs.size());
    for (std::size_t first = 0; first < inputs.size(); first += most) {
      const std::size_t count = std::min(most, inputs.size() - first);
      memory_.upload(arguments, &inputs[first], count * sizeof(std::uint32_t));
      kernels_.probe(device_.stream(), arguments, static_cast<std::uint32_t>(count), results);
      device_.synchronize_stream();
      memory_.download(&probes[first], results, count * sizeof(Probe));
    }
    return probes;
  }

 private:
  gpu::Device& device_;
  gpu::Memory& memory_;
  GpuKernels kernels_;
  gpu::Owned<PieceFindings> findings_;
};

}  // namespace

std::unique_ptr<Subject> make_gpu_subject(gpu::Device& device, const GpuKernels& kernels) {
  return std::make_unique<GpuSubject>(device, kernels);
}

}  // namespace assay::accuracy
