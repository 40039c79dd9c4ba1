#include "verify/trial.hpp"

#include <cmath>
#include <cstring>
#include <utility>

#include "base/os/parallel.hpp"

namespace assay::verify {
namespace {

constexpr int most_rescalings = 6;

std::uint64_t undefined_in(Trial& trial) {
  std::uint64_t count = 0;
  for (const Output& output : trial.outputs()) count += output.compare().undefined;
  return count;
}

}  // namespace

NoisyComparison Output::compare() const {
  if (memory != nullptr) return memory->compare(arrays);
  constexpr std::size_t grain = 1U << 16U;
  std::vector<NoisyComparison> parts(gpu::divide_up(arrays.size, grain));
  os::parallel_for(arrays.size, grain, [&](std::size_t first, std::size_t last) {
    NoisyComparison part{};
    for (std::size_t i = first; i < last; ++i) part.add(arrays, i);
    parts[first / grain] = part;
  });
  NoisyComparison whole{};
  for (const NoisyComparison& part : parts) whole.merge(part);
  return whole;
}

void Output::download(void* destination, const void* source, std::size_t bytes) const {
  if (memory != nullptr) {
    memory->download(destination, source, bytes);
  } else {
    std::memcpy(destination, source, bytes);
  }
}

Domain::Domain(Trial& trial, std::vector<Input>& inputs) : inputs_(inputs) {
  for (Input& input : inputs) {
    for (const Input& labels : inputs) input.find_labels(labels);
  }
  trial.prepare({});
  undefined_ = undefined_in(trial);
}

bool Domain::takes(Trial& trial, const Draw& draw) const {
  return trial.prepare(draw) && undefined_in(trial) <= undefined_;
}

// An input keeps its sign only if the reference needs that. On positive inputs the identity passes for ReLU.
void Domain::keep_needed_signs(Trial& trial, std::uint64_t seed) {
  Draw draw{Distribution::centred, seed};
  if (takes(trial, draw)) return;
  for (std::size_t i = 0; i < inputs_.size(); ++i) {
    draw.only = i;
    if (inputs_[i].can_keep_sign() && !takes(trial, draw)) inputs_[i].keep_sign();
  }
}

std::optional<Draw> Domain::prepare(Trial& trial, Draw draw) {
  if (takes(trial, draw) || draw.distribution == Distribution::given) return draw;
  if (!std::exchange(knows_signs_, true)) {
    keep_needed_signs(trial, draw.seed);
    if (takes(trial, draw)) return draw;
  }
  for (int rescaling = 0; rescaling < most_rescalings && draw.distribution != Distribution::small;
       ++rescaling) {
    draw.scale /= 4;
    if (takes(trial, draw)) return draw;
  }
  draw.scale = 1;
  for (const auto fallback : {Draw::Fallback::within_given_range, Draw::Fallback::scaled_given}) {
    draw.fallback = fallback;
    if (takes(trial, draw)) return draw;
  }
  return std::nullopt;
}

double roundings_of_sum(double terms) { return terms > 1 ? std::sqrt(terms) / 4 : 0; }

}  // namespace assay::verify
