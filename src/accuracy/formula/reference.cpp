#include "accuracy/formula/reference.hpp"

#include <vector>

#include "accuracy/formula/formula.hpp"
#include "accuracy/formula/gpu_judge.hpp"
#include "gpu/allocation.hpp"
#include "gpu/device.hpp"

namespace assay::accuracy::formula {
namespace {

template <class T>
std::shared_ptr<const T> uploaded(gpu::Device& device, const std::vector<T>& items) {
  if (items.empty()) return nullptr;
  gpu::Owned<T> copy = gpu::allocate<T>(device.memory(), items.size());
  device.memory().upload(copy.get(), items.data(), items.size() * sizeof(T));
  return copy;
}

class FormulaReference final : public Reference {
 public:
  explicit FormulaReference(const std::string& text) : formula_(text) {}

  Arguments arguments() const override { return formula_.takes_y() ? Arguments::x_y : Arguments::x; }
  const Family* family() const override { return nullptr; }
  Rough rough(double x, double y) const override { return formula_.evaluator().rough(x, y); }
  Estimate precise(double x, double y) const override { return formula_.evaluator().precise(x, y); }
  Exact exact(double x, double y) const override { return formula_.exact(x, y); }

  GpuJudge judge_on(gpu::Device& device, Type /*type*/) const override {
    if (launch_gpu_judge == nullptr) throw gpu::Unavailable("this build of Assay has no GPU support");
    return [code = uploaded(device, formula_.code()), constants = uploaded(device, formula_.constants()),
            length = formula_.evaluator().length](Stream stream, const Judging& job) {
      launch_gpu_judge(stream, job, {code.get(), constants.get(), length});
    };
  }

 private:
  Formula formula_;
};

}  // namespace

std::shared_ptr<const Reference> reference_for(const std::string& text) {
  return std::make_shared<FormulaReference>(text);
}

}  // namespace assay::accuracy::formula
