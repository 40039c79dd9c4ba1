#include "accuracy/host_subject.hpp"

#include <mutex>
#include <utility>

#include "accuracy/host_sink.hpp"
#include "os/parallel.hpp"

namespace assay::accuracy {
namespace {

class HostSubject final : public Subject {
 public:
  HostSubject(std::function<float(float)> tested, std::function<double(double)> reference)
      : tested_(std::move(tested)), reference_(std::move(reference)) {}

  std::uint64_t piece_size() const override { return std::uint64_t{os::core_count()} << 20U; }

  std::optional<Findings> sweep(const Inputs& inputs, std::uint64_t first, std::uint64_t count) override {
    constexpr std::size_t slice = 1U << 15U;
    Findings all;
    std::mutex mutex;
    os::parallel_for(count, slice, [&](std::size_t begin, std::size_t end) {
      HostSink sink;
      Scorer scorer(sink);
      for (std::size_t i = begin; i < end; ++i) {
        const std::uint32_t input = inputs.at(static_cast<std::uint32_t>(first + i));
        const Probe result = evaluate(input);
        scorer.take(input, result.got, result.reference);
      }
      scorer.finish();
      const std::scoped_lock lock(mutex);
      all.tally.merge(sink.tally());
      all.deferred.insert(all.deferred.end(), sink.findings.deferred.begin(), sink.findings.deferred.end());
    });
    return all;
  }

  std::vector<Probe> probe(const std::vector<std::uint32_t>& inputs) override {
    std::vector<Probe> probes;
    probes.reserve(inputs.size());
    for (const std::uint32_t input : inputs) probes.push_back(evaluate(input));
    return probes;
  }

 private:
  Probe evaluate(std::uint32_t input) const {
    const auto x = gpu::bit_cast<float>(input);
    return {gpu::bit_cast<std::uint32_t>(tested_(x)), reference_(x)};
  }

  std::function<float(float)> tested_;
  std::function<double(double)> reference_;
};

}  // namespace

std::unique_ptr<Subject> make_host_subject(std::function<float(float)> tested,
                                           std::function<double(double)> reference) {
  return std::make_unique<HostSubject>(std::move(tested), std::move(reference));
}

}  // namespace assay::accuracy
