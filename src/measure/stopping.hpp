#pragma once

#include <optional>
#include <string>
#include <vector>

#include "assay/options.hpp"
#include "measure/sampler.hpp"

namespace assay::measure {

struct Samples {
  std::vector<double> microseconds;  // never empty
  std::optional<std::string> warning;
};

// Samples until the median is known as well as the options ask, or they allow no more.
Samples sample_until_known(Sampler& sampler, gpu::Device& device, const Options& options);

}  // namespace assay::measure
