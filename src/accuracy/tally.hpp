// What a sweep has found. It holds only sums and maxima, so the order of inputs and threads cannot change it.
#pragma once

#include <cstdint>

#include "accuracy/judge.hpp"

namespace assay::accuracy {

// The type of the GPU's 64-bit atomics.
using Count = unsigned long long;

// A score above an input's bits: the greatest is the worst case, and ties go to the greater bit pattern.
using Key = unsigned long long;

ASSAY_HOST_DEVICE inline Key key_of(std::uint32_t score, std::uint32_t input) {
  return Key{score} << 32U | input;
}
ASSAY_HOST_DEVICE inline std::uint32_t score_in(Key key) { return static_cast<std::uint32_t>(key >> 32U); }
ASSAY_HOST_DEVICE inline std::uint32_t input_in(Key key) { return static_cast<std::uint32_t>(key); }

// An error as a float with 9 bits of exponent, from 2^-200 up. Never 0, and rounded up, so that an error just
// over a bound outranks one that is on it.
inline constexpr std::uint32_t least_scored_exponent = 1023 - 200;
ASSAY_HOST_DEVICE inline std::uint32_t score_of(double error) {
  constexpr std::uint64_t dropped = (std::uint64_t{1} << 29U) - 1;
  const auto bits = gpu::bit_cast<std::uint64_t>(error + 0x1p-199);
  return static_cast<std::uint32_t>((bits + dropped) >> 29U) - (least_scored_exponent << 23U);
}

inline double error_scored(std::uint32_t score) {
  return gpu::bit_cast<double>((score + (std::uint64_t{least_scored_exponent} << 23U)) << 29U);
}

// Each distance below 16 has a bucket, and then each power of two.
inline constexpr int single_distances = 16;
inline constexpr int distance_buckets = single_distances + 28;

ASSAY_HOST_DEVICE inline int bucket_of(std::uint32_t distance) {
  if (distance < single_distances) return static_cast<int>(distance);
  return single_distances - 4 +
         static_cast<int>(gpu::bit_cast<std::uint64_t>(static_cast<double>(distance)) >> 52U) - 1023;
}

// By sign and exponent.
inline constexpr int binades = 512;
ASSAY_HOST_DEVICE inline std::uint32_t binade_of(std::uint32_t input) { return input >> 23U; }

template <class Number>
struct Counts {
  Number by_distance[distance_buckets];
  Number by_fault[fault_kinds];
};

// Start from `Tally{}`. A key of 0 means that there was no such case.
struct Tally {
  Counts<Count> counts;
  Count digest;
  Key worst_distance;
  Key worst_fault[fault_kinds];  // by distance
  Key worst_error[binades];

  void merge(const Tally& other);
  Count inputs() const;
  Count misrounded() const { return inputs() - counts.by_distance[0]; }
};

// A result that the reference could not settle.
struct Deferred {
  std::uint32_t input;
  std::uint32_t got;
};

// Judges a run of results for one thread. What changes with every input stays here, in registers, and the
// rest goes to `sink`, which has HostSink's members.
template <class Sink>
class Scorer {
 public:
  ASSAY_HOST_DEVICE explicit Scorer(Sink& sink) : sink_(sink) {}

  // The first three cases are short cuts, for most inputs of most functions.
  ASSAY_HOST_DEVICE void take(std::uint32_t input, std::uint32_t got, double reference) {
    const double result = gpu::F32::decode(got);
    if (reference != reference && result != result) {
      count_right(input, gpu::F32::nan);
    } else if (fabs(reference) == HUGE_VAL && result == reference) {
      count_right(input, got);
    } else if (const double error = error_if_plainly_right<gpu::F32>(got, reference); error < 0.5) {
      count_right(input, got);
      note_error(input, error);
    } else if (const Verdict verdict = judge<gpu::F32>(got, reference); verdict.is_certain) {
      take(input, got, verdict);
    } else {
      sink_.defer({input, got});
    }
  }

  ASSAY_HOST_DEVICE void take(std::uint32_t input, std::uint32_t got, const Verdict& verdict) {
    const bool got_nan = (got & ~gpu::F32::sign) > gpu::F32::infinity;
    digest_ += digest_term(input, got_nan ? gpu::F32::nan : got);
    if (verdict.has_error) note_error(input, verdict.error);
    if (verdict.distance == 0 && verdict.fault == Fault::none) {
      ++right_;
      return;
    }
    if (verdict.distance > 0) {
      sink_.count_distance(bucket_of(verdict.distance));
      const Key key = key_of(verdict.distance, input);
      if (key > worst_distance_) worst_distance_ = key;
    }
    if (verdict.fault != Fault::none) {
      const auto kind = static_cast<int>(verdict.fault);
      sink_.count_fault(kind);
      sink_.raise(sink_.tally().worst_fault[kind],
                  key_of(verdict.distance > 0 ? verdict.distance : 1, input));
    }
  }

  ASSAY_HOST_DEVICE void finish() {
    // Threads that finish together would queue up at one address, so only those that might win go there.
    const Key best_error = sink_.best_of_group(worst_error_);
    if (worst_error_ == best_error || binade_of(input_in(worst_error_ ^ best_error)) != 0) flush_error();
    if (worst_distance_ == sink_.best_of_group(worst_distance_))
      sink_.raise(sink_.tally().worst_distance, worst_distance_);
    sink_.add_totals(right_, digest_);
  }

 private:
  // The multiplier is odd and the product cannot overflow, so no single result can change unseen.
  ASSAY_HOST_DEVICE static Count digest_term(std::uint32_t input, std::uint32_t got) {
    const std::uint32_t mixed = input * 0x9e3779b1U;
    return Count{got ^ mixed} * ((mixed ^ (mixed >> 15U)) | 1U);
  }

  ASSAY_HOST_DEVICE void count_right(std::uint32_t input, std::uint32_t got) {
    digest_ += digest_term(input, got);
    ++right_;
  }

  ASSAY_HOST_DEVICE void note_error(std::uint32_t input, double error) {
    if (binade_of(input ^ input_in(worst_error_)) != 0) flush_error();
    const Key key = key_of(score_of(error), input);
    if (key > worst_error_) worst_error_ = key;
  }

  ASSAY_HOST_DEVICE void flush_error() {
    if (worst_error_ != 0)
      sink_.raise(sink_.tally().worst_error[binade_of(input_in(worst_error_))], worst_error_);
    worst_error_ = 0;
  }

  Sink& sink_;
  std::uint32_t right_ = 0;
  Count digest_ = 0;
  Key worst_error_ = 0;
  Key worst_distance_ = 0;
};

}  // namespace assay::accuracy
