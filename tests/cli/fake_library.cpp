// The fake GPU's math library is the reference, rounded. ASSAY_FAKE_EXPF_OF_ONE replaces that one result, and
// ASSAY_FAKE_LACKS names a function that it does not have.
#include <algorithm>
#include <cstdlib>

#include "accuracy/host_subject.hpp"
#include "accuracy/providers.hpp"
#include "os/host.hpp"

namespace assay::accuracy {
namespace {

// To be as quick as a GPU, it judges only the inputs next to 1 and calls the others right.
class HastySubject final : public Subject {
 public:
  explicit HastySubject(const Function& function) {
    if (function.name == os::environment("ASSAY_FAKE_LACKS")) throw gpu::Unavailable("not in this library");
    const std::string spoilt = function.name == "expf" ? os::environment("ASSAY_FAKE_EXPF_OF_ONE") : "";
    const auto reference = function.reference;
    whole_ = make_host_subject(
        [=](float x) {
          return x == 1 && !spoilt.empty() ? std::strtof(spoilt.c_str(), nullptr)
                                           : static_cast<float>(reference(x));
        },
        reference);
  }

  std::uint64_t piece_size() const override { return std::uint64_t{1} << 32U; }
  std::vector<Probe> probe(const std::vector<std::uint32_t>& inputs) override {
    return whole_->probe(inputs);
  }

  std::optional<Findings> sweep(const Inputs& inputs, std::uint64_t first, std::uint64_t count) override {
    constexpr std::uint64_t judged = 1000;
    if (count < std::uint64_t{1} << 32U) return whole_->sweep(inputs, first, count);
    Findings findings =
        whole_->sweep(inputs, ordinal_of(gpu::F32::one) - judged / 2, judged).value_or(Findings{});
    findings.tally.counts.by_distance[0] += count - judged;
    return findings;
  }

 private:
  std::unique_ptr<Subject> whole_;
};

[[maybe_unused]] const bool implemented = implement_provider(
    "cuda-math", [] { return "Fake 1.0"; },
    [](const Function& function, gpu::Device*) { return std::make_unique<HastySubject>(function); });

}  // namespace
}  // namespace assay::accuracy
