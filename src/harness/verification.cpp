#include "harness/verification.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <random>
#include <stdexcept>
#include <utility>

#include "base/os/signals.hpp"
#include "base/text.hpp"
#include "measure/checking/checker.hpp"
#include "verify/verdict.hpp"

namespace assay::harness {
namespace {

using Values = std::vector<double>;
using verify::Draw;

std::size_t bytes_of(const detail::Array& array) { return array.size * format_of(array.element).bytes(); }

}  // namespace

// The reference's steps cannot be seen, so a probe moves only its inputs and its result.
class Verification::HostTrial final : public verify::Trial {
 public:
  explicit HostTrial(const Verification& owner) : owner_(owner), format_(format_of(owner.got_.element)) {}

  bool prepare(const Draw& draw) override {
    os::throw_if_interrupted();
    drawn.clear();
    values_.clear();
    for (std::size_t i = 0; i < owner_.inputs_.size(); ++i) {
      const detail::Array& array = owner_.arrays_[i];
      const Format format = format_of(array.element);
      std::vector<std::byte>& bytes = drawn.emplace_back(bytes_of(array));
      owner_.inputs_[i].fill(draw, i, bytes.data());
      Values& values = values_.emplace_back(format.is_integer() ? 0 : array.size);
      for (std::size_t j = 0; j < values.size(); ++j) values[j] = format.decode(format.load(bytes.data(), j));
    }
    truth_ = evaluate(values_, true);
    const Values own = digits() > 24 ? truth_ : evaluate(values_, false);
    baseline_.resize(bytes_of(owner_.got_));
    for (std::size_t j = 0; j < own.size(); ++j) {
      format_.store(baseline_.data(), j,
                    format_.is_integer() ? static_cast<Bits>(std::llround(own[j])) : format_.encode(own[j]));
    }
    got = baseline_;
    swing_.assign(truth_.size(), 0);
    probes_ = 0;
    random_.seed(draw.seed);
    return true;
  }

  void probe(double roundings) override {
    os::throw_if_interrupted();
    if (!terms_) terms_ = count_terms();
    const double of_sum = std::ldexp(verify::roundings_of_sum(*terms_), -std::max(digits(), 24));
    const auto move = [&](Values& values, int own_digits) {
      std::normal_distribution<double> factor(1, roundings * (std::ldexp(1.0, -own_digits) + of_sum));
      for (double& value : values) value *= factor(random_);
    };
    std::vector<Values> moved = values_;
    for (std::size_t i = 0; i < moved.size(); ++i) {
      if (!owner_.inputs_[i].is_exact()) move(moved[i], format_of(owner_.arrays_[i].element).digits);
    }
    Values result = evaluate(moved, true);
    if (!format_.is_integer()) move(result, format_.digits);
    for (std::size_t j = 0; j < result.size(); ++j) {
      const double change = std::abs(result[j] - truth_[j]) / roundings;
      if (std::isnan(change) || change > swing_[j]) swing_[j] = change;
    }
    ++probes_;
  }

  int probes() override { return probes_; }

  int digits() override {
    int fewest = format_.is_integer() ? 53 : format_.digits;
    for (const detail::Array& array : owner_.arrays_) {
      if (const Format format = format_of(array.element); !format.is_integer())
        fewest = std::min(fewest, format.digits);
    }
    return fewest;
  }

  std::vector<verify::Output> outputs() override {
    return {
        {"",
         {truth_.size()},
         {got.data(), baseline_.data(), truth_.data(), swing_.data(), truth_.size(), format_, format_.digits},
         nullptr}};
  }

  std::vector<std::vector<std::byte>> drawn;
  std::vector<std::byte> got;

 private:
  Values evaluate(const std::vector<Values>& inputs, bool in_double) const {
    Values result = owner_.reference_->run(inputs, in_double);
    if (result.size() != owner_.got_.size) {
      throw std::invalid_argument(formatted("the output of verify() has {} elements and its reference {}",
                                            owner_.got_.size, result.size()));
    }
    return result;
  }

  // If each element of an input reaches some share of the outputs, each output sums that share of the input.
  double count_terms() const {
    double most = 1;
    for (std::size_t i = 0; i < values_.size() && !truth_.empty(); ++i) {
      if (owner_.inputs_[i].is_exact()) continue;
      std::vector<Values> changed = values_;
      double& value = changed[i][changed[i].size() * 5 / 13];
      value = value / 2 + 1;
      const Values result = evaluate(changed, true);
      double reached = 0;
      for (std::size_t j = 0; j < result.size(); ++j) reached += std::abs(result[j] - truth_[j]) > 0 ? 1 : 0;
      most = std::max(most,
                      reached / static_cast<double>(result.size()) * static_cast<double>(changed[i].size()));
    }
    return most;
  }

  const Verification& owner_;
  Format format_;
  std::vector<Values> values_;
  Values truth_;
  Values swing_;
  std::vector<std::byte> baseline_;
  std::optional<double> terms_;
  int probes_ = 0;
  std::mt19937_64 random_{0};  // NOLINT(*-msc32-c,*-msc51-cpp,*-random-generator-seed): each draw seeds it
};

Verification::Verification(Buffers& buffers, gpu::Device& device, detail::Array got,
                           std::vector<detail::Array> inputs,
                           std::unique_ptr<detail::GenericReference> reference, std::uint64_t seed)
    : buffers_(buffers),
      device_(device),
      got_(got),
      arrays_(std::move(inputs)),
      reference_(std::move(reference)),
      seed_(seed) {}

Verification::~Verification() = default;

void* Verification::home_of(const detail::Array& input) {
  detail::Allocation* allocation = buffers_.holding(input.data);
  const bool is_inout = allocation != nullptr && allocation->role == detail::Role::inout;
  return const_cast<void*>(is_inout ? buffers_.original_of(*allocation) : input.data);
}

Verification::HostTrial& Verification::given() {
  if (given_) return *given_;
  for (const detail::Array& array : arrays_) {
    std::vector<std::byte>& values = given_values_.emplace_back(bytes_of(array));
    buffers_.download(values.data(), home_of(array), values.size());
    const detail::Allocation* allocation = buffers_.holding(array.data);
    inputs_.emplace_back(values.data(), format_of(array.element), std::vector{array.size},
                         verify::Input::Role::data, allocation != nullptr ? allocation->range : std::nullopt);
  }
  auto trial = std::make_unique<HostTrial>(*this);
  domain_ = std::make_unique<verify::Domain>(*trial, inputs_);
  given_ = std::move(trial);
  return *given_;
}

std::string Verification::complaint() {
  HostTrial& trial = given();
  buffers_.download(trial.got.data(), got_.data, trial.got.size());
  return verify::judge(trial, {Distribution::given, seed_}).fault;
}

void Verification::call(HostTrial& trial, const measure::Workload& workload, measure::Checks& checks) {
  for (std::size_t i = 0; i < arrays_.size(); ++i)
    device_.memory().upload(home_of(arrays_[i]), trial.drawn[i].data(), trial.drawn[i].size());
  checks.poison(measure::Poison::nan);
  device_.synchronize();
  workload.reset();
  device_.synchronize();
  workload.call();
  buffers_.download(trial.got.data(), got_.data, trial.got.size());
}

void Verification::try_draws(const measure::Workload& workload, measure::Checks& checks, Record& record) {
  HostTrial& as_given = given();
  HostTrial trial(*this);
  verify::Tally tally;
  Record verdict;
  // The given inputs come last, so that they are left in place.
  for (int kind = 1; kind <= distribution_count; ++kind) {
    const Draw asked{static_cast<Distribution>(kind % distribution_count), seed_};
    const bool is_given = asked.distribution == Distribution::given;
    if (!is_given && verdict.failed()) continue;
    const std::optional<Draw> draw = is_given ? asked : domain_->prepare(trial, asked);
    tally.add_draw(draw);
    if (!draw) continue;
    call(is_given ? as_given : trial, workload, checks);
    const verify::Verdict found = verify::judge(is_given ? as_given : trial, *draw);
    tally.add(found);
    if (found.fault.empty() || verdict.failed()) continue;
    verdict.status = Status::wrong;
    verdict.message = found.fault;
  }
  tally.conclude(verdict, seed_);
  if (const auto damage = checks.guards.verify()) throw measure::WrongResult{*damage};
  if (verdict.failed()) throw measure::WrongResult{verdict.message};
  verify::add_verdict(record, verdict);
}

}  // namespace assay::harness
