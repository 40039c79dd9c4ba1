#include "fake/counters.hpp"

#include <algorithm>

#include "fake/gpu.hpp"
#include "gpu/counters.hpp"
#include "gpu/device.hpp"

namespace assay {

fake::Readings& fake::readings() {
  static Readings current;
  return current;
}

std::vector<Params> gpu::read_counters(const DeviceInfo& /*device*/, std::size_t launches,
                                       const std::function<void()>& prepare,
                                       const std::function<void()>& call) {
  const auto& of_launches = fake::readings().of_launches;
  if (!of_launches) throw Unavailable("the fake driver forbids them");
  if (fake::counters().open_traces > 0) throw Unavailable("a profiler is using them");
  for (int pass = 0; pass < fake::counting_passes; ++pass) {
    prepare();
    call();
  }
  std::vector<Params> first = *of_launches;
  first.resize(std::min(first.size(), launches));
  return first;
}

Params gpu::read_activity(const DeviceInfo& /*device*/, const std::function<void(double)>& load) {
  const auto& activity = fake::readings().activity;
  if (!activity) throw Unavailable("the fake card has no GPM");
  load(0.01);
  return *activity;
}

}  // namespace assay
