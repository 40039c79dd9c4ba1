#pragma once

#include <functional>

#include "accuracy/catalog/functions.hpp"
#include "accuracy/judge/host_judge.hpp"
#include "accuracy/judge/host_subject.hpp"

namespace assay::test {

// Takes x, y and the right result, and gives the one to use.
using Spoiler = std::function<double(double, double, double)>;

// A library on the host whose results are the correctly rounded ones, until they are spoilt.
inline std::unique_ptr<accuracy::Subject> correctly_rounded(const accuracy::Function& function,
                                                            const Spoiler& spoil) {
  using namespace accuracy;
  const auto reference = reference_of(*function.family);
  const Format format = format_of(function.type);
  const Format results = format_of(function.result_type.value_or(function.type));
  return make_host_subject(reference, [=](const Batch& batch) {
    for (std::size_t i = 0; i < batch.count; ++i) {
      const Input input{format.load(batch.x, i), batch.y != nullptr ? format.load(batch.y, i) : 0};
      const double x = format.decode(input.x);
      const double y = format.decode(input.y);
      const Probe probe =
          format.width == 64 ? Probe{0, reference->precise(x, y)} : Probe{0, {}, reference->rough(x, y)};
      Verdict right = judge_probe(*reference, format, input, format.nan(), probe);
      if (!right.is_certain) right = judge_exactly(*reference, format, {}, input, 0);
      results.store(batch.results, i, results.encode(spoil(x, y, format.decode(right.expected))));
    }
  });
}

}  // namespace assay::test
