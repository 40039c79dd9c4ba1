// A user's own function of doubles as a reference.
#include <map>
#include <utility>

#include "accuracy/judge/judging.hpp"
#include "accuracy/judge/reference.hpp"
#include "accuracy/reference/estimating.hpp"
#include "gpu/device.hpp"

namespace assay::accuracy {
namespace {

class GivenReference final : public Reference {
 public:
  GivenReference(Arguments arguments, HostCall call) : arguments_(arguments), call_(std::move(call)) {}

  Arguments arguments() const override { return arguments_; }
  const Family* family() const override { return nullptr; }
  Rough rough(double x, double y) const override { return {values_.at(key_of(x, y)), 0}; }
  Estimate precise(double x, double y) const override { return precise::exactly(rough(x, y).value); }
  Exact exact(double x, double y) const override { return {precise(x, y), true}; }
  GpuJudge judge_on(gpu::Device& /*device*/, Element /*type*/) const override {
    if (gpu_kernels.judge_stored == nullptr) throw gpu::Unavailable("this build of Assay has no GPU support");
    return nullptr;
  }

  const HostCall* in_bulk() const override { return &call_; }
  void remember(double x, double y, double value) const override { values_[key_of(x, y)] = value; }

 private:
  std::pair<Bits, Bits> key_of(double x, double y) const {
    return {gpu::bit_cast<Bits>(x), arguments_ == Arguments::x ? 0 : gpu::bit_cast<Bits>(y)};
  }

  Arguments arguments_;
  HostCall call_;
  mutable std::map<std::pair<Bits, Bits>, double> values_;
};

}  // namespace

std::shared_ptr<const Reference> given_reference(Arguments arguments, HostCall call) {
  return std::make_shared<GivenReference>(arguments, std::move(call));
}

}  // namespace assay::accuracy
