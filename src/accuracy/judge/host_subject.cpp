#include "accuracy/judge/host_subject.hpp"

#include <cstddef>
#include <utility>

#include "accuracy/judge/host_judge.hpp"

namespace assay::accuracy {
namespace {

class HostSubject final : public Subject {
 public:
  HostSubject(std::shared_ptr<const Reference> reference, HostCall tested)
      : reference_(std::move(reference)), tested_(std::move(tested)) {}

  std::uint64_t piece_size() const override { return std::uint64_t{1} << (os::core_count() > 4 ? 22U : 20U); }

  PieceFindings judge_piece(const Piece& piece) override {
    return judge_on_host(*reference_, piece, evaluate(piece.inputs, piece.first, piece.count));
  }

  std::vector<Probe> probe(const Inputs& inputs) override {
    return probe_on_host(*reference_, inputs.formats(), evaluate(inputs, 0, inputs.count));
  }

 private:
  Batch evaluate(const Inputs& inputs, std::uint64_t first, std::uint64_t count) {
    const std::size_t bytes = count * inputs.format.bytes();
    x_.resize(bytes);
    y_.resize(inputs.has_y() ? bytes : 0);
    results_.resize(count * inputs.formats().results.bytes());
    os::parallel_for(count, 1U << 15U, [&](std::size_t begin, std::size_t end) {
      for (std::size_t i = begin; i < end; ++i) {
        const Input input = inputs.at(first + i);
        inputs.format.store(x_.data(), i, input.x);
        if (inputs.has_y()) inputs.format.store(y_.data(), i, input.y);
      }
    });
    const Batch batch{x_.data(), inputs.has_y() ? y_.data() : nullptr, results_.data(), 0,
                      static_cast<std::uint32_t>(count)};
    tested_(batch);
    return batch;
  }

  std::shared_ptr<const Reference> reference_;
  HostCall tested_;
  std::vector<std::byte> x_;
  std::vector<std::byte> y_;
  std::vector<std::byte> results_;
};

}  // namespace

std::unique_ptr<Subject> make_host_subject(std::shared_ptr<const Reference> reference, HostCall tested) {
  return std::make_unique<HostSubject>(std::move(reference), std::move(tested));
}

}  // namespace assay::accuracy
